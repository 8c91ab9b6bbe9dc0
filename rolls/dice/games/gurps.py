from collections.abc import Sequence

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import Game, Verdict, decided, listed, signed
from rolls.dice.games.blanks import Blank
from rolls.dice.games.pools import D6, Pool


class Gurps(Game):
    """A success roll, as in GURPS, 4th edition."""

    name = "gurps"
    title = "GURPS 4e"
    example = "gurps(12), or gurps(12, -2) with a modifier"
    blanks = (Blank("Skill", "12"), Blank("Modifier", "", "+{}"))
    other_names = "gurps4e?"
    contest_measure = "the better margin"
    roll_under: int

    def __init__(self, given: Arguments) -> None:
        skill, modifier = given.number("a skill", -99, 99, "skill"), given.number("a modifier", -99, 99, default=0)
        self.skill = skill + modifier
        self.arguments = listed(skill, signed(modifier))
        self.pools = [Pool(3, D6, kind="skill")]
        self.roll_under = max(4, min(self.skill, 16))
        self.critical_to = max(4, min(self.skill - 10, 6))
        self.critical_from = 18 if self.skill >= 16 else max(5, min(self.skill + 10, 17))

    def judge(self, *pools: Sequence[int]) -> Verdict:
        total = sum(pools[0])
        outcome = "success" if total <= self.roll_under else "failure"
        if total <= self.critical_to or total >= self.critical_from:
            outcome = f"critical {outcome}"
        return decided(total, outcome, total <= self.roll_under, self.skill - total)

    def strength(self, verdict: Verdict) -> int:
        return verdict.margin or 0

    def rule(self) -> str:
        criticals = f"a critical success up to {self.critical_to}, and a critical failure from {self.critical_from}"
        return f"3d6 against an effective skill of {self.skill}; success on {self.roll_under} or less, {criticals}"
