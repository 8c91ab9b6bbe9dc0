"""Changing a campaign's tables. Every save is checked, and kept as a version."""

from contextlib import suppress
from itertools import count

from django.utils import timezone

from rolls.campaigns.services import save_checked
from rolls.core.errors import Conflict, Refusal
from rolls.core.limits import MAX_ID_LENGTH, MAX_LABEL_LENGTH
from rolls.core.text import shorten
from tables.engine.checks import check
from tables.engine.compiled import Compiled
from tables.engine.entry_checks import Problem
from tables.engine.links import Graph, Links, links_of
from tables.engine.template import rename_references
from tables.models import RandomTable, TableVersion
from tables.storage import pools
from tables.storage.locking import changing_tables, make_change
from tables.storage.renaming import Rename


class StaleVersion(Conflict):
    """Someone else saved the table after the version that this edit started from."""


class IdTaken(Conflict):
    """Another of the campaign's tables has the id."""


def campaign_links(campaign_id: int) -> dict[str, Links]:
    return RandomTable.objects.builtin().links() | RandomTable.objects.of_campaign(campaign_id).links()


def problems_of(table: Compiled, campaign_id: int) -> list[Problem]:
    return check(table, Graph(campaign_links(campaign_id)))


def save(record: RandomTable, *, by: str, based_on: int | None = None, table: Compiled | None = None) -> list[Problem]:
    """Returns the problems that do not stop a save. With `based_on`, it never overwrites a newer version.

    `table` is the record's own, if it has been compiled already.
    """
    return _save(record, by, based_on, table, new_keys={})


def _save(
    record: RandomTable, by: str, based_on: int | None, table: Compiled | None, new_keys: dict[str, str]
) -> list[Problem]:
    campaign_id = _campaign_of(record)
    record.slug, record.genre = record.slug.strip().lower(), record.genre.strip().lower()
    compiled = table or record.compiled()
    record.derive_fields(compiled)
    return make_change(campaign_id, lambda: _Save(record, compiled, by, based_on, new_keys)).problems


class _Save:
    """A save that has been checked against the campaign's other tables, and has only to be written."""

    def __init__(
        self, record: RandomTable, table: Compiled, by: str, based_on: int | None, new_keys: dict[str, str]
    ) -> None:
        self._record, self._by, self._new_keys = record, by, new_keys
        self._campaign_id = campaign_id = _campaign_of(record)
        self._stored = stored = RandomTable.objects.filter(pk=record.pk).without_text().first() if record.pk else None
        if stored and based_on is not None and stored.version != based_on:
            raise StaleVersion(
                f"{stored.slug!r} is now at version {stored.version}, and this edit began at {based_on}.",
                "Read it again, and make the edit on the newer version.",
            )
        if stored and based_on is not None and stored.deleted_at and not record.deleted_at:
            raise StaleVersion(f"{stored.slug!r} has just been deleted.", "Bring it back in the admin first.")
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

    def write(self) -> None:
        record = self._record
        record.version = self._stored.version + 1 if self._stored else 1
        record.updated_at, record.deleted_at = timezone.now(), None
        save_checked(record)
        values = record.edited_values()
        TableVersion.objects.create(table=record, number=record.version, saved_by=self._by, values=values)
        if not self._stored:
            pools.inherit([record], self._campaign_id)
        if self._new_keys:
            pools.keep_drawn(record.pk, self._new_keys)
        if self._rename:
            self._rename.write()


def restore(version: TableVersion, *, by: str, based_on: int | None = None) -> list[Problem]:
    """Saves an earlier version as the newest, so the ones between are kept."""
    record = version.table
    for name, value in version.values.items():
        setattr(record, name, value)
    record.text = _with_current_ids(record)
    return save(record, by=by, based_on=based_on)


def bring_back(record: RandomTable, *, by: str) -> list[Problem]:
    """Puts a deleted table in use again."""
    old_text, record.text = record.text, _with_current_ids(record)
    new_keys = pools.new_keys(old_text, record.text) if record.text != old_text else {}
    return _save(record, by, record.version, None, new_keys)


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
    """`wanted`, with a number if the campaign or a built-in table has that id."""
    stem = wanted[: MAX_ID_LENGTH - 6]
    tables = RandomTable.objects.filter(slug__startswith=stem)
    taken = set((tables.of_campaign(campaign_id) | tables.builtin()).values_list("slug", flat=True))
    return next(slug for slug in (f"{stem}_{n}" if n > 1 else stem for n in count(1)) if slug not in taken)


def users_of(record: RandomTable) -> list[RandomTable]:
    """The campaign's tables that refer to this one, or compute ids that could be its own."""
    others = RandomTable.objects.of_campaign(_campaign_of(record)).exclude(pk=record.pk)
    return list(others.drawing_on(record.slug).without_text())


def delete(record: RandomTable) -> None:
    """It keeps its versions and pools, so that it can be brought back."""
    with changing_tables(_campaign_of(record)):
        RandomTable.objects.filter(pk=record.pk).update(deleted_at=timezone.now())


def _campaign_of(record: RandomTable) -> int:
    if record.campaign_id is None:
        raise Refusal(f"{record.slug!r} is built in.", "Save a table with the same id in the campaign to hide it.")
    return record.campaign_id


def _with_current_ids(record: RandomTable) -> str:
    """Its text, with each reference that finds nothing pointing at the table which last had that id, if one did."""
    own = RandomTable.objects.of_campaign(_campaign_of(record))
    in_use = (own | RandomTable.objects.builtin()).values_list("slug", flat=True)
    versions = TableVersion.objects.filter(table__in=own.exclude(pk=record.pk)).order_by("-saved_at")
    text = record.text
    for old_slug in set(links_of(record.compiled()).ids).difference(in_use):
        if new_slug := versions.filter(values__slug=old_slug).values_list("table__slug", flat=True).first():
            text = rename_references(text, old_slug, new_slug)
    return text
