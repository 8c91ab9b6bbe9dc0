"""Rollbook's dice in the spelling of other programs, written from the parsed tree so that they roll the same."""

from dataclasses import replace

from rolls.core.errors import Refusal
from rolls.dice.tree import Bracket, Dice, Group, Keep, Match, Negative, Node, Number, Product, Sum
from rolls.dice.wording import keep_notation
from tables.engine.arithmetic import parse_die
from tables.formats.dice import DIGIT_DICE_AS_SUMS


class _CannotSay(Exception):
    """The program has no spelling with this meaning."""


class Dialect:
    """What all of the programs share: sums and products of plain dice, of which some may be kept."""

    name = ""

    def write(self, notation: str) -> str | None:
        """The roll in this program's spelling, or None if it has none."""
        try:
            tree = parse_die(notation).body
            assert isinstance(tree, Node)  # A table rolls no game and no attack.
            return self._dice(tree, is_alone=True) if isinstance(tree, Dice) else self._node(tree)
        except (_CannotSay, Refusal):
            return None

    def _node(self, node: Node) -> str:
        match node:
            case Number():
                return str(node.value)
            case Dice():
                return self._dice(node)
            case Negative():
                return f"(0-{self._node(node.inner)})"
            case Sum():
                terms = (("+" if sign > 0 else "-") + self._node(term) for sign, term, _ in node.terms)
                return "".join(terms).removeprefix("+")
            case Product():
                return self._product(node)
            case Bracket():
                return self.function(node.function, self._node(node.inner))
            case Group():
                if node.count or len(node.members) < 2:
                    raise _CannotSay
                return self.group([self._node(member) for member in node.members], node.keep)

    def _product(self, product: Product) -> str:
        written = self._node(product.first)
        for operator, factor in product.steps:
            written += ("*" if operator == "*" else "/") + self._node(factor)
            if operator == "//":  # Rollbook rounds a division down, and the others keep the fraction.
                written = self.function("floor", written)
        return written

    def _dice(self, dice: Dice, *, is_alone: bool = False) -> str:
        die = dice.die
        if die.numbered or die.name == "F":
            sides = die.size if die.numbered else "F"
            return f"{dice.amount}d{sides}{self.modifiers(dice)}"
        if die.symbols or not dice.is_bare:
            raise _CannotSay
        if f"d{die.name}" in DIGIT_DICE_AS_SUMS and dice.amount == 1:
            written = self.digit_die(die.name)
        elif list(die.faces) == list(range(die.faces[0], die.faces[-1] + 1)):
            written = f"{dice.amount}d{len(die.faces)}{dice.amount * (die.faces[0] - 1):+}"
        else:
            raise _CannotSay
        return written if is_alone else f"({written})"

    def digit_die(self, name: str) -> str:
        return DIGIT_DICE_AS_SUMS[f"d{name}"]

    def function(self, name: str, inner: str) -> str:
        return f"{name}({inner})"

    def group(self, members: list[str], keep: Keep) -> str:
        return f"{{{','.join(members)}}}{keep_notation(keep)}"

    def modifiers(self, dice: Dice) -> str:
        if dice.changes_values or dice.count:
            raise _CannotSay
        return keep_notation(dice.keep)


class Obsidian(Dialect):
    name = "Obsidian's Dice Roller"

    def digit_die(self, name: str) -> str:
        return f"1d{name}%"

    def function(self, name: str, inner: str) -> str:
        if name:
            raise _CannotSay
        return f"({inner})"

    def group(self, members: list[str], keep: Keep) -> str:
        raise _CannotSay


class Foundry(Dialect):
    name = "Foundry"

    def modifiers(self, dice: Dice) -> str:
        # Dice that compound give the same total as dice that explode, unless single dice are looked at.
        if dice.compounds and not (dice.keep or dice.count):
            dice = replace(dice, compounds=False)
        if dice.compounds or dice.penetrates or dice.failure or (dice.explode and (dice.reroll or dice.is_clamped)):
            raise _CannotSay
        return "".join(
            [
                self._where("rr" if dice.reroll_repeats else "r", dice.reroll),
                "x" if _explodes_on_top_face(dice) else self._where("x", dice.explode),
                "" if dice.floor is None else f"min{dice.floor}",
                "" if dice.ceiling is None else f"max{dice.ceiling}",
                keep_notation(dice.keep),
                self._where("cs", dice.count),
            ]
        )

    def _where(self, modifier: str, match: Match | None) -> str:
        return "{}{}{}".format(modifier, *_only_condition(match)) if match else ""


class Roll20(Dialect):
    name = "Roll20"

    def modifiers(self, dice: Dice) -> str:
        if dice.is_clamped or (dice.explode and dice.reroll):
            raise _CannotSay
        explosion = "!!" if dice.compounds else "!p" if dice.penetrates else "!"
        if not _explodes_on_top_face(dice):
            explosion = self._where(explosion, dice.explode)
        if dice.explode and dice.count:  # In Roll20, a sign that follows "!" says when to explode.
            counted_first = self._where("", dice.count) + self._where("f", dice.failure)
            if dice.keep:
                raise _CannotSay
            return counted_first + explosion
        return "".join(
            [
                self._where("r" if dice.reroll_repeats else "ro", dice.reroll),
                explosion,
                keep_notation(dice.keep),
                self._where("", dice.count),
                self._where("f", dice.failure),
            ]
        )

    def _where(self, modifier: str, match: Match | None) -> str:
        """In Roll20, < and > include their number."""
        if not match:
            return ""
        sign, value = _only_condition(match)
        return f"{modifier}{sign[0]}{value}"


def _explodes_on_top_face(dice: Dice) -> bool:
    return dice.explode == Match.of("=", dice.die.faces[-1])


def _only_condition(match: Match) -> tuple[str, int]:
    (sign, value), *others = match.conditions()
    if others or value < 0:
        raise _CannotSay
    return sign, value
