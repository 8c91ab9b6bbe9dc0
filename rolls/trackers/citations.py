"""Turns an amount such as '-#14' into a number, by reading that roll from the log.

The log is read before the commit. The commit checks that nothing of it has changed, so two calls cannot both apply
one roll.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.core.errors import Conflict, NotFound, OverLimit, Refusal
from rolls.core.text import shorten
from rolls.log import queries, reading
from rolls.log.ledger import Ledger
from rolls.models import Roll, person_named
from rolls.trackers import parts, records
from rolls.trackers.board import Board
from rolls.trackers.changes import EVERYONE, MAX_CHANGES, Change, Citation, example
from rolls.trackers.parts import Part

MOST_CHECKED = 5_000  # new entries, or amendments, that a commit looks through. Past it the log is read again.


class _Use(NamedTuple):
    """One time that a roll was added to a tracker."""

    entry: int | None  # None if it is in this call
    name: str
    source: records.Record
    moved: int


class _Cited(NamedTuple):
    latest: int  # the number of the latest reroll of the roll that was cited, or else of that roll
    first: int  # the number of the roll that all its rerolls come from
    is_secret: bool  # or its target is hidden
    parts: list[Part]


def any_in(changes: Sequence[Change]) -> bool:
    return any(isinstance(amount, Citation) for change in changes for amount in change.given.values())


class Resolved:
    """`changes` has a number in place of each citation, and a change for each target in place of '*'."""

    def __init__(self, caller: Caller, asked: Sequence[Change], board: Board) -> None:
        self._caller = caller
        self._names = board.trackers.keys() | {change.key for change in asked}
        # These come first, so that whatever happens while the rest is read counts as having happened since.
        counters = Campaign.objects.values_list("last_number", "last_amendment").get(pk=caller.campaign_id)
        self._last_number, self._last_amendment = counters
        self._numbers_read: set[int] = set()
        self._cited: dict[int, _Cited] = {}
        self._uses: dict[int, list[_Use]] = {}  # by the number of the first roll
        self.changes: list[Change] = []
        for change in asked:
            self.changes += self._resolve(change, board)
            if len(self.changes) > MAX_CHANGES:
                raise OverLimit(f"One call may make {MAX_CHANGES} changes, counting each target.", "Split them up.")

    def is_out_of_date(self, ledger: Ledger) -> bool:
        """Whether one of the rolls has been rerolled, hidden, voided or applied since, or a use of one was undone."""
        if ledger.next_number - self._last_number > MOST_CHECKED:
            return True
        ledger.save()  # earlier calls of this commit count too
        rolls = Roll.objects.filter(campaign_id=ledger.campaign_id)
        amended = rolls.filter(amendment__gt=self._last_amendment).values_list("number", flat=True)[:MOST_CHECKED]
        if len(amended) == MOST_CHECKED or self._numbers_read.intersection(amended):
            return True
        added_since = rolls.filter(kind=Roll.Kind.TRACK, number__gt=self._last_number)
        return bool(self._uses) and added_since.filter(_mentions(self._uses)).exists()

    def _resolve(self, change: Change, board: Board) -> list[Change]:
        citations = {field: it for field, it in change.given.items() if isinstance(it, Citation)}
        if citations and change.name == EVERYONE:
            return self._for_each_target(change, citations["add"], board)
        for field, citation in citations.items():
            change = self._filled_in(change, field, citation)
        return [change]

    def _for_each_target(self, change: Change, citation: Citation, board: Board) -> list[Change]:
        """Those who take nothing are left out, unless that is everyone."""
        aimed = [part for part in parts.at(self._read(citation.number).parts, citation) if part.is_damage]
        if not aimed:
            hint = "Send a roll of the amount, or the amount itself, with one tracker's name."
            raise Refusal(f"#{citation.number} rolled no attack's or save's damage.", hint)
        if lost := next((part for part in aimed if part.amount and part.target not in board.trackers), None):
            hint = f"Name each, as in {example('Goblin 1', add=f'-#{citation.number}.{lost.place}')}."
            raise Refusal(f"Result {lost.place} of #{citation.number} names no tracker as its target.", hint)
        trackers = {part.target: board.trackers[part.target] for part in aimed if part.target in board.trackers}
        each = [
            self._filled_in(change._replace(key=key, name=it.name), "add", citation) for key, it in trackers.items()
        ]
        return [it for it in each if it.given["add"]] or each

    def _filled_in(self, change: Change, field: str, citation: Citation) -> Change:
        cited = self._read(citation.number)
        chosen = parts.for_tracker(cited.parts, citation, change)
        source: dict[str, Any] = {"roll": cited.latest, "first": cited.first}
        if cited.is_secret:
            source["secret"] = True
        amount = sum(-part.amount if citation.sign == "-" else part.amount for part in chosen)
        if field == "add":
            _require_an_amount(chosen, citation, change)
            source |= {"places": [part.place for part in chosen], "added": amount}
            uses = self._uses_of(cited.first)
            amount = _still_to_add(change, source, uses, for_one_tracker=chosen[0].is_damage)
            uses.append(_Use(None, change.name, source, amount))
        return change._replace(given={**change.given, field: amount}, sources=(*change.sources, source))

    def _read(self, number: int) -> _Cited:
        if number not in self._cited:
            chain = _chain(self._caller, number)
            first, latest = chain[0], chain[-1]
            is_secret = latest.secret or "for_players" in latest.data
            self._cited[number] = _Cited(latest.number, first.number, is_secret, parts.of(chain, self._names))
            self._numbers_read.update(roll.number for roll in chain)
        return self._cited[number]

    def _uses_of(self, first: int) -> list[_Use]:
        if first not in self._uses:
            self._uses[first] = _logged_uses(self._caller.campaign_id, first)
            self._numbers_read.update(use.entry for use in self._uses[first] if use.entry)
        return self._uses[first]


def _chain(caller: Caller, number: int) -> list[Roll]:
    """The roll, after those that it follows and before its latest rerolls."""
    rolls = queries.find(caller, queries.Filter())
    if not (chain := reading.for_a_list(rolls.filter(number=number))):
        raise NotFound(f"The log has no roll #{number}.")
    if chain[0].void_reason:
        raise Conflict(f"#{number} is void.", "Make a new roll.")
    while chain[0].follows and (earlier := reading.for_a_list(rolls.filter(number=chain[0].follows))):
        chain = earlier + chain
    # Following a roll amends it, so most rolls need no search for a follower.
    while chain[-1].amendment and (later := _latest_with_a_result(rolls.filter(follows=chain[-1].number))):
        chain.append(later)
    if chain[-1].kind not in (Roll.Kind.DICE, Roll.Kind.MANUAL) or not chain[-1].data.get("results"):
        raise Refusal(f"#{number} is not a roll of dice.", "Give the number that the roll's answer gave.")
    return chain


def _latest_with_a_result(rolls: QuerySet[Roll]) -> Roll | None:
    rolls = rolls.filter(void_reason="")
    candidates = rolls
    while found := reading.for_a_list(candidates[:1]):
        [roll] = found
        if "refused" not in (roll.brief["gm"] if roll.brief else roll.data):
            return roll
        candidates = rolls.filter(number__lt=roll.number)
    return None


def _mentions(numbers: Iterable[int]) -> Q:
    """Matches the entries whose words name one of these rolls, so that #14 does not find those that used #1400."""
    pattern = f"#({'|'.join(map(str, numbers))})([^0-9]|$)"
    return Q(open_words__regex=pattern) | Q(gm_words__regex=pattern)


