"""Running heads, footers and page numbers, which are known by coming again on the pages nearby."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import NamedTuple

from tables.formats import headers
from tables.formats.pdf.words import Line, Page, Word, lines_of

_NEARBY = 2  # pages to either side, since left and right pages often differ
_DEPTH = 3  # lines from the top and from the bottom
_NUMBER = re.compile(r"[0-9]{1,6}")


class _PageEdges(NamedTuple):
    number: int
    words: list[Word]
    edges: tuple[list[Line], list[Line]]  # the lines at the top and at the bottom, outermost first


def without_margins(pages: Iterable[tuple[int, list[Word]]]) -> Iterator[Page]:
    """Only a few pages are held at once, so a long book takes no more memory than a short one."""
    window: deque[_PageEdges | None] = deque([None] * 2 * _NEARBY, maxlen=2 * _NEARBY + 1)
    for page in chain(starmap(_edges_of, pages), [None] * _NEARBY):
        window.append(page)
        if middle := window[_NEARBY]:
            others = [other for other in window if other and other is not middle]
            margins = {word for edge in middle.edges for word in _margin(edge, middle.number, others)}
            yield Page(middle.number, [word for word in middle.words if word not in margins])


def _edges_of(number: int, words: list[Word]) -> _PageEdges:
    lines = lines_of(words)
    return _PageEdges(number, words, (lines[: _DEPTH + 1], lines[::-1][: _DEPTH + 1]))


def _margin(edge: list[Line], number: int, others: list[_PageEdges]) -> list[Word]:
    """The outermost lines that come again, if a gap sets them off from the text."""
    margin: list[Word] = []
    for at, line in enumerate(edge[:_DEPTH]):
        if headers.names_the_roll(line.words[0].text) or not _comes_again(line, number, others):
            break
        if at + 1 == len(edge) or abs(edge[at + 1].y - line.y) > 1.6 * line.size:
            margin = [word for outer in edge[: at + 1] for word in outer.words]
    return margin


def _comes_again(line: Line, number: int, others: list[_PageEdges]) -> bool:
    return any(
        abs(twin.y - line.y) < 2 and _same_but_for_the_page(line.text, twin.text, other.number - number)
        for other in others
        for edge in other.edges
        for twin in edge
    )


def _same_but_for_the_page(text: str, twin: str, pages_later: int) -> bool:
    if _NUMBER.sub("#", text) != _NUMBER.sub("#", twin):
        return False
    pairs = zip(_NUMBER.findall(text), _NUMBER.findall(twin), strict=False)
    return all(int(theirs) - int(ours) in (0, pages_later) for ours, theirs in pairs)
