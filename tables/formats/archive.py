"""Zip files, opened only as far as is safe."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rolls.core.errors import Refusal, TooLarge
from tables.formats.limits import MAX_TABLES

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError, IndexError)


@contextmanager
def _open_zip(data: bytes, limit: int) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MAX_TABLES or sum(member.file_size for member in members) > limit:
                raise TooLarge(f"It unpacks to more than {limit // 2**20} MB or {MAX_TABLES:,} files.", "Split it up.")
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise Refusal("It is packed in an unusual way.", "Unpack it, and import the files.")
            yield archive
    except _DAMAGE as error:
        raise Refusal("It is damaged, or locked with a password.", "Save it again.") from error


def unpack(data: bytes, limit: int) -> list[tuple[str, bytes]]:
    with _open_zip(data, limit) as archive:
        return [(member.filename, _read(archive, member)) for member in archive.infolist() if not member.is_dir()]


def unpacked_size(data: bytes) -> int:
    """The size of any file, with that of its members if it is a zip, as office files are."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return max(len(data), sum(member.file_size for member in archive.infolist()))
    except _DAMAGE:
        return len(data)


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # with a size, no more than that is ever inflated


def pack(files: Mapping[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()
