"""Rows of cells as they are printed, turned into one row for each result."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, takewhile

from rolls.core.errors import OverLimit
from tables.formats import headers
from tables.formats.limits import require_few_pieces
from tables.formats.ranges import (
    TWO_FACES,
    any_is_wide,
    are_gapless,
    end,
    extent,
    mostly_consecutive,
    parse_range,
    ranges_in,
    ranges_listed,
    start,
    write_range,
)
from tables.formats.source import one_line

Cells = list[list[str]]

MAX_COLUMNS = 200
HEADER_DEPTH = 30  # how far down a header is looked for


def tidy(cells: Iterable[Sequence[str]]) -> Cells:
    """A rectangle with no empty row or column."""
    rows = [row for row in ([one_line(cell) for cell in row] for row in cells) if any(row)]
    used = sorted({index for row in rows for index, cell in enumerate(row) if cell})
    if len(used) > MAX_COLUMNS:
        raise OverLimit(f"A table may have {MAX_COLUMNS} columns, and one here has {len(used):,}.")
    require_few_pieces(len(rows) * len(used))
    return [[row[index] if index < len(row) else "" for index in used] for row in rows]


def with_overflow_joined(rows: Cells, joint: str) -> Cells:
    """Gives back to the last column what an unquoted separator cut from it."""
    header = next((row for row in rows[:HEADER_DEPTH] if len(row) > 1 and headers.names_the_roll(row[0])), None)
    if header is None or any(len(row) > len(header) and headers.names_the_roll(row[0]) for row in rows):
        return rows
    last = len(header) - 1
    return [[*row[:last], joint.join(filter(None, row[last:]))] for row in rows]


def straighten(rows: Cells) -> Cells:
    """Rewrites any other layout as rows that each hold one range and its results."""
    rows = _one_range_a_row(_titles_at_the_left(rows))
    for index, row in enumerate(rows[:HEADER_DEPTH]):
        above, table = rows[:index], rows[index:]
        straight = _joined_ends(table) or _two_dice(table) or _dice_in_one_cell(table)
        if not straight and _counts_up(row[1:]):
            straight = _each_unfolded(table) or _turned(table)
        if straight:
            return tidy(above + straight)
        if parse_range(row[0]):  # This is a row of results, so the header is not below it.
            break
    return rows


def _titles_at_the_left(rows: Cells) -> Cells:
    """Moves titles to the first column, so that one outside the table's own columns does not add another."""
    titles = list(takewhile(lambda row: sum(map(bool, row)) == 1, rows[:HEADER_DEPTH]))
    body = tidy(rows[len(titles) :]) if titles else []
    if not body or len(body[0]) == len(rows[0]):
        return rows
    return tidy([["".join(row)] for row in titles] + body)


def _one_range_a_row(rows: Cells) -> Cells:
    """A row for each range of a cell such as "1, 3, 5", if the ranges then make one unbroken run."""
    first = next((at for at, row in enumerate(rows) if ranges_listed(row[0])), len(rows))
    listed = [ranges_listed(row[0]) for row in rows[first:]]
    if not all(listed) or all(parse_range(row[0]) for row in rows[first:]) or not are_gapless(list(chain(*listed))):
        return rows
    spread = [(span, row) for spans, row in zip(listed, rows[first:], strict=True) for span in spans]
    spread.sort(key=lambda pair: start(pair[0]))
    return rows[:first] + [[write_range(span), *row[1:]] for span, row in spread]


def _counts_up(cells: Sequence[str]) -> bool:
    ranges = ranges_in(cells)
    return len(ranges) == len(cells) and mostly_consecutive(ranges)


def _are_faces(cells: Sequence[str]) -> bool:
    """Whether these ranges are those of one small die."""
    ranges = ranges_in(cells)
    return _counts_up(cells) and are_gapless(ranges) and extent(ranges)[0] == 1 and extent(ranges)[1] <= 20


def _each_unfolded(rows: Cells) -> Cells:
    """Grids one below another, each perhaps under a title."""
    tops = [index for index, row in enumerate(rows) if row[1:] == rows[0][1:]]
    straight: Cells = []
    for top, bottom in pairwise([*tops, len(rows)]):
        grid = [rows[top], *takewhile(lambda row: parse_range(row[0]), rows[top + 1 : bottom])]
        if not (unfolded := _unfolded(grid)):
            return []
        straight += unfolded + rows[top + len(grid) : bottom]
        require_few_pieces(len(straight))
    return straight


