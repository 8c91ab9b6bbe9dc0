"""Pieces put together into tables: side by side, from column to column, and from page to page."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from tables.engine.table import Range
from tables.formats.dice import find_die, fits, lowest_total
from tables.formats.pdf.findings import PrintedTable
from tables.formats.pdf.pieces import Piece
from tables.formats.ranges import are_gapless, end, follows, start

_FARTHEST_PAGE = 2  # a picture may fill a page between two parts of a table


def join(pages: Iterable[tuple[int, list[Piece]]]) -> Iterator[PrintedTable]:
    tables: list[list[Piece]] = []
    for page, pieces in pages:
        for piece in _in_reading_order(pieces):
            if table := _continued_by(piece, tables):
                table.append(piece)
            else:
                tables.append([piece])
        while tables and tables[0][-1].page <= page - _FARTHEST_PAGE:
            yield from _printed(tables.pop(0))
    for table in tables:
        yield from _printed(table)


def _in_reading_order(pieces: list[Piece]) -> list[Piece]:
    """Column by column, where a column is made of the pieces that stand above one another."""
    columns: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.left):
        if not columns or piece.left > min(other.spans[1][1] for other in columns[-1]):
            columns.append([])
        columns[-1].append(piece)
    return [piece for column in columns for piece in sorted(column, key=lambda piece: piece.top)]


def _continued_by(piece: Piece, tables: list[list[Piece]]) -> list[Piece] | None:
    """Of the tables that the piece could continue, the one level with it, or else the one that ended last."""
    possible = [table for table in tables if _could_continue(table, piece)]
    level = [table for table in possible if _are_level(table[-1], piece)]
    if level:
        return max(level, key=lambda table: table[-1].spans[0][0])
    # Tables that go over a page side by side each keep their place.
    in_place = [table for table in possible if abs(table[-1].spans[0][0] - piece.spans[0][0]) < 5]
    return max(in_place or possible, key=lambda table: (table[-1].page, table[-1].run[-1].word.y), default=None)


def _are_level(before: Piece, piece: Piece) -> bool:
    return before.page == piece.page and abs(before.run[0].word.y - piece.run[0].word.y) < 2 * piece.run[0].word.size


def _could_continue(table: list[Piece], piece: Piece) -> bool:
    last = table[-1]
    ranges = [span for each in table for span in each.ranges]
    if not _look_alike(last, piece) or _starts_afresh(piece, table[0]) or start(ranges[-1]) < start(ranges[0]):
        return False
    is_next = follows(ranges[-1], piece.ranges[0])
    if _are_level(last, piece):
        is_new = not set(map(start, ranges)) & set(map(start, piece.ranges))
        is_read_across = follows(last.ranges[0], piece.ranges[0]) and len(piece.run) > 1  # 1, 3, 5 beside 2, 4, 6
        return is_new and (is_read_across or (is_next and (len(piece.run) > 1 or len(last.run) <= 2)))
    die = find_die(table[0].header[0]) or find_die(table[0].caption.title)
    is_whole = bool(die and fits(die, ranges) and are_gapless(ranges))
    is_repeated = bool(piece.header[0]) and piece.header[0] == table[0].header[0]
    if (is_whole and not is_repeated) or piece.page - last.page > (_FARTHEST_PAGE if die else 1):
        return False
    # A lone number is a row only at a break.
    if len(ranges) == 1 and not last.is_at_the_foot:
        return False
    if len(piece.run) == 1 and not (piece.is_at_the_top or piece.carried_over or any(piece.header)):
        return False
    is_misprinted = min(len(piece.run), len(ranges)) > 2 and 0 <= start(piece.ranges[0]) - end(ranges[-1]) <= 3
    return is_next or is_misprinted


def _look_alike(before: Piece, piece: Piece) -> bool:
    ours, theirs = before.run[-1].word, piece.run[0].word
    return ours.font == theirs.font and abs(ours.size - theirs.size) < 0.1 * ours.size


def _starts_afresh(piece: Piece, first: Piece) -> bool:
    """Whether it starts at the lowest total of its own die, or of the usual ones under a title of its own."""
    lowest = start(piece.ranges[0])
    if die := find_die(piece.header[0]):
        return lowest_total(die) == lowest
    title = piece.caption.title
    has_its_own_title = bool(title) and not (first.caption.title and title.startswith(first.caption.title))
    is_at_a_break = piece.is_at_the_top or bool(piece.carried_over)
    return has_its_own_title and lowest <= 3 and not is_at_a_break and not _are_level(first, piece)


def _printed(table: list[Piece]) -> Iterator[PrintedTable]:
    first = table[0]
    width = max(len(piece.columns) for piece in table)
    rows: list[tuple[Range, list[list[str]]]] = []
    for piece, following in zip_longest(table, table[1:]):
        for cell, lines in zip(rows[-1][1] if rows else [], piece.carried_over, strict=False):
            cell += [line.text for line in lines if line.text not in first.header]
        for at, span in enumerate(piece.ranges):
            cells = [[line.text for line in column[at]] for column in piece.columns]
            rows.append((span, cells + [[] for _ in range(width - len(cells))]))
        if not (following and following.carried_over):
            for cell, lines in zip(rows[-1][1], piece.overflow, strict=False):
                cell += [line.text for line in lines]
    if len(table) > 1 and start(table[1].ranges[0]) < start(first.ranges[-1]) and len(first.run) > 1:
        rows.sort(key=lambda row: start(row[0]))
    if len(rows) > 1:
        yield PrintedTable(
            first.page,
            *first.caption,
            header=first.header + [""] * (width + 1 - len(first.header)),
            ranges=[span for span, _ in rows],
            rows=[cells for _, cells in rows],
            strays=[stray for piece in table for stray in piece.strays],
            last_lines=[piece.last_line for piece in table if piece.last_line],
            beside=first.beside,
            beyond=table[-1].beyond,
            is_uneven=any(len(piece.columns) != width for piece in table),
            are_set_off=sum(mark.is_set_off for piece in table for mark in piece.run) * 2 > len(rows),
        )
