"""When an attack is a critical hit, and what that does to its damage: by the SRD, or by a common house rule."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple, Self

from rolls.dice.bounds import bounds
from rolls.dice.compound.base import ReadTree
from rolls.dice.compound.d20 import added
from rolls.dice.compound.damage import UNTYPED, by_type
from rolls.dice.cursor import Cursor
from rolls.dice.errors import Misread
from rolls.dice.tree import Bracket, Dice, Node, Number, Product, children, dice_in, rebuilt
from rolls.dice.wording import words


def _each_term(change: Callable[[Dice], Node]) -> Callable[[Node], Node]:
    return lambda tree: rebuilt(tree, lambda node: change(node) if isinstance(node, Dice) else node)


def _twice(dice: Dice) -> Node:
    return Bracket("", added(dice, dice)) if dice.keep else replace(dice, amount=2 * dice.amount)


def _doubled(node: Node) -> Node:
    return Bracket("", Product(Number(2), [("*", node if isinstance(node, Dice) else Bracket("", node))]))


def _most(dice: Dice) -> Node:
    return Number(int(bounds(replace(dice, explode=None, compounds=False, penetrates=False))[1]))


def _most_and_roll(dice: Dice) -> Node:
    return Bracket("", added(_most(dice), dice))


class _Rule(NamedTuple):
    change: Callable[[Node], Node]
    reading: str


CRITICAL_RULES = {
    "": _Rule(_each_term(_twice), "rolls the damage dice twice"),
    "max+roll": _Rule(_each_term(_most_and_roll), "adds the most the dice can show"),
    "max only": _Rule(_each_term(_most), "deals the most the dice can show"),
    "double roll": _Rule(_each_term(_doubled), "doubles what the dice show"),
    "double total": _Rule(_doubled, "doubles all the damage"),
    "none": _Rule(lambda tree: tree, "is an ordinary hit"),
}
_MEANINGS = {"max": ("max+roll", "max only"), "double": ("double roll", "double total")}
_CRIT = re.compile(r" *(crit(?:ical)?)(?![a-z])")
_RANGE = re.compile(r" *(?:on|>=|≥)? *([0-9]{1,2})(?: *(?:-|to) *20| *\+)?(?= *(?:[,)]|$))")
_RULE = re.compile(r" *(max *\+ *roll|max +only|double +roll|double +total|none|on +hit|max|double)(?= *(?:[,)]|$))")
_EXTRA = re.compile(r" *\+")


class Critical(NamedTuple):
    lowest: int = 20  # the least natural roll that is a critical hit
    on_any_hit: bool = False  # as against a paralysed target
    rule: str = ""
    extra: Node | None = None  # damage that a critical hit adds, and does not double

    def read_more(self, cursor: Cursor, read_tree: ReadTree) -> Self | None:
        """With the option at the cursor added, or None if it is not about critical hits."""
        if not (crit := cursor.take(_CRIT)):
            return None
        if found := cursor.take(_RANGE):
            if 2 <= int(found[1]) <= 20 and self.lowest == 20:
                return self._replace(lowest=int(found[1]))
        elif cursor.peek(_EXTRA):
            return self._replace(extra=added(self.extra, read_tree()) if self.extra else read_tree())
        elif found := cursor.take(_RULE):
            rule = _rule_named(cursor, found)
            if rule == "on hit":
                return self._replace(on_any_hit=True)
            if not self.rule:
                return self._replace(rule=rule)
        advice = "A natural 20 needs no option. Write crit 19 for a wider range, or crit on hit if any hit is critical."
        raise Misread(
            crit.start(1), "crit takes one range from 2 to 20, one house rule, or extra damage", advice=advice
        )

    def require_sound(self, damage: Node | None, position: int) -> None:
        if not damage and (self.rule or self.extra):
            raise Misread(position, "This attack has no damage for a critical hit to change", advice="Give it some.")
        if damage and _divides_by_dice(damage):
            raise Misread(position, "Damage cannot be divided by dice, since a critical hit changes the dice")

    def outcome(self, usual: str) -> str:
        if usual == "miss":
            return usual
        if self.rule == "none":
            return "hit"
        return "critical hit" if self.on_any_hit else usual

    def applied(self, types: Mapping[str, Node]) -> dict[str, Node]:
        """Extra damage that has no type takes the first type, which is the weapon's."""
        changed = {name: CRITICAL_RULES[self.rule].change(tree) for name, tree in types.items()}
        spellings = {name.casefold(): name for name in types} | {UNTYPED: next(iter(types))}
        for name, tree in by_type(self.extra).items() if self.extra else ():
            spelling = spellings.get(name.casefold(), name)
            changed[spelling] = added(changed[spelling], tree) if spelling in changed else tree
        return changed

    def notations(self) -> list[str]:
        options = [
            str(self.lowest) if self.lowest < 20 else "",
            "on hit" if self.on_any_hit else "",
            self.rule,
            f"+{words(self.extra)[0]}" if self.extra else "",
        ]
        return [f"crit {option}" for option in options if option]

    def reading(self, *, has_damage: bool) -> str:
        naturals = "a natural 20" if self.lowest == 20 else f"a natural {self.lowest} to 20"
        if not has_damage:
            return f"{naturals} is a critical hit"
        text = f"{'any hit' if self.on_any_hit else naturals} {CRITICAL_RULES[self.rule].reading}"
        return f"{text}, then adds {words(self.extra)[1]}" if self.extra else text


def _rule_named(cursor: Cursor, found: re.Match[str]) -> str:
    rule = " ".join(found[1].split()).replace(" +", "+").replace("+ ", "+")
    if meanings := _MEANINGS.get(rule):
        fixes = [cursor.fix(*found.span(1), meant, f"if it {CRITICAL_RULES[meant].reading}") for meant in meanings]
        raise Misread(found.start(1), f"Tables differ on what crit {rule} means", *fixes)
    return rule


def _divides_by_dice(node: Node) -> bool:
    if isinstance(node, Product) and any(operator != "*" and dice_in(factor) for operator, factor in node.steps):
        return True
    return any(map(_divides_by_dice, children(node)))
