from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import Game, Verdict, listed
from rolls.dice.games.blanks import MODIFIER, one_of, target
from rolls.dice.games.pools import D6, TWO_D6_WORDS, best_of

_LEVELS = {6: "exceptional success", 1: "success", 0: "marginal success", -1: "marginal failure", -5: "failure"}


class Traveller(Game):
    """A task check, as in Mongoose Traveller, 2nd edition. Its margin is its Effect."""

    name = "traveller"
    title = "Traveller (Mongoose 2e)"
    example = "traveller(+1) vs 8, or traveller(+1, boon) vs 10"
    blanks = (MODIFIER, one_of("Boon or bane", "boon", "bane"), target("Target", "8"))
    other_names = "traveler|mgt2?e?|cepheus"
    habits: ClassVar = {r"2d6 *([-+] *[0-9]+)[ ,]*(?:with +)?(?:a +)?(boon|bane)": r"traveller(\1, \2)"}
    has_modifier = True
    target: int

    def __init__(self, given: Arguments) -> None:
        self.modifier, advantage, self.target = given.modifier(), given.advantage(), given.target_or(8)
        # Several boons are no better than one, and any bane cancels them.
        has_boon = given.times("boon", "boon", 9) > 0 or advantage > 0
        has_bane = given.times("bane", "bane", 9) > 0 or advantage < 0
        self.boon = int(has_boon) - int(has_bane)
        self.arguments = listed(f"{self.modifier:+}", {1: "boon", -1: "bane"}.get(self.boon))
        self.pools = [best_of(2, D6, self.boon, "task")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        total = sum(pools[0]) + self.modifier
        effect = total - self.target
        level = next((level for least, level in _LEVELS.items() if effect >= least), "exceptional failure")
        return Verdict(total, f"{level}, Effect {effect:+}", effect >= 0, effect)

    def rule(self) -> str:
        dice = TWO_D6_WORDS[self.boon]
        return f"{dice}{self.modifier:+}; success on {self.target} or more, and the difference is the Effect"
