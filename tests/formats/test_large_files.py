"""Large files are read by a process of their own, so that they cannot keep a roll waiting."""

import pytest

from rolls.core.errors import OverLimit, Refusal
from tables.formats import process, read_file, read_files
from tables.formats.archive import pack

ROADS = "## Roads\n\n|d2|Road|\n|-|-|\n|1|Wölfe|\n|2|[[Cargo]]|\n\n|Item|Price|\n|-|-|\n|Rope|2 gp|\n"
PADDING = " " * 300_000


def test_a_large_file_gives_what_a_small_one_does():
    def read(text):
        return read_files([("notes/Wege ü.md", text.encode()), ("Cargo.txt", b"Salt\nWool")])

    reading = read(ROADS + PADDING)
    assert reading == read(ROADS)
    assert [row.cells for row in reading.tables[0].table.rows] == [("Wölfe",), ("{{table:cargo}}",)]
    assert "no die, ranges or weights" in reading.notes[0]


def test_its_refusal_keeps_its_kind_and_names_the_file():
    with pytest.raises(OverLimit, match=r"long\.txt: The entry “xxx"):
        read_file("long.txt", b"Wolves\n" + b"x" * 300_000)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.md", (ROADS + PADDING).encode()), ("a.docx", pack({"a.xml": PADDING.encode()}))],
    ids=["md", "docx"],
)
def test_reading_that_hangs_is_stopped(monkeypatch, name, data):
    monkeypatch.setattr(process, "SECONDS_FOR_A_FILE", 0)
    with pytest.raises(Refusal, match="too intricate"):
        read_file(name, data)


def test_a_long_list_of_named_lists_is_not_counted_as_a_grid_with_a_column_for_each():
    text = "".join(f"- Hoard {number}:\n  - Rings\n  - Coins\n" for number in range(600))
    titles = [found.table.title for found in read_file("hoards.yaml", text.encode()).tables]
    assert titles == [f"Hoard {number}" for number in range(600)]
