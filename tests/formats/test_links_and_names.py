"""Mentions of other tables, titles and ids, other programs' dice, and encodings."""

import json

import pytest

from tables.formats import read_file, read_files, read_paste

CARGO = ("cargo list.csv", b"Ship Cargo,\nd2,Result\n1,Figs\n2,Salt")


def first_row(entry, name="docks.txt", **options):
    text = f"|d2|Find|\n|-|-|\n|1|{entry}|\n|2|Mud|" if name.endswith(".md") else f"d2 Docks\n1. {entry}\n2. Mud"
    found = read_files([(name, text.encode()), CARGO], **options).tables[0]
    return found.table.rows[0].cells[0], " ".join(found.notes)


@pytest.mark.parametrize("name", ["docks.txt", "docks.md"])
@pytest.mark.parametrize(
    ("entry", "read"),
    [
        ("[[Ship Cargo]]", "{{table:ship_cargo}}"),
        ("A crate of [goods](tables/cargo%20list.csv)", "A crate of {{table:ship_cargo}}"),
        ("[Goods](#ship-cargo)", "{{table:ship_cargo}}"),
        ("Roll on the Ship Cargo table", "{{table:ship_cargo}}"),
        ("A wreck (roll twice on ship cargo). It leaks.", "A wreck ({{table:ship_cargo|count:2}}). It leaks."),
        ("Roll 1d4 times on the [[Ship Cargo]] table.", "{{table:ship_cargo|count:1d4}}."),
        ("Roll on the Trinkets table", "{{table:trinkets_2}}"),
        ("Roll twice", "{{again:2}}"),
        ("Roll twice more, ignoring duplicates.", "{{again:2|unique}}."),
        ("Reroll", "{{again:1}}"),
    ],
)
def test_a_mention_becomes_a_reference_unless_links_are_off(name, entry, read):
    known = {"trinkets_2": "Trinkets"}
    text, notes = first_row(entry, name, known=known)
    assert text == read
    assert "became {{" in notes
    assert "{{" not in "".join(first_row(entry, name, known=known, links=False))


@pytest.mark.parametrize(
    "entry",
    [
        "[[Ghosts]]",
        "Roll on the Ghosts table",
        "Do not roll on the Ship Cargo table.",
        "Roll on the Ship Cargo table with +2",
        "Roll twice and take the lower result",
        "Your foes must roll twice.",
        "Roll twice, ignoring armour",
    ],
)
def test_other_words_stay_as_they_are(entry):
    assert first_row(entry) == (entry, "")


def test_a_title_in_any_script_gives_an_id():
    titles = ["Погода", "Имена", "天气", "Καιρός", "Bjørn 🐻"]
    reading = read_paste("\n\n".join(f"# {title}\n1. Ash\n2. Elm" for title in titles))
    assert [found.table.id for found in reading.tables] == ["pogoda", "imena", "tianqi", "kairos", "bjorn"]


def test_tables_of_one_title_are_told_apart():
    table = "|d2|Result|\n|-|-|\n|1|Ash|\n|2|Elm|\n\n"
    text = f"# Elf\n## Names\n{table}# Orc\n## Names\n{table}# Bag\nRoll 1d2:\n\n{table}{table}"
    titles = [found.table.title for found in read_file("a.md", text.encode()).tables]
    assert titles == ["Names (Elf)", "Names (Orc)", "Bag", "Bag (2)"]


@pytest.mark.parametrize(
    ("written", "in_roll20", "in_foundry"),
    [
        ("3d6!>4", "3d6x>=4", None),
        ("2d6r1+1", "2d6rr1+1", "2d6r1+1"),
        ("2d6ro<2", "2d6ro<=2", None),
        ("2d6r<3", "2d6rr<=3", "2d6r<=2"),
        ("5d10>7", "5d10cs>=7", None),
        ("5d10cs>7", "5d10", "5d10cs>=8"),
        ("1d10x10", None, "1d10x=10"),
        ("1d66", "1d{1..66}", "1d{1..66}"),
        ("4d6kh3[fire]", "4d6kh3", "4d6kh3"),
    ],
)
def test_inline_dice_are_read_as_their_program_means_them(written, in_roll20, in_foundry):
    roll20 = f"!import-table-item --a --[[{written}]] --1 --"
    foundry = json.dumps({"name": "A", "results": [{"text": f"[[/r {written}]]"}]})
    for text, dice in ((roll20, in_roll20), (foundry, in_foundry)):
        if dice:
            assert read_paste(text).tables[0].table.rows[0].cells == (f"{{{{roll:{dice}}}}}",)


def test_inline_dice_that_cannot_be_rolled_are_noted():
    (found,) = read_paste("!import-table-item --a --[[1d6+@{level}]] rats --1 --").tables
    assert found.notes == ["Rollbook cannot do “[[1d6+@{level}]]”, so it stays text."]


@pytest.mark.parametrize(
    ("encoding", "named", "entries"),
    [
        ("mac-roman", "MacRoman", ["Un garde fâché", "Une fée égarée"]),
        ("cp1250", "Windows-1250", ["Głodne wilki", "Zbójcy z łąki"]),
        ("cp1251", "Windows-1251", ["Голодные волки", "Разбойники"]),
        ("shift_jis", "CP932", ["ゴブリンの群れ", "旅の商人"]),
        ("utf-16-le", "utf-16-le", ["Wolves", "Bears"]),
        ("utf-16-be", "utf-16-be", ["Голодные волки", "Разбойники"]),
    ],
)
def test_an_encoding_is_detected_and_named(encoding, named, entries):
    reading = read_file("a.csv", "d6;Result\r\n1-3;{}\r\n4-6;{}\r\n".format(*entries).encode(encoding))
    assert [row.cells[0] for row in reading.tables[0].table.rows] == entries
    assert f"read as {named.lower()}." in reading.notes[0].lower()


