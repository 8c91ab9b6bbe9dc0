"""Reads the start of a dice term: how many, and which die."""

import re
from collections.abc import Sequence
from itertools import product

from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_DICE, MAX_SIDES
from rolls.dice.cursor import Cursor, whole
from rolls.dice.errors import Misread
from rolls.dice.faces import ListedFaces
from rolls.dice.tree import FUDGE_DIE, Die, numbered_die
from rolls.dice.wording import BLANK, symbols_text

MAX_LISTED_FACES = 1_000
_MAX_SYMBOLS_ON_A_FACE = 6
DICE = re.compile(r" *(?P<dice>(?:(?P<amount>[0-9]+) *)?[dw] *(?P<size>[0-9]+|%|f|\{|\())")
_FACES = re.compile(r" *([-+]?[0-9]+)(?: *\.\. *([-+]?[0-9]+))? *([,}])")
SYMBOL = r"(?![-0-9 ])[^,+.:#@(){}\[\]`]{1,24}?"
_SYMBOL_FACES = re.compile(r" *(?:[0-9] +)?[^-+0-9 ,.}]")
_SYMBOL = re.compile(rf" *(?:([1-9]) +)?({SYMBOL}) *([+,}}])")


def _digit_die(digits: int) -> Die:
    name = "6" * digits
    return Die(name, tuple(int("".join(face)) for face in product("123456", repeat=digits)), int(name))


_NAMED_DICE = {"%": numbered_die(100), "f": FUDGE_DIE, "66": _digit_die(2), "666": _digit_die(3)}


def require_dice_within_limit(amount: int) -> None:
    if amount > MAX_DICE:
        raise too_many_dice()


def too_many_dice() -> OverLimit:
    return OverLimit(f"Too many dice: one call may roll {MAX_DICE:,}, extra dice included.", "Roll fewer at a time.")


def read_die(cursor: Cursor, found: re.Match[str]) -> Die:
    """`found` is a match of DICE."""
    size = found["size"]
    if size == "00":
        percentile = cursor.fix(*found.span("size"), "%", "for percentile dice")
        raise Misread(found.start("size"), "A die needs at least one side", percentile)
    if size == "{":
        return _listed_die(cursor)
    return _NAMED_DICE.get(size) or die_of_size(int(size), found.start("size"))


def die_of_size(sides: int, position: int) -> Die:
    if sides < 1:
        raise Misread(position, "A die needs at least one side")
    return numbered_die(_sides(sides))


def _sides(sides: int) -> int:
    if sides > MAX_SIDES:
        raise OverLimit(f"Too many sides: a die may have {MAX_SIDES:,}.", "Use a smaller die.")
    return sides


def _listed_die(cursor: Cursor) -> Die:
    if cursor.peek(_SYMBOL_FACES):
        return _symbol_die(cursor)
    runs: list[range] = []
    while found := cursor.take(_FACES):
        first, last = whole(found[1]), whole(found[2] or found[1])
        if first > last:
            upwards = cursor.fix(found.start(1), found.end(2), f"{last}..{first}")
            raise Misread(found.start(1), "A range of faces runs from low to high", upwards)
        runs.append(range(first, first + _sides(last - first + 1)))
        if found[3] == "}":
            return _die_of_runs(runs)
    advice = "List them as in d{2,3,3,4}, d{1..66} or d{hit, hit, blank}."
    raise Misread(cursor.next_place, "Faces are all whole numbers or all words, between braces", advice=advice)


def _symbol_die(cursor: Cursor) -> Die:
    faces: list[tuple[str, ...]] = []
    face: list[str] = []
    while (found := cursor.take(_SYMBOL)) and len(face) + int(found[1] or 1) <= _MAX_SYMBOLS_ON_A_FACE:
        if (name := symbol_name(found[2])) != BLANK:
            face += [name] * int(found[1] or 1)
        if found[3] != "+":
            faces.append(tuple(face))
            face = []
        if found[3] == "}" and len(faces) == 1:
            raise Misread(found.start(2), "A symbol die has two or more faces", advice="Write it as in 3d{hit, blank}.")
        if found[3] == "}":
            name = ", ".join(map(symbols_text, faces))
            return Die(f"{{{name}}}", range(1, len(faces) + 1), len(faces), symbols=tuple(faces))
    cause = f"A face is a word of up to 24 letters, or up to {_MAX_SYMBOLS_ON_A_FACE} of them joined by +"
    raise Misread(cursor.next_place, cause, advice="Write it as in 3d{hit, 2 hit, hit+surge, blank}.")


def symbol_name(typed: str) -> str:
    return " ".join(typed.lower().split())


def _die_of_runs(runs: Sequence[range]) -> Die:
    if len(runs) == 1:
        faces = runs[0]
        return numbered_die(len(faces)) if faces[0] == 1 else Die(f"{{{faces[0]}..{faces[-1]}}}", faces, len(faces))
    if sum(map(len, runs)) > MAX_LISTED_FACES:
        raise OverLimit(f"A list may have {MAX_LISTED_FACES:,} faces.", "Use one range, as in d{1..5000}.")
    listed = ListedFaces(runs)
    if listed.is_numbered:
        return numbered_die(len(listed))
    name = ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}..{run[-1]}" for run in runs)
    return Die(f"{{{name}}}", listed, len(listed))
