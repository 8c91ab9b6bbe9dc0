"""What the tests of PDF layouts share. The reader runs in the process of the tests, which is quicker."""

import io
from unittest.mock import patch

import pytest

from tables.formats import process, read_files, worker
from tables.formats.ranges import write_range
from tests.support.pdfs import pdf

ANIMALS = ["Wolves", "Bears", "Crows", "Boars", "Eels", "Moths"]
METALS = ["Tin", "Lead", "Iron", "Zinc", "Gold", "Brass"]
PROSE = """The road bends north beyond the mill and then it
follows the river for a day or more, until the
hills close in and the water runs too fast for any
boat. Those who walk it in winter should carry
their own firewood, for the wardens let nobody
cut so much as a twig between the two bridges,
and the inns are shut until the thaw has come
and the drovers bring their herds down again."""
WRAPPED = [
    ("1-2", "A pedlar who sells maps of places\nthat have since burnt down."),
    ("3", "Nobody."),
    ("4-5", "Two wardens, arguing over whether\nthe law on twigs applies to Lord\nAshby, who has cut one."),
    ("6", "A drover asleep in the ditch, with\n7 geese on guard."),
]
any_order = pytest.mark.parametrize("order", ["as written", "by columns", "across", "shuffled"])


def _messages_from_this_process(job, data):
    sent = []
    worker.read(job, io.BytesIO(data), sent.append)
    yield from sent


def read(*sheets, **options):
    with patch.object(process, "messages", _messages_from_this_process):
        return read_files([("book.pdf", pdf(*sheets, **options))])


def rows_of(found):
    return [(write_range(row.range), *row.cells) for row in found.table.rows]


def tables(*sheets, **options):
    return [rows_of(found) for found in read(*sheets, **options).tables]


def unwrapped(rows):
    return [tuple(cell.replace("\n", " ") for cell in row) for row in rows]