def _unfolded(rows: Cells) -> Cells:
    """A grid with one die down the side and another along the top."""
    (corner, *top), body = rows[0], rows[1:]
    if not _are_faces([row[0] for row in body]) or not _are_faces(top) or headers.names_a_scale(corner):
        return []
    cells = [cell for row in body for cell in row[1:]]
    if not headers.names_the_roll(corner) and sum(any(map(str.isalpha, cell)) for cell in cells) * 2 < len(cells):
        return []  # numbers that are looked up, such as spells by level
    pairs = [[row[0], unit, cell] for row in body for unit, cell in zip(top, row[1:], strict=True)]
    return _tens_and_units(["" if headers.names_the_roll(corner) else corner], pairs)


def _two_dice(rows: Cells) -> Cells:
    """A column for each of two dice. The first may be left empty where it is the same as above."""
    header, body = rows[0], rows[1:]
    is_d66 = len(body) == 36 and len({tuple(row[:2]) for row in body}) == 36 and body[-1][:2] == ["6", "6"]
    if len(header) < 3 or not (all(map(headers.names_the_die, header[:2])) or is_d66):
        return []
    tens: list[str] = []
    for row in body:
        tens.append(row[0] or (tens[-1] if tens else ""))
    if not _are_faces(list(dict.fromkeys(tens))) or not _are_faces(list(dict.fromkeys(row[1] for row in body))):
        return []
    return _tens_and_units(header[2:], [[ten, *row[1:]] for ten, row in zip(tens, body, strict=True)])


def _dice_in_one_cell(rows: Cells) -> Cells:
    """A d66 numbered 1-1, 1-2 … 2-1, which are not ranges."""
    header, body = ([], rows) if TWO_FACES.fullmatch(rows[0][0]) else (rows[0], rows[1:])
    parted = [[*faces.groups(), *row[1:]] for row in body if (faces := TWO_FACES.fullmatch(row[0]))]
    if len(parted) < len(body) or not any(row[:2] == ["2", "1"] for row in parted):
        return []
    return _tens_and_units(header[1:], parted)


def _tens_and_units(names: list[str], rows: Cells) -> Cells:
    """One table from rows that start with the ranges of two dice."""
    tens, units = (ranges_in(row[at] for row in rows) for at in (0, 1))
    down, across = extent(tens)[1], extent(units)[1]
    scale = 10 if across < 10 else 100
    straight = [
        [f"{ten * scale + start(unit)}-{ten * scale + end(unit)}", *row[2:]]
        for row, faces, unit in zip(rows, tens, units, strict=True)
        for ten in range(start(faces), end(faces) + 1)
    ]
    straight.sort(key=lambda row: int(row[0].partition("-")[0]))
    return [["d66" if down == across == 6 else f"1d{down}*{scale}+1d{across}", *names], *straight]


def _turned(rows: Cells) -> Cells:
    """A table with its ranges along the top."""
    corner = rows[0][0]
    on_its_side = (parse_range(corner) or headers.names_the_roll(corner)) and 1 < len(rows) <= MAX_COLUMNS
    if on_its_side and not any(parse_range(row[0]) for row in rows[1:]):
        return [list(column) for column in zip(*rows, strict=True)]
    return []


def _start_with_both_ends(rows: Cells) -> bool:
    if len(rows[0]) < 3 or not all(row[0].isdecimal() and row[1].isdecimal() for row in rows):
        return False
    ranges = ranges_in(f"{row[0]}-{row[1]}" for row in rows if row[1] != "0")
    return 1 < len(ranges) == len(rows) and are_gapless(ranges) and any_is_wide(ranges)


def _joined_ends(rows: Cells) -> Cells:
    """A table whose ranges take two columns, such as Min and Max."""
    header = rows[0]
    if _start_with_both_ends(rows):
        return [[f"{low}-{high}", *rest] for low, high, *rest in rows]
    for at in range(len(header) - 1):
        if headers.names_both_ends(header[at], header[at + 1]):
            ranges = ["Roll", *("-".join(filter(None, row[at : at + 2])) for row in rows[1:])]
            return [[*row[:at], span, *row[at + 2 :]] for row, span in zip(rows, ranges, strict=True)]
    return []
