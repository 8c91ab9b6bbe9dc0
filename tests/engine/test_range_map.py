import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rolls.dice.odds.totals import totals
from tables.engine.arithmetic import parse_die
from tables.engine.range_map import RangeMap

ENDS = st.none() | st.integers(-5, 30)
RANGES = st.tuples(ENDS, ENDS).filter(lambda ends: None in ends or ends[0] <= ends[1])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["2d6", "d6*3", "4dF", "d4!"]), st.lists(RANGES, min_size=1, max_size=4), st.integers(-25, 25))
def test_each_row_is_as_wide_as_the_totals_that_give_it(dice, ranges, modifier):
    die = parse_die(dice)
    range_map = RangeMap(die, ranges)
    expected = [0.0] * len(ranges)
    for total, chance in zip(*(array.tolist() for array in totals(die).chances), strict=True):
        for row in range_map.rows_for(total + modifier, modifier):
            expected[row] += chance
    whole = RangeMap(die, [(None, None)]).widths(0)[0]
    assert [width / whole for width in range_map.widths(modifier)] == pytest.approx(expected, abs=1e-9)
