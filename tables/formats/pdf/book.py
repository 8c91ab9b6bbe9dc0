"""Reading a whole PDF, a few pages at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from tables.formats.draft import Draft
from tables.formats.pdf.across import tables_across
from tables.formats.pdf.breaks import find_pieces
from tables.formats.pdf.bullets import die_headings, with_bullets_numbered
from tables.formats.pdf.document import PdfFile
from tables.formats.pdf.drafts import drafts_of
from tables.formats.pdf.findings import Findings
from tables.formats.pdf.joining import join
from tables.formats.pdf.margins import without_margins
from tables.formats.pdf.selection import chosen_pages
from tables.formats.pdf.words import Page, Word

OnPage = Callable[[int, int, int], None]  # It is told a page's number, its place among the chosen, and their count.

_FEWEST_WORDS = 15  # A scan may have a page number or a stamp.


def read_pdf(file: BinaryIO, written_pages: str, notes: list[str], on_page: OnPage) -> list[Draft]:
    document = PdfFile(file)
    pages = chosen_pages(written_pages, document.page_count)
    findings = Findings(page_count=len(pages))
    _add_tables(without_margins(_upright_words(document, pages, findings, on_page)), findings)
    findings.tables.sort(key=lambda table: table.page)
    return drafts_of(findings, notes)


def _upright_words(
    document: PdfFile, pages: list[int], findings: Findings, on_page: OnPage
) -> Iterator[tuple[int, list[Word]]]:
    """Each page's number and words. Text that is printed sideways is searched for tables at once, by itself."""
    for place, number in enumerate(pages, 1):
        on_page(number, place, len(pages))
        words, *sideways = document.words(number)
        for turned in sideways:
            _add_tables([Page(number, turned)], findings)
        if len(words) < _FEWEST_WORDS and document.has_a_picture(number):
            findings.pictures.append(number)
        elif sum("\ufffd" in word.text for word in words) * 2 > len(words):
            findings.garbled.append(number)
        yield number, words


def _add_tables(pages: Iterable[Page], findings: Findings) -> None:
    findings.add(join(find_pieces(_surveyed(page, findings) for page in pages)))


def _surveyed(page: Page, findings: Findings) -> Page:
    """Does the steps that need no other page."""
    findings.add(tables_across(page))
    findings.die_headings += [(page.number, heading) for heading in die_headings(page)]
    return with_bullets_numbered(page)
