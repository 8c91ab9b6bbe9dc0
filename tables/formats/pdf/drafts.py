"""From the numbered rows that a book prints to drafts of those that are dice tables."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.engine.table import Range
from tables.formats import headers
from tables.formats.dice import bounds, find_dice, find_die, lowest_total, usual_die
from tables.formats.draft import Draft
from tables.formats.grid import read_grid
from tables.formats.pdf.findings import Findings, PrintedTable
from tables.formats.pdf.selection import name_pages
from tables.formats.ranges import (
    any_is_wide,
    are_gapless,
    end,
    extent,
    follows,
    in_context,
    mostly_consecutive,
    start,
    write_range,
)
from tables.formats.source import refusals_in, scrub
from tables.formats.wrapping import join_lines

_ROLLING = re.compile(r"\b(?:roll|random|w[üu]rf|zufall|aléatoire|lance[zr]|tirada|aleatori)", re.IGNORECASE)
_IN_ORDER = re.compile(
    r"\b(?:steps?|sequence|procedure|order|phases?|contents|index|how to|summary|checklist)\b", re.IGNORECASE
)
_LEADER = re.compile(r"(?: ?[.…·]){5,}")
_LONGEST_PLAIN_ENTRY = 100  # on average, in a list that says nothing of rolling


def drafts_of(findings: Findings, notes: list[str]) -> list[Draft]:
    drafts, passed_over = [], []
    tables = [replace(table, ranges=in_context(table.ranges)) for table in findings.tables if _has_results(table)]
    pages_with_lists = {table.page for table in tables if not any(table.header) and _is_rolled(table)}
    for table in tables:
        if _is_rolled(table, has_company=table.page in pages_with_lists):
            with refusals_in(f"Page {table.page}"):
                drafts += _drafts(table)
        elif len(table.rows) > 3 and mostly_consecutive(table.ranges):
            passed_over.append(table.page)
    if passed_over:
        notes.append(
            f"Passed over numbered rows that name no die, on {name_pages(passed_over)}."
            " If some are a table, copy them and paste them in."
        )
    if unread := _unread_headings(findings):
        notes.append(
            f"No table was found under {shorten(', '.join(unread), 1000)}. If one is there, copy it and paste it in."
        )
    if findings.pictures:
        notes.append(f"Passed over {name_pages(findings.pictures)}: a picture or a scan has no text to read.")
    if findings.garbled:
        notes.append(f"Passed over the text of {name_pages(findings.garbled)}: its fonts do not name their letters.")
    if not drafts:
        raise _nothing_found(findings, notes)
    return drafts


def _unread_headings(findings: Findings) -> list[str]:
    """The headings that name a die, and stand over none of the tables on their page or the next."""
    above_tables: dict[int, str] = defaultdict(str)
    for table in findings.tables:
        for page in (table.page - 1, table.page):
            above_tables[page] += f" {table.section} {table.lead} {' '.join(table.header)}"
    return [
        f"“{scrub(heading)}” (page {page})"
        for page, heading in findings.die_headings
        if heading not in above_tables[page]
    ]


def _nothing_found(findings: Findings, notes: list[str]) -> Refusal:
    use_ocr = "Run it through a program that recognises text (OCR), and import the result."
    if len(findings.pictures) * 2 > findings.page_count:
        return Refusal("It is a scan: its pages are pictures, with no text to read.", use_ocr)
    if len(findings.garbled) * 2 > findings.page_count:
        return Refusal("Its text cannot be read, because its fonts do not name their letters.", use_ocr)
    return Refusal(
        " ".join(["No dice table was found.", *notes]),
        "In a PDF, a table needs its numbers or ranges one below another.",
    )


def _texts(table: PrintedTable) -> list[str]:
    return [" ".join(line for cell in row for line in cell) for row in table.rows]


def _has_results(table: PrintedTable) -> bool:
    """A track on a character sheet has no text, and numbered headings only announce theirs."""
    texts = _texts(table)
    return sum(map(bool, texts)) * 3 > len(texts) * 2 and not all(text.endswith(":") for text in texts)


def _names_the_roll(header: str) -> bool:
    if headers.names_the_roll(header):
        return header.casefold() not in headers.NOT_ALWAYS_ROLLED
    return bool(_ROLLING.search(header))


def _is_rolled(table: PrintedTable, *, has_company: bool = False) -> bool:
    """`has_company` says that other lists on its page are tables."""
    ranges, corner = table.ranges, table.header[0]
    if _names_the_roll(corner):
        return _can_give_most(die, ranges) if (die := find_die(corner)) else mostly_consecutive(ranges)
    units = [text for text in _texts(table) if text[:1].islower() or len(text) < 2]
    are_amounts = not table.are_set_off and len(units) * 2 > len(ranges)  # as in "1 lb.", "2 lb."
    if headers.names_a_scale(corner) or headers.names_a_score(corner) or are_amounts or not _count_up(ranges):
        return False
    if _die_above(table):
        return True
    if named := find_dice(table.title):
        return any(lowest_total(die) == extent(ranges)[0] for die in named)
    is_labelled = not (headers.names_an_index(corner) or headers.names_the_roll(corner))
    if is_labelled and (len(table.header) > 2 or extent(ranges)[0] != 1):
        return False
    return _looks_rolled(table, has_company=has_company)


def _can_give_most(die: str, ranges: list[Range]) -> bool:
    """Modifiers take a table past its die. But "DF" over 3 and 4 is more likely a defence factor than a Fudge die."""
    lowest, highest = bounds(die)
    if lowest is None or highest is None or (len(ranges) > 2 and mostly_consecutive(ranges)):
        return True
    return sum(start(span) <= highest and end(span) >= lowest for span in ranges) * 2 >= len(ranges)


def _count_up(ranges: list[Range]) -> bool:
    """A few may be misprinted."""
    in_step = sum(follows(*pair) for pair in pairwise(ranges))
    return are_gapless(ranges) or in_step >= max(3, len(ranges) * 0.6)


def _die_above(table: PrintedTable) -> str | None:
    """A die that the text above the table names, and that can give each of its rows."""
    low, high = extent(table.ranges)
    is_open_below, is_open_above = table.ranges[0][0] is None, table.ranges[-1][1] is None
    for die in find_dice(f"{table.section} {table.lead} {' '.join(table.header)}")[::-1]:
        lowest, highest = bounds(die)
        if lowest is None or highest is None:
            continue
        starts_alike = lowest == low or (is_open_below and lowest < low)
        ends_alike = highest == high or (is_open_above and highest > high)
        if starts_alike and ends_alike:
            return die
    return None


def _looks_rolled(table: PrintedTable, *, has_company: bool) -> bool:
    """For rows with no die named anywhere, which may as well be steps or chapters."""
    ranges, texts = table.ranges, _texts(table)
    is_wordy = sum(any(map(str.isalpha, text)) for text in texts) * 2 > len(texts)
    if not is_wordy or _IN_ORDER.search(f"{table.title} {table.lead[-80:]}") or _LEADER.search(texts[0]):
        return False
    if len(table.strays) > 2:  # numbered headings, with their paragraphs between them
        return False
    has_spans = any_is_wide(ranges)
    above = f"{table.section} {table.lead}"
    speaks_of_rolling = bool(find_dice(above) or _ROLLING.search(above))
    length = sum(map(len, texts)) / len(texts)
    if not usual_die(ranges) or extent(ranges)[1] < 4:
        is_a_long_list = len(ranges) >= 12 and extent(ranges)[0] == 1 and length < _LONGEST_PLAIN_ENTRY
        is_labelled = bool(table.header[0]) or "rules" in table.title.casefold()
        return (has_spans and speaks_of_rolling and len(ranges) > 2) or (is_a_long_list and not is_labelled)
    if has_spans or extent(ranges)[0] > 1:  # steps and chapters count one by one from 1
        return True
    if len(ranges) < 6:  # four steps are far commoner than a d4 that is not named
        return (speaks_of_rolling or has_company) and length < _LONGEST_PLAIN_ENTRY * 0.6
    return speaks_of_rolling or length < _LONGEST_PLAIN_ENTRY * (2 if len(ranges) >= 12 else 1)


def _drafts(table: PrintedTable) -> list[Draft]:
    notes: list[str] = []
    rows = [
        [write_range(span), *(_one_line(cell, notes) for cell in row)]
        for span, row in zip(table.ranges, table.rows, strict=True)
    ]
    _drop_separators(rows)
    corner, *names = map(scrub, table.header)
    drafts = read_grid([[find_die(corner) or _die_above(table) or "Roll", *names], *rows])
    for draft in drafts:
        draft.page = table.page
        draft.lead = scrub(f"{table.section} {table.lead}")
        draft.heading = scrub(_heading(table, draft.heading if len(drafts) > 1 else draft.subject))
        draft.section = scrub(table.section)
        draft.subject = ""
        draft.doubt = ""
    drafts[0].notes += notes + _doubts(table, rows)
    for stray in table.strays:
        drafts[0].leave_out(scrub(stray), "it stands between two rows")
    return drafts


def _one_line(lines: list[str], notes: list[str]) -> str:
    return scrub(join_lines([_LEADER.sub(" ", line).strip() for line in lines], notes))


def _drop_separators(rows: list[list[str]]) -> None:
    """As in "1 – Wolves", where a wide space has parted the dash from its number."""
    if all(re.match(r"[-–—:=•] ", row[1]) for row in rows):
        for row in rows:
            row[1] = row[1][2:]


def _heading(table: PrintedTable, subject: str) -> str:
    """The title over the table, or else what its header calls it, after the heading of its part of the book."""
    if table.title:
        return table.title
    if table.header[0] and not _names_the_roll(table.header[0]) and subject:
        subject = f"{table.header[0]} {subject}"  # a title that is set across the header
    subject = subject or (table.header[0] if _holds_a_title(table.header[0]) else "")
    if table.section and subject and subject.casefold() not in table.section.casefold():
        return subject if table.section.casefold() in subject.casefold() else f"{table.section}: {subject}"
    return table.section or subject or f"Table on page {table.page}"


def _holds_a_title(corner: str) -> bool:
    return " " in corner and not all(map(headers.names_the_roll, corner.split()))


def _doubts(table: PrintedTable, rows: list[list[str]]) -> list[str]:
    doubts = [
        f"Row {row[0]} has a letter or a symbol that the PDF does not name. It is shown as \ufffd."
        for row in rows
        if any("\ufffd" in cell for cell in row)
    ]
    doubts += [
        f"“{shorten(scrub(line))}”, at the foot of a page, was joined to the row above. Delete it if it is a footer."
        for line in table.last_lines
    ]
    if table.is_uneven:
        doubts.append("It is printed in parts that seem to have different columns. Compare it with the page.")
    if table.beside:
        doubts.append(f"Left out the text beside the table that starts with “{shorten(scrub(table.beside))}”.")
    if table.beyond:
        doubts.append(
            f"Left out “{shorten(scrub(table.beyond))}”, at the head of the next column or page."
            f" If it is the rest of row {rows[-1][0]}, add it."
        )
    return doubts
