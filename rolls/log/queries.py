"""Finding rolls and the people who made them."""

import re
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet

from rolls.campaigns.access import Caller, Power
from rolls.core.errors import NotFound
from rolls.log import reading
from rolls.models import Roll, WordIndex, person_named
from rolls.search import terms
from rolls.search.blocks import Term
from rolls.search.candidates import Search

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
    """Matches the rolls that have every word of the text: in what they say, as a flag, or as their #number."""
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
    next_cursor = str(found[size - 1].number) if len(found) > size else None
    return found[:size], next_cursor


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
    """The stretch of the log in which the wanted rolls can lie."""
    within = Q(session_id=wanted.session_id) if wanted.session_id else Q(campaign_id=campaign_id)
    numbers = Roll.objects.filter(within).order_by("number").values_list("number", flat=True)
    start, stop = numbers.first() or 1, (numbers.last() or 0) + 1
    if wanted.after is not None:
        start = max(start, wanted.after + 1)
    if wanted.before is not None:
        stop = min(stop, wanted.before)
    return range(start, stop)


def _number_in(word: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.fullmatch(word)) else None


def people(caller: Caller) -> list[str]:
    """One name for each person, in alphabetical order, spelled as in their first roll that the caller may see."""
    caller.require(Power.READ_LOG)
    with connection.cursor() as cursor:
        cursor.execute(_NAMES, {"campaign": caller.campaign_id, "with_secrets": caller.may(Power.SEE_SECRETS)})
        return [who for _, who in sorted(cursor.fetchall())]


def amended(caller: Caller, first: int, last: int, limit: int) -> list[tuple[int, Roll]]:
    """Returns the rolls last amended in this range, each with its amendment's number as the caller counts them."""
    place = F("amendment" if caller.may(Power.SEE_SECRETS) else "open_amendment")
    # A roll's open amendment is never numbered above its latest, so the index on `amendment` serves players too.
    rolls = find(caller, Filter()).filter(amendment__gte=first).annotate(place=place)
    found: list[Any] = reading.for_a_list(rolls.filter(place__range=(first, last)).order_by("place")[:limit])
    return [(roll.place, roll) for roll in found]
