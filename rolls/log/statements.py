"""The SQL of a commit of rolls. It is written out, since with the ORM a roll takes half as much CPU time again."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import connection
from pydantic_core import to_json

from rolls import sql
from rolls.models import Roll

_MOST_DELETED_AT_ONCE = 300  # more than a commit adds
_PLAIN_COLUMNS = [
    field.attname for field in Roll._meta.concrete_fields if field.name not in ("id", "created_at", "data", "brief")
]
_COLUMNS = [*_PLAIN_COLUMNS, "data", "brief", "created_at"]
_values = attrgetter(*_PLAIN_COLUMNS, "stored_data", "stored_brief", "created_at")
_INSERT = f"INSERT INTO rollbook_roll ({', '.join(_COLUMNS)})"
_INSERT_ONE = f"{_INSERT} VALUES ({', '.join('%s' for _ in _COLUMNS)})"
_STATE = "id, slug, last_number, current_session_id, tables_stamp"
_ADVANCE = "UPDATE rollbook_campaign SET last_number = %s, play_stamp = COALESCE(%s, play_stamp) WHERE id = %s"


class CampaignState(NamedTuple):
    """All that a commit reads of a campaign."""

    campaign_id: int
    slug: str
    last_number: int
    session_id: int | None
    tables_stamp: str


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


def store(campaign_id: int, rolls: Sequence[Roll], play_stamp: str | None) -> None:
    """Stores the next rolls of a locked campaign, which must be sealed and numbered."""
    advanced = [rolls[-1].number, play_stamp, campaign_id]
    with sql.prepared_cursor() as cursor:
        if cursor.db.vendor == "postgresql":
            cursor.execute(f"WITH advanced AS ({_ADVANCE}) {_insert_from_json()}", [*advanced, _as_json(rolls)])
        else:
            as_stored = cursor.db.ops.adapt_datetimefield_value
            cursor.executemany(_INSERT_ONE, [(*row[:-1], as_stored(row[-1])) for row in map(_values, rolls)])
            cursor.execute(_ADVANCE, advanced)


def store_where_unchanged(rolls: Mapping[CampaignState, Sequence[Roll]]) -> set[int]:
    """Stores the rolls of each campaign that is in the given state and is not locked, and returns those campaigns' ids.

    It is a single statement, for PostgreSQL only, and so it commits by itself.
    """
    expected = [state._asdict() | {"added": len(added)} for state, added in rolls.items()]
    every_roll = (roll for added in rolls.values() for roll in added)
    with sql.prepared_cursor() as cursor:
        cursor.execute(_store_where_unchanged(), [to_json(expected).decode(), _as_json(every_roll)])
        return {campaign_id for [campaign_id] in cursor.fetchall()}


@cache
def _store_where_unchanged() -> str:
    return f"""
        WITH unchanged AS (
            SELECT id, added
            FROM jsonb_to_recordset(%s::jsonb) AS expected (
                campaign_id bigint, slug text, last_number bigint, session_id bigint, tables_stamp text, added int
            )
            JOIN rollbook_campaign AS campaign ON id = campaign_id
                AND (campaign.slug, campaign.last_number, current_session_id, campaign.tables_stamp)
                    = (expected.slug, expected.last_number, session_id, expected.tables_stamp)
            FOR NO KEY UPDATE OF campaign SKIP LOCKED
        ), advanced AS (
            UPDATE rollbook_campaign AS campaign SET last_number = last_number + added
            FROM unchanged WHERE campaign.id = unchanged.id RETURNING campaign.id
        ), stored AS (
            {_insert_from_json()} WHERE {_from_json("campaign_id")} = ANY(ARRAY(SELECT id FROM advanced))
        )
        SELECT id FROM advanced
    """


@cache
def _insert_from_json() -> str:
    """Takes any number of rolls as one parameter, so that PostgreSQL need plan it only once."""
    return f"{_INSERT} SELECT {', '.join(map(_from_json, _COLUMNS))} FROM jsonb_array_elements(%s::jsonb) AS roll"


def _from_json(column: str) -> str:
    field: Any = Roll._meta.get_field(column)
    # A cast to varchar(n) would cut a text that is too long, where the column refuses it.
    return f"(roll ->> {_COLUMNS.index(column)})::{field.db_type(connection).partition('(')[0]}"


def _as_json(rolls: Iterable[Roll]) -> str:
    return to_json([_values(roll) for roll in rolls]).decode()


def delete_rolls_up_to(campaign_id: int, number: int) -> None:
    """Deletes only the oldest few, since a limit that has just been lowered may leave a million over it."""
    with connection.cursor() as cursor:
        cursor.execute(
            "DELETE FROM rollbook_roll WHERE id IN "
            "(SELECT id FROM rollbook_roll WHERE campaign_id = %s AND number <= %s ORDER BY number LIMIT %s)",
            [campaign_id, number, _MOST_DELETED_AT_ONCE],
        )
