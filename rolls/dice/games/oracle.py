import re
from collections.abc import Sequence

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import Game, Verdict
from rolls.dice.games.blanks import one_of
from rolls.dice.games.pools import D100, Pool

_YES_FROM = {"almost certain": 11, "likely": 26, "50/50": 51, "unlikely": 76, "small chance": 91}
_ALSO_CALLED = {
    **dict.fromkeys(("very likely", "certain"), "almost certain"),
    **dict.fromkeys(("", "even", "even odds", "50 50", "fifty fifty"), "50/50"),
    "very unlikely": "small chance",
}
_ANYTHING = re.compile(".*")


class Oracle(Game):
    """A yes or no question, at the odds of Ask the Oracle in the Ironsworn rulebook (2018)."""

    name = "oracle"
    title = "Oracle (Ironsworn 2018 odds)"
    example = "oracle(likely)"
    blanks = (one_of("Odds", *_YES_FROM, default="50/50"),)
    other_names = "ask(?:[ _]?the[ _]?oracle)?|yes[ _/]?(?:or[ _]?)?no"

    def __init__(self, given: Arguments) -> None:
        found = given.take(_ANYTHING)
        likelihood = re.sub("[-_ ]+", " ", found[0]) if found else ""
        self.arguments = _ALSO_CALLED.get(likelihood, likelihood)
        if self.arguments not in _YES_FROM or given.unread:
            raise BadArguments(f"takes one of: {', '.join(_YES_FROM)}")
        self.pools = [Pool(1, D100, kind="oracle")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (total,) = pools[0]
        margin = total - _YES_FROM[self.arguments]
        outcome = "yes" if margin >= 0 else "no"
        if total % 11 == 0 or total == 100:
            outcome += " with a match (an extreme result or a twist)"
        return Verdict(total, outcome, margin >= 0, margin)

    def rule(self) -> str:
        return f"d100; the answer is yes on {_YES_FROM[self.arguments]} or more, and equal digits are a match"
