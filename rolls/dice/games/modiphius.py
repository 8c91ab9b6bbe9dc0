from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import CountingGame, Verdict, listed, some
from rolls.dice.games.blanks import Blank, target
from rolls.dice.games.pools import Pool
from rolls.dice.tree import D20


class Modiphius(CountingGame):
    """A test in Modiphius's 2d20 system. A target is its Difficulty, and its margin is the Momentum gained."""

    name = "modiphius"
    title = "Modiphius 2d20"
    example = "modiphius(2, 12, 3) vs 2: the dice, the target number and the critical range, then the Difficulty"
    blanks = (Blank("Dice", "2"), Blank("Target number", "12"), Blank("Critical range", "1"), target("Difficulty", "1"))
    other_names = "sta|star[ _]?trek(?:[ _]?adventures)?|fallout|dune|conan|achtung|modiphius[ _]?2d20|2d20(?=\\()"
    habits: ClassVar = {r"[2-5]d20.*\b(?:focus|complications?|momentum)\b.*": ""}
    enough = (None, None)
    target: int

    def __init__(self, given: Arguments) -> None:
        self.size = given.number("the number of dice", 1, 20, "dice|pool")
        self.number = given.number("the target number", 1, 30, "tn|target|target number")
        self.critical = given.number(
            "the critical range", 1, min(self.number, 20), "crit|critical|focus|tag", default=1
        )
        self.complication = given.option("the lowest complication", 11, 20, "complication") or 20
        self.target = given.target_or(1, "a Difficulty", 0, 40)
        complication = f"complication {self.complication}" if self.complication < 20 else None
        self.arguments = listed(self.size, self.number, self.critical, complication)
        self.pools = [Pool(self.size, D20, kind="test")]

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        scored = (face <= self.number) + (face <= self.critical)
        return scored, face >= self.complication

    def counts_as(self, pool: Pool, value: int, *pools: Sequence[int]) -> str | None:
        scored, complicates = self.worth(pool, value)
        return "complication" if complicates else (None, "success", "critical")[scored]

    def decide(self, *counts: int) -> Verdict:
        total, complications = counts
        margin = total - self.target
        outcome = listed(
            "success" if margin >= 0 else "failure",
            f"{margin} Momentum" if margin > 0 else None,
            some(complications, "complication") if complications else None,
        )
        return Verdict(total, outcome, margin >= 0, margin)

    def rule(self) -> str:
        scoring = f"a success on {self.number} or less, two on {self.critical} or less"
        extras = f"a complication from {self.complication}; Difficulty {self.target}, and spare successes are Momentum"
        return f"{self.size}d20; {scoring}, and {extras}"

    def bounds(self) -> tuple[float, float]:
        return self.judge([20] * self.size).total, 2 * self.size
