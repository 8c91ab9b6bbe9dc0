"""`roll_history`. With no arguments it gives all that a new chat needs to pick up a game, cut to a fixed size."""

import json
from dataclasses import dataclass, replace
from datetime import date

from pydantic import BaseModel, Field

from mcpbridge.services.history import HistoryArguments, ListedRoll, Rolls, find_rolls, until_logged
from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import GameSession
from rolls.core.text import shorten
from rolls.journal import entries as journal
from rolls.models import JournalEntry, Roll
from rolls.operations.operation import as_data, operation
from rolls.requests.service import OpenRequests, open_requests
from rolls.requests.states import RequestState
from rolls.services import saved
from rolls.services.sessions import Session, current_session, last_noted_session, present_session
from rolls.trackers import records
from rolls.trackers import service as trackers
from rolls.trackers.service import TrackerData
from tables.models import RandomTable
from tables.storage import pools

MAX_LENGTH = 3_950  # of the text, and of the structured result as JSON
START_OF_LONG_NOTES = 800
TITLE_LENGTH = 60
EARLIER_ENTRIES = 2  # from before this game session, however many it has of its own
DECKS_READ = 10  # each costs a few queries

_FLAGS = ("secret", "hidden_again", "seed_chosen", "void_undone", "follows")


@dataclass(frozen=True)
class Sizes:
    """How many there are of each thing, and how many characters each text has."""

    notes_length: int = 2_000
    entries: int = 10
    entry_length: int = 700
    trackers: int = 60
    requests: int = 5
    pending: int = 50  # names of each request
    rolls: int = 10
    roll_length: int = 300
    names: int = 20  # of tables, of decks and of saved rolls


# What is given up, in this order, until the answer fits. The rolls go first, since the trackers hold what they changed.
_CUTS = (
    {"roll_length": 120},
    {"names": 8},
    {"rolls": 6},
    {"entries": 6},
    {"rolls": 4},
    {"roll_length": 50},
    {"entry_length": 350},
    {"entries": 4, "trackers": 30},
    {"rolls": 3, "names": 4},
    {"entry_length": 200},
    {"notes_length": 1_200},
    {"trackers": 20, "requests": 3, "pending": 12},
    {"notes_length": 700},
    {"trackers": 12, "entries": 3},
    {"trackers": 5, "requests": 1, "pending": 4, "names": 1},
    {"trackers": 1, "rolls": 1, "notes_length": 300, "entry_length": 60, "pending": 1},
)


class Deck(BaseModel):
    table: str
    session_id: str | None = None
    remaining: int
    entry_count: int

    def __str__(self) -> str:
        session = f" (session_id {self.session_id!r})" if self.session_id else ""
        return f"{self.table}{session} {self.remaining}/{self.entry_count}"


class RecentEntry(BaseModel):
    id: str
    date: date
    session: str | None = Field(None, description="Left out for the current one")
    text: str

    def __str__(self) -> str:
        session = f", {self.session}" if self.session else ""
        return f"- {self.date}{session}: {self.text}"


class OpenRequest(BaseModel):
    request: int
    label: str | None = None
    notation: str
    hide_target: bool = False
    pending: list[str]


class History(Rolls):
    """The rolls that were asked for or, for a call with no arguments, the state of the game as well."""

    session: Session | None = None
    earlier_session: Session | None = Field(None, description="The last one with notes, while this one has none")
    journal: list[RecentEntry] | None = Field(None, description="Oldest first")
    trackers: list[TrackerData] | None = None
    order: list[str] | None = None
    turn: str | None = None
    round: int | None = None
    requests: list[OpenRequest] | None = None
    tables: list[str] | None = Field(None, description="The campaign's own, most lately saved first")
    decks: list[Deck] | None = None
    saved_rolls: dict[str, str] | None = None
    more: list[str] | None = Field(None, description="How to read what was left out")
    play_lines: list[str] = Field([], exclude=True)

    def as_text(self) -> str:
        lines = [f"Game session: {self.session.title}"] if self.session else []
        if (noted := self.earlier_session or self.session) and noted.notes:
            heading = f"Notes from {noted.title}" if self.earlier_session else "Notes"
            lines.append(f"{heading}: {noted.notes}")
        if self.journal:
            lines += ["Journal, oldest first:", *map(str, self.journal)]
        lines += self.play_lines
        lists = {
            "Own tables": self.tables or [],
            "Left to draw": [str(deck) for deck in self.decks or ()],
            "Saved rolls": [f"@{name} = {notation}" for name, notation in (self.saved_rolls or {}).items()],
        }
        lines += [f"{heading}: {', '.join(items)}" for heading, items in lists.items() if items]
        return "\n".join([*lines, super().as_text(), *(self.more or ())])


