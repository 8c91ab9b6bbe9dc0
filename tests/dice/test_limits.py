"""The limits on notation, the bounds of a total, and the work and memory that a roll takes."""

import tracemalloc

import pytest

from rolls.core.budget import Budget, TooSlow
from rolls.core.errors import OverLimit
from rolls.dice import add_to_modifier, parse_formula, roll_formula
from tests.dice.support import only_roll, refusal


@pytest.mark.parametrize(
    ("within", "beyond"),
    [
        ("10000d6", "10001d6"),
        ("100#100d6", "100#101d6"),
        ("5000d6;5000d6", "5000d6;5000d6+d4"),
        ("d1000000", "d1000001"),
        ("attack(+1, 4999d6)", "attack(+1, 5000d6)"),
        ("2#save(1, 50#+1) vs 9", "2#save(1, 51#+1) vs 9"),
        ("100*100d{a,b}", "101*100d{a,b}"),
        ("d{1..1000000}", "d{0..1000000}"),
        ("100#d6", "101#d6"),
        ("99#d6;d6", "99#d6;d6;d6"),
        ("(" * 20 + "d6" + ")" * 20, "(" * 21 + "d6" + ")" * 21),
        ("d6" + "+1" * 999, "d6" + "+1" * 999 + "1"),
        ("d6" + "*1" * 999, "9" * 1998 + "d6"),
        ("-" * 1998 + "d6", "d" + "9" * 1999),
        (f"d1*{2**53}", f"d2*{2**53}"),
        (f"d1-{2**53}-1", f"d1-{2**53}-2"),
        ("a" * 200 + ":d6", "a" * 201 + ":d6"),
    ],
    ids=lambda text: text[:20],
)
def test_limits(within, beyond):
    assert parse_formula(within).rolls
    with pytest.raises(OverLimit):
        parse_formula(beyond)


def test_notation_that_grows_past_the_limit_when_respelt_can_still_be_replayed():
    formula = parse_formula("+".join(["d6"] * 600))
    assert parse_formula(formula.notation).rolls == formula.rolls


BOUNDS = {
    "-1d6!": (None, -1),
    "3d6rr2rr3x=1dh1": (6, None),
    "4d6x=1x=4dl1cs<=1f3": (-4, None),
    "2d4rr1x=1x=4dl1cs<=1f3": (-2, None),
    "ceil(100/1d6!)": (1, 100),
    "ceil(abs(1d6/2-2)*3)": (0, 5),
    "{1d6, 1d4+4, 2}cs>=5": (1, 2),
    "{2*1d6, 1d4}cs=3": (0, 1),
    "{9-1d6!, 4}cs>=3": (1, 2),
    "{1d6!, 4}cs<=3": (0, 1),
    "0*1d6!": (0, 0),
    "100/1d6!": (0, 100),
    "4d6!kl3": (3, 15),
    "1d6rr6!": (1, 5),
    "1d6rr<=5!": (7, None),
    "1d6x=1": (2, None),
    "2d6!!max9": (2, 18),
    "3d10>6!f1": (-3, None),
    "3d30!dh2>3f1": (-3, None),
    "6d10x>=5kl3>=7": (0, 0),
    "4d6x=1x=4kh3>=4f1": (0, 3),
    "abs(2*1d6-7)": (1, 5),
    "12/(2*1d6-7)": (-12, 12),
    "abs(4*1d10000-9999)": (1, 30001),
    "12/(2*1d6!-7)": (-12, 12),
    "min(1d6!, 1d8)": (1, 8),
    "3d1000000rr<=500000": (1500003, 3000000),
}


@pytest.mark.parametrize(("text", "expected"), BOUNDS.items())
def test_bounds_are_exact(text, expected):
    roll = only_roll(text)
    assert (roll.minimum, roll.maximum) == expected


def test_listed_faces_take_memory_for_their_ranges_only():
    tracemalloc.start()
    formulas = [parse_formula("d{300..1290,0}+" * 6 + str(number)) for number in range(30)]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(formulas), held < 500_000) == (30, True)


@pytest.mark.parametrize(
    "text",
    ["9d20x=2x=9x=17dh3dl2cs=9f1f20", "ceil(abs(d49/7-d49/9))", "@long", "save(d6, 100#" + "+1" * 20 + ") vs 9"],
    ids=lambda text: text[:20],
)
def test_short_text_that_is_much_work_does_not_pass_for_a_quick_roll(text):
    with Budget(1_500):
        roll_formula("Sword: attack(+7, 1d8+4 slashing) vs 15; 6#4d6kh3")
    with pytest.raises(TooSlow), Budget(1_500):
        roll_formula(parse_formula(text, {"long": "d6+" * 400 + "1"}))


def test_nested_counts_do_not_double_the_work_at_each_level():
    with Budget(20_000):
        roll = only_roll("{" * 20 + "d6" + ",1}cs=2" * 20)
    assert (roll.minimum, roll.maximum) == (0, 0)


@pytest.mark.parametrize(
    ("text", "expected"), [("30d20x=2x=14x=8dh7dl9=9f10f6f8", (None, None)), ("30d9x=4x=2x=8kh7=6f5f3f8", (-7, 7))]
)
def test_dice_that_explode_keep_and_count_are_bounded_with_little_work(text, expected):
    with Budget(4_000):
        roll = only_roll(text)
    assert (roll.minimum, roll.maximum) == expected


def test_changing_the_modifier_parses_a_long_roll_only_a_few_times():
    text = "save(d6, " + "+1" * 900 + ") vs 9"
    with Budget(100_000):
        assert add_to_modifier(text, 1) == text.replace("d6", "d6+1")


def test_a_fraction_too_long_to_write_is_still_refused_in_words():
    error = refusal("ceil((1" + "/@big" * 300 + ")d6)", {"big": str(2**53 - 1)})
    assert "cannot be a fraction" in error.message
