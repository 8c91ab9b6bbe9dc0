"""Works out what changes do to a board, or what undoes an entry of the log. A refusal leaves the board as it was."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rolls import dice
from rolls.core.errors import Conflict, OverLimit, Refusal
from rolls.core.limits import MAX_TOTAL
from rolls.core.text import shorten
from rolls.models import person_named
from rolls.trackers.board import DETAILS, Board, State, Turn, unknown
from rolls.trackers.changes import EVERYONE, MAX_CHANGES, Change, example

MAX_TRACKERS = 500
MAX_CLOCK_SEGMENTS = 12

_MAKES_A_TRACKER = ("set", "min", "max", "note", "initiative")


class Step(NamedTuple):
    """What happened to one tracker. `before` is None if it was made, and `after` if it was removed."""

    before: State | None
    after: State | None
    excess: int = 0  # how far the value would have gone past a bound: below 0 for the lower one
    results: Sequence[dice.RollData] = ()
    sources: Sequence[Mapping[str, Any]] = ()

    @property
    def tracker(self) -> State:
        tracker = self.after or self.before
        assert tracker is not None
        return tracker

    @property
    def touches_a_secret(self) -> bool:
        return any(state.secret for state in (self.before, self.after) if state)


class Outcome(NamedTuple):
    board: Board
    steps: list[Step]


def rolls_in(changes: Sequence[Change]) -> list[dice.ParsedRoll]:
    return [amount for change in changes for amount in change.given.values() if isinstance(amount, dice.ParsedRoll)]


def apply(
    board: Board,
    changes: Sequence[Change],
    next_turn: bool,
    number: int,
    results: Iterator[dice.RollData] | None,
    skip_to: str = "",
) -> Outcome:
    """`number` is that of the log's entry. With no `results`, every roll counts as 0, which tries the changes out."""
    trackers, placed = dict(board.trackers), set()
    steps: list[Step] = []
    for index, change in enumerate(changes):
        if change.name == EVERYONE:
            new_steps = [Step(it, it._replace(initiative=None)) for it in Board(trackers).order]
        else:
            serial = number * MAX_CHANGES + index  # for a tracker that this change makes
            new_steps = [_step(trackers, change, serial, results)._replace(sources=change.sources)]
        for step in new_steps:
            _take(trackers, step)
            if "initiative" in change.given:
                placed.add(step.tracker.serial)
        steps += new_steps
    _require_room(trackers)
    begins = any("add" in change.given for change in changes)
    next_turn = next_turn or bool(skip_to)
    changed = board.changed_to(trackers, next_turn=next_turn, begins=begins, placed=placed)
    if not changes and not next_turn:
        raise Conflict("Nothing changed, since nobody took any damage.")
    if not board.order and not changed.order and (next_turn or not steps):
        raise Conflict("There is no fight.", f"Start one with changes such as {example('Mira', initiative='1d20+2')}.")
    return Outcome(_skipped_to(changed, skip_to) if skip_to else changed, steps)


def entry_that_made(tracker: State) -> int:
    return tracker.serial // MAX_CHANGES


def _skipped_to(board: Board, name: str) -> Board:
    """The board after any further turns that come before this combatant's."""
    combatant, acting = board.trackers.get(person_named(name)), board.acting
    if combatant is None:
        raise unknown(name, board.order)
    if combatant.initiative is None or acting is None:
        raise Conflict(f"{shorten(combatant.name)!r} is not in the fight.", "Give them an initiative.")
    wraps = combatant.place < acting.place
    return Board(board.trackers, Turn(board.round + 1 if wraps else board.round, combatant.serial))


def _take(trackers: dict[str, State], step: Step) -> None:
    key = person_named(step.tracker.name)
    if step.after:
        trackers[key] = step.after
    else:
        del trackers[key]


def _require_room(trackers: Mapping[str, State]) -> None:
    if len(trackers) > MAX_TRACKERS:
        raise OverLimit(
            f"A campaign may have {MAX_TRACKERS} trackers, and this would make {len(trackers)}.",
            f"Remove those that are done with, as in {example(next(iter(trackers.values())).name, remove=True)}.",
        )