@operation(Power.READ_LOG, awaits=until_logged)
def roll_history(caller: Caller, args: HistoryArguments) -> History:
    """No arguments resumes a game: notes, journal, trackers, last rolls. With any, it reads rolls, players' too."""
    return History(**vars(find_rolls(caller, args))) if args.model_fields_set else _recap(caller)


def _recap(caller: Caller) -> History:
    game, sizes = _Game(caller), Sizes()
    if game.notes_length > sizes.notes_length:  # they must be fetched in any case, so their start is enough
        sizes = replace(sizes, notes_length=START_OF_LONG_NOTES)
    for cut in _CUTS:
        if _fits(history := game.cut_to(sizes)):
            return history
        sizes = replace(sizes, **{name: min(size, getattr(sizes, name)) for name, size in cut.items()})
    return game.cut_to(sizes)


def _fits(history: History) -> bool:
    """A host gives a model either the text or the structured result."""
    return max(len(history.as_text()), len(json.dumps(as_data(history), ensure_ascii=False))) <= MAX_LENGTH


class _Game:
    """What the caller may know of the game. It is read once, with enough to tell whether anything is left out."""

    def __init__(self, caller: Caller) -> None:
        most, current = Sizes(), current_session(caller)
        self._session = present_session(current, caller) if current else None
        self._earlier_session = _earlier_session(caller, current)
        self._noted = self._earlier_session or self._session
        self.notes_length = len(self._noted.notes or "") if self._noted else 0
        self._entries_now: list[JournalEntry] = []
        self._entries_before: list[JournalEntry] = []
        if caller.may(Power.SEE_SECRETS):
            self._entries_now = list(journal.of(caller).filter(session=current)[: most.entries + 1])
            self._entries_before = list(journal.of(caller).exclude(session=current)[: most.entries + 1])
        self._tracked = trackers.read(caller)
        self._requests = open_requests(caller, most.requests + 1).requests
        self._rolls = find_rolls(caller, HistoryArguments(limit=most.rolls))
        own = RandomTable.objects.seen_by(caller).of_campaign(caller.campaign_id).order_by("-updated_at")
        self._tables = list(own.values_list("slug", flat=True)[: most.names + 1])
        self._decks = _decks(caller)
        self._saved = saved.notations(caller)

    def cut_to(self, sizes: Sizes) -> History:
        rolls, entries = self._rolls.rolls[: sizes.rolls], self._latest_entries(sizes)
        saved_rolls = list(self._saved.items())[: sizes.names]
        return History(
            rolls=[_brief_roll(roll, sizes.roll_length) for roll in rolls],
            next_cursor=str(rolls[-1].number) if len(rolls) < len(self._rolls.rolls) else self._rolls.next_cursor,
            session=_brief_session(self._session, sizes.notes_length),
            earlier_session=_brief_session(self._earlier_session, sizes.notes_length),
            journal=entries or None,
            trackers=self._tracked.trackers[: sizes.trackers] or None,
            order=self._tracked.order and self._tracked.order[: sizes.trackers],
            turn=self._tracked.turn,
            round=self._tracked.round,
            requests=[_brief_request(request, sizes.pending) for request in self._requests[: sizes.requests]] or None,
            tables=self._tables[: sizes.names] or None,
            decks=self._decks[: sizes.names] or None,
            saved_rolls={name: shorten(notation, 80) for name, notation in saved_rolls} or None,
            more=self._how_to_read_more(sizes, entries) or None,
            play_lines=self._play_lines(sizes),
        )

    def _latest_entries(self, sizes: Sizes) -> list[RecentEntry]:
        """The newest entry often sums up an evening, so it may be twice as long as the others."""
        now = self._entries_now[: sizes.entries - min(len(self._entries_before), EARLIER_ENTRIES)]
        latest = sorted(now + self._entries_before[: sizes.entries - len(now)], key=lambda entry: entry.pk)
        brief = []
        for entry in latest:
            entry_id = f"journal:{entry.pk}"
            session = None if entry in now else shorten(entry.session.title, TITLE_LENGTH)
            length = 2 * sizes.entry_length if entry is latest[-1] else sizes.entry_length
            text = _start_of(entry.text, length, entry_id)
            brief.append(RecentEntry(id=entry_id, date=entry.written_at.date(), session=session, text=text))
        return brief

    def _play_lines(self, sizes: Sizes) -> list[str]:
        tracked, lines = self._tracked, []
        if tracked.order:
            lines.append(f"Round {tracked.round}" + (f", turn: {tracked.turn}." if tracked.turn else "."))
        shown = tracked.trackers[: sizes.trackers]
        if fighting := [_tracker_words(tracker) for tracker in shown if tracker.initiative is not None]:
            lines.append(f"Order: {'; '.join(fighting)}")
        if others := [_tracker_words(tracker) for tracker in shown if tracker.initiative is None]:
            lines.append(f"Trackers: {'; '.join(others)}")
        return lines + OpenRequests(requests=self._requests[: sizes.requests]).lines()

    def _how_to_read_more(self, sizes: Sizes, entries: list[RecentEntry]) -> list[str]:
        more = []
        if len(entries) < len(self._entries_now) + len(self._entries_before):
            more.append("For more of the journal, search it, or fetch 'journal'.")
        if (left_out := len(self._tracked.trackers) - sizes.trackers) > 0:
            more.append(f"For the other trackers ({left_out}), call track with no arguments.")
        if len(self._requests) > sizes.requests:
            older = self._requests[sizes.requests].request
            more.append(f"Request {older} is open too, and maybe earlier ones. request_roll reads one by its number.")
        elif any(len(request.pending) > sizes.pending for request in self._requests):
            more.append("A request awaits more people than are named. request_roll reads it by its number.")
        if len(self._tables) > sizes.names or len(self._decks) > sizes.names:
            more.append("For more tables, call list_random_tables. A draw says what is left of a deck.")
        if others := list(self._saved)[sizes.names :]:
            names = shorten(", ".join(f"@{name}" for name in others), 20 * sizes.names)
            more.append(f"Other saved rolls ({len(others)}): {names}. dice_validate reads one, or names the nearest.")
        if any(len(roll.summary or "") > sizes.roll_length for roll in self._rolls.rolls[: sizes.rolls]):
            more.append("For a roll in full, send its number.")
        return more


