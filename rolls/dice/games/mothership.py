from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import Game, Verdict, listed, signed
from rolls.dice.games.blanks import ADVANTAGE, Blank
from rolls.dice.games.pools import best_of
from rolls.dice.tree import Die

_PERCENTILE = Die("{0..99}", range(100), 100)
_ALWAYS_FAILS = 90
_WORST_TO_BEST = ("critical failure", "failure", "success", "critical success")


class Mothership(Game):
    """A stat check or a save, as in Mothership, 1st edition. The dice read from 00 to 99."""

    name = "mothership"
    title = "Mothership 1e"
    example = "mothership(45), or mothership(45, +10) adv with a skill and advantage"
    blanks = (Blank("Stat or save", "35"), Blank("Skill bonus", "", "+{}"), ADVANTAGE)
    other_names = "mosh|ms|mother[ _]ship"
    habits: ClassVar = {r"(mothership *\([^()]*\)) *\[\+\]": r"\1 adv", r"(mothership *\([^()]*\)) *\[-\]": r"\1 dis"}
    roll_under: int

    def __init__(self, given: Arguments) -> None:
        stat = given.number("a stat or save", 1, 200, "stat|save")
        skill = given.number("a skill bonus", -100, 100, "skill|bonus", default=0)
        self.advantage = given.advantage()
        self.roll_under = max(0, min(stat + skill, _ALWAYS_FAILS) - 1)
        self.arguments = listed(stat, signed(skill))
        self.pools = [best_of(1, _PERCENTILE, self.advantage, "percentile")]
        # The better roll is the one with the better outcome, which is not always the lower.
        self.pools[0].ranking = sorted(
            _PERCENTILE.faces, key=lambda face: (_WORST_TO_BEST.index(self._outcome(face)), -face)
        )

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (total,) = pools[0]
        return Verdict(total, self._outcome(total), total <= self.roll_under, self.roll_under - total)

    def rule(self) -> str:
        dice = {0: "d100", 1: "the better of two d100", -1: "the worse of two d100"}[self.advantage]
        return f"{dice}, from 00 to 99; success under {self.roll_under + 1}, and doubles are critical"

    def _outcome(self, face: int) -> str:
        outcome = "success" if face <= self.roll_under else "failure"
        return f"critical {outcome}" if face % 11 == 0 else outcome
