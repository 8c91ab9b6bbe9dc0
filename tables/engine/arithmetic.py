"""Numbers in entries. The dice language reads them all, so an entry has no arithmetic of its own."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rolls.core import budget
from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_DRAWS, MAX_NOTATION_LENGTH
from rolls.core.randomness import Stream
from rolls.core.text import shorten
from rolls.dice import DiceBudget, Formula, ParsedRoll, parse_arithmetic, parse_formula, roll_total
from tables.engine.parts import Template

_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,15}")
_RUN_OF_FACES = re.compile("[.．][.．]")
_STAND_INS = ("6", "1", "+1")


class Piece(NamedTuple):
    """Part of a computed argument: either text that was written there, or the value of a placeholder."""

    text: str
    is_value: bool


def whole_number(text: str) -> int | None:
    number = text.strip().replace("−", "-").replace("–", "-")
    return int(number) if _WHOLE_NUMBER.fullmatch(number) else None


def parse_die(notation: str) -> ParsedRoll:
    """Parses a single roll that gives a number, with no label, repeat or target."""
    return _only_plain_roll(parse_formula(notation), notation)


def _only_plain_roll(formula: Formula, notation: str) -> ParsedRoll:
    first, *others = formula.rolls
    if others or first.label or first.comment or not first.is_plain:
        raise Refusal(f"{shorten(notation)!r} is not one plain roll.", "Leave out labels, repeats and targets: 2d6+1.")
    return first


def read_amount(pieces: Sequence[Piece]) -> int | ParsedRoll:
    """The roll that the pieces spell, or their value if they hold no dice."""
    if len(pieces) == 1:
        return _read(pieces[0].text)
    texts = [piece.text for piece in pieces]
    for at, piece in enumerate(pieces):
        if piece.is_value:
            before = texts[at - 1][-1:] if at > 0 else ""
            after = texts[at + 1][:1] if at + 1 < len(texts) else ""
            texts[at] = _as_one_term(piece.text.strip(), touches_dice=before.isalpha() or after.isalpha())
    return _read("".join(texts))


def _as_one_term(value: str, *, touches_dice: bool) -> str:
    """Adds brackets, so that a value cannot change how the notation around it is read: "1+1" times 5 must be 10."""
    if whole_number(value) is not None:
        return f"({value})" if touches_dice and not value[0].isdigit() else value
    try:
        _read(value)
    except OverLimit:
        raise
    except Refusal as error:
        raise Refusal(f"{shorten(value)!r} is not a number or a roll.", "Use a whole number, such as 3.") from error
    return f"({value})"


def _read(notation: str) -> int | ParsedRoll:
    if (number := whole_number(notation)) is not None:
        return number
    budget.current().spend(50 + 10 * len(notation) + 2_000 * len(_RUN_OF_FACES.findall(notation)))
    formula, has_dice = parse_arithmetic(notation)
    roll = _only_plain_roll(formula, notation)
    if len(roll.notation) > MAX_NOTATION_LENGTH:  # the trail holds this spelling, and it must be read again
        raise OverLimit(f"A computed roll may have {MAX_NOTATION_LENGTH:,} characters.")
    return roll if has_dice else roll_total(roll, Stream(""), DiceBudget())


def notation_error(template: Template) -> Refusal | None:
    """Tries a computed argument with a few ordinary numbers for its placeholders. Returns the error if all fail."""
    errors = []
    for number in _STAND_INS:
        try:
            with budget.Budget():
                read_amount([Piece(part, False) if isinstance(part, str) else Piece(number, True) for part in template])
        except Refusal as error:
            errors.append(error)
        else:
            return None
    return errors[0]


def require_count(count: int | ParsedRoll) -> None:
    if isinstance(count, int):
        if not 0 <= count <= MAX_DRAWS:
            raise Refusal(f"The count is {count}.", f"Use up to {MAX_DRAWS:,}, and max(0,…) where it may be less.")
    elif count.minimum is None or count.minimum < 0:
        notation = shorten(count.notation)
        raise Refusal(f"The count {notation} can be less than 0.", f"Write max(0,{notation}).")
