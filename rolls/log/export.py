"""The log as a file, a piece at a time. A GM's file has the journal after the rolls."""

import csv
import html
import io
import re
from collections.abc import Iterator
from typing import Any, Protocol

from pydantic_core import to_json

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign
from rolls.core.text import spreadsheet_text
from rolls.journal import entries as journal
from rolls.log import queries, reading
from rolls.log.entries import LogEntry, present
from rolls.log.pacing import paced

# This matches Markdown's marks, and the parts of an address that some renderers would turn into a link.
_MARKDOWN = re.compile(r"[\\`*_\[\]{}#|~$^@]|=(?==)|:(?=//)|(?<=www)\.", re.IGNORECASE)


class Format(Protocol):
    extension: str
    content_type: str
    journal_opening: str
    ending: str

    def __init__(self, sessions: dict[int | None, str]) -> None: ...
    def opening(self, title: str) -> str: ...
    def entry(self, entry: LogEntry) -> str: ...
    def journal_entry(self, entry: journal.Entry) -> str: ...


class Csv:
    extension, content_type = "csv", "text/csv"
    journal_opening = ending = ""
    _COLUMNS = (
        *("number", "timestamp", "session", "who", "via", "kind", "label", "notation", "total", "summary", "dice"),
        *("secret", "seed", "seed_chosen", "void_reason", "note"),
    )

    def __init__(self, sessions: dict[int | None, str]) -> None:
        self._sessions = sessions

    def opening(self, title: str) -> str:
        return "\ufeff" + self._line(list(self._COLUMNS))  # without the mark, Excel does not read it as UTF-8

    def entry(self, entry: LogEntry) -> str:
        cells = vars(entry) | {
            "timestamp": entry.timestamp.isoformat(timespec="seconds"),
            "session": self._sessions.get(entry.game_session),
            "dice": _breakdown(entry),
            "secret": "yes" if entry.secret else "",
            "seed_chosen": "yes" if entry.seed_chosen else "",
        }
        return self._line([cells[column] for column in self._COLUMNS])

    def journal_entry(self, entry: journal.Entry) -> str:
        cells = {
            "timestamp": entry.written_at.isoformat(timespec="seconds"),
            "session": entry.session_title,
            "via": entry.written_by,
            "kind": "journal",
            "note": entry.text,
        }
        return self._line([cells.get(column) for column in self._COLUMNS])

    def _line(self, cells: list[Any]) -> str:
        line = io.StringIO()
        csv.writer(line).writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
        return line.getvalue()


class Markdown:
    extension, content_type, ending = "md", "text/markdown", ""
    journal_opening = "\n## Journal\n\n"

    def __init__(self, sessions: dict[int | None, str]) -> None:
        self._sessions = sessions
        self._session_id: int | None = None

    def opening(self, title: str) -> str:
        return f"# {_plain(title)}\n\nTimes are in UTC.\n"

    def entry(self, entry: LogEntry) -> str:
        words = " · ".join(_plain(part) for part in _parts(entry) if part)
        return f"{self._heading(entry)}- **#{entry.number}** {entry.timestamp:%Y-%m-%d %H:%M} · {words}\n"

    def journal_entry(self, entry: journal.Entry) -> str:
        return f"- {entry.written_at:%Y-%m-%d %H:%M} · {_plain(entry.session_title)} · {_plain(entry.text)}\n"

    def _heading(self, entry: LogEntry) -> str:
        if entry.game_session in (None, self._session_id):
            return ""
        self._session_id = entry.game_session
        return f"\n## {_plain(self._sessions.get(entry.game_session, 'Session'))}\n\n"


class Json:
    extension, content_type, ending = "json", "application/json", "\n]}\n"
    journal_opening = '\n],"journal":['

    def __init__(self, sessions: dict[int | None, str]) -> None:
        self._sessions = [{"id": pk, "title": title} for pk, title in sessions.items()]
        self._separator = self._journal_separator = ""

    def opening(self, title: str) -> str:
        return f'{{"campaign":{to_json(title).decode()},"sessions":{to_json(self._sessions).decode()},"rolls":['

    def entry(self, entry: LogEntry) -> str:
        separator, self._separator = self._separator, ","
        return f"{separator}\n{entry.model_dump_json(exclude_defaults=True)}"

    def journal_entry(self, entry: journal.Entry) -> str:
        separator, self._journal_separator = self._journal_separator, ","
        return f"{separator}\n{entry.model_dump_json()}"


FORMATS: dict[str, type[Format]] = {"csv": Csv, "markdown": Markdown, "json": Json}


def pieces(caller: Caller, style: type[Format], wanted: queries.Filter) -> Iterator[str]:
    """Yields the file's text, from the oldest roll to the one that was newest when the export began."""
    rolls = queries.find(caller, wanted)
    newest = rolls.values_list("number", flat=True).first() or 0
    campaign = Campaign.objects.get(pk=caller.campaign_id)
    sessions = campaign.sessions.filter(pk=wanted.session_id) if wanted.session_id else campaign.sessions.order_by("pk")
    writer = style(dict(sessions.values_list("pk", "title")))
    yield writer.opening(campaign.name)
    for chunk in reading.with_large_rolls_apart(rolls, range(newest + 1)):
        yield "".join(writer.entry(present(roll, caller)) for roll in paced(chunk))
    # A filter by person, kind or text asks for certain rolls only.
    if caller.may(Power.SEE_SECRETS) and not (wanted.who or wanted.kind or wanted.text):
        yield from _journal_pieces(caller, writer, wanted.session_id)
    yield writer.ending


def _journal_pieces(caller: Caller, writer: Format, session_id: int | None) -> Iterator[str]:
    entries = journal.of(caller).filter(session_id=session_id) if session_id else journal.of(caller)
    if entries.exists():
        yield writer.journal_opening
    for chunk in journal.in_chunks(entries):
        yield "".join(writer.journal_entry(journal.present(entry)) for entry in paced(chunk))


def _breakdown(entry: LogEntry) -> str:
    return "; ".join(result["breakdown"] for result in entry.results or ())


def _parts(entry: LogEntry) -> list[str | None]:
    flags = ["secret roll" if words == "secret" else words for words in entry.flags()]
    note = f"note: {entry.note}" if entry.note else None
    return [entry.who, entry.label, entry.summary, _breakdown(entry), *flags, note]


def _plain(text: str) -> str:
    """Puts text on one line, and escapes all that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\g<0>", html.escape(" ".join(text.split()), quote=False))
