from collections.abc import Sequence

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import CountingGame, Verdict, decided, listed, signed
from rolls.dice.games.blanks import Blank
from rolls.dice.games.pools import Pool
from rolls.dice.tree import D20

_BEST_QUALITY = 6


class DasSchwarzeAuge(CountingGame):
    """A skill check, as in Das Schwarze Auge (The Dark Eye), 5th edition. Its total is the skill points left."""

    name = "dsa"
    title = "Das Schwarze Auge 5"
    example = "dsa(13,12,14, 7): three attributes, the skill, then any modifier"
    blanks = (
        *(Blank(f"Attribute {number}", "12") for number in (1, 2, 3)),
        Blank("Skill", "5"),
        Blank("Modifier", "", "+{}"),
    )
    other_names = "dsa5|tde|(?:the[ _]?)?dark[ _]?eye|(?:das[ _]?)?schwarze[ _]?auge"
    enough = (None, 2, 2)

    def __init__(self, given: Arguments) -> None:
        attributes = [given.number("an attribute", 1, 99) for _ in range(3)]
        self.skill = given.number("the skill", 0, 99, "skill|fw")
        ease = given.number("a modifier", -99, 99, "mod|modifier", default=0)
        self.attributes = [attribute + ease for attribute in attributes]
        if min(self.attributes) < 1:
            raise BadArguments("cannot be attempted, as the modifier takes an attribute below 1")
        self.arguments = listed(",".join(map(str, attributes)), self.skill, signed(ease))
        self.pools = [_attribute_die(attribute) for attribute in self.attributes]

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        attribute = self.attributes[self.pools.index(pool)]
        return max(0, face - attribute), face == 1, face == 20

    def decide(self, *counts: int) -> Verdict:
        excess, ones, twenties = counts
        left = self.skill - excess
        if twenties > 1:
            return decided(left, "botch", False, left)
        if left < 0 and ones < 2:
            return Verdict(left, "failure", False, left)
        quality = max(1, min((left + 2) // 3, _BEST_QUALITY))
        return decided(left, f"{'critical success' if ones > 1 else 'success'}, quality level {quality}", True, left)

    def rule(self) -> str:
        attributes = ", ".join(map(str, self.attributes))
        against = f"3W20 against {attributes}, paying any excess from {self.skill} skill points"
        return f"{against}; the points left give the quality level; two 1s are a critical success and two 20s a botch"

    def bounds(self) -> tuple[float, float]:
        return self.judge([20], [20], [20]).total, self.skill


def _attribute_die(attribute: int) -> Pool:
    return Pool(1, D20, kind="attribute", counts_as=dict.fromkeys(D20.faces[:attribute], "success"))
