from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import Game, Verdict, decided, listed, signed
from rolls.dice.games.blanks import ADVANTAGE, Blank
from rolls.dice.games.pools import added_dice, best_of, signed_notation, signed_sum
from rolls.dice.tree import D20

_DC = 10


class DeathSave(Game):
    """A death saving throw, as in the SRD of Dungeons & Dragons, 5th edition."""

    name = "deathsave"
    title = "D&D 5e death saving throw"
    example = "deathsave(), or deathsave(+1d4) adv"
    blanks = (Blank("Bonus", "", "+{}", takes_dice=True), ADVANTAGE)
    other_names = "death(?:[ _-]?(?:save|saving[ _]?throw))?"
    habits: ClassVar = {r"1?d20 *death ?sav(?:e|ing throw)": "deathsave()"}
    has_modifier = notes_naturals = True

    def __init__(self, given: Arguments) -> None:
        self.modifier, dice = given.modifier_with_dice(D20.size)
        self.advantage = given.advantage()
        if given.target() not in (None, _DC):
            raise BadArguments(f"is always against DC {_DC}")
        self.extra = added_dice(dice, "bonus")
        self.arguments = signed(self.modifier) + signed_notation(self.extra)
        self.pools = [best_of(1, D20, self.advantage, "save"), *self.extra]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (natural,), *extra = pools
        total = natural + self.modifier + signed_sum(self.extra, extra)
        if natural == 20:
            return decided(total, "regains 1 hit point", True, total - _DC)
        if natural == 1:
            return decided(total, "two failures", False, total - _DC)
        return Verdict(total, "one success" if total >= _DC else "one failure", total >= _DC, total - _DC)

    def rule(self) -> str:
        dice = {0: "1d20", 1: "the higher of two d20", -1: "the lower of two d20"}[self.advantage]
        naturals = "a natural 20 regains 1 hit point, and a natural 1 is two failures"
        return f"{listed(dice, self.arguments)}; a success on {_DC} or more; {naturals}"

    def needed(self) -> str:
        return f">={_DC}"