def _start_of(text: str, length: int, document_id: str) -> str:
    return text if len(text) <= length else f"{text[:length]}… (fetch {document_id!r} for the rest)"


def _brief_session(session: Session | None, length: int) -> Session | None:
    if session is None:
        return None
    notes = session.notes and _start_of(session.notes, length, f"notes:{session.id}")
    return session.model_copy(update={"title": shorten(session.title, TITLE_LENGTH), "notes": notes})


def _brief_roll(roll: ListedRoll, length: int) -> ListedRoll:
    """Keeps what a line of text says of the roll, and drops the rest, such as its seed."""
    texts = {"summary": length, "dice": length // 2, "label": length // 2, "who": 40, "void_reason": 40}
    kept = roll.model_dump(include={"number", "timestamp", "total", *_FLAGS})
    kept |= {name: shorten(text, most) for name, most in texts.items() if (text := getattr(roll, name))}
    return ListedRoll(**kept, kind=None if roll.kind == Roll.Kind.DICE else roll.kind)


def _brief_request(request: RequestState, names: int) -> OpenRequest:
    return OpenRequest(
        request=request.request,
        label=request.label and shorten(request.label, TITLE_LENGTH),
        notation=shorten(request.notation, 100),
        hide_target=request.hide_target,
        pending=[shorten(name, TITLE_LENGTH) for name in request.pending[:names]],
    )


def _tracker_words(tracker: TrackerData) -> str:
    state = records.state_words(tracker.model_dump(exclude_defaults=True))
    return f"{tracker.name} ({state})" if state else tracker.name


def _earlier_session(caller: Caller, session: GameSession | None) -> Session | None:
    """Starting a session must not make the game forget where it was."""
    if session and not session.notes and caller.may(Power.SEE_SECRETS):
        earlier = last_noted_session(caller, before=session)
        return present_session(earlier, caller) if earlier else None
    return None


def _decks(caller: Caller) -> list[Deck]:
    return [
        Deck(table=table.table.id, session_id=pool.name or None, remaining=left, entry_count=len(table.table.rows))
        for pool, table, left in pools.in_play(caller, limit=DECKS_READ)
    ]
