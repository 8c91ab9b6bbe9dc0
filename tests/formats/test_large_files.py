"""Large files are read by a process of their own, so that they cannot keep a roll waiting."""

import json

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


LONG = "word " * 12_000
TWO_ROWS = [["1", "Sun"], ["2", "Fog"]]
REPEATING = {
    "description.json": json.dumps({"name": "A", "description": LONG, "tables": dict.fromkeys(range(200), TWO_ROWS)}),
    "datasworn.json": json.dumps(
        {"datasworn_version": "0.1.0", "title": LONG, "oracles": [{"rows": [{"min": 1, "max": 2, "text": "A"}]}] * 200}
    ),
    "prompt.ipt": f"Prompt: mood {{}} {LONG}\nTable: A\n" + "{mood}" * 200,
    "default.ipt": f"Table: A\nRoll: 1d400\nDefault: {LONG}\n" + "".join(f"{odd}:Sun\n" for odd in range(1, 400, 2)),
}


@pytest.mark.parametrize("name", REPEATING)
def test_text_that_a_small_file_repeats_counts_each_time(name):
    with pytest.raises(OverLimit, match="10 MB of text"):
        read_file(name, REPEATING[name].encode())


def test_a_very_long_heading_is_shared_by_its_ends():
    text = f"# Skies {LONG} (d2)\n\n" + "1. Sun\n2. Fog\n\nOr else.\n\n" * 200
    tables = [found.table for found in read_file("skies.md", text.encode()).tables]
    assert len(tables) == 200
    assert all(table.title.startswith("Skies word") and table.dice == "d2" for table in tables)


def test_a_long_run_of_backslashes_in_a_generator_stays_text():
    [found] = read_file("paths.perchance", b"path\n  a" + b"\\" * 180_000 + b"b").tables
    assert found.table.rows[0].cells == ("a" + "\\" * 90_000 + "b",)
