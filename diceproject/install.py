"""Gets an install ready for any command: Django, the schema, the built-in tables and the first campaign."""

import atexit
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, connection, connections, transaction
from django.db.models.signals import pre_migrate

from diceproject.backup import contents, schema
from diceproject.backup.files import make_safety_copy
from diceproject.configuration import locked_data_dir
from diceproject.loading import without_garbage_collection
from rolls.core.errors import SetupError

_SETUP_LOCK = int.from_bytes(b"rollbook")  # any number that PostgreSQL's other users will not pick


@without_garbage_collection()
def load_django() -> None:
    # An editor may start `rollbook stdio` in another project's environment, so any other value is replaced.
    os.environ["DJANGO_SETTINGS_MODULE"] = "diceproject.settings"
    django.setup()
    pre_migrate.connect(_copy_before_migrating, sender=apps.get_app_config("campaigns"))
    atexit.register(connections.close_all)  # SQLite merges its -wal file when the last connection closes


def prepare() -> None:
    """It is safe for several processes, on one machine or many, to call this at once."""
    load_django()
    with setting_up():
        if not schema.own_tables():
            schema.create()
        elif schema.has_migrations_to_run():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        add_first_data()


def prepare_if_new() -> None:
    """Leaves an earlier release's database as it is, so that it can be saved before an upgrade or after a bad one."""
    with setting_up():
        is_new = not contents.has_been_prepared()
    if is_new:
        prepare()


@contextmanager
def setting_up() -> Iterator[None]:
    """Keeps any other Rollbook from starting, and refuses another program's database."""
    with using_database(), locked_data_dir(), _database_lock():
        _claim_database()
        yield


@contextmanager
def using_database() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        cause = str(error).partition("\n")[0]
        raise SetupError(f"Cannot use the database: {cause}.", _hint(error)) from error
    finally:
        connection.close()


def _hint(error: DatabaseError) -> str:
    if getattr(error.__cause__, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"Move {connection.settings_dict['NAME']} away, with its -wal and -shm files, and restore a backup."
    return "Check DATABASE_URL and ROLLBOOK_DATA_DIR."


def add_first_data() -> None:
    from rolls.campaigns.services import ensure_first_campaigns
    from tables.builtin import sync_builtin_tables

    with transaction.atomic():
        ensure_first_campaigns()
        sync_builtin_tables()


@contextmanager
def _database_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SET lock_timeout = 0")  # another instance may be in a long migration
        cursor.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])
            cursor.execute("RESET lock_timeout")


def _claim_database() -> None:
    names = connection.introspection.table_names()
    if names and not any(name.startswith("rollbook_") for name in names):
        raise SetupError(
            f"The database {connection.settings_dict['NAME']} holds another program's tables, so it was left alone.",
            "Unset DATABASE_URL, or point it at an empty database.",
        )
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA journal_mode=WAL")
        if not names:
            # Django's own tables come first, so without a mark an interrupted first start would look foreign.
            cursor.execute(f"CREATE TABLE {schema.MARK} (id integer)")


def _copy_before_migrating(plan: list[object], **_: object) -> None:
    if plan and contents.has_been_prepared():
        make_safety_copy("migration")
