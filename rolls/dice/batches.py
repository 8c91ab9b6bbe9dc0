"""Finds the rolls in a call, and what surrounds each one: chat commands, wrappers, its label and its repeat."""

import re

from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_RESULTS
from rolls.dice.checks import read_advantage
from rolls.dice.cursor import Cursor
from rolls.dice.errors import Misread
from rolls.dice.expression import skip_expression
from rolls.dice.games import GAMES

_WRAPPED = r"[ ;]*+(?:(`++)([^`]*+)`++|\[\[((?:(?!\[\[).)*)\]\])[ ;]*+$"
_WRAPPER = re.compile(rf"{_WRAPPED}| *[/!]r(?:oll)?(?![a-ce-vx-z])")
_WRAPPER_OR_WORD = re.compile(rf"{_WRAPPER.pattern}| *roll(?![a-ce-vx-z])")
# A quick test that passes most rolls: there is no label, repeat or wrapper, and no name at the start.
BARE_EXPRESSION = re.compile(r"[ (]*+d?[0-9][^:#]*+$")
_REPEAT = re.compile(r" *([0-9]+) *#")
_NAMED_OPPONENT = re.compile(r" *(?:vs\.?|versus) +[^\W\d_]")
_NAME = rf"(?<![a-z])(?:attack|save|{'|'.join(GAMES)})"
# Such a name may also be a word of a label, as in "Sanity (60): 1d100" and "Attack (axe, two hands): 1d20".
_NAME_IN_LABEL = re.compile(rf"{_NAME}(?=\([^()]*\) *:| +\((?! *[-+0-9])| +\([^()]*\)[^,#]*:)")
_ROLL = rf"(?:(?<![a-z0-9])[0-9]*[dw](?: ?(?:[0-9%{{]|f(?![a-z]))|\()|@[a-z]|{_NAME} *\()"
_HOLDS_ROLL = re.compile(_ROLL)
# Taking any of these for a label would silently lose a roll.
_NOT_A_LABEL = re.compile(
    rf"{_ROLL}(?:.*[,#]|.*\[[^\]]*$)"  # "1d20+5, Damage: 2d6" and "1d20 # note: twice"
    rf"|^[ (]*{_ROLL}[0-9]*(?: *(?:$|[-+*/!<>])|k|d[hl])"  # "1d20+5: Attack"
    rf"|^[ (]*{_ROLL}\S*+(?: *[-+] *\S++)*+(?: +(?:adv|dis)[a-z]*)? +(?:vs|versus)"  # "@wrestle vs Ogre: 1d20"
    rf"|{_NAME}\([^)]*$"  # "genesys(ability: 2)"
)


def roll_spans(cursor: Cursor) -> list[tuple[int, int]]:
    _unwrap(cursor, _WRAPPER)
    start, spans = cursor.at, []
    for piece in cursor.plain[start : cursor.end].split(";"):
        if length := len(piece.rstrip(" ")):
            spans.append((start, start + length))
        start += len(piece) + 1
    return spans


def read_label(cursor: Cursor) -> str | None:
    _unwrap(cursor, _WRAPPER)
    label = None
    if ":" in cursor.rest and (end := _end_of_label(cursor)) is not None:
        if repeat := cursor.peek(_REPEAT):
            name, roll = cursor.text[repeat.end() : end].strip(), cursor.text[end + 1 : cursor.end].strip()
            moved = cursor.fix(cursor.at, cursor.end, f"{name}: {repeat[1]}#{roll}")
            raise Misread(repeat.start(1), "The repeat comes after the label", moved)
        label = cursor.name(cursor.at, end) or None
        cursor.at = end + 1
    _unwrap(cursor, _WRAPPER_OR_WORD)
    return label


def read_repeat(cursor: Cursor) -> int:
    if not (found := cursor.take(_REPEAT)):
        return 1
    repeat = int(found[1])
    if repeat == 0:
        raise Misread(found.start(1), "A roll is made at least once", advice="Write it as in 6#4d6kh3.")
    require_rolls_within_limit(repeat)
    return repeat


def require_rolls_within_limit(rolls: int) -> None:
    if rolls > MAX_RESULTS:
        raise OverLimit(f"Too many rolls: one call may make {MAX_RESULTS}.", "Split them between calls.")


def _end_of_label(cursor: Cursor) -> int | None:
    """A label may hold colons of its own, as long as no roll stands before them."""
    rest = _NAME_IN_LABEL.sub(lambda name: "_" * len(name[0]), cursor.rest)
    roll = _HOLDS_ROLL.search(rest)
    end = rest.rfind(":", 0, roll.start() if roll else None)
    if end < 0:
        end = rest.find(":")
        if _NOT_A_LABEL.search(rest[:end]) or _opens_contest(Cursor(cursor.rest[:end])):
            return None
    return cursor.at + end


def _opens_contest(before_colon: Cursor) -> bool:
    """In "5+1d20 vs Ogre: 1d20+2" the colon ends the name of the other side, and not a label."""
    before_colon.take(_REPEAT)
    if not (skip_expression(before_colon) and _HOLDS_ROLL.search(before_colon.plain, 0, before_colon.at)):
        return False
    read_advantage(before_colon)
    return bool(before_colon.peek(_NAMED_OPPONENT))


def _unwrap(cursor: Cursor, wrapper: re.Pattern[str]) -> None:
    while found := cursor.take(wrapper):
        if found.lastindex:
            cursor.at, cursor.end = found.span(found.lastindex)
            cursor.end = cursor.at + len(cursor.rest.rstrip(" "))
