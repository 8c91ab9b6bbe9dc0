"""How a call that logs something is run: it is prepared, then committed by the writer, then answered.

Most calls take less time than a hand-over between threads, so each is first prepared wherever it arrives. One that
turns out to be much work is given up, and is prepared again on one of the threads that are kept for slow calls.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from django.db import close_old_connections
from pydantic import BaseModel

from rolls import database
from rolls.campaigns.access import Caller
from rolls.core.budget import Budget, TooSlow
from rolls.log import writer
from rolls.log.ledger import Ledger
from rolls.operations.lookups import Lookup

R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")

FIRST_TRY_WORK = 1_500  # about as many microseconds, which may be those of the event loop

# Each caller has one thread at a time, since all of them share the interpreter with everyone's rolls.
slow_calls = database.WorkQueue("slow", threads=4, capacity=512, each=1)


@dataclass(frozen=True, slots=True)
class Commit(Generic[R]):
    """The part of a call that needs its campaign's lock. Every campaign's rolls wait while `work` runs.

    `then` makes the answer out of what `work` returned, after the commit. It must not use the database.
    """

    work: Callable[[Ledger], Any]
    then: Callable[[Any], "R | Prepare[R]"] = lambda answer: answer


@dataclass(frozen=True, slots=True)
class Prepare(Generic[R]):
    """Slow work that must come before a commit. A commit's `work` may return it, to step out of the writer."""

    work: Callable[[], "Stage[R]"]


Stage: TypeAlias = R | Commit[R] | Prepare[R] | Lookup[Any]  # a call's result, or what is left of the call


def begin(work: Callable[[], Stage[R]]) -> Stage[R]:
    """Prepares a call on this thread, if that is quick."""
    try:
        with Budget(FIRST_TRY_WORK):
            return work()
    except TooSlow:
        return Prepare(work)


async def here_if_quick(caller: Caller, work: Callable[[], T]) -> T:
    """Runs work that makes no query: on the event loop if that is quick, and otherwise on a thread."""
    try:
        with Budget(FIRST_TRY_WORK):
            return work()
    except TooSlow:
        return await slow_calls.run(work, caller.identity)


def finish(caller: Caller, stage: Stage[R]) -> R:
    while isinstance(stage, Lookup):
        stage = begin(stage.alone())
    if isinstance(stage, Commit):
        stage = stage.then(writer.submit(caller.campaign_id, stage.work).result())
    return _hand_over(caller, stage).result() if isinstance(stage, Prepare) else stage


async def finish_async(caller: Caller, stage: Stage[R]) -> R:
    while isinstance(stage, Lookup):
        stage = begin(await stage.with_others())
    if isinstance(stage, Commit):
        await asyncio.sleep(0)  # calls that arrived together are all prepared first, and so share a commit
        stage = stage.then(await asyncio.wrap_future(writer.submit(caller.campaign_id, stage.work)))
    return await asyncio.wrap_future(_hand_over(caller, stage)) if isinstance(stage, Prepare) else stage


def _hand_over(caller: Caller, stage: Prepare[R]) -> Future[R]:
    return slow_calls.submit(partial(_finish_slowly, caller, stage), caller.identity)


def _finish_slowly(caller: Caller, stage: Stage[R]) -> R:
    """The thread stays with the call to its end, so a caller never has two large entries waiting for the writer."""
    while isinstance(stage, Commit | Prepare | Lookup):
        if isinstance(stage, Lookup):
            stage = stage.alone()()
        elif isinstance(stage, Prepare):
            stage = stage.work()
        else:
            close_old_connections()  # the writer may need the pool's last one
            stage = stage.then(writer.submit(caller.campaign_id, stage.work).result())
    return stage
