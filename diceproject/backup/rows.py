"""Rows in and out of one table, exactly as they are stored: no `save`, signal or `auto_now` touches them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db import connection, connections, models
from django.db.models import Model
from django.db.models.functions import Cast

from diceproject.backup.archive import Row

CHUNK = 50  # rows in memory at once; a table or a roll can have a megabyte

_SAME_IN_JSON = (models.BooleanField, models.CharField, models.FloatField, models.IntegerField, models.TextField)


def fields_by_column(model: type[Model]) -> dict[str, models.Field[Any, Any]]:
    return {str(field.column): field for field in model._meta.local_fields if field.concrete}


def read(model: type[Model]) -> Iterator[tuple[Any, ...]]:
    # JSON travels as its text, which is quicker, and keeps JSON's null apart from SQL's.
    values = (
        Cast(field.name, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in fields_by_column(model).values()
    )
    return model._base_manager.order_by("pk").values_list(*values).iterator(CHUNK)


def replace(model: type[Model], columns: list[str], rows: Iterable[Row]) -> None:
    quote = connection.ops.quote_name
    table, names = quote(model._meta.db_table), ", ".join(map(quote, columns))
    fields = fields_by_column(model)
    stored = map(_converter([fields[column] for column in columns]), rows)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"DELETE FROM {table}")  # a migration may have made rows
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in stored:
                    copy.write_row(row)
            cursor.execute(f"ANALYZE {table}")
        else:
            # Django's own executemany would keep every row in memory.
            marks = ", ".join("?" * len(columns))
            connection.connection.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", stored)


def _converter(fields: list[models.Field[Any, Any]]) -> Callable[[Row], Row]:
    database = connections[connection.alias]  # looked up once, since `connection` does so at every use
    kinds = (field.target_field if isinstance(field, models.ForeignKey) else field for field in fields)
    written_as_text = [
        (place, field) for place, field in enumerate(kinds) if not isinstance(field, (*_SAME_IN_JSON, models.JSONField))
    ]

    def convert(row: Row) -> Row:
        for place, field in written_as_text:
            row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
        return row

    return convert


def last_id(model: type[Model]) -> int:
    if not model._meta.auto_field:
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _sequence(model))
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        given_out = cursor.fetchone()[0]
    return int(max(given_out or 0, model._base_manager.aggregate(top=models.Max("pk"))["top"] or 0))


def set_last_id(model: type[Model], value: int) -> None:
    if not value:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence(model), value])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, value])


def _sequence(model: type[Model]) -> list[str]:
    return [connection.ops.quote_name(model._meta.db_table), str(model._meta.pk.column)]
