"""The state of play that stands beside the log, rendered in parts. Callers who share a role get the same markup."""

import re
from collections.abc import Callable, Container
from hashlib import sha256
from threading import Lock
from typing import Any, NamedTuple

from cachetools import LRUCache, cached
from django.template.loader import render_to_string
from django.utils.html import format_html

from diceproject.web.campaign import requests, trackers
from diceproject.web.campaign.viewer import powers
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign

# Each part is templates/play/NAME.html, with the context that its function gives.
PARTS: dict[str, Callable[[Caller], dict[str, Any]]] = {
    "requests": requests.context,
    "turn": trackers.context,
    "trackers": trackers.context,
}

MAX_KEPT_LENGTH = 4_000_000

_ROW = re.compile(r'<li id="([^"]+)".*?</li>', re.DOTALL)


class Play(NamedTuple):
    parts: dict[str, str]
    digest: str  # a page sends it to the stream, to say what it already shows

    def length(self) -> int:
        return sum(map(len, self.parts.values()))

    def rows(self) -> set[str]:
        return {row[0] for part in self.parts.values() for row in _ROW.finditer(part)}

    def markup_without(self, shown_rows: Container[str]) -> str:
        """A row that the page has is sent as its id alone, since there may be hundreds and few of them change."""
        markup = "".join(self.parts.values())
        return _ROW.sub(lambda row: f"<li data-kept={row[1]}></li>" if row[0] in shown_rows else row[0], markup)


def version(campaign: Campaign) -> tuple[str, int | None]:
    """The state of play is the same for as long as this is."""
    return campaign.play_stamp, campaign.current_session_id


def _as_it_stands(caller: Caller, campaign: Campaign) -> tuple[object, ...]:
    return campaign.pk, caller.role, version(campaign), campaign.last_amendment, campaign.session_edits


@cached(LRUCache(maxsize=MAX_KEPT_LENGTH, getsizeof=Play.length), key=_as_it_stands, lock=Lock())
def current(caller: Caller, campaign: Campaign) -> Play:
    """Renders once for all pages and streams between two changes, since in a large game this is most of their work."""
    contexts = {context_of: context_of(caller) for context_of in set(PARTS.values())}
    parts: dict[str, str] = {}
    for name, context_of in PARTS.items():
        html = render_to_string(f"play/{name}.html", {"may": powers(caller), **contexts[context_of]})
        parts[name] = format_html('<div id="play-{}" class="play-part">{}</div>', name, html if html.strip() else "")
    return Play(parts, sha256("".join(parts.values()).encode()).hexdigest()[:16])


def context(caller: Caller, campaign: Campaign) -> dict[str, Any]:
    play = current(caller, campaign)
    return {"play": play.parts, "play_digest": play.digest}
