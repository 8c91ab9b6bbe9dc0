"""Writing tables out, and saying what the format could not hold."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from zipfile import ZIP_DEFLATED, ZipFile

from rolls.core.errors import Refusal
from rolls.core.limits import MAX_UPLOAD_BYTES
from rolls.core.text import shorten
from tables.engine.table import Table
from tables.formats.finishing import brief
from tables.formats.results import DETAILS, Export
from tables.formats.source import cleaned
from tables.formats.writers.pieces import File
from tables.formats.writers.registry import ExportFormat, export_format

_DETAIL_NAMES = {"no_repeats": "the mark “no repeats”", "players_may_use": "the mark “players may use”"}


def export(tables: Iterable[Table], format_name: str, earlier_notes: Sequence[str] = ()) -> Export:
    """Each of the tables must have an id of its own. They may be gone through twice, and are never all kept."""
    chosen = export_format(format_name)
    survey, writers_notes = _Survey(tables, chosen), list[str]()
    if chosen.holds_several:
        data = _encoded(chosen.write(survey, writers_notes))
        size = len(data)
    else:
        data, size = _one_file_or_a_zip(chosen.write_each(survey, writers_notes), chosen.suffix)
    if not survey.written:
        raise Refusal("There are no rows to export." if survey.empty else "There are no tables to export.")
    notes = brief([*_too_large(size), *earlier_notes, *survey.notes(), *writers_notes])
    if len(survey.written) == 1:
        return Export(survey.written[0] + chosen.suffix, chosen.content_type, data, notes)
    if chosen.holds_several:
        return Export(f"tables{chosen.suffix}", chosen.content_type, data, notes)
    return Export(f"tables-{format_name}.zip", "application/zip", data, notes)


class _Survey:
    """Hands a writer the tables that have rows, and meanwhile finds what its format will lose."""

    def __init__(self, tables: Iterable[Table], chosen: ExportFormat) -> None:
        self._tables, self._format = tables, chosen
        self._start()

    def _start(self) -> None:
        self.written: list[str] = []
        self.empty: list[str] = []
        self._losing: dict[str, list[str]] = {detail: [] for detail in DETAILS if detail not in self._format.holds}
        self._respaced: list[str] = []

    def __iter__(self) -> Iterator[Table]:
        self._start()
        for table in self._tables:
            if not table.rows:
                self.empty.append(table.id)
                continue
            self.written.append(table.id)
            for detail, ids in self._losing.items():
                if getattr(table, detail):
                    ids.append(table.id)
            if not self._format.exact and _is_spaced(table):
                self._respaced.append(table.id)
            yield table

    def notes(self) -> Iterator[str]:
        for table_id in self.empty:
            yield f"{table_id} is empty, so it was left out."
        lost = {_DETAIL_NAMES.get(detail, f"the {detail}"): ids for detail, ids in self._losing.items()}
        lost["the line breaks, spacing or invisible characters"] = self._respaced
        for what, ids in lost.items():
            if ids:
                yield f"{self._format.label} cannot hold {what} of {shorten(', '.join(ids), 200)}."


def _encoded(pieces: Iterable[str]) -> bytes:
    output = io.BytesIO()
    output.writelines(map(str.encode, pieces))
    return output.getvalue()


def _one_file_or_a_zip(files: Iterator[File], suffix: str) -> tuple[bytes, int]:
    """Also gives the size of the files before they were packed."""
    encoded = ((table_id + suffix, _encoded(pieces)) for table_id, pieces in files)
    first = list(islice(encoded, 2))
    if len(first) == 1:
        [(_, data)] = first
        return data, len(data)
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        for name, data in chain(first, encoded):
            archive.writestr(name, data)
        size = sum(member.file_size for member in archive.infolist())
    return output.getvalue(), size


def _too_large(size: int) -> list[str]:
    note = f"This is more than the {MAX_UPLOAD_BYTES // 2**20} MB that Rollbook imports: export fewer tables at a time."
    return [note] if size > MAX_UPLOAD_BYTES else []


def _is_spaced(table: Table) -> bool:
    return any(cleaned(cell) != cell for row in table.rows for cell in row.cells)
