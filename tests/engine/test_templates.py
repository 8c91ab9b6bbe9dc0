import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rolls.core.errors import NotFound, OverLimit, Refusal
from rolls.core.randomness import Stream
from rolls.log.proof import trail_matches
from tables.engine.compiled import Compiled
from tables.engine.draw import draw
from tables.engine.placeholders import escape
from tables.engine.remaining import Remaining
from tables.engine.table import Row, Table
from tables.engine.template import TABLE_ID, references, rename_references
from tables.engine.textform import parse_text


def test_a_reference_is_resolved_in_turn_whatever_its_case(library):
    entry = library(main="<{{ Table : OUTER }}>", outer="({{table:inner}})", inner="x").draw().entries[0]
    assert entry == {"index": 0, "raw": "<{{ Table : OUTER }}>", "resolved": "<(x)>", "weight": 1}


def test_several_are_joined_as_a_list(library):
    counts = "{{table:g|count:1}}/{{table:g|count:2}}/{{table:g|count:3|a}}/{{table:g|count:1d2*0}}"
    assert library(main=counts, g="opal").text() == "opal/opal and opal/an opal, an opal and an opal/nothing"
    assert {text.count("opal") for text in library(main="{{table:g|count:1d4}}", g="opal").texts()} == {1, 2, 3, 4}


@pytest.mark.parametrize("gems", ["x ^50\ny\nz", "d20\n1-18 x\n19 y\n20 z"])
def test_unique_forbids_repeats(library, gems):
    for text in library(main="{{table:g|count:3|unique}}", g=gems).texts():
        assert sorted(re.split(", | and ", text)) == ["x", "y", "z"]
    with pytest.raises(Refusal, match="can give only 3"):
        library(main="{{table:g|count:4|unique}}", g=gems).draw()


def test_a_reference_takes_a_modifier_and_a_column(library):
    tables = library(main="{{table:t|modifier:+2|column:elf}}", t="d2\nElf | Orc\n1-2 low | x\n3+ high | y")
    assert set(tables.texts()) == {"high"}


def test_roll_gives_the_total(library):
    assert set(library(main="{{roll:1d3*10}}").texts()) == {"10", "20", "30"}
    assert set(library(main="{{roll:d{2,5}}}").texts()) == {"2", "5"}


def test_pick_gives_one_choice_and_takes_no_options(library):
    assert set(library(main="{{pick:red| cap |a\\|b|{{table:t|cap}}}}", t="x").texts()) == {"red", "cap", "a|b", "X"}


@pytest.mark.parametrize("text", ["x\ny\n{{again:2}} ^4", "d6\n1 x\n2 y\n3+ {{again:2}}"])
def test_again_passes_over_rows_that_say_again(library, text):
    assert set(library(main=text).texts()) == {"x", "y", "x and x", "x and y", "y and x", "y and y"}


def test_again_stays_in_its_column(library):
    assert set(library(main="A | B\nx | y\n{{again}}! | {{again}}?").texts()) == {"A: x; B: y", "A: x!; B: y?"}


def test_again_needs_another_row(library):
    with pytest.raises(Refusal, match="no row for `again`"):
        library(main="{{again}}").draw()


def test_a_variable_repeats_a_result_within_one_draw(library):
    tables = library(main="{{table:n|a|as:Foe}}/{{table:echo}}", n="imp\nelf", echo="{{var:foe|cap}}")
    assert set(tables.texts()) == {"an imp/Imp", "an elf/Elf"}


def test_a_variable_does_not_outlive_its_draw(library):
    tables = library(main="{{roll:d6|as:n}} ^1000000000\n{{var:n}}")
    with pytest.raises(Refusal, match="before it is set"):
        tables.draw(count=2, pool=Remaining(tables.tables["main"]))


def test_a_column_may_use_a_variable_from_an_earlier_one(library):
    assert library(main="A | B\n{{table:n|as:x}} | {{var:x}}!", n="imp").text(column="B") == "imp!"


def test_cap_raises_only_the_first_letter(library):
    tables = library(main="{{table:t|cap}} {{table:u|a|cap}} {{table:u|cap|a}}", t="“élan of McCoy”", u="owl")
    assert tables.text() == "“Élan of McCoy” An owl An owl"


PHRASES = """an owl, a wolf, an hour, an heir, an honest man, a house, a unicorn, an uninvited guest, a uniform,
an unidentified ship, an umbrella, a useful map, an usher, an urn, a utensil, a ewe, a European, a one-eyed cat,
an onerous task, a once-proud lord, an 8, an 11, an 18-foot pole, an 80, a 110, an 11000, a 1, a 7, an FBI agent, a UFO,
a NASA probe, an X-ray, a U-boat, a CIA file, an NPC, a FIRE, a SWAT team, an “old” map, an élan, a yeti"""


@pytest.mark.parametrize("phrase", re.split(r",\s", PHRASES))
def test_the_article_goes_by_sound(library, phrase):
    assert library(main="{{table:t|a}}", t=phrase.split(" ", 1)[1]).text() == phrase


