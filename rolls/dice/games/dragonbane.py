from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import Game, Push, Verdict, all_places, decided, listed, some
from rolls.dice.games.blanks import Blank
from rolls.dice.games.pools import best_of
from rolls.dice.results import RollData
from rolls.dice.tree import D20


class Dragonbane(Game):
    """A skill or attribute roll, as in Dragonbane (2023). `adv` and `dis` stand for a boon and a bane."""

    name = "dragonbane"
    title = "Dragonbane"
    example = "dragonbane(12), dragonbane(12, boon) or dragonbane(12, 2 banes)"
    blanks = (Blank("Skill", "12"), Blank("Boons", "", "{} boons"), Blank("Banes", "", "{} banes"))
    other_names = "dragon[ _]bane|drakar(?:[ _]?och[ _]?demoner)?|dod"
    habits: ClassVar = {
        r"1?d20 *(?:vs *)?<= *([0-9]+)[ ,]*(?:with +)?((?:a |[0-9] )?(?:boon|bane)s?)": r"dragonbane(\1, \2)",
    }
    roll_under: int

    def __init__(self, given: Arguments) -> None:
        self.skill = given.number("a skill", 1, 20, "skill|attribute")
        self.boons = given.times("boons", "boon", 9) - given.times("banes", "bane", 9) + given.advantage()
        if abs(self.boons) > 9:
            raise BadArguments("takes at most 9 boons or banes")
        self.roll_under = min(self.skill, 19)
        self.extra = some(abs(self.boons), "boon" if self.boons > 0 else "bane") if self.boons else None
        self.arguments = listed(self.skill, self.extra)
        self.pools = [best_of(1, D20, -self.boons, "skill")]
        self.pools[0].counts_as = {1: "dragon", 20: "demon"}

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (total,) = pools[0]
        success = total <= self.roll_under
        outcome = {1: "success, a Dragon", 20: "failure, a Demon"}.get(total, "success" if success else "failure")
        pushed = "pushed, so take a condition" if self.pushed else None
        return decided(total, listed(outcome, pushed), success, self.skill - total)

    def rule(self) -> str:
        dice = "1d20"
        if self.boons:
            dice = f"the {'lowest' if self.boons > 0 else 'highest'} of {self.pools[0].amount}d20, for {self.extra}"
        return f"{dice}; success on {self.roll_under} or less; 1 is a Dragon and 20 a Demon"

    def push(self, first: RollData) -> Push:
        return Push(self.as_pushed(first), all_places(self.pools))

    def may_push(self, first: RollData) -> bool:
        return first.get("outcome") == "failure"
