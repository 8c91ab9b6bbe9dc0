"""A call's use of chance: every number that it takes from the stream is written down here."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from rolls.core import budget
from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_DRAWS, MAX_RESULT_LENGTH
from rolls.core.randomness import Stream
from rolls.dice import DiceBudget, ParsedRoll, roll_total

_MAX_UNRESOLVED = 10 * MAX_RESULT_LENGTH

StepKind = Literal["row", "reroll", "roll", "pick", "count", "test"]


class StepData(TypedDict):
    """One use of chance: dice (`notation`), or a pick of one number from 1 to `size`."""

    depth: int
    table: str
    kind: StepKind
    notation: NotRequired[str]
    size: NotRequired[int]
    result: int
    total: NotRequired[int]  # what a dice table was read at, where that is not `result`
    row: NotRequired[int]
    rows: NotRequired[list[int]]  # when several came up together
    met_secret: NotRequired[bool]  # the step would give away a row that was drawn in secret


class Trail:
    def __init__(self, stream: Stream) -> None:
        self.steps: list[StepData] = []
        self.budget = budget.current()
        self._stream = stream
        self._dice = DiceBudget()
        self._draws = 0
        self._unresolved = 0

    def roll(self, roll: ParsedRoll, kind: StepKind, table: str, depth: int) -> StepData:
        self.count_unresolved(roll.notation)
        dice_before = self._dice.dice + self._dice.rerolls
        result = roll_total(roll, self._stream, self._dice)
        self.budget.spend(10 + len(roll.notation) + self._dice.dice + self._dice.rerolls - dice_before)
        self.steps.append({"depth": depth, "table": table, "kind": kind, "notation": roll.notation, "result": result})
        return self.steps[-1]

    def pick(self, size: int, kind: StepKind, table: str, depth: int) -> StepData:
        result = self._stream.below(size) + 1
        self.steps.append({"depth": depth, "table": table, "kind": kind, "size": size, "result": result})
        return self.steps[-1]

    def count_draws(self, amount: int) -> None:
        self.budget.spend(10 * amount)
        self._draws += amount
        if self._draws > MAX_DRAWS:
            raise OverLimit(f"A call may make {MAX_DRAWS:,} draws, references and picks included.", "Ask for fewer.")

    def count_unresolved(self, text: str) -> None:
        """Notation and unresolved entries are stored with the result, and can be far longer than it."""
        self.budget.prepare(len(text) // 20)
        self._unresolved += len(text)
        if self._unresolved > _MAX_UNRESOLVED:
            raise OverLimit(
                f"The entries and rolls drawn pass {_MAX_UNRESOLVED:,} characters as written.", "Ask for fewer."
            )
