"""Asking for a roll, waiting for it, and withdrawing the request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Self

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from pydantic import BaseModel, BeforeValidator, Field

from rolls import dice
from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign
from rolls.campaigns.services import ensure_current_session
from rolls.core.errors import NotFound, OverLimit, Refusal
from rolls.core.limits import MAX_LABEL_LENGTH
from rolls.core.text import shorten
from rolls.models import person_named
from rolls.operations import waiting
from rolls.operations.arguments import Arguments, ListFromText, Position, ShortText, Text
from rolls.operations.operation import Awaited, Effect, first_page, operation
from rolls.requests import additions
from rolls.requests.models import AskedPerson, RollRequest, RollRequestQuerySet
from rolls.requests.shares import share_out
from rolls.requests.states import RequestState, Status, present_requests, requests_of
from rolls.services import saved

MAX_NAMES = 50
MAX_OPEN = 1_000  # in a campaign
REQUESTS_PER_PAGE = 20


def _names_from_text(value: object) -> object:
    """People type "Mira, Tom", and models send that too."""
    return value.split(",") if isinstance(value, str) and not value.lstrip().startswith("[") else value


Names = Annotated[list[ShortText], ListFromText, BeforeValidator(_names_from_text)]


class CreateRequestArguments(Arguments):
    who: Names
    notation: Text
    label: ShortText = ""
    hide_target: bool = False
    wait: waiting.Seconds = 0


class RequestRollArguments(Arguments):
    who: Names = []
    notation: Text = ""
    label: ShortText = ""
    hide_target: bool = False
    wait: waiting.Seconds = 0
    request: Position | None = Field(None, description="An earlier one, to wait for or withdraw")
    withdraw: bool = False


class RequestNumber(Arguments):
    request: Position


class GetRequestArguments(RequestNumber):
    wait: waiting.Seconds = 0


@dataclass(frozen=True)
class Closed(waiting.Condition):
    """A request has been answered by everyone, has been withdrawn, or has lapsed."""

    campaign_id: int
    number: int

    @classmethod
    def check(cls, conditions: Sequence[Self]) -> Mapping[Self, bool]:
        requests = RollRequest.objects.open().filter(
            campaign__in={condition.campaign_id for condition in conditions},
            number__gte=min(condition.number for condition in conditions),
        )
        still_open = set(requests.values_list("campaign", "number"))
        return {condition: (condition.campaign_id, condition.number) not in still_open for condition in conditions}


def _until_closed(caller: Caller, args: Arguments, state: RequestState) -> Awaited | None:
    if state.status is not Status.OPEN:
        return None
    return Awaited(Closed(caller.campaign_id, state.request), lambda: state_of(caller, state.request))


@operation(Power.RUN_GAME, Effect.ADDS, awaits=_until_closed)
def request_roll(caller: Caller, args: RequestRollArguments) -> RequestState:
    """Ask players to roll, on their phones or the chat card. With wait, it returns once all have. Each in who can
    have their own roll: 'Mira: d20+4; Tom: d20'."""
    if not args.request:  # models fill in a number that they do not need with 0
        if args.withdraw or not (args.who and args.notation):
            hint = "To ask, send who and notation. To wait for or withdraw an earlier request, send its number."
            raise Refusal("This needs either who and notation, or request.", hint)
        return _ask(caller, args)
    if args.who or args.notation:
        hint = "Leave out request to ask anew, or who and notation to go back to this one."
        raise Refusal(f"Request {args.request} cannot be changed.", hint)
    if args.withdraw:
        return _withdrawn(caller, args.request)
    return state_of(caller, args.request)


@operation(Power.RUN_GAME, Effect.ADDS, awaits=_until_closed)
def create_request(caller: Caller, args: CreateRequestArguments) -> RequestState:
    """Ask players to roll. With wait, it returns once all have."""
    return _ask(caller, args)


@operation(Power.READ_LOG, awaits=_until_closed)
def get_request(caller: Caller, args: GetRequestArguments) -> RequestState:
    """Read a request and its answers. With wait, it returns once all have answered."""
    return state_of(caller, args.request)


@operation(Power.RUN_GAME, Effect.SETS)
def withdraw_request(caller: Caller, args: RequestNumber) -> RequestState:
    """Withdraw a request. The answers that it has stay in the log."""
    return _withdrawn(caller, args.request)


def _withdrawn(caller: Caller, number: int) -> RequestState:
    withdraw(RollRequest.objects.filter(campaign_id=caller.campaign_id, number=number))
    return state_of(caller, number)


def state_of(caller: Caller, number: int) -> RequestState:
    if found := present_requests(list(requests_of(caller.campaign_id).filter(number=number)), caller):
        return found[0]
    raise NotFound(f"There is no request {number}.", "roll_history lists the open ones.")


def _ask(caller: Caller, args: CreateRequestArguments | RequestRollArguments) -> RequestState:
    request, people = _new_request(caller, args)
    with transaction.atomic():
        request.session = ensure_current_session(caller.campaign_id)  # which locks the campaign
        earlier = RollRequest.objects.filter(campaign_id=caller.campaign_id)
        request.number = (earlier.aggregate(last=Max("number"))["last"] or 0) + 1
        if request.number > MAX_OPEN and earlier.open().count() >= MAX_OPEN:
            hint = "Withdraw some, or start a new game session."
            raise OverLimit(f"A campaign may have {MAX_OPEN:,} open requests.", hint)
        request.save()
        AskedPerson.objects.bulk_create(people)
        Campaign.objects.filter(pk=caller.campaign_id).mark_play_changed()
    return state_of(caller, request.number)


def _people(names: list[str]) -> dict[str, str]:
    """Each person once, in the first spelling that was given."""
    people: dict[str, str] = {}
    for name in filter(str.strip, names):
        people.setdefault(person_named(name), " ".join(name.split()))
        if len(people) > MAX_NAMES:
            raise OverLimit(f"A request may name {MAX_NAMES} people.", "Split them between requests.")
    if not people:
        raise Refusal("The request names nobody.", "Give who is to roll, such as Mira.")
    return people


def _new_request(
    caller: Caller, args: CreateRequestArguments | RequestRollArguments
) -> tuple[RollRequest, list[AskedPerson]]:
    """A roll that was saved for the GM alone is always asked for with its target and its labels hidden."""
    people = _people(args.who)
    formula, saved_rolls = saved.parse_for_the_log(caller, args.notation)
    is_private = "private_saved" in saved_rolls
    hide_target = args.hide_target or is_private
    own_label = formula.rolls[0].label if len(formula.rolls) == 1 and not is_private else None

    def for_players(roll: dice.Formula) -> str:
        if hide_target:
            return dice.notation_without_targets(roll.rolls, with_labels=not is_private and not own_label)
        return roll.rolls[0].notation if own_label else roll.notation

    @cache  # people often share one roll
    def fields_of(roll: dice.Formula) -> dict[str, object]:
        return {
            "notation": roll.notation,
            "notation_for_players": for_players(roll),
            "takes_bonus": additions.takes_bonus(roll, hide_target=hide_target),
            "takes_advantage": additions.takes_advantage(roll),
        }

    label = "" if own_label is None or person_named(own_label) in people else own_label
    request = RollRequest(
        campaign_id=caller.campaign_id,
        label=args.label.strip() or shorten(label, MAX_LABEL_LENGTH),
        notation=formula.notation,
        saved_rolls=saved_rolls,
        hide_target=hide_target,
        notation_for_players=for_players(formula),
        via=caller.name,
    )
    asked = [
        AskedPerson(request=request, who=people[person], person=person, **fields_of(share))
        for person, share in share_out(formula, people).items()
    ]
    return request, asked


@transaction.atomic
def withdraw(requests: RollRequestQuerySet) -> int:
    """Withdraws those that are still open, and returns how many that was."""
    campaigns = Campaign.objects.filter(pk__in=set(requests.values_list("campaign", flat=True)))
    list(campaigns.locked())
    withdrawn = requests.open().update(withdrawn_at=timezone.now())
    campaigns.mark_play_changed()
    return withdrawn


class ListRequestsArguments(Arguments):
    cursor: Position | None = None
    closed_too: bool = Field(False, description="Also those that were answered, were withdrawn or have lapsed")


class RequestList(BaseModel):
    results: list[RequestState]
    next_cursor: str | None = None


@operation(Power.READ_LOG)
def list_requests(caller: Caller, args: ListRequestsArguments) -> RequestList:
    """List the open requests, newest first."""
    requests = requests_of(caller.campaign_id)
    if not args.closed_too:
        requests = requests.open()
    if args.cursor is not None:
        requests = requests.filter(number__lt=args.cursor)
    page, next_cursor = first_page(requests, REQUESTS_PER_PAGE, "number")
    return RequestList(results=present_requests(page, caller), next_cursor=next_cursor)


class OpenRequests(BaseModel):
    requests: list[RequestState]

    def lines(self) -> list[str]:
        return [f"{state.heading()} awaits {shorten(', '.join(state.pending), 100)}." for state in self.requests]


def open_requests(caller: Caller, limit: int = 5) -> OpenRequests:
    """The newest that are open."""
    return OpenRequests(requests=present_requests(list(requests_of(caller.campaign_id).open()[:limit]), caller))
