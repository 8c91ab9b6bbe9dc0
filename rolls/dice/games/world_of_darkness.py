from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import MAX_POOL, Arguments
from rolls.dice.games.base import CountingGame, Verdict, listed, successes
from rolls.dice.games.blanks import Blank, one_of, target
from rolls.dice.games.pools import D10, Pool


class WorldOfDarkness(CountingGame):
    """A roll in the classic World of Darkness, as in its 20th anniversary editions. A target is its difficulty."""

    name = "wod"
    title = "World of Darkness (20th anniversary)"
    example = "wod(7) vs 6: the dice, then the difficulty"
    blanks = (
        Blank("Dice", "5"),
        one_of("Specialty", "specialty"),
        one_of("Willpower", "willpower"),
        target("Difficulty", "6"),
    )
    other_names = "[oc]wod|wod20|[vwm]20|world[ _]?of[ _]?darkness|storyteller"
    habits: ClassVar = {
        r"wod *\( *([0-9]+) *, *(?:diff(?:iculty)? *)?([0-9]+) *\)": r"wod(\1) vs \2",
        r"([0-9]+)d10 *(?:vs +)?diff(?:iculty)? *([0-9]+)": r"wod(\1) vs \2",
        r"[0-9]+d10.*botch.*": "",
    }
    enough = (None, 1)

    def __init__(self, given: Arguments) -> None:
        self.size = given.number("the number of dice", 1, MAX_POOL, "dice|pool")
        specialty, willpower = given.word("specialty", "speciality"), given.word("willpower")
        self.target = given.target_or(6, "a difficulty", 2, 10)
        self.automatic = 1 if willpower else 0
        self.worth_of_ten = 2 if specialty else 1
        self.arguments = listed(self.size, "specialty" if specialty else None, willpower)
        faces = {1: "botch", **dict.fromkeys(range(self.target, 10), "success")}
        self.pools = [Pool(self.size, D10, kind="pool", counts_as=faces | {10: "critical" if specialty else "success"})]

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        net = {"botch": -1, "success": 1, "critical": 2, None: 0}[pool.counts_as.get(face)]
        return net, net > 0

    def decide(self, *counts: int) -> Verdict:
        net, scoring_dice = counts
        total = max(net, 0) + self.automatic
        if total:
            return Verdict(total, successes(total), True, total - 1)
        return Verdict(0, "botch" if net < 0 and not scoring_dice else "failure", False, -1)

    def rule(self) -> str:
        specialty = "a 10 counts twice" if self.worth_of_ten == 2 else None
        dice = listed(f"{self.size}d10; {self.target} or more is a success", specialty, "and each 1 cancels one")
        if self.automatic:
            return f"{dice}; Willpower adds a success that cannot be cancelled"
        return f"{dice}; a 1 with no success rolled is a botch"

    def bounds(self) -> tuple[float, float]:
        return self.automatic, self.size * self.worth_of_ten + self.automatic

    def needed(self) -> None:
        """The difficulty applies to each die, and not to the total."""
