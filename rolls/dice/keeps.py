"""Reads the modifiers that dice share with groups of values: keeping, dropping, and a group's count."""

import re

from rolls.dice.cursor import COMPARISON, NUMBER, Cursor, comparison, whole
from rolls.dice.errors import Misread
from rolls.dice.tree import Keep, Match

_KEEP = re.compile(r" *(k[hl]?|d[hl]?|p[hl])(?=(?:[kdp][hl]?)?(?![a-z]))")
_GROUP_COUNT = re.compile(rf" *(cs) *({COMPARISON})? *(-?[0-9]+)")
KEEPS = {
    **dict.fromkeys(("k", "kh"), "highest"),
    **dict.fromkeys(("d", "dl", "pl"), "drop_lowest"),
    **dict.fromkeys(("dh", "ph"), "drop_highest"),
    "kl": "lowest",
}


def read_group_keep(cursor: Cursor, members: int) -> Keep:
    keep = Keep()
    while found := cursor.take(_KEEP):
        keep = read_keep(cursor, found, keep, members)
    return keep


def read_group_count(cursor: Cursor) -> Match | None:
    if not (found := cursor.take(_GROUP_COUNT)):
        return None
    sign, value = comparison(found[2] or "="), whole(found[3])
    if sign in ("<", ">"):
        raise strict_comparison(cursor, found, sign, value)
    return Match.of(sign, value)


def strict_comparison(cursor: Cursor, found: re.Match[str], sign: str, value: int) -> Misread:
    start, name, beyond = found.start(1), found[1], value + (1 if sign == ">" else -1)
    return Misread(
        start,
        f"Rollers disagree on whether {name}{sign}{value} includes {value}",
        cursor.fix(start, cursor.at, f"{name}{sign}={value}", f"to include {value}"),
        cursor.fix(start, cursor.at, f"{name}{sign}={beyond}", "to leave it out"),
    )


def read_keep(cursor: Cursor, found: re.Match[str], before: Keep, available: int) -> Keep:
    start, field = found.start(1), KEEPS[found[1]]
    number = cursor.take(NUMBER)
    amount = whole(number[1]) if number else 1
    keep = before._replace(**{field: amount})
    if getattr(before, field) or (any(before) and (keep.highest or keep.lowest)):
        advice = "Use one kh or kl, or drop from both ends as in 5d6dh1dl1."
        raise Misread(start, "Keeping twice over would depend on the order", advice=advice)
    if amount == 0:
        raise Misread(start, "The number to keep or drop is 1 or more", advice="Leave it out to keep every die.")
    if max(keep.highest, keep.lowest) > available:
        advice = "The dice to roll come first, and then how many to keep, as in 4d6kh3."
        raise Misread(start, f"Cannot keep {amount} of only {available}", advice=advice)
    if not keep.window(available):
        fixes = [cursor.fix(start, start, "+", "to add another die")] if found[1] == "d" and amount > 1 else []
        advice = "Give the number of dice to drop, as in 4d6dl1."
        raise Misread(start, f"That drops every die, as there are only {available}", *fixes, advice=advice)
    return keep
