"""The least and the greatest value of a tree. No two nodes share a die, so each is bounded apart from the others.

Where the exact ends would take long to find, the bounds are wider than they need be. They are never narrower.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby, islice, product
from math import gcd, inf
from operator import add

from rolls.core import budget
from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_TOTAL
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

End = float | Fraction  # a value, or infinite
Bounds = tuple[End, End]

_ENDLESS = 10**60  # stands in for explosions without end
_HUGE = _ENDLESS // MAX_TOTAL  # anything this large came from _ENDLESS
_MAX_PAIRS = 5_000  # that are combined to list the values of one tree
_MAX_POOLS = 400  # that are tried to find one extreme of exploding dice
_WORK_OF_A_PAIR = 2
_WORK_OF_A_POOL = 4


def bounds(node: Node) -> Bounds:
    if isinstance(node, Dice):
        return node.known.bounds if node.known else _within_limit(*_of_dice(node))
    if isinstance(node, Number):
        return node.value, node.value
    if isinstance(node, Sum):
        return _of_sum(node)
    if isinstance(node, Product):
        return _of_product(node)
    if isinstance(node, Negative):
        low, high = bounds(node.inner)
        return -high, -low
    if isinstance(node, Bracket):
        return _of_bracket(node)
    if node.count:
        return _of_counted_group(node.members, node.count)
    lows, highs = (sorted(ends) for ends in zip(*map(bounds, node.members), strict=True))
    return _within_limit(sum(lows[at] for at in node.window), sum(highs[at] for at in node.window))


def can_be_zero(node: Node) -> bool:
    return 0 in _turning_points(node)


def require_total_within_limit(total: End) -> None:
    if not -MAX_TOTAL <= total <= MAX_TOTAL and -inf < total < inf:
        raise OverLimit(f"A total must stay within ±{MAX_TOTAL:,}.", "Use smaller numbers.")


def _within_limit(low: End, high: End) -> Bounds:
    if low < -MAX_TOTAL or high > MAX_TOTAL:
        require_total_within_limit(low)
        require_total_within_limit(high)
    return low, high


def _of_sum(node: Sum) -> Bounds:
    low: End = 0
    high: End = 0
    for sign, term, _ in node.terms:
        least, most = bounds(term)
        low, high = (low + least, high + most) if sign > 0 else (low - most, high - least)
    return _within_limit(low, high)


def _of_product(node: Product) -> Bounds:
    ends = bounds(node.first)
    for operator, factor in node.steps:
        others = bounds(factor) if operator == "*" else _turning_points(factor)
        corners = [_apply_to_ends(operator, left, right) for left in ends for right in others]
        ends = _within_limit(min(corners), max(corners))
    return ends


def _apply_to_ends(operator: str, left: End, right: End) -> End:
    return _infinite(calculate(operator, _finite(left), _finite(right)))


def _finite(end: End) -> Value:
    return end if isinstance(end, Fraction) else int(max(-_ENDLESS, min(end, _ENDLESS)))


def _infinite(value: Value) -> End:
    if -_HUGE < value < _HUGE:
        return value
    return inf if value > 0 else -inf


def _of_bracket(node: Bracket) -> Bounds:
    ends = _turning_points(node.inner) if node.function == "abs" else bounds(node.inner)
    values = [_infinite(through_bracket(node.function, _finite(end))) for end in ends]
    return min(values), max(values)


def _of_counted_group(members: list[Node], match: Match) -> Bounds:
    """How many members must match, and how many can."""
    must = can = 0
    for member in members:
        low, high = bounds(member)
        if match.exactly:
            (value,) = match.exactly
            difference = Sum([(1, member, None), (-1, Number(value), None)])
            always, ever = low == high == value, 0 in _turning_points_within(difference, low - value, high - value)
        elif match.at_least < inf:
            always, ever = low >= match.at_least, high >= match.at_least
        else:
            always, ever = high <= match.at_most, low <= match.at_most
        must, can = must + int(always), can + int(ever)
    return must, can


def _turning_points(node: Node) -> Sequence[End]:
    """The node's least and greatest values, and those nearest to 0, where a division or abs() has its extremes.

    If the node has too many values to list, the ones near 0 are estimated from how its values are spaced.
    """
    return _turning_points_within(node, *bounds(node))


def _turning_points_within(node: Node, low: End, high: End) -> Sequence[End]:
    if low >= 0 or high <= 0:
        return low, high
    try:
        values = _Lister().values(node)
    except _TooMany:
        offset, step = (0, 1) if has_fractions(node) else _spacing(node)
        return low, offset % step - step, offset % step, offset % step or step, high
    return low, max(value for value in values if value < 0), min(value for value in values if value >= 0), high


def _spacing(node: Node) -> tuple[int, int]:
    """An offset and a step, such that each value is the offset plus some multiple of the step."""
    match node:
        case Number():
            return node.value, 0
        case Negative():
            offset, step = _spacing(node.inner)
            return -offset, step
        case Bracket() if not node.function:
            return _spacing(node.inner)
        case Sum():
            parts = [_spacing(term if sign > 0 else Negative(term)) for sign, term, _ in node.terms]
            return sum(offset for offset, _ in parts), gcd(*(step for _, step in parts))
        case Product() if all(operator == "*" for operator, _ in node.steps):
            offset, step = 1, 0
            for by, by_step in map(_spacing, children(node)):
                offset, step = offset * by, gcd(offset * by_step, step * by, step * by_step)
            return offset, step
    return 0, 1


def landmarks(dice: Dice) -> Sequence[int]:
    """The faces at which a modifier starts or stops applying, so that a large die need not be tried face by face."""
    faces = dice.die.faces
    if len(faces) <= 20:
        return faces
    places = {bisect_left(faces, edge) + step for edge in _edges(dice) for step in (-1, 0)}
    return [faces[0], faces[-1], *(faces[place] for place in places if 0 <= place < len(faces))]


def _edges(dice: Dice) -> set[int]:
    """The values that the modifiers name, and their neighbours, since !p takes one off a face."""
    matches = (dice.reroll, dice.explode, dice.count, dice.failure)
    named = [value for match in matches if match for _, value in match.conditions()]
    return {value + step for value in named for step in (-1, 0, 1, 2)}


def _standing(dice: Dice, faces: Iterable[int]) -> list[int]:
    """The faces that a die can end on, which are all but those that rr rerolls."""
    return [face for face in faces if not (dice.reroll_repeats and dice.reroll and face in dice.reroll)]


def _of_dice(dice: Dice) -> Bounds:
    if dice.amount and (dice.reroll_repeats or dice.explode or dice.count or dice.is_clamped):
        return (_extreme(dice, -1), _extreme(dice, 1)) if dice.grows else _of_fixed_pool(dice)
    kept = len(dice.window)
    return kept * dice.die.faces[0], kept * dice.die.faces[-1]


def _of_fixed_pool(dice: Dice) -> Bounds:
    values = _standing(dice, landmarks(dice))
    top = dice.die.faces[-1]
    if dice.compounds and top in values:
        values = [value for value in values if value != top]
        values += [top + 1, _ENDLESS, *(value for value in _edges(dice) if value > top and value % top)]
    scores = [dice.score(dice.clamp(value)) for value in values]
    return _infinite(len(dice.window) * min(scores)), _infinite(len(dice.window) * max(scores))


def _extreme(dice: Dice, direction: int) -> End:
    """The greatest total of exploding dice if `direction` is 1, and the least if it is -1."""
    pools = list(islice(_extreme_pools(dice, direction), _MAX_POOLS + 1))
    budget.current().prepare(_WORK_OF_A_POOL * len(pools))
    if len(pools) > _MAX_POOLS:
        return _outer_limit(dice, direction)
    return _infinite(direction * max(direction * _pool_total(dice, pool) for pool in pools))


def _outer_limit(dice: Dice, direction: int) -> End:
    """A count that is never passed, though it may not be reached. Only dice that are kept and counted need one."""
    if direction < 0 and not dice.failure:
        return 0
    keeps_a_number = dice.keep and (dice.keep.highest or dice.keep.lowest)
    return direction * (len(dice.window) if keeps_a_number else inf)


def _extreme_pools(dice: Dice, direction: int) -> Iterator[list[tuple[int, int]]]:
    """The pools of exploding dice that could give the extreme total, each as a list of (value, how many).

    A die that does not explode stands alone. One that does opens a chain of extra dice: runners, which explode
    again, and a closer, which does not.
    """
    explode, faces = dice.explode or (), landmarks(dice)
    firsts = _standing(dice, faces)

    def best(among: Sequence[int], *, explodes: bool, less: int = 0) -> set[int]:
        values = [dice.clamp(face - less) for face in among if (face in explode) == explodes]
        score = max((direction * dice.score(value) for value in values), default=0)
        tied = [value for value in values if direction * dice.score(value) == score]
        if not tied:
            return set()
        # A die that scores badly may still be the best one to have, if it is the one that is dropped.
        to_drop = {min(values), max(values)} if dice.keep and dice.count else set()
        return {min(tied), max(tied), *to_drop}

    alone, openers = best(firsts, explodes=False), best(firsts, explodes=True)
    runners, closers = (best(faces, explodes=explodes, less=dice.penalty) for explodes in (True, False))
    alone, openers, runners, closers = _without_likes(dice, alone, openers, runners, closers)
    yield from ([(value, dice.amount)] for value in alone)
    # The total changes course only where the edge of what is kept passes from one kind of die to the next.
    turns = [turn for edge in dice.keep or [] for turn in (edge, edge // 2, edge - edge // 2, dice.amount - edge)]
    chain_counts = {1, dice.amount, *filter(None, turns)} if alone else {dice.amount}
    for single, opener, runner, closer, chains in product(alone or {0}, openers, runners, closers, chain_counts):
        pool = [(single, dice.amount - chains), (opener, chains), (closer, chains)]
        for length in {0, 2 * _ENDLESS, *(dice.keep if dice.keep and dice.count else [])}:
            yield [*pool, (runner, length)]


def _without_likes(dice: Dice, *kinds: set[int]) -> list[set[int]]:
    """Neighbouring values that score the same give the same totals, so the least of them stands for all."""
    stand_ins: dict[int, int] = {}
    for _, run in groupby(sorted(set().union(*kinds)), dice.score):
        likes = list(run)
        stand_ins |= dict.fromkeys(likes, likes[0])
    return [{stand_ins[value] for value in kind} for kind in kinds]


def _pool_total(dice: Dice, pool: list[tuple[int, int]]) -> int:
    size = sum(amount for _, amount in pool)
    window = dice.keep.window(size) if dice.keep else range(size)
    total = place = 0
    for value, amount in sorted(pool):
        total += dice.score(value) * max(0, min(place + amount, window.stop) - max(place, window.start))
        place += amount
    return total


class _TooMany(Exception):
    """A tree has too many values to list."""


class _Lister:
    """Lists every value of a small tree."""

    def __init__(self) -> None:
        self.pairs_left = _MAX_PAIRS

    def values(self, node: Node) -> set[Value]:
        match node:
            case Number():
                return {node.value}
            case Negative():
                return {-value for value in self.values(node.inner)}
            case Bracket():
                return {through_bracket(node.function, value) for value in self.values(node.inner)}
            case Sum():
                terms = (term if sign > 0 else Negative(term) for sign, term, _ in node.terms)
                return self._fold({0}, ((add, self.values(term)) for term in terms))
            case Product():
                steps = ((partial(calculate, operator), self.values(factor)) for operator, factor in node.steps)
                return self._fold(self.values(node.first), steps)
            case Group():
                return self._of_group(node)
            case Dice():
                return self._of_dice(node)

    def _spend(self, pairs: int) -> None:
        self.pairs_left -= pairs
        if self.pairs_left < 0:
            raise _TooMany
        budget.current().prepare(_WORK_OF_A_PAIR * pairs)

    def _fold(
        self, values: set[Value], steps: Iterable[tuple[Callable[[Value, Value], Value], set[Value]]]
    ) -> set[Value]:
        for combine, others in steps:
            self._spend(len(values) * len(others))
            values = {combine(left, right) for left in values for right in others}
        return values

    def _of_group(self, node: Group) -> set[Value]:
        totals = set()
        for values in product(*map(self.values, node.members)):
            self._spend(len(values))
            totals.add(node.total(values))
        return totals

    def _of_dice(self, dice: Dice) -> set[Value]:
        if dice.explode:
            raise _TooMany
        self._spend(len(dice.die.faces))
        scores: set[Value] = {dice.score(dice.clamp(face)) for face in _standing(dice, dice.die.faces)}
        return self._fold({0}, ((add, scores) for _ in dice.window))
