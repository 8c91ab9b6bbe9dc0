"""Every format that is written.

A module here is imported on first use. It has `write(tables, notes)`, which gives the pieces of one file, or else
`write_each(tables, notes)`, which gives a file for each table. Each pass through `tables` may parse them anew.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import cast

from rolls.core.errors import Refusal
from rolls.core.text import choices_hint, shorten
from tables.engine.table import Table
from tables.formats.results import DETAILS
from tables.formats.writers.pieces import File


@dataclass(frozen=True)
class ExportFormat:
    label: str
    module: str
    suffix: str
    content_type: str
    holds: tuple[str, ...] = ()  # the details of a table that it keeps, besides the id and the rows
    holds_several: bool = True  # if not, several tables make a zip
    exact: bool = False  # it keeps every character of an entry
    is_foreign: bool = False  # it is another program's, which has no built-in tables

    def write_each(self, tables: Iterable[Table], notes: list[str]) -> Iterator[File]:
        return cast(Iterator[File], import_module(f"{__package__}.{self.module}").write_each(tables, notes))

    def write(self, tables: Iterable[Table], notes: list[str]) -> Iterator[str]:
        return cast(Iterator[str], import_module(f"{__package__}.{self.module}").write(tables, notes))


EXPORT_FORMATS = {
    "text": ExportFormat("Plain text", "plain", ".txt", "text/plain; charset=utf-8", ("title",), exact=True),
    "markdown": ExportFormat("Markdown", "markdown", ".md", "text/markdown; charset=utf-8", ("title",)),
    "csv": ExportFormat("CSV", "delimited", ".csv", "text/csv; charset=utf-8", ("title",), holds_several=False),
    "foundry": ExportFormat(
        "Foundry VTT", "foundry", ".json", "application/json", DETAILS, holds_several=False, is_foreign=True
    ),
    "roll20": ExportFormat(
        "Roll20 TableExport", "roll20", ".txt", "text/plain; charset=utf-8", ("players_may_use",), is_foreign=True
    ),
    "json": ExportFormat("Rollbook JSON", "rollbook_json", ".json", "application/json", DETAILS, exact=True),
}


def export_format(name: str) -> ExportFormat:
    if name not in EXPORT_FORMATS:
        raise Refusal(f"{shorten(name)!r} is not a format.", choices_hint(name, EXPORT_FORMATS))
    return EXPORT_FORMATS[name]
