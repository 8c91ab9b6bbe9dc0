"""The one thread that commits rolls. All that are waiting share a commit, and none is answered before it."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from django.db import close_old_connections, transaction

from rolls.core.errors import Refusal
from rolls.log.backlog import Backlog, Job
from rolls.log.commits import Outcome, commit
from rolls.log.ledger import Ledger

T = TypeVar("T")

logger = logging.getLogger(__name__)

MAX_BATCH = 200
IDLE_SECONDS = 0.02  # a busy writer keeps its connection, since taking one from the pool costs a round trip

_backlog = Backlog()
_not_started = threading.Lock()


def submit(campaign_id: int, work: Callable[[Ledger], T]) -> Future[T]:
    """Runs `work` in the next commit. It must raise any refusal before it writes, and may be run again.

    Never wait for the result inside a transaction: the writer would be waiting for that transaction.
    """
    if _not_started.acquire(blocking=False):
        threading.Thread(target=_write_forever, name="writer", daemon=True).start()
    future: Future[T] = Future()
    _backlog.add(Job(campaign_id, work, future, time.monotonic()))
    return future


@transaction.atomic
def run_here(campaign_id: int, work: Callable[[Ledger], T]) -> T:
    """Runs `work` on this thread, for a caller such as the admin that is inside a transaction and so cannot wait."""
    ledger = Ledger.open_all([campaign_id], wait=True)[campaign_id]
    result = work(ledger)
    ledger.save()
    return result


def _write_forever() -> None:
    while True:
        if not (jobs := _backlog.take(MAX_BATCH, IDLE_SECONDS)):
            _return_connection()
            while not (jobs := _backlog.take(MAX_BATCH, None)):
                pass
        outcome = _commit_and_answer(jobs)
        _backlog.put_back(outcome.left, outcome.locked_ids)


def _commit_and_answer(jobs: list[Job]) -> Outcome:
    """Commits and answers as many jobs as fit in one commit."""
    try:
        outcome = commit(jobs)
    except BaseException as error:  # a panic in a compiled library is no Exception, and would end the thread
        _return_connection()
        # An outage is no one job's fault, and its commit may have landed, so nothing is run again.
        if len(jobs) > 1 and not isinstance(error, Refusal):
            return Outcome([], [rest for job in jobs for rest in _commit_and_answer([job]).left])
        outcome = Outcome(jobs, [])
        for job in jobs:
            job.outcome = _deliverable(error)
    for job in outcome.done:
        job.answer()
    return outcome


def _return_connection() -> None:
    """Errors are only logged. If they were taken for a failed commit, stored rolls would be made again."""
    try:
        close_old_connections()
    except Exception:
        logger.exception("The writer could not hand its connection back")


def _deliverable(error: BaseException) -> Exception:
    """Wraps a BaseException, which would stop the caller's event loop, or a StopIteration, which it would drop."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    failure = RuntimeError("The roll failed.")
    failure.__cause__ = error
    return failure
