"""Takes a change of trackers through the writer, which stores the board and the log's entry together.

Most calls are so little work that they are planned in the commit, on the board as it then stands. A call that is large,
reads the log or has a long past to hide is planned beforehand, and the commit checks that the plan still holds.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from rolls import dice
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.core.errors import Conflict, Refusal, TryLater
from rolls.core.limits import MAX_NOTATION_LENGTH, MAX_RESULTS
from rolls.core.randomness import Stream
from rolls.log import queries
from rolls.log.ledger import Ledger
from rolls.models import Roll
from rolls.operations.receipts import RollingArguments, Throw
from rolls.operations.stages import Commit, Prepare, R, Stage
from rolls.trackers import citations, past, records, steps, store
from rolls.trackers.board import Board, State
from rolls.trackers.changes import Change
from rolls.trackers.plans import Plan, plan
from rolls.trackers.steps import Outcome

# A call within both limits is planned in about a millisecond.
FEW_STEPS = 25
FEW_DICE = 500
MAX_TRIES = 20  # of a call that other calls keep overtaking


def overtaken() -> TryLater:
    return TryLater("Other calls keep changing what this one depends on.", "Try again in a moment.")


class _Call(ABC):
    def __init__(self, caller: Caller, hiding: past.Hiding | None = None) -> None:
        self.caller = caller
        self._hiding = hiding or past.Hiding()
        self._planned: Plan | None = None
        self._tries = 0

    @property
    @abstractmethod
    def reads_the_log(self) -> bool: ...

    @abstractmethod
    def _plan_beforehand(self, board: Board, number: int) -> Plan | None:
        """Reads what the call needs from the log. None leaves it to the commit to refuse the call."""

    @abstractmethod
    def _is_out_of_date(self, ledger: Ledger) -> bool:
        """Whether something that was read from the log has changed since."""

    @abstractmethod
    def _plan_in_commit(self, board: Board, ledger: Ledger) -> Plan | None:
        """None if the call is better planned beforehand."""

    def run(self, answer: Callable[[Plan], R]) -> Stage[R]:
        return self._prepare_stage(answer) if self.reads_the_log else self._commit_stage(answer)

    def _prepare_stage(self, answer: Callable[[Plan], R]) -> Prepare[R]:
        def prepare() -> Commit[R]:
            self._hiding.hide_gradually(self.caller.campaign_id, self.prepare())
            return self._commit_stage(answer)

        return Prepare(prepare)

    def _commit_stage(self, answer: Callable[[Plan], R]) -> Commit[R]:
        return Commit(self.commit, lambda done: answer(done) if done else self._prepare_stage(answer))

    def prepare(self) -> list[State]:
        """Plans the call outside the commit, and returns the trackers that it would make secret."""
        self._tries += 1
        if self._tries > MAX_TRIES:
            raise overtaken()
        last_number = Campaign.objects.values_list("last_number", flat=True).get(pk=self.caller.campaign_id)
        self._planned = self._plan_beforehand(store.seen_by(self.caller), last_number + 1)
        return self._planned.made_secret if self._planned else []

    def commit(self, ledger: Ledger) -> Plan | None:
        """None if nothing was done, and the call must be prepared."""
        if self._is_out_of_date(ledger):
            return None
        held = ledger.companion(store.OpenBoard)
        planned = self._planned
        if planned is None or not planned.fits(held.board, ledger.next_number):
            planned = self._plan_in_commit(held.board, ledger)
        if planned is None or not self._hiding.hide_the_rest(planned.made_secret, ledger):
            return None
        held.board = planned.after
        ledger.add(planned.roll)
        return planned


class Changing(_Call):
    """A call that makes changes. Its dice fall once, here, however often it is planned."""

    def __init__(
        self,
        caller: Caller,
        changes: Sequence[Change],
        stream: Stream,
        *,
        next_turn: bool = False,
        skip_to: str = "",
        hiding: past.Hiding | None = None,
    ) -> None:
        super().__init__(caller, hiding)
        self._asked, self._next_turn, self._skip_to = changes, next_turn, skip_to
        self._resolved: citations.Resolved | None = None
        self._rolls = steps.rolls_in(changes)
        self._notation = "; ".join(roll.notation for roll in self._rolls)
        formula = dice.Formula(tuple(self._rolls), self._notation, "", {})
        self._throw = Throw(stream, partial(dice.roll_formula, formula))

    @property
    def reads_the_log(self) -> bool:
        return citations.any_in(self._asked)

    def _plan_beforehand(self, board: Board, number: int) -> Plan | None:
        if self.reads_the_log:
            self._resolved = citations.Resolved(self.caller, self._asked, board)
        with suppress(Refusal):
            return self._plan(board, number, self._apply(board, number, None))
        return None

    def _is_out_of_date(self, ledger: Ledger) -> bool:
        return self._resolved is not None and self._resolved.is_out_of_date(ledger)

    def _plan_in_commit(self, board: Board, ledger: Ledger) -> Plan | None:
        # Whatever can be refused without a look at the dice is refused here. Any later refusal is logged as a try.
        without_dice = self._apply(board, ledger.next_number, None)
        if not self._tries and (len(without_dice.steps) > FEW_STEPS or self._dice_thrown() > FEW_DICE):
            return None
        planned = Throw(self._throw.stream, lambda _: self._plan(board, ledger.next_number, without_dice))
        if isinstance(planned.outcome, Refusal):
            logged = RollingArguments(secret=any(step.touches_a_secret for step in without_dice.steps))
            logged.refuse(planned, ledger, self.caller, Roll.Kind.TRACK, {"notation": self._notation, "results": []})
        return planned.outcome

    def _dice_thrown(self) -> int:
        rolled = self._throw.outcome
        return 0 if isinstance(rolled, Refusal) else sum(len(result["rolls"]) for result in rolled.results)

    def _apply(self, board: Board, number: int, results: Iterator[dice.RollData] | None) -> Outcome:
        changes = self._resolved.changes if self._resolved else self._asked
        return steps.apply(board, changes, self._next_turn, number, results, self._skip_to)

    def _plan(self, board: Board, number: int, without_dice: Outcome) -> Plan:
        needed_number = number if any(step.before is None for step in without_dice.steps) else None
        if not self._rolls:
            return plan(self.caller, board, without_dice, {}, number=needed_number)
        if isinstance(self._throw.outcome, Refusal):
            raise self._throw.outcome
        outcome = self._apply(board, number, iter(self._throw.outcome.results))  # they can take a value past its limit
        is_one_batch = len(self._rolls) <= MAX_RESULTS and len(self._notation) <= MAX_NOTATION_LENGTH
        data = {"notation": self._notation} if is_one_batch else {}
        return plan(self.caller, board, outcome, data, stream=self._throw.stream, number=needed_number)


class Undoing(_Call):
    """A call that takes back one entry, and marks that entry as undone."""

    reads_the_log = True
    _entry: Roll
    _marked: past.Marked  # as the entry will be stored if no other call comes first

    def __init__(self, caller: Caller, number: int) -> None:
        super().__init__(caller)
        self._number = number

    def _plan_beforehand(self, board: Board, number: int) -> Plan:
        self._entry = entry = queries.get(self.caller, self._number)
        if "changes" not in entry.data:
            raise Refusal(f"#{entry.number} changed no tracker.", "Only a change of trackers can be undone.")
        if "undone_by" in entry.data:
            raise Conflict(f"#{entry.number} has been undone already, by #{entry.data['undone_by']}.")
        planned = self._plan(board)
        self._marked = past.marked(entry, self._undone(planned, number))
        return planned

    def _is_out_of_date(self, ledger: Ledger) -> bool:
        return bool(past.amended_since_read([self._entry]))

    def _plan_in_commit(self, board: Board, ledger: Ledger) -> Plan:
        return self._plan(board)

    def commit(self, ledger: Ledger) -> Plan | None:
        if done := super().commit(ledger):
            data = self._undone(done, done.roll.number)
            if self._marked.roll.data != data:
                self._marked = past.marked(self._entry, data)
            past.store([self._marked], ledger)
        return done

    def _plan(self, board: Board) -> Plan:
        return plan(self.caller, board, steps.undo(board, self._entry.data), {"undoes": self._number})

    def _undone(self, planned: Plan, by: int) -> dict[str, Any]:
        """Undoing can make a tracker secret again, and then this entry is part of the past that is hidden."""
        return records.hide(self._entry.data, {tracker.serial for tracker in planned.made_secret}) | {"undone_by": by}
