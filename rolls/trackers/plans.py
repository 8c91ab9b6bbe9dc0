"""A change of trackers that has been worked out, with its entry for the log. Nothing here touches the database."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rolls.campaigns.access import Caller
from rolls.core.randomness import Stream
from rolls.log.ledger import draft
from rolls.models import Roll
from rolls.trackers import records
from rolls.trackers.board import Board, State
from rolls.trackers.steps import Outcome, Step


class Plan(NamedTuple):
    before: Board
    after: Board
    steps: list[Step]
    roll: Roll
    number: int | None  # the one that the entry must get, if the serials of new trackers were made from it

    @property
    def made_secret(self) -> list[State]:
        return [step.tracker for step in self.steps if step.before and not step.before.secret and step.tracker.secret]

    def fits(self, board: Board, number: int) -> bool:
        return self.before == board and self.number in (None, number)


def plan(
    caller: Caller,
    before: Board,
    outcome: Outcome,
    data: dict[str, Any],
    *,
    stream: Stream | None = None,
    number: int | None = None,
) -> Plan:
    """`data` is what the snapshot holds besides the changes, their dice and the turn."""
    data = data | _step_records(outcome.steps) | _turn_records(before, outcome.board)
    roll = draft(caller, Roll.Kind.TRACK, data, stream, label="", who="", secret=records.is_all_secret(data))
    return Plan(before, outcome.board, outcome.steps, roll, number)


def _step_records(taken: Sequence[Step]) -> dict[str, Any]:
    # A step is secret if its tracker is so after it, or after any later step of the call.
    secret_until = {step.tracker.serial: index for index, step in enumerate(taken) if step.tracker.secret}
    changes, results = [], []
    for index, step in enumerate(taken):
        serial, name = step.tracker.serial, step.tracker.name
        mark = {"secret": True} if index <= secret_until.get(serial, -1) else {}
        states = {side: state.details() for side, state in (("before", step.before), ("after", step.after)) if state}
        extras = _if_any(excess=step.excess, sources=list(step.sources))
        changes.append({"serial": serial, "name": name, **states, **mark, **extras})
        dice_mark = {"secret": True} if step.touches_a_secret else mark
        results += [{**result, "label": name, "serial": serial, **dice_mark} for result in step.results]
    return {"changes": changes} | _if_any(results=results)


def _turn_records(before: Board, after: Board) -> dict[str, Any]:
    was, now = before.acting, after.acting
    data: dict[str, Any] = {}
    if now is None and was:
        data["turn"] = _if_any(secret=all(it.secret for it in before.order))
    elif now and (was is None or (was.serial, before.round) != (now.serial, after.round)):
        data["turn"] = {"round": after.round, "name": now.name, "serial": now.serial} | _if_any(secret=now.secret)
    if "turn" in data:
        data["turns"] = [list(turn or ()) for turn in (before.turn, after.turn)]
    return data


def _if_any(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
