import pytest

from rolls.core.errors import OverLimit
from rolls.dice import SAVED_NAME, parse_formula
from tests.dice.support import refusal

SAVED = {
    "stealth": "1d20+5",
    "bite": "Bite: 1d20+4 vs 13",
    "turn": "Hit: @stealth; Damage: 2#1d8",
    "sneak-attack": "3d6",
    "dex": "3",
    "half": "1d6/2",
    "move": "pbta(+1)",
    "guard": "2+1d20",
    "least": "max(1, 1d4-2)",
    "hen": "@egg+1",
    "egg": "@hen",
    "broken": "1d20 5",
}


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("@STEALTH", "1d20+5"),
        ("@stealth+2 vs 15", "(1d20+5)+2 vs 15"),
        ("2*@stealth", "2*(1d20+5)"),
        ("@stealth adv", "2d20kh1+5"),
        ("@stealth+1 dis; @stealth", "(2d20kl1+5)+1; 1d20+5"),
        ("@stealth>=15", "1d20+5 vs 15"),
        ("3#@bite", "Bite: 3#1d20+4 vs 13"),
        ("Wolf: @bite adv", "Wolf: 2d20kh1+4 vs 13"),
        ("@turn", "Hit: 1d20+5; Damage: 2#1d8"),
        ("Ann: @turn", "Ann – Hit: 1d20+5; Ann – Damage: 2#1d8"),
        ("@sneak-attack-d4", "(3d6)-1d4"),
        ("1d20+@dex", "1d20+3"),
        ("ceil(@half*3)", "ceil((floor(1d6/2))*3)"),
        ("(@dex)d6", "3d6"),
        ("2#@move", "2#pbta(+1)"),
        ("1d20 vs @guard", "1d20 vs (2+1d20)"),
        ("1d20 vs Ogre: @least*2", "1d20 vs Ogre: max(1, 1d4-2)*2"),
        ("1d20 vs @dex+1d20", "1d20 vs (3+1d20)"),
    ],
)
def test_a_saved_roll_is_written_out(typed, canonical):
    formula = parse_formula(typed, SAVED)
    assert formula.notation == canonical
    assert parse_formula(canonical).rolls == formula.rolls


def test_a_formula_records_what_each_name_stood_for():
    assert parse_formula("@turn", SAVED).saved == {"turn": SAVED["turn"], "stealth": "1d20+5"}
    assert parse_formula("@stealth", {"stealth": "1d6"}).notation == "1d6"
    assert parse_formula("1d6", SAVED).saved == {}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("@turn+1", "cannot be part of an expression"),
        ("@bite+1", "cannot be part of an expression"),
        ("@move+1", "cannot be part of an expression"),
        ("2#@turn", "is a batch"),
        ("@bite vs 3", "already decides"),
        ("@hen", "@hen → @egg → @hen"),
        ("@dex", "no dice"),
        ("@broken", "In @broken"),
    ],
)
def test_refusals(typed, cause):
    assert cause in refusal(typed, SAVED).message


def test_an_unknown_name_lists_the_nearest():
    many = SAVED | {f"roll{number}": "1d6" for number in range(50)}
    assert refusal("@steath", many).hint.startswith("The nearest are: @stealth")
    assert "No rolls are saved" in refusal("@stealth").hint


@pytest.mark.parametrize(("link", "links"), [("{0}+{0}", 18), ("{0};{0}", 18), ("{0}+{0}", 9), ("{0}", 500)])
def test_runaway_expansion_is_refused(link, links):
    saved = {f"n{number}": link.format(f"@n{number + 1}") for number in range(links)} | {f"n{links}": "1d6"}
    with pytest.raises(OverLimit):
        parse_formula("@n0", saved)


@pytest.mark.parametrize("divisions", [19, 900])
def test_the_brackets_that_rounding_adds_to_a_saved_roll_count_as_nesting(divisions):
    within = parse_formula("ceil(@a)", {"a": "1d6" + "/1" * 18})
    assert parse_formula(within.notation).rolls == within.rolls
    with pytest.raises(OverLimit, match="nested"):
        parse_formula("ceil(@a)", {"a": "1d6" + "/1" * divisions})


def test_valid_names():
    assert all(map(SAVED_NAME.match, ["a", "Long_sword2", "sneak-attack"]))
    assert not any(map(SAVED_NAME.match, ["", "2h", "a b", "a-2", "a-d4", "a\n", "é"]))
