"""The distribution of one dice term, through the same steps as the roller: reroll, explode, clamp, keep, count."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from math import comb, exp, lgamma, log

import numpy as np
from numpy.typing import NDArray

from rolls.dice.odds.chances import Chances, Whole, certain, gathered
from rolls.dice.odds.keeping import Scoring, keep_of_dice, keep_of_growing_pool
from rolls.dice.odds.plans import Plan, Planner
from rolls.dice.tree import Dice, Keep, Match

_LEFT_OVER = 1e-16  # of each term's explosions, so that a roll of many terms still leaves out less than 1e-12
_MAX_GROWING_POOL = 1_000  # past this, binomial coefficients overflow a float


def plan_dice(planner: Planner, dice: Dice) -> Plan:
    if not dice.amount:
        return planner.known(certain(0))
    planner.pay(1e5 + len(dice.die.faces) * (15 if dice.is_bare else 500 if dice.explode else 100))
    fresh = _fresh(dice)
    first = _rerolled(dice, fresh)
    can_explode = dice.explode is not None and matching(dice.explode, first.values).any()
    if can_explode and dice.grows:
        return _growing_pool(planner, dice, first, fresh)
    die = _chain(planner, dice, _split(dice, first) + _split(dice, fresh)) if can_explode else planner.known(first)
    if dice.is_clamped:
        die = planner.convert(die, dice.clamp(die.low), dice.clamp(die.high), partial(_clamped, dice))
    scoring = _scoring(dice, die.low, die.high)
    if len(dice.window) < dice.amount:
        return keep_of_dice(planner, die, dice.amount, dice.window, scoring)
    if dice.count:
        die = planner.convert(die, scoring.low, scoring.high, scoring.of)
    return planner.repeat(die, dice.amount)


def _fresh(dice: Dice) -> Chances:
    faces = dice.die.faces
    weights = np.full(len(faces), 1 / len(faces))
    if isinstance(faces, range):
        return Chances(np.arange(faces.start, faces.stop, dtype=np.int64), weights)
    return gathered(np.array(faces, dtype=np.int64), weights)


def matching(match: Match | None, values: Whole) -> NDArray[np.bool_]:
    match = match or Match()
    return np.isin(values, list(match.exactly)) | (values <= match.at_most) | (values >= match.at_least)


def _rerolled(dice: Dice, fresh: Chances) -> Chances:
    if not dice.reroll:
        return fresh
    again = matching(dice.reroll, fresh.values)
    if dice.reroll_repeats:
        return fresh.where(~again).made_whole()
    return Chances(fresh.values, np.where(again, 0, fresh.weights) + fresh.weights * fresh.where(again).mass)


def _clamped(dice: Dice, values: Whole) -> Whole:
    return np.clip(values, dice.floor, dice.ceiling) if dice.is_clamped else values


def _scored(dice: Dice, values: Whole) -> Whole:
    if not dice.count:
        return values
    return matching(dice.count, values).astype(np.int64) - matching(dice.failure, values)


def _scoring(dice: Dice, low: int, high: int) -> Scoring:
    if dice.count:
        low, high = -1 if dice.failure else 0, 1
    return Scoring(partial(_scored, dice), low, high)


def _split(dice: Dice, faces: Chances) -> list[Chances]:
    """The faces that stop, and those that explode."""
    explodes = matching(dice.explode, faces.values)
    return [faces.where(~explodes), faces.where(explodes)]


def _chain(planner: Planner, dice: Dice, kinds: list[Chances]) -> Plan:
    """One die and its extra dice, added up. `kinds` has the faces that stop or explode, for it and for the extras."""
    alone, opener, closer, runner = kinds
    chain, run, left_over = planner.known(closer), planner.known(runner), runner.mass
    while left_over > _LEFT_OVER / dice.amount:  # each turn doubles the number of explosions that are covered
        chain = planner.mix(chain, planner.add(run, chain))
        run, left_over = planner.add(run, run), left_over**2
    chain = planner.add(planner.known(opener), chain)
    whole = planner.mix(planner.known(alone), chain) if alone.values.size else chain
    return _without_tail(planner, whole, dice, runner) if dice.compounds else whole


def _without_tail(planner: Planner, chain: Plan, dice: Dice, runner: Chances) -> Plan:
    """Cuts off the values too unlikely to matter, since the cost of keeping dice grows with every value."""
    high = min(chain.high, int(runner.values[0]) * (2 + int(log(_LEFT_OVER / dice.amount, runner.mass))))
    return planner.plan(chain.low, high, chain.size, 0, lambda: chain.chances.where(chain.chances.values <= high))


def _growing_pool(planner: Planner, dice: Dice, first: Chances, fresh: Chances) -> Plan:
    extras = [Chances(part.values - dice.penalty, part.weights) for part in _split(dice, fresh)]
    kinds = [gathered(_clamped(dice, values), weights) for values, weights in _split(dice, first) + extras]
    if dice.keep:
        return _kept_from_growing_pool(planner, dice, dice.keep, kinds)
    scored = [gathered(_scored(dice, values), weights) for values, weights in kinds]
    return planner.repeat(_chain(planner, dice, scored), dice.amount)


def _kept_from_growing_pool(planner: Planner, dice: Dice, keep: Keep, kinds: list[Chances]) -> Plan:
    alone, opener, closer, runner = kinds
    extras_differ = dice.reroll or dice.penetrates
    pools: dict[tuple[int, ...], float] = defaultdict(float)
    opens = opener.mass if alone.values.size else 1
    for chains, runners, chance in _pool_sizes(planner, dice.amount, opens, runner.mass):
        amounts = (dice.amount - chains, chains, chains, runners) if extras_differ else (dice.amount, chains + runners)
        pools[amounts] += chance
    values = [int(value) for kind in kinds if kind.values.size for value in kind.values[[0, -1]]]
    used = [kind.made_whole() for kind in (kinds if extras_differ else [closer, runner])]
    return keep_of_growing_pool(planner, used, pools, keep, _scoring(dice, min(values), max(values)))


def _pool_sizes(planner: Planner, amount: int, opens: float, runs: float) -> Iterator[tuple[int, int, float]]:
    """How many dice explode, how many extra dice do, and the chance of that."""
    for chains in range(amount + 1):
        longest = int(2 * chains * runs / (1 - runs) + 2 * log(_LEFT_OVER, runs)) if chains else 0
        planner.pay(np.inf if amount + chains + longest > _MAX_GROWING_POOL else 1500 * longest)
        opened = comb(amount, chains) * opens**chains * (1 - opens) ** (amount - chains)
        for runners in range(longest + 1):
            log_ways = lgamma(chains + runners) - lgamma(chains) - lgamma(runners + 1) if chains else 0
            chance = opened * exp(log_ways + runners * log(runs) + chains * log(1 - runs))
            if chance > _LEFT_OVER or (chance and not runners):
                yield chains, runners, chance
