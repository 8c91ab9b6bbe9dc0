"""Game sessions."""

from collections import Counter
from datetime import datetime
from typing import Annotated

from django.db import transaction
from django.db.models import QuerySet
from pydantic import BaseModel, Field

from rolls.campaigns import services
from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import MAX_NOTES_LENGTH, Campaign, GameSession
from rolls.core.errors import NotFound
from rolls.core.text import choices_hint, shorten
from rolls.journal import entries as journal
from rolls.log.deleting import empty_gradually
from rolls.models import EarlierNotes
from rolls.operations.arguments import Arguments, CanBeEmptied, Position, ShortText, text
from rolls.operations.operation import Answer, Effect, first_page, operation

SESSIONS_PER_PAGE = 100
NOTES_PER_PAGE = 10

NoteText = Annotated[str, *text(MAX_NOTES_LENGTH)]
Notes = Annotated[NoteText | None, CanBeEmptied]


class Session(Answer):
    id: int
    title: str
    started_at: datetime
    notes: str | None = None  # for GMs only

    def as_text(self) -> str:
        return f"Game session: {self.title}" + (f"\nNotes: {self.notes}" if self.notes else "")


def present_session(session: GameSession, caller: Caller) -> Session:
    notes = session.notes if caller.may(Power.SEE_SECRETS) else None
    return Session(id=session.pk, title=session.title, started_at=session.started_at, notes=notes)


def current_session(caller: Caller) -> GameSession | None:
    return GameSession.objects.filter(
        pk__in=Campaign.objects.filter(pk=caller.campaign_id).values("current_session")
    ).first()


def last_noted_session(caller: Caller, before: GameSession) -> GameSession | None:
    return GameSession.objects.filter(campaign_id=caller.campaign_id, pk__lt=before.pk).exclude(notes="").first()


def named_session(caller: Caller, name: str, *, id_first: bool = False) -> GameSession:
    """Finds a session by its title or id. A title such as "12" comes first, unless `id_first` or "id:12" says not."""
    sessions = GameSession.objects.filter(campaign_id=caller.campaign_id)
    titles, wanted = list(sessions.values_list("pk", "title")), name.strip().casefold()
    by_title = [pk for pk, title in titles if title.casefold() == wanted]
    by_id = [pk for pk, _ in titles if str(pk) == wanted.removeprefix("id:")]
    if found := (by_id + by_title if id_first else by_title + by_id):
        return sessions.get(pk=found[0])
    hint = choices_hint(name, (title for _, title in titles))
    raise NotFound(f"There is no game session {shorten(name)!r}.", hint)


def session_names(campaign_id: int) -> dict[int, str]:
    """For menus, newest first. A title stands alone unless two sessions share it."""
    sessions = GameSession.objects.filter(campaign_id=campaign_id).defer("notes")
    uses = Counter(session.title for session in sessions)
    return {session.pk: str(session) if uses[session.title] > 1 else session.title for session in sessions}


class UpdateSessionArguments(Arguments):
    add_note: NoteText | None = Field(None, description="Adds a journal entry: an event, name, clue or promise")
    start: ShortText | None = Field(None, description="Title of a new game session to start")
    notes: Notes = Field(None, description="REPLACES the standing notes (system, party, premise). Rarely needed")


class SessionUpdated(Session):
    """It has the notes only if the call changed nothing or cleared them, since the caller knows what it sent."""

    entry: str | None = Field(None, description="The id of the new journal entry, for fetch")
    replaced_notes: str | None = Field(None, description="The id of the notes that were replaced, for fetch")
    saved_notes: bool = False

    def as_text(self) -> str:
        lines = [super().as_text()]
        if self.replaced_notes:
            lines.append(f"Replaced the notes. To read the old ones, fetch {self.replaced_notes!r}.")
        elif self.saved_notes:
            lines.append("Saved the notes.")
        if self.entry:
            lines.append(f"Added {self.entry}.")
        return "\n".join(lines)


@operation(Power.RUN_GAME, Effect.CHANGES)
def update_session(caller: Caller, args: UpdateSessionArguments) -> SessionUpdated:
    """Remember things for later chats with add_note, or start a game session. Players see no notes."""
    entry = journal.draft(caller, args.add_note) if args.add_note else None
    with transaction.atomic():
        if args.start:
            session = services.start_session(caller.campaign_id, args.start.strip())
        else:
            session = services.ensure_current_session(caller.campaign_id)
        replaced = None
        if args.notes not in (None, session.notes):
            had_notes = bool(session.notes)
            edit(session, by=caller.name, notes=args.notes)
            replaced = session.earlier_notes.first() if had_notes else None
        if entry:
            journal.add(entry)
    return SessionUpdated(
        id=session.pk,
        title=session.title,
        started_at=session.started_at,
        notes=session.notes if args.notes == "" or not args.model_fields_set else None,
        entry=f"journal:{entry.pk}" if entry else None,
        replaced_notes=f"earlier-notes:{replaced.pk}" if replaced else None,
        saved_notes=args.notes is not None,
    )


