"""The distribution of a whole roll."""

from collections import defaultdict

import numpy as np

from rolls.dice.compound.base import Compound
from rolls.dice.formula import ParsedRoll
from rolls.dice.games.base import Game
from rolls.dice.odds.chances import Chances
from rolls.dice.odds.compound import Extras, Totals, attack_outcomes, chance_of_passing, of_compound
from rolls.dice.odds.expressions import chances_of
from rolls.dice.odds.games import verdicts
from rolls.dice.odds.plans import Planner
from rolls.dice.tree import Check, Node

_TAIL = 2e-13  # left off each endless end


def totals(roll: ParsedRoll) -> Totals:
    if isinstance(roll.body, Game):
        found = _of_game(roll.body)
    elif isinstance(roll.body, Compound):
        found = of_compound(Planner(), roll.body)
    else:
        found = _of_expression(Planner(), roll.body, roll.check)
    chances = found.chances
    if roll.maximum is None:
        chances = _without_top(chances)
    if roll.minimum is None:
        chances = _without_top(chances.negated()).negated()
    return found._replace(chances=chances)


def _without_top(chances: Chances) -> Chances:
    return chances.where(np.cumsum(chances.weights[::-1])[::-1] > _TAIL)


def _of_expression(planner: Planner, tree: Node, check: Check | None) -> Totals:
    chances = chances_of(planner, tree)
    if check and check.is_attack:
        outcomes = attack_outcomes(planner, tree, check.target)
        return Totals(chances, outcomes["hit"] + outcomes["critical hit"], outcomes, {})
    return Totals(chances, chance_of_passing(chances, check) if check else None, {}, {})


def _of_game(game: Game) -> Totals:
    chances = verdicts(game)
    outcomes: dict[str, float] = defaultdict(float)
    by_total: dict[int, float] = defaultdict(float)
    for verdict, chance in sorted(chances.items(), key=lambda item: (bool(item[0].success), item[0].total)):
        outcomes[verdict.outcome] += chance
        by_total[verdict.total] += chance
    values = sorted(by_total)
    if any(pool.explode for pool in game.pools):
        outcomes = {outcome: chance for outcome, chance in outcomes.items() if chance > _TAIL / 100}
    of_totals = Chances(np.array(values, dtype=np.int64), np.array([by_total[value] for value in values]))
    decides = any(verdict.success is not None for verdict in chances)
    success = sum(chance for verdict, chance in chances.items() if verdict.success) if decides else None
    means = game.means(chances)
    return Totals(of_totals, success, outcomes, Extras(loss=means["loss"]) if "loss" in means else Extras())
