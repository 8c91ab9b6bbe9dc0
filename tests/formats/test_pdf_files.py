"""Whole PDFs, read by the real child process."""

import pytest

from rolls.core.errors import OverLimit, Refusal, TooLarge
from tables.formats import process, read_files
from tables.formats.pdf.selection import chosen_pages
from tests.support.pdfs import Sheet, gazetteer, numbered, pdf


def test_pages_are_chosen_and_counted():
    progress = []
    reading = read_files([("download", gazetteer())], pages="1, 3", progress=lambda *told: progress.append(told))
    assert [(found.table.id, found.page) for found in reading.tables] == [("weather", 1), ("cargo", 3)]
    assert progress == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("written", "pages"), [("", [1, 2, 3, 4]), ("2 – 3", [2, 3]), ("4,1 1", [1, 4]), ("3-", [3, 4])]
)
def test_ways_to_write_pages(written, pages):
    assert chosen_pages(written, 4) == pages


@pytest.mark.parametrize(("written", "cause"), [("0", "not a page"), ("3-2", "not a page"), ("2-9", "the last is 4")])
def test_pages_that_are_not_there(written, cause):
    with pytest.raises(Refusal, match=cause):
        chosen_pages(written, 4)


@pytest.mark.parametrize(
    ("data", "pages", "kind", "cause"),
    [
        (lambda: pdf(Sheet(), locked=True), "", Refusal, "locked with a password"),
        (lambda: pdf(Sheet().picture(), Sheet().picture().text(300, 760, "2")), "", Refusal, "It is a scan"),
        (lambda: gazetteer()[:400], "", Refusal, "damaged"),
        (lambda: b"<html>Sign in to download</html>", "", Refusal, "not a PDF"),
        (lambda: pdf(*[Sheet()] * 1001), "", OverLimit, "1,001 pages"),
        (lambda: b"%PDF-".ljust(100 * 2**20 + 1), "", TooLarge, "100 MB"),
        (gazetteer, "one\0", Refusal, "not a page"),
    ],
)
def test_refusals_name_the_cause(data, pages, kind, cause):
    with pytest.raises(kind, match=cause):
        read_files([("book.pdf", data())], pages=pages)


def test_a_scanned_page_among_others_is_named():
    sheet = Sheet()
    sheet.table(60, 100, numbered(["Rain", "Sun"]), header=("d2", "Sky"))
    reading = read_files([("book.pdf", pdf(sheet, Sheet().picture()))])
    assert reading.notes == ["Passed over page 2: a picture or a scan has no text to read."]


def test_a_reader_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(process, "SECONDS_FOR_A_PAGE", 0)
    with pytest.raises(Refusal, match="too intricate"):
        read_files([("book.pdf", gazetteer())])


def test_a_choice_of_pages_that_is_too_long_for_a_command_line_is_refused():
    with pytest.raises(OverLimit, match="choice of pages"):
        read_files([("book.pdf", gazetteer())], pages="1," * 100_000)


def test_type_of_a_size_that_overflows_is_passed_over():
    sheet = Sheet().text(60, 60, "A title ", size=10**400)
    sheet.table(60, 105, numbered(["Rain", "Fog", "Hail", "Sun"]), header=("d4", "Result"))
    [found] = read_files([("a.pdf", pdf(sheet))]).tables
    assert len(found.table.rows) == 4


def test_a_word_that_falls_into_a_thousand_parts_does_not_stop_the_page():
    sheet = Sheet()
    sheet.drawing = b"BT /plain 1.1 Tf 0.12 Tc 1 0 0 1 1 100 Tm (%s) Tj ET\n" % (b"iI" * 650)
    sheet.table(60, 105, numbered(["Rain", "Fog", "Hail", "Sun"]), header=("d4", "Result"))
    [found] = read_files([("a.pdf", pdf(sheet))]).tables
    assert len(found.table.rows) == 4
