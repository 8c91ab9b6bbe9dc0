"""Subtotals by tag. A tag covers its term and the untagged terms before it, as far back as its opening bracket."""

from collections.abc import Mapping
from typing import NamedTuple

from rolls.dice.tree import Bracket, Negative, Node, Sum, Value, children, dice_in


class Share(NamedTuple):
    """One of the terms that are added up to make a tree."""

    tag: str | None
    sign: int
    term: Node
    place: tuple[int, int] | None  # the id of its sum and its position there, or None if it is the whole tree


def shares(node: Node, sign: int = 1, cover: str | None = None, place: tuple[int, int] | None = None) -> list[Share]:
    """The terms of a tree, from first to last. `cover` is the tag that a term has unless it has its own."""
    inner, inner_sign = node, sign
    while isinstance(inner, Negative) or (isinstance(inner, Bracket) and not inner.function):
        if isinstance(inner, Negative):
            inner_sign = -inner_sign
        inner = inner.inner
    if not isinstance(inner, Sum):
        # Rounding and keeping cannot be shared out between tags, so only a tag on all the dice inside counts.
        tags = {share.tag for child in children(inner) if dice_in(child) for share in shares(child)}
        common = tags.pop() if len(tags) == 1 else None
        return [Share(common or cover, sign, node, place)]
    backwards: list[Share] = []
    for at, (own_sign, term, tag) in reversed(list(enumerate(inner.terms))):
        cover = tag or cover
        backwards += reversed(shares(term, inner_sign * own_sign, cover, (id(inner), at)))
    return backwards[::-1]


def subtotals(tree: Node, total: int, term_values: Mapping[int, list[Value]]) -> dict[str, int]:
    """`term_values` has the value of each term of each sum, by the id of the sum."""
    spellings: dict[str, str] = {}
    totals: dict[str, int] = {}
    for tag, sign, _, place in shares(tree):
        if tag:
            spelling = spellings.setdefault(tag.casefold(), tag)
            value = int(term_values[place[0]][place[1]]) if place else total
            totals[spelling] = totals.get(spelling, 0) + sign * value
    return totals
