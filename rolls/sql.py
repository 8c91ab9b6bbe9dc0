"""Lets one written-out statement serve many calls, where the ORM would cost more than the rest of each call."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.db.backends.utils import CursorWrapper

K = TypeVar("K", bound=NamedTuple)

_POSTGRESQL_TYPES = {int: "bigint", str: "text", bool: "boolean"}


def prepared_cursor() -> CursorWrapper:
    """A cursor for statements that are made again and again, word for word. The database plans each only once."""
    cursor: CursorWrapper = getattr(connection, "prepared_cursor", connection.cursor)()  # SQLite's always does so
    return cursor


def find_each(keys: Collection[K], columns: str, tables: str, condition: str) -> dict[K, Sequence[Any]]:
    """Selects `columns` for each key that has a row. The condition has the key's fields as those of `wanted`.

    Both forms of the statement make the database start from the keys, however small it takes the tables to be.
    """
    listed = list(keys)
    with prepared_cursor() as cursor:
        if cursor.db.vendor == "postgresql":
            rows, parameters = _as_arrays(listed)
            found = f"found.* FROM wanted, LATERAL (SELECT {columns} FROM {tables} WHERE {condition} LIMIT 1) AS found"
        else:
            rows, parameters = _as_values(listed)
            found = f"{columns} FROM wanted CROSS JOIN {tables} WHERE {condition}"
        names = ", ".join(listed[0]._fields)
        cursor.execute(f"WITH wanted ({names}, place) AS ({rows}) SELECT wanted.place, {found}", parameters)
        return {listed[row[0] - 1]: row[1:] for row in cursor.fetchall()}


def _as_arrays(keys: Sequence[K]) -> tuple[str, list[Any]]:
    """The statement is the same for any number of keys, so PostgreSQL need plan it only once."""
    arrays = ", ".join(f"%s::{_POSTGRESQL_TYPES[type(part)]}[]" for part in keys[0])
    return f"SELECT * FROM unnest({arrays}) WITH ORDINALITY", [list(column) for column in zip(*keys, strict=True)]


def _as_values(keys: Sequence[K]) -> tuple[str, list[Any]]:
    row = f"({'%s, ' * len(keys[0])}%s)"
    parameters = [part for place, key in enumerate(keys, 1) for part in (*key, place)]
    return f"VALUES {', '.join([row] * len(keys))}", parameters
