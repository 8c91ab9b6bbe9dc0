import re
from collections.abc import Sequence
from math import inf
from typing import ClassVar

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import Game, Verdict, decided, listed, signed, some
from rolls.dice.games.blanks import MODIFIER, Blank, target
from rolls.dice.games.pools import Pool
from rolls.dice.tree import Match, numbered_die

_TRAIT = re.compile(r"(?:1? *[dw] *)?(4|6|8|10|12) *([-+].*)?")
_RAISE = 4


class SavageWorlds(Game):
    """A Wild Card's trait roll, as in Savage Worlds Adventure Edition."""

    name = "savage"
    title = "Savage Worlds Adventure Edition"
    example = "savage(d8, +1) vs 4"
    blanks = (
        Blank("Trait die", "d6", choices={f"d{size}": f"d{size}" for size in (4, 6, 8, 10, 12)}),
        MODIFIER,
        target("Target", "4"),
    )
    other_names = "savage[ _]?worlds?|swade|deadlands"
    habits: ClassVar = {r"1?d(4|6|8|10|12)!* *(?:with +(?:a +)?|\+ *)?wild(?: die)?": r"savage(d\1)"}
    has_modifier = reads_only_highest = True
    target: int

    def __init__(self, given: Arguments) -> None:
        if not (given.unread and (trait := _TRAIT.fullmatch(given.unread.pop(0)))):
            raise BadArguments("takes a trait die first: d4, d6, d8, d10 or d12")
        if trait[2]:
            given.unread.insert(0, trait[2])
        self.size, self.modifier, self.target = int(trait[1]), given.modifier(), given.target_or(4)
        self.arguments = listed(f"d{self.size}", signed(self.modifier))
        self.pools = [
            Pool(1, numbered_die(size), explode=Match.of("=", size), compounds=True, kind=kind)
            for size, kind in ((self.size, "trait"), (6, "wild"))
        ]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        best = max(map(max, pools))
        total = best + self.modifier
        margin = total - self.target
        if best == 1 or margin < 0:
            return decided(total, "critical failure" if best == 1 else "failure", False, margin)
        raises = margin // _RAISE
        return Verdict(total, f"success with {some(raises, 'raise')}" if raises else "success", True, margin)

    def counts_as(self, pool: Pool, value: int, *pools: Sequence[int]) -> str | None:
        return "unused" if value < max(map(max, pools)) else None

    def rule(self) -> str:
        dice = listed(f"the higher of a d{self.size} and a d6 wild die, both acing", signed(self.modifier))
        return f"{dice}; success on {self.target}, a raise for each {_RAISE} more, and a critical failure on two 1s"

    def bounds(self) -> tuple[float, float]:
        return 1 + self.modifier, inf

    def breakdown(self, thrown: Sequence[tuple[Pool, str]], modifier: str) -> str:
        (_, trait), (_, wild) = thrown
        return f"max({trait}, wild {wild}){modifier}"
