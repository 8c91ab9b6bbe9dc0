from collections.abc import Sequence

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import Game, Verdict
from rolls.dice.games.blanks import ADVANTAGE, MODIFIER
from rolls.dice.games.pools import D6, TWO_D6_WORDS, best_of


class PoweredByTheApocalypse(Game):
    """A move, as in Apocalypse World, 2nd edition. Games that have advantage roll a third die and keep two."""

    name = "pbta"
    title = "Powered by the Apocalypse (Apocalypse World 2e)"
    example = "pbta(+2)"
    blanks = (MODIFIER, ADVANTAGE)
    other_names = "apocalypse(?:[ _]?world)?|aw|dungeon[ _]?world|dw|masks|motw|monsterhearts"
    has_modifier = True

    def __init__(self, given: Arguments) -> None:
        self.modifier, self.advantage = given.modifier(), given.advantage()
        self.arguments = f"{self.modifier:+}"
        self.pools = [best_of(2, D6, self.advantage, "move")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        total = sum(pools[0]) + self.modifier
        outcome = "strong hit (10+)" if total >= 10 else "weak hit (7–9)" if total >= 7 else "miss (6-)"
        return Verdict(total, outcome, total >= 7, total - 7)

    def rule(self) -> str:
        dice = TWO_D6_WORDS[self.advantage]
        return f"{dice}{self.modifier:+}; 10 or more is a strong hit, 7 to 9 a weak hit, 6 or less a miss"
