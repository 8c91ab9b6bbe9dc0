"""What every game's rule has in common."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from typing import ClassVar, NamedTuple, Self

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.blanks import Blank
from rolls.dice.games.pools import Pool, sum_bounds
from rolls.dice.results import DieData, RollData, contest_outcome
from rolls.dice.tree import Check
from rolls.dice.wording import ADVANTAGE_NOTATION

_JOINS = {0: ", ", 1: " + ", -1: " - "}


FallenDie = tuple[DieData, Pool, int]  # its record, its pool, and its value with any explosions


class Verdict(NamedTuple):
    total: int
    outcome: str
    success: bool | None = None
    margin: int | None = None


def decided(total: int, outcome: str, success: bool, margin: int) -> Verdict:
    """A margin is 0 or more on a success and below 0 on a failure, even when a natural roll overrules the numbers."""
    return Verdict(total, outcome, success, max(margin, 0) if success else min(margin, -1))


class Game:
    """One roll in a game: the dice to throw, and the rule that judges how they fell.

    Rolls, rerolls and odds all go through `judge`. Games are cached and shared, so a finished one never changes:
    the methods that need a changed game return a copy.
    """

    name: str
    title: str  # with its edition
    example: ClassVar[str]
    blanks: ClassVar[Sequence[Blank]]  # what the tray asks for
    # These two are regular expressions that serve only to make hints: the other names that people try, and the
    # ways they write the roll without its name, each with its right spelling.
    other_names: ClassVar[str]
    habits: ClassVar[Mapping[str, str]] = {}
    has_modifier: ClassVar[bool] = False  # if it has, a bonus can be added after the roll
    notes_naturals: ClassVar[bool] = False  # its first pool keeps one d20, on which 20 is good and 1 is bad
    reads_only_highest: ClassVar[bool] = False  # if it does, the odds give `judge` the highest die alone
    never_rerolled: str | None = None  # the kind of die that no reroll may touch
    contest_measure: ClassVar[str] = ""  # what wins, in words, if one roll of this game may oppose another

    pools: list[Pool]
    arguments: str  # in canonical spelling
    modifier = 0
    target: int | None = None
    roll_under: int | None = None  # the highest total that succeeds, in a game where low is good
    advantage = 0  # 1 or -1, in a game that spells it after the brackets
    pushed = False
    _written: tuple[str, Check | None, int]

    @abstractmethod
    def __init__(self, given: Arguments) -> None: ...

    @abstractmethod
    def judge(self, *pools: Sequence[int]) -> Verdict:
        """Takes the values kept from each pool. Their order within a pool must not matter."""

    @abstractmethod
    def rule(self) -> str:
        """In plain words."""

    @classmethod
    def from_text(cls, arguments: str, check: Check | None = None, advantage: int = 0) -> Self:
        given = Arguments(arguments, check, advantage)
        game = cls(given)
        given.finish()
        game._written = arguments, check, advantage
        return game

    def ended(self, check: Check | None, advantage: int) -> Self:
        """The same roll with a target or an advantage that is given later, as when a saved roll is used."""
        arguments, own_check, own_advantage = self._written
        if check and own_check:
            raise BadArguments("already has a target")
        if advantage and own_advantage:
            raise BadArguments("already has advantage or disadvantage")
        return self.from_text(arguments, check or own_check, advantage or own_advantage)

    def notation(self) -> str:
        target = "" if self.target is None else f" vs {self.target}"
        return f"{self.name}({self.arguments}){target}{ADVANTAGE_NOTATION[self.advantage]}"

    def reading(self) -> str:
        return f"{self.title}: {self.rule()}"

    def bounds(self) -> tuple[float, float]:
        """The least and the greatest total. A game whose total is not its dice plus its modifier gives its own."""
        least, most = sum_bounds(self.pools)
        return least + self.modifier, most + self.modifier

    def needed(self) -> str | None:
        """The totals that succeed, natural rolls aside, such as ">=15"."""
        if self.roll_under is not None:
            return f"<={self.roll_under}"
        return None if self.target is None else f">={self.target}"

    def further_dice(self, *pools: Sequence[int]) -> list[Pool]:
        """Dice that are thrown only when the first ones call for them. `judge` gets those that decide."""
        return []

    def counts_as(self, pool: Pool, value: int, *pools: Sequence[int]) -> str | None:
        """What one die means to the rule, given how all of them fell."""
        return pool.counts_as.get(value)

    def mark_dice(self, dice: Sequence[FallenDie], *pools: Sequence[int]) -> None:
        """Writes on each kept die's record what it counts as."""
        for record, pool, value in dice:
            if "dropped" not in record and (word := self.counts_as(pool, value, *pools)):
                record["counts"] = word

    def add_details(self, result: RollData, *pools: Sequence[int]) -> None:
        """Puts into a result whatever the game reports beside its verdict."""

    def means(self, verdicts: Mapping[Verdict, float]) -> dict[str, float]:
        """The mean of each number that `add_details` reports, given the chance of each verdict."""
        return {}

    def strength(self, verdict: Verdict) -> int:
        """What a contest compares."""
        return verdict.total

    def contest_outcome(self, margin: int) -> str:
        return contest_outcome(margin)

    def breakdown(self, thrown: Sequence[tuple[Pool, str]], modifier: str) -> str:
        """`thrown` has each pool with the text of its dice, and `modifier` is the text to end with."""
        names_kinds = len({pool.kind for pool, _ in thrown}) > 1
        parts = [_JOINS[pool.sign] + (f"{pool.kind} {text}" if names_kinds else text) for pool, text in thrown]
        return "".join(parts).lstrip(", +") + modifier

    def with_bonus(self, bonus: int) -> Self:
        """The game as it judges dice that have had `bonus` added to their total after the roll."""
        if not self.has_modifier:
            raise BadArguments("has no total that a bonus can be added to")
        game = copy(self)
        game.modifier += bonus
        return game

    def total_with(self, total: int, bonus: int) -> int:
        """What a total that was entered by hand becomes once `bonus` is added."""
        low, high = self.with_bonus(bonus).bounds()
        return int(max(low, min(total + bonus, high)))

    def push(self, first: RollData) -> "Push | None":
        """The game's own second try at a roll, if it has one."""
        return None

    def may_push(self, first: RollData) -> bool:
        """Whether the rules ordinarily allow a push of this result. Talents make exceptions, so it is only advice."""
        return False

    def as_pushed(self, first: RollData) -> Self:
        """The game as it judges the push of `first`, and any roll that follows that push."""
        game = copy(self)
        game.pushed = True
        return game


