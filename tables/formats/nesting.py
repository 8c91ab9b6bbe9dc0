"""Sub-tables that are printed inside their table, each under the row that leads to it."""

from uuid import uuid4

from tables.engine.table import Row
from tables.formats.dice import usual_die
from tables.formats.draft import Draft
from tables.formats.entries import Link, replace_links
from tables.formats.ranges import follows, start


def with_sub_tables(parent: Draft, rows: list[Row]) -> list[Draft]:
    """`parent` with its own rows, and then each sub-table. Empty if the rows are not laid out in that way."""
    own: list[Row] = []
    under: list[list[Row]] = []  # for each of those, the rows of its sub-table
    for row in rows:
        if not row.range:
            return []
        inner = under[-1] if under else []
        if _goes_on(inner, row) or (own and not inner and start(row.range) == 1):
            inner.append(row)
        elif not own or _goes_on(own, row):
            own.append(row)
            under.append([])
        else:
            return []
    tables = [Draft(rows=inner, columns=parent.columns) for inner in [own, *under] if inner]
    # Unless the table goes on after a sub-table, these are only tables one below another.
    if not any(under[:-1]) or not all(len(table.rows) > 1 and usual_die(table.ranges) for table in tables):
        return []
    sub_tables = iter(tables[1:])
    for row, inner in zip(own, under, strict=True):
        if inner:
            sub_table = next(sub_tables)
            sub_table.heading, sub_table.keys = replace_links(row.cells[0])[:100], [uuid4().hex]
            sub_table.dice = usual_die(sub_table.ranges)
            sub_table.notes.append("It was printed inside another table, whose row now leads to it.")
            row = row._replace(cells=(f"{row.cells[0]}: {Link(sub_table.heading, sub_table.keys)}", *row.cells[1:]))
        parent.rows.append(row)
    return [parent, *tables[1:]]


def _goes_on(rows: list[Row], row: Row) -> bool:
    return bool(rows and rows[-1].range and row.range and follows(rows[-1].range, row.range))
