"""CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Iterator

from tables.engine.table import Table
from tables.formats.delimited import is_formula
from tables.formats.source import one_line
from tables.formats.writers.grid import write_grid, write_heading
from tables.formats.writers.pieces import File


def write_each(tables: Iterable[Table], notes: list[str]) -> Iterator[File]:
    return ((table.id, [_write_table(table)]) for table in tables)


def _write_table(table: Table) -> str:
    output = io.StringIO()
    rows = [[write_heading(table)], *write_grid(table, joint=" to ")]  # a spreadsheet makes a date of "1-4"
    csv.writer(output).writerows([_guarded(one_line(cell)) for cell in row] for row in rows)
    return "\ufeff" + output.getvalue()  # without the mark, Excel does not read UTF-8


def _guarded(cell: str) -> str:
    return f"'{cell}" if is_formula(cell) else cell
