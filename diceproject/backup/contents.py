"""Finds out whether a database holds anything to lose. It uses SQL, since the schema may be another release's."""

from django.db import connection

from diceproject.backup.schema import own_tables

# Rollbook fills these by itself.
_BOOKKEEPING = {
    *("auth_permission", "django_content_type", "django_migrations", "django_session"),
    *("oauth2_provider_application", "rollbook_counter", "rollbook_shared_secret"),
    *("rollbook_held_form", "rollbook_import_preview", "rollbook_submission", "rollbook_used_slug"),
}
# A first start adds rows to these tables. Each condition matches the other rows, which someone has made.
_BEYOND_A_FIRST_START = {
    "rollbook_campaign": "slug NOT IN ('main', 'guests')",
    "rollbook_game_session": "title <> 'Session 1' OR notes <> ''",
    "rollbook_invitation": "NOT makes_owner",
    "rollbook_key": "id > 1",
    "rollbook_table": "campaign_id IS NOT NULL",
}


def has_been_prepared() -> bool:
    return "rollbook_campaign" in own_tables() and _has_row("rollbook_campaign")


def holds_users_data() -> bool:
    tables = set(own_tables()) - _BOOKKEEPING
    return any(_has_row(table, _BEYOND_A_FIRST_START.get(table, "TRUE")) for table in tables)


def _has_row(table: str, condition: str = "TRUE") -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} WHERE {condition} LIMIT 1")
        return cursor.fetchone() is not None
