"""Large writes that keep the database's lock only briefly. On SQLite every campaign's rolls wait for that lock.

The ORM's bulk methods spend most of their time turning records into parameters, and would do that under the lock.
"""

from collections.abc import Iterable, Iterator, Sequence
from time import sleep
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

T = TypeVar("T")

STEP_BYTES = 1_000_000  # a few milliseconds of writing
ROW_BYTES = 1_000  # however short a row is, writing it takes about as long as this much text
REST_SECONDS = 0.005


def in_steps(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """Takes items with their sizes in bytes, and groups them for one short transaction each.

    It rests between the groups, so that waiting rolls get the lock.
    """
    step: list[T] = []
    step_size = 0
    for item, size in sized:
        if step and step_size + size > STEP_BYTES:
            yield step
            sleep(REST_SECONDS)
            step, step_size = [], 0
        step.append(item)
        step_size += size + ROW_BYTES
    if step:
        yield step


def insert_values(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], *, skip_duplicates: bool = False
) -> None:
    """The values must be as the database takes them, as numbers and text already are."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({', '.join('%s' for _ in columns)})"
    _execute_many(f"{statement} ON CONFLICT DO NOTHING" if skip_duplicates else statement, rows)


def delete_ids(model: type[Model], ids: Sequence[int]) -> None:
    """Unlike `pk__in`, it takes any number of ids. Nothing may refer to these rows."""
    _execute_many(f"DELETE FROM {model._meta.db_table} WHERE id = %s", [(pk,) for pk in ids])


class Rows:
    """Records that have been turned into parameters, so that little is left to do under the lock."""

    def __init__(self, model: type[Model], records: Sequence[Model], names: Sequence[str] = ()) -> None:
        """With no `names`, it writes every field but the id."""
        fields = [it for it in model._meta.concrete_fields if (it.name in names if names else not it.primary_key)]
        self._model = model
        self._columns = [str(field.column) for field in fields]
        self._ids = [record.pk for record in records]
        self._values = [
            [field.get_db_prep_save(getattr(record, field.attname), connection) for field in fields]
            for record in records
        ]

    def insert(self) -> None:
        insert_values(self._model, self._columns, self._values)

    def update(self) -> None:
        assignments = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in self._columns)
        rows = [[*values, pk] for values, pk in zip(self._values, self._ids, strict=True)]
        _execute_many(f"UPDATE {self._model._meta.db_table} SET {assignments} WHERE id = %s", rows)


def _execute_many(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(statement, rows)
