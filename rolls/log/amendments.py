"""Changes to what is said about a stored roll. Each is numbered, so that open pages draw that card again."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import QuerySet

from rolls.campaigns.models import Campaign
from rolls.core.errors import Conflict, NotFound, Refusal
from rolls.log import queries
from rolls.log.ledger import Ledger
from rolls.log.pacing import paced
from rolls.models import Roll, forget_blocks
from rolls.trackers import past, records

AMENDABLE = ("label", "note", "session", "secret", "void_reason")
_STORED = ("label", "note", "session_id", "secret", "void_reason", "void_undone", "open_words", "gm_words")


class _Draft(NamedTuple):
    before: Roll
    after: Roll

    @property
    def players_notice(self) -> bool:
        before, after = (() if it.secret else (it.label, it.session_id, it.void_reason) for it in self)
        return before != after


def amend(roll: Roll, **changes: object) -> Roll:
    """Changes what is said about a roll, never its dice, and lets live pages know.

    Any number of entries may show a roll that is to be hidden. They are hidden first, each in a transaction of its own,
    so the one that hides the roll has only the newest left. A crash can only leave too much hidden.
    """
    hidden_up_to = 0
    if changes.get("secret") and not connection.in_atomic_block:
        hidden_up_to = Campaign.objects.values_list("last_number", flat=True).get(pk=roll.campaign_id)
        _hide_what_shows(roll, sources_after=0)
    draft = _draft(roll.pk, changes)  # for a large roll this is slow, so it comes before the lock
    if all(getattr(draft.before, name) == value for name, value in changes.items()):
        return draft.before
    with _locked(roll.campaign_id) as ledger:
        if past.amended_since_read([draft.before]):
            draft = _draft(roll.pk, changes)
        _store(draft, ledger)
        if draft.after.secret and not draft.before.secret:
            _hide_what_shows(draft.after, sources_after=hidden_up_to)
    draft.after.refresh_from_db(fields=["amendment", "open_amendment"])
    return draft.after


@contextmanager
def _locked(campaign_id: int) -> Iterator[Ledger]:
    """Save the ledger before opening another, since each numbers amendments on from what it finds stored."""
    with transaction.atomic():
        yield Ledger.open_all([campaign_id], wait=True)[campaign_id]


def _draft(pk: int, changes: Mapping[str, object]) -> _Draft:
    if not (before := Roll.objects.filter(pk=pk).first()):
        raise NotFound("That roll has been deleted.")
    if changes.get("void_reason") and before.kind == Roll.Kind.TRACK:
        raise Refusal("Voiding would leave the trackers as they are.", "Undo the change from its card instead.")
    after = copy(before)
    for name in changes.keys() & AMENDABLE:
        setattr(after, name, changes[name])
    after.void_undone = (before.void_undone or bool(before.void_reason)) and not after.void_reason
    after.find_words()
    return _Draft(before, after)


def _store(draft: _Draft, ledger: Ledger) -> None:
    before, after = draft
    if before.secret and not after.secret:
        _require_earlier_roll_open(after)
    ledger.edit(Roll, after.pk, **{name: getattr(after, name) for name in _STORED})
    ledger.count_as_amended(after.pk, openly=draft.players_notice)
    if before.secret != after.secret:
        for pk in _cards_that_point_at(after):
            ledger.count_as_amended(pk, openly=True)
    ledger.save()
    forget_blocks(after.campaign_id, [after.number])


def _require_earlier_roll_open(roll: Roll) -> None:
    if roll.follows and Roll.objects.filter(campaign_id=roll.campaign_id, number=roll.follows, secret=True).exists():
        cause = f"#{roll.number} would give away #{roll.follows}, which it follows and which is secret."
        raise Conflict(cause, f"Reveal #{roll.follows} first.")


def _open_rolls(campaign_id: int) -> QuerySet[Roll]:
    return Roll.objects.filter(campaign_id=campaign_id, secret=False).order_by("number")


def _cards_that_point_at(roll: Roll) -> list[int]:
    """The ids of the roll that it follows, and of the next roll that follows the same one."""
    if not roll.follows:
        return []
    ids = _open_rolls(roll.campaign_id).values_list("pk", flat=True)
    return [*ids.filter(number=roll.follows), *ids.filter(follows=roll.follows, number__gt=roll.number)[:1]]


def _hide_what_shows(roll: Roll, *, sources_after: int) -> None:
    """Hides the rerolls of a roll, which show its dice, and its mentions in the changes of trackers after a number."""
    followers = _open_rolls(roll.campaign_id).filter(follows=roll.number)
    for pk in _ids_in_turn(followers):
        if follower := followers.filter(pk=pk).only("campaign_id", "number").first():
            amend(follower, secret=True)
    citing = queries.citing(roll.campaign_id, roll.number).filter(number__gt=sources_after)
    for pk in _ids_in_turn(citing):
        with _locked(roll.campaign_id) as ledger:
            entry = Roll.objects.filter(pk=pk).first()
            if entry and "changes" in entry.data:
                data = records.hide_source(entry.data, roll.number)
                if data != entry.data:
                    past.store([past.marked(entry, data)], ledger)


def _ids_in_turn(rolls: QuerySet[Roll]) -> Iterable[int]:
    """Between transactions, it leaves time for other people's rolls."""
    ids = list(rolls.values_list("pk", flat=True))
    return ids if connection.in_atomic_block else paced(ids)
