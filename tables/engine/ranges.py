"""A dice table's ranges, as the text form writes them."""

import re

from rolls.core.errors import Refusal
from rolls.core.limits import MAX_TOTAL
from tables.engine.table import Range

_DASH = "[-–—−]"
_NUMBER = "[-–−]?[0-9]{1,16}"
_EVERY_TOTAL = "-+"
RANGE = rf"(?:({_NUMBER})(?:(?:{_DASH}| {_DASH} )({_NUMBER})|(\+)|({_DASH}))?|{re.escape(_EVERY_TOTAL)})"
LEADING_RANGE = re.compile(rf"{RANGE}(?:\s+|\Z)")


def read_range(found: re.Match[str]) -> Range:
    """The range in a match of a pattern that starts with `RANGE`."""
    first, last, or_more, or_less = found.group(1, 2, 3, 4)
    if first is None:
        return None, None
    if last:
        return _number(first), read_total(last)
    total = read_total(first)
    return None if or_less else total, None if or_more else total


def _number(written: str) -> int:
    return int(written) if written[0] not in "–−" else -int(written[1:])


def read_total(written: str) -> int:
    """Percentile dice show 100 as 00."""
    return int("1" + written) if written in ("00", "000", "0000") else _number(written)


def format_range(totals: Range) -> str:
    low, high = totals
    if low is None:
        return _EVERY_TOTAL if high is None else f"{high}-"
    if high is None:
        return f"{low}+"
    return str(low) if low == high else f"{low}-{high}"


def require_valid_range(totals: Range) -> None:
    low, high = totals
    if abs(low or 0) > MAX_TOTAL or abs(high or 0) > MAX_TOTAL:
        raise Refusal(f"A range must stay within ±{MAX_TOTAL:,}.")
    if low is not None and high is not None and low > high:
        raise Refusal(f"The range {low}-{high} runs backwards.", f"Write {high}-{low}.")
