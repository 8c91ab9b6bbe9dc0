"""Changes to what is said about a stored roll. Each is numbered, so that open pages draw that card again."""

from collections.abc import Mapping

from django.db import connection, transaction

from rolls import sql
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
    campaign = Campaign.objects.locked().get(pk=roll.campaign_id)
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
    roll.amendment = campaign.last_amendment = campaign.last_amendment + 1
    if _as_players_see_it(roll) != seen_before:
        roll.open_amendment = campaign.last_open_amendment = campaign.last_open_amendment + 1
    campaign.save(update_fields=["last_amendment", "last_open_amendment"])
    roll.save(update_fields=[*AMENDABLE, "void_undone", "amendment", "open_amendment", "open_words", "gm_words"])
    if roll.secret != was_secret:
        _carry_secrecy(roll)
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
        rolls = rolls.only("number")
        next_tries = rolls.filter(follows=roll.follows, number__gt=roll.number)[:1]
        for linked in (*rolls.filter(number=roll.follows), *next_tries):
            count_as_amended(roll.campaign_id, {linked.number: True})


def _hide_as_a_source(roll: Roll) -> None:
    for entry in queries.citing(roll.campaign_id, roll.number):
        if "changes" in entry.data and (data := records.hide_source(entry.data, roll.number)) != entry.data:
            was_open = not entry.secret
            entry.data, entry.secret = data, entry.secret or records.is_all_secret(data)
            entry.save()
            count_as_amended(roll.campaign_id, {entry.number: was_open})


def _as_players_see_it(roll: Roll) -> tuple[object, ...]:
    return () if roll.secret else (roll.label, roll.session_id, roll.void_reason)


def count_as_amended(campaign_id: int, openly_by_number: Mapping[int, bool]) -> None:
    """Call it with the campaign locked. Players' pages follow only the rolls that were amended openly."""
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE rollbook_campaign SET last_amendment = last_amendment + %s, "
            "last_open_amendment = last_open_amendment + %s WHERE id = %s "
            "RETURNING last_amendment, last_open_amendment",
            [len(openly_by_number), sum(openly_by_number.values()), campaign_id],
        )
        amendment, open_amendment = cursor.fetchone()
        rows = []
        for number, openly in reversed(list(openly_by_number.items())):
            rows.append((number, amendment, open_amendment if openly else 0))
            amendment -= 1
            if openly:
                open_amendment -= 1
        amended, values = sql.table("amended", ["number", "amendment", "open_amendment"], rows)
        cursor.execute(
            f"{amended} UPDATE rollbook_roll AS roll SET amendment = amended.amendment, "
            "open_amendment = COALESCE(NULLIF(amended.open_amendment, 0), roll.open_amendment) "
            "FROM amended WHERE roll.campaign_id = %s AND roll.number = amended.number",
            [*values, campaign_id],
        )


class Amendments:
    """The rolls that one commit amends. They are all numbered together when it is saved."""

    def __init__(self, ledger: Ledger) -> None:
        self._campaign_id = ledger.campaign_id
        self._unsaved: dict[int, bool] = {}

    def add(self, number: int, *, openly: bool) -> None:
        self._unsaved[number] = openly or self._unsaved.get(number, False)

    def save(self) -> None:
        if self._unsaved:
            count_as_amended(self._campaign_id, self._unsaved)
            self._unsaved = {}
