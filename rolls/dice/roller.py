"""Rolls a tree.

Stored seeds depend on the order in which dice are drawn, so it never changes. Rolls go in the order written, and so
do the dice terms of a roll. A term first draws all its dice; then rerolls them, first to last, finishing one before
the next; then explodes them in the same way. Each draw is `stream.below(number of faces)`, an index into the faces in
ascending order. Of equal dice or group members, the earlier counts as the lower when keeping or dropping.

The path of a plain roll uses loops where it could use comprehensions, each of which is a function call in Python 3.11.
"""

from collections.abc import Sequence

from rolls.core.budget import current as current_budget
from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_DICE
from rolls.core.randomness import Stream
from rolls.dice.bounds import require_total_within_limit
from rolls.dice.checks import judge_attack
from rolls.dice.compound.base import Compound, Thrown
from rolls.dice.formula import Formula, ParsedRoll, parse_formula
from rolls.dice.games.base import Game
from rolls.dice.games.playing import play
from rolls.dice.results import DieData, RollData, Rolled, die_records, natural_roll
from rolls.dice.tags import subtotals
from rolls.dice.terms import too_many_dice
from rolls.dice.tree import (
    Bracket,
    Check,
    Dice,
    Die,
    Group,
    Keep,
    Match,
    Negative,
    Node,
    Number,
    Product,
    Sum,
    Value,
    calculate,
    through_bracket,
)
from rolls.dice.wording import enclose, symbol, tag_mark

_MAX_REROLLS = 10 * MAX_DICE
_NUMERALS = [str(face) for face in range(101)]  # looking one up is three times as quick as writing it


class DiceBudget:
    """Holds one call to its limits, however many rolls it makes."""

    __slots__ = ("dice", "rerolls", "work")

    def __init__(self) -> None:
        self.dice = 0
        self.rerolls = 0
        self.work = current_budget()

    def spend(self, dice: int) -> None:
        self.work.prepare(2 + 2 * dice)
        self.dice += dice
        if self.dice > MAX_DICE:
            raise too_many_dice()

    def spend_reroll(self) -> None:
        self.work.prepare(1)
        self.rerolls += 1
        if self.rerolls > _MAX_REROLLS:
            raise OverLimit(f"Too many rerolls: one call may make {_MAX_REROLLS:,}.", "Reroll fewer faces.")


def roll_formula(formula: str | Formula, stream: Stream | None = None) -> Rolled:
    rolls = (parse_formula(formula) if isinstance(formula, str) else formula).rolls
    stream, budget = stream or Stream(), DiceBudget()
    results = []
    for roll in rolls:
        results.append(Roller(stream, budget).result(roll))
    return Rolled(results, stream.seed)


def roll_total(roll: ParsedRoll, stream: Stream, budget: DiceBudget) -> int:
    return Roller(stream, budget).result(roll)["total"]


class Handful:
    """A term's dice on their way through its modifiers. The four lists run in step."""

    __slots__ = ("dice", "faces", "marks", "values")

    def __init__(self, dice: list[DieData], faces: list[int]) -> None:
        self.dice = dice
        self.faces = faces  # as they stand after rerolls
        self.values = faces.copy()
        self.marks = _numerals(faces)

    def change(self, at: int, value: int, mark: str) -> None:
        self.values[at] = self.dice[at]["modified"] = value
        self.marks[at] += f"({mark})"

    def append(self, die: DieData, face: int, value: int, mark: str) -> None:
        self.dice.append(die)
        self.faces.append(face)
        self.values.append(value)
        self.marks.append(mark)

    def sort(self, *, descending: bool) -> None:
        order = sorted(range(len(self.values)), key=self.values.__getitem__, reverse=descending)
        self.dice, self.marks = [self.dice[at] for at in order], [self.marks[at] for at in order]
        self.faces, self.values = [self.faces[at] for at in order], [self.values[at] for at in order]


