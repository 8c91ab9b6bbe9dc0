"""The jobs that wait for the writer. Campaigns take turns, and one whose lock is held elsewhere waits alone."""

import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from queue import Empty, SimpleQueue
from typing import Any

from rolls import database
from rolls.core.errors import NotFound, Refusal
from rolls.core.limits import LOCK_WAIT_SECONDS
from rolls.log import pacing
from rolls.log.ledger import Ledger

MAX_WAITING = 1_000  # for each campaign
RETRY_SECONDS = 0.002  # between tries for a campaign's lock


@dataclass(slots=True, eq=False)
class Job:
    campaign_id: int
    work: Callable[[Ledger], Any]
    future: Future[Any]
    queued_at: float
    outcome: Any = None

    def run(self, ledger: Ledger | None) -> None:
        try:
            self.outcome = self.work(ledger) if ledger else NotFound("This campaign was deleted.")
        except Refusal as refusal:
            self.outcome = refusal

    def answer(self) -> None:
        if isinstance(self.outcome, Exception):
            self.future.set_exception(self.outcome)
        else:
            self.future.set_result(self.outcome)

    def is_wanted(self) -> bool:
        """Whether the job should still run. From now on, its caller cannot call it off."""
        if not (self.future.running() or self.future.set_running_or_notify_cancel()):
            return False
        if refusal := database.refusal_after_waiting(self.queued_at):
            self.future.set_exception(refusal)
        return refusal is None


class Backlog:
    """Any thread may `add`. Everything else is for the writer's thread alone."""

    def __init__(self) -> None:
        self._arrivals: SimpleQueue[Job] = SimpleQueue()
        self._lines: dict[int, deque[Job]] = {}  # by campaign, whoever is next first; none is empty
        self._retry_at: dict[int, float] = {}  # for the campaigns that were found locked

    def add(self, job: Job) -> None:
        if self._arrivals.qsize() + len(self._lines.get(job.campaign_id, ())) >= MAX_WAITING:
            raise database.overloaded()
        self._arrivals.put(job)
        pacing.note_roll()

    def take(self, most: int, patience: float | None) -> list[Job]:
        """The next jobs, one of each campaign in turn. It waits up to `patience` seconds for there to be any."""
        if not self._ready():
            self._line_up_first_arrival(RETRY_SECONDS if self._lines else patience)
        while not self._arrivals.empty():
            self._line_up(self._arrivals.get())
        in_turn = filter(None, chain.from_iterable(zip_longest(*self._ready())))
        jobs = list(islice(in_turn, most))
        for job in jobs:
            line = self._lines.pop(job.campaign_id)
            line.popleft()
            if line:
                self._lines[job.campaign_id] = line
        return [job for job in jobs if job.is_wanted()]

    def put_back(self, jobs: list[Job], locked_ids: Collection[int]) -> None:
        """Takes back the jobs that a commit did not reach, because it was full or their campaign was locked."""
        for job in reversed(jobs):
            self._lines.setdefault(job.campaign_id, deque()).appendleft(job)
        now = time.monotonic()
        for campaign_id in locked_ids:
            self._retry_at[campaign_id] = now + RETRY_SECONDS
            if now - self._lines[campaign_id][0].queued_at > LOCK_WAIT_SECONDS:
                self._give_up(campaign_id)

    def _ready(self) -> list[deque[Job]]:
        now = time.monotonic()
        self._retry_at = {pk: then for pk, then in self._retry_at.items() if then > now}
        return [line for pk, line in self._lines.items() if pk not in self._retry_at]

    def _line_up_first_arrival(self, seconds: float | None) -> None:
        with suppress(Empty):
            self._line_up(self._arrivals.get(timeout=seconds))

    def _line_up(self, job: Job) -> None:
        self._lines.setdefault(job.campaign_id, deque()).append(job)

    def _give_up(self, campaign_id: int) -> None:
        refusal = database.outage_refusal(TimeoutError("a campaign stayed locked"), database.NOTHING_DONE)
        for job in self._lines.pop(campaign_id):
            if job.is_wanted():
                job.future.set_exception(refusal)
