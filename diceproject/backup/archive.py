"""A backup is gzipped JSON Lines: a header, then the rows. Every later release must read what this one writes."""

import base64
import gzip
import json
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from django.utils.duration import duration_iso_string
from pydantic import AwareDatetime, BaseModel, NonNegativeInt

from rolls.core.errors import Refusal

FORMAT, VERSION = "rollbook-backup", 1
UPGRADE_HINT = "Upgrade Rollbook, then restore again."

_GZIP_START, _SQLITE_START = b"\x1f\x8b", b"SQLite format 3\0"
_BLOCK = 2**20
_PROGRESS_STEP = 5_000

Row = list[Any]


class Section(BaseModel):
    """Describes the rows of one database table."""

    table: str
    columns: list[str]
    rows: NonNegativeInt
    last_id: NonNegativeInt  # the highest ever given out, even to a row that is gone


class Header(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    release: str
    made_at: AwareDatetime
    migrations: list[tuple[str, str]]
    sections: list[Section]

    @property
    def rows(self) -> int:
        return sum(section.rows for section in self.sections)


def write(path: Path, header: Header, rows: Iterable[Iterable[Any]]) -> None:
    encode = json.JSONEncoder(separators=(",", ":"), default=_as_text, check_circular=False).encode
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8", newline="\n") as file:
        file.write(header.model_dump_json() + "\n")
        file.writelines(encode(row) + "\n" for row in rows)


def _as_text(value: object) -> str:
    """Writes a value as its field's `to_python` reads it. Django's own JSON encoder would cut times to milliseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def counted(rows: Iterable[Any], total: int, verb: str) -> Iterator[Any]:
    """Passes the rows on, and shows on a terminal how far a long job has come."""
    shown = total > _PROGRESS_STEP and sys.stderr.isatty()
    for done, row in enumerate(rows, 1):
        if shown and (done % _PROGRESS_STEP == 0 or done == total):
            ending = "\n" if done == total else ""
            print(f"\r{verb} {done:,} of {total:,} rows", end=ending, file=sys.stderr, flush=True)
        yield row


class Archive:
    """A backup that has been read to its end and found whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as file:
            first_line = file.readline(_BLOCK)
            self._require_known_format(first_line, file)
            self.header = Header.model_validate_json(first_line)
            if _count_lines(file) != self.header.rows:
                raise self.damaged("it does not hold as many rows as it says")

    def rows(self) -> Iterator[Row]:
        with self._opened() as file:
            file.readline()
            yield from map(json.loads, file)

    def damaged(self, cause: str) -> Refusal:
        return Refusal(
            f"{self.path} is damaged: {cause}.", "Nothing was changed. Copy it again, or use another backup."
        )

    def _require_known_format(self, first_line: bytes, rest: gzip.GzipFile) -> None:
        try:
            fields = json.loads(first_line)
            name, version = fields["format"], int(fields["version"])
        except (ValueError, LookupError, TypeError):
            name = None
        if name != FORMAT or version > VERSION:
            _count_lines(rest)  # the checksum at the end tells damage from another kind of file
        if name != FORMAT:
            raise self._unrelated()
        if version > VERSION:
            raise Refusal(f"{self.path} was made by a newer Rollbook, in backup format {version}.", UPGRADE_HINT)

    @contextmanager
    def _opened(self) -> Iterator[gzip.GzipFile]:
        try:
            with self.path.open("rb") as packed:
                self._require_gzip(packed)
                yield gzip.GzipFile(fileobj=packed)
        except EOFError:
            raise self.damaged("it is cut short") from None
        except (gzip.BadGzipFile, zlib.error):
            raise self.damaged("its contents fail their checksum") from None
        except ValueError:
            raise self.damaged("a line of it cannot be read") from None
        except OSError as error:
            raise Refusal(f"Cannot read {self.path}: {error.strerror}.") from None

    def _require_gzip(self, packed: BinaryIO) -> None:
        if not packed.seekable():
            raise Refusal(f"{self.path} is a pipe, and a backup is read twice.", "Save it as a file first.")
        start = packed.read(len(_SQLITE_START))
        packed.seek(0)
        if not start:
            raise self.damaged("it is empty")
        if start == _SQLITE_START:
            raise Refusal(
                f"{self.path} is a SQLite database, not a Rollbook backup.",
                "If it is Rollbook's, stop Rollbook and put it in place of rollbook.sqlite3 in the data folder.",
            )
        if not start.startswith(_GZIP_START):
            raise self._unrelated()

    def _unrelated(self) -> Refusal:
        return Refusal(f"{self.path} is not a Rollbook backup.", "Give a file as 'rollbook backup' wrote it.")


def _count_lines(file: gzip.GzipFile) -> int:
    return sum(block.count(b"\n") for block in iter(partial(file.read, _BLOCK), b""))
