from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import MAX_POOL, Arguments, BadArguments
from rolls.dice.games.base import CountingGame, Push, Verdict, blank_places, listed
from rolls.dice.games.blanks import Blank, target
from rolls.dice.games.pools import D6, Pool, not_empty
from rolls.dice.games.year_zero import against_needed
from rolls.dice.results import RollData


class Alien(CountingGame):
    """A skill roll, as in the first edition of the Alien roleplaying game (2019)."""

    name = "alien"
    title = "Alien RPG"
    example = "alien(5, 2): base dice, then stress dice"
    blanks = (Blank("Base dice", "5"), Blank("Stress dice", "0"), target("Successes needed"))
    other_names = "aliens|alien[ _]?rpg"
    habits: ClassVar = {
        r"([0-9]+)d6[ ,]*(?:with +)?stress *([0-9]+)": r"alien(\1, \2)",
        r"([0-9]+)d6(?: *\[?base\]?)?[ ,+]+(?:with +)?([0-9]+)(?:d6)? *stress(?: dice| die)?": r"alien(\1, \2)",
    }
    contest_measure = "the side with more successes"
    enough = (None, 1)

    def __init__(self, given: Arguments) -> None:
        self.base = given.number("base dice", 0, MAX_POOL, "base")
        self._set_stress(given.number("stress dice", 0, MAX_POOL, "stress", default=0))
        self.target = given.target("the successes needed", 1, MAX_POOL)
        if not self.pools:
            raise BadArguments("needs at least one die")

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        return pool.counts_as.get(face) == "success", pool.counts_as.get(face) == "panic"

    def decide(self, *counts: int) -> Verdict:
        total, panics = counts
        pushed = f"pushed, so stress is now {self.stress}" if self.pushed else None
        return against_needed(total, self.target, pushed, f"panic (roll 1d6+{self.stress})" if panics else None)

    def rule(self) -> str:
        scoring = listed("each 6 is a success", f"with {self.target} needed" if self.target else None)
        return f"{self.base}d6 base and {self.stress}d6 stress; {scoring}; a 1 on a stress die calls for a panic roll"

    def bounds(self) -> tuple[float, float]:
        return 0, self.base + self.stress

    def push(self, first: RollData) -> Push:
        game = self.as_pushed(first)
        game._set_stress(min(self.stress + 1, MAX_POOL))
        return Push(game, blank_places(first["rolls"]))

    def may_push(self, first: RollData) -> bool:
        return not first.get("pushed") and all(die.get("counts") != "panic" for die in first["rolls"])

    def _set_stress(self, stress: int) -> None:
        self.stress, self.arguments = stress, f"{self.base}, {stress}"
        self.pools = not_empty(
            Pool(self.base, D6, kind="base", counts_as={6: "success"}),
            Pool(stress, D6, kind="stress", counts_as={1: "panic", 6: "success"}),
        )
