"""The odds of a table's die, in arrays: a die may have a million totals. NumPy is slow to load, so import this late."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolls.dice import ParsedRoll
from rolls.dice.odds.totals import totals

_CHANCE_SCALE = 2**39  # 10,000 rows that all cover every total still sum to less than 2^53
_FAR = 2**61  # past any total, and safe in an array

Span = tuple[int, int]
Numbers = NDArray[np.int64]


class WeightedTotals:
    """A die's totals side by side on a line, each as wide as it is likely.

    `rolled` holds the totals with their modifier, and `read_as` the number at which the table is read for each.
    """

    def __init__(self, rolled: ArrayLike, read_as: ArrayLike, widths: ArrayLike) -> None:
        self._rolled, self._read_as, widths = np.asarray(rolled), np.asarray(read_as), np.asarray(widths)
        if (self._read_as[1:] < self._read_as[:-1]).any():
            order = np.argsort(self._read_as, kind="stable")
            self._rolled, self._read_as, widths = self._rolled[order], self._read_as[order], widths[order]
        self._edges = np.append(0, np.cumsum(widths))

    def width(self, span: Span) -> int:
        return self._edge(span[1] + 1) - self._edge(span[0])

    def widths(self, starts: Numbers, ends: Numbers) -> list[int]:
        """The `width` of many spans at once. Each stops just short of its end."""
        before, after = (self._edges[self._read_as.searchsorted(totals)] for totals in (starts, ends))
        return list((after - before).tolist())

    def total_at(self, span: Span, offset: int) -> int:
        return int(self._rolled[self._edges.searchsorted(self._edge(span[0]) + offset, "right") - 1])

    def _edge(self, total: int) -> int:
        return int(self._edges[self._read_as.searchsorted(_clamped(total))])


class DieOdds:
    """The chance of each total of a die. Raises OverLimit if the die is too large to work them out."""

    def __init__(self, die: ParsedRoll, bounds: Span) -> None:
        self._totals, chances = totals(die).chances
        self._widths = np.maximum(1, np.rint(chances * _CHANCE_SCALE)).astype(np.int64)
        self._bounds = bounds
        self.size = len(self._totals)

    def narrowed(self, low: int, high: int) -> Span:
        """Moves each end in to a total that the die can show.

        Past the ends of the known totals lie only those too rare to count, such as long explosions.
        """
        known = self._totals
        first, last = int(known[0]), int(known[-1])
        if first < low <= last:
            low = int(known[known.searchsorted(low)])
        if first <= high < last:
            high = int(known[known.searchsorted(high, "right") - 1])
        return low, high

    def weighted_totals(self, modifier: int, edges: Numbers, depths: Sequence[int]) -> WeightedTotals:
        """`RangeMap._read_as` for all totals at once. `depths[n]` rows cover the stretch starting at `edges[n]`."""
        read_as = rolled = self._totals
        if modifier:
            rolled = rolled + modifier
            stretch = edges.searchsorted(rolled, "right") - 1
            below, above = edges[stretch] - 1, edges[stretch + 1]
            stays = (np.array(depths) > 0)[stretch] | self._can_show(rolled)
            read_as = np.where(stays, rolled, np.where(rolled - below <= above - rolled, below, above))
        return WeightedTotals(rolled, read_as, self._widths)

    def _can_show(self, numbers: Numbers) -> NDArray[np.bool_]:
        known, (low, high) = self._totals, map(_clamped, self._bounds)
        too_rare = ((low <= numbers) & (numbers < known[0])) | ((known[-1] < numbers) & (numbers <= high))
        return np.asarray(too_rare | (known.take(known.searchsorted(numbers), mode="clip") == numbers))


def as_numbers(totals: Iterable[int]) -> Numbers:
    return np.fromiter(map(_clamped, totals), np.int64)


def _clamped(total: int) -> int:
    return max(-_FAR, min(total, _FAR))
