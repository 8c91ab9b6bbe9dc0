"""A roller that remembers what each die drew, so that the roll can be judged again with some of them standing.

A die that stands draws nothing. The others draw in the order that `rolls.dice.roller` describes, and what was added
to a total draws straight after that total's own dice.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rolls.core.randomness import Stream
from rolls.dice.bounds import require_total_within_limit
from rolls.dice.compound.base import Compound, Thrown
from rolls.dice.formula import ParsedRoll
from rolls.dice.results import DieData, RollData, die_records
from rolls.dice.roller import DiceBudget, Handful, Roller
from rolls.dice.tags import subtotals
from rolls.dice.tree import Dice, Die, Match, Node, modifier_of

ADDED = "added"


class Part(NamedTuple):
    """One total within a roll, such as its third saving throw. A plain roll or a game has only `WHOLE`."""

    kind: str = ""
    number: int = 0


WHOLE = Part()


class Seat(NamedTuple):
    """Which die of a roll this is. Dice are counted among those of the same rule, as a critical hit adds more."""

    part: Part
    is_added: bool
    rule: str
    number: int


class Draws(NamedTuple):
    face: int
    second_face: int | None = None  # after the notation's own reroll
    extras: tuple[int, ...] = ()  # from its explosions


class Origin(NamedTuple):
    """Where a die in a result's `rolls` came from."""

    seat: Seat
    explosion: int = 0  # 1 for the first die that the seat's explosion added


Seats = Mapping[Seat, Draws]


def without(seats: Seats, origins: Iterable[Origin]) -> Seats:
    """What stands once these dice are picked up. A die takes with it all that its explosion added."""
    left = dict(seats)
    for seat, explosion in origins:
        if not explosion:
            left.pop(seat, None)
        elif seat in left:
            left[seat] = left[seat]._replace(extras=left[seat].extras[: explosion - 1])
    return left


@dataclass(slots=True)
class Memory:
    """What the rollers of one roll's parts share."""

    standing: Seats
    added: Mapping[Part, Node]
    drawn: dict[Seat, Draws] = field(default_factory=dict)
    origins: dict[int, Origin] = field(default_factory=dict)  # by the id of a die's record
    counts: Counter[object] = field(default_factory=Counter)

    def next_number(self, of: object) -> int:
        self.counts[of] += 1
        return self.counts[of] - 1


class SeatedRoller(Roller):
    __slots__ = ("is_added", "memory", "part")

    def __init__(
        self, stream: Stream, budget: DiceBudget, memory: Memory, part: Part = WHOLE, *, is_added: bool = False
    ) -> None:
        super().__init__(stream, budget)
        self.memory, self.part, self.is_added = memory, part, is_added

    def result(self, roll: ParsedRoll) -> RollData:
        result = super().result(roll)
        if isinstance(roll.body, Compound):
            for part in self.memory.added.keys() & {Part("attack"), Part("own")}:
                add_modifier(result, self.memory.added[part])
        elif addition := self.throw_added(WHOLE, result):
            result["total"] += addition.total
            require_total_within_limit(result["total"])
            result["breakdown"] = joined(result["breakdown"], addition.breakdown)
            add_modifier(result, self.memory.added[WHOLE])
            if roll.check:
                self._judge(roll.check, result)
        return result

    def throw_added(self, part: Part, result: RollData | None = None) -> Thrown | None:
        """Throws what was added to a total, if anything was. Its tags go into the subtotals of `result`."""
        if (tree := self.memory.added.get(part)) is None:
            return None
        roller = SeatedRoller(self.stream, self.budget, self.memory, part, is_added=True)
        thrown = self._throw_with(roller, tree, ADDED)
        if part.kind == "against":
            for die in thrown.dice:
                die["against"] = True
        if result and roller.tagged:
            tags = result.setdefault("tags", {})
            for tag, amount in subtotals(tree, thrown.total, roller.term_values).items():
                tags[tag] = tags.get(tag, 0) + amount
        return thrown

    def throw_part(self, tree: Node, kind: str) -> Thrown:
        part = Part(kind, self.memory.next_number(kind))
        own = self._throw_with(SeatedRoller(self.stream, self.budget, self.memory, part), tree, kind)
        if not (more := self.throw_added(part)):
            return own
        return Thrown(own.total + more.total, joined(own.breakdown, more.breakdown), own.dice + more.dice, own.natural)

    def _pool(self, node: Dice) -> tuple[list[int], str]:
        self.budget.spend(node.amount)
        memory, rule = self.memory, (self.part, self.is_added, _rule(node))
        seats = [Seat(*rule, memory.next_number(rule)) for _ in range(node.amount)]
        for seat in seats:
            memory.drawn[seat] = memory.standing.get(seat) or Draws(self._draw_one(node.die))
        faces = [memory.drawn[seat].face for seat in seats]
        dice = die_records(node.die, faces)
        for seat, record in zip(seats, dice, strict=True):
            memory.origins[id(record)] = Origin(seat)
            if seat in memory.standing:
                record["stands"] = True
        return self._settle(node, dice, faces)

    def _second_face(self, node: Dice, match: Match, record: DieData) -> int:
        seat = self.memory.origins[id(record)].seat
        draws = self.memory.drawn[seat]
        face = super()._second_face(node, match, record) if draws.second_face is None else draws.second_face
        self.memory.drawn[seat] = draws._replace(second_face=face)
        return face

    def _chain(self, die: Die, match: Match, record: DieData) -> list[int]:
        seat = self.memory.origins[id(record)].seat
        draws = self.memory.drawn[seat]
        extras = list(draws.extras)
        self.budget.spend(len(extras))
        if not extras or extras[-1] in match:
            extras += super()._chain(die, match, record)
        self.memory.drawn[seat] = draws._replace(extras=tuple(extras))
        return extras

    def _explode(self, node: Dice, match: Match, before: Handful) -> Handful:
        pool, origins = super()._explode(node, match, before), self.memory.origins
        for earlier, record in zip(pool.dice, pool.dice[1:], strict=False):
            if "exploded" in record:
                seat, explosion = origins[id(earlier)]
                origins[id(record)] = Origin(seat, explosion + 1)
                if (stood := self.memory.standing.get(seat)) and explosion < len(stood.extras):
                    record["stands"] = True
        return pool


def _rule(node: Dice) -> str:
    """All that decides what a die draws."""
    if node.reroll is node.explode is None:
        return node.die.name
    return f"{node.die.name} {node.reroll} {node.reroll_repeats} {node.explode}"


def joined(breakdown: str, added: str) -> str:
    return f"{breakdown} - {added[1:]}" if added.startswith("-") else f"{breakdown} + {added}"


def add_modifier(result: RollData, added: Node) -> None:
    """The plain numbers of an addition join the modifier, which a card shows beside the dice."""
    if modifier := result.pop("modifier", 0) + modifier_of(added):
        result["modifier"] = modifier
