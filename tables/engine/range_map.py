"""Which rows of a dice table each total gives, and how likely that is."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache, partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING
from weakref import proxy

from rolls.core import budget
from rolls.core.errors import OverLimit
from rolls.dice import ParsedRoll
from tables.engine.memory import Growth
from tables.engine.table import Range

if TYPE_CHECKING:
    from tables.engine.die_odds import DieOdds, Numbers, WeightedTotals

ENDLESS = 2**64  # stands for an open end: past any total, modifier included

_SIMPLE_DIE = re.compile(r"[0-9]{1,2}d[0-9]{1,3}(?:[-+][0-9]+)?")  # its odds take next to no time

Span = tuple[int, int]


def _closed(totals: Range) -> Span:
    low, high = totals
    return -ENDLESS if low is None else low, ENDLESS if high is None else high


class RangeMap:
    """Maps a die's totals to rows. The number line is cut into stretches wherever a row's range starts or ends."""

    def __init__(self, die: ParsedRoll, ranges: Sequence[Range], growth: Growth | None = None) -> None:
        self._growth = growth or Growth()
        self.spans = [_closed(totals) for totals in ranges]
        self._cuts = sorted({-ENDLESS, ENDLESS + 1, *(cut for low, high in self.spans for cut in (low, high + 1))})
        self._tree = self._segment_tree()
        self._depths = self._count_depths()
        self._use(die, is_the_tables_own=True)

    def with_die(self, die: ParsedRoll) -> "RangeMap":
        """The same rows under another die. The two maps share what does not depend on the die."""
        other = copy(self)
        other._use(die, is_the_tables_own=False)
        return other

    def _use(self, die: ParsedRoll, *, is_the_tables_own: bool) -> None:
        self.die = die
        self.bounds = _closed((die.minimum, die.maximum))
        # The proxy avoids a reference cycle, as in `Compiled`.
        self.weighted_totals = lru_cache(maxsize=2)(partial(RangeMap._weighted_totals, proxy(self)))
        self._is_the_tables_own = is_the_tables_own
        vars(self).pop("_odds", None)

    def _segment_tree(self) -> dict[int, list[int]]:
        """Listing each stretch's rows outright would take quadratic space when many ranges overlap."""
        leaves = {cut: leaf for leaf, cut in enumerate(self._cuts, len(self._cuts))}
        tree = defaultdict(list)
        for row, (low, high) in enumerate(self.spans):
            left, right = leaves[low], leaves[high + 1]
            while left < right:
                if left & 1:
                    tree[left].append(row)
                if right & 1:
                    tree[right - 1].append(row)
                left, right = (left + 1) >> 1, right >> 1
        return dict(tree)

    def covering(self, total: int) -> list[int]:
        rows: list[int] = []
        node = len(self._cuts) + bisect_right(self._cuts, total) - 1
        while node:
            if node in self._tree:
                rows += self._tree[node]
            node >>= 1
        return sorted(rows)

    def stretches(self) -> Iterator[tuple[Span, int]]:
        """Each stretch, with how many rows cover it."""
        return (((low, end - 1), depth) for (low, end), depth in zip(pairwise(self._cuts), self._depths, strict=False))

    def _count_depths(self) -> list[int]:
        changes = dict.fromkeys(self._cuts, 0)
        for low, high in self.spans:
            changes[low] += 1
            changes[high + 1] -= 1
        return list(accumulate(changes.values()))

    def rows_for(self, total: int, modifier: int) -> list[int]:
        """The rows that a modified total gives: none if it has to be rolled again."""
        return self.covering(total) or (self.covering(self._read_as(total)) if modifier else [])

    def _read_as(self, total: int) -> int:
        """A total that no row covers, and that only a modifier could reach, is read as the nearest covered one."""
        stretch = bisect_right(self._cuts, total) - 1
        if self._depths[stretch] or self.can_roll((total, total)):
            return total
        neighbours = (self._cuts[stretch] - 1, self._cuts[stretch + 1])
        return min(neighbours, key=lambda neighbour: abs(neighbour - total))

    def can_roll(self, span: Span) -> bool:
        return self.rollable(span) is not None

    def rollable(self, span: Span) -> Span | None:
        """The lowest and highest totals in `span` that the unmodified die can show."""
        low, high = max(span[0], self.bounds[0]), min(span[1], self.bounds[1])
        if low <= high and self._odds:
            low, high = self._odds.narrowed(low, high)
        return (low, high) if low <= high else None

    @cached_property
    def _odds(self) -> "DieOdds | None":
        """The odds of the die, or None if it is too large to work them out."""
        budget.current().prepare_at_length()
        if not self._is_the_tables_own:  # a draw can ask for any number of other dice, so each counts as its work
            budget.current().spend(2_000 if _SIMPLE_DIE.fullmatch(self.die.notation) else 500_000)

        from tables.engine.die_odds import DieOdds  # most draws never need it

        try:
            odds = DieOdds(self.die, self.bounds)
        except OverLimit:
            return None
        if not self._is_the_tables_own:
            budget.current().spend(odds.size)
        self._growth.add(16 * odds.size)
        return odds

    def _weighted_totals(self, modifier: int) -> "WeightedTotals | None":
        if not self._odds:
            return None
        budget.current().spend(50 + (len(self._cuts) + self._odds.size) // 5)
        self._growth.add(24 * self._odds.size)
        return self._odds.weighted_totals(modifier, self._edges, self._depths)

    @cached_property
    def _edges(self) -> "Numbers":
        from tables.engine.die_odds import as_numbers

        return as_numbers(self._cuts)

    @cached_property
    def _span_edges(self) -> "tuple[Numbers, Numbers]":
        from tables.engine.die_odds import as_numbers

        return as_numbers(low for low, _ in self.spans), as_numbers(high + 1 for _, high in self.spans)

    def widths(self, modifier: int) -> list[int]:
        """Each row's chance as a whole number. With unknown chances, 1 for each row that may come up."""
        if weighted_totals := self.weighted_totals(modifier):
            return weighted_totals.widths(*self._span_edges)
        low, high = (self._read_as(bound + modifier) if abs(bound) < ENDLESS else bound for bound in self.bounds)
        return [int(first <= high and low <= last) for first, last in self.spans]