class Roller:
    """Makes one roll. Each node gives its value and its part of the breakdown.

    Every draw is made in `_pool`, `_second_face` or `_chain`, so a subclass can let the dice of an earlier roll stand.
    """

    __slots__ = ("budget", "d20s", "dice", "stream", "tagged", "term_values")

    def __init__(self, stream: Stream, budget: DiceBudget) -> None:
        self.stream = stream
        self.budget = budget
        self.dice: list[DieData] = []
        self.d20s: list[tuple[list[DieData], list[int]]] = []  # each term of summed d20s, and its faces after rerolls
        self.term_values: dict[int, list[Value]] = {}  # by the id of their sum
        self.tagged = False

    def result(self, roll: ParsedRoll) -> RollData:
        self.budget.work.prepare(5 + len(roll.notation))
        result: RollData = {
            "notation": roll.notation,
            "total": 0,
            "rolls": self.dice,
            "breakdown": "",
            "reading": roll.reading,
        }
        if isinstance(roll.body, Game):
            play(roll.body, self.stream, result)
            self.budget.spend(len(self.dice))
        elif isinstance(roll.body, Compound):
            roll.body.play(self.throw_part, result)
        else:
            total, result["breakdown"] = self._node(roll.body)
            result["total"] = int(total)
            if self.tagged and (tags := subtotals(roll.body, result["total"], self.term_values)):
                result["tags"] = tags
        require_total_within_limit(result["total"])
        if roll.label:
            result["label"] = roll.label
        if roll.comment:
            result["comment"] = roll.comment
        if roll.modifier:
            result["modifier"] = roll.modifier
        if roll.check:
            self._judge(roll.check, result)
        if self.d20s and (d20 := self._lone_d20()) and d20[1] in (1, 20):
            result["critical"] = natural_roll(d20[1])
        return result

    def throw_part(self, tree: Node, kind: str) -> Thrown:
        """One part of a compound roll."""
        return self._throw_with(Roller(self.stream, self.budget), tree, kind)

    def _throw_with(self, part: "Roller", tree: Node, kind: str) -> Thrown:
        total, breakdown = part._node(tree)
        require_total_within_limit(total)
        self.budget.work.prepare(5 + len(breakdown))  # a save throws one part for each saver
        for die in part.dice:
            die["kind"] = kind
        self.dice += part.dice
        return Thrown(int(total), breakdown, part.dice, part._natural())

    def _lone_d20(self) -> tuple[DieData, int] | None:
        """The roll's d20 and its face after any reroll, if it keeps exactly one."""
        found = None
        for dice, faces in self.d20s:
            for at, die in enumerate(dice):
                if "dropped" not in die:
                    if found:
                        return None
                    found = die, faces[at]
        return found

    def _natural(self) -> int | None:
        """What that d20 counts for, which a clamp may have changed."""
        d20 = self._lone_d20()
        return d20[0].get("modified", d20[1]) if d20 else None

    def _judge(self, check: Check, result: RollData) -> None:
        margin = check.margin(result["total"])
        if check.is_attack and (natural := self._natural()) is not None:
            result["outcome"], margin = judge_attack(natural, margin)
        result["target"], result["success"], result["margin"] = check.needed, margin >= 0, margin

    def _node(self, node: Node) -> tuple[Value, str]:
        if isinstance(node, Dice):
            values, text = self._pool(node)
            return _counted(node, values, text) if node.count else (sum(values), text)
        if isinstance(node, Number):
            return node.value, f"{node.value}"
        if isinstance(node, Sum):
            return self._sum(node)
        if isinstance(node, Product):
            return self._product(node)
        if isinstance(node, Negative):
            value, text = self._node(node.inner)
            return -value, f"-{text}"
        if isinstance(node, Bracket):
            value, text = self._node(node.inner)
            return through_bracket(node.function, value), f"{node.function}({text})"
        return self._group(node)

    def _sum(self, node: Sum) -> tuple[Value, str]:
        total: Value = 0
        breakdown = ""
        values = self.term_values[id(node)] = []
        for sign, term, tag in node.terms:
            value, text = self._node(term)
            values.append(value)
            total += sign * value
            breakdown += f" + {text}" if sign > 0 else f" - {text}"
            if tag:
                self.tagged = True
                breakdown += f" {tag_mark(tag)}"
        return total, breakdown[3:]

    def _product(self, node: Product) -> tuple[Value, str]:
        total, breakdown = self._node(node.first)
        for operator, factor in node.steps:
            value, text = self._node(factor)
            total, breakdown = calculate(operator, total, value), f"{breakdown} {symbol(operator)} {text}"
            require_total_within_limit(total)
        return total, breakdown

    def _group(self, node: Group) -> tuple[Value, str]:
        values, texts, dice = [], [], []
        for member in node.members:
            start = len(self.dice)
            value, text = self._node(member)
            values.append(value)
            texts.append(text)
            dice.append(self.dice[start:])
        kept, dropped = node.keep.places(values)
        # In max(1, 1d4-2) the number is a limit on the die, not its rival.
        if not node.function or dice[kept[0]]:
            for at in dropped:
                for die in dice[at]:
                    die["dropped"] = True
        return node.total(values), enclose(node, texts)

    def _pool(self, node: Dice) -> tuple[list[int], str]:
        """The values of the dice that are kept, and the text of them all."""
        die, amount = node.die, node.amount
        self.budget.spend(amount)
        faces = [self._draw_one(die)] if amount == 1 else self._draw(die.faces, amount)
        return self._settle(node, die_records(die, faces), faces)

    def _settle(self, node: Dice, dice: list[DieData], faces: list[int]) -> tuple[list[int], str]:
        """Takes dice that have just fallen through their term's modifiers."""
        die, values = node.die, faces
        if node.changes_values or node.sort:
            pool = self._modify(node, Handful(dice, faces))
            dice, faces, values, marks = pool.dice, pool.faces, pool.values, pool.marks
        else:
            marks = _numerals(faces)
        if node.keep:
            values = _kept(node.keep, values, dice, marks)
        self.dice += dice
        if die.size == 20 and die.numbered and not node.count:
            self.d20s.append((dice, faces))
        return values, f"{node.amount}d{die.name}:[{','.join(marks)}]"

    def _draw(self, faces: Sequence[int], amount: int) -> list[int]:
        drawn = self.stream.many_below(len(faces), amount)
        if isinstance(faces, range):
            lowest = faces.start
            return [index + lowest for index in drawn]
        return [faces[index] for index in drawn]

    def _draw_one(self, die: Die) -> int:
        faces = die.faces
        return faces[self.stream.below(len(faces))]

    def _modify(self, node: Dice, pool: Handful) -> Handful:
        if node.reroll:
            self._reroll(node, node.reroll, pool)
        if node.explode:
            pool = self._explode(node, node.explode, pool)
        if node.is_clamped:
            for at, value in enumerate(pool.values):
                if (clamped := node.clamp(value)) != value:
                    pool.change(at, clamped, f"={clamped}")
        if node.sort:
            pool.sort(descending=node.sort == "d")
        return pool

    def _reroll(self, node: Dice, match: Match, pool: Handful) -> None:
        for at, first in enumerate(pool.faces):
            if first in match:
                face = self._second_face(node, match, pool.dice[at])
                pool.faces[at], pool.dice[at]["rerolled"] = face, True
                pool.change(at, face, f"r{face}")

    def _second_face(self, node: Dice, match: Match, record: DieData) -> int:
        face = self._draw_one(node.die)
        while node.reroll_repeats and face in match:
            self.budget.spend_reroll()
            face = self._draw_one(node.die)
        return face

    def _explode(self, node: Dice, match: Match, before: Handful) -> Handful:
        pool = Handful([], [])
        for die, face, mark in zip(before.dice, before.faces, before.marks, strict=True):
            pool.append(die, face, face, mark)
            if face not in match:
                continue
            extras = self._chain(node.die, match, die)
            if node.compounds:
                pool.change(-1, face + sum(extras), "".join(f"+{extra}" for extra in extras))
                continue
            for record, extra in zip(die_records(node.die, extras), extras, strict=True):
                record["exploded"] = True
                pool.append(record, extra, extra, f"{extra}!")
                if node.penetrates:
                    pool.change(-1, extra - 1, f"={extra - 1}")
        return pool

    def _chain(self, die: Die, match: Match, record: DieData) -> list[int]:
        """The faces that the explosion of the die in `record` adds."""
        extras: list[int] = []
        while not extras or extras[-1] in match:
            self.budget.spend(1)
            extras.append(self._draw_one(die))
        return extras


def _numerals(faces: list[int]) -> list[str]:
    numerals = []
    for face in faces:
        numerals.append(_NUMERALS[face] if 0 <= face <= 100 else str(face))
    return numerals


def _kept(keep: Keep, values: list[int], dice: list[DieData], marks: list[str]) -> list[int]:
    """Marks the dice that are dropped, and returns the values of the others."""
    kept, dropped = keep.places(values)
    for at in dropped:
        dice[at]["dropped"] = True
        marks[at] += "d"
    return [values[at] for at in kept]


def _counted(node: Dice, values: list[int], text: str) -> tuple[int, str]:
    successes = sum(map(node.score, values))
    return successes, f"{text} successes: {successes}"
