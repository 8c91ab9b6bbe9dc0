import pytest

from rolls.core.errors import Refusal
from rolls.dice import add_die, add_to_modifier, entered
from tests.dice.support import only_roll


@pytest.mark.parametrize(
    ("typed", "sides", "expected"),
    [
        ("", 6, "1d6"),
        ("d6", 6, "2d6"),
        ("1d8+3", 6, "1d8+1d6+3"),
        ("1d8+1d6+3", 6, "1d8+2d6+3"),
        ("1d8-1d6", 6, "1d8-1d6+1d6"),
        ("2*1d6", 6, "2*1d6+1d6"),
        ("4d6kh3", 6, "4d6kh3+1d6"),
        ("1d100", 10, "1d100+1d10"),
        ("1d8+", 6, "1d8+1d6"),
        ("5d10>=7", 10, "6d10>=7"),
        ("Disguise: 1d20", 4, "Disguise: 1d20+1d4"),
        ("Disguise:", 4, "Disguise: 1d4"),
        ("Bless 1d4: 2#1d20+5 vs 15 adv # 1d4", 4, "Bless 1d4: 2#1d20+1d4+5 vs 15 adv # 1d4"),
        ("1d20>=15", 4, "1d20+1d4 vs 15"),
        ("1d100<=55", 10, "1d100+1d10 vs <=55"),
        ("1d20; 1d8+2 slashing", 6, "1d20; 1d8+2 slashing+1d6"),
        ("1d20; ", 6, "1d20; 1d6"),
        ("@stealth adv", 4, "@stealth+1d4 adv"),
        ("pbta(+2)", 6, "pbta(+2); 1d6"),
    ],
)
def test_a_die_joins_the_last_roll(typed, sides, expected):
    assert add_die(typed, sides) == expected


@pytest.mark.parametrize(
    ("typed", "step", "expected"),
    [
        ("", 1, "1d20+1"),
        ("1d20+1", -1, "1d20"),
        ("1d20 - 2", -1, "1d20-3"),
        ("1d6*-2", 1, "1d6*-2+1"),
        ("4dF+1 vs -1", 1, "4dF+2 vs -1"),
        ("Sword +1: 1d20", 1, "Sword +1: 1d20+1"),
        ("Sword +1:", -1, "Sword +1: 1d20-1"),
        ("1d20+5 vs 15 adv # +2", 1, "1d20+6 vs 15 adv # +2"),
        ("1d20+5>=15", 1, "1d20+6 vs 15"),
        ("1d8+3 slashing", 1, "1d8+4 slashing"),
        ("1d8+3[axe +1]", 1, "1d8+4[axe +1]"),
        ("(1d8+3)*2", 1, "(1d8+3)*2+1"),
        ("@dis-arm", 1, "@dis-arm+1"),
        ("pbta(+2)", 1, "pbta(+3)"),
        ("Move: pbta()", -1, "Move: pbta(-1)"),
        ("pf2(+7) vs 18 adv", 1, "pf2(+8) vs 18 adv"),
        ("savage(d8, +1)", 1, "savage(d8, +2)"),
        ("savage(d8)", 1, "savage(d8+1)"),
        ("attack(+7, 1d8+4) vs 15", 1, "attack(+8, 1d8+4) vs 15"),
        ("1d20+5 vs 1d20+2", 1, "1d20+6 vs 1d20+2"),
        ("blades(3)", 1, "blades(4)"),
    ],
)
def test_a_step_changes_the_last_rolls_modifier(typed, step, expected):
    assert add_to_modifier(typed, step) == expected


def test_a_change_that_the_roll_cannot_take_is_refused():
    with pytest.raises(Refusal):
        add_to_modifier("oracle(likely)", 1)
    with pytest.raises(Refusal):
        add_die("1d20 adv", 20)


@pytest.mark.parametrize(
    ("typed", "total", "expected"),
    [
        ("2d6", 7, {}),
        ("Attack: 1d20+5 vs 15", 17, {"label": "Attack", "success": True, "margin": 2}),
        ("1d100 vs <=40", 55, {"success": False, "margin": -15}),
        ("1d20+4 vs AC 25", 24, {"outcome": "critical hit", "success": True, "margin": 0}),
        ("1d20+9 vs AC 10", 10, {"outcome": "miss", "success": False, "margin": -1}),
        ("1d20+1d4 vs AC 10", 21, {"success": True, "margin": 11}),
        ("1d20+1d4 vs AC 25", 21, {}),
        ("attack(+4, 1d8, crit 19) vs 25", 23, {"outcome": "critical hit", "success": True, "margin": 0}),
        ("1d20+5 vs 1d20", 21, {}),
    ],
)
def test_an_entered_total_is_judged_as_far_as_it_decides(typed, total, expected):
    result = entered(only_roll(typed), total)
    assert {key: result[key] for key in ("label", "outcome", "success", "margin") if key in result} == expected


def test_a_game_judges_an_entered_total_unless_it_needs_the_faces():
    assert entered(only_roll("pbta(+2)"), 8)["outcome"] == "weak hit (7–9)"
    six = entered(only_roll("blades(3)"), 6)
    assert (six["success"], "outcome" in six) == (True, False)
    assert "success" not in entered(only_roll("ironsworn(+2)"), 6)


def test_a_pool_too_large_for_odds_can_still_be_entered():
    result = entered(only_roll("genesys(30 green, 30 yellow, 30 blue, 30 purple, 30 red, 30 black)"), 4)
    assert (result["total"], "outcome" in result) == (4, False)


@pytest.mark.parametrize(("typed", "total"), [("1d20+5 vs 15", 99), ("1d20+5", 5), ("pbta(+2)", 15)])
def test_an_impossible_total_is_refused(typed, total):
    with pytest.raises(Refusal, match="cannot make"):
        entered(only_roll(typed), total)


@pytest.mark.parametrize(("notation", "skipped", "made"), [("d66", 17, 21), ("3d6*10", 35, 40), ("1d6!", 6, 7)])
def test_a_total_that_the_dice_pass_over_is_refused(notation, skipped, made):
    roll = only_roll(notation)
    assert entered(roll, made)["total"] == made
    with pytest.raises(Refusal, match=f"cannot make {skipped}"):
        entered(roll, skipped)
