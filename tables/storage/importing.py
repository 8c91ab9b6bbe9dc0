"""Imports tables. An import is planned, so that it can be shown, and then written whole or not at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rolls.core.errors import Conflict, Refusal
from rolls.core.text import shorten
from rolls.log.pacing import paced
from tables.engine.checks import check
from tables.engine.compiled import Compiled
from tables.engine.links import Graph
from tables.engine.table import Table
from tables.formats import Found
from tables.formats.results import DETAILS
from tables.models import RandomTable
from tables.storage.locking import make_change, tables_stamp, write_if_current
from tables.storage.writing import TableWrites, require_valid_fields

Progress = Callable[[int, int], None]  # how many are done, and how many there are

# What the preview says when a replacement turns one of these on, and when it turns it off.
_WARNINGS = {
    "players_may_use": (
        "It is private now. Replacing it lets players see and use it.",
        "Players may use it now. Replacing it makes it private.",
    ),
    "no_repeats": (
        "Replacing it makes it a deck, whose drawn rows stay out until it is reshuffled.",
        "It is a deck now. Replacing it lets its rows repeat.",
    ),
}


class Existing(StrEnum):
    """What to do with a table whose id the campaign already uses."""

    REFUSE = "refuse"
    SKIP = "skip"
    REPLACE = "replace"


@dataclass
class Planned:
    table: Table
    record: RandomTable  # ready to be written
    exists: bool
    problems: list[str]
    page: int | None  # where it starts, in a PDF
    blocker: str | None = None  # the problem that stops the import, if it has one


def _compiled(table: Table) -> Compiled:
    try:
        return Compiled(table)
    except Refusal as refusal:
        raise Refusal(f"{table.id}: {refusal}", "Nothing was imported.") from refusal


class ImportPlan:
    """Made without the campaign's lock, so that rolls go on while a large import is checked."""

    def __init__(
        self, campaign_id: int, found: Sequence[Found], existing: Existing, progress: Progress | None = None
    ) -> None:
        self._campaign_id, self._found, self._existing = campaign_id, found, existing
        self._compiled = [_compiled(each.table) for each in found]
        self._stamp = tables_stamp(campaign_id)
        self.tables = self._plan(progress)

    def apply(self, *, by: str) -> None:
        if not write_if_current(self._campaign_id, self._stamp, self._writes(by)):
            make_change(self._campaign_id, lambda: self._planned_again(by))

    @property
    def records_to_write(self) -> list[RandomTable]:
        return [planned.record for planned in self.tables if self._is_written(planned)]

    def _planned_again(self, by: str) -> TableWrites:
        self.tables = self._plan(None)
        return self._writes(by)

    def _writes(self, by: str) -> TableWrites:
        self._require_sound()
        return TableWrites(self._campaign_id, self.records_to_write, by)

    def _is_written(self, planned: Planned) -> bool:
        return not (planned.exists and self._existing is Existing.SKIP)

    def _require_sound(self) -> None:
        if self._existing is Existing.REFUSE and (taken := [p.table.id for p in self.tables if p.exists]):
            raise Conflict(
                f"The campaign already has: {shorten(', '.join(taken), 500)}.",
                "Nothing was imported. Choose to replace or to skip them (--replace or --skip; over REST, 'existing').",
            )
        for planned in self.tables:
            if planned.blocker:
                raise Refusal(f"{planned.table.id}: {planned.blocker}", "Nothing was imported.")

    def _plan(self, progress: Progress | None) -> list[Planned]:
        own = RandomTable.objects.of_campaign(self._campaign_id).without_text().in_bulk().values()
        stored = {record.slug: record for record in own}
        builtin = RandomTable.objects.builtin().links()
        plans = [
            self._planned(found, table, stored.get(table.table.id), table.table.id in builtin)
            for found, table in zip(self._found, self._compiled, strict=True)
        ]
        after = (*own, *(planned.record for planned in plans if self._is_written(planned)))
        graph = Graph(builtin | {new.slug: new.links for new in after})
        # Checking dice is many tiny calls to NumPy, each of which takes the interpreter's lock back before a roll can.
        for done, (planned, table) in enumerate(paced(zip(plans, self._compiled, strict=True)), 1):
            for problem in check(table, graph) if self._is_written(planned) else ():
                planned.problems.append(problem.message)
                if problem.blocks_save:
                    planned.blocker = problem.message
            if progress:
                progress(done, len(plans))
        return plans

    def _planned(self, found: Found, table: Compiled, stored: RandomTable | None, hides_builtin: bool) -> Planned:
        record = RandomTable(campaign_id=self._campaign_id, version=1)
        record.fill_from(found.table)
        record.genre = record.genre.lower()
        problems = list(found.notes)
        if stored:
            record.pk, record.version = stored.pk, stored.version + 1
            for name in set(DETAILS).difference(found.stated):  # a file that is silent on a detail does not erase it
                setattr(record, name, getattr(stored, name))
            for name, (turned_on, turned_off) in _WARNINGS.items():
                if getattr(record, name) != getattr(stored, name):
                    problems.append(turned_on if getattr(record, name) else turned_off)
        elif hides_builtin:
            problems.append(f"In this campaign it will hide the built-in table {record.slug}.")
        record.derive_fields(table)
        try:
            require_valid_fields(record)
        except Refusal as refusal:
            raise Refusal(f"{record.slug}: {refusal}", "Nothing was imported.") from refusal
        return Planned(found.table, record, stored is not None, problems, found.page)
