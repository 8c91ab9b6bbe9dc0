"""Every format that is read, except for PDF. To add one, write its module and list it here.

A module has `claims(source)` and `read(source)`. It is imported on first use.
"""

from importlib import import_module
from typing import Protocol, cast

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.formats.draft import Draft
from tables.formats.source import WHAT_IS_READ, Source


class Reader(Protocol):
    def claims(self, source: Source) -> bool: ...

    def read(self, source: Source) -> list[Draft]: ...


# The first to claim a source reads it.
_READERS = (
    "workbook",
    "word",
    "rollbook_json",
    "datasworn",
    "foundry",
    "five_etools",
    "generators.tracery",
    "json_lists",
    "roll20",
    "generators.inspiration_pad",
    "generators.perchance",
    "webpage",
    "markdown",
    "delimited",
    "plain",
)
_OTHER_KINDS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "Save it as .docx."),
    **dict.fromkeys((".numbers", ".xlsb"), "Save it as .xlsx or CSV."),
}


def read_source(source: Source) -> list[Draft]:
    if source.suffix not in _OTHER_KINDS:
        for name in _READERS:
            reader = cast(Reader, import_module(f"{__package__}.{name}"))
            if reader.claims(source):
                return reader.read(source)
    advice = _OTHER_KINDS.get(source.suffix, WHAT_IS_READ)
    raise Refusal(f"Files of the kind {shorten(source.suffix)} cannot be read.", advice)
