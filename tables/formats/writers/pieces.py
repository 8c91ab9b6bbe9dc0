"""A file is written as pieces of text, so that only one table is in memory at a time."""

from collections.abc import Iterable, Iterator

File = tuple[str, Iterable[str]]  # a table's id, and the pieces of its file


def separated(separator: str, pieces: Iterable[str]) -> Iterator[str]:
    """The pieces of `separator.join(pieces)`."""
    for place, piece in enumerate(pieces):
        if place:
            yield separator
        yield piece