class SessionChanges(Arguments):
    title: ShortText | None = None
    notes: Notes = None


@operation(Power.RUN_GAME, Effect.CHANGES)
def create_session(caller: Caller, args: SessionChanges) -> Session:
    """Start a game session. New rolls go into it."""
    with transaction.atomic():
        return _edit(caller, services.start_session(caller.campaign_id, (args.title or "").strip()), notes=args.notes)


class SessionArguments(Arguments):
    id: Position


class EditSessionArguments(SessionArguments, SessionChanges):
    pass


@operation(Power.READ_LOG)
def get_session(caller: Caller, args: SessionArguments) -> Session:
    """Read a game session."""
    return present_session(_session_with_id(caller, args.id), caller)


@operation(Power.RUN_GAME, Effect.SETS)
def edit_session(caller: Caller, args: EditSessionArguments) -> Session:
    """Change a game session's title or notes."""
    return _edit(caller, _session_with_id(caller, args.id), title=args.title, notes=args.notes)


def _session_with_id(caller: Caller, pk: int) -> GameSession:
    if session := GameSession.objects.filter(campaign_id=caller.campaign_id, pk=pk).first():
        return session
    raise NotFound(f"There is no game session with the id {pk}.")


def _edit(caller: Caller, session: GameSession, title: str | None = None, notes: str | None = None) -> Session:
    return present_session(edit(session, by=caller.name, title=title, notes=notes), caller)


@transaction.atomic
def edit(session: GameSession, *, by: str, title: str | None = None, notes: str | None = None) -> GameSession:
    """Every change of a session's title or notes goes through here, so that no notes are lost."""
    campaign = Campaign.objects.filter(pk=session.campaign_id)
    campaign.locked().get()
    session.refresh_from_db()
    if title and title != session.title:
        session.title = title
        campaign.mark_sessions_edited()
    if notes is not None and notes != session.notes:
        if session.notes:
            EarlierNotes.objects.create(session=session, notes=session.notes, replaced_by=by)
        session.notes = notes
    session.save(update_fields=["title", "notes"])
    return session


def delete(sessions: QuerySet[GameSession]) -> None:
    """Deletes sessions with their rolls and journal entries, and lets open pages know."""
    for session in sessions:
        empty_gradually(session)
    with transaction.atomic():
        Campaign.objects.filter(pk__in=list(sessions.values_list("campaign", flat=True))).mark_sessions_edited()
        sessions.delete()


class EarlierNotesArguments(SessionArguments):
    cursor: Position | None = None


class NotesVersion(BaseModel, from_attributes=True):
    id: int
    notes: str
    replaced_at: datetime
    replaced_by: str


class NotesVersions(BaseModel):
    results: list[NotesVersion]
    next_cursor: str | None = None


@operation(Power.RUN_GAME)
def list_earlier_notes(caller: Caller, args: EarlierNotesArguments) -> NotesVersions:
    """List the notes that a game session had before, newest first."""
    versions = _session_with_id(caller, args.id).earlier_notes.all()
    if args.cursor is not None:
        versions = versions.filter(pk__lt=args.cursor)
    page, next_cursor = first_page(versions, NOTES_PER_PAGE, "pk")
    return NotesVersions(results=[NotesVersion.model_validate(version) for version in page], next_cursor=next_cursor)


class RestoreNotesArguments(SessionArguments):
    version: Position = Field(description="The id of the earlier notes")


@operation(Power.RUN_GAME, Effect.SETS)
def restore_notes(caller: Caller, args: RestoreNotesArguments) -> Session:
    """Bring back a game session's earlier notes. The notes that they replace are kept too."""
    session = _session_with_id(caller, args.id)
    if not (earlier := session.earlier_notes.filter(pk=args.version).first()):
        raise NotFound(f"{shorten(session.title)} has no such earlier notes.")
    return _edit(caller, session, notes=earlier.notes)


class ListSessionsArguments(Arguments):
    cursor: Position | None = None


class SessionList(BaseModel):
    results: list[Session]
    next_cursor: str | None = None


@operation(Power.READ_LOG)
def list_sessions(caller: Caller, args: ListSessionsArguments) -> SessionList:
    """List the game sessions, newest first."""
    sessions = GameSession.objects.filter(campaign_id=caller.campaign_id)
    if args.cursor is not None:
        sessions = sessions.filter(pk__lt=args.cursor)
    page, next_cursor = first_page(sessions, SESSIONS_PER_PAGE, "pk")
    return SessionList(results=[present_session(session, caller) for session in page], next_cursor=next_cursor)
