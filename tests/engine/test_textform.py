import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tables.engine.placeholders import escape
from tables.engine.ranges import format_range
from tables.engine.table import Row, Table
from tables.engine.textform import LooksPasted, TextError, format_text, parse_text, row_lines


def test_a_weighted_table():
    table = parse_text("\ufeffGoblins ^3\r\n\r\n  A lone knight \r\nA dragon ^0.5\nE = mc^2\n")
    rows = (Row(("Goblins",), 3), Row(("A lone knight",)), Row(("A dragon",), 0.5), Row(("E = mc^2",)))
    assert table == Table(rows=rows)


def test_a_dice_table_with_columns():
    text = "\n2d6\nName | Coat\n\n2-6  Ash | {{pick:red|blue}}\n7+\tBo \\| Cy |"
    rows = (Row(("Ash", "{{pick:red|blue}}"), 1, (2, 6)), Row(("Bo | Cy", ""), 1, (7, None)))
    assert parse_text(text) == Table(rows=rows, dice="2d6", columns=("Name", "Coat"))
    assert row_lines(text) == [5, 6]


@pytest.mark.parametrize(
    ("written", "meant", "canonical"),
    [
        ("7", (7, 7), "7"),
        ("01-05", (1, 5), "1-5"),
        ("01 - 05", (1, 5), "1-5"),
        ("3–6", (3, 6), "3-6"),
        ("96-00", (96, 100), "96-100"),
        ("00", (100, 100), "100"),
        ("0", (0, 0), "0"),
        ("10+", (10, None), "10+"),
        ("2-", (None, 2), "2-"),
        ("-4--2", (-4, -2), "-4--2"),
        ("−1-", (None, -1), "-1-"),
    ],
)
def test_ranges(written, meant, canonical):
    assert parse_text(f"d100\n{written} 3 wolves").rows == (Row(("3 wolves",), 1, meant),)
    assert format_range(meant) == canonical


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no entries"),
        ("2d6", 1, "no entries"),
        ("a\n\nb ^0", 3, "above 0"),
        ("a ^-1", 1, "above 0"),
        ("a ^1e999", 1, "finite"),
        ("a ^" + "9" * 5000, 1, "finite"),
        ("a ^nan", 1, "not a weight"),
        ("a ^inf", 1, "not a weight"),
        ("a ^1,5", 1, "not a weight"),
        ("a\n^2", 2, "empty"),
        ("a\nb\0", 2, "U+0000"),
        ("a\n\ud800", 2, "U+D800"),
        ("a\n{{table:x", 2, "never closed"),
        ("a\nb | c", 2, "no header"),
        ("A | B\nx | y | z", 2, "3 cells"),
        ("A | a\nx | y", 1, "Two columns"),
        ("|".join(f"c{n}" for n in range(201)) + "\nx", 1, "200 columns"),
        ("A |\nx | y", 1, "no name"),
        ("d6\n1 x | y\n2 z | w", 2, "no header"),
        ("d6\n1-3 a\nb", 3, "no range"),
        ("d6\n6-1 a", 2, "backwards"),
        ("d6\n1-6", 2, "empty"),
        ("\n0d6\n1 a", 2, ""),
        ("row\n" * 10_001, 10_001, "10,000"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_an_error_names_its_line_and_cause(text, line, cause):
    with pytest.raises(TextError) as caught:
        parse_text(text)
    assert (type(caught.value), caught.value.line) == (TextError, line)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "| d6 | Result |\n|---|---|\n| 1 | Wolves |",
        "Name | Trade\n--- | ---\nAsh | Smith",
        "# Road\nWolves\nBandits",
        "- Wolves\n- Bandits",
        "Road\n• Wolves\n• Bandits",
        "1. Wolves\n2. Bandits",
        "d6\n1) Wolves\n2) Bandits",
        "1 Wolves\n2 Bandits",
        "1-3 Wolves\n4-6 Bandits",
        "Road\n01–40 Wolves that\nhowl\n41–90 Bandits\n91–00 Rain",
        "1-3\nWolves\n4-6\nBandits",
        "d6 Result\n1 Wolves\n2 Bandits\n3 Rain",
        "d4 | Result\n1-3 | Wolves\n4 | Rain",
        "Wolves\t3\nBandits\t1",
        '{"name": "Road", "results": []}',
        '[\n  "Wolves",\n  "Bandits"\n]',
        '["Wolves", "Bandits"]',
        "!import-table --Road --show",
        "Well\nd100 Result\n01-20 Coins\n21-50 Frog\n61-00 Echo",
    ],
)
def test_a_paste_is_sent_to_the_importer(text):
    with pytest.raises(LooksPasted, match="pasted"):
        parse_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "10 feet of chain\n2d6 silver teeth\n1-3 copper rings",
        "2d6 silver teeth\n10 feet of chain",
        "1-3 copper rings\n10 feet of chain",
        "1-3 copper rings",
        "2 goblins\n3 orcs",
        "1d6 fire\n2 goblins",
        "Attack: 1d20\n10 feet of chain",
        "1\n2\n3",
        "[Redacted] letter\n+1 sword\n-1 to luck",
        "{{roll:1d6}} wolves\n¯\\_(ツ)_/¯ ^_^",
    ],
)
def test_rows_that_start_with_numbers_or_signs_stay_rows(text):
    assert parse_text(text) == Table(rows=tuple(Row((line,)) for line in text.split("\n")))


