"""A call's dice as they lie, and the steps that follow it.

A stored result does not say all that its dice drew, so a roll is first made again from its seed, and each step since
from its own. A `Chain` never changes: a step gives a new one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from rolls.core.errors import Refusal
from rolls.core.randomness import Stream
from rolls.dice.by_hand import PHYSICAL_DICE, entered
from rolls.dice.compound.attack import Attack
from rolls.dice.compound.d20 import added as summed
from rolls.dice.compound.symbols import Symbols
from rolls.dice.following import additions
from rolls.dice.following.additions import Addition
from rolls.dice.following.seats import WHOLE, Memory, Origin, Part, SeatedRoller, Seats, add_modifier, joined, without
from rolls.dice.formula import ParsedRoll, parse_formula
from rolls.dice.games import playing
from rolls.dice.games.base import Game, some
from rolls.dice.games.opposed import Opposed
from rolls.dice.results import DieData, RollData, was_thrown_here
from rolls.dice.roller import DiceBudget, Roller
from rolls.dice.tree import Node

Record = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class _Lying:
    """One roll of the call."""

    roll: ParsedRoll
    result: RollData
    seats: Seats = field(default_factory=dict)  # a miss keeps its damage here, in case it becomes a hit again
    origins: Sequence[Origin] = ()  # of the last dice in its `rolls`; a game's own dice come before them
    added: Mapping[Part, Node] = field(default_factory=dict)
    played: RollData | None = None  # a game's result, with only its own dice
    by_hand: int | None = None

    @property
    def own_dice(self) -> int:
        return len(self.result["rolls"]) - len(self.origins)


class Step(NamedTuple):
    """A step that has been checked. With no places and no addition, it does what `whole_step` describes."""

    places: list[list[int]]  # for each roll, from 0
    addition: Addition | None

    @property
    def is_whole(self) -> bool:
        return not self.addition and not any(self.places)


@dataclass(frozen=True, slots=True)
class Chain:
    lying: Sequence[_Lying]

    @classmethod
    def rolled(cls, notation: str, stream: Stream) -> Self:
        budget = DiceBudget()
        return cls([_first(roll, stream, budget) for roll in parse_formula(notation).rolls])

    @classmethod
    def by_hand(cls, notation: str, total: int) -> Self:
        if notation == PHYSICAL_DICE:
            no_dice = parse_formula("0", needs_dice=False).only_roll()
            roll = replace(no_dice, notation=notation, minimum=None, maximum=None)
        else:
            roll = parse_formula(notation).only_roll()
        return cls([_Lying(roll, entered(roll, total), by_hand=total)])

    @property
    def rolls(self) -> list[ParsedRoll]:
        return [one.roll for one in self.lying]

    @property
    def results(self) -> list[RollData]:
        return [one.result for one in self.lying]

    @property
    def dice(self) -> list[DieData]:
        """Positions count through these, from 1."""
        return [die for one in self.lying for die in one.result["rolls"]]

    def step(self, positions: Iterable[int] = (), add: str = "") -> Step:
        """Refuses a step that cannot be taken, before any die falls."""
        wanted, amount = sorted(set(positions)), len(self.dice)
        is_whole = not (wanted or add)
        if is_whole and awaits_damage(self.results):
            return Step([[]], None)
        if self.lying[0].by_hand is not None and (is_whole or (wanted and not amount)):
            hint = "Enter the new total instead, or add to this one."
            raise Refusal("That total was entered by hand, so its dice are not known.", hint)
        if not amount and (is_whole or wanted):
            raise Refusal("That roll has no dice to throw again.")
        if wanted and not 1 <= wanted[0] <= wanted[-1] <= amount:
            hint = f"Give their positions, from 1 to {amount}, and not the numbers that they show."
            raise Refusal(f"That roll has {some(amount, 'die', 'dice')}.", hint)
        places, start = [], 1
        for one in self.lying:
            end = start + len(one.result["rolls"])
            places.append([position - start for position in wanted if start <= position < end])
            if one.played and isinstance(one.roll.body, Game):
                playing.require_rerollable(one.roll.body, one.played, [at for at in places[-1] if at < one.own_dice])
            start = end
        addition = additions.read(add, self.rolls, self.results) if add else None
        if addition:
            _with_addition(self.lying[addition.to.line], addition)  # refuses one that does not fit
        return Step(places, addition)

    def after(self, step: Step, stream: Stream) -> Self:
        budget, lying = DiceBudget(), []
        for line, (one, places) in enumerate(zip(self.lying, step.places, strict=True)):
            added_to = _with_addition(one, step.addition) if step.addition and step.addition.to.line == line else one
            lying.append(_again(added_to, None if step.is_whole else places, stream, budget))
        if not (step.addition or stream.is_used or awaits_damage(self.results)):
            raise Refusal("A push keeps every one of those dice.", "To reroll some anyway, give their positions.")
        return type(self)(lying)


def replayed(start: Record, steps: Iterable[Record]) -> Chain:
    """`start` has `notation`, and a `seed` or a `total` from physical dice. A step has a `seed`, `dice` and `add`."""
    if "total" in start:
        chain = Chain.by_hand(start["notation"], start["total"])
    else:
        chain = Chain.rolled(start["notation"], Stream(start["seed"]))
    for step in steps:
        chain = chain.after(chain.step(step.get("dice", ()), step.get("add", "")), Stream(step["seed"]))
    return chain


def awaits_damage(results: Sequence[RollData]) -> bool:
    """Whether it is an attack that was entered by hand, and its total tells which damage to roll."""
    return len(results) == 1 and len(results[0].get("damage_to_roll", ())) == 1


def whole_step(results: Sequence[RollData]) -> str:
    """What to offer for a whole roll: "push", "again", "damage", or "" if its rules ordinarily allow none."""
    if awaits_damage(results):
        return "damage"
    if not any(map(was_thrown_here, results)):
        return ""
    if len(results) > 1 or "game" not in (result := results[0]):
        return "again"
    try:
        game = parse_formula(result["notation"]).only_roll().body
    except Refusal:  # it is past a limit that has been lowered since
        return ""
    assert isinstance(game, Game)
    if game.may_push(result):
        return "push"
    has_push = (game.ours if isinstance(game, Opposed) else game).push(result) is not None
    return "" if has_push else "again"


def _first(roll: ParsedRoll, stream: Stream, budget: DiceBudget) -> _Lying:
    if isinstance(roll.body, Game):
        result = Roller(stream, budget).result(roll)
        return _Lying(roll, result, played=result)
    memory = Memory({}, {})
    result = SeatedRoller(stream, budget, memory).result(roll)
    return _Lying(roll, result, memory.drawn, [memory.origins[id(die)] for die in result["rolls"]])


def _with_addition(one: _Lying, addition: Addition) -> _Lying:
    if roll := additions.rule_with(one.roll, one.result, addition):
        return replace(one, roll=roll)
    part, tree = addition.to.part, addition.body
    assert not isinstance(tree, Symbols)
    if isinstance(one.roll.body, Game):
        additions.require_bonus_fits(one.roll.body, tree)
    return replace(one, added={**one.added, part: summed(one.added[part], tree) if part in one.added else tree})


def _again(one: _Lying, places: list[int] | None, stream: Stream, budget: DiceBudget) -> _Lying:
    """With no `places`, all of the roll's own dice are open to a push or a new throw. Added dice stand."""
    if places is None:
        standing: Seats = {seat: draws for seat, draws in one.seats.items() if seat.is_added}
    else:
        standing = without(one.seats, [one.origins[at - one.own_dice] for at in places if at >= one.own_dice])
    memory = Memory(standing, one.added)
    roller = SeatedRoller(stream, budget, memory)
    if one.played or one.by_hand is not None:
        one = _judged_with_bonus(one, places, roller)
    else:
        one = replace(one, result=roller.result(one.roll))
    return replace(one, seats={**standing, **memory.drawn}, origins=[memory.origins[id(die)] for die in roller.dice])


