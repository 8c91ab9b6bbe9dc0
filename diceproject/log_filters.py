"""Keeps keys, tokens, links and rolls out of the log, and an outage from flooding it."""

import copy
import logging
import re
import threading
import traceback
from collections.abc import Iterator
from typing import Any

from cachetools import TTLCache

from rolls.core.errors import SetupError, TryLater

HIDDEN = "[hidden]"
REPEAT_SECONDS = 10

_CREDENTIAL = re.compile(
    r"""
    (?<=/l/)[^/\s]+ | (?<=/live/)\S+ | (?<=/mcp/)\S+ | (?<=/welcome/)\S+  # paths that are credentials
    | (?<=\?)\S+                                                          # queries
    | \brb_\w+ | [\w-]{30,}                                               # keys and tokens, wherever they are
    """,
    re.VERBOSE,
)
_QUOTE_NO_DATA = (TryLater, SetupError, ImportError, AttributeError, NameError)
_PYTHONS_OWN = (TypeError, IndexError, ZeroDivisionError, RecursionError)
_LOGGERS_THAT_QUOTE_REQUESTS = ("mcp", "oauthlib", "oauth2_provider", "sse_starlette")


class DiscreetFormatter(logging.Formatter):
    """An exception's text may quote a secret roll, so it is kept only where it cannot have come from anyone's data."""

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.msg, record.args, record.exc_text = _message(record), None, None
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        return "".join(_trace(exc_info[1], set())).rstrip()


class NoRepeats(logging.Filter):
    """Drops a record that says the same as one of the last few seconds."""

    def __init__(self) -> None:
        super().__init__()
        self._recent: TTLCache[object, logging.LogRecord] = TTLCache(maxsize=256, ttl=REPEAT_SECONDS)
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        event = _message(record), _discreet(error)
        with self._lock:
            return self._recent.setdefault(event, record) is record


def _message(record: logging.LogRecord) -> str:
    message = str(_discreet(record.msg))
    if record.args and record.name.partition(".")[0] not in _LOGGERS_THAT_QUOTE_REQUESTS:
        message %= tuple(map(_discreet, record.args)) if isinstance(record.args, tuple) else record.args
    if record.name != "uvicorn.error":  # it reports a failed start as a message of many lines
        message = message.partition("\n")[0]  # what follows is detail: a failing row, a task's result
    return _CREDENTIAL.sub(HIDDEN, message)


def _discreet(value: object) -> object:
    return _describe(value) if isinstance(value, BaseException) else value


def _describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, _QUOTE_NO_DATA) or (isinstance(error, _PYTHONS_OWN) and _was_raised_by_python(error)):
        return f"{name}: {error}"
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    # Text that is written in the failing code, such as the "x" of row["x"], is nobody's secret.
    in_code = [value for frame, _ in traceback.walk_tb(error.__traceback__) for value in frame.f_code.co_consts]
    in_code += [member for value in in_code if isinstance(value, tuple) for member in value]
    shown = [repr(argument) if isinstance(argument, str) and argument in in_code else HIDDEN for argument in error.args]
    return f"{name}({', '.join(shown)})"


def _was_raised_by_python(error: BaseException) -> bool:
    """Python's own messages name types. One from a `raise` statement may quote a value."""
    frames = traceback.extract_tb(error.__traceback__)
    line = frames[-1].line if frames else None
    return bool(line and "raise" not in line)


def _trace(error: BaseException | None, seen: set[int]) -> Iterator[str]:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield from _trace(error.__cause__ or error.__context__, seen)
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _trace(member, seen)
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield _describe(error) + "\n"
