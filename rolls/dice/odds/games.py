"""The chance of each verdict in a game. The game's own rule gives every one of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import numpy as np
from numpy.typing import ArrayLike

from rolls.dice.games.base import CountingGame, Game, Verdict
from rolls.dice.games.opposed import Opposed
from rolls.dice.games.pools import Pool
from rolls.dice.odds.chances import Chances, Real, extreme
from rolls.dice.odds.plans import Planner
from rolls.dice.odds.terms import plan_dice

# Rough costs in nanoseconds.
_JUDGING = 6_000
_PER_CELL = 4
_PER_STEP = 10_000

_Throw = tuple[Sequence[int], float]  # the values that a pool keeps, and their chance
_Worths = dict[tuple[int, ...], float]  # what one die may add to the counts, with the chance of each


def verdicts(game: Game) -> dict[Verdict, float]:
    found: dict[Verdict, float] = defaultdict(float)
    for verdict, chance in _judged(Planner(), game):
        found[verdict] += chance
    return dict(found)


def _judged(planner: Planner, game: Game) -> Iterator[tuple[Verdict, float]]:
    """A verdict may come more than once, each time with a part of its chance."""
    if isinstance(game, Opposed):
        return _of_contest(game)
    return _by_counts(planner, game) if isinstance(game, CountingGame) else _by_throws(planner, game)


def _of_contest(game: Opposed) -> Iterator[tuple[Verdict, float]]:
    strengths: dict[int, float] = defaultdict(float)
    for verdict, chance in verdicts(game.theirs).items():
        strengths[game.theirs.strength(verdict)] += chance
    ours = verdicts(game.ours)
    Planner().pay(_JUDGING * len(ours) * len(strengths))
    for (verdict, chance), (strength, share) in product(ours.items(), strengths.items()):
        yield game.against(verdict, strength), chance * share


def _by_throws(planner: Planner, game: Game) -> Iterator[tuple[Verdict, float]]:
    """For a game with few dice: puts every way that they can fall to its rule."""
    if game.reads_only_highest:
        each_pool = [_single_values(extreme([plan_dice(planner, pool).chances for pool in game.pools], highest=True))]
    else:
        planner.pay(_JUDGING * prod(map(_number_of_throws, game.pools)))
        each_pool = [_throws(pool) for pool in game.pools]
    for throws in product(*each_pool):
        pools, chances = zip(*throws, strict=True)
        further = [_throws(pool) for pool in game.further_dice(*pools) if pool.decides]
        for more in product(*further):
            verdict = game.judge(*pools, *[values for values, _ in more])
            yield verdict, prod([chance for _, chance in more], start=prod(chances))


def _number_of_throws(pool: Pool) -> int:
    sides = len(pool.die.faces)
    return sides if pool.keeps_one else comb(pool.amount + sides - 1, pool.amount)


def _throws(pool: Pool) -> list[_Throw]:
    sides = len(pool.die.faces)
    if pool.keeps_one:
        # The best of n dice is among the k worst faces with a chance of (k / sides) ** n.
        faces = pool.ranking or pool.die.faces
        order = reversed(faces) if pool.keep and pool.keep.lowest else faces
        ways = sides**pool.amount
        return [([face], (k**pool.amount - (k - 1) ** pool.amount) / ways) for k, face in enumerate(order, 1)]
    throws: list[_Throw] = []
    for fallen in combinations_with_replacement(pool.die.faces, pool.amount):
        orders = factorial(pool.amount) // prod(map(factorial, Counter(fallen).values()))
        throws.append(([fallen[place] for place in pool.kept_places(fallen)], orders / sides**pool.amount))
    return throws


def _single_values(chances: Chances) -> list[_Throw]:
    return list(zip(chances.values[:, np.newaxis].tolist(), chances.weights.tolist(), strict=True))


def _by_counts(planner: Planner, game: CountingGame) -> Iterator[tuple[Verdict, float]]:
    """For a pool of any size: adds one die at a time to a grid that has an axis for each count."""
    dice = _kinds_of_dice(game)
    # A count that never falls can be capped as it grows. One that goes both ways must wait for the last die.
    falls = [any(worth[axis] < 0 for _, worths in dice for worth in worths) for axis in range(len(game.enough))]
    early_caps = [None if can_fall else enough for can_fall, enough in zip(falls, game.enough, strict=True)]
    _pay_for_grid(planner, dice, early_caps, game.enough)
    grid = _Grid(len(game.enough))
    for amount, worths in dice:
        grid.add_dice(amount, worths, early_caps)
    grid.cap(game.enough)
    places = grid.chances.nonzero()
    counts = [(along + lowest).tolist() for along, lowest in zip(places, grid.lowest, strict=True)]
    return zip(map(game.decide, *counts), grid.chances[places].tolist(), strict=True)


def _kinds_of_dice(game: CountingGame) -> list[tuple[int, _Worths]]:
    """How many dice there are of each kind. Pools that add to the counts in the same way are one kind."""
    amounts: dict[frozenset[tuple[tuple[int, ...], float]], int] = defaultdict(int)
    for pool in game.pools:
        amounts[frozenset(_worths(game, pool).items())] += pool.amount
    return [(amount, dict(worths)) for worths, amount in amounts.items()]


def _worths(game: CountingGame, pool: Pool) -> _Worths:
    faces = [tuple(game.worth(pool, face)) for face in pool.die.faces]
    times: dict[tuple[int, ...], int] = defaultdict(int)
    for worth in dict.fromkeys(faces):
        needed = [0 if enough == 0 else int(count) for count, enough in zip(worth, game.enough, strict=True)]
        times[tuple(needed)] += faces.count(worth)
    return {worth: number / len(faces) for worth, number in times.items()}


def _pay_for_grid(
    planner: Planner, dice: list[tuple[int, _Worths]], early_caps: Sequence[int | None], caps: Sequence[int | None]
) -> None:
    lengths = [1] * len(caps)
    for amount, worths in dice:
        for axis, counts in enumerate(zip(*worths, strict=True)):
            lengths[axis] += amount * (max(counts) - min(counts))
    cells = judged = 1
    for length, early_cap, cap in zip(lengths, early_caps, caps, strict=True):
        cells *= length if early_cap is None else min(length, early_cap + 2)
        judged *= length if cap is None else min(length, 2 * cap + 1)
    steps = sum(amount * len(worths) for amount, worths in dice)
    planner.make_room(cells)
    planner.pay(steps * (_PER_STEP + _PER_CELL * cells / 2) + _JUDGING * judged / 2)


class _Grid:
    """The chance of each combination of counts. The first cell along an axis is for the count in `lowest`."""

    def __init__(self, axes: int) -> None:
        self.chances: Real = np.ones([1] * axes)
        self.lowest = [0] * axes

    def add_dice(self, amount: int, worths: _Worths, caps: Sequence[int | None]) -> None:
        least = [min(counts) for counts in zip(*worths, strict=True)]
        shifts = [[count - low for count, low in zip(worth, least, strict=True)] for worth in worths]
        growth = [max(along) for along in zip(*shifts, strict=True)]
        if max(growth) == sum(growth) and self._runs_along(axis := growth.index(max(growth))):
            self._add_along(axis, amount, np.bincount([shift[axis] for shift in shifts], list(worths.values())))
            self.lowest = [lowest + amount * low for lowest, low in zip(self.lowest, least, strict=True)]
            return
        # Measured from both ends, a face's part of the larger grid is the same slice however large the grid is.
        parts = [
            tuple(slice(by, by - more or None) for by, more in zip(shift, growth, strict=True)) for shift in shifts
        ]
        for _ in range(amount):
            grown = np.zeros([length + more for length, more in zip(self.chances.shape, growth, strict=True)])
            for part, chance in zip(parts, worths.values(), strict=True):
                grown[part] += chance * self.chances
            self.chances = grown
            self.lowest = [lowest + low for lowest, low in zip(self.lowest, least, strict=True)]
            self.cap(caps)

    def _runs_along(self, axis: int) -> bool:
        return int(self.chances.shape[axis]) == self.chances.size

    def _add_along(self, axis: int, amount: int, die: ArrayLike) -> None:
        """While only one count varies, the grid is a line, and a plain convolution is several times as quick."""
        line = np.convolve(self.chances.ravel(), _sum_of_dice(np.asarray(die), amount))
        self.chances = line.reshape([-1 if other == axis else 1 for other in range(self.chances.ndim)])

    def cap(self, caps: Sequence[int | None]) -> None:
        """Merges the counts that are further from 0 than an axis's cap with the count at the cap."""
        for axis, cap in enumerate(caps):
            lowest, length = self.lowest[axis], self.chances.shape[axis]
            if cap is None or (-cap <= lowest and lowest + length - 1 <= cap):
                continue
            starts = [0, *range(max(1, 1 - cap - lowest), min(length, cap - lowest + 1))]
            self.chances = np.add.reduceat(self.chances, starts, axis=axis)
            self.lowest[axis] = max(-cap, min(lowest, cap))


def _sum_of_dice(die: Real, amount: int) -> Real:
    if amount == 1:
        return die
    half = _sum_of_dice(die, amount // 2)
    even = np.convolve(half, half)
    return np.convolve(even, die) if amount % 2 else even
