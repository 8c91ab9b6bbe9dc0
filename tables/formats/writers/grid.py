"""A table as a heading and rows of cells, for CSV and Markdown."""

from tables.engine.table import Table
from tables.formats import headers
from tables.formats.cells import Cells
from tables.formats.grid import OUR_WEIGHTS
from tables.formats.ranges import write_range
from tables.formats.source import one_line


def write_grid(table: Table, joint: str) -> Cells:
    header = [table.dice or OUR_WEIGHTS, *(table.columns or ["Result"])]
    return [header] + [
        [write_range(row.range, joint) if row.range else _write_weight(row.weight), *row.cells] for row in table.rows
    ]


def _write_weight(weight: float) -> str:
    """1.125 is written as 1.1250, which cannot be taken for a number in the thousands."""
    return f"{weight}0" if headers.THOUSANDS_OR_DECIMALS.fullmatch(str(weight)) else str(weight)


def write_heading(table: Table) -> str:
    """The title and the id, so that references still work when the tables are imported again."""
    title = one_line(table.title)
    return f"{title} [id: {table.id}]".lstrip() if table.id else title
