"""Writing tables out, and saying what the format could not hold."""

from collections.abc import Sequence

from rolls.core.errors import Refusal
from rolls.core.limits import MAX_UPLOAD_BYTES
from rolls.core.text import shorten
from tables.engine.table import Table
from tables.formats.archive import pack
from tables.formats.finishing import brief
from tables.formats.results import DETAILS, Export
from tables.formats.source import cleaned
from tables.formats.writers.registry import ExportFormat, export_format

_DETAIL_NAMES = {"no_repeats": "the mark “no repeats”", "players_may_use": "the mark “players may use”"}


def export(tables: Sequence[Table], format_name: str, earlier_notes: Sequence[str] = ()) -> Export:
    """Each of the tables must have an id of its own."""
    chosen = export_format(format_name)
    empty = [table.id for table in tables if not table.rows]
    if not (tables := [table for table in tables if table.rows]):
        raise Refusal("There are no rows to export." if empty else "There are no tables to export.")
    notes = [*earlier_notes, *(f"{table_id} is empty, so it was left out." for table_id in empty)]
    notes += _losses(tables, chosen)
    if chosen.holds_several:
        texts = {tables[0].id if len(tables) == 1 else "tables": chosen.write(tables, notes)}
    else:
        texts = dict(zip((table.id for table in tables), chosen.write_each(tables, notes), strict=True))
    files = {name + chosen.suffix: text.encode() for name, text in texts.items()}
    notes = brief(_too_large(sum(map(len, files.values()))) + notes)
    if len(files) > 1:
        return Export(f"tables-{format_name}.zip", "application/zip", pack(files), notes)
    [(filename, data)] = files.items()
    return Export(filename, chosen.content_type, data, notes)


def _too_large(size: int) -> list[str]:
    note = f"This is more than the {MAX_UPLOAD_BYTES // 2**20} MB that Rollbook imports: export fewer tables at a time."
    return [note] if size > MAX_UPLOAD_BYTES else []


def _losses(tables: Sequence[Table], chosen: ExportFormat) -> list[str]:
    lost = {
        _DETAIL_NAMES.get(detail, f"the {detail}"): [table.id for table in tables if getattr(table, detail)]
        for detail in DETAILS
        if detail not in chosen.holds
    }
    if not chosen.exact:
        lost["the line breaks, spacing or invisible characters"] = [table.id for table in tables if _is_spaced(table)]
    return [
        f"{chosen.label} cannot hold {what} of {shorten(', '.join(ids), 200)}." for what, ids in lost.items() if ids
    ]


def _is_spaced(table: Table) -> bool:
    return any(cleaned(cell) != cell for row in table.rows for cell in row.cells)