def _step(trackers: Mapping[str, State], change: Change, serial: int, results: Iterator[dice.RollData] | None) -> Step:
    before = trackers.get(change.key)
    makes_one = any(change.given.get(field) is not None for field in _MAKES_A_TRACKER)
    if before is None and (change.remove or "add" in change.given or not makes_one):
        advice = "" if change.remove else f"To make it, send {example(change.name, set=10, max=10)}."
        raise unknown(change.name, trackers.values(), advice)
    given, rolled = dict(change.given), []
    for field, amount in change.given.items():
        if isinstance(amount, dice.ParsedRoll):
            if results is not None:
                rolled.append(next(results))
            given[field] = rolled[-1]["total"] if rolled else 0
    if change.remove:
        return Step(before, None, results=rolled)
    tracker = _with_details(before or State(serial, change.name), given)
    value = (tracker.value or 0) + given["add"] if "add" in given else given.get("set", tracker.value)
    if value is None and tracker.max is None:
        return Step(before, tracker._replace(value=None), results=rolled)
    after = tracker.holding(value or 0)
    if abs(after.value or 0) > MAX_TOTAL:
        raise OverLimit(f"{shorten(after.name)!r} would pass {MAX_TOTAL:,}.", "Give it a 'max' and a 'min'.")
    if "clock" not in given and (before is None or before.max is None):
        after = after._replace(clock=_starts_like_a_clock(after))
    return Step(before, after, 0 if value is None else value - after.value, rolled)


def _with_details(tracker: State, given: Mapping[str, Any]) -> State:
    details = {field: given[field] for field in DETAILS if field in given}
    if given.get("max") is not None and tracker.min is None:
        details.setdefault("min", 0)
    if "note" in details:
        details["note"] = " ".join(details["note"].split())
    tracker = tracker._replace(**details)
    if _bounds_cross(tracker):
        raise Refusal(
            f"The min of {shorten(tracker.name)!r}, {tracker.min}, would be above its max, {tracker.max}.",
            f"Send both, as in {example(tracker.name, min=-6, max=10)}.",
        )
    return tracker


def _bounds_cross(tracker: State) -> bool:
    return tracker.min is not None and tracker.max is not None and tracker.min > tracker.max


def _starts_like_a_clock(tracker: State) -> bool:
    """A clock is small and fills up, where hit points and slots start full."""
    size = tracker.max or 0
    return tracker.min == 0 and 1 < size <= MAX_CLOCK_SEGMENTS and 2 * (tracker.value or 0) <= size


def undo(board: Board, data: Mapping[str, Any]) -> Outcome:
    """Takes back what an entry did, and leaves alone whatever later entries did."""
    trackers, steps = dict(board.trackers), []
    for record in reversed(data["changes"]):
        if step := _step_back(trackers, record):
            _take(trackers, step)
            steps.append(step)
    _require_room(trackers)
    changed = board.changed_to(trackers)
    if "turns" in data:
        earlier, later = (Turn(*turn) if turn else None for turn in data["turns"])
        if later == board.turn and (restored := Board(trackers, earlier)).acting:
            changed = restored
    if not steps and changed.turn == board.turn:
        raise Conflict("Nothing of this entry is left to undo.", "Later entries have replaced what it did.")
    return Outcome(changed, steps)


def _step_back(trackers: Mapping[str, State], record: Mapping[str, Any]) -> Step | None:
    before, after = (
        State(record["serial"], record["name"], **record[side]) if side in record else None
        for side in ("before", "after")
    )
    now = trackers.get(person_named(record["name"]))
    if after is None:
        if now:
            raise Conflict(
                f"There is another {shorten(now.name)!r} by now.", "Remove it first, to bring this one back."
            )
        return Step(None, before)
    if now is None or now.serial != after.serial:
        return None
    if before is None:
        return Step(now, None)
    untouched = (field for field in DETAILS if getattr(now, field) == getattr(after, field))
    restored = now._replace(**{field: getattr(before, field) for field in untouched})
    if _bounds_cross(restored):
        restored = restored._replace(min=now.min, max=now.max)
    if now.value is None or (now.value == after.value and before.value is None and restored.max is None):
        return Step(now, restored) if restored != now else None
    value = now.value - ((after.value or 0) - (before.value or 0))
    restored = restored.holding(max(-MAX_TOTAL, min(value, MAX_TOTAL)))
    return Step(now, restored, value - (restored.value or 0)) if restored != now else None
