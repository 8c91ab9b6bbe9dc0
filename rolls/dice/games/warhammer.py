from collections.abc import Sequence

from rolls.dice.games.arguments import MAX_RATING, Arguments
from rolls.dice.games.base import Game, Verdict, listed, signed
from rolls.dice.games.blanks import Blank
from rolls.dice.games.pools import D100, Pool

_DEGREES = ("marginal ", "", "impressive ", "astounding ")  # two success levels each


class Warhammer(Game):
    """A dramatic test, as in Warhammer Fantasy Roleplay, 4th edition. Its margin is its success levels (SL)."""

    name = "wfrp"
    title = "Warhammer Fantasy Roleplay 4e"
    example = "wfrp(45), or wfrp(45, +20) with a difficulty"
    blanks = (Blank("Skill", "45"), Blank("Difficulty", "", "+{}"))
    other_names = "wfrp4e?|warhammer(?:[ _]?fantasy)?|whfrp"
    contest_measure = "the higher SL"
    roll_under: int

    def __init__(self, given: Arguments) -> None:
        skill = given.number("a skill", 0, MAX_RATING, "skill")
        difficulty = given.number("a difficulty modifier", -100, 100, "difficulty|mod|modifier", default=0)
        self.extra_levels = given.option("extra success levels (sl)", -20, 20, "sl") or 0
        self.skill = skill + difficulty
        self.roll_under = max(5, min(self.skill, 95))
        self.arguments = listed(skill, signed(difficulty), f"sl {self.extra_levels:+}" if self.extra_levels else None)
        self.pools = [Pool(1, D100, kind="percentile")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (total,) = pools[0]
        success = total <= self.roll_under
        levels = self.skill // 10 - total // 10 + self.extra_levels
        # A failure can be by 0 levels, which the game writes as -0. The automatic results are worth at least one.
        levels = max(levels, 1 if total <= 5 else 0) if success else min(levels, -1 if total >= 96 else 0)
        degree = _DEGREES[min(abs(levels) // 2, 3)]
        outcome = f"{degree}success, +{levels} SL" if success else f"{degree}failure, -{-levels} SL"
        if total % 11 == 0 or total == 100:
            outcome += ", a double (critical)" if success else ", a double (fumble)"
        return Verdict(total, outcome, success, levels)

    def strength(self, verdict: Verdict) -> int:
        return verdict.margin or 0

    def rule(self) -> str:
        levels = "SL is the tens of that less the tens of the roll"
        if self.extra_levels:
            levels += f", {self.extra_levels:+}"
        return f"d100 against {self.skill}; {levels}; 01 to 05 always succeed and 96 to 00 always fail"
