"""A game's roll judged again: on some new dice, with a bonus, or by the game's own push."""

import pytest

from rolls.core.errors import Refusal
from rolls.core.randomness import Stream
from rolls.dice import roll_formula
from rolls.dice.games.playing import play_again, push
from tests.dice.support import Script, only_roll, rolled
from tests.dice.test_games import EXAMPLES


def game_of(result):
    return only_roll(result["notation"]).body


def again(first, places=(), draws=(), bonus=0):
    script = Script(draws)
    result = play_again(game_of(first), first, script, places, bonus)
    assert not script.draws
    return result


def pushed(first, *draws):
    script = Script(draws)
    result = push(game_of(first), first, script)
    assert not script.draws
    return result


def faces(result):
    return [die["result"] for die in result["rolls"]]


@pytest.mark.parametrize("text", EXAMPLES)
def test_a_roll_judged_again_on_its_own_dice_is_the_same(text):
    for first in roll_formula(f"Try: 40#{text} # why", Stream("again")).results:
        assert again(first) == first | {"rolls": [die | {"stands": True} for die in first["rolls"]]}


def test_only_the_chosen_dice_fall_again():
    result = again(rolled("daggerheart(+1) vs 15", 3, 9), [0], [10])
    assert (result["total"], result["outcome"]) == (20, "success with Hope")
    assert [die.get("stands") for die in result["rolls"]] == [None, True]


def test_the_die_to_keep_is_chosen_again():
    result = again(rolled("pf2(+7) vs 18 adv", 9, 4), [1], [20])
    assert ([die.get("dropped") for die in result["rolls"]], result["outcome"]) == ([True, None], "critical success")


def test_further_dice_follow_the_first_ones():
    first = rolled("red(+12) vs 15", 1, 7)
    assert again(first, [0], [5])["total"] == 17
    assert again(first, [0], [10, 2])["total"] == 24
    assert again(first, [1], [1])["total"] == 12
    assert again(rolled("sanity(60, 1d2/1d6)", 70, 6), [0], [10, 2])["loss"] == 2


@pytest.mark.parametrize(
    ("text", "draws", "bonus", "total", "outcome"),
    [
        ("pbta(+1)", (2, 3), 1, 7, "weak hit (7–9)"),
        ("savage(d4)", (4, 4, 1, 2), 3, 12, "success with 2 raises"),
        ("deathsave()", (1,), 12, 13, "two failures"),
        ("ironsworn(+4)", (5, 10, 9), 3, 10, "weak hit"),
        ("coc(60)", (65,), -5, 60, "regular success"),
        ("coc(60)", (14,), -13, 1, "extreme success"),
        ("coc(40)", (97,), -60, 97, "fumble"),
    ],
)
def test_a_bonus_joins_the_total(text, draws, bonus, total, outcome):
    first = rolled(text, *draws)
    result = again(first, bonus=bonus)
    assert (result["total"], result["outcome"], faces(result)) == (total, outcome, faces(first))
    assert rolled(text, *draws) == first  # the shared game did not change


@pytest.mark.parametrize(
    ("text", "draws", "change", "cause"),
    [
        ("v5(2, 1)", (3, 1), {"places": [1]}, "Die 2 is a hunger die"),
        ("v5(2, 1)", (3, 1), {"bonus": 2}, "no total"),
        ("coc(60)", (65,), {"bonus": 5}, "add -5"),
    ],
)
def test_what_the_rules_do_not_allow_is_refused(text, draws, change, cause):
    with pytest.raises(Refusal, match=cause):
        again(rolled(text, *draws), **change)


def test_a_year_zero_push_keeps_sixes_and_banes_and_then_counts_the_banes():
    first = rolled("yze(3, 2, 1)", 6, 1, 3, 1, 4, 1)
    assert (first["outcome"], "symbols" in first) == ("1 success", False)
    result = pushed(first, 1, 1, 6)
    assert faces(result) == [6, 1, 1, 1, 6, 1]
    assert result["outcome"] == "2 successes, pushed, with 2 base banes and 1 gear bane"
    assert (result["symbols"], result["pushed"]) == ({"success": 2, "bane": 3}, True)
    assert again(result, [3], [6])["symbols"] == {"success": 3, "bane": 3}
    assert game_of(first).may_push(first)
    assert not game_of(result).may_push(result)


def test_an_alien_push_adds_a_stress_die():
    result = pushed(rolled("alien(2, 1)", 6, 1, 3), 2, 6, 1)
    assert (result["notation"], faces(result)) == ("alien(2, 2)", [6, 2, 6, 1])
    assert result["outcome"] == "2 successes, pushed, so stress is now 2, panic (roll 1d6+2)"
    assert [die["kind"] for die in pushed(rolled("alien(1)", 2), 3, 4)["rolls"]] == ["base", "stress"]
    panicked = rolled("alien(1, 1)", 2, 1)
    assert not game_of(panicked).may_push(panicked)


def test_a_pushed_roll_is_marked_in_cthulhu_and_dragonbane():
    assert pushed(rolled("coc(50)", 70), 80)["outcome"] == "failure on a pushed roll, with dire consequences"
    assert pushed(rolled("dragonbane(9, bane)", 3, 15), 2, 9)["outcome"] == "success, pushed, so take a condition"


def test_willpower_rerolls_three_failed_dice_and_no_hunger_die():
    result = pushed(rolled("v5(6, 1) vs 3", 2, 7, 3, 4, 5, 1), 10, 10, 2)
    assert (faces(result), result["outcome"]) == ([10, 7, 10, 2, 5, 1], "critical success")


def test_second_chance_does_not_undo_a_glitch():
    result = pushed(rolled("shadowrun(3)", 1, 5, 1), 6, 3)
    assert (result["outcome"], again(result, [2], [5])["outcome"]) == ("2 hits, glitch", "3 hits, glitch")


def test_a_roll_stored_before_dice_had_kinds_can_be_pushed():
    first = rolled("shadowrun(3)", 2, 5, 3)
    first["rolls"] = [{"size": 6, "result": face} for face in faces(first)]
    assert faces(pushed(first, 6, 1)) == [6, 5, 1]


def test_a_game_with_no_push_says_so():
    assert pushed(rolled("pbta(+1)", 2, 3)) is None
