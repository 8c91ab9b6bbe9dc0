"""Reading a PDF or a large file in a process of its own.

Such a file takes seconds, and one call to a parser or a regular expression would hold the interpreter's lock against
every roll. A separate process can also be stopped, gives its memory back, and takes nothing with it if it crashes.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from typing import IO, NamedTuple

from rolls.core.errors import Refusal
from tables.formats.draft import Draft
from tables.formats.source import Source

SECONDS_FOR_A_PAGE = 30.0
SECONDS_FOR_A_FILE = 300.0  # This is for a file without pages, and leaves room for the slowest of machines.

Progress = Callable[[int, int], None]  # It is told which page is being read, and of how many.


class Job(NamedTuple):
    """What the worker is told about the file that is its standard input."""

    name: str
    is_pdf: bool
    pages: str


class PageStarted(NamedTuple):
    number: int  # in the file
    place: int  # among the chosen pages, from 1
    total: int


class Finished(NamedTuple):
    drafts: list[Draft]
    notes: list[str]


# The worker sends a message for each page of a PDF, and then its result.
Message = PageStarted | Finished | Refusal


def read_apart(source: Source, pages: str, progress: Progress | None) -> list[Draft]:
    page = 0
    with closing(messages(Job(source.base_name, source.is_pdf, pages), source.data)) as received:
        for message in received:
            if isinstance(message, Refusal):
                raise message
            if isinstance(message, Finished):
                source.notes += message.notes
                return message.drafts
            page = message.number
            if progress:
                progress(message.place, message.total)
    if page:
        raise Refusal(f"Page {page} is damaged, or too intricate to read.", "Choose other pages.")
    raise Refusal("It is damaged, or too intricate to open.", "Download or save it again.")


def messages(job: Job, data: bytes) -> Generator[Message, None, None]:
    """Starts the worker. The messages end early if it dies, or is stopped for taking too long."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        with _start_worker(job, file) as worker:
            try:
                while message := _next_message(worker, SECONDS_FOR_A_PAGE if job.is_pdf else SECONDS_FOR_A_FILE):
                    yield message
            finally:
                worker.kill()


def _start_worker(job: Job, file: IO[bytes]) -> subprocess.Popen[bytes]:
    # Neither standard input nor output is inherited: under `rollbook stdio` they carry the protocol.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker", json.dumps(job)],
        stdin=file,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _next_message(worker: subprocess.Popen[bytes], seconds: float) -> Message | None:
    """A pickle is read from the pipe piece by piece, so other threads run meanwhile, however large it is."""
    assert worker.stdout
    timer = threading.Timer(seconds, worker.kill)
    timer.start()
    try:
        message: Message = pickle.load(worker.stdout)
    except (EOFError, pickle.UnpicklingError):
        return None
    finally:
        timer.cancel()
    return message
