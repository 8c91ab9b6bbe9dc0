"""A table made ready to draw from."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple
from weakref import proxy

from rolls.core import budget
from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_TOTAL
from rolls.dice import ParsedRoll
from tables.engine.arithmetic import parse_die
from tables.engine.memory import Growth
from tables.engine.parts import (
    Amount,
    Computed,
    Reference,
    Template,
    Total,
    Variable,
    can_be_blank,
    names_set_by,
    needed_first,
    placeholders,
)
from tables.engine.range_map import RangeMap
from tables.engine.table import Table
from tables.engine.validation import column_index, parse_row, require_row_count, require_valid_columns
from tables.engine.wheel import Wheel, whole_weights

Cell = tuple[int, int]  # row and column


class View(NamedTuple):
    """The options of a draw that decide which rows can come up, and how likely each is."""

    modifier: int = 0
    column: int | None = None  # rows that are blank there are passed over
    again: bool = False  # rows that say `again` are passed over
    again_limit: int | None = None  # rows whose `again` may ask for more rows than this are passed over
    die: ParsedRoll | None = None  # rolled in place of the table's own


_PLAIN_VIEW = View()


class Compiled:
    """A valid table with its entries parsed. Threads can share one, since its caches always get the same values."""

    def __init__(self, table: Table, templates: list[tuple[Template, ...]] | None = None) -> None:
        """`templates` are those of its rows, if they have been parsed already."""
        if table.rows:  # a list may have had all its rows removed
            require_row_count(len(table.rows))
        require_valid_columns(table.columns)
        self.table = table
        self.name = table.id or "(custom entries)"
        self.templates = templates or [self._parse_row(index) for index in range(len(table.rows))]
        self.growth = Growth()
        ranges = [row.range for row in table.rows if row.range]
        self.range_map = RangeMap(parse_die(table.dice), ranges, self.growth) if table.dice else None
        # The proxy avoids a reference cycle, which would keep the table in memory until a full garbage collection.
        self.wheel = lru_cache(maxsize=32)(partial(Compiled._wheel, proxy(self)))
        self._with_die = lru_cache(maxsize=8)(self.range_map.with_die) if self.range_map else None

    def range_map_for(self, view: View) -> RangeMap | None:
        return self._with_die(view.die) if view.die and self._with_die else self.range_map

    def _parse_row(self, index: int) -> tuple[Template, ...]:
        try:
            return parse_row(self.table.rows[index], self.table.columns, has_dice=bool(self.table.dice))
        except Refusal as error:
            raise type(error)(f"Entry {index + 1}: {error.message}", error.hint) from error

    @cached_property
    def _size(self) -> int:
        """About how many steps it takes to go through the whole table."""
        return sum(1 + len(cell) // 20 for row in self.table.rows for cell in row.cells)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The key by which a pool knows each row: a hash of its cells, and the number of identical rows before it."""
        budget.current().prepare(5 * self._size)
        self.growth.add(200 * len(self.templates))
        seen: Counter[tuple[str, ...]] = Counter()
        keys = []
        for row in self.table.rows:
            keys.append(f"{blake2b(json.dumps(row.cells).encode(), digest_size=16).hexdigest()}-{seen[row.cells]}")
            seen[row.cells] += 1
        return tuple(keys)

    @cached_property
    def row_of_key(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.keys)}

    def rows_with(self, keys: Iterable[str]) -> set[int]:
        """A key whose row was since changed or removed is passed over."""
        return {self.row_of_key[key] for key in keys if key in self.row_of_key}

    def each_placeholder(self) -> Iterator[tuple[int, int, Reference | Total | Variable]]:
        """Every placeholder with its row and column, in the order in which a draw would meet them."""
        budget.current().prepare(2 * self._size)
        for row, cells in enumerate(self.templates):
            for column, cell in enumerate(cells):
                for part in placeholders(cell):
                    yield row, column, part

    @cached_property
    def again_rows(self) -> dict[int, int]:
        """The rows that say `again`, each with the most rows that it asks for."""
        most: Counter[int] = Counter()
        for row, _, part in self.each_placeholder():
            if isinstance(part, Reference) and part.table_id is None:
                most[row] += _largest(part.how_many)
        return dict(most)

    @cached_property
    def again_amounts(self) -> frozenset[int]:
        return frozenset(self.again_rows.values())

    @property
    def is_generator(self) -> bool:
        """Whether it is a single row of placeholders, such as `npc_full`, which comes out anew at each draw."""
        if len(self.templates) != 1:
            return False
        return any(not isinstance(part, str) for cell in self.templates[0] for part in cell)

    @cached_property
    def needed_inputs(self) -> frozenset[str]:
        """The variables that every row reads before anything could have set them."""
        if not self.templates:
            return frozenset()
        needed = set(needed_first(self.templates[0][0]))
        if needed:
            budget.current().prepare(self._size)
            for cells in self.templates[1:]:
                needed.intersection_update(needed_first(cells[0]))
        return frozenset(needed)

    @cached_property
    def cells_using_variables(self) -> frozenset[Cell]:
        return frozenset((row, column) for row, column, part in self.each_placeholder() if isinstance(part, Variable))

    @cached_property
    def cells_setting_variables(self) -> frozenset[Cell]:
        return frozenset((row, column) for row, column, part in self.each_placeholder() if names_set_by(part))

    @cached_property
    def _blank_cells(self) -> frozenset[Cell]:
        budget.current().prepare(self._size)
        rows = enumerate(self.templates)
        return frozenset(
            (row, column) for row, cells in rows for column, cell in enumerate(cells) if can_be_blank(cell)
        )

    def view(self, modifier: int, column: str | None, die: ParsedRoll | None = None) -> View:
        if abs(modifier) > MAX_TOTAL // 2:
            raise OverLimit(f"modifier must be within ±{MAX_TOTAL // 2:,}.")
        if modifier and not self.range_map:
            raise Refusal(f"{self.name} is a weighted table, so it has no roll to modify.", "Leave out modifier.")
        if column is None:
            return View(modifier, die=die) if modifier or die else _PLAIN_VIEW
        index = column_index(self.table.columns, column, self.name, "It has no named columns: leave out column.")
        return View(modifier, index, die=die)

    def offers(self, row: int, view: View) -> bool:
        if view.again and row in self.again_rows:
            return False
        if view.again_limit is not None and self.again_rows.get(row, 0) > view.again_limit:
            return False
        return view.column is None or (row, view.column) not in self._blank_cells

    def _wheel(self, view: View) -> Wheel:
        rows, range_map = self.table.rows, self.range_map_for(view)
        budget.current().spend(len(rows))
        widths = range_map.widths(view.modifier) if range_map else whole_weights([row.weight for row in rows])
        if view.again or view.again_limit is not None or view.column is not None:
            widths = [width if self.offers(row, view) else 0 for row, width in enumerate(widths)]
        self.growth.add(500 + 90 * len(rows))
        return Wheel(widths)


def _largest(count: Amount) -> int:
    """A count that has no known maximum is taken as one."""
    if isinstance(count, int):
        return count
    return 1 if isinstance(count, Computed) else count.maximum or 1
