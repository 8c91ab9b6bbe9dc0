"""The chat commands of Roll20's TableExport script."""

import re
from collections.abc import Iterable, Iterator

from tables.engine.table import Table
from tables.engine.wheel import whole_weights
from tables.formats.roll20 import ESCAPES
from tables.formats.writers.dialects import Roll20
from tables.formats.writers.foreign import translate, whole_chances, whole_rows
from tables.formats.writers.pieces import separated

_SCRIPT_ESCAPES = re.compile(r"\[|\]|--")
_CHAT_COMMAND = re.compile(r"[@%?&](?=\{)")  # The chat would expand these before the script saw them.


def write(tables: Iterable[Table], notes: list[str]) -> Iterator[str]:
    return separated("\n", (_write_table(table, notes) for table in tables))


def _write_table(table: Table, notes: list[str]) -> str:
    lines = [f"!import-table --{table.id} --{'show' if table.players_may_use else 'hide'}"]
    for text, weight in zip(whole_rows(table, notes), _weights(table, notes), strict=True):
        entry = translate(table, text, Roll20(), lambda table_id: f"[[1t[{table_id}]]]", notes)
        if "[[" in entry:
            notes.append("Roll20 makes the rolls inside an entry only with the RecursiveTable script.")
        if weight:
            lines.append(f"!import-table-item --{table.id} --{_escaped(entry)} --{weight} --")
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    text = _CHAT_COMMAND.sub(lambda found: f"&#{ord(found[0])};", text)
    return _SCRIPT_ESCAPES.sub(lambda found: ESCAPES[found[0]], text)


def _weights(table: Table, notes: list[str]) -> list[int]:
    weights = [row.weight for row in table.rows]
    if table.dice:
        notes.append(f"{table.id}: Roll20 has no dice tables, so each row's chance on {table.dice} became its weight.")
        return whole_chances(table, notes)
    if all(weight == int(weight) < 2**53 for weight in weights):
        return [int(weight) for weight in weights]
    notes.append(f"{table.id}: the weights were scaled to whole numbers.")
    return whole_weights(weights)