def chain_of(library, depth):
    return library(**{f"t{n}": f"{{{{table:t{n + 1}}}}}" for n in range(depth)}, **{f"t{depth}": "end"})


def test_references_go_six_deep_and_no_deeper(library):
    assert chain_of(library, 6).text("t0") == "end"
    with pytest.raises(OverLimit, match="t0 → t1 → t2 → t3 → t4 → t5 → t6 → t7"):
        chain_of(library, 7).draw("t0")


def test_a_cycle_and_an_unknown_id_are_named(library):
    with pytest.raises(Refusal, match="cycle: main → b → c → b"):
        library(main="{{table:b}}", b="{{table:c}}", c="{{table:b}}").draw()
    with pytest.raises(NotFound, match="ghost"):
        library(main="{{table:ghost}}").draw()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{{name}}", "not a placeholder"),
        ("{{table:a}", "never closed"),
        ("{{table:}}", "not a table id"),
        ("{{table:a b}}", "not a table id"),
        ("{{table:a|cuont:2}}", "count"),
        ("{{table:a|count:0}}", "count is 0"),
        ("{{table:a|count:1d4-2}}", "less than 0"),
        ("{{table:a|count}}", "needs a value"),
        ("{{table:a|cap:1}}", "no value"),
        ("{{table:a|cap|cap}}", "twice"),
        ("{{table:a|modifier:lots}}", "whole number"),
        ("{{roll:1d20+}}", "{{roll:1d20+}}"),
        ("{{roll:1d6;1d6}}", "one plain roll"),
        ("{{roll:1d20 vs 10}}", "one plain roll"),
        ("{{var:}}", "not a name"),
        ("{{pick:|}}", "nothing to pick"),
        ("{{pick:a|}}", "empty"),
        ("{{pick:" * 7 + "x" + "}}" * 7, "nested"),
        (" ", "empty"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(entry, cause):
    with pytest.raises(Refusal, match=f"Entry 2: .*{re.escape(cause)}"):
        Compiled(Table(rows=(Row(("fine",)), Row((entry,)))))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"\\{}|x \n", "{{", "{{roll:d6}}"])).map("".join).filter(str.strip))
def test_escaped_text_yields_itself(library, text):
    table = Compiled(Table(rows=(Row((escape(text),)),)))
    assert draw(table, library(), Stream("s")).entries[0]["resolved"] == text


def test_text_without_placeholders_needs_no_escape():
    assert escape("C:\\maps\\\\old | {x} }}") == "C:\\maps\\\\old | {x} }}"


def test_references_are_found_and_renamed_and_nothing_else():
    text = "old {{table:OLD|as:old}} {{table:older}} ^2\r\n{{pick:old|{{ table: old }}}} \\{{table:old}} {{again}}"
    renamed = "old {{table:new|as:old}} {{table:older}} ^2\r\n{{pick:old|{{ table: new }}}} \\{{table:old}} {{again}}"
    assert rename_references(text, "old", "new") == renamed
    assert references(parse_text(renamed)) == {"new", "older"}


def test_table_ids_are_lower_case_slugs():
    assert TABLE_ID.match("npc_full-2")
    assert not any(map(TABLE_ID.match, ["", "Npc", "a b", "a\n", "é", "a" * 101]))


PIECES = [
    "x",
    "y" * 900,
    "{{roll:3d6!}}",
    "{{again:3}}",
    "{{pick:p|{{table:c}}}}",
    "{{table:b|as:v}}{{var:v}}{{var:v}}",
]
PIECES += [
    f"{{{{table:{name}{options}}}}}"
    for name in ("b", "c", "deck")
    for options in ("", "|count:60", "|count:1d2|unique")
]
rows = st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join), max_size=2)
texts = rows.map(lambda lines: "\n".join(["end", *lines])) | rows.map(
    lambda lines: "\n".join(["d8", "1-2 end", *(f"{n + 2}-{n + 4} {line}" for n, line in enumerate(lines))])
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(texts, texts, texts, st.integers(1, 5))
def test_no_template_loops_or_passes_its_budget(library, main, b, c, count):
    try:
        entries, trail = library(main=main, b=b, c=c, deck="x\ny\nz").draw(count=count)
    except Refusal:
        return
    assert len(entries) == count
    assert all(entry["resolved"] and "{{" not in entry["resolved"] for entry in entries)
    assert sum(len(entry["resolved"]) for entry in entries) <= 100_000
    assert sum(step["kind"] in ("row", "pick") for step in trail) <= 10_000
    assert max(step["depth"] for step in trail) <= 6
    assert trail_matches(trail, "seed")


def test_a_reference_is_renamed_though_the_text_form_breaks_it_up():
    text = "{\\&{ta\\&ble:o\\&ld\\&}}"
    assert references(parse_text(text)) == {"old"}
    assert references(parse_text(rename_references(text, "old", "new"))) == {"new"}


def test_a_refusal_does_not_repeat_a_long_column_name_in_full(library):
    with pytest.raises(Refusal, match="no column") as refusal:
        library(main=f"{'x' * 50_000} | Trade\nMira | smith").draw(column="Age")
    assert len(str(refusal.value)) < 500
