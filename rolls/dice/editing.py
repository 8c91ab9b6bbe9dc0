"""Changes typed notation, for buttons that add a die or change the modifier.

Only the last roll of a batch changes, and never its label, target or comment.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rolls.core.errors import Refusal
from rolls.dice import batches
from rolls.dice.cursor import FUNCTIONS, Cursor
from rolls.dice.errors import Misread
from rolls.dice.formula import ParsedRoll, parse_formula

_ENDING = re.compile(r"(?<! ) *+(?:#|(?<![a-z@_-])(?:vs|versus|with|adv|advantage|dis|disadvantage)(?![a-z_])|$)")
_COMPARISON = re.compile(r"(?<! ) *+(?:[<>] ?=|[≥≤]) *[-+]?[0-9]+$")
_CALL = re.compile(rf" *(?!{FUNCTIONS})[a-z][a-z0-9]+ *\((_*)\) *$")
_LAST_NUMBER = re.compile(r"(?<=[^-+*/<>= ]) *([-+] *[0-9]+)(?=(?: *+\[_*+\] *+|[a-z ]{4,}+| *+)$)")
_ARGUMENT_NUMBER = re.compile(r"(?:([-+])|(?<![a-z0-9]))[0-9]++(?![dw#])")
_MAX_NUMBERS_TRIED = 8  # each try parses the whole roll, and no game has more numbers before its modifier


def add_die(text: str, sides: int) -> str:
    """One more die of this size. A game's roll names its own dice, so there the die becomes a roll of its own."""
    before, roll, after = _last_roll(text)
    outline = _outline(roll)
    if _CALL.match(outline):
        return f"{text.rstrip('; ')}; 1d{sides}"
    if not roll or outline.endswith(("+", "-", "*", "/")):
        return f"{before}{roll}1d{sides}{after}"
    if same := re.search(rf"(?:^|\+) *([0-9]*)[dw]{sides}(?= *(?:$|[-+<>=]|cs))", outline):
        has_advantage = sides == 20 and re.match(r"[^#]*(adv|dis)", after.lower())
        if has_advantage:
            raise Refusal("With advantage or disadvantage, a roll has one d20.", "Take that word out first.")
        return f"{before}{roll[: same.start(1)]}{int(same[1] or 1) + 1}{roll[same.end(1) :]}{after}"
    number = _LAST_NUMBER.search(outline)
    place = number.start() if number and number.end() == len(roll) else len(roll)
    return f"{before}{roll[:place]}+1d{sides}{roll[place:]}{after}"


def add_to_modifier(text: str, step: int) -> str:
    """In a game's roll this changes its modifier or, if it has none, its first number: a pool or a skill."""
    before, roll, after = _last_roll(text)
    roll = roll or "1d20"
    outline = _outline(roll)
    if call := _CALL.match(outline):
        return before + _changed_call(roll, call.span(1), after, step) + after
    number = _LAST_NUMBER.search(outline)
    start, end = number.span() if number else (len(roll.rstrip("+- ")), len(roll))
    value = (int(number[1].replace(" ", "")) if number else 0) + step
    return f"{before}{roll[:start]}{f'{value:+}' if value else ''}{roll[end:]}{after}"


def add_dice(text: str, term: str) -> str:
    """Adds signed dice, such as "+1d4", to the total. In a game's roll they join its first argument."""
    before, roll, after = _last_roll(text)
    if call := _CALL.match(_outline(roll)):
        start, end = call.span(1)
        place = start + len(_outline(roll[start:end]).partition(",")[0])
        return f"{before}{roll[:place]}{term}{roll[place:]}{after}"
    return f"{before}{roll}{term}{after}"


def add_advantage(text: str, word: str) -> str:
    """`word` is "adv" or "dis". In a contest it goes to the first side."""
    before, roll, after = _last_roll(text)
    return f"{before}{roll} {word}{after}"


def _last_roll(text: str) -> tuple[str, str, str]:
    """What stands before the last roll's arithmetic, the arithmetic, and what follows it."""
    cursor = Cursor(text)
    spans = batches.roll_spans(cursor)
    if not spans or cursor.plain.rstrip(" ").endswith(";"):
        return text, "", ""
    cursor.at, cursor.end = spans[-1]
    with suppress(Misread):
        batches.read_label(cursor)
        batches.read_repeat(cursor)
    if not cursor.rest.strip():
        before = text[: cursor.at]
        return f"{before} " if before.endswith(":") else before, "", text[cursor.at :].strip()
    start = cursor.next_place
    ending = _ENDING.search(_outline(text[start : cursor.end]))
    assert ending
    roll, after = text[start : start + ending.start()], text[start + ending.start() :]
    # The short form of a check holds only for a single die, so it is written out before dice are added.
    if (short := _COMPARISON.search(_outline(roll))) and (parsed := _parsed(roll)) and parsed.check:
        roll, after = roll[: short.start()], f" vs {short[0].strip().removeprefix('>=').strip()}{after}"
    return text[:start], roll, after


def _outline(roll: str) -> str:
    """The roll in plain characters, with whatever stands in brackets blanked out."""
    plain, depth = [], 0
    for character in Cursor(roll).plain:
        if character in ")]}":
            depth -= 1
        plain.append("_" if depth > 0 else character)
        if character in "([{":
            depth += 1
    return "".join(plain)


def _parsed(text: str) -> ParsedRoll | None:
    try:
        return parse_formula(text).rolls[0]
    except Refusal:
        return None


def _changed_call(roll: str, arguments: tuple[int, int], after: str, step: int) -> str:
    """Tries each place where the step could go, since only the game knows which argument is its modifier."""
    old = parse_formula(roll + after).rolls[0]
    for tried in _stepped(roll, *arguments, step):
        if (new := _parsed(tried + after)) and new.modifier == old.modifier + step:
            return tried
    first = next(_stepped(roll, *arguments, step))
    if not _parsed(first + after):
        raise Refusal(f"{old.notation} cannot be changed by {step:+}.", "Type the change instead.")
    return first


def _stepped(roll: str, start: int, end: int, step: int) -> Iterator[str]:
    """The roll with the step added to each number in its brackets, then to its first argument, then as a new one."""
    plain = Cursor(roll).plain
    for found in islice(_ARGUMENT_NUMBER.finditer(plain, start, end), _MAX_NUMBERS_TRIED):
        value = int(found[0]) + step
        yield f"{roll[: found.start()]}{f'{value:+}' if found[1] else value}{roll[found.end() :]}"
    first_end = plain.find(",", start, end) if "," in plain[start:end] else end
    yield f"{roll[:first_end]}{step:+}{roll[first_end:]}"
    yield f"{roll[:end]}, {step:+}{roll[end:]}"
