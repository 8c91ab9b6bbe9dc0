"""The GM's journal and session notes, as `search` finds them and `fetch` reads them.

The ids are `journal` (its latest page), `journal-before:N` (an earlier page), `journal:N` (one entry), `notes:N`
(the notes of game session N) and `earlier-notes:N` (notes that were replaced).
"""

import re
from collections.abc import Callable

from django.db.models import Q, QuerySet

from mcpbridge import guide
from mcpbridge.services.documents import Document, Hit
from rolls import network
from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import GameSession
from rolls.core.errors import NotFound
from rolls.core.text import shorten
from rolls.journal import entries as journal
from rolls.models import EarlierNotes, JournalEntry, plain_words

PAGE_LENGTH = 3_000
ENTRIES_PER_PAGE = 50
NOTES_HITS = 2
SNIPPET_LENGTH = 200
WORDS_BEFORE_A_MATCH = 8
LEAST_SHARE = 0.25  # of a search's words; an entry below it only shares a common word

_ID = re.compile(r"(journal|journal-before|notes|earlier-notes): ?([0-9]{1,15})")


def hits(caller: Caller, query: str, limit: int) -> list[Hit]:
    if not caller.may(Power.SEE_SECRETS):
        return []
    terms = _terms(query)
    found = [
        (_entry_document(caller, entry), 0.95 * share)
        for entry, share in journal.best_matches(caller, " ".join(terms), limit)
        if share >= LEAST_SHARE
    ]
    if terms:
        found += _matching_notes(caller, terms)
    return [
        Hit(id=note.id, title=note.title, url=note.url, snippet=_snippet(note.text, terms), relevance=round(score, 3))
        for note, score in found
    ]


def _terms(query: str) -> list[str]:
    """A lone letter, such as the "s" of "Orla's", would match the start of too many words."""
    terms = [term.rstrip("%") for term in guide.terms(query)[: journal.MAX_WORDS]]
    return [term for term in terms if len(term) > 1 or not (term.isascii() and term.isalpha())] or terms


def _matching_notes(caller: Caller, terms: list[str]) -> list[tuple[Document, float]]:
    has_all = [_notes_have(term) for term in terms]
    sessions = list(_sessions(caller).filter(*has_all)[:NOTES_HITS])
    replaced = _earlier_notes(caller).filter(*has_all).exclude(session__in=sessions)[:1]
    return [
        *((_notes_document(caller, session), 0.9) for session in sessions),
        *((_earlier_document(caller, earlier), 0.5) for earlier in replaced),
    ]


def _notes_have(term: str) -> Q:
    """A database may ignore the case of ASCII letters only, so other letters are given in both cases."""
    if term.isascii():
        return Q(notes__icontains=term)
    return Q(notes__regex="".join(f"[{letter}{letter.upper()}]" for letter in term))


def _snippet(text: str, terms: list[str]) -> str:
    """A short text whole, and of a long one the part where the first word that was asked for is."""
    words = text.split()
    if len(text) <= SNIPPET_LENGTH:
        return " ".join(words)
    wanted = tuple(plain_words(" ".join(terms)))
    places = (place for place, word in enumerate(words) if any(part.startswith(wanted) for part in plain_words(word)))
    start = max(0, next(places, 0) - WORDS_BEFORE_A_MATCH)
    return shorten(("…" if start else "") + " ".join(words[start:]), SNIPPET_LENGTH)


def read(caller: Caller, wanted: str) -> Document | None:
    """Returns None if the id is of some other kind of document."""
    if wanted == "journal":
        return _page(caller, None)
    found = _ID.fullmatch(wanted)
    return _READERS[found[1]](caller, int(found[2])) if found else None


def _page(caller: Caller, before: int | None) -> Document:
    entries = journal.of(caller) if before is None else journal.of(caller).filter(pk__lt=before)
    lines: list[str] = []
    room, oldest_shown = PAGE_LENGTH, None
    for entry in entries[: ENTRIES_PER_PAGE + 1]:
        line = f"{entry.written_at:%Y-%m-%d}, {shorten(entry.session.title, 40)}: {entry.text}"
        room -= len(line) + 1
        if lines and (room < 0 or len(lines) == ENTRIES_PER_PAGE):
            lines.append(f"For earlier entries, fetch 'journal-before:{oldest_shown}'.")
            break
        lines.append(line)
        oldest_shown = entry.pk
    page_id, path = ("journal", "") if before is None else (f"journal-before:{before}", f"?before={before}")
    text = "\n".join(reversed(lines)) or "There are no entries. Add one with update_session's add_note."
    return _document(caller, page_id, "Journal, oldest first", text, f"journal/{path}", "journal")


def _entry(caller: Caller, pk: int) -> Document:
    return _entry_document(caller, journal.get(caller, pk))


def _entry_document(caller: Caller, entry: JournalEntry) -> Document:
    title = f"Journal, {entry.written_at:%Y-%m-%d}, {shorten(entry.session.title, 40)}"
    return _document(caller, f"journal:{entry.pk}", title, entry.text, f"journal/?before={entry.pk + 1}", "journal")


def _sessions(caller: Caller) -> QuerySet[GameSession]:
    caller.require(Power.SEE_SECRETS)
    return GameSession.objects.filter(campaign_id=caller.campaign_id)


def _earlier_notes(caller: Caller) -> QuerySet[EarlierNotes]:
    return EarlierNotes.objects.filter(session__in=_sessions(caller))


def _notes(caller: Caller, pk: int) -> Document:
    if session := _sessions(caller).filter(pk=pk).first():
        return _notes_document(caller, session)
    raise NotFound(f"There is no game session with the id {pk}.")


def _notes_document(caller: Caller, session: GameSession) -> Document:
    title = f"Notes of {shorten(session.title, 40)}"
    document = _document(caller, f"notes:{session.pk}", title, session.notes, "session/", "notes")
    return _with_earlier_version(document, session.earlier_notes.all())


def _earlier(caller: Caller, pk: int) -> Document:
    if earlier := _earlier_notes(caller).filter(pk=pk).first():
        return _earlier_document(caller, earlier)
    raise NotFound(f"There are no earlier notes with the id {pk}.")


def _earlier_document(caller: Caller, earlier: EarlierNotes) -> Document:
    session = earlier.session
    title = f"Notes of {shorten(session.title, 40)} that were replaced on {earlier.replaced_at:%Y-%m-%d}"
    path = f"session/{session.pk}/notes/?before={earlier.pk + 1}"
    document = _document(caller, f"earlier-notes:{earlier.pk}", title, earlier.notes, path, "notes")
    return _with_earlier_version(document, session.earlier_notes.filter(pk__lt=earlier.pk))


def _with_earlier_version(document: Document, older: QuerySet[EarlierNotes]) -> Document:
    """Each version of the notes names the one before it, so that all can be read."""
    if pk := older.values_list("pk", flat=True).first():
        document.metadata["earlier_version"] = f"earlier-notes:{pk}"
    return document


def _document(caller: Caller, document_id: str, title: str, text: str, path: str, category: str) -> Document:
    url = network.link(f"/c/{caller.campaign_slug}/{path}")
    return Document(id=document_id, title=title, text=text, content=text, url=url, metadata={"category": category})


_READERS: dict[str, Callable[[Caller, int], Document]] = {
    "journal": _entry,
    "journal-before": _page,
    "notes": _notes,
    "earlier-notes": _earlier,
}
