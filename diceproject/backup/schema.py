"""The models as they stood after some set of migrations, and the way from there to today's."""

from collections.abc import Iterable
from pkgutil import iter_modules

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

MARK = "rollbook_mark"  # an empty table, which shows that a database is Rollbook's before it has any other

MigrationName = tuple[str, str]
Models = dict[str, type[Model]]  # by table


def own_tables() -> list[str]:
    """Goes by the names' prefixes, so that it also finds the tables of an earlier or a later release."""
    prefixes = tuple({model._meta.db_table.partition("_")[0] + "_" for model in apps.get_models()})
    return [name for name in connection.introspection.table_names() if name.startswith(prefixes) and name != MARK]


def first_unknown(migrations: Iterable[MigrationName]) -> str | None:
    known = _known_migrations()
    return next((".".join(name) for name in migrations if name not in known), None)


def _known_migrations() -> set[MigrationName]:
    on_disk = MigrationLoader(None).disk_migrations
    return {*on_disk, *((app, name) for migration in on_disk.values() for app, name in migration.replaces)}


def applied_migrations() -> list[MigrationName]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def has_migrations_to_run() -> bool:
    """Goes by the files' names. Every start asks, and Django's own check would import each migration."""
    folders = {app.label: f"{app.path}/migrations" for app in apps.get_app_configs()}
    on_disk = {(label, module.name) for label, folder in folders.items() for module in iter_modules([folder])}
    return not on_disk.issubset(applied_migrations())


def applied_models() -> Models:
    loader = MigrationLoader(connection)
    return _models(loader.project_state([name for name in loader.graph.nodes if name in loader.applied_migrations]))


def create() -> None:
    """Gives an empty database today's tables, all or none."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        rebuild_at(sorted(_known_migrations()))
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def rebuild_at(migrations: Iterable[MigrationName]) -> Models:
    """Replaces every table with an empty one, as these migrations leave it.

    Running the migrations would take seconds, since many of them alter the same few tables.
    """
    with connection.schema_editor() as editor:
        for table in own_tables():
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    recorder = MigrationRecorder(connection)
    for name in migrations:
        recorder.record_applied(*name)
    models = applied_models()
    with connection.schema_editor() as editor:
        for model in models.values():
            if not model._meta.auto_created:  # a many-to-many table is made with the model that has the field
                editor.create_model(model)
    return models


def migrate_forward() -> None:
    executor = MigrationExecutor(connection, _settle_constraints)
    targets = executor.loader.graph.leaf_nodes()
    if plan := executor.migration_plan(targets):
        executor.migrate(targets, plan)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def _settle_constraints(action: str, *_: object) -> None:
    """These migrations share a transaction, and PostgreSQL alters no table that has checks outstanding."""
    if action == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def _models(state: ProjectState) -> Models:
    stored = (model for model in state.apps.get_models(include_auto_created=True) if not model._meta.proxy)
    return {model._meta.db_table: model for model in stored if model._meta.managed}
