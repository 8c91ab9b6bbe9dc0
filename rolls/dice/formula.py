"""A parsed call, ready to be rolled any number of times. It is cached and shared, so nothing may change it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf

from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_NOTATION_LENGTH
from rolls.core.text import UNSTORABLE
from rolls.dice import wording
from rolls.dice.batches import require_rolls_within_limit
from rolls.dice.bounds import End, bounds
from rolls.dice.compound.base import Compound
from rolls.dice.errors import Fix, Misread, NotationError
from rolls.dice.games.base import Game
from rolls.dice.games.suggestions import suggest_game
from rolls.dice.mistakes import respelt
from rolls.dice.parser import Line, Parser
from rolls.dice.saved import too_long_when_expanded
from rolls.dice.terms import require_dice_within_limit
from rolls.dice.tree import Check, Node, dice_in, modifier_of

_GENERAL_ADVICE = "Write dice as in 1d20+5, 2d20kh1+3 vs 15 or 6#4d6kh3."
_NAMES_A_SAVED_ROLL = re.compile("[@＠]")
_MAX_CACHED_LENGTH = 100
_MAX_MENDED_CHARACTERS = 1_000  # reparsed for one suggestion, when one fix uncovers the next mistake


@dataclass(slots=True, unsafe_hash=True)
class ParsedRoll:
    """One roll of a call. Its `minimum` or `maximum` is None where explosions leave the total without a limit."""

    notation: str
    reading: str
    label: str | None
    comment: str | None
    minimum: int | None
    maximum: int | None
    modifier: int
    check: Check | None
    body: Node | Game | Compound = field(compare=False, repr=False)

    @property
    def is_plain(self) -> bool:
        """Whether it gives just a number, with no verdict."""
        return self.check is None and not isinstance(self.body, (Game, Compound))


@dataclass(slots=True, unsafe_hash=True)
class Formula:
    rolls: tuple[ParsedRoll, ...]
    notation: str
    reading: str
    saved: dict[str, str] = field(compare=False)

    def only_roll(self) -> ParsedRoll:
        if len(self.rolls) > 1:
            raise Refusal("This takes one roll, not a batch.", f"Try {self.rolls[0].notation!r}.")
        return self.rolls[0]


def parse_formula(text: str, saved: Mapping[str, str] | None = None, *, needs_dice: bool = True) -> Formula:
    """`saved` maps lower-case names to notation. It is read only if the text uses a name."""
    if len(text) <= _MAX_CACHED_LENGTH and (formula := _parse_cached(text, needs_dice)):
        return formula
    return _parse(text, {} if saved is None else saved, needs_dice)


def parse_arithmetic(text: str) -> tuple[Formula, bool]:
    """Reads notation that need not have dice, such as 7*5, and says whether any of its plain rolls has some."""
    formula = parse_formula(text, needs_dice=False)
    trees = (roll.body for roll in formula.rolls if not isinstance(roll.body, (Game, Compound)))
    return formula, any(dice.amount for tree in trees for dice in dice_in(tree))


@lru_cache(maxsize=256)
def _parse_cached(text: str, needs_dice: bool) -> Formula | None:
    """Saved rolls change, so text that names one gives None."""
    return None if _NAMES_A_SAVED_ROLL.search(text) else _parse(text, {}, needs_dice)


def _parse(text: str, saved: Mapping[str, str], needs_dice: bool) -> Formula:
    if len(text) > MAX_NOTATION_LENGTH:
        cause = f"Notation may have {MAX_NOTATION_LENGTH:,} characters, and this has {len(text):,}."
        raise OverLimit(cause, "Split it between calls.")
    if found := UNSTORABLE.search(text):
        cause = f"U+{ord(found[0]):04X}, at character {found.start() + 1}, is not a character."
        raise NotationError(cause, "Remove it.", found.start())
    try:
        return _formula(text, saved, needs_dice=needs_dice)
    except Misread as error:
        raise _refusal(text, saved, error) from None


def _formula(text: str, saved: Mapping[str, str], *, needs_dice: bool = True) -> Formula:
    parser = Parser(saved)
    rolls: list[ParsedRoll] = []
    notations, readings, dice, results = [], [], 0, 0
    for line in parser.read(text, needs_dice=needs_dice):
        results += line.repeat * (line.body.most_results() if isinstance(line.body, Compound) else 1)
        require_rolls_within_limit(results)
        for pool in line.dice:
            dice += line.repeat * pool.amount
        require_dice_within_limit(dice)
        roll = _roll(line)
        rolls += [roll] * line.repeat
        notation, reading = _line_words(line, roll)
        notations.append(notation)
        readings.append(reading)
    notation = "; ".join(notations)
    if len(notation) > MAX_NOTATION_LENGTH:
        if parser.saved.used:
            raise too_long_when_expanded()
        notation = text  # the canonical spelling would be too long to parse again
    return Formula(tuple(rolls), notation, ". ".join(readings), parser.saved.used)


def _line_words(line: Line, roll: ParsedRoll) -> tuple[str, str]:
    notation, reading = roll.notation, roll.reading
    if line.repeat > 1:
        notation, reading = f"{line.repeat}#{notation}", f"{line.repeat} separate rolls of {reading}"
    if line.label:
        notation, reading = f"{line.label}: {notation}", f"{line.label}: {reading}"
    return f"{notation} # {line.comment}" if line.comment else notation, reading


def _roll(line: Line) -> ParsedRoll:
    body, check = line.body, line.check
    low: End
    high: End
    if isinstance(body, Game):
        notation, reading, (low, high), modifier = body.notation(), body.reading(), body.bounds(), body.modifier
    elif isinstance(body, Compound):
        (notation, reading), (low, high), modifier = body.words(), body.bounds(), modifier_of(body.trees()[0])
    else:
        (notation, reading), (low, high), modifier = wording.words(body), bounds(body), modifier_of(body)
    if check:
        notation, reading = notation + wording.check_notation(check), reading + wording.check_reading(check)
    minimum = None if low == -inf else int(low)
    maximum = None if high == inf else int(high)
    return ParsedRoll(notation, reading, line.label, line.comment, minimum, maximum, modifier, check, body)


def _refusal(text: str, saved: Mapping[str, str], error: Misread) -> NotationError:
    if game := suggest_game(text, error):
        spelt = next(([fix] for fix in game.spellings if _mended(fix, saved)), game.otherwise)
        error = Misread(error.position, error.cause, *spelt, advice=game.advice)
    fixes = {mended: fix.purpose for fix in error.fixes if (mended := _mended(fix, saved))}
    if not fixes and (guess := respelt(text)) != text and (mended := _mended(Fix(guess), saved)):
        fixes = {mended: ""}
    options = ", or ".join(f"`{mended}` {purpose}".rstrip() for mended, purpose in fixes.items())
    hint = f"Write {options}." if fixes else error.advice or _GENERAL_ADVICE
    return NotationError(f"{error.cause}{_place(text, error.position)}.", hint, error.position, list(fixes))


def _mended(fix: Fix, saved: Mapping[str, str]) -> str | None:
    """The fix's text if it parses.

    A later mistake is mended too if it is mended for the same purpose, or if neither fix involves a guess. One guess
    on top of another would end in a roll that nobody meant.
    """
    text = fix.text.strip()
    for _ in range(2 + _MAX_MENDED_CHARACTERS // (len(text) + 50)):
        try:
            _formula(text, saved)
        except Misread as error:
            same = [other for other in error.fixes if other.purpose == fix.purpose]
            if not same:
                return None
            text = same[0].text.strip()
        except OverLimit:
            return None
        else:
            return text if len(text) <= MAX_NOTATION_LENGTH else None
    return None


def _place(text: str, position: int) -> str:
    if not text.strip():
        return ""
    start, end = max(0, position - 30), position + 20
    before, after = "…" if start > 0 else "", "…" if end < len(text) else ""
    excerpt = f"{before}{text[start:position]}▸{text[position:end]}{after}"
    return f' (at character {position + 1}: "{" ".join(excerpt.split())}")'