def _judged_with_bonus(one: _Lying, places: list[int] | None, roller: SeatedRoller) -> _Lying:
    """A game and a total that was entered by hand take what was added as one number, so it is thrown first."""
    more = roller.throw_added(WHOLE)
    bonus = more.total if more else 0
    if one.by_hand is None:
        one = _played_again(one, places, roller.stream, bonus)
        assert one.played
        roller.budget.spend(len(one.played["rolls"]))
        result = one.played.copy()
        result["modifier"] = one.roll.modifier
        if more and more.dice:
            result["breakdown"] += f" (with {more.breakdown} added)"
    else:
        result, own = entered(one.roll, one.by_hand, bonus), f"{one.by_hand} by hand"
        result["entered"], result["breakdown"] = one.by_hand, joined(own, more.breakdown) if more else own
        if isinstance(one.roll.body, Attack) and awaits_damage([result]):
            [outcome] = result.pop("damage_to_roll")
            one.roll.body.deal_damage(roller.throw_part, outcome, result)
    result["rolls"] = result["rolls"] + roller.dice
    if more:
        add_modifier(result, one.added[WHOLE])
    elif not result.get("modifier"):
        result.pop("modifier", None)
    return replace(one, result=result)


def _played_again(one: _Lying, places: list[int] | None, stream: Stream, bonus: int) -> _Lying:
    game, first = one.roll.body, one.played
    assert isinstance(game, Game)
    assert first
    played = playing.push(game, first, stream, bonus) if places is None else None
    if played is None:
        own = range(one.own_dice) if places is None else [at for at in places if at < one.own_dice]
        played = playing.play_again(game, first, stream, own, bonus)
    roll = one.roll
    if played["notation"] != roll.notation:  # a push can add a die, as it does to Alien's stress
        roll = replace(parse_formula(played["notation"]).only_roll(), label=roll.label, comment=roll.comment)
    return replace(one, roll=roll, played=played)
