"""Where the right reading cannot be known, a note or a refusal names the place."""

import io
import json

import pytest
from openpyxl import Workbook

from rolls.core.errors import Refusal
from tables.formats import export, read_file
from tables.formats.archive import pack, unpack


def first_table(text, name=""):
    return read_file(name, text.encode()).tables[0]


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        ("d4\n1 A merchant with a 3 Two wolves hunting\nbroken cart a deer\n2 Rain 4 Fog", "another row, 3"),
        ("1 a merchant with a 3 wolves hunting\nbroken cart a deer\n2 rain 4 fog", "another row, 3"),
        ("d4\n1 A merchant with a 2 Two wolves hunting\nbroken cart a deer\n3 Rain 4 Fog", "another row, 2"),
        ("1-2 A merchant with a 5-6 Wolves\nbroken cart\n3-4 Rain 7-8 Fog", "another row, 5-6"),
        ("d2\n1 A merchant with a 1 Two wolves hunting\nbroken cart a deer\n2 Rain 2 Fog", "another row, 1"),
        ("d6\n1 A monk 4 Wolves hunting\n2 Rain a deer\n3 A child 5 Fog\n6 Bandits", "“1 A monk 4 Wolves hunting”"),
        ("d6\tResult\n1-3\tWolves\n\tBears\n\tCats\n\tDogs\n4-6\tRain\n\tFog", "“Bears”, which has no range"),
        ("d6 Road\n1-3 Wolves\n    Bears\n4-6 Rain", "“Bears” was taken as the rest"),
        ("d6 Road\n1-3 wolves\nbears\n4-6 rain", "“bears” was taken as the rest"),
        ("d2\n1 A merchant with a broken cart\nThe Tome of Roads 47\n2 Rain", "“The Tome of Roads 47”"),
        ("d2\n1 A merchant with a broken cart\nwww.example.com\n2 Rain", "“www.example.com”"),
        ("d2\n1 A merchant with a broken cart\nthe tome of roads\n2 Rain", "page footer: “the tome of roads”"),
        ("- A merchant with a broken cart\nthe tome of roads\n- Rain", "page footer: “the tome of roads”"),
        ("- Wolves\n- Bears\nTome of Roads\n- Rain", "“Tome of Roads”"),
        ("d4\n1-2 Wolves ^2\n3-4 Rain", "^2 of “Wolves” has no effect"),
        ("1. Wolves ^2\n2. Rain\n3. Fog", "^2 of “Wolves ^2” stays text"),
        ("d4,Road\n1-2,Wolves ^2\n3-4,Rain", "^2 of “Wolves ^2” stays text"),
        ("Dear Sam,\nThanks for the game. See you soon.\nJo", "lines such as “Dear Sam,”"),
        ("django==5.0\nrequests>=2\n", "not prose or some other text"),
        ("We met today.\n\n- Sam was **late**.\n- Call Jo.\n", "not prose or some other text"),
    ],
)
def test_a_doubt_is_noted(text, noted):
    assert noted in " ".join(first_table(text).notes)


@pytest.mark.parametrize(
    "text",
    [
        "d2 Road\n1 A camp of 3 Orcs\n2 A pack of 4 Wolves",
        "Wolves ^2\nRain",
        "{{roll:2d6}} wolves\nA lone knight\nRain",
    ],
)
def test_a_clear_table_has_no_notes(text):
    assert first_table(text).notes == []


def test_lines_that_surely_wrap_share_one_note():
    found = first_table(
        "d2 Road\n1 A merchant with a broken\ncart and a mule\n2 Rain that falls on the just—\nand others"
    )
    assert [row.cells[0][-20:] for row in found.table.rows] == ["oken cart and a mule", " the just—and others"]
    [note] = found.notes
    assert note.endswith("“cart and a mule”, “and others”.")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("<p>Ask <name> about <NPC name> at <a place></p>", "Ask <name> about <NPC name> at <a place>"),
        ("A <style> hat<br>and <b>boots", "A <style> hat and boots"),
        ("If x<y and z>3", "If x<y and z>3"),
        ('<section class="secret"><my-tag>Gold</my-tag></section><img src=a.png><!-- x -->', "Gold"),
    ],
)
def test_words_in_angle_brackets_stay_in_foundry_text(written, read):
    document = json.dumps({"name": "Road", "formula": "1d2", "results": [{"text": written, "range": [1, 2]}]})
    assert first_table(document, "a.json").table.rows[0].cells == (read,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_rollbook_json_survives_being_saved_again(encoding, line_end):
    table = first_table("d4 Café\n1-2 Crêpes\n3-4 Wölfe 🐺").table
    saved = export([table], "json").data.decode().replace("\n", line_end).encode(encoding)
    assert read_file("a.json", saved).tables[0].table == table


def workbook_with_formula(saved_as=None):
    book, saved = Workbook(), io.BytesIO()
    for row in [["d4", "Who", "Where"], ["1-3", "Rats", "Attic"], [4, "Bats", "=C2"]]:
        book.active.append(row)
    book.save(saved)
    parts = dict(unpack(saved.getvalue(), 10**6))
    if saved_as is not None:
        sheet = "xl/worksheets/sheet1.xml"
        before, _, after = parts[sheet].partition(b'<c r="C3"')
        parts[sheet] = before + b'<c r="C3" t="str"><f>C2</f><v>%s</v>' % saved_as + after[after.index(b"</c>") :]
    return pack(parts)


def test_a_formula_with_no_saved_value_is_refused():
    with pytest.raises(Refusal, match="Sheet “Sheet”: the formula in cell C3 has no saved value"):
        read_file("a.xlsx", workbook_with_formula())


@pytest.mark.parametrize("value", ["Attic", ""])
def test_a_formula_is_read_as_its_saved_value(value):
    assert read_file("a.xlsx", workbook_with_formula(value.encode())).tables[0].table.rows[1].cells == ("Bats", value)