class Push(NamedTuple):
    game: Game  # which judges the second try, and may have more dice
    places: list[int]  # of the dice that are thrown again, from 0


class CountingGame(Game):
    """A game whose rule needs only a few counts, each added up over all of the dice.

    Its odds are worked out count by count instead of throw by throw, so they are quick for a pool of any size.
    Its pools keep every die, and it throws no further dice.
    """

    # For each count, the size past which a verdict's total, outcome and success no longer change, or None.
    enough: Sequence[int | None]

    @abstractmethod
    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        """What one die adds to each count."""

    @abstractmethod
    def decide(self, *counts: int) -> Verdict: ...

    def judge(self, *pools: Sequence[int]) -> Verdict:
        return self.decide(*self.counts(*pools))

    def counts(self, *pools: Sequence[int]) -> list[int]:
        worths = [self.worth(pool, face) for pool, faces in zip(self.pools, pools, strict=True) for face in faces]
        return [sum(column) for column in zip(*worths, strict=True)]


def blank_places(dice: Sequence[DieData]) -> list[int]:
    """The places of the dice that count as nothing."""
    return [place for place, die in enumerate(dice) if "counts" not in die]


def all_places(pools: Sequence[Pool]) -> list[int]:
    return list(range(sum(pool.amount for pool in pools)))


def signed(number: int) -> str:
    """Such as "+2", and "" for 0."""
    return f"{number:+}" if number else ""


def added_text(number: int) -> str:
    """How a breakdown ends: " + 2", " - 1", or "" for 0."""
    return f" {'+' if number > 0 else '-'} {abs(number)}" if number else ""


def listed(*parts: str | int | None) -> str:
    """The parts that are not None or empty, with commas between them."""
    return ", ".join([str(part) for part in parts if part not in (None, "")])


def some(amount: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if amount == 1 else f"{amount} {plural or noun + 's'}"


def successes(amount: int) -> str:
    return some(amount, "success", "successes")
