"""The process that `process.py` starts. The file is its standard input, and the `Job` is its one argument."""

import json
import os
import pickle
import sys
from collections.abc import Callable
from typing import BinaryIO

from rolls.core.errors import Refusal
from tables.formats.finishing import settle_drafts
from tables.formats.process import Finished, Job, Message, PageStarted
from tables.formats.registry import read_source
from tables.formats.source import Source

_MOST_MEMORY = 2**30  # A small file can unpack to any size.


def read(job: Job, file: BinaryIO, send: Callable[[Message], None]) -> None:
    source = Source(job.name, b"" if job.is_pdf else file.read())  # PDFium reads only what it needs of the file.
    try:
        if job.is_pdf:
            from tables.formats.pdf.book import read_pdf

            drafts = read_pdf(file, job.pages, source.notes, lambda *page: send(PageStarted(*page)))
        else:
            drafts = read_source(source)
        send(Finished(settle_drafts(drafts, source), source.notes))
    except Refusal as refusal:
        send(refusal)


def _send(message: Message) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # Rolls come first.
    if sys.platform == "linux":
        import resource

        _, highest = resource.getrlimit(resource.RLIMIT_DATA)
        if highest == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, highest))
    read(Job(*json.loads(sys.argv[1])), sys.stdin.buffer, _send)


if __name__ == "__main__":
    main()
