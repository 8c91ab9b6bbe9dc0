"""Makes Rollbook's modules load sooner."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Goes around large imports. What they make lasts as long as the process, so the collector need never visit it.

    Left on, the collector would take about a sixth of the time to start, and pause again at exit.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
