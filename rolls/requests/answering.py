"""Answering a request: by a roll, or with the total of physical dice."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from pydantic import Field

from rolls import dice
from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Conflict, Refusal
from rolls.core.text import shorten
from rolls.log.entries import present
from rolls.log.ledger import Ledger
from rolls.log.snapshots import Factor
from rolls.models import Roll, person_named
from rolls.operations.arguments import ShortText, Whole
from rolls.operations.lookups import LockedLookup, Lookup
from rolls.operations.operation import Effect, operation
from rolls.operations.receipts import RollingArguments, Throw
from rolls.operations.stages import Commit, Prepare, Stage
from rolls.requests import additions
from rolls.requests.models import AskedPerson
from rolls.requests.service import RequestNumber, state_of
from rolls.requests.statements import Answerer, Asked, find_asked
from rolls.requests.states import GivenAnswer, Status, answer_fields


class AnswerArguments(RequestNumber):
    who: ShortText
    total: Whole | None = Field(None, description="Of physical dice")
    bonus: ShortText = Field("", description="E.g. '+1d4'")
    advantage: ShortText = Field("", description="adv or dis")

    @property
    def needs_a_query(self) -> bool:
        return False


class Answered(GivenAnswer):
    request: int


@operation(Power.ANSWER, Effect.LOGS)
def answer_request(caller: Caller, args: AnswerArguments) -> Stage[Answered]:
    """Make the roll that was asked of a player."""
    answerer = Answerer(caller.campaign_id, args.request, person_named(args.who))
    return Lookup(find_asked, answerer, partial(_prepare, caller, args, answerer))


def _prepare(caller: Caller, args: AnswerArguments, answerer: Answerer, asked: Asked | None) -> Stage[Answered]:
    if asked is None:
        return Prepare(partial(_refuse, caller, args))
    formula, added = additions.apply(asked, args.bonus, args.advantage)
    made: dice.RollData | Throw[dice.Rolled]
    if args.total is None:
        made = Throw(args.stream(), partial(dice.roll_formula, formula))
    else:
        made = _entered(asked, formula, args.total)
    prepared = _PreparedAnswer(caller, args, asked, formula, added, made)
    return Commit(LockedLookup(find_asked, answerer, partial(prepared.commit, prepared.draft())), prepared.answer)


def _entered(asked: Asked, formula: dice.Formula, total: int) -> dice.RollData:
    if len(formula.rolls) > 1:
        raise Refusal("This request is for several rolls, so one total cannot answer it.", "Roll it here instead.")
    try:
        return dice.entered(formula.rolls[0], total)
    except Refusal:
        if not asked.hide_target:
            raise
        # The reason quotes the notation, with its target.
        raise Refusal(f"This roll cannot take {total} as its total.", "Include modifiers, or roll it here.") from None


def _refuse(caller: Caller, args: AnswerArguments) -> NoReturn:
    """Says why the request does not await this person."""
    state = state_of(caller, args.request)
    for answer in state.answers:
        if person_named(answer.who) == person_named(args.who):
            raise Conflict(f"{answer.who} has already answered request {state.request}, with roll #{answer.number}.")
    if state.status is Status.WITHDRAWN:
        raise Conflict(f"Request {state.request} was withdrawn.", "Nothing was rolled.")
    if state.status is Status.LAPSED:
        raise Conflict(f"Request {state.request} lapsed with its game session.", "Nothing was rolled.")
    hint = f"It awaits {', '.join(state.pending)}." if state.pending else "Everyone has answered it."
    raise Refusal(f"Request {state.request} does not ask {shorten(args.who)!r}.", hint)


def _answered_in_this_commit(ledger: Ledger) -> set[int]:
    """The ids of the people whose answers `find_asked` cannot know of. Of two taps that race, only one succeeds."""
    return set()


@dataclass(frozen=True)
class _PreparedAnswer:
    caller: Caller
    args: AnswerArguments
    asked: Asked
    formula: dice.Formula
    added: list[Factor]
    made: dice.RollData | Throw[dice.Rolled]  # a total that was entered, or dice that were rolled here

    def draft(self) -> Roll | None:
        """None if the throw was refused."""
        if not isinstance(self.made, Throw):
            return self._logged().draft(self.caller, Roll.Kind.MANUAL, self._snapshot([self.made]), None)
        if isinstance(rolled := self.made.outcome, Refusal):
            return None
        return self._logged().draft(self.caller, Roll.Kind.DICE, self._snapshot(rolled.results), self.made.stream)

    def commit(self, roll: Roll | None, still_asked: Asked | None, ledger: Ledger) -> Roll | None:
        """None if the person has answered meanwhile, or the request has ended."""
        answered = ledger.companion(_answered_in_this_commit)
        if still_asked is None or self.asked.pk in answered:
            return None
        if roll is None:
            assert isinstance(self.made, Throw)
            self._logged().refuse(self.made, ledger, self.caller, Roll.Kind.DICE, self._snapshot([]))
        ledger.add(roll)  # it refuses a roll that is too large to store, and then the person may try again
        answered.add(self.asked.pk)
        ledger.edit(AskedPerson, self.asked.pk, roll_number=roll.number)
        ledger.mark_play_changed()
        return roll

    def _logged(self) -> RollingArguments:
        return RollingArguments(who=self.asked.who, label=self.asked.label)

    def answer(self, roll: Roll | None) -> Answered | Prepare[Answered]:
        if roll is None:
            return Prepare(partial(_refuse, self.caller, self.args))
        return Answered(**answer_fields(roll.who, roll.number, present(roll, self.caller)), request=self.args.request)

    def _snapshot(self, results: list[dice.RollData]) -> dict[str, Any]:
        data = {"answers": self.args.request, "results": results, **self.asked.saved_rolls}
        if isinstance(self.made, Throw):
            data["notation"] = self.formula.notation
        if self.added:
            data["shaped_by"] = self.added
        if self.asked.hide_target:
            with_labels = "private_saved" not in self.asked.saved_rolls
            data["for_players"] = dice.without_targets(self.formula.rolls, results, with_labels=with_labels)
        return data
