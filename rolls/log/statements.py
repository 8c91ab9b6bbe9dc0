"""The SQL of a commit of rolls. It is written out, since with the ORM a roll takes half as much CPU time again."""

from collections.abc import Collection, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from django.db import connection
from django.db.backends.utils import CursorWrapper
from pydantic_core import to_json

from rolls.models import Roll

_MOST_DELETED_AT_ONCE = 300  # more than a commit adds
_PLAIN_COLUMNS = [
    field.attname for field in Roll._meta.concrete_fields if field.name not in ("id", "created_at", "data", "brief")
]
_values = attrgetter(*_PLAIN_COLUMNS, "stored_data", "stored_brief")
_COLUMNS = [*_PLAIN_COLUMNS, "data", "brief", "created_at"]
_INSERT = f"INSERT INTO rollbook_roll ({', '.join(_COLUMNS)})"
_INSERT_ONE = f"{_INSERT} VALUES ({', '.join('%s' for _ in _COLUMNS)})"


class LockedCampaign(NamedTuple):
    campaign_id: int
    slug: str
    last_number: int
    session_id: int | None
    tables_stamp: str


def lock_campaigns(cursor: CursorWrapper, campaign_ids: Collection[int], *, wait: bool) -> list[LockedCampaign]:
    """Takes the locks as `Campaign.objects.locked()` does. On SQLite the transaction already holds the only one."""
    lock = ""
    if cursor.db.features.has_select_for_update:
        lock = "FOR NO KEY UPDATE" if wait else "FOR NO KEY UPDATE SKIP LOCKED"
    cursor.execute(
        "SELECT id, slug, last_number, current_session_id, tables_stamp FROM rollbook_campaign "
        f"WHERE id IN ({', '.join(['%s'] * len(campaign_ids))}) ORDER BY id {lock}",
        list(campaign_ids),
    )
    return [LockedCampaign(*row) for row in cursor.fetchall()]


def insert_rolls(cursor: CursorWrapper, rolls: Sequence[Roll]) -> None:
    """The rolls must be sealed."""
    as_stored = cursor.db.ops.adapt_datetimefield_value
    rows = [(*_values(roll), as_stored(roll.created_at)) for roll in rolls]
    if cursor.db.vendor == "postgresql":
        cursor.execute(_insert_from_json(), [to_json(rows).decode()])
    else:
        cursor.executemany(_INSERT_ONE, rows)


@cache
def _insert_from_json() -> str:
    """One statement with one parameter. PostgreSQL would otherwise parse and plan a statement for each roll."""
    # A cast to varchar(n) would cut a text that is too long, where the column refuses it.
    types = {field.attname: str(field.db_type(connection)).partition("(")[0] for field in Roll._meta.concrete_fields}
    values = ", ".join(f"(roll ->> {place})::{types[column]}" for place, column in enumerate(_COLUMNS))
    return f"{_INSERT} SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS roll"


def set_last_number(cursor: CursorWrapper, campaign_id: int, number: int) -> None:
    cursor.execute("UPDATE rollbook_campaign SET last_number = %s WHERE id = %s", [number, campaign_id])


def delete_rolls_up_to(cursor: CursorWrapper, campaign_id: int, number: int) -> None:
    """Deletes only the oldest few, since a limit that has just been lowered may leave a million over it."""
    cursor.execute(
        "DELETE FROM rollbook_roll WHERE id IN "
        "(SELECT id FROM rollbook_roll WHERE campaign_id = %s AND number <= %s ORDER BY number LIMIT %s)",
        [campaign_id, number, _MOST_DELETED_AT_ONCE],
    )
