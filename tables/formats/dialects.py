"""Dice as other programs write them, respelled so that Rollbook rolls the same."""

import re

from tables.formats.dice import plain_die

_SIDES = re.compile(r"(?<![a-z])d(66|666)(?![0-9])", re.IGNORECASE)
_FLAVOUR = re.compile(r"\[[^\[\]]*\]")
_MODIFIERS = re.compile(r"(d(?:[0-9]++|%|F))((?:[a-z!<>=]++[0-9]*+)++)", re.IGNORECASE)
_MODIFIER = re.compile(r"(![!p]?|[a-z]*+)([<>]=?|=|)([0-9]*+)")


def from_roll20(dice: str) -> str:
    """In Roll20, < and > include their number, `r` repeats, and `cs` and `cf` only colour a die."""
    return _respelled(dice, {"r": "rr", "ro": "ro", "!": "x", "": "cs"}, dropped=("cs", "cf", "s", "sa", "sd"), step=0)


def from_foundry(dice: str) -> str:
    """In Foundry, < and > leave their number out, and `x` always explodes."""
    return _respelled(dice, {"x": "x"}, dropped=(), step=1)


def from_obsidian(dice: str) -> str:
    """In Obsidian, `d66%` is a die of tens and units."""
    return "d66" if dice.strip().lower() in ("d66%", "1d66%") else with_flat_dice(dice)


def with_flat_dice(dice: str) -> str:
    """Respells the dice of a program in which a d66 has 66 sides."""
    return _SIDES.sub(lambda found: plain_die(int(found[1])), dice)


def _respelled(dice: str, names: dict[str, str], dropped: tuple[str, ...], step: int) -> str:
    """`names` gives Rollbook's name for a modifier, and `step` is how far beyond its number a < or > starts."""

    def modifier(found: re.Match[str]) -> str:
        name, sign, number = found.groups()
        if not found[0] or name in dropped:
            return ""
        name = names.get(name, name)
        if not number:
            return {"x": "!", "r": "r1", "rr": "rr1", "ro": "ro1"}.get(name, found[0])
        if sign in ("<", ">"):
            return f"{name}{sign}={int(number) + (step if sign == '>' else -step)}"
        return f"{name}{sign or ('=' if name == 'x' else '')}{number}"

    bare = _FLAVOUR.sub("", dice)
    return with_flat_dice(_MODIFIERS.sub(lambda found: found[1] + _MODIFIER.sub(modifier, found[2].lower()), bare))
