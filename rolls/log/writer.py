"""The one thread that commits rolls. All that are waiting share a commit, and none is answered before it."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, TypeVar

from django.db import close_old_connections, connection, transaction

from rolls import database
from rolls.campaigns.models import Campaign
from rolls.core.errors import Refusal
from rolls.log.backlog import Backlog, Job
from rolls.log.ledger import Ledger

T = TypeVar("T")

logger = logging.getLogger(__name__)

MAX_BATCH = 200
BATCH_SECONDS = 0.005  # slow jobs commit early, so that they keep neither answers nor other processes waiting
IDLE_SECONDS = 0.02  # a busy writer keeps its connection, since taking one from the pool costs a round trip
MAY_BE_STORED = "The roll may have been stored: look in the log (roll_history) before you roll again."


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
    with connection.cursor() as cursor:
        ledger = Ledger.open_all(cursor, [campaign_id], wait=True)[campaign_id]
        result = work(ledger)
        ledger.save()
    return result


def _write_forever() -> None:
    while True:
        if not (jobs := _backlog.take(MAX_BATCH, IDLE_SECONDS)):
            _return_connection()
            while not (jobs := _backlog.take(MAX_BATCH, None)):
                pass
        left = _commit_and_answer(jobs)
        _backlog.put_back(left.jobs, left.locked_ids)


class _Left(NamedTuple):
    """The jobs that a commit did not reach, and those of their campaigns whose lock is held elsewhere."""

    jobs: list[Job]
    locked_ids: set[int]


def _commit_and_answer(jobs: list[Job]) -> _Left:
    """Commits and answers as many jobs as fit in one transaction."""
    try:
        done, left = _commit(jobs)
    except BaseException as error:  # a panic in a compiled library is no Exception, and would end the thread
        _return_connection()
        # An outage is no one job's fault, and its commit may have landed, so nothing is run again.
        if len(jobs) > 1 and not isinstance(error, Refusal):
            return _Left([rest for job in jobs for rest in _commit_and_answer([job]).jobs], set())
        done, left = jobs, _Left([], set())
        for job in jobs:
            job.outcome = _deliverable(error)
    for job in done:
        job.answer()
    return left


def _commit(jobs: list[Job]) -> tuple[list[Job], _Left]:
    hint = database.NOTHING_DONE
    try:
        with transaction.atomic():
            outcome = _run(jobs)
            hint = MAY_BE_STORED  # all that is left is the commit, whose answer can be lost
    except database.OUTAGES as error:
        is_certain = getattr(error.__cause__, "sqlite_errorname", "") == "SQLITE_FULL"
        raise database.outage_refusal(error, database.NOTHING_DONE if is_certain else hint) from error
    return outcome


def _run(jobs: list[Job]) -> tuple[list[Job], _Left]:
    wanted = {job.campaign_id for job in jobs}
    with connection.cursor() as cursor:
        ledgers = Ledger.open_all(cursor, wanted, wait=False)
        for job in jobs:
            if job.campaign_id in ledgers:
                ledgers[job.campaign_id].calls.append(job.work)
        done: list[Job] = []
        left = _Left([], _existing(wanted - ledgers.keys()))
        deadline = time.monotonic() + BATCH_SECONDS
        for job in jobs:
            if job.campaign_id in left.locked_ids or (done and time.monotonic() > deadline):
                left.jobs.append(job)
            else:
                job.run(ledgers.get(job.campaign_id))
                done.append(job)
        for ledger in ledgers.values():
            ledger.save()
    return done, left


def _existing(campaign_ids: set[int]) -> set[int]:
    return set(Campaign.objects.filter(pk__in=campaign_ids).values_list("pk", flat=True)) if campaign_ids else set()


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
