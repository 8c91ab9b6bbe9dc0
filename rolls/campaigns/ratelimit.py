"""Every rate limit: on calls, on wrong keys and links, and on sign-ins.

Calls are counted in memory, so that the event loop never waits for the database. Each time a process has counted a
twentieth of a limit, a thread adds that to the database's counter and learns what the other processes have counted.
"""

import logging
import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from queue import Queue

from cachetools import LRUCache
from django.conf import settings
from django.db import transaction
from django.db.models import F

from rolls import database
from rolls.campaigns import addresses
from rolls.campaigns.access import Caller
from rolls.campaigns.callers import digest
from rolls.campaigns.models import Counter
from rolls.core.errors import RateLimited

logger = logging.getLogger(__name__)

MINUTE = 60
MAX_WRONG_CREDENTIALS = 300  # a minute, from one address
MAX_REFUSED_FORMS = 600  # likewise
SHARES_PER_LIMIT = 20
SHARE_PAUSE_SECONDS = 0.02  # bounds the database's work, however many callers there are
CLOCK_SLACK_SECONDS = 10  # machines' clocks differ a little


@dataclass(slots=True)
class _Window:
    identity: str
    ends_at: float  # on the monotonic clock, which never jumps
    count: int = 0
    unshared: int = 0  # calls that have not yet been added to the database's counter
    is_queued: bool = False


_windows = LRUCache[str, _Window](maxsize=100_000)
_to_share = Queue[_Window](maxsize=1_000)
_lock = threading.RLock()
_working_credentials = LRUCache[int, bool](maxsize=10_000)  # by their hashes; only the event loop uses it


def count_call(caller: Caller) -> None:
    if settings.RATE_LIMIT:
        count(_by_network(caller.identity) if caller.is_guest else caller.identity, settings.RATE_LIMIT, MINUTE)


def count_page(caller: Caller, address: str, page: str) -> None:
    """Each address counts by itself, so that a stranger who has the link cannot use up the table's pages."""
    if settings.RATE_LIMIT:
        count(f"{caller.identity} {page} {addresses.network_of(address)}", settings.RATE_LIMIT, MINUTE)


def count(identity: str, limit: int, window_seconds: int) -> None:
    """Refuses the calls after the first `limit` in a window, which opens with its first call."""
    with _lock:
        _check(identity, limit, "calls a minute" if window_seconds == MINUTE else "calls")
        _add(identity, limit, window_seconds)


def check_credential(credential: str, address: str) -> None:
    """Each wrong key or link costs a query, so an address that keeps sending them is refused.

    One that has worked before is always let through, because many people may share an address.
    """
    if not _working_credentials.get(hash(credential)):
        _check(_by_network(f"wrong:{address}"), MAX_WRONG_CREDENTIALS, "wrong keys or links")


def note_credential(credential: str, address: str, *, worked: bool) -> None:
    if worked:
        _working_credentials[hash(credential)] = True
    else:
        _working_credentials.pop(hash(credential), None)
        _add(_by_network(f"wrong:{address}"), MAX_WRONG_CREDENTIALS, MINUTE)


def check_form(address: str) -> None:
    """A form costs a write before anyone knows who sent it, so an address whose forms keep failing is refused."""
    _check(_by_network(f"forms:{address}"), MAX_REFUSED_FORMS, "refused forms a minute")


def note_refused_form(address: str) -> None:
    _add(_by_network(f"forms:{address}"), MAX_REFUSED_FORMS, MINUTE)


def count_sign_in(identity: str, limit: int, window_seconds: int) -> Counter:
    """Counts in the database at once, so that more workers allow no more guesses."""
    _check(identity, limit, "failed sign-ins")
    counter = add_to_counter(identity, 1, window_seconds)
    if counter.count > limit:
        with _lock:  # the next tries are refused without a query
            _windows[identity] = _Window(identity, _monotonic_end(counter), counter.count)
        _check(identity, limit, "failed sign-ins")
    return counter


def take_back(counter: Counter) -> None:
    Counter.objects.filter(pk=counter.pk, ends_at=counter.ends_at).update(count=F("count") - 1)


def forget() -> None:
    with _lock:
        _windows.clear()


@lru_cache(maxsize=1024)
def _by_network(identity: str) -> str:
    """Takes an identity such as "guest:ADDRESS", and puts the address's network in its place."""
    kind, _, address = identity.partition(":")
    return f"{kind}:{addresses.network_of(address)}"


def _check(identity: str, limit: int, what: str) -> None:
    with _lock:
        window = _windows.get(identity)
    if window and window.count >= limit and (wait := ceil(window.ends_at - time.monotonic())) > 0:
        raise RateLimited(f"That is over {limit:,} {what}.", f"Wait {wait} s.", wait)


def _add(identity: str, limit: int, window_seconds: int) -> None:
    now = time.monotonic()
    with _lock:
        window = _windows.get(identity)
        if window is None or window.ends_at <= now:
            window = _windows[identity] = _Window(identity, now + window_seconds)
        window.count += 1
        window.unshared += 1
        is_due = window.unshared * SHARES_PER_LIMIT >= limit or window.count >= limit
        if is_due and not (window.is_queued or _to_share.full()):
            window.is_queued = True
            _to_share.put(window)


@transaction.atomic
def add_to_counter(identity: str, calls: int, window_seconds: float) -> Counter:
    """Adds to the window that all processes share, or opens one. It goes by the wall clock, which machines share."""
    ends_at = time.time() + window_seconds
    counter, _ = Counter.objects.select_for_update().get_or_create(pk=digest(identity), defaults={"ends_at": ends_at})
    if counter.ends_at <= time.time():
        counter.count, counter.ends_at = 0, ends_at
    elif counter.ends_at > ends_at + CLOCK_SLACK_SECONDS:  # the clock was set back
        counter.ends_at = ends_at
    counter.count += calls
    counter.save()
    return counter


def _monotonic_end(counter: Counter) -> float:
    return time.monotonic() + counter.ends_at - time.time()


def share_forever() -> None:
    while True:
        window = _to_share.get()
        try:
            with database.borrowed_connection():
                _share(window)
        except Exception as error:
            logger.warning("Rate limits are counted by each process alone for now: %s", error)
        time.sleep(SHARE_PAUSE_SECONDS)


def _share(window: _Window) -> None:
    with _lock:
        calls, window.unshared, window.is_queued = window.unshared, 0, False
        seconds_left = window.ends_at - time.monotonic()
        if _windows.get(window.identity) is not window or seconds_left <= 0:
            return
    counter = add_to_counter(window.identity, calls, seconds_left)
    with _lock:
        window.count, window.ends_at = max(window.count, counter.count + window.unshared), _monotonic_end(counter)
