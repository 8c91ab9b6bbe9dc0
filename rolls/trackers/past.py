"""Marks entries that are already in the log: as undone, or as secret once their tracker is."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from django.db import close_old_connections
from django.db.models import Q, QuerySet

from rolls.campaigns.models import Campaign
from rolls.log import reading, writer
from rolls.log.ledger import Ledger
from rolls.models import Roll, forget_blocks
from rolls.trackers import records
from rolls.trackers.board import State
from rolls.trackers.steps import entry_that_made

# One commit marks no more than this, which takes a few milliseconds.
ENTRIES_AT_ONCE = 64
CHANGES_AT_ONCE = 200
BYTES_AT_ONCE = 200_000


class Marked(NamedTuple):
    """An entry with its new snapshot, sealed and ready to store."""

    roll: Roll
    players_notice: bool


def marked(roll: Roll, data: dict[str, Any]) -> Marked:
    """It leaves `roll` as it was read, since a commit may be run again."""
    changed = copy(roll)
    changed.data, changed.secret = data, roll.secret or records.is_all_secret(data)
    changed.seal()
    return Marked(changed, not roll.secret and records.for_players(data) != records.for_players(roll.data))


def store(entries: Sequence[Marked], ledger: Ledger) -> None:
    if not entries:
        return
    for roll, players_notice in entries:
        ledger.edit(Roll, roll.pk, data=roll.stored_data, brief=roll.stored_brief, secret=roll.secret)
        ledger.edit(Roll, roll.pk, open_words=roll.open_words, gm_words=roll.gm_words)
        ledger.count_as_amended(roll.pk, openly=players_notice)
    ledger.save()  # later calls of this commit check whether these have been amended
    forget_blocks(ledger.campaign_id, (entry.roll.number for entry in entries))


def amended_since_read(rolls: Collection[Roll]) -> set[int]:
    """The ids of those that have been amended or deleted."""
    now = set(Roll.objects.filter(pk__in=[roll.pk for roll in rolls]).values_list("pk", "amendment"))
    return {roll.pk for roll in rolls if (roll.pk, roll.amendment) not in now}


class Hiding:
    """Hides what the log has said of trackers that one call makes secret.

    A long past is hidden first, a little in each commit, while the trackers are still open. The commit that makes them
    secret hides the rest. So the log never shows a secret tracker, and a crash can only leave too much hidden.
    """

    def __init__(self) -> None:
        self._hidden_up_to: dict[int, int] = {}  # an entry's number, by the tracker's serial

    def hide_gradually(self, campaign_id: int, trackers: Collection[State]) -> None:
        """Call it outside the writer, and outside any transaction."""
        if not trackers:
            return
        serials = {tracker.serial for tracker in trackers}
        last = Campaign.objects.values_list("last_number", flat=True).get(pk=campaign_id)
        entries = _entries(campaign_id).filter(_may_mention(trackers))
        numbers = range(self._first_to_hide(trackers), last + 1)
        for rolls in reading.with_large_rolls_apart(entries, numbers):
            while rolls:
                passed_over: set[int] = set()
                for batch in _batches(_hidden(rolls, serials)):
                    close_old_connections()  # the writer may need the pool's last one
                    passed_over |= writer.submit(campaign_id, partial(_store_unless_amended, batch)).result()
                rolls = list(entries.filter(pk__in=passed_over))
        self._hidden_up_to |= dict.fromkeys(serials, last)

    def hide_the_rest(self, trackers: Collection[State], ledger: Ledger) -> bool:
        """Does nothing and returns False if there is too much left for one commit."""
        if not trackers:
            return True
        ledger.save()  # earlier calls of this commit are among the entries
        entries = _entries(ledger.campaign_id).filter(number__gte=self._first_to_hide(trackers)).order_by("number")
        rolls = reading.for_a_list(entries[: ENTRIES_AT_ONCE + 1])
        if len(rolls) > ENTRIES_AT_ONCE or any(roll.brief for roll in rolls):
            return False
        if sum(len(roll.data.get("changes", ())) for roll in rolls) > CHANGES_AT_ONCE:
            return False
        store(list(_hidden(rolls, {tracker.serial for tracker in trackers})), ledger)
        return True

    def _first_to_hide(self, trackers: Collection[State]) -> int:
        return min(self._hidden_up_to.get(it.serial, entry_that_made(it) - 1) for it in trackers) + 1


def _entries(campaign_id: int) -> QuerySet[Roll]:
    return Roll.objects.filter(campaign_id=campaign_id, kind=Roll.Kind.TRACK)


def _may_mention(trackers: Collection[State]) -> Q:
    """The entry that ends a fight has a change for each combatant, though its words name none of them."""
    words = [records.FIGHT_IS_OVER, *(tracker.name for tracker in trackers)]
    return Q(*(Q(open_words__contains=it.casefold()) for it in words), _connector=Q.OR)


def _hidden(rolls: Iterable[Roll], serials: Collection[int]) -> Iterator[Marked]:
    for roll in rolls:
        if "changes" in roll.data and (data := records.hide(roll.data, serials)) != roll.data:
            yield marked(roll, data)


def _batches(entries: Iterable[Marked]) -> Iterator[list[Marked]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += len(entry.roll.stored_data)
        if len(batch) == ENTRIES_AT_ONCE or size > BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store_unless_amended(entries: Sequence[Marked], ledger: Ledger) -> set[int]:
    """Returns the ids of those that must be read again."""
    amended = amended_since_read([entry.roll for entry in entries])
    store([entry for entry in entries if entry.roll.pk not in amended], ledger)
    return amended
