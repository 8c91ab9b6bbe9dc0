"""The index of one block: its different words, and which of its rows have each.

`words` has each word after a space. `places` has a part for each word, in the same order, with spaces between. A
rare word's part has one character for each row. A common word's is shorter as a hexadecimal number, a bit for each row.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rolls.models import BLOCK_SIZE

MAX_LENGTH = 300_000  # a block whose index would be longer has none, and its rows are searched instead
_FIRST_ROW = 0x100  # the character that stands for a block's first row
_COMMON = BLOCK_SIZE // 16  # a word is common if it is in this many rows
_ALL_ROWS = (1 << BLOCK_SIZE) - 1


class Term(NamedTuple):
    """A row meets it if one of its words contains `text`, or if the row is the one with this number."""

    text: str
    number: int | None = None


class Builder:
    """Collects the words of a block's rows."""

    def __init__(self) -> None:
        self._rows = defaultdict[str, list[int]](list)
        self._length = 0

    def add(self, number: int, words: Iterable[str]) -> None:
        if self._length > MAX_LENGTH:
            return
        row, rows = number % BLOCK_SIZE, self._rows
        for word in set(words):
            if word not in rows:
                self._length += len(word) + 2
            rows[word].append(row)

    def stored(self) -> dict[str, str | None]:
        """The fields of the block's `WordIndex`."""
        places = " ".join(map(_part, self._rows.values()))
        if self._length + len(places) > MAX_LENGTH:
            return {"words": None, "places": ""}
        return {"words": "".join(f" {word}" for word in self._rows), "places": places}


def numbers_meeting(terms: Sequence[Term], block: int, words: str, places: str) -> list[int]:
    """The numbers of the block's rows that meet every term, highest first."""
    rows = _ALL_ROWS
    for term in terms:
        positions = list(_positions_of_words_containing(term.text, words))
        parts = places.split(" ", positions[-1] + 1) if positions else []  # common words come early, so this is short
        meeting = 0
        for position in positions:
            meeting |= _bits(parts[position])
        if term.number is not None and term.number // BLOCK_SIZE == block:
            meeting |= 1 << (term.number % BLOCK_SIZE)
        rows &= meeting
        if not rows:
            return []
    highest = block * BLOCK_SIZE + rows.bit_length() - 1
    return [highest - down for down, bit in enumerate(f"{rows:b}") if bit == "1"]


def _positions_of_words_containing(text: str, words: str) -> Iterator[int]:
    """A text that starts with a space is found only where a word starts."""
    spaces = start = 0
    while (found := words.find(text, start)) >= 0:
        spaces += words.count(" ", start, found + 1)
        yield spaces - 1
        if (start := words.find(" ", found + 1)) < 0:
            return


def _part(rows: list[int]) -> str:
    if len(rows) < _COMMON:
        return "".join([chr(_FIRST_ROW + row) for row in rows])
    return f"{sum([1 << row for row in rows]):x}"


def _bits(part: str) -> int:
    return int(part, 16) if part.isascii() else sum([1 << (ord(row) - _FIRST_ROW) for row in part])
