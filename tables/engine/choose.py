"""Chooses the rows of one draw. Stored seeds depend on the order in which this uses the stream."""

from collections.abc import Set
from typing import NamedTuple

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.engine.compiled import Compiled, View
from tables.engine.range_map import RangeMap
from tables.engine.remaining import Remaining
from tables.engine.trail import StepData, Trail
from tables.engine.wheel import ShrinkingWheel, Wheel

_ROLLS_BEFORE_PICKING = 10


class DrawSource(NamedTuple):
    """A table to draw from, with the options and the pool that apply to this draw."""

    table: Compiled
    view: View
    pool: Remaining | None
    chain: tuple[str, ...]  # the tables that led here, ending with this one
    total: int | None = None  # if given, the row is looked up at this total and nothing is rolled

    @property
    def place(self) -> tuple[str, int]:
        """The table and depth that the trail shows."""
        return self.table.table.id, len(self.chain) - 1

    def wheel(self) -> Wheel | ShrinkingWheel:
        return self.table.wheel(self.view) if self.pool is None else self.pool.wheel(self.view)

    @property
    def secret_rows(self) -> Set[int]:
        return frozenset() if self.pool is None else self.pool.secret

    def open_rows(self, rows: list[int]) -> list[int]:
        drawn = () if self.pool is None else self.pool.drawn
        return [row for row in rows if row not in drawn and self.table.offers(row, self.view)]


class Choice(NamedTuple):
    rows: list[int]
    total: int | None  # of a dice table's roll, with its modifier


def choose(source: DrawSource, trail: Trail) -> Choice | None:
    """Chooses the next rows and takes them out of the pool. Returns None if the pool has run out."""
    range_map = source.table.range_map_for(source.view)
    if range_map is None:
        choice = _by_weight(source, trail)
    elif source.total is None:
        choice = _by_dice(source, range_map, trail)
    else:
        choice = _by_total(source, range_map, source.total + source.view.modifier)
    if choice is None:
        require_some_row(source.table, source.view._replace(again_limit=None))
        return None
    trail.count_draws(len(choice.rows))
    if source.pool is not None:
        for row in choice.rows:
            source.pool.take(row)
    return choice


def _by_weight(source: DrawSource, trail: Trail) -> Choice | None:
    """Picks among the rows that players believe are left, so that the size of the die shows no secret draw.

    If that gives a secretly drawn row, it picks again among those truly left. Each keeps its proper chance.
    """
    wheels = [source.wheel()]
    if source.pool is not None and source.pool.secret:
        wheels.insert(0, source.pool.public.wheel(source.view))
    for wheel in wheels:
        if not wheel.size:
            break
        step = trail.pick(wheel.size, "reroll", *source.place)
        row, _ = wheel.locate(step["result"] - 1)
        if source.pool is None or row not in source.pool.secret:
            return _accept(step, [row], None)
        step["met_secret"] = True
    return None


def _by_total(source: DrawSource, range_map: RangeMap, total: int) -> Choice:
    """A total that was given cannot be rolled again, so one that finds no row is refused."""
    name = source.table.name
    if not (covering := range_map.rows_for(total, source.view.modifier)):
        raise Refusal(f"No row of {name} covers {total}.", "Roll again, or add a row for it.")
    if not (rows := source.open_rows(covering)):
        is_drawn = source.pool is not None and not source.pool.drawn.isdisjoint(covering)
        cause = "has been drawn already" if is_drawn else "has nothing for this draw"
        raise Refusal(f"The row of {name} for {total} {cause}.", "Roll again.")
    return Choice(rows, total)


def _by_dice(source: DrawSource, range_map: RangeMap, trail: Trail) -> Choice | None:
    """Rolls until a row comes up. After a run of misses it picks among the totals that give a row, by odds."""
    for _ in range(_ROLLS_BEFORE_PICKING):
        if choice := _roll(source, range_map, trail):
            return choice
    if not source.wheel().size:
        return None
    while not (choice := _pick_total(source, range_map, trail)):
        trail.count_draws(1)
    return choice


def _roll(source: DrawSource, range_map: RangeMap, trail: Trail) -> Choice | None:
    step = trail.roll(range_map.die, "reroll", *source.place)
    total = step["result"] + source.view.modifier
    if source.view.modifier:
        step["total"] = total
    covering = range_map.rows_for(total, source.view.modifier)
    trail.budget.spend(len(covering))
    if not source.secret_rows.isdisjoint(covering):
        step["met_secret"] = True
    rows = source.open_rows(covering)
    return _accept(step, rows, total) if rows else None


def _pick_total(source: DrawSource, range_map: RangeMap, trail: Trail) -> Choice | None:
    if not (weighted_totals := range_map.weighted_totals(source.view.modifier)):
        return _roll(source, range_map, trail)
    wheel = source.wheel()
    step = trail.pick(wheel.size, "reroll", *source.place)
    if source.secret_rows:  # the wheel is smaller than players would expect
        step["met_secret"] = True
    row, offset = wheel.locate(step["result"] - 1)
    step["total"] = total = weighted_totals.total_at(range_map.spans[row], offset)
    rows = source.open_rows(range_map.rows_for(total, source.view.modifier))
    # A total that several rows share is on the wheel once for each, and must count only once.
    return _accept(step, rows, total) if rows[0] == row else None


def _accept(step: StepData, rows: list[int], total: int | None) -> Choice:
    """Each try enters the trail as a "reroll". This marks the one that gave a row."""
    step["kind"], step["row"] = "row", rows[0]
    if len(rows) > 1:
        step["rows"] = rows
    return Choice(rows, total)


def require_some_row(table: Compiled, view: View) -> None:
    """Refuses a draw for which the table has no row at all, so that this is not reported as an empty pool."""
    if table.wheel(view).size:
        return
    if not table.table.rows:
        raise Refusal(f"{table.name} is empty.", "Add rows to it first.")
    if view.again:
        raise Refusal(f"{table.name} has no row for `again` to draw.", "Add one that does not say `again`.")
    if view.column is not None and table.wheel(View(view.modifier, die=view.die)).size:
        column = shorten(table.table.columns[view.column])
        raise Refusal(f"No row of {table.name} that can come up has text under {column!r}.", "Choose another column.")
    die = view.die.notation if view.die else table.table.dice
    roll = f"{die} with modifier {view.modifier:+}" if view.modifier else die
    raise Refusal(f"No row of {table.name} can come up on {roll}.", "Change the die or the ranges.")


def require_possible_total(table: Compiled, total: int, count: int) -> None:
    if not table.range_map:
        raise Refusal(f"{table.name} is a weighted table, so it has no roll to look up.", "Leave out total.")
    if count > 1:
        raise Refusal("One total gives one draw.", "Leave out count, and send each total in a call of its own.")
    if not table.range_map.can_roll((total, total)):
        hint = "Enter what the dice show, and send any bonus as modifier."
        raise Refusal(f"{table.name} is rolled on {table.table.dice}, which cannot make {total}.", hint)


def view_that_saves_rows(pool: Remaining, view: View, later_draws: int) -> View:
    """Passes over each `again` row that could use up the rows which the call's later draws need."""
    amounts = pool.table.again_amounts
    if view.again or not amounts:
        return view
    spare = pool.plain_rows(view) - later_draws
    if spare >= max(amounts):
        return view
    # Rounding down to an amount that a row asks for keeps the number of views, and so of wheels, small.
    return view._replace(again_limit=max((amount for amount in amounts if amount <= spare), default=0))
