"""Plain text that is really rows of cells, whose borders were lost in copying."""

import re
from collections.abc import Sequence
from itertools import dropwhile, islice, takewhile

from tables.formats import headers
from tables.formats.cells import HEADER_DEPTH, Cells
from tables.formats.dice import find_die, usual_die
from tables.formats.ranges import (
    any_is_wide,
    are_consecutive,
    are_gapless,
    follows,
    parse_range,
    ranges_in,
    ranges_listed,
    split_range,
    start,
)
from tables.formats.source import one_line

_ALIGNED_CELL = re.compile(r"\S++(?: \S++)*+")
_LEADING_PERCENT = re.compile(r"([0-9.]{1,6}) ?%[-–—: ]+(.+)")
_LEADING_LIST = re.compile(r"([0-9]{1,3}(?:(?:[-–]|, ?)[0-9]{1,3}){0,20}+)[.:)]? (.+)")
WEIGHT_LAST = re.compile(r"(.{0,1000}[^0-9,]),([0-9]{1,3}(?:\.[0-9]{1,2})?)")
_NEXT_COLUMN = re.compile(r"(?<=\S)(?: {2,}+|\t++)(?=[0-9])")
_MOST_CELLS_IN_A_ROW = 12
_START_OF_A_ROW = 200  # characters, which is enough for an indent, a range and a word


def cells_in(written: Sequence[str]) -> Cells:
    """The cells of one table, or none if the lines are not laid out as cells."""
    filled = [line for line in written if line.strip()]
    if aligned := _aligned(filled):
        return aligned
    lines = list(map(one_line, filled))
    readers = (_cell_a_line, _column_after_column, _ranges_last, _percentages, listed_totals, _weights_last)
    for read in readers:
        if cells := read(lines):
            return cells
    return []


def _are_consecutive_ranges(cells: Sequence[str]) -> bool:
    ranges = ranges_in(takewhile(parse_range, cells))
    return 1 < len(ranges) == len(cells) and are_consecutive(ranges)


def _above_ranges(lines: list[str]) -> tuple[list[str], list[str]]:
    above = list(takewhile(lambda line: not parse_range(line), lines[:HEADER_DEPTH]))
    return above, lines[len(above) :]


def _under_titles(titles: list[str], rows: Cells) -> Cells:
    return [[title] for title in titles] + rows


def _aligned(lines: list[str]) -> Cells:
    """Columns set apart by runs of spaces, under a header that names them."""
    for at, line in enumerate(lines[:HEADER_DEPTH]):
        header = list(islice(_ALIGNED_CELL.finditer(line), _MOST_CELLS_IN_A_ROW + 1))
        if 2 < len(header) <= _MOST_CELLS_IN_A_ROW and headers.names_the_roll(header[0][0]):
            starts = [cell.start() for cell in header]
            rows = list(takewhile(bool, (_under(starts, row) for row in lines[at:])))
            return _under_titles(lines[:at], rows) if 1 < len(rows) == len(lines) - at else []
    return []


def _under(starts: list[int], line: str) -> list[str]:
    """A line's cells, or none if they do not fit the columns. A wrapped line has text in only some."""
    found = list(islice(_ALIGNED_CELL.finditer(line), len(starts) + 1))
    if len(found) == len(starts):
        return [cell[0] for cell in found]
    placed = {cell.start(): cell[0] for cell in found}
    fits = placed.keys() <= set(starts) and (starts[0] not in placed or parse_range(found[0][0]))
    return [placed.get(start, "") for start in starts] if fits else []


def _cell_a_line(lines: list[str]) -> Cells:
    """A web page's table is pasted with one cell a line. Only its header shows that these are not wrapped lines."""
    above, body = _above_ranges(lines)
    header = list(dropwhile(lambda line: " " in line or not headers.names_the_roll(line), above))
    width = len(header)
    if not 1 < width <= _MOST_CELLS_IN_A_ROW or len(body) % width or not _are_consecutive_ranges(body[::width]):
        return []
    rows = [body[at : at + width] for at in range(0, len(body), width)]
    return _under_titles(above[:-width], [header, *rows])


def _column_after_column(lines: list[str]) -> Cells:
    """Some PDFs are copied as every range, and then every result."""
    above, body = _above_ranges(lines)
    ranges = list(takewhile(parse_range, body))
    results = body[len(ranges) :]
    if len(results) - len(ranges) not in (0, 1) or len(ranges) < 3 or not _are_consecutive_ranges(ranges):
        return []
    header = [next(filter(find_die, above), "Roll"), results.pop(0) if len(results) > len(ranges) else "Result"]
    titles = [line for line in above if line != header[0] or " " in line]
    return _under_titles(titles, [header, *map(list, zip(ranges, results, strict=True))])


