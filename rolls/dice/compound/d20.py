"""The d20 roll of an attack or a saving throw."""

import re
from dataclasses import replace
from typing import NamedTuple, Self

from rolls.dice.checks import ONE_ADVANTAGE
from rolls.dice.compound.base import ReadTree
from rolls.dice.cursor import Cursor
from rolls.dice.errors import Misread
from rolls.dice.tree import (
    D20,
    Dice,
    Keep,
    Negative,
    Node,
    Number,
    Sum,
    dice_in,
    split_off_d20,
    substituted,
    terms_of,
)
from rolls.dice.wording import ADVANTAGE_NOTATION, notation

_BONUS = re.compile(r" *(?:[-+@]|[0-9]++(?! *[dw] *[0-9%{f]))")


class D20Roll(NamedTuple):
    written: Node  # a bonus, or a whole roll that holds the d20
    advantage: int = 0  # 1 or -1

    @classmethod
    def read(cls, cursor: Cursor, read_tree: ReadTree, advice: str) -> Self:
        start, is_bonus = cursor.next_place, cursor.peek(_BONUS)
        roll = cls(read_tree())
        if not (is_bonus or _d20s(roll.written)) or not split_off_d20(roll.tree):
            raise Misread(start, "This is neither a bonus, such as +7, nor one d20 with a bonus", advice=advice)
        return roll

    @property
    def tree(self) -> Node:
        tree = self.written
        if not _d20s(tree):
            tree = added(Dice(1, D20), tree)
        if not self.advantage:
            return tree
        (d20,) = _d20s(tree)
        return substituted(tree, d20, replace(d20, amount=2, keep=Keep.by_advantage(self.advantage)))

    @property
    def notation(self) -> str:
        written = notation(self.written)
        return written if _d20s(self.written) or written.startswith("-") else f"+{written}"

    @property
    def advantage_notation(self) -> str:
        return ADVANTAGE_NOTATION[self.advantage]

    def with_advantage(self, advantage: int, position: int) -> Self:
        if advantage and sum(dice.amount for dice in _d20s(self.tree)) > 1:
            raise Misread(position, "This roll already has advantage or disadvantage", advice=ONE_ADVANTAGE)
        return self._replace(advantage=advantage or self.advantage)

    def with_bonus(self, bonus: Node, position: int) -> Self:
        if _d20s(bonus):
            raise Misread(position, "A bonus holds no d20", advice="For a second d20, write adv or dis.")
        return self._replace(written=added(self.written, bonus))


def added(left: Node, right: Node) -> Node:
    """Their sum, written without brackets."""
    terms = list(terms_of(left))
    for sign, term, tag in terms_of(right):
        if isinstance(term, Negative):
            terms.append((-sign, term.inner, tag))
        elif term != Number(0):
            terms.append((sign, term, tag))
    return Sum(terms)


def _d20s(tree: Node) -> list[Dice]:
    return [dice for dice in dice_in(tree) if dice.die == D20]
