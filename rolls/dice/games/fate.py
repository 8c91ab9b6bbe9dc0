from collections.abc import Sequence

from rolls.dice.games.arguments import Arguments
from rolls.dice.games.base import Game, Verdict, some
from rolls.dice.games.blanks import Blank, target
from rolls.dice.games.pools import Pool
from rolls.dice.tree import FUDGE_DIE

_RUNGS = "Horrifying Catastrophic Terrible Poor Mediocre Average Fair Good Great Superb Fantastic Epic Legendary"
_LADDER = dict(enumerate(_RUNGS.split(), -4))
_STYLE = 3  # the shifts that make a success one with style


class Fate(Game):
    """An action, as in Fate Core and Fate Condensed. Its margin is its shifts.

    A tie gets what was wanted at a minor cost, or a boost, so it counts as a success.
    """

    name = "fate"
    title = "Fate"
    example = "fate(+2) vs 3"
    blanks = (Blank("Skill", "0", "+{}"), target("Opposition"))
    other_names = "fate[ _]?(?:core|condensed|accelerated)|fae|fudge"
    contest_measure = "the higher total"
    has_modifier = True

    def __init__(self, given: Arguments) -> None:
        self.modifier, self.target = given.modifier(), given.target("the opposition")
        self.arguments = f"{self.modifier:+}"
        self.pools = [Pool(4, FUDGE_DIE, kind="fate")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        total = sum(pools[0]) + self.modifier
        if self.target is None:
            return Verdict(total, f"{_LADDER.get(total, 'Off the ladder')} ({total:+})")
        shifts = total - self.target
        level = "success with style" if shifts >= _STYLE else "success" if shifts > 0 else "failure"
        return Verdict(total, f"{level}, by {some(abs(shifts), 'shift')}" if shifts else "tie", shifts >= 0, shifts)

    def contest_outcome(self, margin: int) -> str:
        outcome = super().contest_outcome(margin)
        return f"{outcome} with style" if margin >= _STYLE else outcome

    def rule(self) -> str:
        if self.target is None:
            return f"4dF{self.modifier:+}, read on the ladder"
        levels = f"equal is a tie, more is a success, and {_STYLE} shifts more is a success with style"
        return f"4dF{self.modifier:+} against {self.target}; {levels}"
