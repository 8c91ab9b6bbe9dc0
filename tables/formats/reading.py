"""Reading files and pastes: all or nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypedDict, Unpack

from rolls.core.errors import OverLimit, Refusal, TooLarge
from rolls.core.limits import MAX_PDF_BYTES, MAX_UPLOAD_BYTES
from rolls.core.text import require_storable, shorten
from tables.engine.table import LARGE_SET
from tables.formats.archive import unpack, unpacked_size
from tables.formats.draft import Draft
from tables.formats.finishing import brief, finish, give_ids, settle_drafts
from tables.formats.linking import link_tables
from tables.formats.process import Progress, read_apart
from tables.formats.registry import read_source
from tables.formats.results import Reading
from tables.formats.source import WHAT_IS_READ, Source, one_line, refusals_in, scrub, stem_of

_LARGEST_READ_HERE = 2**18  # bytes; above this, a single step of reading could keep a roll waiting
_LONGEST_CHOICE_OF_PAGES = 5_000  # characters, which is enough to name each page by itself
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")  # It may have the byte-order mark of UTF-8.


class Options(TypedDict, total=False):
    roll_dice_in_text: bool  # make a roll of the dice in "2d6 wolves"
    links: bool  # make references of [[Cargo]] and "Roll on the Cargo table"; on unless it is False
    both_ways: bool  # also give the tables as they would be with links off, for a preview to choose from
    known: Mapping[str, str]  # the id and title of each table that the campaign has, for links to lead to
    pages: str  # those to read of each PDF
    progress: Progress | None


class _File(NamedTuple):
    """What was read from a source. Its bytes and its text are not kept."""

    name: str
    is_pdf: bool
    drafts: list[Draft]
    notes: list[str]


def read_paste(text: str, **options: Unpack[Options]) -> Reading:
    # With a byte-order mark, the encoding is not guessed.
    return read_file("", require_storable(text).encode("utf-8-sig"), **options)


def read_file(name: str, data: bytes, **options: Unpack[Options]) -> Reading:
    return read_files([(name, data)], **options)


def read_files(files: Iterable[tuple[str, bytes]], **options: Unpack[Options]) -> Reading:
    """Ids are unique across the files, and links between them become references."""
    pages = options.get("pages", "")
    if len(pages) > _LONGEST_CHOICE_OF_PAGES:
        raise OverLimit("The choice of pages is too long.", "Write them like 12-14, 30.")
    read = [_read(source, options) for name, data in files for source in _sources(scrub(name), data)]
    if not read:
        raise Refusal("There is no file to read.", WHAT_IS_READ)
    give_ids([draft for file in read for draft in file.drafts])
    _tag_large_sets(read)
    reading = Reading([])
    if pages.strip() and not any(file.is_pdf for file in read):
        reading.notes.append("The choice of pages was not used: it is only for a PDF.")
    for file in read:
        reading.notes.extend(f"{file.name}: {note}" if len(read) > 1 else note for note in brief(file.notes))
    _link_and_finish(read, reading, options)
    return reading


def _link_and_finish(read: list[_File], reading: Reading, options: Options) -> None:
    known, rolling = options.get("known", {}), options.get("roll_dice_in_text", False)
    copies = [[draft.copy() for draft in file.drafts] for file in read] if options.get("both_ways") else []
    link_tables([file.drafts for file in read], known, mentions=options.get("links", True))
    if copies:
        link_tables(copies, known, mentions=False)
    unlinked = {draft.id: draft for drafts in copies for draft in drafts}
    for file in read:
        for draft in file.drafts:
            with refusals_in(file.name), refusals_in(draft.id if len(file.drafts) > 1 else ""):
                if (copy := unlinked.get(draft.id)) and copy.rows != draft.rows:
                    reading.unlinked.append(finish(copy, roll_dice_in_text=rolling))
                reading.tables.append(finish(draft, roll_dice_in_text=rolling))


def _tag_large_sets(read: list[_File]) -> None:
    """Tags the tables of a large file or archive with its name, so that listings can sum them up."""
    by_upload: dict[str, list[Draft]] = defaultdict(list)
    for file in read:
        before, archive_suffix, _ = file.name.casefold().partition(".zip/")
        by_upload[stem_of(before + archive_suffix)] += file.drafts
    for name, drafts in by_upload.items():
        if len(drafts) >= LARGE_SET:
            for draft in drafts:
                if "tags" not in draft.details:
                    draft.details["tags"] = (shorten(one_line(name.replace(",", " ")), 60) or "imported",)
                    draft.guessed.add("tags")


def _sources(name: str, data: bytes) -> Iterator[Source]:
    source = Source(name, data)
    with refusals_in(name):
        limit = MAX_PDF_BYTES if source.is_pdf else MAX_UPLOAD_BYTES
        if len(data) > limit:
            raise TooLarge(f"It is larger than {limit // 2**20} MB.", "Split it into smaller files.")
        members = unpack(data, MAX_UPLOAD_BYTES) if source.suffix == ".zip" else None
    if members is None:
        yield source
    for path, content in members or ():
        if not any(part.startswith((".", "__MACOSX")) for part in path.split("/")):
            yield Source(f"{name}/{scrub(path)}", content)


def _read(source: Source, options: Options) -> _File:
    with refusals_in(source.name):
        if _BLANK.fullmatch(source.data):
            raise Refusal("It is empty.")
        if source.is_pdf or unpacked_size(source.data) > _LARGEST_READ_HERE:
            drafts = read_apart(source, options.get("pages", "") if source.is_pdf else "", options.get("progress"))
        else:
            drafts = settle_drafts(read_source(source), source)
    return _File(source.name, source.is_pdf, drafts, source.notes)
