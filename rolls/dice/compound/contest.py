"""One roll against another."""

from dataclasses import dataclass

from rolls.dice.bounds import Bounds, bounds
from rolls.dice.compound.base import Compound, Throw
from rolls.dice.results import RollData, contest_outcome
from rolls.dice.tree import Node
from rolls.dice.wording import notation, words


@dataclass(frozen=True)
class Contest(Compound):
    """Its total and its verdict are the first side's. Games differ on who wins a tie, so a tie has no `success`."""

    ours: Node
    theirs: Node
    their_label: str = ""

    def play(self, throw: Throw, result: RollData) -> None:
        ours, theirs = throw(self.ours, "own"), throw(self.theirs, "against")
        margin = ours.total - theirs.total
        result["total"], result["breakdown"] = ours.total, f"{ours.breakdown} vs {theirs.breakdown}"
        result["against"] = {"notation": notation(self.theirs), "total": theirs.total, "breakdown": theirs.breakdown}
        if self.their_label:
            result["against"]["label"] = self.their_label
        result["outcome"], result["margin"] = contest_outcome(margin), margin
        if margin:
            result["success"] = margin > 0

    def words(self) -> tuple[str, str]:
        (ours, ours_read), (theirs, theirs_read) = words(self.ours), words(self.theirs)
        label = f"{self.their_label}: " if self.their_label else ""
        return f"{ours} vs {label}{theirs}", f"{ours_read} against {label}{theirs_read}; the higher total wins"

    def bounds(self) -> Bounds:
        bounds(self.theirs)  # refuses a total that is too large before any die falls
        return bounds(self.ours)

    def trees(self) -> list[Node]:
        return [self.ours, self.theirs]
