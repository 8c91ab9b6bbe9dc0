"""One task watches the database for all of a process's open pages, and so sees other processes' rolls too."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Protocol

from diceproject.web.campaign import play, updates
from diceproject.web.campaign.updates import Position
from rolls import database
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.core.errors import NotFound, Refusal
from rolls.log.queries import Filter

POLL_SECONDS = 0.1  # a rest after each round, so that a busy log makes larger updates and not more of them
ACCESS_SECONDS = 0.5
PAGES_AT_ONCE = 8  # how many pages get an update before other requests have a turn
UPDATES_IN_A_ROUND = 10  # different ones, for each audience, so that its many filters cannot hold up others' pages

logger = logging.getLogger(__name__)


class Credential(Hashable, Protocol):
    """What a page was opened with. It is looked up again and again, so that a revoked one ends the stream."""

    def caller(self) -> Caller: ...


@dataclass(eq=False)
class Page:
    """An open page. None in its outbox ends its stream."""

    credential: Credential
    caller: Caller
    wanted: Filter
    position: Position
    play_digest: str | None = None  # the digest of the state of play that the page shows, if it shows one
    play_version: object = None  # the campaign's `play.version` when that digest was last checked
    rounds_behind: int = 0
    outbox: asyncio.Queue[bytes | None] = field(default_factory=asyncio.Queue)

    @cached_property
    def audience(self) -> Hashable:
        return updates.audience(self.caller)


class Poller:
    def __init__(self) -> None:
        self._pages: set[Page] = set()
        self._task: asyncio.Task[None] | None = None
        self._queue = database.WorkQueue("live", threads=1, capacity=4)
        self._play_events = updates.PlayEvents()
        self._access_checked = 0.0

    async def follow(self, page: Page) -> AsyncIterator[bytes]:
        self._pages.add(page)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            while message := await page.outbox.get():
                yield message
        finally:
            self._pages.discard(page)

    async def _run(self) -> None:
        while self._pages:
            try:
                await self._check_access()
                await self._send_updates()
            except Exception as error:
                if not isinstance(error, Refusal):  # an outage is logged where it is found
                    logger.exception("The live log failed.")
                self._close(self._pages)  # they say that they are disconnected, and try again
            await asyncio.sleep(POLL_SECONDS)

    async def _check_access(self) -> None:
        if time.monotonic() - self._access_checked < ACCESS_SECONDS:
            return
        self._access_checked = time.monotonic()
        pages = list(self._pages)
        allowed = await self._queue.run(partial(_audiences, {page.credential for page in pages}))
        self._close((page for page in pages if allowed.get(page.credential) != page.audience), "ended")

    async def _send_updates(self) -> None:
        # A slow reader is passed over until it has taken its last message, so nothing piles up for it.
        ready = [page for page in self._pages if page.outbox.empty()]
        watched = {page.caller.campaign_id for page in ready}
        campaigns = await self._queue.run(partial(Campaign.objects.in_bulk, watched))
        behind = defaultdict[Hashable, list[Page]](list)
        behind_in_play = defaultdict[Hashable, list[Page]](list)
        for page in ready:
            if not (campaign := campaigns.get(page.caller.campaign_id)):
                continue
            if Position.of(campaign, page.caller) != page.position:
                page.rounds_behind += 1
                behind[page.audience, page.wanted, page.position].append(page)
            if page.play_digest is not None and play.version(campaign) != page.play_version:
                behind_in_play[page.audience, page.play_digest].append(page)
        for pages in behind_in_play.values():
            await self._update_play(pages, campaigns[pages[0].caller.campaign_id])
        for pages in _due(behind.values()):
            await self._update(pages, campaigns[pages[0].caller.campaign_id])

    async def _update_play(self, pages: list[Page], campaign: Campaign) -> None:
        """A change that these pages may not see leaves their markup as it was, and then nothing is sent."""
        build = partial(self._play_events.next, pages[0].caller, campaign, pages[0].play_digest)
        digest, message = await self._queue.run(build)
        for page in pages:
            if message:
                page.outbox.put_nowait(message)
            page.play_digest, page.play_version = digest, play.version(campaign)

    async def _update(self, pages: list[Page], campaign: Campaign) -> None:
        caller, wanted, seen = pages[0].caller, pages[0].wanted, pages[0].position
        latest = Position.of(campaign, caller)
        was_restored = seen.number > latest.number or seen.amendment > latest.amendment
        if was_restored or seen.session_edits != latest.session_edits:
            self._close(pages, "reload")
            return
        message, position = await self._queue.run(partial(updates.of_rolls, caller, wanted, seen, latest))
        for count, page in enumerate(pages, 1):
            page.position, page.rounds_behind = position, 0
            if message:
                page.outbox.put_nowait(message)
            if count % PAGES_AT_ONCE == 0:
                await asyncio.sleep(0)

    def _close(self, pages: Iterable[Page], reason: str = "") -> None:
        for page in list(pages):
            self._pages.discard(page)
            if reason:
                page.outbox.put_nowait(updates.event(reason, {}))
            page.outbox.put_nowait(None)


def _due(groups: Iterable[list[Page]]) -> Iterator[list[Page]]:
    """The groups of pages that this round updates. Those whose pages have waited longest in all come first."""
    served = Counter[Hashable]()
    for pages in sorted(groups, key=lambda pages: sum(page.rounds_behind for page in pages), reverse=True):
        if served[pages[0].audience] < UPDATES_IN_A_ROUND:
            served[pages[0].audience] += 1
            yield pages


def _audiences(credentials: Iterable[Credential]) -> dict[Credential, Hashable]:
    """Looks each credential up again, and leaves out those that no longer work."""
    audiences: dict[Credential, Hashable] = {}
    for credential in credentials:
        with suppress(NotFound):
            audiences[credential] = updates.audience(credential.caller())
    return audiences
