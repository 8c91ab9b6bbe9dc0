"""Ranges as rulebooks print them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rolls.core.limits import MAX_TOTAL
from tables.engine.ranges import read_total
from tables.engine.table import Range, Row

TWO_FACES = re.compile("([1-6])[-–,.:/ ]([1-6])")  # Some books number a d66 as 1-1, 1-2 and so on.

_DASHES = str.maketrans("‐‑‒–—―−－", "--------")
_NUMBER = r"[-+]?[0-9]{1,16}"
_OR = "(?:or|and|ou|et|oder|und|o)"
_RANGE = (
    rf"(?:(?P<sign>[<>]=?|[≤≥]|up to) ?(?P<bound>{_NUMBER})"
    rf"|(?P<low>{_NUMBER})(?:(?P<joint> ?(?:-|to|bis|\.\.|~) ?)(?P<high>{_NUMBER})"
    rf"|(?P<less>-| {_OR} (?:less|lower|fewer|under|below|moins|weniger|menos|meno|-$))"
    rf"|(?P<more>\+| \+$| {_OR} (?:more|higher|greater|over|above|up|better|plus|mehr|más|mais|più|\+$)))?)"
)
_CELL = re.compile(rf"(?:=\"|')?[*_(\[]{{0,3}}{_RANGE}(?:\.0|%)?[*_.:)\]†‡\"]{{0,4}}", re.IGNORECASE)
_LISTED = re.compile(r"[0-9]{1,3}(?:(?:, ?| or | & )[0-9]{1,3}){1,9}(?=[.:)]?(?: |$))")
_MARK = r"[*_.:)\]]{1,4}(?: -)?| ?[-:|=]| ?[.…]{2,40}"
_A_CAPITAL = "(?=(?-i:[A-Z][a-z]{2}))"
_LINE = re.compile(
    rf"[*_(\[#]{{0,3}}{_RANGE}(?:(?P<mark>{_MARK})(?: |$|(?<= -){_A_CAPITAL})| |$|[.)](?=[^\W\d])|{_A_CAPITAL})",
    re.IGNORECASE,
)
_NEEDLESS_END = re.compile(r"^[0-9]+-(?=[0-9]+ or less$)|(?<=[0-9])-[0-9]+(?= or more$)")  # as in "11-12 or more"
_DASH_THEN_WORD = re.compile(r"([0-9]{1,4})-(?=[A-Z])")


class Numbered(NamedTuple):
    """A line that starts with a range."""

    range: Range
    text: str
    is_set_off: bool  # It is a span or has punctuation after it, so it is hardly the start of a sentence.


@lru_cache(maxsize=2**14)
def _short_range(cell: str) -> Range | None:
    if (listed := _listed(cell)) and not listed.text:
        return listed.range
    found = _CELL.fullmatch(_NEEDLESS_END.sub("", cell.translate(_DASHES)))
    return _range_of(found) if found else None


def parse_range(cell: str) -> Range | None:
    """The range, if the cell holds one and nothing else."""
    return _short_range(cell) if len(cell) <= 40 else None


def split_range(line: str) -> Numbered | None:
    """The range that a line starts with, and the text after it."""
    if listed := _listed(line):
        return listed
    opening = line[:60].translate(_DASHES)
    if (found := _LINE.match(opening)) and (span := _range_of(found)):
        return Numbered(span, line[found.end() :].strip(), bool(found["mark"] or found["high"]))
    if found := _DASH_THEN_WORD.match(opening):
        return Numbered((int(found[1]), int(found[1])), line[found.end() :], is_set_off=True)
    return None


def _listed(line: str) -> Numbered | None:
    """Totals written out, as in "1, 2, 3" or "4 or 5"."""
    if not (found := _LISTED.match(line)):
        return None
    totals = [int(total) for total in re.findall("[0-9]+", found[0])]
    if any(before + 1 != after for before, after in pairwise(totals)):
        return None
    text = line[found.end() :].lstrip(".:) ")
    return None if text[:1].islower() else Numbered((totals[0], totals[-1]), text, is_set_off=True)


def _range_of(found: re.Match[str]) -> Range | None:
    if sign := found["sign"]:
        bound = int(found["bound"]) + {"<": -1, ">": 1}.get(sign, 0)
        return (bound, None) if sign[0] in ">≥" else (None, bound)
    if found["high"]:
        return _span(int(found["low"]), found["high"])
    number = read_total(found["low"])
    if found["less"]:
        return None, number
    return (number, None) if found["more"] else (number, number)


def _span(low: int, written_high: str) -> Range | None:
    high = int(written_high)
    if high == 0 < low:  # 96-00, 9-0
        high = 10 ** len(written_high)
    elif high < 0 <= low:  # 1--4
        high = -high
    return (low, high) if low <= high else None


def in_context(ranges: Sequence[Range]) -> list[Range]:
    """Settles what a range cannot say alone: whether `2-` is open, and what 0 and 00 stand for."""
    settled = list(ranges)
    if sum(low is None for low, _ in settled) > 1:  # "1- Wolves", "2- Bears": the dash is punctuation
        settled = [(high if low is None else low, high) for low, high in settled]
    if len(settled) > 1 and settled[0] == (100, 100) and settled[1][0] == 1 and settled[-1][1] == 99:  # 00, 01 … 99
        settled[0] = (0, 0)
    if len(settled) > 1 and settled[-1] == (0, 0) and settled[-2][1] in (9, 99):  # 8, 9, 0
        settled[-1] = (end(settled[-2]) + 1,) * 2
    return settled


def start(span: Range) -> int:
    """The lowest total. Here and in `end`, an open range counts as the one total that it names."""
    return span[0] if span[0] is not None else span[1] or 0


def end(span: Range) -> int:
    return span[1] if span[1] is not None else span[0] or 0


def width(span: Range) -> int:
    return end(span) - start(span) + 1


def in_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: start(row.range or (0, 0)))


def any_is_wide(ranges: Iterable[Range]) -> bool:
    """Whether any holds more than one total. Steps and chapters are never numbered in that way."""
    return any(low != high for low, high in ranges)


def extent(ranges: Sequence[Range]) -> tuple[int, int]:
    return min(map(start, ranges)), max(map(end, ranges))


def follows(before: Range, after: Range) -> bool:
    """Whether `after` takes up where `before` ends, also on a d66 or d666, where 21 follows 16."""
    last = end(before)
    step = start(after) - last
    return step == 1 or (step, last % 10) == (5, 6) or (step, last % 100) == (45, 66)


def are_consecutive(ranges: Iterable[Range]) -> bool:
    return all(follows(*pair) for pair in pairwise(ranges))


def mostly_consecutive(ranges: Sequence[Range]) -> bool:
    """Whether at least half follow one another, upwards or downwards. The others may be misprints."""
    needed = max(1, len(ranges) // 2)
    orders = (ranges, ranges[::-1]) if len(ranges) > 3 else (ranges,)
    return any(sum(follows(*pair) for pair in pairwise(order)) >= needed for order in orders)


def are_gapless(ranges: Sequence[Range]) -> bool:
    """Whether, in some order, they leave no gap and never overlap."""
    return are_consecutive(sorted(ranges, key=start))


def ranges_in(cells: Iterable[str]) -> list[Range]:
    return [span for cell in cells if (span := parse_range(cell))]


def ranges_listed(cell: str) -> list[Range]:
    """The ranges of a cell such as "1, 3, 5-6", or none if it holds anything else."""
    parts = re.split(" ?[,;&/] ?(?:or |and )?| or | and ", cell) if len(cell) <= 100 else []
    ranges = ranges_in(parts)
    return ranges if len(ranges) == len(parts) else []


def write_range(span: Range, joint: str = "-") -> str:
    low, high = span
    if low is None and high is None:
        low = -MAX_TOTAL
    if low is None or high is None:
        return f"{high} or less" if low is None else f"{low} or more"
    return str(low) if low == high else f"{low}{joint}{high}"
