"""Gathers stored tables for an export, with the tables that they use and with ids that stay apart."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rolls.campaigns.models import Campaign
from rolls.core.errors import TryLater
from rolls.core.text import shorten
from tables import formats
from tables.engine.links import Graph
from tables.engine.table import Table
from tables.engine.template import rename_references
from tables.formats.naming import Ids
from tables.formats.writers.registry import export_format
from tables.models import RandomTable

_MAX_TRIES = 5

_Gathered = tuple[list[RandomTable], list[str]]  # the tables, and notes on those that were left out


def export(ids: Sequence[int], format_name: str, *, with_used: bool) -> formats.Export:
    gather = partial(_gather, ids, format_name, with_used=with_used)
    records, notes = _between_changes(ids, gather) if with_used else gather()
    tables = _ToldApart(records)
    return formats.export(tables, format_name, notes + tables.notes)


def _between_changes(ids: Sequence[int], gather: Callable[[], _Gathered]) -> _Gathered:
    """Gathering takes several queries, and a rename between them would leave out a table that the others use."""
    stamps = Campaign.objects.filter(tables__in=ids).values_list("pk", "tables_stamp").distinct()
    for _ in range(_MAX_TRIES):
        before = set(stamps.all())
        gathered = gather()
        if set(stamps.all()) == before:
            return gathered
    raise TryLater("The campaign's tables kept changing meanwhile.", "Try again in a moment.")


def _gather(ids: Sequence[int], format_name: str, *, with_used: bool) -> _Gathered:
    """Another Rollbook has the built-in tables, so only a format for another program takes those along."""
    chosen = _with_text(ids)
    used = used_by(chosen)
    if not export_format(format_name).is_foreign:
        used = [record for record in used if record.campaign_id]
    notes = []
    if with_used:
        chosen += _with_text([record.pk for record in used])
    elif used:
        names = shorten(", ".join(record.slug for record in used), 300)
        notes.append(
            f"These tables use others that are not in the export: {names}. To add them, export with used tables."
        )
    return chosen, notes


def _with_text(ids: Sequence[int]) -> list[RandomTable]:
    records = RandomTable.objects.defer("words").in_bulk(ids)
    return [records[pk] for pk in ids if pk in records]


def used_by(records: Sequence[RandomTable]) -> list[RandomTable]:
    """The other tables that these may draw from, at any depth, without their texts."""
    found: set[RandomTable] = set()
    for campaign_id in {record.campaign_id for record in records}:
        unvisited = {record.slug: record for record in RandomTable.objects.builtin().without_text()}
        if campaign_id:
            unvisited |= {record.slug: record for record in RandomTable.objects.of_campaign(campaign_id).without_text()}
        graph = Graph({slug: record.links for slug, record in unvisited.items()})
        waiting = [record for record in records if record.campaign_id == campaign_id]
        while waiting:
            for slug in graph.targets(waiting.pop().links):
                if record := unvisited.pop(slug, None):
                    found.add(record)
                    waiting.append(record)
    return sorted(found.difference(records), key=lambda record: (record.slug, record.pk))


class _ToldApart:
    """Parses each table only when it is reached.

    Where tables share an id, all but the first get a new one, and their own campaign's references follow.
    """

    def __init__(self, records: Sequence[RandomTable]) -> None:
        self._records = records
        self._present = {(record.campaign_id, record.slug) for record in records}
        ids, owners = Ids(), {record.slug: record for record in reversed(records)}
        for slug in owners:
            ids.take(slug)
        namesakes = [record for record in records if owners[record.slug] != record]
        self._new_ids = {(record.campaign_id, record.slug): ids.take(record.slug) for record in namesakes}
        self.notes = [f"Two tables have the id {slug}: one is now {new}." for (_, slug), new in self._new_ids.items()]

    def __iter__(self) -> Iterator[Table]:
        return map(self._table, self._records)

    def _table(self, record: RandomTable) -> Table:
        table = record.as_table()
        for slug in record.links.ids:
            owner = record.campaign_id if (record.campaign_id, slug) in self._present else None
            if new_id := self._new_ids.get((owner, slug)):
                table = _with_reference_renamed(table, slug, new_id)
        return replace(table, id=self._new_ids.get((record.campaign_id, record.slug), record.slug))


def _with_reference_renamed(table: Table, old: str, new: str) -> Table:
    rows = (row._replace(cells=tuple(rename_references(cell, old, new) for cell in row.cells)) for row in table.rows)
    return replace(table, rows=tuple(rows))
