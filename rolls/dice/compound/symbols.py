"""Dice whose faces are words, which are counted instead of added up."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from rolls.dice.bounds import Bounds
from rolls.dice.checks import Ending
from rolls.dice.compound.base import Compound, Throw
from rolls.dice.errors import Misread
from rolls.dice.results import RollData
from rolls.dice.terms import require_dice_within_limit
from rolls.dice.tree import Check, Dice, Node, Number, Product, Sum, addends
from rolls.dice.wording import BLANK, check_notation, symbols_text, words

ADVICE = "Write it as in 3d{hit, hit, crit, blank} + 1d{surge, blank}, and end with vs 2 hit for a check."


@dataclass(frozen=True)
class Symbols(Compound):
    """Its total is how many of the checked symbol show or, with no check, how many symbols show in all."""

    terms: tuple[Dice, ...]
    check: Check | None = None
    checked: str = ""

    @classmethod
    def of(cls, tree: Node, position: int) -> Self:
        return cls(tuple(_terms(tree, 1, position)))

    def ended(self, ending: Ending) -> Self:
        if ending.advantage or (ending.check and self.check):
            raise Misread(ending.start, "Symbol dice take one target, and no advantage", advice=ADVICE)
        if not ending.check:
            return self
        if ending.symbol not in self.names:
            advice = f"End with one of {', '.join(self.names[:10])}, as in vs {ending.check.target} {self.names[0]}."
            raise Misread(ending.start, "A check on symbol dice names the symbol to count", advice=advice)
        return replace(self, check=Check(ending.check.sign, ending.check.target), checked=ending.symbol)

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for dice in self.terms for face in dice.die.symbols for name in face or [BLANK]))

    @property
    def tree(self) -> Node:
        return Sum([(1, dice, None) for dice in self.terms])

    def worths(self, dice: Dice, name: str) -> list[int]:
        """How many of a symbol each face shows. With no name, how many symbols of any kind."""
        return [(face or (BLANK,)).count(name) if name else len(face) for face in dice.die.symbols]

    def play(self, throw: Throw, result: RollData) -> None:
        counts, texts = Counter[str](), []
        for dice in self.terms:
            thrown = throw(dice, "symbol").dice
            for die in thrown:
                die["symbols"] = list(dice.die.symbols[die["result"] - 1])
                counts.update(die["symbols"] or [BLANK])
            texts.append(f"[{','.join(symbols_text(die['symbols']) for die in thrown)}]")
        result["symbols"] = {name: counts[name] for name in self.names if counts[name]}
        result["total"] = counts[self.checked] if self.checked else counts.total() - counts[BLANK]
        result["breakdown"] = " + ".join(texts)
        if self.check:
            margin = self.check.margin(result["total"])
            result["target"], result["success"], result["margin"] = self.check.needed, margin >= 0, margin

    def words(self) -> tuple[str, str]:
        written, read = words(self.tree)
        if not self.check:
            return written, f"{read}; each symbol is counted"
        needed = f"{self.check.target} or {'more' if self.check.sign == '>=' else 'fewer'}"
        return (
            f"{written}{check_notation(self.check)} {self.checked}",
            f"{read}; succeeds on {needed} of {self.checked}",
        )

    def bounds(self) -> Bounds:
        worths = [(dice.amount, self.worths(dice, self.checked)) for dice in self.terms]
        return sum(amount * min(each) for amount, each in worths), sum(amount * max(each) for amount, each in worths)

    def trees(self) -> list[Node]:
        return [self.tree]


def _terms(tree: Node, times: int, position: int) -> list[Dice]:
    """A number before a symbol die, as in 3*@attack-die, says how many to throw."""
    terms = []
    for sign, node in addends(tree):
        match node:
            case Dice() if sign > 0 and node.die.symbols and node.is_bare:
                require_dice_within_limit(times * node.amount)
                terms.append(replace(node, amount=times * node.amount))
            case Product(Number(amount), [("*", inner)]) if sign > 0:
                terms += _terms(inner, times * amount, position)
            case _:
                raise Misread(position, "Symbol dice can only be thrown with other symbol dice", advice=ADVICE)
    return terms
