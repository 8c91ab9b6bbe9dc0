"""Finding rolls and the people who made them, and amending rolls."""

import re
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign
from rolls.core.errors import Conflict, NotFound, Refusal
from rolls.log import reading
from rolls.log.amendments import count_as_amended
from rolls.models import Roll, WordIndex, person_named
from rolls.search import terms
from rolls.search.blocks import Term
from rolls.search.candidates import Search
from rolls.trackers import records

AMENDABLE = ("label", "note", "session", "secret", "void_reason")
MAX_NAMES = 500  # as many as a menu can hold

_NUMBER = re.compile(r"#([0-9]{1,18})")
_FLAG_WORDS = {word: condition for words, condition in terms.FLAGS.items() for word in words}

# DISTINCT would read every roll. This follows the index from one person's first roll to the next person's.
_NEXT_NAME = """
    SELECT roll.id FROM rollbook_roll AS roll
    WHERE roll.campaign_id = %(campaign)s AND roll.person > {after} AND (%(with_secrets)s OR NOT roll.secret)
    ORDER BY roll.person, roll.number LIMIT 1
"""
_NAMES = f"""
    WITH RECURSIVE names (person, who) AS (
        SELECT person, who FROM rollbook_roll WHERE id = ({_NEXT_NAME.format(after="''")})
        UNION ALL
        SELECT found.person, found.who FROM names, rollbook_roll AS found
        WHERE found.id = ({_NEXT_NAME.format(after="names.person")})
    )
    SELECT person, who FROM names LIMIT {MAX_NAMES}
"""


@dataclass(frozen=True, kw_only=True)
class Filter:
    session_id: int | None = None
    who: str | None = None
    kind: str | None = None
    text: str | None = None
    before: int | None = None
    after: int | None = None
    number: int | None = None

    @property
    def narrows(self) -> bool:
        """Whether it leaves out rolls for what they hold, and not only for where they are in the log."""
        return bool(self.session_id or self.who or self.kind or self.text)


def find(caller: Caller, wanted: Filter) -> QuerySet[Roll]:
    """Returns the matching rolls, newest first. For a player, a secret roll matches nothing but its number."""
    caller.require(Power.READ_LOG)
    sees_all = caller.may(Power.SEE_SECRETS)
    rolls = Roll.objects.filter(campaign_id=caller.campaign_id).order_by("-number")
    if wanted.before is not None:
        rolls = rolls.filter(number__lt=wanted.before)
    if wanted.after is not None:
        rolls = rolls.filter(number__gt=wanted.after)
    if wanted.number is not None:
        rolls = rolls.filter(number=wanted.number)
    if wanted.session_id is not None:
        rolls = rolls.filter(session_id=wanted.session_id)
    if wanted.who:
        rolls = rolls.filter(person=person_named(wanted.who))
    if wanted.kind:
        rolls = rolls.filter(kind=wanted.kind)
    if wanted.text:
        rolls = rolls.filter(matching(wanted.text, as_gm=sees_all))
    if not sees_all and (wanted.who or wanted.kind or wanted.session_id is not None):
        rolls = rolls.filter(secret=False)
    return rolls


def matching(text: str, *, as_gm: bool) -> Q:
    condition = Q()
    for word in text.casefold().split():
        found = Q(open_words__contains=word) | _FLAG_WORDS.get(word, Q())
        found = (found | Q(gm_words__contains=word)) if as_gm else (found & Q(secret=False))
        if (number := _number_in(word)) is not None:
            found |= Q(number=number)
        condition &= found
    return condition


def get(caller: Caller, number: int) -> Roll:
    if roll := find(caller, Filter()).filter(number=number).first():
        return roll
    raise NotFound(f"The log has no roll #{number}.")


def citing(campaign_id: int, number: int) -> QuerySet[Roll]:
    """The changes of trackers that took an amount from this roll, and maybe a few that only look as if they did."""
    mentions_it = Q(open_words__contains=f"#{number}") | Q(gm_words__contains=f"#{number}")
    return Roll.objects.filter(mentions_it, campaign_id=campaign_id, kind=Roll.Kind.TRACK, number__gt=number)


def page(caller: Caller, wanted: Filter, size: int) -> tuple[list[Roll], str | None]:
    """The newest rolls that match, read for a list, and the cursor of the next page if there is one."""
    found = newest(caller.campaign_id, find(caller, wanted), wanted, size + 1, as_gm=caller.may(Power.SEE_SECRETS))
    return found[:size], str(found[size - 1].number) if len(found) > size else None


def newest(campaign_id: int, rolls: QuerySet[Roll], wanted: Filter, limit: int, *, as_gm: bool) -> list[Roll]:
    """Reads the first of `rolls` for a list. They are newest first, and already narrowed to what is `wanted`."""
    if not (words := (wanted.text or "").casefold().split()) or wanted.number is not None:
        return reading.for_a_list(rolls[:limit])
    sought = [Term(word, _number_in(word)) for word in words]
    if wanted.who:
        sought.append(Term(terms.person(person_named(wanted.who))))
    if wanted.kind:
        sought.append(Term(terms.kind(wanted.kind)))
    source = WordIndex.Source.LOG if as_gm else WordIndex.Source.OPEN_LOG
    search = Search(campaign_id, source, sought, _numbers_within(campaign_id, wanted))
    return search.first(rolls, "number", limit, reading.for_a_list)


def _numbers_within(campaign_id: int, wanted: Filter) -> range:
    within = Q(session_id=wanted.session_id) if wanted.session_id else Q(campaign_id=campaign_id)
    numbers = Roll.objects.filter(within).order_by("number").values_list("number", flat=True)
    start, stop = numbers.first() or 0, (numbers.last() or 0) + 1
    return range(max(start, (wanted.after or 0) + 1), stop if wanted.before is None else min(stop, wanted.before))


def _number_in(word: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.fullmatch(word)) else None


def people(caller: Caller) -> list[str]:
    """One name for each person, in alphabetical order, spelled as in their first roll that the caller may see."""
    caller.require(Power.READ_LOG)
    with connection.cursor() as cursor:
        cursor.execute(_NAMES, {"campaign": caller.campaign_id, "with_secrets": caller.may(Power.SEE_SECRETS)})
        return [who for _, who in sorted(cursor.fetchall())]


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
    for entry in citing(roll.campaign_id, roll.number):
        if "changes" in entry.data and (data := records.hide_source(entry.data, roll.number)) != entry.data:
            was_open = not entry.secret
            entry.data, entry.secret = data, entry.secret or records.is_all_secret(data)
            entry.save()
            count_as_amended(roll.campaign_id, {entry.number: was_open})


def _as_players_see_it(roll: Roll) -> tuple[object, ...]:
    return () if roll.secret else (roll.label, roll.session_id, roll.void_reason)


def amended(caller: Caller, first: int, last: int, limit: int) -> list[tuple[int, Roll]]:
    """Returns the rolls last amended in this range, each with its amendment's number as the caller counts them."""
    place = F("amendment" if caller.may(Power.SEE_SECRETS) else "open_amendment")
    # A roll's open amendment is never numbered above its latest, so the index on `amendment` serves players too.
    rolls = find(caller, Filter()).filter(amendment__gte=first).annotate(place=place)
    found: list[Any] = reading.for_a_list(rolls.filter(place__range=(first, last)).order_by("place")[:limit])
    return [(roll.place, roll) for roll in found]
