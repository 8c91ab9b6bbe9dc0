from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import Game, Verdict, listed
from rolls.dice.games.blanks import MODIFIER, Blank, one_of
from rolls.dice.games.pools import D10, Pool

# What tiers 1, 2 and 3 give on a test of each difficulty.
_TESTS = {
    "easy": ("success with a consequence", "success", "success with a reward"),
    "medium": ("failure", "success with a consequence", "success"),
    "hard": ("failure with a consequence", "failure", "success"),
}
_LOWEST_TIER = {"easy": 1, "medium": 2, "hard": 3}
_EDGES = {
    2: ("double edge", "one tier higher"),
    1: ("edge", "+2"),
    -1: ("bane", "-2"),
    -2: ("double bane", "one tier lower"),
}


class DrawSteel(Game):
    """A power roll, as in Draw Steel (2025). `adv` and `dis` stand for an edge and a bane.

    Every tier of an ability does something, so only a test, which has a difficulty, succeeds or fails.
    """

    name = "drawsteel"
    title = "Draw Steel"
    example = "drawsteel(+2), drawsteel(+2, edge), or drawsteel(+2, 2 banes, medium) for a test"
    blanks = (
        MODIFIER,
        Blank("Edges", "", "{} edges"),
        Blank("Banes", "", "{} banes"),
        one_of("Test", *_TESTS, empty="Not a test"),
    )
    other_names = "draw[ _-]steel|power[ _]?roll|mcdm"
    habits: ClassVar = {
        r"2d10 *([-+] *[0-9]+)[ ,]*(?:with +)?((?:an? |double |[12] )?(?:edge|bane)s?)": r"drawsteel(\1, \2)",
    }
    has_modifier = True

    def __init__(self, given: Arguments) -> None:
        self.modifier, advantage = given.modifier(), given.advantage()
        edges = given.times("edges", "edge", 9) + max(advantage, 0)
        banes = given.times("banes", "bane", 9) + max(-advantage, 0)
        self.edges = min(edges, 2) - min(banes, 2)
        self.difficulty = given.word(*_TESTS)
        self.arguments = listed(f"{self.modifier:+}", _EDGES[self.edges][0] if self.edges else None, self.difficulty)
        if abs(self.edges) == 1:
            self.modifier += 2 * self.edges
        self.pools = [Pool(2, D10, kind="power")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        natural = sum(pools[0])
        total = natural + self.modifier
        tier = 3 if total >= 17 else 2 if total >= 12 else 1
        if natural >= 19:
            tier = 3
        elif abs(self.edges) == 2:
            tier = max(1, min(tier + self.edges // 2, 3))
        outcome = f"tier 3, critical (natural {natural})" if natural >= 19 else f"tier {tier}"
        if not self.difficulty:
            return Verdict(total, outcome)
        result = "success with a reward" if natural >= 19 else _TESTS[self.difficulty][tier - 1]
        margin = tier - _LOWEST_TIER[self.difficulty]
        return Verdict(total, f"{outcome}: {result}", margin >= 0, margin)

    def rule(self) -> str:
        edges = "counting the {} ({})".format(*_EDGES[self.edges]) if self.edges else None
        test = f"for a test that is {self.difficulty}" if self.difficulty else None
        dice = listed(f"2d10{self.modifier:+}", edges, test)
        return f"{dice}; tier 1 up to 11, tier 2 from 12, tier 3 from 17 or on a natural 19 or 20"
