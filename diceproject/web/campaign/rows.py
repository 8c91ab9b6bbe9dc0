"""The log's rows as HTML: its cards, and the gaps in their numbering."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from threading import Lock

from cachetools import LRUCache, cached
from django.template.loader import render_to_string
from pydantic_core import to_json

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import GameSession
from rolls.log import links, repeats
from rolls.log.entries import LogEntry
from rolls.models import Roll

MAX_KEPT_LENGTH = 4_000_000  # of all the cards that are kept for the next page


def cards(rolls: Sequence[Roll], caller: Caller) -> tuple[dict[int, str], dict[int, str]]:
    """Returns each roll's card by its number, and the titles of their game sessions by id."""
    entries = links.present_all(rolls, caller, in_a_list=True)
    repeated = repeats.find(caller, entries)
    return {it.number: card(it, caller, repeated.get(it.number)) for it in entries}, session_titles(entries)


def _contents(entry: LogEntry, caller: Caller, repeated: int | None) -> bytes:
    """A card is kept under all that it is drawn from, so a kept one is never out of date or meant for another role."""
    return blake2b(to_json([vars(entry), caller.role, repeated])).digest()


@cached(LRUCache(maxsize=MAX_KEPT_LENGTH, getsizeof=len), key=_contents, lock=Lock())
def card(entry: LogEntry, caller: Caller, repeated: int | None) -> str:
    """The card's link is relative, so that one rendering serves every share link and holds no token."""
    context = {
        "entry": entry,
        "href": f"rolls/{entry.number}/",
        "log_root": "./",
        "repeats": repeated,
        "may_reveal": caller.may(Power.RUN_GAME),
        "full": False,
    }
    return render_to_string("log/card.html", context)


def gap(first: int, last: int, *, skipped: bool = False) -> str:
    """Renders the row for rolls that were deleted or, if `skipped`, that came too fast to send."""
    return render_to_string("log/gap.html", {"first": first, "last": last, "skipped": skipped})


def with_gaps(cards: Mapping[int, str], *, first: int, last: int) -> Iterator[str]:
    """Yields the cards from `last` down to `first`, with a gap wherever numbers are missing."""
    for number in sorted(cards, reverse=True):
        if number < last:
            yield gap(number + 1, last)
        yield cards[number]
        last = number - 1
    if first <= last:
        yield gap(first, last)


def session_titles(entries: Sequence[LogEntry]) -> dict[int, str]:
    ids = {entry.game_session for entry in entries if entry.game_session}
    return dict(GameSession.objects.filter(pk__in=ids).values_list("pk", "title"))
