"""Sums of the values that are kept. Each method deals out the values, from one end, to the dice that remain."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import comb, prod
from typing import NamedTuple

import numpy as np

from rolls.dice.odds.chances import NEGLIGIBLE, Chances, Real, Whole, extreme, from_dense
from rolls.dice.odds.plans import Plan, Planner
from rolls.dice.tree import Keep


class Scoring(NamedTuple):
    """What a kept value adds to the sum, and the least and most that can be."""

    of: Callable[[Whole], Whole]
    low: int
    high: int


def keep_of_dice(planner: Planner, die: Plan, amount: int, window: range, scoring: Scoring) -> Plan:
    kept = len(window)
    if kept == 1 and window.start in (0, amount - 1):
        return _keep_one(planner, die, amount, scoring, highest=window.start > 0)
    descending = amount - window.start <= window.stop
    places = range(amount - window.stop, amount - window.start) if descending else window
    width, rows = kept * (scoring.high - scoring.low) + 1, places.stop + 1
    planner.pay(300 * rows * amount)  # the tables of binomials
    planner.make_room(rows * (amount + width / 3))
    cost = die.size * (6e4 + rows * (2000 + 40 * amount + width * (6 + 0.15 * rows)))

    def work() -> Chances:
        order = slice(None, None, -1 if descending else 1)
        values, weights = die.chances.values[order], die.chances.weights[order]
        sums = _deal_to_dice(scoring.of(values) - scoring.low, weights, amount, places, width)
        return from_dense(kept * scoring.low, sums)

    return planner.plan(kept * scoring.low, kept * scoring.high, width, cost, work)


def _keep_one(planner: Planner, die: Plan, amount: int, scoring: Scoring, *, highest: bool) -> Plan:
    def work() -> Chances:
        return extreme([die.chances], highest=highest, copies=amount)

    kept = planner.plan(die.low, die.high, die.size, 100 * die.size, work)
    return planner.convert(kept, scoring.low, scoring.high, scoring.of)


def _deal_to_dice(scores: Whole, weights: Real, amount: int, places: range, width: int) -> Real:
    """Row j holds the sums when j dice have a value; the last row, when all that matter have.

    A row's sums are stored less the current score for each kept die, so that dealing is one product of matrices.
    """
    sums = np.zeros((places.stop + 1, width))
    sums[0, 0] = 1
    moves = _Moves(amount, places.stop)
    current = int(scores[0])
    for score, share in zip(scores.tolist(), _shares(weights), strict=True):
        for dealt in range(places.start + 1, places.stop + 1):
            _rotate(sums[dealt], (dealt - places.start) * (current - score))
        sums, current = moves.matrix(share) @ sums, score
        sums[sums < NEGLIGIBLE] = 0
    last: Real = sums[-1]
    _rotate(last, len(places) * current)
    return last


def _rotate(row: Real, by: int) -> None:
    if by := by % len(row):
        row[:by], row[by:] = row[-by:], row[:-by].copy()


def _shares(weights: Real) -> list[float]:
    """The chance of each value, for a die that has none of the earlier ones."""
    shares: list[float] = (weights / np.cumsum(weights[::-1])[::-1]).tolist()
    return shares


class _Moves:
    """Binomial chances of going from each number of dice dealt to each greater one."""

    def __init__(self, amount: int, last: int) -> None:
        before, after = np.ogrid[: last + 1, : amount + 1]
        log_factorials = np.concatenate(([0], np.cumsum(np.log(np.arange(1, amount + 1)))))
        self.last = last
        self.hits, self.misses = np.maximum(after - before, 0), amount - after
        log_ways = log_factorials[amount - before] - log_factorials[self.hits] - log_factorials[self.misses]
        self.log_ways = np.where(after >= before, log_ways, -np.inf)

    def matrix(self, share: float) -> Real:
        logs = self.log_ways + self.hits * np.log(share) + self.misses * np.log(max(1 - share, NEGLIGIBLE**2))
        moves: Real = np.exp(np.maximum(logs, -400))
        moves[moves < NEGLIGIBLE] = 0
        moves /= moves.sum(axis=1, keepdims=True)  # large logarithms lose digits
        moves[:, self.last] = moves[:, self.last :].sum(axis=1)
        return moves[:, : self.last + 1].T


def keep_of_members(planner: Planner, members: Sequence[Plan], window: range) -> Plan:
    lows, highs = sorted(member.low for member in members), sorted(member.high for member in members)
    size = min(sum(member.size for member in members), highs[-1] - lows[0] + 1)
    if len(window) == 1 and (at := window.start) in (0, len(members) - 1):
        cost = len(members) * (3e4 + 70 * size)
        return planner.plan(
            lows[at], highs[at], size, cost, lambda: extreme([member.chances for member in members], highest=at > 0)
        )
    width = len(window) * (highs[-1] - lows[0]) + 1

    def work() -> Chances:
        sums = _deal_to_members([member.chances for member in members], window, lows[0], width)
        return from_dense(len(window) * lows[0], sums)

    planner.make_room(min(width * 2 ** len(members), 2**62) / 6)
    cost = sum(member.size for member in members) * 2 ** (len(members) - 1) * (3000 + 2 * width)
    planner.pay(min(cost + 20 * width * 2 ** len(members), 2**62))
    return planner.plan(sum(lows[at] for at in window), sum(highs[at] for at in window), width, 0, work)


def _deal_to_members(members: Sequence[Chances], window: range, lowest: int, width: int) -> Real:
    """Row s holds the sums when the members in the bit set s have a value."""
    sums = np.zeros((2 ** len(members), width))
    sums[0, 0] = 1
    deals = sorted(
        (value - lowest, 1 << at, weight)
        for at, member in enumerate(members)
        for value, weight in zip(member.values.tolist(), member.weights.tolist(), strict=True)
    )
    for value, bit, weight in deals:
        for dealt in (dealt for dealt in range(len(sums)) if not dealt & bit):
            shift = value if dealt.bit_count() in window else 0
            sums[dealt | bit, shift:] += weight * sums[dealt, : width - shift]
    last: Real = sums[-1]
    return last


_Amounts = tuple[int, ...]


class _Deal(NamedTuple):
    value: int
    kind: int
    score: int
    share: float


def keep_of_growing_pool(
    planner: Planner, kinds: Sequence[Chances], pools: dict[_Amounts, float], keep: Keep, scoring: Scoring
) -> Plan:
    """For exploding dice. `pools` gives the chance of holding so many dice of each kind."""
    planner.pay(5000 * sum(len(kind.values) for kind in kinds))
    direction = 1 if keep.lowest else -1
    deals = [
        _Deal(direction * value, at, score, share)
        for at, (values, weights) in enumerate(kinds)
        for value, score, share in zip(
            values[::direction].tolist(),
            scoring.of(values)[::direction].tolist(),
            _shares(weights[::direction]),
            strict=True,
        )
    ]
    deals.sort(key=lambda deal: (deal.value, deal.share < 1))
    most_kept = keep.highest or keep.lowest or max(map(sum, pools))
    low, high = most_kept * min(scoring.low, 0), most_kept * max(scoring.high, 0)
    width = high - low + 1

    def work() -> Chances:
        start = np.zeros(width)
        start[-low] = 1
        sums = {(amounts, 0): chance * start for amounts, chance in pools.items()}
        for deal in deals:
            sums = _deal_to_pools(sums, deal, keep)
        return from_dense(low, np.sum(list(sums.values()), axis=0))

    moves, most_keys = _count_moves(deals, pools, keep)
    planner.make_room(most_keys * width / 3)
    return planner.plan(low, high, width, moves * (4000 + 4 * width), work)


def _deal_to_pools(sums: dict[tuple[_Amounts, int], Real], deal: _Deal, keep: Keep) -> dict[tuple[_Amounts, int], Real]:
    """A key holds how many dice of each kind have no value yet, and how many have one, as far as that matters."""
    wanted = keep.highest or keep.lowest
    width = len(next(iter(sums.values())))
    after: dict[tuple[_Amounts, int], Real] = defaultdict(lambda: np.zeros(width))
    for (amounts, dealt), row in sums.items():
        waiting = amounts[deal.kind]
        room = wanted - dealt if wanted else sum(amounts) - keep.drop_lowest
        to_drop = max(0, keep.drop_highest - dealt)
        for hits in range(waiting + 1) if deal.share < 1 else [waiting]:
            chance = comb(waiting, hits) * deal.share**hits * (1 - deal.share) ** (waiting - hits)
            shift = deal.score * max(0, min(hits, room) - to_drop)
            left = (*amounts[: deal.kind], waiting - hits, *amounts[deal.kind + 1 :])
            if 0 < wanted <= dealt + hits:  # the dice that are left can no longer be kept
                left = (0,) * len(left)
            key = left, min(dealt + hits, wanted or keep.drop_highest)
            after[key][max(shift, 0) : width + min(shift, 0)] += chance * row[max(-shift, 0) : width - max(shift, 0)]
    return after


def _count_moves(deals: Sequence[_Deal], pools: dict[_Amounts, float], keep: Keep) -> tuple[int, int]:
    """At most how many moves `_deal_to_pools` makes in all, and how many keys it holds at once."""
    choices = [max(amounts) + 1 for amounts in zip(*pools, strict=True)]
    stages = (keep.highest or keep.lowest or keep.drop_highest) + 1
    keys, most_keys, moves = len(pools), len(pools), 0
    for deal in deals:
        if deal.share < 1:
            keys *= choices[deal.kind]
        else:
            choices[deal.kind] = 1
        moves += keys if deal.share == 1 else keys // 2
        keys = min(keys, prod(choices) * stages)
        most_keys = max(most_keys, keys)
    return moves, most_keys
