import subprocess
import sys

import pytest

from rolls.dice import explain, parse_formula
from tests.dice.support import only_roll, rolled

SPELLINGS = {
    "w20": "1d20",
    "d%": "1d100",
    "6/1d4>=2": "6/1d4 vs 2",
    "2 d 6 + 3": "2d6+3",
    "+1d20++5": "1d20+5",
    "4D6 KH 3": "4d6kh3",
    "4d6 d1": "4d6dl1",
    "4d6ph": "4d6dh1",
    "5d6dl1dh2": "5d6dh2dl1",
    "4dfr1": "4dFr1",
    "4d6kh3r1!": "4d6r1!kh3",
    "4d6r1d1": "4d6r1dl1",
    "4d6!pl1": "4d6!dl1",
    "4d6!pkh": "4d6!pkh1",
    "3d6!6": "3d6!",
    "3d6x=6": "3d6!",
    "3d6e5,6": "3d6x=5x=6",
    "3d6x+2": "3d6!+2",
    "3d6 x5": "3d6*5",
    "(1d10)x10": "(1d10)*10",
    "2d6mi2ma5": "2d6min2max5",
    "3d8r2, 1": "3d8r1r2",
    "max(1d6r1, 2)": "max(1d6r1, 2)",
    "{1d6r1,1d8}k": "{1d6r1, 1d8}kh1",
    "d{1..20}": "1d20",
    "d{1..66}": "1d{1..66}",
    "d{3..4,1..2}": "1d4",
    "d{1,1,3}": "1d{1,1,3}",
    "d{-1, 0, 2..4}": "1d{-1,0,2..4}",
    "4d6kh3r1>5!": "4d6r1!kh3cs>=5",
    "5d6>8!!": "5d6!!cs>=8",
    "4d6S": "4d6sa",
    "4d6!khsd": "4d6!kh1sd",
    "(2*3)d4kh3": "6d4kh3",
    "ceil(5/2)d(2*3)+1": "3d6+1",
    "(1d20+2, 1d20+2)kl1": "{1d20+2, 1d20+2}kl1",
    "{1d10,1d10}cs7": "{1d10, 1d10}cs7",
    "{1d10, 1d8+1} cs>=7 vs 1": "{1d10, 1d8+1}cs>=7 vs 1",
    "1d20r1+7 vs 15 adv": "2d20r1kh1+7 vs 15",
    "1d20min10+7 dis": "2d20min10kl1+7",
    "1d20+4 vs. AC25": "1d20+4 vs AC 25",
    "2d6+4 vs AC 9": "2d6+4 vs 9",
    "2d6! fire": "2d6![fire]",
    "4d6 ! kh3": "4d6!kh3",
    "floor(0/1d6)": "floor(0/1d6)",
    "Sanity (0/1d6): coc(60)": "Sanity (0/1d6): coc(60)",
    "Attack (+7): attack(7, 1d8) vs AC 15": "Attack (+7): attack(+7, 1d8) vs 15",
    "attack(+7, 1d8, adv, crit 19-20) vs 15": "attack(+7, 1d8, crit 19) vs 15 adv",
    "attack(-1, 1 piercing, resistance to piercing)": "attack(-1, 1[piercing], resist [piercing])",
    "save(8d6 fire, 6#Goblin: +2, Ogre: -1 adv, half) vs DC 15": "save(8d6[fire], Goblin: 6#+2, Ogre: -1 adv) vs 15",
    "Web: save(2d6, no damage, d20r1) vs 15 dis # a: b": "Web: save(2d6, 1d20r1 dis, none) vs 15 # a: b",
    "1d20r1 + 5 adv vs Ogre: 1d20+2 dis": "2d20r1kh1+5 vs Ogre: 2d20kl1+2",
    "5d10>=7 versus 4d10>=7": "5d10cs>=7 vs 4d10cs>=7",
    "2*d{Hit, 2 hit, big  hit+💀, BLANK} vs 2 Hit": "2d{hit, hit+hit, big hit+💀, blank} vs 2 hit",
    "Sanity (60): 1d100": "Sanity (60): 1d100",
    "Oracle (rain, or snow): 1d2": "Oracle (rain, or snow): 1d2",
    "5d10>=7+1": "5d10cs>=7+1",
    "1d20>15": "1d20>15",
    "1d4+1d20>15": "1d4+1d20>15",
    "(5d6>=5)+1d4": "(5d6cs>=5)+1d4",
    "1d10>=6f1": "1d10cs>=6f1",
    "5d10>=7 vs 3": "5d10cs>=7 vs 3",
    "5+1d20>=15": "5+1d20 vs 15",
    "1d20>=25": "1d20 vs 25",
    "1d20 ≥ 15 dis": "2d20kl1 vs 15",
    "2d20>=15kh": "2d20kh1 vs 15",
    "(3d6)<=12": "(3d6) vs <=12",
    "{1d8!,1d6!}kh1>=4": "{1d8!, 1d6!}kh1 vs 4",
    "1d20 VS. DC 12": "1d20 vs 12",
    "4dF vs -1": "4dF vs -1",
    "1d4+d20 With Advantage vs 15": "1d4+2d20kh1 vs 15",
    "2d6 Fire damage + 1d4poison": "2d6[fire]+1d4[poison]",
    "8d6 radiant/2": "8d6/2[radiant]",
    "2d6 [Sneak Attack: 🗡]": "2d6[Sneak Attack: 🗡]",
    "1d20\xa0–\u202f2": "1d20-2",
    "８Ｄ６÷２": "8d6/2",
    "/roll 1d20": "1d20",
    "/r\n1d20": "1d20",
    "!r d20": "1d20",
    "Roll 1d20": "1d20",
    "`/r 1d20`": "1d20",
    "/r [[2d6[fire]]]": "2d6[fire]",
    "```\n1d20\n```": "1d20",
    "`1d20`; [[1d6]];": "1d20; 1d6",
    "[[1d20; 1d6]]": "1d20; 1d6",
    "1d20\r\n\r\n1d6\n": "1d20; 1d6",
    "Roll for initiative: roll d20": "Roll for initiative: 1d20",
    "Round 2: Goblin #3: 2 # d20": "Round 2: Goblin #3: 2#1d20",
    "Fireball (8d6): 8d6": "Fireball (8d6): 8d6",
    "هجوم：d20": "هجوم: 1d20",
    "1d20 # or else: 2d6": "1d20 # or else: 2d6",
}


