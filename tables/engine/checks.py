"""What is wrong with a table, or may surprise its GM. The editor, the importer and `save_table` all ask here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from rolls.core.errors import OverLimit
from rolls.core.randomness import Stream
from rolls.dice import DiceBudget, ParsedRoll, roll_total
from tables.engine.arithmetic import parse_die
from tables.engine.compiled import Compiled, View
from tables.engine.english import listed
from tables.engine.entry_checks import Problem, entry_problems
from tables.engine.links import Graph
from tables.engine.parts import Reference
from tables.engine.range_map import ENDLESS, RangeMap, Span
from tables.engine.ranges import format_range
from tables.engine.table import Table
from tables.engine.wheel import whole_weights

if TYPE_CHECKING:
    from tables.engine.die_odds import WeightedTotals

_SHOWN_OF_A_KIND = 20
_SHOWN_ROWS = 5
_SAMPLE_BUDGETS = 10


def check(table: Compiled, graph: Graph) -> list[Problem]:
    """`graph` has the tables that this one can draw from. If it has an older version of this one, that is ignored."""
    groups = [*entry_problems(table, graph), _again(table)]
    if range_map := table.range_map:
        groups += [_unreachable(range_map), _gaps(range_map), _overlaps(range_map), _ignored_weights(table.table)]
    return [problem for group in groups for problem in _first_few(group)]


def _first_few(problems: Iterable[Problem]) -> list[Problem]:
    shown = list(islice(problems, _SHOWN_OF_A_KIND + 1))
    if len(shown) > _SHOWN_OF_A_KIND:
        shown[-1] = Problem(shown[-1].kind, f"There are more like this: only {_SHOWN_OF_A_KIND} are shown.")
    return shown


def _again(table: Compiled) -> Iterator[Problem]:
    """Finds each `again` for which a draw is sure to be refused."""
    if not table.again_rows:
        return
    if not (plain_rows := table.wheel(View(again=True)).row_count):
        yield Problem("no_reachable_row", "No row is left for `again` to draw.", min(table.again_rows))
        return
    for row, _, part in table.each_placeholder():
        if not isinstance(part, Reference) or part.table_id is not None:
            continue
        if part.modifier or part.die:
            if not table.range_map:
                message = f"Row {row + 1} gives `again` a modifier or a roll, but a weighted table has no die."
                yield Problem("again", message, row)
        elif part.unique and isinstance(part.how_many, int) and part.how_many > plain_rows:
            message = f"Row {row + 1} asks `again` for {part.how_many:,} unique rows, and it can give {plain_rows:,}."
            yield Problem("again", message, row)


def _unreachable(range_map: RangeMap) -> Iterator[Problem]:
    rows = [row for row, span in enumerate(range_map.spans) if not range_map.can_roll(span)]
    if len(rows) == len(range_map.spans):
        yield Problem("no_reachable_row", f"No row can come up on {range_map.die.notation}.")
    for row in rows:
        message = f"Row {row + 1} ({_shown(range_map.spans[row])}) never comes up on {range_map.die.notation}"
        yield Problem("unreachable", f"{message} without a modifier.", row)


def _gaps(range_map: RangeMap) -> Iterator[Problem]:
    for span, depth in range_map.stretches():
        if not depth and (totals := range_map.rollable(span)):
            beside = range_map.covering(span[1] + 1 if span[1] < ENDLESS else span[0] - 1)
            yield Problem("gap", f"There is a gap: no row covers {_shown(totals)}, which is rolled again.", beside[0])


def _overlaps(range_map: RangeMap) -> Iterator[Problem]:
    for span, depth in range_map.stretches():
        if depth > 1:
            rows = range_map.covering(span[0])
            names = [str(row + 1) for row in rows[:_SHOWN_ROWS]]
            if depth > _SHOWN_ROWS:
                names.append(f"{depth - _SHOWN_ROWS:,} more")
            yield Problem("overlap", f"Rows {listed(names)} overlap at {_shown(span)}, and come up together.", rows[-1])


def _ignored_weights(table: Table) -> Iterator[Problem]:
    if rows := [index for index, row in enumerate(table.rows) if row.weight != 1]:
        yield Problem("ignored_weight", "In a dice table the ranges decide, and weights are ignored.", rows[0])


def _shown(span: Span) -> str:
    low, high = (None if abs(end) == ENDLESS else end for end in span)
    return format_range((low, high))


def row_chances(table: Table) -> list[float]:
    """Each row's chance to come up in one draw; estimated from a sample if the die is too large for exact odds."""
    if not table.dice:
        widths = whole_weights([row.weight for row in table.rows])
        covered = sum(widths)
    else:
        range_map = RangeMap(parse_die(table.dice), [row.range or (None, None) for row in table.rows])
        weighted_totals = range_map.weighted_totals(0) or _sampled(range_map.die)
        widths = [weighted_totals.width(span) for span in range_map.spans]
        covered = sum(weighted_totals.width(span) for span, depth in range_map.stretches() if depth)
    return [width / covered if covered else 0.0 for width in widths]


def _sampled(die: ParsedRoll) -> "WeightedTotals":
    from tables.engine.die_odds import WeightedTotals

    stream, seen = Stream("sample"), Counter[int]()
    for _ in range(_SAMPLE_BUDGETS):
        budget = DiceBudget()
        with suppress(OverLimit):
            while True:
                seen[roll_total(die, stream, budget)] += 1
    totals = sorted(seen)
    return WeightedTotals(totals, totals, [seen[total] for total in totals])
