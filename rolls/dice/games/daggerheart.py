from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import CountingGame, Verdict, decided, listed
from rolls.dice.games.blanks import ADVANTAGE, MODIFIER, target
from rolls.dice.games.pools import D12, Pool, added_dice, signed_notation


class Daggerheart(CountingGame):
    """An action or reaction roll, as in the Daggerheart SRD (2025). It counts the sum, and Hope's lead over Fear."""

    name = "daggerheart"
    title = "Daggerheart"
    example = "daggerheart(+1) vs 15"
    blanks = (MODIFIER, target("Difficulty"), ADVANTAGE)
    other_names = "dh|duality(?:[ _]?dice)?|dagger[ _]heart"
    habits: ClassVar = {
        r"2d12 *([-+] *[0-9]+)? *(?:with +)?(?:hope\W*(?:and|or)?\W*fear|hope|duality)": r"daggerheart(\1)",
        r"(?:2d12|1?d12 *\[?hope).*(?:hope|fear).*": "",
    }
    has_modifier = True
    enough = (None, 1)

    def __init__(self, given: Arguments) -> None:
        self.modifier, dice = given.modifier_with_dice(D12.size)
        self.advantage, self.is_reaction = given.advantage(), bool(given.word("reaction"))
        self.target = given.target("a Difficulty")
        bonus = added_dice(dice, "bonus")
        self.bonuses = f"{self.modifier:+}{signed_notation(bonus)}"
        self.arguments = listed(self.bonuses, "reaction" if self.is_reaction else None)
        self.pools = [Pool(1, D12, kind="hope", sign=1), Pool(1, D12, kind="fear", sign=1), *bonus]
        if self.advantage:
            self.pools += added_dice([(self.advantage, 6)], "advantage" if self.advantage > 0 else "disadvantage")

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        return pool.sign * face, {"hope": face, "fear": -face}.get(pool.kind, 0)

    def decide(self, *counts: int) -> Verdict:
        dice, lead = counts
        total = dice + self.modifier
        mood = "" if self.is_reaction else " with Hope" if lead > 0 else " with Fear"
        if self.target is None:
            return Verdict(total, "critical success" if lead == 0 else mood.strip() or "no critical")
        margin = total - self.target
        if lead == 0:
            return decided(total, "critical success", True, margin)
        return Verdict(total, ("success" if margin >= 0 else "failure") + mood, margin >= 0, margin)

    def rule(self) -> str:
        advantage = {0: None, 1: "plus a d6 for advantage", -1: "less a d6 for disadvantage"}[self.advantage]
        against = None if self.target is None else f"against Difficulty {self.target}"
        dice = listed("a Hope d12 and a Fear d12", self.bonuses, advantage, against)
        mood = "a reaction gives no Hope or Fear" if self.is_reaction else "the higher die gives Hope or Fear"
        return f"{dice}; {mood}, and doubles are a critical success"