@pytest.mark.parametrize(("typed", "canonical"), SPELLINGS.items(), ids=ascii)
def test_spellings(typed, canonical):
    formula = parse_formula(typed)
    assert formula.notation == canonical
    assert parse_formula(canonical) == formula


@pytest.mark.parametrize(
    "ours", ["5+1d20", "-1d4", "2#1d20", "1d20 with advantage", "floor(1d6/2)", "1d(6)", "2*@check", "1d8 fire"]
)
def test_the_first_side_of_a_contest_is_never_taken_for_a_label(ours):
    roll = parse_formula(f"{ours} vs Ogre: 1d20+2", {"check": "1d20+1"}).rolls[0]
    assert (roll.label, roll.body.their_label) == (None, "Ogre")


@pytest.mark.parametrize("label", ["Fireball (8d6) vs Ogre", "3 vs Ogre", "Round 2 vs Ogre", "2d6 goblins vs Mira"])
def test_a_label_may_say_who_is_against_whom(label):
    assert only_roll(f"{label}: 1d20+2").label == label


def test_overlapping_ranges_list_each_face_as_often_as_it_is_written():
    assert [rolled("d{4..6,-1,2..5,5}", place)["total"] for place in range(1, 10)] == [-1, 2, 3, 4, 4, 5, 5, 5, 6]


def test_the_reading_says_what_explodes_and_what_counts():
    reading = "10 ten-sided dice (exploding on 10, count each die of 8 or more as a success)"
    assert only_roll("10d10>8!").reading == reading


def test_a_count_of_dice_is_not_run_into_their_size():
    assert only_roll("d100+2d30").reading == "one die with 100 sides plus 2 dice with 30 sides"


def test_a_term_is_the_same_after_another_roll_has_used_it():
    assert only_roll("max(1, -(1d20*2))+7 adv").notation == "max(1, -(2d20kh1*2))+7"
    assert only_roll("1d20>=9").notation == "1d20 vs 9"
    roll = only_roll("1d20+7007")
    assert (roll.notation, roll.reading, roll.maximum) == ("1d20+7007", "one twenty-sided die plus 7007", 7027)


def test_explain_gives_terms_with_their_signs():
    explanation = explain(parse_formula("4d6r1kh3-1d4+2"))
    assert explanation["expression"] == {
        "dice": [
            {"count": 4, "size": 6, "notation": "4d6r1kh3", "reroll": [1], "keep": {"type": "h", "count": 3}},
            {"count": -1, "size": 4, "notation": "1d4"},
        ],
        "modifier": 2,
    }
    assert explanation["breakdown"]["dice"][0]["modifiers"] == ["reroll 1 once", "keep highest 3"]
    assert (explanation["min"], explanation["max"]) == (1, 19)


def test_explain_adds_up_a_batch():
    explanation = explain(parse_formula("2#1d6+1; 1d4!"))
    assert (len(explanation["expression"]["dice"]), explanation["min"], "max" in explanation) == (3, 5, False)


def test_importing_the_engine_loads_nothing_heavy():
    code = "import sys, rolls.dice; sys.exit(bool({'django', 'numpy', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
