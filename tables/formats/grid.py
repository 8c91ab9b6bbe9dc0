"""Tables in rows of cells, whether from a spreadsheet, Markdown or HTML."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, takewhile

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.engine.table import Range, Row
from tables.formats import headers
from tables.formats.cells import HEADER_DEPTH, Cells, straighten, tidy
from tables.formats.dice import find_die, usual_die
from tables.formats.draft import Draft
from tables.formats.naming import stated_id
from tables.formats.nesting import has_sub_tables, with_sub_tables
from tables.formats.ranges import (
    any_is_wide,
    are_gapless,
    end,
    extent,
    follows,
    in_order,
    mostly_consecutive,
    parse_range,
    ranges_in,
    start,
)

# These are values of `Draft.doubt` that a document may overrule. The last is only the start of one.
LIST = "it is a list that names no die"
NO_RANGES = "it has no die, ranges or weights"
LOOKED_UP = "it goes by"

OUR_WEIGHTS = "Weight"  # Rollbook's own exports have this over their first column.
_DATE_SERIALS = range(36_526, 73_051)  # the years 2000 to 2099, as a spreadsheet counts days

Place = tuple[int, int]  # the first row under the header, and the column


def read_grid(cells: Iterable[Sequence[str]]) -> list[Draft]:
    """Finds the column of ranges or weights, by its header or else by its cells, and reads the tables around it."""
    rows = straighten(tidy(cells))
    if not rows:
        return []
    if lacks_results(rows):
        return [Draft()]
    weights = _under_header(rows, headers.names_weights, _are_weights)
    if weights and rows[weights[0] - 1][0] == OUR_WEIGHTS:
        return [_read_weighted(rows, weights[0], 0)]
    if weights and any(map(headers.names_a_price, rows[weights[0] - 1])):
        weights = None  # beside a price, "Weight" says how heavy a thing is
    if drafts := _sharing_results(rows):
        return drafts
    for names_ranges in (headers.names_the_die, _names_roll):
        if place := _under_header(rows, names_ranges, _are_ranges):
            return _read_ranged(rows, *place)
    if weights:
        return [_read_weighted(rows, *weights)]
    if place := _unnamed_ranges(rows):
        return _read_ranged(rows, *place)
    return [_read_unnumbered(rows)]


def _sharing_results(rows: Cells) -> list[Draft]:
    """A table for each column of ranges, such as Day and Night, where they share the columns of results."""
    first = next((at for at, row in enumerate(rows[:HEADER_DEPTH]) if ranges_in(row)), len(rows))
    width, body = len(rows[0]), rows[first:]
    header = rows[first - 1] if first and sum(map(bool, rows[first - 1])) > 1 else [""] * width
    rolled = [at for at in range(width) if _is_a_whole_die([row[at] for row in body])]
    results = [at for at in range(width) if at not in rolled]
    if len(rolled) < 2 or not results or (len(results) > 1 and rolled[-1] - rolled[0] >= len(rolled)):
        return []  # with results between them, they are whole tables side by side
    dice = {(extent(ranges_in(row[at] for row in body)), headers.names_the_roll(header[at])) for at in rolled}
    if len(dice) > 1:  # one is the die, and the other a result such as "1-4" for how many
        return []
    drafts = []
    for at in rolled:
        draft = Draft(heading=header[at], dice=find_die(header[at]), lead=" ".join(row[0] for row in rows[:first]))
        draft.columns = tuple(header[column] for column in results) if len(results) > 1 else ()
        for row in body:
            if span := parse_range(row[at]):
                draft.rows.append(Row(tuple(row[column] for column in results), range=span))
        drafts.append(draft)
    for row in body:
        if not ranges_in(row[at] for at in rolled):
            drafts[0].leave_out(" ".join(row[at] for at in results), "it has no range")
    return drafts


def _is_a_whole_die(cells: list[str]) -> bool:
    """Ranges that cover a die. One number in every row may as well be a result."""
    ranges = ranges_in(cells)
    if not ranges or len(ranges) < sum(bool(cell.strip("-–—")) for cell in cells):
        return False
    return any_is_wide(ranges) and are_gapless(ranges) and bool(usual_die(ranges))


def lacks_results(rows: Cells) -> bool:
    """Whether there is only a column of ranges or weights."""
    if any(sum(map(bool, row)) > 1 for row in rows):
        return False
    cells = [cell for row in rows for cell in row if cell]
    header = next((at for at, cell in enumerate(cells[:3]) if _names_numbers(cell)), None)
    return header is not None and all(parse_range(cell) or headers.parse_weight(cell) for cell in cells[header + 1 :])


def _names_numbers(cell: str) -> bool:
    return headers.names_the_roll(cell) or headers.names_weights(cell)


def _names_roll(cell: str) -> bool:
    return headers.names_the_roll(cell) and not headers.names_weights(cell)


def _under_header(rows: Cells, names: Callable[[str], bool], suits: Callable[[list[str], int], bool]) -> Place | None:
    """Finds a header that passes `names`, over cells that pass `suits`."""
    if len(rows[0]) < 2:
        return None
    for index, row in enumerate(rows[: min(HEADER_DEPTH, len(rows) - 1)]):
        for column, cell in enumerate(takewhile(lambda cell: not parse_range(cell), row)):
            if cell and names(cell) and suits([below[column] for below in rows[index + 1 :]], column):
                return index + 1, column
    return None


def _are_ranges(cells: list[str], column: int) -> bool:
    if cells[0].strip("-") and not parse_range(cells[0]) and not headers.is_date(cells[0]):
        return False  # a title: the header is the row below
    _refuse_dates(cells)
    ranges = ranges_in(cells)
    if len(ranges) * 2 < sum(map(bool, cells)) or not ranges_in(cells[:2]):
        return False
    return column == 0 or mostly_consecutive(ranges) or (are_gapless(ranges) and extent(ranges)[0] > 0)


def _are_weights(cells: list[str], _column: int) -> bool:
    return sum(headers.parse_weight(cell) is not None for cell in cells) * 2 > sum(map(bool, cells))


def _refuse_dates(cells: list[str]) -> None:
    dates = [cell for cell in cells if headers.is_date(cell)]
    serials = [cell for cell in cells if len(cell) == 5 and cell.isdecimal() and int(cell) in _DATE_SERIALS]
    if dates or (serials and all(end(span) <= 1000 or start(span) in _DATE_SERIALS for span in ranges_in(cells))):
        raise Refusal(
            f"A spreadsheet has turned ranges into dates, such as “{(dates or serials)[0]}”.",
            "Format that column as text and type the ranges again, or write them as “1 to 4”.",
        )


def _unnamed_ranges(rows: Cells) -> Place | None:
    """Finds a column of ranges by its cells alone."""
    if len(rows[0]) < 2:
        return None
    for column in range(len(rows[0])):
        cells = [row[column] for row in rows]
        ranges = ranges_in(cells)
        if ranges and sum(map(headers.is_date, cells)) + len(ranges) >= len(cells) - 2:
            _refuse_dates(cells)
        if len(ranges) * 2 < sum(map(bool, cells)):
            continue
        # A table in two halves may be numbered across them, with 1 and 2 in its first row.
        across = ranges_in(cell for row in rows for cell in row[::2]) if column == 0 else []
        if (mostly_consecutive(ranges) or (len(across) > 3 and are_gapless(across))) and extent(ranges)[0] <= 111:
            return next(index for index, cell in enumerate(cells) if parse_range(cell)), column
    return None


def _draft_under(above: Cells, column: int | None, width: int) -> Draft:
    """A table with no rows yet, from the title rows and the header above it."""
    filled = [[cell for cell in row if cell] for row in above]
    has_header = bool(above) and not stated_id(filled[-1][0] if filled[-1] else "") and _is_header(above[-1], column)
    header = above[-1] if has_header else [""] * width
    titles = [row for row in (filled[:-1] if has_header else filled) if row]
    names = [name for index, name in enumerate(header) if index != column]
    draft = Draft(heading=titles[0][0] if titles and len(titles[0]) == 1 else "")
    if column is not None and not any(names) and " " in header[column]:
        draft.heading = draft.heading or header[column]  # "d6 Omens", across the table
    draft.dice = find_die(header[column]) if column is not None else None
    draft.columns = tuple(names) if len(names) > 1 else ()
    draft.subject = names[0] if len(names) == 1 and not headers.names_results(names[0]) else ""
    draft.lead = " ".join(cell for row in titles for cell in row)
    for row in titles[1:] if draft.heading else titles:
        draft.leave_out(" ".join(row), "it stands above the header")
    return draft


def _is_header(row: list[str], column: int | None) -> bool:
    if column is None or sum(map(bool, row)) > 1:
        return True
    return not row[0] or _names_numbers(row[column])


def _read_ranged(rows: Cells, first: int, column: int) -> list[Draft]:
    """The tables that stand side by side, with those that only go on from their neighbour joined to it."""
    starts = [column]
    for other in range(column + 2, len(rows[0]) - 1):
        if other > starts[-1] + 1 and _starts_another(rows, first, starts[-1], other):
            starts.append(other)
    drafts: list[Draft] = []
    for at, (left, right) in zip(starts, pairwise([0, *starts[1:], len(rows[0])]), strict=True):
        found = _read_stacked([row[left:right] for row in rows], first, at - left)
        if drafts and _completes(drafts[-1], found[0]):
            drafts[-1].notes += found[0].notes
            drafts[-1].rows = in_order(drafts[-1].rows + found.pop(0).rows)
        drafts += found
    for draft in drafts:
        _drop_repeated_weights(draft)
        draft.doubt = _doubt(draft, rows[first - 1][column] if first else "", is_first_column=column == 0)
    return drafts


def _drop_repeated_weights(draft: Draft) -> None:
    """A column of weights that only says how wide each range is."""
    at = next((at for at, name in enumerate(draft.columns) if headers.names_weights(name)), None)
    widths = [end(span) - start(span) + 1 for span in draft.ranges]
    if at is None or [headers.parse_weight(row.cells[at]) for row in draft.rows] != widths:
        return
    draft.leave_out(draft.columns[at], "that column repeats what the ranges say")
    draft.rows = [row._replace(cells=_without(row.cells, at)) for row in draft.rows]
    draft.columns = _without(draft.columns, at) if len(draft.columns) > 2 else ()


def _starts_another(rows: Cells, first: int, column: int, other: int) -> bool:
    """Whether the column `other` holds the ranges of a table beside that of `column`, and not its results."""
    if not (top := parse_range(rows[first][other])):
        return False
    header = rows[first - 1][other] if first else ""
    ours, theirs = (ranges_in(row[at] for row in rows[first:]) for at in (column, other))
    if header and header != rows[first - 1][column]:
        return headers.names_the_die(header) and mostly_consecutive(theirs)
    return bool(header) or any(follows(span, top) for span in ours[:1] + ours[-1:]) or ours == theirs


def _completes(left: Draft, right: Draft) -> bool:
    """Whether the two are halves of one table."""
    same_kind = len(left.columns) == len(right.columns) and right.dice in (left.dice, None)
    return same_kind and not set(map(start, left.ranges)) & set(map(start, right.ranges))


def _read_stacked(rows: Cells, first: int, column: int) -> list[Draft]:
    """The tables that stand one below another, each under a header."""
    drafts = [_draft_under(rows[:first], column, len(rows[0]))]
    ranges = ranges_in(row[column] for row in rows[first:])
    if len(ranges) == len(rows) - first and has_sub_tables(ranges):
        drafts[0].rows = [Row(_without(row, column), range=parse_range(row[column])) for row in rows[first:]]
        return with_sub_tables(drafts[0])
    strays: Cells = []  # the rows without a range since the last row with one
    for row in filter(any, rows[first:]):
        if not (span := parse_range(row[column])):
            strays.append(row)
            continue
        under_header = bool(strays) and headers.names_the_roll(strays[-1][column])
        if _starts_over(drafts[-1].rows, span, under_header=under_header, after_strays=bool(strays)):
            drafts.append(_draft_under(strays, column, len(row)))
            strays = []
        elif under_header:
            strays.pop()  # the header again, as at the top of a page
        _place_strays(drafts[-1], strays, column)
        strays = []
        drafts[-1].rows.append(Row(_without(row, column), range=span))
    _place_strays(drafts[-1], strays, column)
    return drafts


def _starts_over(rows: list[Row], span: Range, *, under_header: bool, after_strays: bool) -> bool:
    if not rows:
        return under_header
    first, last = rows[0].range or span, rows[-1].range or span
    if under_header:
        return not follows(last, span)
    is_a_start = start(span) == start(first) or (after_strays and start(span) == 1)
    return is_a_start and end(last) > end(span)


def _without(row: Sequence[str], column: int | None) -> tuple[str, ...]:
    return tuple(cell for index, cell in enumerate(row) if index != column)


def _place_strays(draft: Draft, strays: Cells, column: int) -> None:
    """A row whose range is blank is joined to the row above, and one with other text in its place is left out."""
    runs_on = [_without(row, column) for row in strays if not row[column] and draft.rows]
    for row in strays:
        if row[column] or not draft.rows:
            draft.leave_out(" ".join(filter(None, row)), "it has no range")
    if runs_on:
        joined = (" ".join(filter(None, parts)) for parts in zip(draft.rows[-1].cells, *runs_on, strict=True))
        draft.rows[-1] = draft.rows[-1]._replace(cells=tuple(joined))
        draft.notes += [f"Joined “{shorten(' '.join(row))}”, which has no range, to the row above." for row in runs_on]


def _doubt(draft: Draft, header: str, *, is_first_column: bool) -> str:
    """Why these numbered rows may not be rolled on, or nothing if they surely are."""
    ranges = draft.ranges
    if draft.dice or not ranges or (headers.names_the_roll(header) and not headers.names_a_score(header)):
        return ""
    if headers.names_a_scale(header):
        return f"{LOOKED_UP} “{shorten(header)}”, not by a roll"
    numbered = headers.names_an_index(header) and extent(ranges)[0] <= 1
    says_what_was_rolled = any(
        headers.names_the_roll(name) and not headers.names_results(name) for name in draft.columns
    )
    if numbered and says_what_was_rolled and len(draft.columns) > 3:
        return "it looks like a log of rolls"
    wordy = sum(any(map(str.isalpha, row.cells[0][:3])) for row in draft.rows) * 2 > len(ranges)
    looks_rolled = usual_die(ranges) and extent(ranges)[1] > 3 and wordy and (is_first_column or len(draft.columns) < 2)
    return "" if numbered or looks_rolled else "its numbers are not those of a die"


def _read_weighted(rows: Cells, first: int, weights: int | None) -> Draft:
    draft = _draft_under(rows[:first], weights, len(rows[0]))
    for row in rows[first:]:
        cells = _without(row, weights)
        if weights is not None and row is rows[-1] and headers.names_a_sum("".join(cells)):
            draft.leave_out(" ".join(row), "it adds up the others")
        else:
            draft.rows.append(Row(cells, 1 if weights is None else _weight(row[weights], cells, draft)))
    if weights and len(rows[0]) > 2:
        draft.doubt = "its weights may be those of things, not chances"
        draft.notes.append(f"The column “{shorten(rows[first - 1][weights])}” was taken as each row's chance.")
    return draft


def _weight(cell: str, cells: tuple[str, ...], draft: Draft) -> float:
    if not cell:
        draft.notes.append(f"“{shorten(' '.join(cells))}” has no weight, so it has 1.")
        return 1
    if headers.THOUSANDS_OR_DECIMALS.fullmatch(cell):
        whole, decimal = cell[:-4] + cell[-3:], f"{cell[:-4]}.{cell[-3:]}"
        decimal = f"{float(decimal):g}" if cell.endswith("0") else f"{decimal}0"  # three decimals would be as unclear
        raise Refusal(f"The weight “{cell}” can be read in two ways.", f"Write {whole} or {decimal}.")
    if (weight := headers.parse_weight(cell)) is None:
        raise Refusal(f"The weight “{shorten(cell)}” is not a number above 0.", "Correct it, or leave it empty.")
    return weight


def _read_unnumbered(rows: Cells) -> Draft:
    """Reads cells that have no ranges, and no header that names weights."""
    width = len(rows[0])
    first = next(index for index, row in enumerate(rows) if sum(map(bool, row)) >= min(width, 2) or row is rows[-1])
    if len(rows) > first + 2 and all(headers.is_date(row[0]) for row in rows[first + 1 :]):
        _refuse_dates([row[0] for row in rows[first + 1 :]])
    numeric = [at for at in range(width) if all(headers.parse_weight(row[at]) for row in rows[first:])]
    if width == 2 and len(numeric) == 1:
        draft = _read_weighted(rows, first, numeric[0])
        draft.notes.append("The numbers were taken as weights.")
    else:
        draft = _read_weighted(rows, first + 1, None)
        draft.notes.append(f"“{shorten(', '.join(rows[first]))}” was taken as the header.")
    draft.doubt = NO_RANGES if width > 1 else LIST
    return draft
