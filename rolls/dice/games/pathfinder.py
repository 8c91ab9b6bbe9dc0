from collections.abc import Sequence

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import Game, Verdict, decided
from rolls.dice.games.blanks import ADVANTAGE, MODIFIER, target
from rolls.dice.games.pools import best_of
from rolls.dice.tree import D20

_DEGREES = ("critical failure", "failure", "success", "critical success")


class Pathfinder(Game):
    """A check, as in Pathfinder, 2nd edition. `adv` and `dis` stand for fortune and misfortune."""

    name = "pf2"
    title = "Pathfinder 2e"
    example = "pf2(+7) vs 18"
    blanks = (MODIFIER, target("DC", "15"), ADVANTAGE)
    other_names = "pf2e|pathfinder(?: ?2e?)?|sf2e?"
    has_modifier = notes_naturals = True
    target: int

    def __init__(self, given: Arguments) -> None:
        self.modifier, self.advantage, target = given.modifier(), given.advantage(), given.target()
        if target is None:
            raise BadArguments("needs a target to meet or beat")
        self.target = target
        self.arguments = f"{self.modifier:+}"
        self.pools = [best_of(1, D20, self.advantage, "check")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (natural,) = pools[0]
        total = natural + self.modifier
        margin = total - self.target
        degree = 3 if margin >= 10 else 2 if margin >= 0 else 1 if margin > -10 else 0
        if natural == 20:
            degree = min(degree + 1, 3)
        elif natural == 1:
            degree = max(degree - 1, 0)
        return decided(total, _DEGREES[degree], degree >= 2, margin)

    def rule(self) -> str:
        dice = {0: "1d20", 1: "the higher of two d20, ", -1: "the lower of two d20, "}[self.advantage]
        degrees = "critical by 10 or more either way; one degree better on a natural 20 and one worse on a natural 1"
        return f"{dice}{self.modifier:+} against DC {self.target}; {degrees}"
