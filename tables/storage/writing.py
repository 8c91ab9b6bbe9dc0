"""Writes a campaign's tables, for a save, an import or a rename, and gives each a new version."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from rolls.campaigns.services import refusal_of
from tables.models import RandomTable, TableVersion
from tables.storage import pools
from tables.storage.bulk import Rows, in_steps

# One statement serves thousands of tables. An earlier change that had the same time has its versions already.
_ADD_VERSIONS = """
    INSERT INTO rollbook_table_version (table_id, number, saved_by, saved_at, "values")
    SELECT id, version, %s, updated_at, '{}' FROM rollbook_table WHERE campaign_id = %s AND updated_at = %s
    ON CONFLICT DO NOTHING
"""


def require_valid_fields(record: RandomTable) -> None:
    try:
        record.clean_fields(exclude=["campaign"])
    except ValidationError as error:
        raise refusal_of(error) from error


class TableWrites:
    """Made without the campaign's lock, from records that have their new version numbers. Only `write` needs it."""

    def __init__(self, campaign_id: int, records: Sequence[RandomTable], by: str, fields: Sequence[str] = ()) -> None:
        """`fields` are those that change in the tables that exist already. With none, all of them do."""
        self._campaign_id, self._by, self._now = campaign_id, by, timezone.now()
        for record in records:
            record.updated_at = self._now
        self._new = [record for record in records if not record.pk]
        existing = [record for record in records if record.pk]
        self._inserts, self._updates = Rows(RandomTable, self._new), Rows(RandomTable, existing, fields)
        _fill_newest_versions([record.pk for record in existing])

    def write(self) -> None:
        self._updates.update()
        self._inserts.insert()
        with connection.cursor() as cursor:
            now = connection.ops.adapt_datetimefield_value(self._now)
            cursor.execute(_ADD_VERSIONS, [self._by, self._campaign_id, now])
        if self._new:
            written = RandomTable.objects.of_campaign(self._campaign_id).filter(updated_at=self._now)
            ids = dict(written.order_by().values_list("slug", "pk"))
            for record in self._new:
                record.pk = ids[record.slug]
            pools.inherit(self._new, self._campaign_id)


def _fill_newest_versions(table_ids: list[int]) -> None:
    """Copies each table into its newest version, before it is overwritten.

    That changes nothing that anyone sees, so it is done in steps, and does no harm if the change is then refused.
    """
    tables = RandomTable.objects.filter(pk__in=table_ids, versions__number=F("version")).defer("words")
    versions = [
        (TableVersion(pk=table.version_id, values=table.edited_values()), len(table.text))
        for table in tables.annotate(version_id=F("versions__pk"))
    ]
    for step in in_steps(versions):
        rows = Rows(TableVersion, step, ["values"])
        with transaction.atomic():
            rows.update()
