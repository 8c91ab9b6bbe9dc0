"""Work is planned and paid for in full before any of it is done, so that a refusal is quick."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from rolls.core.errors import OverLimit
from rolls.dice.bounds import require_total_within_limit
from rolls.dice.odds.chances import Chances, Whole, added, costs_of_adding, gathered, mixed, paired
from rolls.dice.tree import Operand, divided

# On a busy machine NumPy's threads wait on each other, and a product of matrices takes a hundred times as long.
threadpool_limits(1, "blas")

BUDGET = 4.5e8  # nanoseconds, roughly, on a modest processor
_MAX_CELLS = 1_100_000  # in the arrays of one step, each of which takes some 60 bytes at the peak
_OVERHEAD = 5e4
_SORTING = 60


@dataclass
class Plan:
    """A distribution yet to be worked out, with bounds on its values, on their number and on how far they spread."""

    low: int
    high: int
    size: int
    span: int
    work: Callable[[], Chances]

    @cached_property
    def chances(self) -> Chances:
        return self.work()


class Planner:
    def __init__(self) -> None:
        self.cost = 0.0
        self.plans: list[Plan] = []

    def pay(self, cost: float) -> None:
        self.cost += cost
        if self.cost > BUDGET:
            raise _too_large("take too long")

    def make_room(self, cells: float) -> None:
        if cells > _MAX_CELLS:
            raise _too_large("need too much memory")

    def run(self, last: Plan) -> Chances:
        """Works through the plans in the order they were made, so that a long sum needs no deep recursion."""
        for plan in self.plans:
            _ = plan.chances
        return last.chances

    def plan(self, low: int, high: int, size: int, cost: float, work: Callable[[], Chances]) -> Plan:
        self.pay(cost + _OVERHEAD)
        require_total_within_limit(max(-low, high))
        self.plans.append(Plan(low, high, min(size, high - low + 1), high - low + 1, work))
        return self.plans[-1]

    def known(self, chances: Chances) -> Plan:
        return self.plan(int(chances.values[0]), int(chances.values[-1]), len(chances.values), 0, lambda: chances)

    def negate(self, plan: Plan) -> Plan:
        return replace(plan, low=-plan.high, high=-plan.low, work=lambda: plan.chances.negated())

    def convert(self, plan: Plan, low: int, high: int, convert: Callable[[Whole], Whole]) -> Plan:
        def work() -> Chances:
            return gathered(convert(plan.chances.values), plan.chances.weights)

        return self.plan(low, high, plan.size, _SORTING * plan.size, work)

    def mix(self, left: Plan, right: Plan) -> Plan:
        low, high, size = min(left.low, right.low), max(left.high, right.high), left.size + right.size
        return self.plan(low, high, size, _SORTING * size, lambda: mixed(left.chances, right.chances))

    def add(self, left: Plan, right: Plan) -> Plan:
        pairs = left.size * right.size
        self.make_room(min(pairs, left.span + right.span))
        cost = min(costs_of_adding(pairs, left.span, right.span))
        plan = self.plan(
            left.low + right.low, left.high + right.high, pairs, cost, lambda: added(left.chances, right.chances)
        )
        return _narrowed(plan, left.span + right.span - 1)

    def repeat(self, plan: Plan, times: int) -> Plan:
        if times == 1:
            return plan
        half = self.repeat(plan, times // 2)
        total = self.add(self.add(half, half), plan) if times % 2 else self.add(half, half)
        # By Hoeffding's inequality, all that lies further out is negligible and has been left off.
        return _narrowed(total, int(2 * plan.span * sqrt(173 * times)))

    def combine(self, operator: str, left: Plan, right: Plan) -> Plan:
        """The operator is "*" or, for a division, the name of its rounding."""
        ends = [right.low, right.high, *([-1, 1] if right.low < 0 < right.high else [])]
        ends = [end or 1 for end in ends] if operator != "*" else ends
        corners = [_combined(operator, end, other) for end in (left.low, left.high) for other in ends]

        def work() -> Chances:
            results = _combined(operator, left.chances.values[:, np.newaxis], right.chances.values)
            return paired(results, left.chances, right.chances)

        pairs = left.size * right.size
        self.make_room(pairs)
        return self.plan(min(corners), max(corners), pairs, 150 * pairs, work)


def _combined(operator: str, left: Operand, right: Operand) -> Operand:
    return left * right if operator == "*" else divided(operator, left, right)


def _too_large(reason: str) -> OverLimit:
    hint = "Use fewer or smaller dice, or keep fewer of them. It can still be rolled."
    return OverLimit(f"The exact odds of this roll would {reason} to work out.", hint)


def _narrowed(plan: Plan, span: int) -> Plan:
    plan.span = min(plan.span, span)
    plan.size = min(plan.size, span)
    return plan
