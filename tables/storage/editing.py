"""Changing a campaign's tables. Every save is checked, and kept as a version."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from django.db.models.functions import Length
from django.utils import timezone

from rolls.core.errors import Conflict, Refusal
from rolls.core.limits import MAX_ID_LENGTH, MAX_LABEL_LENGTH
from rolls.core.text import shorten
from tables.engine.checks import check
from tables.engine.compiled import Compiled
from tables.engine.entry_checks import Problem
from tables.engine.links import Graph, links_of
from tables.engine.template import rename_references
from tables.models import RandomTable, TableVersion
from tables.storage import pools
from tables.storage.bulk import in_steps
from tables.storage.locking import changing_tables, make_change
from tables.storage.renaming import Rename
from tables.storage.writing import TableWrites, require_valid_fields


class StaleVersion(Conflict):
    """Someone else saved the table after the version that this edit started from."""


class IdTaken(Conflict):
    """Another of the campaign's tables has the id."""


def problems_of(table: Compiled, campaign_id: int) -> list[Problem]:
    links = RandomTable.objects.builtin().links() | RandomTable.objects.of_campaign(campaign_id).links()
    return check(table, Graph(links))


def save(
    record: RandomTable,
    *,
    by: str,
    based_on: int | None = None,
    table: Compiled | None = None,
    new_keys: Mapping[str, str] | None = None,
) -> list[Problem]:
    """Returns the problems that do not stop a save. With `based_on`, it never overwrites a newer version.

    `table` is the record's own, if it has been compiled already. `new_keys` keeps rewritten rows drawn.
    """
    campaign_id, was_deleted = _campaign_of(record), bool(record.deleted_at)
    record.slug, record.genre = record.slug.strip().lower(), record.genre.strip().lower()
    compiled = table or record.compiled()
    record.derive_fields(compiled)
    require_valid_fields(record)

    def plan() -> _Save:
        stored = RandomTable.objects.filter(pk=record.pk).without_text().first() if record.pk else None
        if stored and based_on is not None:
            _require_unchanged(stored, based_on, was_deleted=was_deleted)
        return _Save(record, stored, compiled, by, new_keys or {})

    return make_change(campaign_id, plan).problems


def _require_unchanged(stored: RandomTable, based_on: int, *, was_deleted: bool) -> None:
    if stored.version != based_on:
        raise StaleVersion(
            f"{stored.slug!r} is now at version {stored.version}, and this edit began at {based_on}.",
            "Read it again, and make the edit on the newer version.",
        )
    if stored.deleted_at and not was_deleted:
        raise StaleVersion(f"{stored.slug!r} has just been deleted.", "Bring it back in the admin first.")


class _Save:
    """A save that has been checked against the campaign's other tables, and has only to be written."""

    def __init__(
        self, record: RandomTable, stored: RandomTable | None, table: Compiled, by: str, new_keys: Mapping[str, str]
    ) -> None:
        campaign_id = _campaign_of(record)
        others = RandomTable.objects.of_campaign(campaign_id).exclude(pk=record.pk).links()
        if record.slug in others:
            raise IdTaken(f"This campaign already has a table {record.slug!r}.", "Choose another id.")
        links = RandomTable.objects.builtin().links() | others
        self._rename, self.problems = None, []
        if stored and stored.slug != record.slug and not stored.deleted_at:
            self._rename = Rename(campaign_id, record, stored.slug, by)
            self._rename.apply_to(links)
            self.problems = self._rename.problems(links)
        self.problems += check(table, Graph(links))
        if blocking := next((problem for problem in self.problems if problem.blocks_save), None):
            raise Refusal(blocking.message, "Nothing was saved.")
        record.version = stored.version + 1 if stored else 1
        record.deleted_at = None
        self._new_keys = {record.pk: new_keys} if new_keys else {}
        self._writes = TableWrites(campaign_id, [record], by)

    def write(self) -> None:
        self._writes.write()
        pools.keep_drawn(self._new_keys)
        if self._rename:
            self._rename.write()


def restore(version: TableVersion, *, by: str, based_on: int | None = None) -> list[Problem]:
    """Saves an earlier version as the newest, so the ones between are kept."""
    record = version.table
    for name, value in version.saved_values().items():
        setattr(record, name, value)
    record.text = _with_current_ids(record)
    return save(record, by=by, based_on=based_on)


def bring_back(record: RandomTable, *, by: str) -> list[Problem]:
    """Puts a deleted table in use again."""
    old_text, record.text = record.text, _with_current_ids(record)
    new_keys = pools.new_keys(old_text, record.text) if record.text != old_text else {}
    return save(record, by=by, based_on=record.version, new_keys=new_keys)


def copy_into(campaign_id: int, original: RandomTable, *, by: str) -> RandomTable:
    """The copy keeps the id, so in that campaign it hides a built-in original."""
    record = RandomTable(campaign_id=campaign_id, **original.edited_values())
    save(record, by=by)
    return record


def duplicate(campaign_id: int, original: RandomTable, *, by: str) -> RandomTable:
    """A copy under an id of its own."""
    record = RandomTable(campaign_id=campaign_id, **original.edited_values())
    record.title = f"{shorten(original.title, MAX_LABEL_LENGTH - 10)} (copy)"
    while True:
        record.slug = free_id(campaign_id, f"{original.slug}_copy")
        with suppress(IdTaken):  # another copy has just taken it
            save(record, by=by)
            return record


def free_id(campaign_id: int, wanted: str) -> str:
    """Returns `wanted`, with a number added if the campaign or a built-in table has that id."""
    stem = wanted[: MAX_ID_LENGTH - 6]
    tables = RandomTable.objects.filter(slug__startswith=stem)
    taken = set((tables.of_campaign(campaign_id) | tables.builtin()).values_list("slug", flat=True))
    slug, number = stem, 1
    while slug in taken:
        number += 1
        slug = f"{stem}_{number}"
    return slug


def users_of(record: RandomTable) -> list[RandomTable]:
    """The campaign's tables that refer to this one, or compute ids that could be its own."""
    others = RandomTable.objects.of_campaign(_campaign_of(record)).exclude(pk=record.pk)
    return list(others.drawing_on(record.slug).without_text())


def delete(records: Sequence[RandomTable]) -> None:
    """They keep their versions and pools, so that they can be brought back."""
    for campaign_id in {_campaign_of(record) for record in records}:
        tables = RandomTable.objects.filter(campaign_id=campaign_id, pk__in=[record.pk for record in records])
        # SQLite writes a whole row again for a change to any part of it.
        for step in in_steps(list(tables.values_list("pk", Length("text")))):
            with changing_tables(campaign_id):
                RandomTable.objects.filter(pk__in=step).update(deleted_at=timezone.now())


def _campaign_of(record: RandomTable) -> int:
    if record.campaign_id is None:
        raise Refusal(f"{record.slug!r} is built in.", "Save a table with the same id in the campaign to hide it.")
    return record.campaign_id


def _with_current_ids(record: RandomTable) -> str:
    """The record's text, with its references to tables that were renamed since following them to their new ids."""
    own = RandomTable.objects.of_campaign(_campaign_of(record))
    in_use = (own | RandomTable.objects.builtin()).values_list("slug", flat=True)
    versions = TableVersion.objects.filter(table__in=own.exclude(pk=record.pk)).order_by("-saved_at")
    text = record.text
    for old_slug in set(links_of(record.compiled()).ids).difference(in_use):
        if new_slug := versions.filter(values__slug=old_slug).values_list("table__slug", flat=True).first():
            text = rename_references(text, old_slug, new_slug)
    return text
