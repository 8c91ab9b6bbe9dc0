"""Tells text that plainly came from somewhere else from rows that only happen to start with a number."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from tables.engine.ranges import LEADING_RANGE, RANGE, read_range

BARE_RANGES = "numbered or ranged lines with no die above them"

_FIRST_LINES = {
    "JSON": re.compile(r'[\[{]\Z|\[\s*\{\Z|(?:\[\s*)?\{\s*"[^"]*"\s*:|\[\s*".*[\],]\Z'),
    "Markdown": re.compile(r"#{1,6}\s|```|---\Z|\||`?dice:"),
    "a Roll20 export": re.compile("!import-table"),
    "a table with its die in the header": re.compile(r"(?:\d*d(?:\d+|%)|roll)\s*[|,;]\s*[^\W\d]+\s*(?:[|,;]|\Z)", re.I),
}
_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*--)[-:| \t]+\Z")
_MOST_LINES: dict[str, Callable[[str], object]] = {
    "a bulleted list": re.compile(r"[-*+–—]\s|[•◦▪‣●]").match,
    "a numbered list": re.compile(rf"\(?{RANGE}[.):](?:\s|[^\W\d])").match,
    "tab-separated text": re.compile(r"[^\t]*+\t(?!\s*\^)").match,
}
_LOOSE_RANGE = re.compile(rf"{RANGE}(?:[\s.):,;]+|\Z)")


def kind_of_paste(lines: Sequence[str]) -> str | None:
    """Names the format that the lines were copied from, if that is clear. They must be stripped, and not blank."""
    for kind, pattern in _FIRST_LINES.items():
        if pattern.match(lines[0]):
            return kind
    if any(_MARKDOWN_RULE.match(line) for line in lines if line[0] in "-:|"):
        return "a Markdown table"
    for kind, test in _MOST_LINES.items():
        marked = sum(map(bool, map(test, lines)))
        if marked * 2 > len(lines):
            return kind
    return BARE_RANGES if _counts_upward(lines) else None


def _counts_upward(lines: Sequence[str]) -> bool:
    """Whether the lines start with ranges that follow on from each other, perhaps among titles and wrapped lines."""
    ranges = [read_range(found) for found in map(_LOOSE_RANGE.match, lines) if found]
    if len(ranges) < 2 or len(ranges) * 3 < len(lines) or all(map(LEADING_RANGE.fullmatch, lines)):
        return False
    consecutive = sum(high is not None and low == high + 1 for (_, high), (low, _) in pairwise(ranges))
    if len(ranges) == 2:
        low, high = ranges[0]
        return bool(consecutive) and (low != high or (low == 1 and len(lines) == 2))
    if all(low != high for low, high in ranges):  # real rows seldom all start with a span, so a gap is forgiven
        return consecutive * 2 >= len(ranges) - 1
    return consecutive * 3 >= (len(ranges) - 1) * 2
