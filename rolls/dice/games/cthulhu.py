from collections.abc import Sequence
from copy import copy
from typing import ClassVar, Self

from rolls.dice.games.arguments import MAX_RATING, Arguments, BadArguments
from rolls.dice.games.base import Game, Push, Verdict, all_places, decided, listed, signed, some
from rolls.dice.games.blanks import Blank, one_of
from rolls.dice.games.pools import D100, Pool
from rolls.dice.results import RollData
from rolls.dice.tree import Die

_TENS = Die("{0,10,20,30,40,50,60,70,80,90}", tuple(range(0, 100, 10)), 10)
_UNITS = Die("{0..9}", range(10), 10)
_DIVISORS = {"regular": 1, "hard": 2, "extreme": 5}
_EXTRA_DICE = {"": "None", "+1": "Bonus die", "+2": "2 bonus dice", "-1": "Penalty die", "-2": "2 penalty dice"}
_LEVELS = {"regular": 1, "hard": 2, "extreme": 3, "critical": 4}


def fumbles_from(needed: int) -> int:
    return 96 if needed < 50 else 100


class CallOfCthulhu(Game):
    """A skill roll, as in Call of Cthulhu, 7th edition. `adv` and `dis` stand for a bonus and a penalty die."""

    name = "coc"
    title = "Call of Cthulhu 7e"
    example = "coc(55), coc(55, hard), or coc(55, +1) with a bonus die"
    blanks = (
        Blank("Skill", "50"),
        Blank("Bonus or penalty", choices=_EXTRA_DICE),
        one_of("Difficulty", "hard", "extreme", empty="Regular"),
    )
    other_names = "(?:call[ _]?of[ _]?)?cthulh?u(?:7e?)?|coc7e?"
    habits: ClassVar = {r"1?d(?:100|%).*\b(?:bonus|penalty) di(?:c?e).*": ""}
    contest_measure = "the better level of success"
    luck = 0  # points spent after the roll
    roll_under: int

    def __init__(self, given: Arguments) -> None:
        self.skill = given.number("a skill", 0, MAX_RATING, "skill")
        self.bonus = given.number("bonus or penalty dice", -2, 2, default=0) + given.advantage()
        self.bonus += given.times("bonus dice", "bonus", 2) - given.times("penalty dice", "penalty", 2)
        if abs(self.bonus) > 2:
            raise BadArguments("takes at most two bonus or penalty dice")
        self.difficulty = given.word(*_DIVISORS) or "regular"
        self.pushed = bool(given.word("pushed"))
        self.roll_under = self.skill // _DIVISORS[self.difficulty]
        self.arguments = listed(
            self.skill,
            signed(self.bonus),
            None if self.difficulty == "regular" else self.difficulty,
            "pushed" if self.pushed else None,
        )
        self.pools = [Pool(1, D100, kind="percentile")]
        if self.bonus:
            self.pools = [Pool(1 + abs(self.bonus), _TENS, kind="tens"), Pool(1, _UNITS, kind="units")]

    def judge(self, *pools: Sequence[int]) -> Verdict:
        natural = self._natural(*pools)
        if natural >= fumbles_from(self.roll_under):
            return self._verdict(natural, "fumble", False)
        if natural == 1:
            return self._verdict(natural, "critical success", True)
        total = max(natural - self.luck, 1)
        if total > self.roll_under:
            return self._verdict(total, "failure", False)
        level = "extreme" if total <= self.skill // 5 else "hard" if total <= self.skill // 2 else "regular"
        return self._verdict(total, f"{level} success", True)

    def counts_as(self, pool: Pool, value: int, *pools: Sequence[int]) -> str | None:
        return "unused" if pool.kind == "tens" and value != self._natural(*pools) % 100 // 10 * 10 else None

    def strength(self, verdict: Verdict) -> int:
        return _LEVELS.get(verdict.outcome.partition(" ")[0], 0)

    def rule(self) -> str:
        dice = "d100"
        if self.bonus:
            kind = "bonus" if self.bonus > 0 else "penalty"
            dice += f" with {some(abs(self.bonus), f'{kind} die', f'{kind} dice')}"
        levels = f"regular success on {self.skill} or less, hard on {self.skill // 2}, extreme on {self.skill // 5}"
        if self.difficulty != "regular":
            levels = f"the task is {self.difficulty}, so success on {self.roll_under} or less"
        return f"{dice}; {levels}, critical on 1, and a fumble from {fumbles_from(self.roll_under)}"

    def bounds(self) -> tuple[float, float]:
        return 1, 100

    def breakdown(self, thrown: Sequence[tuple[Pool, str]], modifier: str) -> str:
        dice = ", ".join(f"{pool.kind}:{text.partition(':')[2]}" for pool, text in thrown)
        return (dice if self.bonus else thrown[0][1]) + (f" - {self.luck} Luck" if self.luck else "")

    def with_bonus(self, bonus: int) -> Self:
        """Luck lowers a roll. It cannot undo a fumble or buy a critical."""
        if bonus > 0:
            raise BadArguments(f"is rolled under the skill, so Luck is taken off the roll: add -{bonus}")
        game = copy(self)
        game.luck -= bonus
        return game

    def total_with(self, total: int, bonus: int) -> int:
        return total if total >= fumbles_from(self.roll_under) else super().total_with(total, bonus)

    def push(self, first: RollData) -> Push:
        return Push(self.as_pushed(first), all_places(self.pools))

    def may_push(self, first: RollData) -> bool:
        return first.get("outcome") == "failure"

    def _natural(self, *pools: Sequence[int]) -> int:
        # 00 with 0 is 100, so the tens die is chosen by the whole result.
        results = [(tens + pools[1][0]) or 100 for tens in pools[0]] if self.bonus else pools[0]
        return min(results) if self.bonus > 0 else max(results)

    def _verdict(self, total: int, outcome: str, success: bool) -> Verdict:
        if self.pushed:
            outcome += " on a pushed roll" if success else " on a pushed roll, with dire consequences"
        return decided(total, outcome, success, self.roll_under - total)
