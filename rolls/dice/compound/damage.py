"""Damage by type, and how a target's defences change it, as in the SRD of Dungeons & Dragons, 5th edition."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from rolls.dice.compound.base import Throw
from rolls.dice.cursor import Cursor
from rolls.dice.errors import Misread
from rolls.dice.mistakes import DAMAGE_TYPES
from rolls.dice.tags import shares
from rolls.dice.tree import Negative, Node, Operand, Sum, Term, dice_in
from rolls.dice.wording import tag_mark

UNTYPED = ""
_EVERY_TYPE = "*"
_TYPES = frozenset(DAMAGE_TYPES.split("|"))
_DEFENCE_WORDS = "resist(?:s|ant|ance)?|vulnerab(?:le|ility)|immun(?:e|ity)"
_DEFENCE = re.compile(rf" *({_DEFENCE_WORDS})(?: +to)?(?![a-z])")
_TYPE = re.compile(
    rf"(?: +and)? *(?:\[([^\[\]]*)\]|(?!(?:{_DEFENCE_WORDS}|with|adv|advantage|dis|disadvantage|evasion)\b)([a-z]+))"
)
_NAMES = {"r": "resist", "v": "vulnerable", "i": "immune"}
_READINGS = {"resist": "halved by resistance", "vulnerable": "doubled by vulnerability", "immune": "ignored"}


def by_type(tree: Node) -> dict[str, Node]:
    """The damage of each type, in the order written. A number after the last type belongs to it."""
    spellings: dict[str, str] = {}
    terms: dict[str, list[Term]] = {}
    name = UNTYPED
    for tag, sign, term, _ in shares(tree):
        if tag:
            name = spellings.setdefault(tag.casefold(), tag)
        elif dice_in(term):
            name = UNTYPED
        if name in terms:
            terms[name].append((sign, term, None))
        else:  # the first term of a sum is written with no sign
            terms[name] = [(1, term if sign > 0 else Negative(term), None)]
    return {name: Sum(typed) for name, typed in terms.items()}


def has_damage_type(tree: Node) -> bool:
    """Whether a tag in it is one of the SRD's types, such as fire."""
    return any(share.tag and share.tag.lower() in _TYPES for share in shares(tree))


def throw_damage(throw: Throw, types: Mapping[str, Node]) -> tuple[dict[str, int], str]:
    """The amount of each type, and the breakdown."""
    thrown = {name: throw(tree, "damage") for name, tree in types.items()}
    texts = [with_type(part.breakdown, name) for name, part in thrown.items()]
    return {name: part.total for name, part in thrown.items()}, " + ".join(texts)


def with_type(text: str, name: str) -> str:
    return f"{text} {tag_mark(name)}" if name else text


def named(amounts: Mapping[str, int]) -> dict[str, int]:
    """A result's `tags`. Damage is never below 0, so a total that would be has no subtotals."""
    return {name: amount for name, amount in amounts.items() if name} if sum(amounts.values()) >= 0 else {}


class Defences(NamedTuple):
    rules: tuple[tuple[str, str], ...] = ()  # such as ("resist", "fire")

    def read_more(self, cursor: Cursor) -> Self | None:
        """With the defence at the cursor added, or None if there is none."""
        if not (found := cursor.take(_DEFENCE)):
            return None
        types = []
        while named_type := cursor.take(_TYPE):
            types.append((named_type[2] or cursor.name(*named_type.span(1))).casefold())
        rules = [(_NAMES[found[1][0]], name) for name in types or [_EVERY_TYPE]]
        return type(self)(tuple(dict.fromkeys([*self.rules, *rules])))

    def require_types_among(self, types: Iterable[str], position: int) -> None:
        """A defence that met no damage would quietly do nothing, as when the damage's type was left out."""
        known = {_EVERY_TYPE, *map(str.casefold, filter(None, types))}
        for rule, name in self.rules:
            if name not in known:
                advice = f"Give the damage its type, as in 2d6 fire, or write {rule} alone for all of it."
                raise Misread(position, f'None of the damage is of the type "{name}"', advice=advice)

    def against(self, name: str) -> set[str]:
        return {rule for rule, defended in self.rules if defended in (_EVERY_TYPE, name.casefold())}

    def applied(self, name: str, amount: Operand) -> Operand:
        """Resistance comes before vulnerability, and each counts once however often it is given."""
        rules = self.against(name)
        if "immune" in rules:
            return amount * 0
        if "resist" in rules:
            amount = amount // 2
        return amount * 2 if "vulnerable" in rules else amount

    def notations(self) -> list[str]:
        return [rule if name == _EVERY_TYPE else f"{rule} {tag_mark(name)}" for rule, name in self.rules]

    def readings(self) -> list[str]:
        return [f"{'all' if name == _EVERY_TYPE else name} damage is {_READINGS[rule]}" for rule, name in self.rules]
