"""Datasworn JSON and YAML: the oracles of Ironsworn, Starforged and their expansions."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from tables.engine.table import Row
from tables.formats.draft import Draft
from tables.formats.entries import Link, Target
from tables.formats.limits import require_few_pieces
from tables.formats.markup import markdown_text
from tables.formats.naming import clipped, slug, title_from_name
from tables.formats.shapes import Text, Total, checked
from tables.formats.source import Source, one_line, scrub

_ROW_LISTS = ("rows", "options", "features", "dangers", "denizens")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\((?:id:|datasworn:)?([^()\s]{1,300})\)")
_MACRO = re.compile(r"\{\{(?:text[23]?|table)[:>]([^{}]{1,300})\}\}")
_DEEPEST = 30


class _Author(BaseModel):
    name: Text = ""


class _Credit(BaseModel):
    title: Text = ""
    authors: list[_Author] = []
    page: Text = ""
    url: Text = ""
    license: Text = ""


class _Roll(BaseModel):
    oracle: Text = ""  # empty: this table again
    duplicates: Text = "reroll"
    number_of_rolls: int = Field(1, ge=1, le=99)


class _Span(BaseModel):
    min: Total | None = None
    max: Total | None = None


class _Texts(BaseModel):
    text: Text = ""
    text2: Text = ""
    text3: Text = ""


class _Row(_Span, _Texts):
    roll: _Span | None = None  # from version 0.1
    summary: Text = ""
    description: Text = ""
    name: Text = ""
    npc: Text = ""
    template: _Texts | None = None
    oracle_rolls: list[_Roll] | None = None


class _Oracle(BaseModel):
    id: Text = Field("", alias="_id")
    dice: Text = "1d100"
    summary: Text = ""
    column_labels: dict[str, Text] = {}
    rows: list[_Row] = Field(fail_fast=True)


class _SharedCredit:
    """The credit of a book or a collection. It is read once, and only if an oracle takes it."""

    def __init__(self, node: Any) -> None:
        self._node = node

    @cached_property
    def text(self) -> str:
        source = checked(_Credit, self._node, "Datasworn source")
        authors = ", ".join(author.name for author in source.authors)
        parts = [source.title, source.page and f"page {source.page}", authors and f"by {authors}", source.url]
        return ", ".join(filter(None, parts)) + (f". Licence: {source.license}" if source.license else "")


class _Place(NamedTuple):
    """Where an oracle stands in its book, which gives it a name and a credit."""

    path: tuple[str, ...]
    names: tuple[str, ...]
    credit: _SharedCredit


def claims(source: Source) -> bool:
    return isinstance(source.tree, dict) and bool(source.tree.keys() & {"datasworn_version", "oracle_type"})


def read(source: Source) -> list[Draft]:
    book = source.tree
    found = list(_oracles(book, _Place((str(book.get("_id", ""))[:100],), (), _SharedCredit(book))))
    require_few_pieces(sum(len(oracle["rows"]) for oracle, _ in found))
    repeated = Counter(place.names[-2:] for _, place in found)
    return [
        _draft(checked(_Oracle, oracle, "Datasworn oracle"), place, 3 if repeated[place.names[-2:]] > 1 else 2)
        for oracle, place in found
    ]


def _oracles(node: Any, place: _Place) -> Iterator[tuple[dict[str, Any], _Place]]:
    if len(place.path) > _DEEPEST:
        return
    if isinstance(node, list):
        for index, item in enumerate(node):
            if isinstance(item, dict):
                inner = place._replace(path=(*place.path, str(index)), names=(*place.names, f"Option {index + 1}"))
                yield from _oracles(item, inner)
    elif isinstance(node, dict):
        name = node.get("name")
        place = _Place(
            place.path,
            (*place.names, clipped(name)) if isinstance(name, str) else place.names,
            _SharedCredit(node["_source"]) if "_source" in node else place.credit,
        )
        for key, child in node.items():
            inner = place._replace(path=(*place.path, clipped(str(key))))
            if key in ("rows", "options") and _are_rows(child):
                yield {**node, "rows": child}, place
            elif key in _ROW_LISTS and _are_rows(child):
                yield {"rows": child}, inner._replace(names=(*place.names, title_from_name(key)))
            yield from _oracles(child, inner)


def _are_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(row, dict) and row.keys() & {"min", "roll"} for row in value)


def _draft(oracle: _Oracle, place: _Place, name_depth: int) -> Draft:
    key = oracle.id or scrub("/".join(part for part in place.path if part not in ("options", "table", "contents")))
    labels = {field: label for field, label in oracle.column_labels.items() if field in _Texts.model_fields}
    fields = [
        field for field in _Texts.model_fields if field == "text" or any(getattr(row, field) for row in oracle.rows)
    ]
    draft = Draft(dice=one_line(oracle.dice), keys=_keys(key), has_own_links=True)
    draft.columns = tuple(labels.get(field, "") for field in fields) if len(fields) > 1 else ()
    draft.details = {
        "id": _id(key),
        "title": scrub(": ".join(dict.fromkeys(place.names[-name_depth:]))),
        "description": markdown_text(oracle.summary),
        "credit": place.credit.text,
    }
    for row in oracle.rows:
        cells, span = _cells(row, fields, key), row.roll or row
        if span.min is None or span.max is None:
            draft.leave_out(" ".join(cells), "it has no range in this oracle")
        else:
            draft.rows.append(Row(cells, range=(span.min, span.max)))
    return draft


def _id(key: str) -> str:
    return slug(re.sub(r"^[\w.]+:|/oracles(?=/)", "", key[:500]))


def _keys(key: str) -> list[str]:
    """Published links sometimes skip an inner collection, so an oracle is also known by its outer one and name."""
    parts = key.split("/")
    return [key, "/".join([*parts[:3], "*", parts[-1]])]


def _link(key: str, roll: _Roll | None = None, name: str = "") -> str:
    times = roll.number_of_rolls if roll else 1
    options = "|unique" if roll and times > 1 and roll.duplicates == "reroll" else ""
    return str(Link(name or title_from_name(key.rpartition("/")[2]), _keys(key), times, Target.ANYTHING, options))


def _cells(row: _Row, fields: list[str], own_key: str) -> tuple[str, ...]:
    """The row's texts, with the further rolls that it calls for after the first, unless the text links to them."""
    texts = [(row.template and getattr(row.template, field)) or getattr(row, field) for field in fields]
    if not texts[0]:
        described = " ".join(filter(None, [row.summary, row.description, row.name]))
        texts[0] = described or title_from_name(row.npc.rpartition("/")[2])
    linked = {key for text in texts for key in [*_MACRO.findall(text), *(key for _, key in _LINK.findall(text))]}
    rolls = {roll.oracle or own_key: roll for roll in row.oracle_rolls or ()}
    cells = [_entry(text, rolls) for text in texts]
    if further := [_link(key, roll) for key, roll in rolls.items() if key not in linked]:
        if cells[0] and cells[0][-1] not in ".,:!?":
            cells[0] += ":"
        cells[0] = f"{cells[0]} {', '.join(further)}".strip()
    return tuple(cells)


def _entry(markdown: str, rolls: dict[str, _Roll]) -> str:
    """A link to an oracle becomes a reference. One to a move, an asset or a collection stays text."""
    linked = _LINK.sub(lambda found: _link(found[2], rolls.get(found[2]), name=found[1]), markdown)
    return markdown_text(_MACRO.sub(lambda found: _link(found[1]), linked))
