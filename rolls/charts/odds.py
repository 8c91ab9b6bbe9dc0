"""The odds of a few rolls on one pair of axes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple

from rolls.charts.plot import Plot, Tick, round_step, span_name
from rolls.dice.wording import percent
from rolls.services.dice import Odds

_VISIBLE = 1 / 1_000  # the least chance that is drawn, as a share of the likeliest total's
_MAX_MARKERS = 25
_MAX_BARS = 250


class Row(NamedTuple):
    totals: range  # one total, or a bin of them
    exactly: float
    at_least: float


@dataclass(frozen=True)
class Series:
    number: int  # of its box, which picks its colour, dashes and marker
    name: str
    odds: Odds

    @cached_property
    def rows(self) -> list[Row]:
        chances = self.odds.probabilities
        at_least = reversed(list(accumulate(reversed(chances.values()))))
        return [Row(_totals(name), chances[name], tail) for name, tail in zip(chances, at_least, strict=True)]

    @cached_property
    def visible_rows(self) -> list[Row]:
        """The rows, without those at either end that are too unlikely to see."""
        least = max(row.exactly for row in self.rows) * _VISIBLE
        visible = [at for at, row in enumerate(self.rows) if row.exactly >= least]
        return self.rows[visible[0] : visible[-1] + 1]

    @cached_property
    def drawn_rows(self) -> list[Row]:
        """The visible rows, and a row for each run of impossible totals between them."""
        rows = self.visible_rows[:1]
        for before, row in pairwise(self.visible_rows):
            if impossible := range(before.totals.stop, row.totals.start):
                rows.append(Row(impossible, exactly=0, at_least=row.at_least))
            rows.append(row)
        return rows

    def bin_size(self) -> int:
        return len(self.rows[0].totals)

    def verdicts(self) -> list[tuple[str, str, str]]:
        """For each outcome: its name, its chance as a percentage, and its chance from 0 to 1."""
        chances = dict(self.odds.outcomes or {})
        if self.odds.success is not None:
            chances["any success" if chances else "success"] = self.odds.success
        return [(name, percent(chance), f"{chance:.4f}") for name, chance in chances.items() if chance]

    def table(self) -> list[tuple[str, str, str]]:
        return [(span_name(row.totals), percent(row.exactly), percent(row.at_least)) for row in self.rows]


class Curve(NamedTuple):
    number: int
    path: str
    markers: list[tuple[str, str]]


@dataclass(frozen=True)
class OddsChart:
    """Totals are plotted by their distance from the lowest, since a float cannot hold very large ones exactly."""

    series: list[Series]
    at_least: bool

    @cached_property
    def lowest(self) -> int:
        return min(series.visible_rows[0].totals[0] for series in self.series)

    @cached_property
    def highest(self) -> int:
        return max(series.visible_rows[-1].totals[-1] for series in self.series)

    @cached_property
    def tallest(self) -> float:
        return max(self._height(row) for series in self.series for row in series.visible_rows)

    @cached_property
    def chance_step(self) -> float:
        return round_step(self.tallest, 5)

    @cached_property
    def plot(self) -> Plot:
        span = self.highest - self.lowest
        margin = max(0.5 if span > 1 else 1.5, span / 50)
        return Plot(-margin, span + 2 * margin, ceil(self.tallest / self.chance_step - 1e-9) * self.chance_step)

    def bars(self) -> str:
        """A roll alone gets bars, unless its totals lie so far apart that they would be too thin to see."""
        if len(self.series) > 1 or self.plot.width > _MAX_BARS * self.series[0].bin_size():
            return ""
        rows = [row for row in self.series[0].drawn_rows if self._height(row)]
        return self.plot.bars((row.totals[0] - self.lowest - 0.5, len(row.totals), self._height(row)) for row in rows)

    def curves(self) -> list[Curve]:
        return [] if self.bars() else [self._curve(series) for series in self.series]

    def chance_ticks(self) -> list[Tick]:
        chances = (step * self.chance_step for step in range(round(self.plot.top / self.chance_step) + 1))
        return [Tick(self.plot.y(chance), f"{chance * 100:.3g}%") for chance in chances]

    def total_ticks(self) -> list[Tick]:
        digits = max(len(str(self.lowest)), len(str(self.highest)))
        step = max(1, round(round_step(self.plot.width, max(2, 36 // (digits + 1)))))
        first_multiple = self.lowest + (-self.lowest % step)
        totals = range(first_multiple, self.highest + 1, step)
        return [Tick(self.plot.x(total - self.lowest), str(total)) for total in totals]

    def _curve(self, series: Series) -> Curve:
        """Only totals that can come up have a marker."""
        line = [point for row in series.drawn_rows for point in self._points(row)]
        possible = [point for row in series.visible_rows for point in self._points(row)]
        marked = possible[:: ceil(len(possible) / _MAX_MARKERS)]
        return Curve(series.number, self.plot.line(line), [(self.plot.x(x), self.plot.y(y)) for x, y in marked])

    def _points(self, row: Row) -> list[tuple[float, float]]:
        """Where a row puts the line. A run of impossible totals holds it level from end to end."""
        first, last, height = row.totals[0] - self.lowest, row.totals[-1] - self.lowest, self._height(row)
        if not row.exactly:
            return [(end, height) for end in sorted({first, last})]
        # A bin's "at least" is the chance of reaching its first total.
        return [(first if self.at_least else (first + last) / 2, height)]

    def _height(self, row: Row) -> float:
        """A bin is drawn at the mean chance of its totals, so that rolls with and without bins share one scale."""
        return row.at_least if self.at_least else row.exactly / len(row.totals)


def _totals(name: str) -> range:
    """Reads a name such as "7", "-3", "10-19" or "-19 to -10"."""
    ends = name.split(" to " if " to " in name or name.startswith("-") else "-")
    return range(int(ends[0]), int(ends[-1]) + 1)
