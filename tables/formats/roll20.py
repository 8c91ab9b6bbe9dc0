"""The chat commands of Roll20's TableExport script."""

import re

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.engine.table import Row
from tables.engine.template import TABLE_ID
from tables.formats.dialects import from_roll20
from tables.formats.draft import Draft
from tables.formats.entries import Link, roll, unsupported
from tables.formats.headers import parse_weight
from tables.formats.markup import html_text
from tables.formats.naming import title_from_name
from tables.formats.source import Source, cleaned, one_line, refusals_in

_COMMAND = re.compile(r"^[ \t]*+!import-table(-item)? +--", re.MULTILINE | re.IGNORECASE)
ESCAPES = {"[": "<%%91%%>", "]": "<%%93%%>", "--": "<%%-%%>", " --": "[TABLEEXPORT:ESCAPE]"}
_CHARACTER_CODE = re.compile(r"<%%([0-9]{1,5})%%>|&#(37|38|63|64);(?=\{)")
_INLINE = re.compile(r"\[\[ ?(?:([0-9]{0,2})t\[([^\[\]]{1,200})\] ?|([^\[\]]{1,200}(?:\[[\w ]{1,30}\] ?)?))\]\]")


def claims(source: Source) -> bool:
    return bool(_COMMAND.search(source.text))


def read(source: Source) -> list[Draft]:
    drafts: dict[str, Draft] = {}
    for number, line in enumerate(map(one_line, source.text.split("\n")), 1):
        if command := _COMMAND.match(line):
            name, *fields = line[command.end() :].split(" --")
            name = name.strip()
            if name.casefold() not in drafts:
                drafts[name.casefold()] = _open_draft(_unescaped(name))
            with refusals_in(f"Line {number}"):
                _apply_command(drafts[name.casefold()], fields, is_item=bool(command[1]))
        elif line:
            source.notes.append(f"Passed over line {number}, which is not a table's command: “{shorten(line)}”.")
    return list(drafts.values())


def _open_draft(name: str) -> Draft:
    is_id = bool(TABLE_ID.match(name))
    details = {"title": title_from_name(name), "id": name if is_id else ""}
    return Draft(keys=[name], details=details, guessed={"title"} if is_id else set())


def _apply_command(draft: Draft, fields: list[str], *, is_item: bool) -> None:
    if not is_item:
        draft.details["players_may_use"] = "show" in map(str.lower, fields)
        return
    text_ends, weight = _weight_among(fields)
    text = _unescaped(" --".join(fields[:text_ends]))
    if "</" in text or "<br" in text:
        text = html_text(text)
    draft.rows.append(Row((_INLINE.sub(_inline, text),), weight))
    if any(fields[text_ends + 1 :]):
        draft.notes.append("The pictures were left out.")


def _weight_among(fields: list[str]) -> tuple[int, float]:
    """The place of an item's weight, and its value. The text may hold " --" itself, so places count from the end."""
    for at in (len(fields) - 2, len(fields) - 1):
        if at > 0 and (weight := parse_weight(fields[at].strip())) is not None:
            return at, weight
    if len(fields) > 1 and fields[1]:
        raise Refusal(f"The weight “{shorten(fields[1])}” is not a number above 0.", "Correct it.")
    return 1, 1


def _unescaped(text: str) -> str:
    for plain, escaped in ESCAPES.items():
        text = text.replace(escaped, plain)
    return cleaned(_CHARACTER_CODE.sub(lambda found: chr(int(found[1] or found[2])), text))


def _inline(found: re.Match[str]) -> str:
    times, table, dice = found.groups()
    if table:
        return str(Link(table, [table], int(times or 1) or 1))
    return roll(from_roll20(dice)) or unsupported(found[0])
