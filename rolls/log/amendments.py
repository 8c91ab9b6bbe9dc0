"""Changes to what is said about a stored roll. Each is numbered, so that open pages draw that card again."""

from django.db import transaction

from rolls.campaigns.models import Campaign
from rolls.core.errors import Conflict, Refusal
from rolls.log import queries
from rolls.log.ledger import Ledger
from rolls.models import Roll
from rolls.trackers import records

AMENDABLE = ("label", "note", "session", "secret", "void_reason")


@transaction.atomic
def amend(roll: Roll, **changes: object) -> Roll:
    """Changes what is said about a roll, never its dice, and lets live pages know."""
    Campaign.objects.locked().get(pk=roll.campaign_id)
    roll = Roll.objects.get(pk=roll.pk)
    if all(getattr(roll, name) == value for name, value in changes.items()):
        return roll
    if changes.get("void_reason") and roll.kind == Roll.Kind.TRACK:
        raise Refusal("Voiding would leave the trackers as they are.", "Undo the change from its card instead.")
    if changes.get("secret") is False and roll.secret:
        _require_earlier_roll_open(roll)
    was_secret = roll.secret
    seen_before, was_void = _as_players_see_it(roll), bool(roll.void_reason)
    for name in AMENDABLE:
        if name in changes:
            setattr(roll, name, changes[name])
    roll.void_undone = (roll.void_undone or was_void) and not roll.void_reason
    roll.save(update_fields=[*AMENDABLE, "void_undone", "open_words", "gm_words"])
    _count_as_amended(roll, openly=_as_players_see_it(roll) != seen_before)
    if roll.secret != was_secret:
        _carry_secrecy(roll)
    roll.refresh_from_db(fields=["amendment", "open_amendment"])
    return roll


def _require_earlier_roll_open(roll: Roll) -> None:
    if roll.follows and Roll.objects.filter(campaign_id=roll.campaign_id, number=roll.follows, secret=True).exists():
        cause = f"#{roll.number} would give away #{roll.follows}, which it follows and which is secret."
        raise Conflict(cause, f"Reveal #{roll.follows} first.")


def _carry_secrecy(roll: Roll) -> None:
    """Hides the rolls that show a hidden roll's dice, and has live pages draw again the cards that point at it."""
    rolls = Roll.objects.filter(campaign_id=roll.campaign_id, secret=False).order_by("number")
    if roll.secret:
        for follower in rolls.filter(follows=roll.number).only("campaign_id"):
            amend(follower, secret=True)
        _hide_as_a_source(roll)
    if roll.follows:
        rolls = rolls.only("campaign_id", "number")
        next_tries = rolls.filter(follows=roll.follows, number__gt=roll.number)[:1]
        for linked in (*rolls.filter(number=roll.follows), *next_tries):
            _count_as_amended(linked, openly=True)


def _hide_as_a_source(roll: Roll) -> None:
    for entry in queries.citing(roll.campaign_id, roll.number):
        if "changes" in entry.data and (data := records.hide_source(entry.data, roll.number)) != entry.data:
            was_open = not entry.secret
            entry.data, entry.secret = data, entry.secret or records.is_all_secret(data)
            entry.save()
            _count_as_amended(entry, openly=was_open)


def _as_players_see_it(roll: Roll) -> tuple[object, ...]:
    return () if roll.secret else (roll.label, roll.session_id, roll.void_reason)


def _count_as_amended(roll: Roll, *, openly: bool) -> None:
    ledger = Ledger.open_all([roll.campaign_id], wait=True)[roll.campaign_id]
    ledger.count_as_amended(roll.pk, openly=openly)
    ledger.save()
