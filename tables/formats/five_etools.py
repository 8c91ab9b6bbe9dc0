"""5etools JSON: the tables of a homebrew file, a book or an adventure, and its encounter and name tables."""

import re
from collections.abc import Iterator
from typing import Any

from tables.formats.dice import find_die
from tables.formats.document import without_doubtful
from tables.formats.draft import Draft
from tables.formats.entries import Link, Target, replace_links, roll, unsupported
from tables.formats.grid import read_grid
from tables.formats.limits import require_few_pieces
from tables.formats.naming import clipped
from tables.formats.source import Source, cleaned, refusals_in

_TAG = re.compile(r"\{@(\w++) ?+([^{}]*+)\}")
_DICE_TAGS = ("dice", "damage", "autodice")
# Most tags show their third part. These show their first, and the next show the part at the given index.
_SHOWN_FIRST = ("filter", "book", "adventure", "link", "5etools", "area", "color", "highlight", "footnote", "help")
_SHOWN_AT = {"deity": 3, "card": 3, "quickref": 4, "classFeature": 5, "subclassFeature": 7, "chance": 1, "d20": 1}
_WORDINGS = {"dc": "DC {}", "chance": "{} percent", "recharge": "(Recharge {})", "h": "Hit: "}
_DEEPEST = 40
# These stand for the braces of a placeholder while the tags around it are read.
_HIDE_BRACES = str.maketrans("{}|", "\x04\x05\x06")
_SHOW_BRACES = str.maketrans("\x04\x05\x06", "{}|")


def claims(source: Source) -> bool:
    return isinstance(source.tree, dict | list) and any(_tables(source.tree, ()))


def read(source: Source) -> list[Draft]:
    drafts: list[Draft] = []
    count = 0
    for table, names in _tables(source.tree, ()):
        cells = _cells(table)
        require_few_pieces(count := count + sum(map(len, cells)))
        title = clipped(_title(table, names))
        with refusals_in(title):
            found = read_grid(cells)
        names_given = [_words(table.get("name")), _words(table.get("caption"))]
        description = _words([table.get(key) for key in ("intro", "footnotes", "outro")])
        for draft in found:
            draft.heading = f"{title}: {draft.heading}" if draft.heading and len(found) > 1 else title
            draft.section = names[-1] if names else ""
            draft.keys += [*names_given, f"{draft.section}; {title}"]
            if description:
                draft.details["description"] = description
        drafts += found
    return without_doubtful(drafts, source)


def _tables(node: Any, names: tuple[str, ...], depth: int = 0) -> Iterator[tuple[dict[str, Any], tuple[str, ...]]]:
    """Each table, with the names of the sections around it."""
    if isinstance(node, dict):
        if _is_table(node):
            yield node, names
            return
        if isinstance(node.get("name"), str):
            names = (*names[-1:], clipped(_words(node["name"])))
        node = list(node.values())
    if isinstance(node, list) and depth < _DEEPEST:
        for child in node:
            if isinstance(child, dict | list):
                yield from _tables(child, names, depth + 1)


def _is_table(node: dict[str, Any]) -> bool:
    if isinstance(node.get("rows"), list):
        return bool(node.keys() & {"colLabels", "colLabelRows", "colStyles"})
    return "diceExpression" in node and isinstance(node.get("table"), list)


def _title(table: dict[str, Any], names: tuple[str, ...]) -> str:
    if own := _words(table.get("name") or table.get("caption")):
        return replace_links(own)
    levels = f"levels {table['minlvl']}–{table.get('maxlvl', '')}" if "minlvl" in table else ""
    return replace_links(": ".join(filter(None, [*names[-1:], _words(table.get("option") or levels)])))


def _cells(table: dict[str, Any]) -> list[list[str]]:
    if "rows" not in table:
        rows = [row for row in table["table"] if isinstance(row, dict)]
        header = [_label(table["diceExpression"]), "Result", "Attitude" if table.get("rollAttitude") else ""]
        cells = ([_span(row), _words(row.get("result")), _words(row.get("resultAttitude"))] for row in rows)
        return [header, *cells]
    labels = table.get("colLabels") or _listed(table.get("colLabelRows"))[-1]
    body = [row.get("row", row) if isinstance(row, dict) else row for row in table["rows"]]
    return [[_label(label) for label in _listed(labels)], *([_words(cell) for cell in _listed(row)] for row in body)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) and value else [value]


def _label(label: Any) -> str:
    """A column's header, where dice are the table's own and not a roll in an entry."""
    text = replace_links(_words(label))
    text = re.sub(r"\{\{roll:(.{0,200}?)\}\}", r"\1", text)
    return text if find_die(text) or "#$" not in text else "Roll"


def _span(roll: dict[str, Any]) -> str:
    low, high = (_words(roll.get("exact", roll.get(end))).removesuffix(".0") for end in ("min", "max"))
    return low if high in ("", low) else f"{low}-{'00' if high == '0' else high}"


def _words(entry: Any, depth: int = 0) -> str:
    """The text of an entry, which may be a string, or lists and sections of further entries."""
    if entry is None or depth > _DEEPEST:
        return ""
    if isinstance(entry, list):
        return " ".join(filter(None, (_words(part, depth + 1) for part in entry)))
    if not isinstance(entry, dict):
        return _untagged(cleaned(str(entry)))
    if isinstance(entry.get("roll"), dict) and "entry" not in entry:
        return _span(entry["roll"])
    keys = ("name", "caption", "entry", "entries", "items", "rows", "row", "value", "number")
    words = _words([entry.get(key) for key in keys], depth + 1)
    return words or unsupported(f"({_words(entry.get('type'), depth + 1)})")


def _untagged(text: str) -> str:
    for _ in range(5):  # tags may hold tags, and the innermost are read first
        text = _TAG.sub(lambda tag: _tag(tag[1], tag[2].split("|")).translate(_HIDE_BRACES), text)
    return text.translate(_SHOW_BRACES)


def _tag(kind: str, parts: list[str]) -> str:
    """A tag is {@kind name|source|what is shown}, and the last two are often left out."""
    name = parts[0]
    if kind in _DICE_TAGS:
        dice = name.replace("×", "*").replace(",", "")
        return roll(dice) or unsupported(_part(parts, 1) or name)
    at = 0 if kind in _SHOWN_FIRST else _SHOWN_AT.get(kind, 2)
    shown = _part(parts, at) or _WORDINGS.get(kind, "{}").format(name)
    if kind == "hit" and name.isdecimal():
        return f"+{name}"
    return str(Link(shown, [name], target=Target.PAGE)) if kind == "table" else shown


def _part(parts: list[str], at: int) -> str:
    return parts[at] if at < len(parts) else ""
