"""Rollbook's own JSON, which holds everything."""

import json
from collections.abc import Iterable, Iterator

from tables.engine.table import Table
from tables.formats.rollbook_json import FORMAT, VERSION, WrittenTable
from tables.formats.writers.pieces import separated


def write(tables: Iterable[Table], notes: list[str]) -> Iterator[str]:
    yield f'{{"format": "{FORMAT}", "version": {VERSION}, "tables": [\n'
    yield from separated(",\n", map(_write_table, tables))
    yield "\n]}\n"


def _write_table(table: Table) -> str:
    """One row a line, so that files compare well and stay small."""
    head = {name: getattr(table, name) for name in WrittenTable.model_fields if name != "rows"}
    rows = ",\n".join(f"  {json.dumps(row._asdict(), ensure_ascii=False)}" for row in table.rows)
    return f'{json.dumps(head, ensure_ascii=False)[:-1]}, "rows": [\n{rows}\n]}}'
