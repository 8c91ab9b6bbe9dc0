"""The distribution of an expression."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from math import prod
from operator import add

import numpy as np

from rolls.dice.odds.chances import Chances, certain, gathered
from rolls.dice.odds.keeping import keep_of_members
from rolls.dice.odds.plans import Plan, Planner
from rolls.dice.odds.terms import matching, plan_dice
from rolls.dice.tree import (
    Bracket,
    Dice,
    Group,
    Match,
    Negative,
    Node,
    Number,
    Product,
    Sum,
    Value,
    calculate,
    children,
    has_fractions,
    through_bracket,
)

_REPORTING = 120  # nanoseconds for each total
_FRACTION_COST = 6_000  # nanoseconds for each sum or product of two fractions

_Fractions = dict[Value, float]


def chances_of(planner: Planner, node: Node) -> Chances:
    plan = plan_node(planner, node)
    planner.pay(_REPORTING * plan.size)
    return planner.run(plan).made_whole()


def plan_node(planner: Planner, node: Node) -> Plan:
    match node:
        case Dice():
            return plan_dice(planner, node)
        case Number():
            return planner.known(certain(node.value))
        case Sum():
            terms = [plan_node(planner, term if sign > 0 else Negative(term)) for sign, term, _ in node.terms]
            return reduce(planner.add, sorted(terms, key=lambda term: term.span))
        case Product():
            plan = plan_node(planner, node.first)
            for operator, factor in node.steps:
                plan = planner.combine("*" if operator == "*" else "floor", plan, plan_node(planner, factor))
            return plan
        case Negative():
            return planner.negate(plan_node(planner, node.inner))
        case Bracket() if has_fractions(node.inner):
            return _plan_rounding(planner, node.function, node.inner)
        case Bracket():
            inner = plan_node(planner, node.inner)
            return planner.convert(inner, 0, max(-inner.low, inner.high), np.abs) if node.function == "abs" else inner
        case Group():
            return _plan_group(planner, node)


def _plan_group(planner: Planner, group: Group) -> Plan:
    members = [plan_node(planner, member) for member in group.members]
    if group.count:
        members = [_plan_match(planner, member, group.count) for member in members]
    keeps_all = len(group.window) == len(members)
    return reduce(planner.add, members) if keeps_all else keep_of_members(planner, members, group.window)


def _plan_match(planner: Planner, plan: Plan, match: Match) -> Plan:
    return planner.convert(plan, 0, 1, lambda values: matching(match, values).astype(np.int64))


def _plan_rounding(planner: Planner, rounding: str, inner: Node) -> Plan:
    """One division of whole numbers, which is the usual case, needs no fractions."""
    if isinstance(inner, Product):
        dividend, divisor = Product(inner.first, inner.steps[:-1]), inner.steps[-1][1]
        if not (has_fractions(dividend) or has_fractions(divisor)):
            return planner.combine(rounding, plan_node(planner, dividend), plan_node(planner, divisor))
    chances = _combined(planner, partial(through_bracket, rounding), _fractions(planner, inner))
    return planner.known(gathered(np.array(list(chances), dtype=np.int64), np.array(list(chances.values()))))


def _fractions(planner: Planner, node: Node) -> _Fractions:
    """NumPy holds no fractions, so these are worked out one by one, and paid for step by step."""
    if not has_fractions(node):
        values, weights = chances_of(planner, node)
        return dict(zip(values.tolist(), weights.tolist(), strict=True))
    parts = [_fractions(planner, child) for child in children(node)]
    if isinstance(node, Group):
        return _combined(planner, lambda *values: node.total(values), *parts)
    if isinstance(node, Bracket):
        return _combined(planner, partial(through_bracket, node.function), *parts)
    if isinstance(node, Product):
        result = parts[0]
        for (operator, _), part in zip(node.steps, parts[1:], strict=True):
            result = _combined(planner, partial(calculate, operator), result, part)
        return result
    signs: Sequence[int] = [sign for sign, _, _ in node.terms] if isinstance(node, Sum) else [-1]
    result = {0: 1.0}
    for sign, part in zip(signs, parts, strict=True):
        result = _combined(planner, add, result, {sign * value: chance for value, chance in part.items()})
    return result


def _combined(planner: Planner, combine: Callable[..., Value], *parts: _Fractions) -> _Fractions:
    planner.pay(min(_FRACTION_COST * prod(map(len, parts)) * max(1, len(parts) - 1), 2**62))
    chances: _Fractions = defaultdict(float)
    for throw in product(*(part.items() for part in parts)):
        values, weights = zip(*throw, strict=True)
        chances[combine(*values)] += prod(weights)
    return chances