def test_ordinary_tables_are_written_without_escapes():
    for text in ("Goblins ^3\n{{pick:a|b}}\nA dragon ^0.5", "2d6\nA | B\n2-9  x | y\n10+  z |"):
        assert format_text(parse_text(text)) == text


AWKWARD = [
    *'\\|^{}&n \t\n\r-+#["1\ufeff\u2028',
    "{{",
    "}}",
    "2d6",
    "d6",
    " ^3",
    "1-3 ",
    "4 ",
    "1. ",
    "- ",
    "---",
    "roll",
]
plain = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=5
)
placeholder = st.sampled_from(["", "", "{{pick:a\\|b|c\nd\\\\|{{roll:d{1,2}}} }}", "\\\\{{table:x|cap}}"])
cell = st.builds(lambda first, text: first + escape(text), placeholder, plain)
end = st.none() | st.integers(-5, 120)
ranges = st.tuples(end, end).map(lambda ends: ends if None in ends else tuple(sorted(ends)))
weights = st.just(1) | st.integers(1, 10**20) | st.floats(0, exclude_min=True, allow_infinity=False)


@st.composite
def tables(draw):
    dice = draw(st.sampled_from([None, None, "2d6", "d100", "1d6[fire]"]))
    names = st.lists(plain.filter(str.strip), min_size=2, max_size=3, unique_by=lambda name: name.strip().casefold())
    columns = tuple(draw(st.just(()) | names))
    cells = st.tuples(*[cell] * (len(columns) or 1)).filter(lambda cells: "".join(cells).strip())
    rows = st.lists(st.builds(Row, cells, weights, ranges if dice else st.none()), min_size=1, max_size=3)
    return Table(rows=tuple(draw(rows)), dice=dice, columns=columns)


@settings(derandomize=True, max_examples=250, deadline=None, suppress_health_check=list(HealthCheck))
@given(tables())
def test_any_table_survives_its_text_form(table):
    assert parse_text(format_text(table)) == table


@pytest.mark.parametrize(
    "texts",
    [["2d6", "x"], ["1 a", "2 b", "3 c"], ["- a", "- b"], ["a ^3"], [" a "], ["a|b"], ['{"a": 1}'], ["a\\n\nb"]],
)
def test_rows_that_look_like_something_else_survive(texts):
    table = Table(rows=tuple(Row((text,)) for text in texts))
    assert parse_text(format_text(table)) == table
