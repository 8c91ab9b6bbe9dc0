"""Finding a table's die: in a header, a heading or the prose before it, or from its ranges."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rolls.core.errors import Refusal
from tables.engine.arithmetic import parse_die
from tables.engine.table import Range
from tables.formats.draft import Draft
from tables.formats.ranges import extent

_USUAL_SIDES = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100)

_DIE = r"[0-9]{0,3}[dDwWк](?:[0-9]{1,7}|%|F)"
DICE = re.compile(rf"(?<!\w){_DIE}(?: ?[-+] ?(?:{_DIE}|[0-9]{{1,6}})(?![\w%])){{0,5}}(?!\w)")
BRACKETED_DIE = re.compile(rf"[(\[](?:[Rr]oll )?{DICE.pattern}[)\]]")
_NOTATION_ONLY = re.compile(r"(?!.*\s[^\W\d]{3}|.*\s[^\W\d]+$)(?=.*d[0-9%F{])[^\[\]:]{2,200}")
_DIGIT_DICE = {"d66": (11, 66), "d666": (111, 666)}
DIGIT_DICE_AS_SUMS = {"d66": "1d6*10+1d6", "d666": "1d6*100+1d6*10+1d6"}  # for programs that do not have them

Bounds = tuple[int | None, int | None]


@lru_cache(maxsize=256)
def _bounds_of_a_roll(dice: str) -> Bounds | None:
    try:
        roll = parse_die(dice)
    except Refusal:
        return None
    return roll.minimum, roll.maximum


def can_roll(dice: str) -> bool:
    return _bounds_of_a_roll(dice) is not None


def bounds(dice: str) -> Bounds:
    """The lowest and highest total. Each is None if there is no such limit, or if this is not a roll."""
    return _bounds_of_a_roll(dice) or (None, None)


def lowest_total(dice: str) -> int | None:
    return bounds(dice)[0]


def spelled_plainly(dice: str) -> str:
    dice = re.sub("[DwWк]", "d", dice.replace(" ", ""))
    return re.sub(r"d00\b", "d100", dice)


def find_dice(text: str) -> list[str]:
    """Every roll that the text mentions. Of a long text, only the end is near enough to a table to matter."""
    written = dict.fromkeys(map(spelled_plainly, DICE.findall(text[-500:])))
    return [dice for dice in written if can_roll(dice)]


def find_die(label: str) -> str | None:
    """The roll that a header or heading names."""
    label = re.sub(r"^1?(d666?)%$", r"\1", label.removeprefix("dice:").strip())  # Obsidian writes d66 as 1d66%.
    if not DICE.fullmatch(label) and _NOTATION_ONLY.fullmatch(label) and can_roll(label):
        return label
    in_brackets = BRACKETED_DIE.search(label[-500:])  # "d4 Damage Tools [d6]" is rolled with a d6
    return next(iter(find_dice(in_brackets[0] if in_brackets else label)), None)


def names_a_die(line: str) -> bool:
    """Whether a line is a die, or a title after one: "2d6 Weather", but not "2d6 wolves"."""
    if not find_die(line):
        return False
    if found := DICE.match(line):
        return not line[found.end() :].lstrip()[:1].islower()
    return " " not in line


def plain_die(sides: int) -> str:
    """A die with so many sides. One with 66 needs its faces spelled out, since a d66 is read as tens and units."""
    return f"d{{1..{sides}}}" if f"d{sides}" in _DIGIT_DICE else f"d{sides}"


def die_between(low: int, high: int) -> str:
    """A roll that gives each number from `low` to `high` the same chance."""
    low, high = sorted((low, high))
    return plain_die(high - low + 1) + (f"{low - 1:+}" if low != 1 else "")


def totals_of(dice: str, count: int) -> Sequence[int]:
    """The totals of a roll, if there are `count` of them."""
    low, high = bounds(dice)
    if (low, high, count) == (11, 66, 36):
        return [tens * 10 + units for tens in range(1, 7) for units in range(1, 7)]
    return range(low, low + count) if low is not None and high == low + count - 1 else ()


def fits(dice: str, ranges: Sequence[Range]) -> bool:
    """Whether the ranges start at the roll's lowest total and end at its highest."""
    return bounds(dice) == extent(ranges)


def _shares_an_end(dice: str, ranges: Sequence[Range]) -> bool:
    (lowest, highest), (low, high) = bounds(dice), extent(ranges)
    return low == lowest or high == highest or any(None in span for span in ranges)


def usual_die(ranges: Sequence[Range]) -> str | None:
    """The everyday roll whose totals are exactly those of the ranges."""
    low, high = extent(ranges)
    for dice, ends in _DIGIT_DICE.items():
        if ends == (low, high):
            return dice
    if 1 <= low <= 5 and high % low == 0 and high // low in _USUAL_SIDES:
        return f"{low if low > 1 else ''}d{high // low}"
    return "4dF" if (low, high) == (-4, 4) else None


def _implied_die(ranges: Sequence[Range]) -> str:
    low, high = extent(ranges)
    return (usual_die(ranges) if low != 1 else None) or die_between(low, high)


def _as_numbered(dice: str, ranges: Sequence[Range]) -> str:
    """The die that is meant where the rows are numbered in another way than the named die counts."""
    low, high = extent(ranges)
    tens_and_units = (low, high) == (11, 66) and bounds(dice) in ((2, 12), (1, 6))
    counted_from_one = low == 1 and bounds(dice) in _DIGIT_DICE.values()
    counted_from_zero = low == 0 and bounds(dice) == (1, high + 1)
    return _implied_die(ranges) if tens_and_units or counted_from_one or counted_from_zero else dice


def named_die(draft: Draft) -> str | None:
    """The die of the header; failing that, one mentioned above the table that suits its ranges."""
    if draft.dice:
        return draft.dice
    ranges, in_heading = draft.ranges, find_dice(draft.heading)
    suitable = [dice for dice in in_heading + find_dice(draft.lead) if fits(dice, ranges)]
    return next(iter(suitable + [dice for dice in in_heading if _shares_an_end(dice, ranges)]), None)


def settle_die(draft: Draft) -> str:
    named = named_die(draft)
    dice = _as_numbered(named, draft.ranges) if named else _implied_die(draft.ranges)
    if not can_roll(dice):
        raise Refusal("No die can roll ranges from {:,} to {:,}.".format(*extent(draft.ranges)), "Name the die.")
    if not named:
        draft.notes.append(f"The die, {dice}, was worked out from the ranges.")
    elif dice != named:
        draft.notes.append(f"The table says {named}, but its rows are numbered for {dice}, which is used.")
    return dice
