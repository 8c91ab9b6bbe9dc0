"""The dice that a game asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rolls.dice.tree import Dice, Die, Keep, numbered_die

D6, D10, D12, D100 = map(numbered_die, (6, 10, 12, 100))
TWO_D6_WORDS = {0: "2d6", 1: "the best two of 3d6, ", -1: "the worst two of 3d6, "}  # by advantage


@dataclass(slots=True, kw_only=True)
class Pool(Dice):
    """Dice of one kind. Of the modifiers that plain dice have, a pool may keep some dice, or compound its top face.

    kind: What players call these dice, such as "hunger".
    counts_as: What a face means to the rule, such as "success", for the faces that mean something.
    symbols: The words on each face, for a die that has no numbers.
    ranking: The faces from worst to best, where the die to keep is not simply the highest or lowest.
    sign: 1 if the breakdown adds these dice to those before them, and -1 if it takes them away.
    decides: False for further dice that cannot change the verdict, which the odds can then leave out.
    against: Whether they belong to the other side of a contest.
    """

    kind: str
    counts_as: Mapping[int, str] = field(default_factory=dict)
    symbols: Mapping[int, Sequence[str]] = field(default_factory=dict)
    ranking: Sequence[int] = ()
    sign: int = 0
    decides: bool = True
    against: bool = False

    def kept_places(self, values: Sequence[int]) -> list[int]:
        """The places in `values` of the dice that are kept."""
        if not self.keep:
            return list(range(len(values)))
        ranks = [self.ranking.index(value) for value in values] if self.ranking else values
        return self.keep.places(ranks)[0]


def best_of(kept: int, die: Die, extra: int, kind: str) -> Pool:
    """Adds `extra` dice and keeps the highest. If `extra` is negative, it adds as many and keeps the lowest."""
    return Pool(kept + abs(extra), die, keep=Keep.by_advantage(extra, kept) if extra else None, kind=kind)


def not_empty(*pools: Pool) -> list[Pool]:
    return [pool for pool in pools if pool.amount]


def added_dice(dice: Sequence[tuple[int, int]], kind: str) -> list[Pool]:
    """Pools for (amount, sides) pairs, where a negative amount means that the dice are taken away."""
    return [Pool(abs(amount), numbered_die(sides), kind=kind, sign=1 if amount > 0 else -1) for amount, sides in dice]


def signed_sum(pools: Sequence[Pool], values: Sequence[Sequence[int]]) -> int:
    return sum(pool.sign * sum(fallen) for pool, fallen in zip(pools, values, strict=True))


def sum_bounds(pools: Sequence[Pool]) -> tuple[int, int]:
    """The least and the greatest sum of the dice that are kept, less those that are taken away."""
    least = most = 0
    for pool in pools:
        low, high = len(pool.window) * pool.die.faces[0], len(pool.window) * pool.die.faces[-1]
        least, most = (least - high, most - low) if pool.sign < 0 else (least + low, most + high)
    return least, most


def signed_notation(pools: Sequence[Pool]) -> str:
    return "".join(f"{pool.sign * pool.amount:+}d{pool.die.size}" for pool in pools)
