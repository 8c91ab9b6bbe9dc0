from dataclasses import replace

import pytest

from rolls.core.errors import Refusal
from tables.engine.checks import check, row_chances
from tables.engine.compiled import Compiled
from tables.engine.links import Graph, Links
from tables.engine.table import Row, Table
from tables.engine.textform import parse_text


def compiled(text):
    return Compiled(replace(parse_text(text), id="main"))


def problems(text, **others):
    return check(compiled(text), Graph({name: Links(sorted(ids)) for name, ids in others.items()}))


@pytest.mark.parametrize(
    "text",
    [
        "a\n{{table:t|as:x}} {{var:x}}\n{{again}}",
        "2d6\n6- a\n7+ b",
        "d6\n1-3 a\n4 b\n5 {{again|roll:d4}}\n6 {{again:2|unique}}",
        "d66\n11-36 a\n41-66 b",
        "1d6!\n1-5 a\n7-999 b\n1000+ c",
    ],
)
def test_a_sound_table_has_no_problems(text):
    assert problems(text, t=[]) == []


@pytest.mark.parametrize(
    ("text", "kind", "row", "words"),
    [
        ("d10\n1-3 a\n7+ b", "gap", 1, "4-6"),
        ("d10\n1-8 a", "gap", 0, "9-10"),
        ("d6\n1-4 a\n3-6 b", "overlap", 1, "Rows 1 and 2 overlap at 3-4"),
        ("2d6\n1 a\n2-12 b", "unreachable", 0, "Row 1"),
        ("d66\n11-16 a\n17-20 b\n21+ c", "unreachable", 1, "17-20"),
        ("a\n{{table:ghost}}\n{{table:ghost}}", "missing_reference", 1, "ghost"),
        ("{{roll:d6|as:n}}\n{{var:n}}", "unset_variable", 1, "var:n"),
        ("a\n{{again|modifier:+1}}", "again", 1, "has no die"),
        ("a\n{{again|roll:d4}}", "again", 1, "has no die"),
        ("a\nb\n{{again:3|unique}}", "again", 2, "it can give 2"),
        ("{{again}}", "no_reachable_row", 0, "again"),
        ("d6\n1-6 a ^2", "ignored_weight", 0, "ranges decide"),
    ],
)
def test_a_problem_is_shown_at_its_row_and_still_saves(text, kind, row, words):
    [problem] = problems(text)
    assert (problem.kind, problem.row, problem.blocks_save) == (kind, row, False)
    assert words in problem.message


def test_no_reachable_row():
    assert problems("d6\n7 a")[0].kind == "no_reachable_row"


def test_a_cycle_is_named_in_full_and_blocks_saving():
    [problem] = problems("x\n{{table:t0}}", **{f"t{n}": [f"t{n + 1}"] for n in range(9)}, t9=["main"], main=[])
    assert (problem.kind, problem.row, problem.blocks_save) == ("cycle", 1, True)
    assert " → ".join(["main", *(f"t{n}" for n in range(10)), "main"]) in problem.message
    assert [problem.kind for problem in problems("{{table:main}}")] == ["cycle"]


def test_a_chain_may_be_six_deep():
    chain = {f"t{n}": [f"t{n + 1}"] for n in range(1, 6)}
    assert problems("{{table:t1}}", **chain, t6=[]) == []
    [problem] = problems("{{table:t6}}\n{{table:t1}}", **chain, t6=["t7"], t7=[])
    assert (problem.kind, problem.row) == ("too_deep", 1)
    assert "main → t1 → t2 → t3 → t4 → t5 → t6 → t7" in problem.message


def test_an_invalid_table_is_refused_before_it_can_be_checked():
    with pytest.raises(Refusal, match="never closed"):
        Compiled(Table(rows=(Row(("{{",)),)))


def test_a_huge_table_gets_a_short_list():
    rows = tuple(Row((f"{{{{table:t{n}}}}}",), 1, (n, 20_000 - n)) for n in range(2_000))
    found = check(Compiled(Table(rows=rows, dice="d100")), Graph({}))
    assert {problem.kind for problem in found} == {"missing_reference", "unreachable", "overlap"}
    assert sum(len(problem.message) for problem in found) < 6_000


@pytest.mark.parametrize(
    ("text", "chances"),
    [
        ("a ^3\nb\nc ^0.5", [6 / 9, 2 / 9, 1 / 9]),
        ("2d6\n2 a\n3-6 b\n7+ c\n13+ d", [1 / 36, 14 / 36, 21 / 36, 0]),
        ("d6\n1-2 a\n2-4 b", [1 / 2, 3 / 4]),
        ("d6\n7 a", [0]),
    ],
)
def test_row_chances(text, chances):
    assert row_chances(parse_text(text)) == pytest.approx(chances)


def test_a_die_too_large_for_exact_odds_still_checks_and_draws(library):
    text = "100d1000000\n50000000- low\n50000001+ high\n0- never"
    assert row_chances(parse_text(text)) == pytest.approx([0.5, 0.5, 0], abs=0.06)
    assert {problem.kind for problem in problems(text)} == {"unreachable", "overlap"}
    assert sorted(library(deck=text).texts("deck", count=2)) == ["high", "low"]


@pytest.mark.parametrize(
    ("text", "others", "kinds"),
    [
        ("{{pick:a|b|cap}}", {}, ["option_in_pick"]),
        ("{{pick:a|b|as:x}}", {}, ["option_in_pick"]),
        ("{{pick:cap|hat|roll}}", {}, []),
        ("{{roll:{{roll:d6}}*}}", {}, ["unreadable_number"]),
        ("{{roll:1d20{{pick:+1|-1}}}} {{roll:1d{{roll:2d6}}!}}", {}, []),
        ("{{table:enc_{{var:x|default:a}}}}", {}, ["missing_reference"]),
        ("{{table:enc_{{var:x|default:a}}}}", {"enc_a": []}, []),
        ("{{table:enc_{{pick:x|y}}}}", {"enc_x": []}, ["missing_reference"]),
        ("{{table:enc_{{var:x|default:a}}}}", {"enc_a": ["main"]}, ["possible_cycle"]),
        ("{{table:{{var:x|default:t}}}}", {"t": [], "main": []}, []),
        ("{{if:1=1|{{table:t}}|no}}", {"t": ["main"]}, ["cycle"]),
        ("{{roll:{{var:n}}*2|as:n}}", {}, ["unset_variable"]),
    ],
)
def test_findings_in_computed_entries(text, others, kinds):
    graph = Graph({name: Links(ids) for name, ids in others.items()})
    assert [problem.kind for problem in check(compiled(text), graph)] == kinds