def _ranges_last(lines: list[str]) -> Cells:
    """Lines such as "Wolves 1-3". Without a span they may be a list like "Room 1", "Room 2"."""
    rows = [line.rsplit(maxsplit=1) for line in lines]
    above = list(takewhile(lambda row: len(row) < 2 or not parse_range(row[1]), rows[:3]))
    rows = rows[len(above) :]
    if not _are_consecutive_ranges([row[-1] for row in rows]) or any(
        len(row) < 2 or split_range(row[0]) for row in rows
    ):
        return []
    ranges = ranges_in(row[1] for row in rows)
    if not usual_die(ranges) or not any_is_wide(ranges):
        return []
    body = [[span, text.rstrip(" .:")] for text, span in rows]
    return _under_titles(lines[: len(above)], [["Roll", "Result"], *body])


def _matching_rows(pattern: re.Pattern[str], lines: list[str]) -> tuple[list[str], Cells]:
    """The title, if the first line does not match, and the groups of each other line. They must all match."""
    titles = [line for line in lines[:1] if not pattern.fullmatch(line)]
    rows = [list(found.groups()) for found in map(pattern.fullmatch, lines) if found]
    if len(rows) < 2 or len(titles) + len(rows) < len(lines):
        return titles, []
    return titles, rows


def _percentages(lines: list[str]) -> Cells:
    """Lines such as "30% Wolves", if they add up to 100."""
    titles, rows = _matching_rows(_LEADING_PERCENT, lines)
    total = sum(headers.parse_weight(row[0]) or 0 for row in rows)
    return _under_titles(titles, [["Chance", "Result"], *rows]) if abs(total - 100) <= 1 else []


def listed_totals(lines: list[str]) -> Cells:
    """Lines such as "1,3,5 Scree"."""
    titles, rows = _matching_rows(_LEADING_LIST, lines)
    if not any("," in row[0] for row in rows):
        return []
    ranges = [span for row in rows for span in ranges_listed(row[0])]
    return _under_titles(titles, [["Roll", "Result"], *rows]) if are_gapless(ranges) else []


def _weights_last(lines: list[str]) -> Cells:
    """Lines such as "Damp straw,3", under a title."""
    titles, rows = _matching_rows(WEIGHT_LAST, lines)
    return _under_titles(titles, [["Result", "Weight"], *rows]) if titles and rows else []


def one_column(lines: Sequence[str]) -> Sequence[str]:
    """Two columns of a page one after the other, if spaces or tabs show which text belongs to which."""
    numbered = [line for line in lines if split_range(line.strip())]
    gaps = [gap for line in numbered for gap in _NEXT_COLUMN.finditer(line) if _are_two_rows(line, gap.end())]
    if not gaps:
        return lines
    first = next(at for at, line in enumerate(lines) if split_range(line.strip()))
    edge = min(gap.end() for gap in gaps)
    if "\t" in gaps[0][0]:
        halves = [line.partition("\t")[::2] for line in lines[first:]]
    elif all(not line[edge - 2 : edge].strip() for line in lines[first:]):
        halves = [(line[:edge], line[edge:]) for line in lines[first:]]
    else:
        return lines
    columns = [[half for half in side if half.strip()] for side in zip(*halves, strict=True)]
    left, right = ([number.range for half in side if (number := split_range(half.strip()))] for side in columns)
    if not left or not right or not (follows(left[-1], right[0]) or start(right[0]) == start(left[0])):
        return lines
    titles = [re.split(r" {2,}|\t+", line.strip(), maxsplit=1) for line in lines[:first]]
    if follows(left[-1], right[0]):  # It is one table, whose header may stand over both columns.
        above = [" ".join(dict.fromkeys(title)) for title in titles]
        return [*above, *columns[0], *columns[1]]
    left_titles = [title[0] for title in titles]
    right_titles = [title[1] for title in titles if len(title) > 1]
    return [*left_titles, *columns[0], "", *right_titles, *columns[1]]


def _are_two_rows(line: str, at: int) -> bool:
    starts = line[: min(at, _START_OF_A_ROW)], line[at : at + _START_OF_A_ROW]
    halves = [split_range(half.strip()) for half in starts]
    return all(half and half.text[:1].isalpha() for half in halves)
