"""What an open page lacks, worked out from the last roll and the last amendment that it has."""

import json
import re
from typing import NamedTuple, Self

from cachetools import LRUCache
from sse_starlette import ServerSentEvent

from diceproject.web.campaign import play, rows
from rolls.campaigns.access import Caller, Power, Role
from rolls.campaigns.models import Campaign
from rolls.core.errors import Refusal
from rolls.log import queries, reading
from rolls.models import Roll

CARDS_AT_ONCE = 50
MAX_BEHIND = 300  # a page that lacks more gets the newest, and a link to the rest
MAX_SENT_LENGTH = 8_000_000  # of all the states of play that are remembered


class Position(NamedTuple):
    """How far a page has followed the log: its last roll, its last amendment, and the edits of sessions so far."""

    number: int
    amendment: int
    session_edits: int = 0

    def __str__(self) -> str:
        return ".".join(map(str, self if self.session_edits else self[:2]))

    @classmethod
    def of(cls, campaign: Campaign, caller: Caller) -> Self:
        amendment = campaign.last_amendment if caller.may(Power.SEE_SECRETS) else campaign.last_open_amendment
        return cls(campaign.last_number, amendment, campaign.session_edits)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,18}){1,2}", text):
            raise Refusal("The stream needs a place to start.", "Send after=ROLL.AMENDMENT, such as after=0.0.")
        return cls(*map(int, text.split(".")))


def event(name: str, data: object, position: Position | None = None) -> bytes:
    return ServerSentEvent(json.dumps(data), event=name, id=position and str(position)).encode()


def of_rolls(caller: Caller, wanted: queries.Filter, seen: Position, latest: Position) -> tuple[bytes, Position]:
    """Returns the next event for a page, which is empty if nothing visible changed, and the page's new position."""
    skips = latest.number - seen.number > MAX_BEHIND and not wanted.narrows
    first = latest.number - CARDS_AT_ONCE + 1 if skips else seen.number + 1
    last = min(latest.number, first + CARDS_AT_ONCE - 1)
    new = reading.for_a_list(queries.find(caller, wanted).filter(number__range=(first, last)))
    amended, amendment = _amended(caller, seen, latest)
    cards, sessions = rows.cards([*new, *amended], caller)

    new_cards = {roll.number: cards[roll.number] for roll in new}
    html = list(new_cards.values() if wanted.narrows else rows.with_gaps(new_cards, first=first, last=last))
    if skips:
        html.append(rows.gap(seen.number + 1, first - 1, skipped=True))
    data = {"new": "".join(html), "amended": "".join(cards[roll.number] for roll in amended), "sessions": sessions}
    position = Position(last, amendment, seen.session_edits)
    message = event("update", data, position) if html or amended else b""
    return message, position


class PlayEvents:
    """Builds the events about the state of play, on one thread. It remembers what it sent, to send only changes."""

    def __init__(self) -> None:
        self._sent = LRUCache[tuple[object, ...], play.Play](maxsize=MAX_SENT_LENGTH, getsizeof=play.Play.length)

    def next(self, caller: Caller, campaign: Campaign, shown_digest: str | None) -> tuple[str, bytes]:
        """Returns the digest of the state of play, and the event that brings a page up to it, if it needs one."""
        latest, shown = play.current(caller, campaign), self._sent.get((audience(caller), shown_digest))
        if latest.length() <= MAX_SENT_LENGTH:
            self._sent[audience(caller), latest.digest] = latest
        if latest.digest == shown_digest:
            return latest.digest, b""
        html = latest.markup_without(shown.rows() if shown else ())
        return latest.digest, event("play", {"html": html, "digest": latest.digest})


def audience(caller: Caller) -> tuple[int, Role]:
    """Callers who share this get the same cards, and the same state of play."""
    return caller.campaign_id, caller.role


def _amended(caller: Caller, seen: Position, latest: Position) -> tuple[list[Roll], int]:
    """Returns the amended rolls that the page already shows, and the last amendment that they cover."""
    if seen.amendment == latest.amendment:
        return [], latest.amendment
    changed = queries.amended(caller, seen.amendment + 1, latest.amendment, CARDS_AT_ONCE)
    reached = changed[-1][0] if len(changed) == CARDS_AT_ONCE else latest.amendment
    return [roll for _, roll in changed if roll.number <= seen.number], reached
