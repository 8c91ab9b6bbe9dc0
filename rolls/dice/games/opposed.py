"""One roll of a game against another, as in "fate(+2) vs fate(+1)"."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from rolls.dice.games.arguments import BadArguments
from rolls.dice.games.base import FallenDie, Game, Push, Verdict, added_text, all_places
from rolls.dice.games.pools import Pool
from rolls.dice.results import RollData
from rolls.dice.tree import Check

_Values = list[Sequence[int]]


class Opposed(Game):
    """Its total and its verdict are the first side's. Who wins a tie varies, so a tie has no `success`."""

    def __init__(self, ours: Game, theirs: Game) -> None:
        if not ours.contest_measure:
            raise BadArguments("cannot be opposed here, so roll each side on its own")
        if ours.name != theirs.name:
            raise BadArguments("can be opposed only by another roll of the same game")
        self.ours, self.theirs = ours, theirs
        self.name, self.title, self.never_rerolled = ours.name, ours.title, ours.never_rerolled
        self.modifier, self.pushed = ours.modifier, ours.pushed
        self.pools = [*ours.pools, *_marked_as_theirs(theirs.pools)]

    def ended(self, check: Check | None, advantage: int) -> Self:
        if check or advantage:
            raise BadArguments("is a contest, and takes no further target or advantage")
        return self

    def notation(self) -> str:
        return f"{self.ours.notation()} vs {self.theirs.notation()}"

    def rule(self) -> str:
        return f"{self.ours.rule()}. It is opposed by {self.theirs.notation()}, and {self.ours.contest_measure} wins"

    def bounds(self) -> tuple[float, float]:
        return self.ours.bounds()

    def further_dice(self, *pools: Sequence[int]) -> list[Pool]:
        ours, theirs = pools[: len(self.ours.pools)], pools[len(self.ours.pools) : len(self.pools)]
        return [*self.ours.further_dice(*ours), *_marked_as_theirs(self.theirs.further_dice(*theirs))]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        ours, theirs = self._sides(pools)
        return self.against(self.ours.judge(*ours), self.theirs.strength(self.theirs.judge(*theirs)))

    def against(self, ours: Verdict, their_strength: int) -> Verdict:
        margin = self.ours.strength(ours) - their_strength
        return Verdict(ours.total, self.ours.contest_outcome(margin), margin > 0 if margin else None, margin)

    def mark_dice(self, dice: Sequence[FallenDie], *pools: Sequence[int]) -> None:
        ours, theirs = self._sides(pools)
        self.ours.mark_dice([(record, pool, value) for record, pool, value in dice if not pool.against], *ours)
        self.theirs.mark_dice([(record, pool, value) for record, pool, value in dice if pool.against], *theirs)

    def breakdown(self, thrown: Sequence[tuple[Pool, str]], modifier: str) -> str:
        ours = [(pool, text) for pool, text in thrown if not pool.against]
        theirs = [(pool, text) for pool, text in thrown if pool.against]
        their_modifier = added_text(self.theirs.modifier)
        return f"{self.ours.breakdown(ours, modifier)} vs {self.theirs.breakdown(theirs, their_modifier)}"

    def add_details(self, result: RollData, *pools: Sequence[int]) -> None:
        """A glitch or a critical matters whoever wins, so each side's own outcome is told as well."""
        our_dice, their_dice = self._sides(pools)
        ours, theirs = self.ours.judge(*our_dice), self.theirs.judge(*their_dice)
        self.ours.add_details(result, *our_dice)
        result["outcome"] += f" (this side: {ours.outcome}; the other: {theirs.outcome})"
        breakdown = result["breakdown"].partition(" vs ")[2]
        result["against"] = {"notation": self.theirs.notation(), "total": theirs.total, "breakdown": breakdown}

    def with_bonus(self, bonus: int) -> Self:
        return type(self)(self.ours.with_bonus(bonus), self.theirs)

    def as_pushed(self, first: RollData) -> Self:
        return type(self)(self.ours.as_pushed(self._our_part(first)), self.theirs)

    def push(self, first: RollData) -> Push:
        """Only the first side tries again."""
        own = self.ours.push(self._our_part(first))
        if own:
            return Push(Opposed(own.game, self.theirs), own.places)
        return Push(self, all_places(self.ours.pools))

    def may_push(self, first: RollData) -> bool:
        return self.ours.may_push(self._our_part(first))

    def _our_part(self, first: RollData) -> RollData:
        outcome = first["outcome"].partition("; the other: ")[0]
        return {**first, "outcome": outcome, "rolls": [die for die in first["rolls"] if "against" not in die]}

    def _sides(self, pools: Sequence[Sequence[int]]) -> tuple[_Values, _Values]:
        thrown = list(zip([*self.pools, *self.further_dice(*pools)], pools, strict=True))
        ours = [values for pool, values in thrown if not pool.against]
        return ours, [values for pool, values in thrown if pool.against]


def _marked_as_theirs(pools: Sequence[Pool]) -> list[Pool]:
    return [replace(pool, against=True) for pool in pools]
