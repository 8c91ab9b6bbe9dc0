"""Dice tables on pages of every layout."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rolls.core.errors import Refusal
from tests.formats.printed import ANIMALS, METALS, PROSE, WRAPPED, any_order, read, rows_of, tables, unwrapped
from tests.support.pdfs import Sheet, numbered


@any_order
@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize(("padding", "ruled"), [(0, False), (6, True)])
def test_wrapped_rows_between_paragraphs(order, centred, padding, ruled):
    sheet = Sheet().text(60, 60, PROSE, "prose").heading(60, 180, "On the road")
    below = sheet.table(60, 200, WRAPPED, header=("d6", "Result"), padding=padding, centred=centred, ruled=ruled)
    sheet.text(60, below + 8, PROSE, "prose")
    [found] = read(sheet, order=order).tables
    assert (found.table.title, found.table.dice, found.page, found.notes) == ("On the road", "d6", 1, [])
    assert rows_of(found) == unwrapped(WRAPPED)


@any_order
@pytest.mark.parametrize("header", [("d6", "Beast"), ()])
@pytest.mark.parametrize(("table_at", "prose_at"), [(60, 320), (320, 60)])
def test_the_other_column_of_the_page_stays_out(order, header, table_at, prose_at):
    sheet = Sheet().text(prose_at, 72, f"{PROSE}\n{PROSE}", "prose")
    sheet.table(table_at, 120, numbered(ANIMALS), header=header)
    assert tables(sheet, order=order) == [numbered(ANIMALS)]


@any_order
@pytest.mark.parametrize("has_headers", [True, False])
def test_tables_side_by_side(order, has_headers):
    sheet = Sheet()
    for x, title, texts in [(60, "Beasts", ANIMALS), (200, "Metals", METALS)]:
        sheet.heading(x, 80, title).table(x, 100, numbered(texts), header=("d6", "Result") if has_headers else ())
    found = read(sheet, order=order).tables
    assert {it.table.title: rows_of(it) for it in found} == {"Beasts": numbered(ANIMALS), "Metals": numbered(METALS)}


@any_order
@pytest.mark.parametrize("halves", [(slice(0, 6), slice(6, 12)), (slice(0, 12, 2), slice(1, 12, 2))])
def test_one_table_in_two_halves(order, halves):
    rows, sheet = numbered(ANIMALS + METALS), Sheet()
    for x, half in zip((60, 200), halves, strict=True):
        sheet.table(x, 100, rows[half], header=("d12", "Sign"))
    assert tables(sheet, order=order) == [rows]


@any_order
@pytest.mark.parametrize("centred", [False, True])
def test_several_columns_and_one_of_numbers(order, centred):
    rows = [("1", "Wolves", "1", "Thin, and\nhungry"), ("2", "Cave\nbears", "2", "Asleep"), ("3-4", "Crows", "3", "")]
    sheet = Sheet()
    header = ("d4", "Beast", "Number", "Mood")
    sheet.table(60, 100, rows, header=header, starts=(0, 40, 120, 190), padding=5, centred=centred)
    [found] = read(sheet, order=order).tables
    assert (found.table.columns, rows_of(found)) == (header[1:], unwrapped(rows))


def book_page(number):
    return Sheet().text(60, 40, "The Northern Road", "prose").text(60, 760, f"{number}    Ashby Press")


@any_order
@pytest.mark.parametrize("header_again", [True, False])
@pytest.mark.parametrize("cut", [1, 7, 11])
def test_a_table_runs_over_a_page(order, header_again, cut):
    rows, first, second = numbered(ANIMALS + METALS), book_page(11), book_page(12)
    first.heading(60, 700 - cut * 12, "Signs").table(60, 720 - cut * 12, rows[:cut], header=("d12", "Result"))
    below = second.table(60, 80, rows[cut:], header=("d12", "Result") if header_again else ())
    second.text(60, below + 12, PROSE, "prose")
    [found] = read(first, second, order=order).tables
    assert (found.table.title, found.page, rows_of(found)) == ("Signs", 1, rows)


def test_a_row_is_parted_by_the_page():
    first, second = book_page(1), book_page(2)
    first.table(60, 690, [("1", "Wolves"), ("2", "A bear that has")], header=("d4", "Beast"))
    second.table(60, 80, [("", "lost its cub"), ("3", "Crows"), ("4", "Eels")])
    assert tables(first, second) == [numbered(["Wolves", "A bear that has lost its cub", "Crows", "Eels"])]


def test_the_header_stays_behind_on_the_page_before():
    first, second = book_page(1).heading(60, 700, "Beasts"), book_page(2)
    first.table(60, 720, [], header=("2d4", "Result"))
    second.table(60, 80, numbered([*ANIMALS, "Rats"], first=2))
    [found] = read(first, second).tables
    assert (found.table.title, found.table.dice, found.notes) == ("Beasts", "2d4", [])


def test_a_list_runs_from_one_column_into_the_next():
    sheet = Sheet().text(60, 680, "Beasts:", "bold")
    sheet.text(60, 692, "\n".join(f"{number}. {text}" for number, text in numbered(ANIMALS[:4])))
    sheet.text(320, 80, "5. Eels\n6. Moths").text(320, 116, PROSE, "prose")
    [found] = read(sheet).tables
    assert (found.table.title, rows_of(found)) == ("Beasts", numbered(ANIMALS))


def test_wrapped_lines_that_go_back_under_the_number():
    lines = (
        "1. A pedlar with a cart, a mule and\n3 crates of maps\n2. Nobody\n3. Two wardens from the house of\nLord Ashby"
    )
    sheet = (
        Sheet().heading(60, 80, "Meetings (d4)").text(60, 100, f"{lines}\n4. A drover").text(60, 184, PROSE, "prose")
    )
    texts = ["A pedlar with a cart, a mule and 3 crates of maps", "Nobody", "Two wardens from the house of Lord Ashby"]
    assert tables(sheet) == [numbered([*texts, "A drover"])]


def test_ligatures_hyphens_and_dashes():
    sheet = Sheet()
    rows = [("01–50", "A ﬁre on a ﬂoating plat-\nform"), ("51 – 95", "A half-\nburnt raft—\nempty"), ("96–00", "Ash")]
    sheet.table(60, 100, rows, header=("d100", "Sight"), starts=(0, 60))
    [found] = read(sheet).tables
    expected = [("1-50", "A fire on a floating platform"), ("51-95", "A half-burnt raft—empty"), ("96-100", "Ash")]
    assert rows_of(found) == expected
    assert "platform" in found.notes[0]


def test_a_page_that_is_printed_sideways():
    sheet = Sheet()
    sheet.table(60, 100, WRAPPED, header=("d6", "Meeting"))
    assert tables(sheet, sideways=True) == [unwrapped(WRAPPED)]


def test_a_grid_of_two_dice():
    rows = [(str(ten), *(f"{ANIMALS[ten - 1]}{letter}" for letter in "abcdef")) for ten in range(1, 7)]
    sheet = Sheet().heading(60, 80, "Names")
    sheet.table(60, 100, rows, header=("d66", *"123456"), starts=range(0, 490, 70))
    [found] = read(sheet).tables
    assert (found.table.dice, len(found.table.rows), rows_of(found)[7]) == ("d66", 36, ("22", "Bearsb"))


@pytest.mark.parametrize("style", ["tens at the top", "tens in the middle", "-", ","])
def test_a_d66_that_is_numbered_with_both_dice(style):
    rows, expected = [], []
    for ten, animal in enumerate(ANIMALS, 1):
        for unit, metal in enumerate(METALS, 1):
            shown = {"tens at the top": 1, "tens in the middle": 3}.get(style)
            dice = (str(ten) if unit == shown else "", str(unit)) if shown else ("", f"{ten}{style}{unit}")
            rows.append((*dice, f"{metal} {animal}"))
            expected.append((f"{ten}{unit}", f"{metal} {animal}"))
    sheet = Sheet().heading(60, 80, "Idols")
    sheet.table(60, 100, rows, starts=(0, 25, 55))
    [found] = read(sheet).tables
    assert (found.table.dice, rows_of(found)) == ("d66", expected)


def test_a_d6_beside_a_2d4_stays_apart():
    sheet, second = Sheet(), numbered([*METALS, "Jet"], first=2)
    sheet.table(60, 100, numbered(ANIMALS))
    sheet.table(200, 100, second)
    assert tables(sheet) == [numbered(ANIMALS), second]


@pytest.mark.parametrize("is_on_the_next_page", [True, False])
def test_the_last_row_ends_in_the_next_column(is_on_the_next_page):
    first, second = book_page(1), book_page(2)
    first.table(60, 690, [("1", "Wolves"), ("2", "A bear,")], header=("d2", "Beast"))
    sheet, x = (second, 60) if is_on_the_next_page else (first, 320)
    sheet.text(x + 40, 80, "with her\ntwo cubs").text(x, 116, PROSE, "prose")
    assert tables(first, second) == [numbered(["Wolves", "A bear, with her two cubs"])]


@pytest.mark.parametrize(("ending", "whole"), [("The hounds of", "The hounds of Lord Ashby."), ("Eels.", "Eels.")])
def test_only_an_unfinished_last_row_goes_on_overleaf(ending, whole):
    first, second = book_page(1), book_page(2).text(100, 80, "Lord Ashby.")
    first.table(60, 690, numbered(["Wolves.", ending]), header=("d2", "Beast"))
    assert tables(first, second) == [numbered(["Wolves.", whole])]


def test_a_picture_fills_a_page_in_the_middle_of_a_table():
    first, last = Sheet(), Sheet()
    first.table(60, 690, numbered(ANIMALS[:3]), header=("d6", "Beast"))
    last.table(60, 80, numbered(ANIMALS[3:], first=4))
    assert tables(first, Sheet().picture(), last) == [numbered(ANIMALS)]


def test_a_stray_1_is_not_the_first_row_of_a_2d4():
    first, second, rows = Sheet(), Sheet(), numbered([*METALS, "Jet"], first=2)
    first.text(60, 700, "1. See the map.")
    second.table(60, 80, rows, header=("2d4", "Metal"))
    assert tables(first, second) == [rows]


@pytest.mark.parametrize("has_a_third_column", [False, True])
def test_the_ranges_are_not_in_the_first_column(has_a_third_column):
    rows = [("Wolves", "1-3", "Thin"), ("Cave\nbears", "4-5", "Asleep"), ("Crows", "6", "Loud")]
    width = 3 if has_a_third_column else 2
    sheet = Sheet().text(320, 72, PROSE, "prose")
    header = ("Beast", "d6", "Mood")[:width]
    sheet.table(60, 100, [row[:width] for row in rows], header=header, starts=(0, 80, 130)[:width])
    assert tables(sheet) == [[(span, beast, mood)[:width] for beast, span, mood in unwrapped(rows)]]


def test_the_header_comes_again_above_the_rest_of_a_row():
    first, second = book_page(1), book_page(2)
    layout = {"header": ("d4", "Beast", "Mood"), "starts": (0, 40, 120)}
    first.table(60, 690, [("1", "Wolves", "Thin"), ("2", "A bear", "It has lost its cub and")], **layout)
    second.table(60, 80, [("", "", "looks for it\nall night"), ("3", "Crows", "Loud"), ("4", "Eels", "Shy")], **layout)
    [rows] = tables(first, second)
    assert rows[1:3] == [("2", "A bear", "It has lost its cub and looks for it all night"), ("3", "Crows", "Loud")]


def test_a_small_space_between_two_words_is_kept():
    sheet = Sheet()
    sheet.table(60, 100, numbered(["A", "Bears"]), header=("d2", "Beast"))
    sheet.text(107.8, 112, "Adder")
    assert tables(sheet) == [numbered(["A Adder", "Bears"])]


def test_misprinted_numbers_lose_no_row():
    rows = list(zip(["1", "2", "2", "4", "6", "7-8"], ANIMALS, strict=True))
    sheet = Sheet()
    sheet.table(60, 100, rows, header=("d8", "Beast"))
    assert tables(sheet) == [rows]


def test_a_subheading_among_the_rows_is_named():
    sheet = Sheet()
    below = sheet.table(60, 100, numbered(ANIMALS[:3]), header=("d6", "Beast"))
    sheet.text(60, below + 4, "After dark", "bold").table(60, below + 18, numbered(ANIMALS[3:], first=4))
    [found] = read(sheet).tables
    assert rows_of(found) == numbered(ANIMALS)
    assert found.notes == ["Left out “After dark”: it stands between two rows."]


def test_steps_levels_and_prices_are_not_tables():
    sheet = Sheet().heading(60, 60, "Steps of a journey")
    sheet.table(60, 80, numbered(["Plan", "Pack", "Walk", "Camp", "Eat", "Sleep"]))
    sheet.table(60, 200, numbered(METALS), header=("Level", "Rank"))
    sheet.text(60, 320, "1 lb. of salt\n2 lb. of wool\n3 lb. of tin\n4 lb. of amber")
    with pytest.raises(Refusal, match=r"No dice table was found\. Passed over numbered rows .* on page 1"):
        read(sheet)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([20, 35, 60, 200]),
            st.integers(5, 25).map(lambda line: line * 6),
            st.sampled_from(
                ["1", "2", "3.", "4-6", "00", "• 2", "d6", "Roll", "1 a", "2 Cats", "Word", "and so-", "-"]
            ),
            st.sampled_from(["plain", "bold"]),
            st.sampled_from([6, 10, 10, 18]),
        ),
        max_size=40,
    )
)
def test_any_jumble_gives_tables_or_a_refusal(texts):
    sheets = Sheet(), Sheet()
    sheets[0].texts, sheets[1].texts = texts[:30], texts[30:]
    try:
        reading = read(*sheets)
    except Refusal as refusal:
        assert "book.pdf" in refusal.message  # noqa: PT017 - either outcome is right
    else:
        assert all(found.table.rows and found.page in (1, 2) for found in reading.tables)


@any_order
def test_a_range_that_wraps_in_a_narrow_column(order):
    sheet = Sheet()
    sheet.table(
        60,
        100,
        [("2-9", "Rain"), ("10-\n11", "Fog so thick that\nthe ferry stays in"), ("12", "Hail")],
        header=("2d6", "Sky"),
    )
    assert tables(sheet, order=order) == [
        [("2-9", "Rain"), ("10-11", "Fog so thick that the ferry stays in"), ("12", "Hail")]
    ]


def test_dashes_after_numbers_and_open_ends_are_not_wrapped_ranges():
    listed = Sheet().heading(60, 80, "Sky (d4)").text(60, 100, "1 - Rain\n2 - Fog\n3 - Hail\n4 -Sun")
    ruled = Sheet()
    ruled.table(60, 100, [("2-", "Foe"), ("3", "Wary"), ("4 et +", "Friend")], header=("d6", "Mood"))
    assert tables(listed, ruled) == [
        numbered(["Rain", "Fog", "Hail", "Sun"]),
        [("2 or less", "Foe"), ("3", "Wary"), ("4 or more", "Friend")],
    ]


@pytest.mark.parametrize(("producer", "word", "is_noted"), [("pdfTeX", "coffin", False), ("Other", "co\ufffdn", True)])
def test_an_unnamed_ligature_is_read_or_noted(producer, word, is_noted):
    sheet = Sheet()
    sheet.table(60, 100, numbered(["A coﬃn", "Mud", "Bones", "Roots"]), header=("d4", "Find"))
    [found] = read(sheet, producer=producer).tables
    assert (rows_of(found)[0], bool(found.notes)) == (("1", f"A {word}"), is_noted)


def test_ranges_along_the_top():
    sheet = Sheet().heading(60, 80, "Weather")
    rows = [("Summer", "Sun", "Haze and\nflies", "Thunder"), ("Winter", "Frost", "Sleet", "Snow")]
    end = sheet.table(60, 105, rows, header=("d6", "1-3", "4-5", "6"), starts=(0, 60, 130, 200), padding=3)
    sheet.text(60, end + 6, PROSE, "prose")
    [found] = read(sheet).tables
    assert (found.table.title, found.table.dice, found.table.columns) == ("Weather", "d6", ("Summer", "Winter"))
    assert rows_of(found) == [("1-3", "Sun", "Frost"), ("4-5", "Haze and flies", "Sleet"), ("6", "Thunder", "Snow")]


def test_a_sideways_table_on_an_upright_page():
    turned = Sheet()
    turned.table(60, 400, numbered(METALS), header=("d6", "Metal"))
    sheet = Sheet().text(60, 80, PROSE, "prose")
    sheet.drawing = turned.content("as written", sideways=True)
    assert tables(sheet) == [numbered(METALS)]


@pytest.mark.parametrize("is_indented", [True, False])
def test_text_after_a_last_row_at_the_foot_of_a_page_is_joined_or_noted(is_indented):
    first = Sheet()
    first.table(60, 640, [*WRAPPED[:3], ("6", "A drover asleep.")], header=("d6", "Who"))
    [found] = read(first, Sheet().text(100 if is_indented else 60, 60, "Seven geese guard him.")).tables
    assert ("Seven geese" in rows_of(found)[-1][1]) == is_indented
    assert any("Seven geese" in note for note in found.notes) != is_indented


def test_a_row_that_wraps_under_its_number_over_a_page():
    first = Sheet().heading(60, 690, "Engine (d4)").text(60, 710, "1 Runs\n2 Coughs and catches")
    second = Sheet().text(60, 60, "Fire!\n3 Quits\n4 Bursts")
    assert tables(first, second) == [numbered(["Runs", "Coughs and catches Fire!", "Quits", "Bursts"])]


def test_a_centred_table_takes_the_heading_at_the_margin():
    sheet = Sheet().text(60, 60, " ".join(PROSE.split("\n")[:2]), "prose").heading(60, 90, "9.1. Beasts")
    sheet.table(220, 115, numbered(ANIMALS), header=("d6", "Result"))
    assert read(sheet).tables[0].table.title == "Beasts"


def test_each_cell_of_a_last_row_goes_on_overleaf():
    first = Sheet()
    rows = [("1", "Wolves", "A den"), ("2", "The hounds of", "The old mill by")]
    first.table(60, 690, rows, header=("d2", "Beast", "Place"), starts=(0, 40, 160))
    second = Sheet().text(100, 60, "Lord Ashby").text(220, 60, "the river\nbank").text(60, 100, PROSE, "prose")
    assert tables(first, second)[0][1] == ("2", "The hounds of Lord Ashby", "The old mill by the river bank")
