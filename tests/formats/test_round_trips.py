"""Export then import gives the same table, as far as the format can hold it; and no input crashes an importer."""

import csv
import io
import random
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rolls.core.errors import Refusal
from tables.engine.checks import row_chances
from tables.engine.placeholders import escape
from tables.engine.table import Row, Table
from tables.engine.textform import format_text, parse_text
from tables.formats import EXPORT_FORMATS, export, read_file

SAMPLES = sorted((Path(__file__).parent / "samples").glob("[!.]*"))
DICE = {"1d6": (1, 6), "2d6": (2, 12), "d100": (1, 100), "4dF": (-4, 4), "d66": (11, 66), "2d20kh1": (1, 20)}
AWKWARD = [
    *"|\\*_`#<>&\"',;=+-@^~[]()%.:!",
    "--",
    "1",
    "1-3",
    "00",
    "2d6",
    "d6",
    "Roll",
    "Total",
    "1-Jan",
    "&amp;",
    "<b>",
]
WORDS = st.lists(st.sampled_from([*AWKWARD, " ", " ", "wolf", "Bär", "🐉", "שלום", "{{"]), min_size=1, max_size=4)
PLAIN = WORDS.map(lambda words: " ".join("".join(words).split()) or "x")
PLACEHOLDERS = st.sampled_from(["{{roll:2d6*10}}", "{{table:other}}", "{{pick:a|*b*}}", "{{table:x_y|count:1d4|cap}}"])
CELLS = st.one_of(PLAIN.map(escape), PLACEHOLDERS, st.builds("{} {}".format, PLAIN.map(escape), PLACEHOLDERS))
quick = settings(
    derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@st.composite
def tables(draw, id_):
    columns = draw(st.sampled_from([(), (), ("Name", "Trade"), ("Roll", "Weight", "1"), ("d6", "a|b")]))
    cells = st.tuples(*[CELLS] * (len(columns) or 1))
    dice = draw(st.none() | st.sampled_from(list(DICE)))
    if dice:
        low, high = DICE[dice]
        starts = [low, *sorted(draw(st.sets(st.integers(low + 1, high), max_size=5))), high + 1]
        ranges = [(start, after - 1) for start, after in pairwise(starts)]
        if len(ranges) > 1 and draw(st.booleans()):
            ranges[0], ranges[-1] = (None, ranges[0][1]), (ranges[-1][0], None)
        rows = [Row(draw(cells), range=span) for span in ranges]
    else:
        rows = draw(
            st.lists(
                st.builds(Row, cells, st.sampled_from([1, 1, 2, 3, 0.5, 1.125, 1200]), st.none()),
                min_size=1,
                max_size=5,
            )
        )
    return Table(
        id=id_, title=draw(PLAIN), dice=dice, columns=columns, rows=tuple(rows), no_repeats=draw(st.booleans())
    )


SOME_TABLES = st.tuples(tables("one")) | st.tuples(tables("one"), tables("two_b-2"))


def there_and_back(originals, format_name):
    written = export(originals, format_name)
    return [found.table for found in read_file(written.filename, written.data).tables], " ".join(written.notes)


@pytest.mark.parametrize("format_name", ["text", "markdown", "csv", "json"])
@quick
@given(originals=SOME_TABLES)
def test_formats_that_hold_every_row(format_name, originals):
    read, notes = there_and_back(originals, format_name)
    for original, table in zip(originals, read, strict=True):
        assert (table.id, table.dice, table.columns, table.rows) == (
            original.id,
            original.dice,
            original.columns,
            original.rows,
        )
        assert table.title == original.title or "title" in notes
        assert table.no_repeats == original.no_repeats or "no repeats" in notes


@pytest.mark.parametrize("format_name", ["foundry", "roll20"])
@quick
@given(originals=SOME_TABLES)
def test_tabletops_keep_the_texts_and_their_chances(format_name, originals):
    read, notes = there_and_back(originals, format_name)
    for original, table in zip(originals, read, strict=True):
        rows = [
            (original.row_text(row), chance) for row, chance in zip(original.rows, row_chances(original), strict=True)
        ]
        kept = [(text, chance) for text, chance in rows if chance or format_name == "foundry"]
        assert table.id == original.id
        assert row_chances(table) == pytest.approx([chance for _, chance in kept])
        assert [row.cells[0] for row in table.rows] == [text for text, _ in kept] or "square brackets" in notes


def test_csv_holds_no_formula_and_no_range_that_looks_like_a_date():
    rows = (Row(("=1+1",), range=(-4, -2)), Row(("@x",), range=(-1, 0)), Row((" +x",), range=(1, 4)))
    data = export([Table(id="a", title="=cmd()", dice="4dF", rows=rows)], "csv").data
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["'=cmd() [id: a]"],
        ["4dF", "Result"],
        ["'-4 to -2", "'=1+1"],
        ["'-1 to 0", "'@x"],
        ["1 to 4", "'+x"],
    ]


def test_an_export_says_what_it_cannot_hold():
    table = Table(
        id="a", credit="Us", dice="2d6", columns=("A", "B"), rows=(Row(("{{pick:x|y}}", "1\n2"), range=(2, None)),)
    )
    notes = " ".join(export([table], "roll20").notes)
    assert all(loss in notes for loss in ("credit", "line breaks", "columns", "picks", "no dice tables"))
    assert export([table], "json").notes == []


def test_the_text_of_one_table_is_its_text_form():
    table = replace(parse_text("2d6\n2-6 Wolves\n7+ Rain"), id="road")
    written = export([table], "text")
    assert (written.filename, written.data.decode()) == ("road.txt", format_text(table) + "\n")


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(Refusal, match="csv, foundry, json"):
        export([parse_text("x")], "pdf")


def mutated(data, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice([*AWKWARD, "\n", "\0", "{{", "\\ud800", "9" * 30, ""]).encode()
        data = data[:at] + piece + data[at + chance.choice([0, 0, 1, 9]) :]
    return data


def test_damaged_files_give_a_valid_table_or_a_refusal():
    chance, outcomes = random.Random(1), set()
    ours = [
        found.table
        for found in read_file("a.json", next(p for p in SAMPLES if "version" in p.name).read_bytes()).tables
    ]
    files = [(path.name, path.read_bytes()) for path in SAMPLES]
    files += [(written.filename, written.data) for written in (export(ours, name) for name in EXPORT_FORMATS)]
    for name, data in files * 60:
        try:
            reading = read_file(name, mutated(data, chance), roll_dice_in_text=chance.random() < 0.3)
        except Refusal:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert all(parse_text(format_text(found.table)).rows == found.table.rows for found in reading.tables)
    assert outcomes == {"read", "refused"}
