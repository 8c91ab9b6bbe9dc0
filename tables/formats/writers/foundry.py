"""Foundry VTT's RollTable JSON. It is written for version 12, and says so, so that later versions migrate it."""

import hashlib
import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from tables.engine.table import Table
from tables.engine.template import references
from tables.engine.wheel import whole_weights
from tables.formats.ranges import extent
from tables.formats.rollbook_json import Details
from tables.formats.writers.dialects import Foundry
from tables.formats.writers.foreign import closed_ranges, translate, whole_chances, whole_rows
from tables.formats.writers.pieces import File

_STATS = {"coreVersion": "12.331", "systemId": None, "systemVersion": None}
_BREAKS_A_LINK = re.compile(r"[\[\]{}#]")
_LIKE_AN_ID = re.compile("[A-Za-z0-9]{16}")

Span = tuple[int, int]


def write_each(tables: Iterable[Table], notes: list[str]) -> Iterator[File]:
    names = _names(tables)
    return ((table.id, _write_table(table, names, notes)) for table in tables)


def _names(tables: Iterable[Table]) -> dict[str, str]:
    """Import Data gives a table a new `_id`, so links go by name. A name that a link cannot use gives way to the id."""
    titles, linked = dict[str, str](), set[str]()
    for table in tables:
        titles[table.id] = table.title
        linked |= references(table)
    uses = Counter(titles.values())
    names = {}
    for table_id, title in titles.items():
        keeps_its_title = title and (table_id not in linked or _can_be_linked(title, uses))
        names[table_id] = title if keeps_its_title else table_id
    return names


def _can_be_linked(title: str, uses: Counter[str]) -> bool:
    return uses[title] == 1 and not _BREAKS_A_LINK.search(title) and not _LIKE_AN_ID.fullmatch(title)


def _write_table(table: Table, names: Mapping[str, str], notes: list[str]) -> Iterator[str]:
    def link(table_id: str) -> str:
        notes.append(f"{table.id}: a reference is a link in Foundry, which you follow to roll that table.")
        return f"@RollTable[{names.get(table_id, table_id)}]{{{table_id}}}"

    formula, spans = _formula_and_spans(table, notes)
    texts = [translate(table, text, Foundry(), link, notes) for text in whole_rows(table, notes)]
    own_id = _foundry_id(table.id)
    document = {
        "_id": own_id,
        "_key": f"!tables!{own_id}",  # with this, Foundry's own tool can pack the files into a compendium
        "_stats": _STATS,
        "name": names[table.id],
        "description": html.escape(table.description, quote=False),
        "formula": formula,
        "replacement": not table.no_repeats,
        "displayRoll": True,
        "results": [
            _result(own_id, place, text, span)
            for place, (text, span) in enumerate(zip(texts, spans, strict=True))
            if span[0] <= span[1]
        ],
        "flags": {"rollbook": {name: getattr(table, name) for name in Details.model_fields}},
    }
    yield from json.JSONEncoder(ensure_ascii=False, indent=1).iterencode(document)
    yield "\n"


def _foundry_id(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def _formula_and_spans(table: Table, notes: list[str]) -> tuple[str, list[Span]]:
    if table.dice and (formula := Foundry().write(table.dice)):
        return formula, _closed_spans(table, notes)
    if table.dice:
        notes.append(f"{table.id}: Foundry cannot roll {table.dice}, so the rows got ranges with the same chances.")
        widths = whole_chances(table, notes)
    else:
        notes.append(f"{table.id}: Foundry goes by ranges, so the weights became ranges with the same chances.")
        widths = whole_weights([row.weight for row in table.rows])
    return f"1d{sum(widths)}", [(end - width + 1, end) for width, end in zip(widths, accumulate(widths), strict=True)]


def _closed_spans(table: Table, notes: list[str]) -> list[Span]:
    spans = closed_ranges(table)
    if any(None in (row.range or ()) for row in table.rows):
        notes.append("{}: Foundry has no open ranges, so they stop at {} and {}.".format(table.id, *extent(spans)))
    return spans


def _result(table_id: str, place: int, text: str, span: Span) -> dict[str, Any]:
    own_id = _foundry_id(f"{table_id}.{place}")
    return {
        "_id": own_id,
        "_key": f"!tables.results!{table_id}.{own_id}",
        "type": "text",
        "text": html.escape(text, quote=False),
        "range": span,
        "weight": span[1] - span[0] + 1,
        "drawn": False,
    }
