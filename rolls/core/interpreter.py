"""Settings of Python itself, which keep one caller's work from pausing everyone's rolls or swelling the process."""

import ctypes
import gc
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A roll takes the interpreter's lock some forty times. Beside a busy thread it waits this long each time.
SWITCH_SECONDS = 0.0001
# A full collection stops every thread for as long as it takes to visit each cached table, so it is made rare.
COLLECTION_THRESHOLDS = (5_000, 5, 200)
# Long work, such as an import, holds many more objects. A full collection waits for it to end, though not for ever.
BUSY_COLLECTION_THRESHOLDS = (5_000, 5, 400)

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_MEGABYTE = 2**20

_USUAL_SWITCH_SECONDS = sys.getswitchinterval()
_lock = threading.Lock()
_busy_threads = 0


def keep_collections_short() -> None:
    """Call it once start-up is over. What start-up made lives for ever, so it need never be visited."""
    gc.freeze()
    gc.set_threshold(*COLLECTION_THRESHOLDS)


def hand_back_freed_memory() -> None:
    """Left alone, glibc gives each thread a heap of its own, and lets each keep up to 64 MB that has been freed."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, _MEGABYTE)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _MEGABYTE)


@contextmanager
def giving_way() -> Iterator[None]:
    """Goes around work that may compute for long. Threads switch often only meanwhile, since that costs CPU time."""
    _count_busy(1)
    try:
        yield
    finally:
        _count_busy(-1)


def _count_busy(change: int) -> None:
    global _busy_threads
    with _lock:
        _busy_threads += change
        sys.setswitchinterval(SWITCH_SECONDS if _busy_threads else _USUAL_SWITCH_SECONDS)
        gc.set_threshold(*(BUSY_COLLECTION_THRESHOLDS if _busy_threads else COLLECTION_THRESHOLDS))
