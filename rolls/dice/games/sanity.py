import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from rolls.dice.games.arguments import DICE_SUM, Arguments, BadArguments, dice_sum
from rolls.dice.games.base import Game, Verdict, added_text, decided
from rolls.dice.games.blanks import Blank
from rolls.dice.games.cthulhu import fumbles_from
from rolls.dice.games.pools import D100, Pool, added_dice, signed_notation, sum_bounds
from rolls.dice.results import RollData

_LOSSES = re.compile(rf"(?:loss ?)?({DICE_SUM}) ?/ ?({DICE_SUM})")


class _Loss:
    """One side of a pair such as 1/1d4+1."""

    def __init__(self, text: str) -> None:
        self.points, dice = dice_sum(text)
        self.pools = added_dice(dice, "loss")
        for pool in self.pools:
            pool.decides = False
        least, most = sum_bounds(self.pools)
        if least + self.points < 0 or any(pool.sign < 0 for pool in self.pools):
            raise BadArguments("takes losses that add their dice and are never below 0")
        self.most, self.mean = most + self.points, (least + most) / 2 + self.points

    def __str__(self) -> str:
        points = f"{self.points:+}" if self.points or not self.pools else ""
        return (signed_notation(self.pools) + points).lstrip("+")


class Sanity(Game):
    """A Sanity roll and the loss that follows it, as in Call of Cthulhu, 7th edition."""

    name = "sanity"
    title = "Call of Cthulhu 7e Sanity roll"
    example = "sanity(60, 0/1d6): current Sanity, then the loss on a success and on a failure"
    blanks = (
        Blank("Sanity", "60"),
        Blank("Loss on a success", "0", takes_dice=True),
        Blank("Loss on a failure", "1d6", takes_dice=True, separator="/"),
    )
    other_names = "san|sc"
    habits: ClassVar = {
        rf"(?:coc|sanity|san) *\( *([0-9]+) *(?:\) *|, *(?=[^)]*\)))({DICE_SUM}/{DICE_SUM}) *\)?": r"sanity(\1, \2)",
        rf"(?:sanity|san) *\( *([0-9]+) *, *({DICE_SUM}) *, *({DICE_SUM}) *\)": r"sanity(\1, \2/\3)",
    }
    roll_under: int

    def __init__(self, given: Arguments) -> None:
        self.roll_under = given.number("current Sanity", 1, 99, "san|sanity")
        if not (losses := given.take(_LOSSES)):
            raise BadArguments("takes the loss on a success and on a failure, with / between them")
        self.on_success, self.on_failure = _Loss(losses[1]), _Loss(losses[2])
        self.arguments = f"{self.roll_under}, {self.on_success}/{self.on_failure}"
        self.pools = [Pool(1, D100, kind="percentile")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        (total,) = pools[0]
        outcome = "success" if total <= self.roll_under else "failure"
        if total >= fumbles_from(self.roll_under):
            outcome = "fumble"
        return decided(total, outcome, outcome == "success", self.roll_under - total)

    def further_dice(self, *pools: Sequence[int]) -> list[Pool]:
        verdict = self.judge(*pools)
        return [] if verdict.outcome == "fumble" else self._loss(verdict).pools

    def add_details(self, result: RollData, *pools: Sequence[int]) -> None:
        verdict = self.judge(*pools)
        loss = self._loss(verdict)
        rolled = loss.points + sum(map(sum, pools[1:]))
        result["loss"] = loss.most if verdict.outcome == "fumble" else rolled
        if pools[1:]:
            result["breakdown"] += added_text(loss.points)

    def means(self, verdicts: Mapping[Verdict, float]) -> dict[str, float]:
        losses = {"success": self.on_success.mean, "failure": self.on_failure.mean, "fumble": self.on_failure.most}
        return {"loss": sum(losses[verdict.outcome] * chance for verdict, chance in verdicts.items())}

    def rule(self) -> str:
        losses = f"a loss of {self.on_success} on {self.roll_under} or less, and otherwise {self.on_failure}"
        return f"d100; {losses}; a fumble, from {fumbles_from(self.roll_under)}, loses the full {self.on_failure.most}"

    def breakdown(self, thrown: Sequence[tuple[Pool, str]], modifier: str) -> str:
        roll, *losses = [text for _, text in thrown]
        return f"{roll}, loss {' + '.join(losses)}" if losses else roll

    def _loss(self, verdict: Verdict) -> _Loss:
        return self.on_success if verdict.success else self.on_failure
