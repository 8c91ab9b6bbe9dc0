"""The SQL of a commit of rolls. It is written out, since with the ORM a roll takes half as much CPU time again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Model
from pydantic_core import to_json

from rolls import sql
from rolls.campaigns.models import Campaign
from rolls.models import Roll

_MOST_DELETED_AT_ONCE = 300  # more than a commit adds
_PLAIN_COLUMNS = [
    field.attname for field in Roll._meta.concrete_fields if field.name not in ("id", "created_at", "data", "brief")
]
_COLUMNS = [*_PLAIN_COLUMNS, "data", "brief", "created_at"]
_values = attrgetter(*_PLAIN_COLUMNS, "stored_data", "stored_brief", "created_at")
_INSERT = f"INSERT INTO rollbook_roll ({', '.join(_COLUMNS)})"
_INSERT_ONE = f"{_INSERT} VALUES ({', '.join('%s' for _ in _COLUMNS)})"
_PROGRESS = ("last_number", "last_amendment", "last_open_amendment", "play_stamp")
_STATE_COLUMNS = ("id", "slug", "current_session_id", "tables_stamp", *_PROGRESS)
_STATE = ", ".join(_STATE_COLUMNS)
_ADVANCE = f"UPDATE rollbook_campaign SET {', '.join(f'{column} = %s' for column in _PROGRESS)} WHERE id = %s"
# PostgreSQL takes any number of rows as one parameter, so that it need plan a statement only once.
_GIVEN = "jsonb_array_elements(%s::jsonb) AS given"


class CampaignState(NamedTuple):
    """All that a commit reads of a campaign."""

    campaign_id: int
    slug: str
    session_id: int | None
    tables_stamp: str
    last_number: int
    last_amendment: int
    last_open_amendment: int
    play_stamp: str

    @property
    def progress(self) -> tuple[int, int, int, str]:
        """The part that a commit stores."""
        return self.last_number, self.last_amendment, self.last_open_amendment, self.play_stamp


Edits = dict[tuple[type[Model], int], dict[str, Any]]  # new values by column, for each model and primary key


class Writes(NamedTuple):
    """What a commit does to one campaign. The rolls must be sealed and numbered."""

    before: CampaignState
    after: CampaignState
    rolls: Sequence[Roll]
    edits: Edits


class _EditKind(NamedTuple):
    """Edits of one kind share a statement."""

    model: type[Model]
    columns: tuple[str, ...]


def lock_campaigns(campaign_ids: Collection[int], *, wait: bool) -> list[CampaignState]:
    """Takes the locks as `Campaign.objects.locked()` does. On SQLite the transaction already holds the only one."""
    lock = ""
    if connection.features.has_select_for_update:
        lock = "FOR NO KEY UPDATE" if wait else "FOR NO KEY UPDATE SKIP LOCKED"
    places = ", ".join(["%s"] * len(campaign_ids))
    with sql.prepared_cursor() as cursor:
        cursor.execute(
            f"SELECT {_STATE} FROM rollbook_campaign WHERE id IN ({places}) ORDER BY id {lock}", [*campaign_ids]
        )
        return [CampaignState(*row) for row in cursor.fetchall()]


def store(writes: Writes) -> None:
    """The campaign must be locked."""
    advanced: list[Any] = [*writes.after.progress, writes.after.campaign_id]
    with sql.prepared_cursor() as cursor:
        for (model, columns), rows in _edits_by_kind([writes]).items():
            assignments = ", ".join(f'"{column}" = %s' for column in columns)
            statement = f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s"
            cursor.executemany(statement, [row[1:] for row in rows])
        if cursor.db.vendor == "postgresql":
            statement = f"WITH advanced AS ({_ADVANCE}) {_insert_from_json()}"
            cursor.execute(statement, [*advanced, _as_json(map(_values, writes.rolls))])
        else:
            as_stored = cursor.db.ops.adapt_datetimefield_value
            cursor.executemany(_INSERT_ONE, [(*row[:-1], as_stored(row[-1])) for row in map(_values, writes.rolls)])
            cursor.execute(_ADVANCE, advanced)


def _edits_by_kind(all_writes: Iterable[Writes]) -> dict[_EditKind, list[tuple[Any, ...]]]:
    """Each row has its campaign's id, its new values and its primary key."""
    rows = defaultdict(list)
    for writes in all_writes:
        for (model, pk), values in writes.edits.items():
            rows[_EditKind(model, tuple(values))].append((writes.after.campaign_id, *values.values(), pk))
    return rows