@pytest.mark.parametrize(
    "text",
    [
        "d4 Road\n1 A monk with a      3 Two wolves hunting\n  broken cart        a deer\n2 Rain               4 Fog",
        "d4 Road\n1 A monk with a\t3 Two wolves hunting\nbroken cart\ta deer\n2 Rain\t4 Fog",
    ],
)
def test_two_columns_that_wrap_are_parted_where_their_spacing_shows(text):
    (found,) = read_paste(text).tables
    entries = ["A monk with a broken cart", "Rain", "Two wolves hunting a deer", "Fog"]
    assert [row.cells[0] for row in found.table.rows] == entries


@pytest.mark.parametrize("footer", ["the tome of roads 47", "the tome of roads\n47"])
def test_a_footer_in_small_letters_is_noted(footer):
    (found,) = read_paste(f"d2\n1 A merchant with a broken cart\n{footer}\n2 Rain").tables
    assert "“the tome of roads" in " ".join(found.notes)


def test_a_foundry_placeholder_that_is_spelled_like_a_tag_stays():
    text = "Under the <table> lies <a>, and <b>."
    assert read_paste(json.dumps({"name": "A", "results": [text]})).tables[0].table.rows[0].cells == (text,)


def test_an_article_gives_its_tables_and_not_its_checklists():
    checklist = "## Before play\n1. Snacks bought?\n2. Maps drawn?\n3. Dice found?\n4. Cat fed?\n\n"
    by_level = "## Titles\n|Niveau|Titre|\n|-|-|\n|1-2|Page|\n|3-4|Chevalier|\n\n"
    gifts = "## Gifts (d2)\n|Gift|Effect|\n|-|-|\n|Keen|Sees far|\n|Sly|Hides well|\n"
    cats = "\n## Cats\n" + "1. Tom\n" * 6
    reading = read_file("a.md", ("Some prose.\n\n" * 6 + checklist + by_level + gifts + cats).encode())
    assert [(found.table.title, found.table.dice) for found in reading.tables] == [("Gifts", "d2"), ("Cats", "d6")]
    assert "Before play" in reading.notes[0]


@pytest.mark.parametrize("entry", ["A café", "à la carte", "£5", "¼ mile", "The captain’s log", "déjà vu", "año ¾"])
def test_one_or_two_western_letters_are_not_taken_for_another_alphabet(entry):
    [found] = read_file("finds.txt", f"1 Wolves\n2 {entry}\n3 Bears".encode("cp1252")).tables
    assert found.table.rows[1].cells == (entry,)


def test_a_footer_under_a_line_that_had_room_is_noted():
    rows = "1 A merchant with a cart\nthe tome of roads\n2 Two wardens who argue about the law on twigs"
    [found] = read_paste(f"d2\n{rows}").tables
    assert any("the tome of roads" in note for note in found.notes)


def test_a_table_typed_just_as_rollbook_writes_it_gets_its_links_too():
    [found] = read_paste("d4\n1-3 Mud\n4 Roll twice").tables
    assert found.table.rows[1].cells == ("{{again:2}}",)


def test_yaml_anchors_may_have_dots():
    text = "cold: &season.cold\n  - Snow\n  - R. &a.b Sleet\nwinter: *season.cold\n"
    cold, winter = read_file("sky.yaml", text.encode()).tables
    assert [row.cells[0] for row in winter.table.rows] == ["Snow", "R. &a.b Sleet"]
    assert cold.table.rows == winter.table.rows


def test_a_log_of_rolls_is_not_a_table():
    log = "".join(f"| {number} | Fate | Is it safe? | d100 | {number * 7} |\n" for number in range(1, 9))
    text = "# Sky\n\n| d2 | Sky |\n|-|-|\n| 1 | Sun |\n| 2 | Fog |\n\n"
    text += "# Day one\n\n| # | Kind | Why | Die | Value |\n|-|-|-|-|-|\n"
    reading = read_file("notes.md", (text + log).encode())
    assert [found.table.title for found in reading.tables] == ["Sky"]
    assert "a log of rolls" in reading.notes[0]


def test_emphasis_that_is_never_closed_is_no_text():
    results = [{"range": [1, 1], "text": "Stress <em>(save to avoid)<em>."}]
    [found] = read_file(
        "panic.json", json.dumps({"name": "Panic", "formula": "1d1", "results": results}).encode()
    ).tables
    assert found.table.rows[0].cells == ("Stress (save to avoid).",)


def test_a_list_copied_from_a_terminal_loses_its_colours():
    [found] = read_paste("\x1b[32mHeron\x1b[0m\n\x1b[31mCrow\x1b[0m").tables
    assert [row.cells for row in found.table.rows] == [("Heron",), ("Crow",)]


def test_a_paste_that_may_be_unnumbered_csv_is_noted():
    [found] = read_paste("Ship,Cargo\nGull,Salt\nTern,Tin").tables
    assert "cells under a header" in found.notes[0]


def test_a_paste_with_many_control_characters_is_still_text():
    [found] = read_paste("1 Sun\x01\x02\n2 Rain\x07").tables
    assert [row.cells for row in found.table.rows] == [("Sun",), ("Rain",)]
