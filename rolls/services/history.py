"""The log as a resource: rolls to list, read, make and amend."""

from collections.abc import Callable
from hashlib import sha256
from itertools import accumulate
from typing import Annotated

from pydantic import BaseModel, Field

from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Conflict, Refusal
from rolls.core.limits import MAX_RESULTS
from rolls.log import amendments, links, queries
from rolls.log.entries import LogEntry, present
from rolls.log.ledger import Ledger
from rolls.models import MAX_NOTE_LENGTH, Roll
from rolls.operations.arguments import Arguments, CanBeEmptied, Position, ShortText, Text, text, whole
from rolls.operations.operation import Effect, operation
from rolls.operations.stages import Commit
from rolls.services.dice import DiceRollArguments, prepare_roll
from rolls.services.sessions import named_session

LARGE_BYTES_PER_PAGE = 10**6


class ListRollsArguments(Arguments):
    limit: Annotated[int, *whole(1, MAX_RESULTS)] = 50
    cursor: Position | None = None
    query: ShortText | None = None
    game_session: ShortText | None = Field(None, description="Its title or id")
    who: ShortText | None = None
    kind: Roll.Kind | None = None


class RollList(BaseModel):
    results: list[LogEntry]
    next_cursor: str | None = None


@operation(Power.READ_LOG)
def list_rolls(caller: Caller, args: ListRollsArguments) -> RollList:
    """List the log, newest first. A page of very large rolls has fewer than `limit`: follow `next_cursor`."""
    session_id = named_session(caller, args.game_session).pk if args.game_session else None
    wanted = queries.Filter(session_id=session_id, who=args.who, kind=args.kind, text=args.query, before=args.cursor)
    rolls, next_cursor = queries.page(caller, wanted, args.limit)
    sizes = accumulate(roll.brief["size"] if roll.brief and _may_see(caller, roll) else 0 for roll in rolls)
    fitting = max(1, sum(1 for size in sizes if size <= LARGE_BYTES_PER_PAGE))
    if fitting < len(rolls):
        rolls, next_cursor = rolls[:fitting], str(rolls[fitting - 1].number)
    return RollList(results=links.present_all(rolls, caller), next_cursor=next_cursor)


def _may_see(caller: Caller, roll: Roll) -> bool:
    """Where a page ends must tell a player nothing of a secret roll's size."""
    return not roll.secret or caller.may(Power.SEE_SECRETS)


class RollNumber(Arguments):
    number: Position


@operation(Power.READ_LOG)
def get_roll(caller: Caller, args: RollNumber) -> LogEntry:
    """Read one entry of the log."""
    return links.present_all([queries.get(caller, args.number)], caller)[0]


class CreateRollArguments(DiceRollArguments):
    idempotency_key: Text | None = Field(None, description="Sending it again gives the first answer, and no new roll")


@operation(Power.ROLL, Effect.LOGS)
def create_roll(caller: Caller, args: CreateRollArguments) -> Commit[LogEntry]:
    """Roll dice, and get the log's entry."""
    if args.idempotency_key is None:
        return Commit(prepare_roll(caller, args, args.notation), lambda roll: present(roll, caller))
    request_key = sha256(f"{caller.identity}\n{args.idempotency_key}".encode()).hexdigest()
    request = sha256(args.model_dump_json().encode()).hexdigest()
    log: Callable[[Ledger], Roll] | Refusal
    try:
        log = prepare_roll(caller, args, args.notation, request=request)
    except Refusal as refusal:
        log = refusal  # an earlier try may have worked, with a saved roll that has changed since

    def log_once(ledger: Ledger) -> Roll:
        if not (roll := ledger.find_request(request_key)):
            if isinstance(log, Refusal):
                raise log
            roll = log(ledger)
            roll.request_key = request_key
        if roll.data["request"] != request:
            raise Conflict(
                f"This Idempotency-Key was used for another request, roll #{roll.number}.", "Send a new one."
            )
        return roll

    return Commit(log_once, lambda roll: present(roll, caller))


class AmendRollArguments(RollNumber):
    label: Annotated[ShortText | None, CanBeEmptied] = None
    note: Annotated[Annotated[str, *text(MAX_NOTE_LENGTH)] | None, CanBeEmptied] = None
    secret: bool | None = Field(None, description="false reveals it, and true hides it")
    void_reason: Annotated[ShortText | None, CanBeEmptied] = Field(
        None, description="Voids it, or undoes that if empty. Only a signed-in GM may"
    )


@operation(Power.RUN_GAME, Effect.SETS)
def amend_roll(caller: Caller, args: AmendRollArguments) -> LogEntry:
    """Reveal, hide, label, annotate or void a roll. Its dice cannot be changed."""
    roll = queries.get(caller, args.number)
    if args.void_reason not in (None, roll.void_reason):
        caller.require(Power.MANAGE)
    changes = args.model_dump(exclude={"number"}, exclude_none=True)
    return links.present_all([amendments.amend(roll, **changes)], caller)[0]
