"""Runs a batch of the writer's jobs, and commits what they log.

The usual way is a transaction that locks the jobs' campaigns, which on PostgreSQL takes four round trips or more. Most
jobs need no lock, though. So the batch is first run against each campaign as the last commit left it, and one statement
stores what it did if the campaign is still in that state. A query outside `Ledger.read` sends the batch the usual way.
"""

import time
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

from cachetools import LRUCache
from django.db import connection, transaction

from rolls import database
from rolls.campaigns.models import Campaign
from rolls.log import statements
from rolls.log.backlog import Job
from rolls.log.ledger import Ledger

BATCH_SECONDS = 0.005  # slow jobs commit early, so that they keep neither answers nor other processes waiting
MAY_BE_STORED = "The roll may have been stored: look in the log (roll_history) before you roll again."

# Errors that prove that a commit did not land: SQLite's and PostgreSQL's full disk, and PostgreSQL's lock timeout.
_CERTAIN_FAILURES = {"SQLITE_FULL", "53100", "55P03"}

_last_states = LRUCache[int, statements.CampaignState](maxsize=10_000)  # by campaign; only the writer's thread uses it


class Outcome(NamedTuple):
    done: list[Job]
    left: list[Job]  # to be tried again, in this order
    locked_ids: Collection[int] = ()  # campaigns whose lock is held elsewhere


class _NeedsATransaction(Exception):
    pass


def commit(jobs: list[Job]) -> Outcome:
    """If the database fails, the refusal says whether the rolls may have been stored."""
    return _Commit(jobs).make()


class _Commit:
    def __init__(self, jobs: list[Job]) -> None:
        self._jobs = jobs
        self._campaign_ids = {job.campaign_id for job in jobs}
        self._may_have_landed = False  # the answer to a commit can be lost

    def make(self) -> Outcome:
        try:
            return self._in_one_statement() or self._in_a_transaction()
        except database.OUTAGES as error:
            code = getattr(error.__cause__, "sqlite_errorname", None) or getattr(error.__cause__, "sqlstate", None)
            is_in_doubt = self._may_have_landed and code not in _CERTAIN_FAILURES
            raise database.outage_refusal(error, MAY_BE_STORED if is_in_doubt else database.NOTHING_DONE) from error

    def _in_one_statement(self) -> Outcome | None:
        states = [_last_states.pop(pk) for pk in self._campaign_ids if pk in _last_states]
        if len(states) < len(self._campaign_ids):
            return None
        ledgers = {state.campaign_id: Ledger(state) for state in states}
        try:
            with connection.execute_wrapper(partial(_allow_only_reading, ledgers.values())):
                ran = _run(self._jobs, ledgers)
                writes = [ledger.writes() for ledger in ledgers.values()]
        except _NeedsATransaction:
            return None
        if any(ledger.must_prune for ledger in ledgers.values()):
            return None
        connection.ensure_connection()
        self._may_have_landed = True
        stored_ids = statements.store_where_unchanged(writes)
        _last_states.update({pk: ledgers[pk].state for pk in stored_ids})
        return self._outcome([job for job in ran if job.campaign_id in stored_ids])

    def _in_a_transaction(self) -> Outcome:
        with transaction.atomic():
            ledgers = Ledger.open_all(self._campaign_ids, wait=False)
            locked_ids = _existing(self._campaign_ids - ledgers.keys())
            done = _run([job for job in self._jobs if job.campaign_id not in locked_ids], ledgers)
            for ledger in ledgers.values():
                ledger.save()
            self._may_have_landed = True
        if connection.vendor == "postgresql":  # SQLite has no round trips to save
            # A full log needs a transaction for every commit, so trying without one would only run its jobs twice.
            _last_states.update({pk: ledger.state for pk, ledger in ledgers.items() if not ledger.must_prune})
        return self._outcome(done, locked_ids)

    def _outcome(self, done: list[Job], locked_ids: Collection[int] = ()) -> Outcome:
        finished = set(done)
        return Outcome(done, [job for job in self._jobs if job not in finished], locked_ids)


def _run(jobs: list[Job], ledgers: Mapping[int, Ledger]) -> list[Job]:
    """Returns the jobs that there was time for."""
    for job in jobs:
        if job.campaign_id in ledgers:
            ledgers[job.campaign_id].calls.append(job.work)
    deadline = None
    for count, job in enumerate(jobs, 1):
        job.run(ledgers.get(job.campaign_id))
        # The first job is not timed, since it makes the reads that the others share.
        deadline = deadline or time.monotonic() + BATCH_SECONDS
        if time.monotonic() > deadline:
            return jobs[:count]
    return jobs


def _allow_only_reading(ledgers: Collection[Ledger], execute: Callable[..., Any], *query: object) -> Any:
    if not any(ledger.is_reading for ledger in ledgers):
        raise _NeedsATransaction
    return execute(*query)


def _existing(campaign_ids: set[int]) -> set[int]:
    return set(Campaign.objects.filter(pk__in=campaign_ids).values_list("pk", flat=True)) if campaign_ids else set()
