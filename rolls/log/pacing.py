"""Rests for long work, such as reading the whole log, which would otherwise slow everyone's rolls.

Such work is mostly calls into C, as for JSON, that keep the interpreter's lock for some milliseconds each. A roll needs
that lock dozens of times, and would wait for one such call every time. It can finish within a single rest.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from math import inf
from typing import TypeVar

T = TypeVar("T")

WORK_SECONDS = 0.001  # between rests
LONGEST_REST_SECONDS = 0.02
QUIET_SECONDS = 1  # this long after the last roll, work no longer rests

_last_roll_at = -inf
_this_thread = threading.local()


def note_roll() -> None:
    global _last_roll_at
    _last_roll_at = time.monotonic()


def paced(items: Iterable[T]) -> Iterator[T]:
    """While anyone is rolling, the thread rests between the items for as long as it has worked."""
    for item in items:
        _rest_if_due()
        yield item
    _rest_if_due()


def _rest_if_due() -> None:
    now = time.monotonic()
    worked = now - getattr(_this_thread, "rested_at", -inf)
    if worked >= WORK_SECONDS and now - _last_roll_at < QUIET_SECONDS:
        time.sleep(min(worked, LONGEST_REST_SECONDS))
        _this_thread.rested_at = time.monotonic()
