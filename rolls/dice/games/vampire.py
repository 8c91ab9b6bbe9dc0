from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import MAX_POOL, Arguments
from rolls.dice.games.base import CountingGame, Push, Verdict, blank_places, listed, successes
from rolls.dice.games.blanks import Blank, target
from rolls.dice.games.pools import D10, Pool, not_empty
from rolls.dice.results import RollData

_REGULAR = {**dict.fromkeys(range(6, 10), "success"), 10: "critical"}
_HUNGER = {**_REGULAR, 1: "bestial", 10: "messy"}
_WILLPOWER_DICE = 3


class Vampire(CountingGame):
    """A test, as in Vampire: The Masquerade, 5th edition. A push is a Willpower reroll."""

    name = "v5"
    title = "Vampire: The Masquerade 5e"
    example = "v5(6, 2) vs 4: the whole pool, how many of it are Hunger dice, then the Difficulty"
    blanks = (Blank("Whole pool", "6"), Blank("Hunger", "1"), target("Difficulty"))
    other_names = "vampire(?:5e?)?|vtm(?:5e?)?|wod5e?|masquerade"
    habits: ClassVar = {
        r"([0-9]+)d10[ ,]*(?:with +)?(?:hunger|h) *([0-9])": r"v5(\1, \2)",
        r"([0-9]+)d10[ ,]+(?:with +)?([0-9]) *hunger(?: dice| die)?": r"v5(\1, \2)",
        r"[0-9]+d10.*hunger.*": "",
    }
    never_rerolled = "hunger"
    contest_measure = "the side with more successes"
    enough = (None, None, 1, 1)

    def __init__(self, given: Arguments) -> None:
        self.size = given.number("the whole pool", 1, MAX_POOL, "pool|dice")
        hunger = given.number("Hunger", 0, 5, "hunger|h", default=0)
        self.target = given.target("a Difficulty", 1, 2 * MAX_POOL)
        self.hunger = min(hunger, self.size)
        self.arguments = f"{self.size}, {hunger}"
        self.pools = not_empty(
            Pool(self.size - self.hunger, D10, kind="regular", counts_as=_REGULAR),
            Pool(self.hunger, D10, kind="hunger", counts_as=_HUNGER),
        )

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        word = pool.counts_as.get(face)
        return word == "success", word in ("critical", "messy"), word == "messy", word == "bestial"

    def decide(self, *counts: int) -> Verdict:
        plain, tens, is_messy, is_bestial = counts
        total = plain + tens + tens // 2 * 2
        win = "success" if tens < 2 else "messy critical" if is_messy else "critical success"
        loss = "bestial failure" if is_bestial else "failure" if total else "total failure"
        if self.target is not None:
            return Verdict(total, win if total >= self.target else loss, total >= self.target, total - self.target)
        if not total:
            return Verdict(total, loss)
        # With no Difficulty, as in a contest, it is not yet known whether the roll wins.
        if_won, if_lost = f"{win} if it wins" if tens >= 2 else None, f"{loss} if it loses" if is_bestial else None
        return Verdict(total, listed(successes(total), if_won, if_lost))

    def rule(self) -> str:
        against = None if self.target is None else f"against Difficulty {self.target}"
        dice = listed(f"{self.size}d10", f"{self.hunger} of them Hunger dice" if self.hunger else None, against)
        rule = f"{dice}; 6 or more is a success, and each pair of 10s counts 4 and makes a win critical"
        return f"{rule}; a Hunger 10 makes that messy, and a Hunger 1 makes a failure bestial" if self.hunger else rule

    def bounds(self) -> tuple[float, float]:
        return 0, self.size + self.size // 2 * 2

    def push(self, first: RollData) -> Push:
        return Push(self.as_pushed(first), self._failed_regular_dice(first)[:_WILLPOWER_DICE])

    def may_push(self, first: RollData) -> bool:
        return not first.get("pushed") and bool(self._failed_regular_dice(first))

    def _failed_regular_dice(self, first: RollData) -> list[int]:
        return blank_places(first["rolls"][: self.size - self.hunger])
