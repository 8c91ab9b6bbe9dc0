"""Markdown that Obsidian's Dice Roller can roll on."""

import re
from collections.abc import Iterable, Iterator

from tables.engine.table import Table
from tables.formats.entries import PLACEHOLDER
from tables.formats.ranges import write_range
from tables.formats.source import one_line
from tables.formats.writers.dialects import Obsidian
from tables.formats.writers.foreign import closed_ranges
from tables.formats.writers.grid import write_grid, write_heading
from tables.formats.writers.pieces import separated

_SPECIAL = re.compile(rf"{PLACEHOLDER.pattern}|(?<=[^\W_])_(?=[^\W_])|([\\`*_\[\]<&~])")


def write(tables: Iterable[Table], notes: list[str]) -> Iterator[str]:
    return separated("\n", (_write_table(table, notes) for table in tables))


def _write_table(table: Table, notes: list[str]) -> str:
    grid = write_grid(table, joint="-")
    if table.dice:
        for row, lookup in zip(grid, _lookup_column(table, table.dice, notes), strict=True):
            row[0] = lookup
    elif len({row.weight for row in table.rows}) > 1:
        notes.append(f"{table.id}: {Obsidian.name} gives every row the same chance, whatever its weight.")
    header, *rows = [[_escaped(cell).replace("|", "\\|") for cell in row] for row in grid]
    lines = ["| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]]
    block_id = f"\n^{table.id.replace('_', '-')}\n" if table.id else ""
    heading = _escaped(write_heading(table)).replace(_escaped(f"[id: {table.id}]"), f"[id: {table.id}]")
    return f"## {heading}\n\n" + "\n".join(lines) + f"\n{block_id}"


def _lookup_column(table: Table, dice: str, notes: list[str]) -> list[str]:
    """The die and its ranges. The plugin reads a range's first two numbers, so an open one is given both ends."""
    theirs, spans = Obsidian().write(dice), closed_ranges(table)
    if not theirs or min(spans)[0] < 0:
        notes.append(f"{table.id}: {Obsidian.name} cannot look up a roll of {dice}.")
        return [dice, *(write_range(row.range) for row in table.rows if row.range)]
    cells = [f"dice: {dice if theirs == f'1{dice}' else theirs}"]
    for row, span in zip(table.rows, spans, strict=True):
        low, high = row.range or span
        cells.append(write_range(span) + (" or less" if low is None else " or more" if high is None else ""))
    return cells


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: "\\" + found[1] if found[1] else found[0], one_line(text))
