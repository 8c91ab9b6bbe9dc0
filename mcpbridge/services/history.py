"""The rolls that `roll_history` gives: which ones are asked for, and how each reads on one line."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field

from rolls import dice
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.core.errors import NotFound
from rolls.core.limits import MAX_RESULTS
from rolls.core.text import shorten
from rolls.log import links, queries
from rolls.log.briefs import FACES_LENGTH, SUMMARY_LENGTH
from rolls.log.entries import LogEntry
from rolls.models import Roll, person_named
from rolls.operations import waiting
from rolls.operations.arguments import Arguments, Position, ShortText, whole
from rolls.operations.operation import Answer, Awaited
from rolls.services.sessions import named_session

SEARCHES_AT_ONCE = 3  # each is a query, so this bounds what waiting calls cost a busy server


class HistoryArguments(Arguments):
    limit: Annotated[int, *whole(1, MAX_RESULTS)] = 10
    before: Position | None = Field(None, description="A roll's number")
    after: Position | None = Field(None, description="A roll's number")
    number: Position | None = Field(None, description="One roll, in full")
    who: ShortText | None = None
    query: ShortText | None = Field(None, description="Words to find")
    game_session: ShortText | None = Field(None, description="Its title or id")
    wait: waiting.Seconds = Field(0, description="Seconds, for a new roll")


class ListedRoll(LogEntry):
    dice: str | None = None


class Rolls(Answer):
    rolls: list[ListedRoll]
    next_cursor: str | None = Field(None, description="Send it as `before`")
    searched_up_to: int = Field(0, exclude=True)  # for a call that waits, so that it searches only what is newer

    def as_text(self) -> str:
        more = [f"For earlier rolls, send before={self.next_cursor}."] if self.next_cursor else []
        return "\n".join(["Rolls, newest first:" if self.rolls else "No rolls.", *map(roll_line, self.rolls), *more])


def find_rolls(caller: Caller, args: HistoryArguments) -> Rolls:
    last = _last_number(caller) if args.wait else 0
    rolls, next_cursor = queries.page(caller, _wanted(caller, args), args.limit)
    in_full = args.limit == 1 or args.number is not None
    listed = [_listed(entry, in_full=in_full) for entry in links.present_all(rolls, caller, in_a_list=not in_full)]
    return Rolls(rolls=listed, next_cursor=next_cursor, searched_up_to=last)


def _last_number(caller: Caller) -> int:
    """A stdio process keeps its caller even after the campaign has been deleted."""
    if campaign := Campaign.objects.filter(pk=caller.campaign_id).first():
        return campaign.last_number
    raise NotFound("This campaign was deleted.")


@dataclass(eq=False)
class MatchingRollLogged(waiting.Condition):
    """The log holds a new roll that matches."""

    caller: Caller
    args: HistoryArguments
    searched_up_to: int

    @classmethod
    def check(cls, conditions: Sequence[Self]) -> Mapping[Self, bool]:
        """Most calls wait for one person, so a list of who has rolled rules them out with no search of their own."""
        searched = defaultdict[int, list[int]](list)
        for condition in conditions:
            searched[condition.caller.campaign_id].append(condition.searched_up_to)
        new_rolls = {campaign_id: _new_rolls(campaign_id, min(numbers)) for campaign_id, numbers in searched.items()}
        searches: dict[tuple[Caller, HistoryArguments], bool] = {}
        verdicts = {}
        for condition in conditions:
            newest, newest_of = new_rolls[condition.caller.campaign_id]
            candidate = newest_of.get(condition._person, 0) if condition.args.who else newest
            if candidate <= condition.searched_up_to:
                verdicts[condition] = False
            elif (search := (condition.caller, condition.args)) in searches:
                verdicts[condition] = searches[search]
            elif len(searches) < SEARCHES_AT_ONCE:
                verdicts[condition] = searches[search] = condition._is_met()
            else:
                continue  # it has no verdict, so it comes first in the next round
            condition.searched_up_to = max(condition.searched_up_to, newest)
        return verdicts

    @cached_property
    def _person(self) -> str:
        return person_named(self.args.who or "")

    def _is_met(self) -> bool:
        try:
            return queries.find(self.caller, _wanted(self.caller, self.args)).exists()
        except NotFound:
            return True  # its game session was deleted, which the call is about to be told


def _new_rolls(campaign_id: int, after: int) -> tuple[int, dict[str, int]]:
    """The number of the newest roll, and of each person's newest."""
    rolls = Roll.objects.filter(campaign_id=campaign_id, number__gt=after).order_by("number")
    newest_of = dict(rolls.values_list("person", "number"))
    return max(newest_of.values(), default=after), newest_of


def until_logged(caller: Caller, args: HistoryArguments, found: Rolls) -> Awaited | None:
    """A call with `after` or `number` waits only if it found nothing. Any other waits for the next roll."""
    if args.before is not None or (found.rolls and (args.after is not None or args.number is not None)):
        return None
    after = max(found.searched_up_to, args.after or 0)
    newer = args.model_copy(update={"after": after, "wait": 0})
    condition = MatchingRollLogged(caller, newer, found.searched_up_to)
    return Awaited(condition, lambda: find_rolls(caller, args))


def _wanted(caller: Caller, args: HistoryArguments) -> queries.Filter:
    session_id = named_session(caller, args.game_session).pk if args.game_session else None
    return queries.Filter(
        session_id=session_id, who=args.who, text=args.query, before=args.before, after=args.after, number=args.number
    )


def _listed(entry: LogEntry, *, in_full: bool) -> ListedRoll:
    summary, shaped_by = entry.summary, entry.shaped_by
    faces = entry.faces or dice.faces_of(entry.results or ())
    if not in_full:
        summary = summary and shorten(summary, SUMMARY_LENGTH)
        faces = shorten(faces, FACES_LENGTH)
        shaped_by = shaped_by and [{"name": factor["name"], "value": factor["value"]} for factor in shaped_by]
    left_out = dict.fromkeys(("results", "entries", "trail"))
    if entry.left_out:  # its summary stands for a list that would be incomplete
        left_out["changes"] = None
    return ListedRoll(**vars(entry) | left_out | {"summary": summary, "shaped_by": shaped_by, "dice": faces or None})


def _starts_with(text: str, name: str) -> bool:
    return text.startswith((f"{name}:", f"{name} "))


def roll_line(entry: ListedRoll) -> str:
    if entry.summary is None:
        return f"#{entry.number} " + ("hidden after it was shown" if entry.hidden_again else "a secret roll")
    parts = [f"#{entry.number}", *(f"[{words}]" for words in entry.flags())]
    parts += [f"{name}:" for name in (entry.who, entry.label) if name and not _starts_with(entry.summary, name)]
    parts += [entry.summary, f"| {entry.dice}" if entry.dice else ""]
    return " ".join(" ".join(parts).split())  # one line, whatever a label holds
