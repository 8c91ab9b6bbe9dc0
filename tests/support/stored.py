"""What the database holds, so that a test can see what a call changed, put it back, or start afresh."""

from functools import cache

from django.apps import apps
from django.db import connection, transaction

_BUILT_IN = {"auth_permission", "django_content_type"}
_BUILT_IN_ROWS_LEFT_OUT = {"rollbook_table": "rollbook_table WHERE campaign_id IS NOT NULL"}
_BOOKKEEPING = {"rollbook_counter", "rollbook_submission", "rollbook_tally"}  # a call that only reads may write these


def delete_all_but_the_built_in_data():
    """Needs a transaction, in which references are checked only at the end."""
    _run_together([f"DELETE FROM {_own_rows(table)}" for table in _tables()])


class Stored:
    def __init__(self):
        self._tables = [table for table in _tables() if table not in _BOOKKEEPING]
        self._start = self._read()

    def changes(self):
        """The names of the tables that have changed."""
        return {table for table, rows in self._read().items() if rows != self._start[table]}

    def undo(self):
        """Returns the rows that had been added, changed or deleted, as (table, fields)."""
        now = self._read()
        changed = {table: rows for table in now if (rows := now[table] ^ self._start[table])}
        if changed:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("DELETE FROM rollbook_tally")
                for table in changed:
                    marks = ", ".join(["%s"] * len(_columns(table)))
                    cursor.execute(f"DELETE FROM {_own_rows(table)}")
                    cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", list(self._start[table]))
        return [(table, dict(zip(_columns(table), row, strict=True))) for table in changed for row in changed[table]]

    def _read(self):
        results = _run_together([f"SELECT * FROM {_own_rows(table)}" for table in self._tables])
        return dict(zip(self._tables, map(set, results), strict=True))


@cache
def _tables():
    of_models = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    return sorted(of_models.intersection(connection.introspection.table_names()) - _BUILT_IN)


@cache
def _columns(table):
    with connection.cursor() as cursor:
        return [column.name for column in connection.introspection.get_table_description(cursor, table)]


def _own_rows(table):
    return _BUILT_IN_ROWS_LEFT_OUT.get(table, table)


def _run_together(statements):
    """Returns each statement's rows. PostgreSQL is sent them all at once, since round trips are most of the cost."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            return [cursor.execute(statement).fetchall() for statement in statements]
        cursor.execute("; ".join(statements))
        return [result.fetchall() if result.rownumber is not None else [] for result in cursor.results()]