def store_where_unchanged(all_writes: Collection[Writes]) -> set[int]:
    """Stores the writes of each campaign that is as they expect and is not locked, and returns those campaigns' ids.

    It is a single statement, for PostgreSQL only, and so it commits by itself.
    """
    states = [(*writes.before, *writes.after.progress) for writes in all_writes]
    rolls = [_values(roll) for writes in all_writes for roll in writes.rolls]
    edits = _edits_by_kind(all_writes)
    with sql.prepared_cursor() as cursor:
        cursor.execute(_store_where_unchanged(tuple(edits)), list(map(_as_json, (states, rolls, *edits.values()))))
        return {campaign_id for [campaign_id] in cursor.fetchall()}


@lru_cache
def _store_where_unchanged(kinds: tuple[_EditKind, ...]) -> str:
    before = ", ".join(_item(Campaign, column, place) for place, column in enumerate(_STATE_COLUMNS))
    after = ", ".join(_item(Campaign, column, place) for place, column in enumerate(_PROGRESS, len(_STATE_COLUMNS)))
    edits = "".join(f", edits_{place} AS ({_update_from_json(kind)})" for place, kind in enumerate(kinds))
    return f"""
        WITH unchanged AS (
            SELECT id, given FROM rollbook_campaign, {_GIVEN} WHERE ({_STATE}) = ({before})
            FOR NO KEY UPDATE OF rollbook_campaign SKIP LOCKED
        ), advanced AS (
            UPDATE rollbook_campaign AS campaign SET ({", ".join(_PROGRESS)}) = ({after})
            FROM unchanged WHERE campaign.id = unchanged.id RETURNING campaign.id
        ), stored AS (
            {_insert_from_json()} WHERE {_has_advanced(_COLUMNS.index("campaign_id"))}
        ){edits}
        SELECT id FROM advanced
    """


@cache
def _insert_from_json() -> str:
    items = ", ".join(_item(Roll, column, place) for place, column in enumerate(_COLUMNS))
    return f"{_INSERT} SELECT {items} FROM {_GIVEN}"


def _update_from_json(kind: _EditKind) -> str:
    model, columns = kind
    assignments = ", ".join(f'"{column}" = {_item(model, column, place)}' for place, column in enumerate(columns, 1))
    is_the_row = f"id = {_item(model, 'id', len(columns) + 1)}"
    return f"UPDATE {model._meta.db_table} SET {assignments} FROM {_GIVEN} WHERE {is_the_row} AND {_has_advanced(0)}"


def _has_advanced(place: int) -> str:
    return f"{_item(Campaign, 'id', place)} = ANY(ARRAY(SELECT id FROM advanced))"


def _item(model: type[Model], column: str, place: int) -> str:
    """The value at this place of a `given` row, with the type of this column."""
    field: Any = model._meta.get_field(column)
    # A cast to varchar(n) would cut a text that is too long, where the column refuses it.
    return f"(given ->> {place})::{field.db_type(connection).partition('(')[0]}"


def _as_json(rows: Iterable[Sequence[Any]]) -> str:
    return to_json(list(rows)).decode()


def delete_rolls_up_to(campaign_id: int, number: int) -> None:
    """Deletes only the oldest few, since a limit that has just been lowered may leave a million over it."""
    with connection.cursor() as cursor:
        cursor.execute(
            "DELETE FROM rollbook_roll WHERE id IN "
            "(SELECT id FROM rollbook_roll WHERE campaign_id = %s AND number <= %s ORDER BY number LIMIT %s)",
            [campaign_id, number, _MOST_DELETED_AT_ONCE],
        )
