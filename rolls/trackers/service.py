"""The operations on trackers, and their answers."""

from typing import Annotated

from pydantic import BaseModel, Field

from rolls.campaigns.access import Caller, Power
from rolls.core.text import shorten
from rolls.models import person_named
from rolls.operations.arguments import Arguments, ListFromText, Position, ShortText
from rolls.operations.operation import Answer, Effect, operation
from rolls.operations.stages import Stage
from rolls.trackers import changes, records, store
from rolls.trackers.board import Board, State, unknown
from rolls.trackers.changes import ChangeArguments, OneOrMore
from rolls.trackers.commits import Changing, Undoing
from rolls.trackers.plans import Plan
from rolls.trackers.steps import Step

_HOW_TO_FIGHT = (
    "Label attacks 'Orc at Mira'. After several turns, one call does the rest: "
    f'{{"changes": [{changes.HIT_TARGETS}, …], "skip_to": "Mira"}}.'
)


class TrackerData(BaseModel):
    name: str
    value: int | None = None
    max: int | None = None
    min: int | None = Field(None, description="Left out where it is the usual 0 below a max")
    note: str | None = None
    initiative: int | float | None = None
    secret: bool = False
    stopped_at: str | None = Field(None, description="The bound that stopped this change: min or max")
    removed: bool = False


class Tracked(Answer):
    number: int | None = Field(None, description="Of the log's entry, if anything was changed")
    trackers: list[TrackerData]
    rolled: list[str] | None = None
    order: list[str] | None = None
    turn: str | None = None
    turn_state: str | None = Field(None, description="The value and note of the one whose turn it is")
    round: int | None = None
    text_lines: list[str] = Field(exclude=True)

    def as_text(self) -> str:
        return "\n".join(self.text_lines) or "No trackers."


def _data(tracker: State, excess: int = 0) -> TrackerData:
    details = tracker.details()
    if tracker.min == 0 and tracker.max is not None:
        del details["min"]
    if excess:
        details["stopped_at"] = "max" if excess > 0 else "min"
    return TrackerData(name=tracker.name, **details)


def _answer(board: Board, trackers: list[TrackerData], lines: list[str], **fields: object) -> Tracked:
    if board.order:
        fields |= {"order": [it.name for it in board.order], "round": board.round}
    if acting := board.acting:
        fields |= {"turn": acting.name, "turn_state": _state_in_a_fight(acting) or None}
    return Tracked.model_validate({"trackers": trackers, "text_lines": lines, **fields})


def _state_in_a_fight(tracker: State) -> str:
    return records.state_words(tracker._replace(initiative=None).details())


def _named(name: str, state: str) -> str:
    return f"{name} ({state})" if state else name


def _turn_line(board: Board) -> str:
    if not (acting := board.acting):
        return f"Round {board.round}."
    following = board.following(acting).name
    return f"Round {board.round}, turn: {_named(acting.name, _state_in_a_fight(acting))}. Next: {following}."


def read(caller: Caller) -> Tracked:
    """All the trackers that the caller may see."""
    board = store.seen_by(caller)
    others = [it for it in board.trackers.values() if it.initiative is None]
    lines = [
        f"{heading}: {'; '.join(_named(it.name, records.state_words(it.details())) for it in trackers)}"
        for heading, trackers in (("Order", board.order), ("Trackers", others))
        if trackers
    ]
    if board.order:
        lines.insert(0, _turn_line(board))
    return _answer(board, [_data(it) for it in (*board.order, *others)], lines)


def _changed(done: Plan) -> Tracked:
    data, board = done.roll.data, done.after
    rolled = [f"{it['label']}: {shorten(it['breakdown'], 80)} = {it['total']}" for it in data.get("results", ())]
    told = records.worth_telling(data["changes"], data.get("turn"))
    lines = [f"{change['name']}: {records.change_words(change)}{_warning(change)}" for change in told]
    if rolled:
        lines.append(f"Rolled {'; '.join(rolled)}")
    if board.order and [it.serial for it in board.order] != [it.serial for it in done.before.order]:
        lines.append(_order_line(board, done.steps))
    if fallen := _fallen(done):
        how_low = "0" if all(it.value == 0 for it in fallen) else "0 or less"
        lines.append(f"At {how_low}, and in the order until removed: {', '.join(it.name for it in fallen)}.")
    if "turn" in data or (board.order and not lines):
        lines.append(_turn_line(board) if board.order else f"{records.FIGHT_IS_OVER}.")
    if board.order and not done.before.order:
        lines.append(_HOW_TO_FIGHT)
    lines[0] = f"#{done.roll.number} {lines[0]}"
    return _answer(board, _as_left(done.steps), lines, number=done.roll.number, rolled=rolled or None)


