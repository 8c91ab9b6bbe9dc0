"""Rollbook's own text form."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from rolls.core.errors import Refusal
from tables.engine.table import Table
from tables.engine.textform import format_text
from tables.formats.reading import read_paste
from tables.formats.writers.grid import write_heading
from tables.formats.writers.pieces import separated


def write(tables: Iterable[Table], notes: list[str]) -> Iterator[str]:
    """One table is its bare text form, ready for the editor, unless that could be taken for something else."""
    rest = iter(tables)
    first = list(islice(rest, 2))
    if len(first) == 1 and _reads_back(first[0]):
        if first[0].title:
            notes.append("The text of a single table does not hold its title.")
        yield _text_form(first[0])
    else:
        yield from separated("\n", (f"# {write_heading(table)}\n{_text_form(table)}" for table in chain(first, rest)))


def _text_form(table: Table) -> str:
    return format_text(table).rstrip("\n") + "\n"


def _reads_back(table: Table) -> bool:
    try:
        found = [found.table for found in read_paste(format_text(table)).tables]
    except Refusal:
        return False
    return [(one.dice, one.columns, one.rows) for one in found] == [(table.dice, table.columns, table.rows)]
