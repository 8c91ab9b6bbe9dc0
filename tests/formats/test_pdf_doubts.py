"""What a PDF does not mark as a table, or as a footer, is read or noted."""

import pytest

from rolls.core.errors import Refusal
from tests.formats.printed import ANIMALS, METALS, PROSE, any_order, read, rows_of, unwrapped
from tests.support.pdfs import Sheet, numbered


def bulleted(sheet, x, y, entries, bullet="•"):
    return sheet.table(x, y, [(bullet, entry) for entry in entries], starts=(0, 12))


@any_order
@pytest.mark.parametrize("bullet", ["•", "–"])
@pytest.mark.parametrize(("heading", "lead"), [("Beasts (d6)", ""), ("d6 Beasts", ""), ("Beasts", "Roll 1d6:")])
def test_bullets_under_a_die_are_its_table(order, bullet, heading, lead):
    entries = [*ANIMALS[:2], "A crow that has lost\nLord Ashby", *ANIMALS[3:]]
    sheet = Sheet().heading(60, 80, heading).text(60, 98, lead, "prose").text(320, 72, PROSE, "prose")
    sheet.text(60, bulleted(sheet, 60, 112, entries, bullet) + 12, PROSE, "prose")
    reading = read(sheet, order=order)
    [found] = reading.tables
    assert (found.table.title, found.table.dice.removeprefix("1"), reading.notes) == ("Beasts", "d6", [])
    assert rows_of(found) == unwrapped(numbered(entries))


def test_lists_one_below_another_under_titles_in_the_same_type():
    sheet = Sheet().text(80, 80, "Beasts (d6)").text(84, 164, "Ores (d6)")
    bulleted(sheet, 60, 92, ANIMALS)
    sheet.text(60, 176, "\n".join(f"•{metal}" for metal in METALS))
    found = {it.table.title: rows_of(it) for it in read(sheet).tables}
    assert found == {"Beasts": numbered(ANIMALS), "Ores": numbered(METALS)}


@pytest.mark.parametrize("text", ["• Tin\n• Lead\n• Iron", "\n".join(METALS), "Tin, lead, iron, zinc, gold or brass."])
def test_a_heading_with_a_die_and_no_table_is_named(text):
    sheet = Sheet().heading(60, 80, "Beasts (d6)").heading(60, 220, "Ores (d6)").text(60, 240, text)
    sheet.table(60, 100, numbered(ANIMALS))
    reading = read(sheet)
    assert [found.table.title for found in reading.tables] == ["Beasts"]
    assert "under “Ores (d6)” (page 1)." in reading.notes[0]


def test_bullets_under_no_die_are_not_a_table():
    sheet = Sheet().heading(60, 80, "Wolf").text(60, 98, "6 HP, 12 STR, bite (d6)")
    bulleted(sheet, 60, 112, ANIMALS)
    with pytest.raises(Refusal, match="No dice table was found"):
        read(sheet)


@pytest.mark.parametrize(("x", "y", "font"), [(60, 736, "plain"), (100, 742, "plain"), (100, 736, "prose")])
def test_a_footer_that_is_joined_to_the_last_row_is_noted(x, y, font):
    sheet = Sheet().text(x, y, "the tome of roads", font)
    sheet.table(60, 700, numbered(["A bear that has lost\nits cub", "A merchant with a broken cart"]), header=())
    sheet.heading(60, 680, "Road (d2)")
    [found] = read(sheet).tables
    assert any("“the tome of roads”, at the foot of a page" in note for note in found.notes)
