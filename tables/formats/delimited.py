"""CSV and TSV, and cells pasted from a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Literal

from rolls.core.errors import Refusal
from rolls.core.text import shorten, spreadsheet_text
from tables.formats import headers, plain
from tables.formats.cells import Cells, with_overflow_joined
from tables.formats.columns import listed_totals
from tables.formats.dice import DICE, find_die
from tables.formats.draft import Draft
from tables.formats.grid import lacks_results, read_grid
from tables.formats.limits import require_few_pieces
from tables.formats.naming import slug
from tables.formats.ranges import parse_range
from tables.formats.source import Source, one_line

_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_SEPARATORS = "\t;|,"  # the rarest in prose first, since the first wins a tie
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_THOUSANDS = re.compile(r"[^,]*[0-9],[0-9]{3}\b")
_QUOTED_START = re.compile(r'(?:^|[\t|])"[^"\t|\n]*+"[^"\t|\n]', re.MULTILINE)
_SAMPLE_ROWS = 60


def claims(source: Source) -> bool:
    if source.suffix in _SUFFIXES:
        return True
    if not plain.claims(source) or not (separator := _separator(source.text)):
        return False
    rows = _sample(source.text, separator)
    if not (in_cells := [row for row in rows if len(row) > 1]):
        return False
    # A wrapped line in a paste has no separator, and only the reader of plain text can join it.
    unwrapped = all(len(row) > 1 for row in rows[rows.index(in_cells[0]) :])
    unmerged = [row for row in in_cells if row[0]] or in_cells  # a merged range leaves the cells below it blank
    numbered = sum(map(_has_number, unmerged)) * 2 >= len(unmerged)
    weighted = any(map(headers.names_weights, in_cells[0]))
    keyed = numbered or weighted or (separator == "\t" and all(row[0] for row in rows))
    bulleted = all(len(row[0]) == 1 and not row[0].isalnum() for row in in_cells)
    if not unwrapped or not keyed or bulleted or plain.read_own_form(source.text):
        return False
    return separator != "," or not _are_commas_in_numbers(in_cells[0], source.text)


def _are_commas_in_numbers(first_row: list[str], text: str) -> bool:
    """Whether the commas are those of "1,000 gp" or of "1,3,5 Scree", and part no cells."""
    if _THOUSANDS.match(",".join(first_row)):
        return True
    rows = listed_totals([one_line(line) for line in text.split("\n") if line.strip()])
    if not rows or not parse_range(first_row[0]):  # A first row that starts with no number is a header.
        return False
    titles = [row[0] for row in rows if len(row) == 1]
    texts = [row[1] for row in rows if len(row) > 1]
    return any(map(find_die, titles)) or not any(text[0].islower() for text in texts)  # "1,5 gp" is two cells


def read(source: Source) -> list[Draft]:
    separator = _separator(source.text)
    text = _SEPARATOR_LINE.sub("", source.text, count=1) if _SEPARATOR_LINE.match(source.text) else source.text
    rows = [[_unguarded(cell) for cell in row] for row in _rows(text, separator or "\0")]
    return read_sheet(with_overflow_joined(rows, f"{separator} "), source.stem)


def read_sheet(rows: Cells, name: str) -> list[Draft]:
    if len({index for row in rows for index, cell in enumerate(row) if cell.strip()}) > 1:
        return [draft for block in _titled_blocks(rows) for draft in read_grid(block)]
    lines = [one_line("".join(row)) for row in rows]
    if lacks_results([[line] for line in lines]):
        raise Refusal("It has ranges or weights, but no results.", "Put a column of results beside them.")
    drafts = plain.read_lines(lines)
    if drafts and not drafts[0].heading and not drafts[0].ranges and len(drafts[0].rows) > 1:
        _settle_top_cell(drafts[0], name)
    return drafts


def _titled_blocks(rows: Cells) -> list[Cells]:
    """Weighted lists one below another. With no ranges to start over, only a gap and a title can part them."""
    blocks = [list(block) for is_filled, block in groupby(rows, any) if is_filled]
    for title, *entries in blocks:
        weights = [headers.parse_weight([cell for cell in row if cell][-1]) for row in entries[1:]]
        if sum(map(bool, title)) > 1 or not weights or None in weights:
            return [rows]
    return blocks


def _settle_top_cell(draft: Draft, name: str) -> None:
    """Nothing but its words can tell the header of a lone column from its first entry."""
    top = draft.rows[0].cells[0]
    if headers.names_a_list(top) or (slug(top) and slug(name) in (slug(top), f"{slug(top)}s")):
        draft.heading = draft.rows.pop(0).cells[0]
        draft.notes.append(f"“{shorten(top)}” was taken as the header.")
    else:
        draft.notes.append(f"“{shorten(top)}” was taken as an entry. If it is the header, end it with a colon.")


def is_formula(cell: str) -> bool:
    bare = cell.lstrip("'")
    return spreadsheet_text(bare) != bare


def _unguarded(cell: str) -> str:
    """Removes the apostrophe that an export puts before a cell that could run as a formula."""
    return cell.removeprefix("'") if is_formula(cell) else cell


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    # Cells copied from a spreadsheet are not quoted, even when they start with speech: "Halt!" he cries.
    is_unquoted = separator not in ",;" and _QUOTED_START.search(text)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting)
    cells = 0
    try:
        for row in reader:
            require_few_pieces(cells := cells + len(row))
            yield row
    except csv.Error as error:
        hint = "Put a cell that holds a quote in quotes, double the quotes inside it, and close them."
        raise Refusal(f"The CSV is damaged at line {reader.line_num}: {error}.", hint) from error


def _sample(text: str, separator: str) -> Cells:
    rows = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in islice(filter(any, rows), _SAMPLE_ROWS)]


def _has_number(row: list[str]) -> bool:
    return len(row) > 1 and any(parse_range(_unguarded(cell)) or headers.is_date(cell) for cell in row)


def _is_header(row: list[str]) -> bool:
    return len(row) > 1 and any(headers.names_weights(cell) or DICE.fullmatch(cell) for cell in row)


def _separator(text: str) -> str:
    """The separator that sets ranges apart, or else gives even rows; empty for a single column.

    csv.Sniffer is no help here: title rows defeat it, and it takes the commas of prose for separators.
    """
    if (stated := _SEPARATOR_LINE.match(text)) and stated[1] in _SEPARATORS:
        return stated[1]
    merits = {separator: _merit(_sample(text, separator)) for separator in _SEPARATORS}
    best = max(merits, key=lambda separator: merits[separator])
    return best if any(merits[best]) else ""


def _merit(rows: Cells) -> tuple[bool, int, int]:
    """Scores a separator's rows: first by a header, then by cells that are ranges, then by being equally long."""
    numbered = sum(map(_has_number, rows))
    even = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    return (
        any(map(_is_header, rows[:5])),
        (numbered if numbered * 3 >= len(rows) else 0),
        (even if even * 5 >= len(rows) * 4 else 0),
    )
