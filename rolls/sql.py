"""Lets one written-out statement serve many calls, where the ORM would cost more than the rest of each call."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.db.backends.utils import CursorWrapper

K = TypeVar("K", bound=NamedTuple)


def prepared_cursor() -> CursorWrapper:
    """A cursor for statements that are made again and again, word for word. The database plans each only once."""
    cursor: CursorWrapper = getattr(connection, "prepared_cursor", connection.cursor)()  # SQLite's always does so
    return cursor


def values(rows: Collection[Sequence[Any]]) -> tuple[str, list[Any]]:
    """A VALUES list and its parameters. There must be at least one row."""
    placeholders = f"({', '.join('%s' for _ in next(iter(rows)))})"
    return f"VALUES {', '.join([placeholders] * len(rows))}", [value for row in rows for value in row]


def table(name: str, columns: Sequence[str], rows: Collection[Sequence[Any]]) -> tuple[str, list[Any]]:
    """A WITH clause that gives the rows a name, and its parameters."""
    listed, parameters = values(rows)
    return f"WITH {name} ({', '.join(columns)}) AS ({listed})", parameters


def find_each(keys: Collection[K], columns: str, source: str) -> dict[K, Sequence[Any]]:
    """Selects `columns` for each key that has a row. `source` runs from FROM on, and has the keys as `wanted`.

    Join `wanted` with CROSS JOIN, which makes SQLite start from the keys.
    """
    listed = list(keys)
    wanted, parameters = table("wanted", ["place", *listed[0]._fields], [(at, *key) for at, key in enumerate(listed)])
    with connection.cursor() as cursor:
        cursor.execute(f"{wanted} SELECT wanted.place, {columns} {source}", parameters)
        return {listed[row[0]]: row[1:] for row in cursor.fetchall()}