def _order_line(board: Board, steps: list[Step]) -> str:
    placed = any(map(_changes_initiative, steps))
    has_tie = len({it.initiative for it in board.order}) < len(board.order)
    ties = " (ties go to the tracker made first)" if placed and has_tie else ""
    return f"Order: {', '.join(it.name for it in board.order)}{ties}"


def _changes_initiative(step: Step) -> bool:
    before = step.before.initiative if step.before else None
    return step.after is not None and step.after.initiative != before


def _fallen(done: Plan) -> list[State]:
    """The combatants whom this call brought to 0 or less."""
    had_some = {it.serial for it in done.before.trackers.values() if (it.value or 0) > 0}
    return [it for it in done.after.order if it.value is not None and it.value <= 0 and it.serial in had_some]


def _as_left(steps: list[Step]) -> list[TrackerData]:
    """Each tracker once, as the call left it."""
    last = {person_named(step.tracker.name): step for step in steps}
    stopped = {(step.tracker.serial, step.tracker.value): step.excess for step in steps if step.excess}
    return [
        _data(after, stopped.get((after.serial, after.value), 0))
        if (after := step.after)
        else TrackerData(name=step.tracker.name, removed=True)
        for step in last.values()
    ]


def _warning(change: records.Record) -> str:
    """A change that makes a tracker secret says so already."""
    return " (secret)" if "secret" in change.get("before", ()) and "secret" in change else ""


def _commit(
    caller: Caller, args: Arguments, asked: list[ChangeArguments], next_turn: bool = False, skip_to: str = ""
) -> Stage[Tracked]:
    caller.require(Power.RUN_GAME)
    parsed = changes.parse(caller, asked)
    return Changing(caller, parsed, args.stream(), next_turn=next_turn, skip_to=skip_to).run(_changed)


class TrackArguments(Arguments):
    changes: Annotated[list[ChangeArguments], OneOrMore, ListFromText] = []
    next_turn: bool = Field(False, description="After the changes")
    skip_to: ShortText = Field("", description="Pass turns until this name's")

    @property
    def only_reads(self) -> bool:
        return not (self.changes or self.next_turn or self.skip_to)

    @property
    def needs_a_query(self) -> bool:
        return self.only_reads or changes.use_saved_rolls(self.changes)


@operation(Power.READ_LOG, Effect.LOGS)
def track(caller: Caller, args: TrackArguments) -> Stage[Tracked]:
    """Keep hit points, clocks, slots, conditions and turn order, shown live to players. Make one with set and max;
    initiative starts a fight. All changes or none. No arguments reads all."""
    return read(caller) if args.only_reads else _commit(caller, args, args.changes, args.next_turn, args.skip_to)


@operation(Power.READ_LOG)
def list_trackers(caller: Caller, args: Arguments) -> Tracked:
    """List the trackers, and in a fight the order, the turn and the round."""
    return read(caller)


@operation(Power.RUN_GAME, Effect.LOGS)
def change_trackers(caller: Caller, args: TrackArguments) -> Stage[Tracked]:
    """Make, change or remove trackers, or pass the turn, as one entry in the log."""
    return track.function(caller, args)


class TrackerName(Arguments):
    name: ShortText


@operation(Power.READ_LOG)
def get_tracker(caller: Caller, args: TrackerName) -> TrackerData:
    """Read one tracker."""
    trackers = store.seen_by(caller).trackers
    if tracker := trackers.get(person_named(args.name)):
        return _data(tracker)
    raise unknown(args.name, trackers.values())


@operation(Power.RUN_GAME, Effect.LOGS)
def change_tracker(caller: Caller, args: ChangeArguments) -> Stage[Tracked]:
    """Make or change one tracker."""
    return _commit(caller, args, [args])


@operation(Power.RUN_GAME, Effect.LOGS)
def remove_tracker(caller: Caller, args: TrackerName) -> Stage[Tracked]:
    """Remove a tracker. Undoing the log's entry brings it back."""
    return _commit(caller, args, [ChangeArguments(name=args.name, remove=True)])


class EntryNumber(Arguments):
    number: Position


@operation(Power.RUN_GAME, Effect.LOGS)
def undo_change(caller: Caller, args: EntryNumber) -> Stage[Tracked]:
    """Take back one entry's changes of trackers, once. Later changes stand."""
    return Undoing(caller, args.number).run(_changed)