def _logged_uses(campaign_id: int, first: int) -> list[_Use]:
    entries = (
        queries.citing(campaign_id, first).filter(_mentions([first])).order_by("number").values_list("number", "data")
    )
    return [
        _Use(number, change["name"], source, records.moved(change))
        for number, data in entries.iterator(chunk_size=10)
        if "undone_by" not in data
        for change in data.get("changes", ())
        for source in change.get("sources", ())
        if source["first"] == first and "added" in source
    ]


def _require_an_amount(chosen: Sequence[Part], citation: Citation, change: Change) -> None:
    if chosen[0].is_verdict:
        raise Refusal(f"#{citation.number} gave a verdict, and no damage.", "Roll the amount, or send it as a number.")
    if chosen[0].is_damage and not citation.sign:
        taken = example(change.name, add=f"-#{citation.number}")
        raise Refusal(f"#{citation.number} is damage, so it needs a sign.", f"To take it away, send {taken}.")


def _still_to_add(change: Change, source: records.Record, uses: Sequence[_Use], *, for_one_tracker: bool) -> int:
    """A roll counts once. If it has been rerolled since it was applied, the difference is still due."""
    places = set(source["places"])
    earlier = [
        use
        for use in uses
        if places & set(use.source["places"]) and (for_one_tracker or person_named(use.name) == change.key)
    ]
    for use in earlier:
        is_alike = person_named(use.name) == change.key and places == set(use.source["places"])
        if use.source["roll"] == source["roll"] or not is_alike:
            where = f"by #{use.entry}" if use.entry else "earlier in this call"
            cause = f"#{use.source['roll']} was applied to {shorten(use.name)!r} {where}."
            raise Conflict(cause, "Leave it out and send the rest. To count it again, send the amount as a number.")
    if earlier and earlier[-1].source["added"] == source["added"]:
        return 0
    return int(source["added"]) - sum(use.moved for use in earlier)
