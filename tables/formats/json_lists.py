"""Any other JSON or YAML: a list of entries, or lists under their names, as generators keep them."""

from collections.abc import Iterator
from typing import Any

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.formats import headers
from tables.formats.cells import Cells
from tables.formats.dice import find_die
from tables.formats.draft import Draft
from tables.formats.grid import read_grid
from tables.formats.limits import require_few_pieces
from tables.formats.naming import clipped
from tables.formats.plain import number_for_die, read_entries
from tables.formats.ranges import parse_range
from tables.formats.source import WHAT_IS_READ, Source, cleaned

_TITLES = ("title", "name", "caption")
_DICE = ("dice", "die", "roll", "formula")
_ROWS = ("entries", "rows", "results", "items", "table", "tables", "options", "values", "list", "data")
_DEEPEST = 20


def claims(source: Source) -> bool:
    return source.tree is not None


def read(source: Source) -> list[Draft]:
    others: list[str] = []
    drafts = list(_tables(source.tree, (), others))
    rows = sum(len(draft.rows) for draft in drafts)
    require_few_pieces(rows)
    if rows <= len(others) * 2:  # such as a program's settings, which happen to hold a list
        kind = "YAML" if source.suffix.startswith(".y") else "JSON"
        raise Refusal(f"This {kind} holds no tables that Rollbook knows.", WHAT_IS_READ)
    if others:
        names = shorten(", ".join(dict.fromkeys(others)), 500)
        source.notes.append(f"Passed over what is not a list of entries: {names}.")
    return drafts


def _tables(node: Any, path: tuple[str, ...], others: list[str]) -> Iterator[Draft]:
    """The tables at and below a node. The place of whatever else it holds is added to `others`."""
    if node and isinstance(node, dict | list) and len(path) < _DEEPEST:
        require_few_pieces(len(node))
        if drafts := _read(node):
            for draft in drafts:
                draft.section = path[-2] if len(path) > 1 else ""
                draft.heading = draft.heading or (path[-1] if path else "")
            yield from drafts
        elif isinstance(node, dict):
            yield from _tables_in_mapping(node, path, others)
        else:
            for item in node:  # An item has no name of its own, so it takes that of its list.
                yield from _tables(item, (*path, path[-1] if path else ""), others)
    elif node:
        others.append(".".join(dict.fromkeys(filter(None, path))) or "a value")


def _tables_in_mapping(node: dict[Any, Any], path: tuple[str, ...], others: list[str]) -> Iterator[Draft]:
    details = {_text(key).lower().lstrip("_"): _text(value) for key, value in node.items() if _is_plain(value)}
    title = clipped(next((details[key] for key in _TITLES if key in details), ""))
    dice = next((find_die(details[key]) for key in _DICE if key in details), None)
    numbered = {key: value for key, value in node.items() if parse_range(_text(key))}
    children = node
    if 1 < len(numbered) < len(node) and "rows" not in node:  # the rows stand beside the table's name
        children = {key: node[key] for key in node if key not in numbered} | {"rows": numbered}
    for key, child in children.items():
        name = clipped(_text(key))
        if name.lower().lstrip("_") in (*_TITLES, *_DICE, "description") and _is_plain(child):
            continue
        is_own = name.lower() in _ROWS and bool(title or path)
        heading = (title or path[-1]) if is_own else name
        for draft in _tables(child, (*path, heading), others):
            if is_own and not draft.dice:
                number_for_die(draft, None if draft.ranges else dice)
                draft.dice = dice if draft.ranges else None
            if is_own and details.get("description"):
                draft.details.setdefault("description", details["description"])
            yield draft


def _read(node: dict[Any, Any] | list[Any]) -> list[Draft]:
    """The tables that a list or a mapping is by itself, if it is any."""
    if isinstance(node, dict):
        return _keyed(list(node.items()))
    if all(map(_is_plain, node)):
        return [read_entries([_text(entry) for entry in node])]
    if all(isinstance(entry, list) and all(map(_is_plain, entry)) for entry in node):
        return _undoubted([[_text(cell) for cell in entry] for entry in node], weights_unnamed=True)
    if all(_is_plain(entry) or _is_pair(entry) for entry in node):
        pairs = [pair for entry in node for pair in (entry.items() if isinstance(entry, dict) else [(entry, None)])]
        if len({key for key, _ in pairs}) > 1 or len(pairs) == 1:
            return _keyed(pairs) or [read_entries([_as_written(key, value) for key, value in pairs])]
    return _records(node)


def _as_written(key: object, value: object) -> str:
    """YAML takes an entry with a colon in it, "Trap: a pit", for a name and a value."""
    return ": ".join(filter(None, [_text(key), _text(value)]))


def _keyed(pairs: list[tuple[Any, Any]]) -> list[Draft]:
    """Entries under their ranges, or weights under their entries."""
    if all(parse_range(_text(key)) for key, _ in pairs):
        if all(_is_plain(value) for _, value in pairs):
            return _undoubted([["Roll", "Result"], *([_text(key), _text(value)] for key, value in pairs)])
        return _records([{"Roll": key, **(value if isinstance(value, dict) else {"": value})} for key, value in pairs])
    weights = [value for _, value in pairs if value is not None]
    if len(pairs) > 1 and weights and all(map(_is_a_weight, weights)):
        drafts = _undoubted([["Weight", "Result"], *([_text(value) or "1", _text(key)] for key, value in pairs)])
        drafts[0].notes.append("The numbers were taken as weights.")
        return drafts
    return []


def _records(entries: list[Any]) -> list[Draft]:
    """Reads a list of mappings as a grid with a column for each key."""
    records = [entry for entry in entries if isinstance(entry, dict)]
    keys = list(dict.fromkeys(key for record in records for key in record))
    text_key = next((key for key in keys if headers.names_results(_text(key))), None)
    if len(records) < len(entries) and (text_key is None or any(isinstance(entry, list) for entry in entries)):
        return []
    rows = [entry if isinstance(entry, dict) else {text_key: entry} for entry in entries]
    texts = [{key: _cell(key, value) for key, value in row.items()} for row in rows]
    if any(None in row.values() for row in texts):
        return []
    require_few_pieces(len(keys) * len(rows))
    cells = [[row.get(key) or "" for key in keys] for row in texts]
    if len(keys) == 1:
        return [read_entries([row[0] for row in cells])]
    return _undoubted([[_text(key) for key in keys], *cells])


def _cell(key: object, value: Any) -> str | None:
    """A value as text, or None if it is more than a cell can hold."""
    if isinstance(value, list) and 0 < len(value) <= 2 and headers.names_the_roll(_text(key)):
        return "-".join(map(_text, value)) if all(map(_is_plain, value)) else None
    return _text(value) if _is_plain(value) else None


def _undoubted(cells: Cells, *, weights_unnamed: bool = False) -> list[Draft]:
    """The tables in these cells, or none if any may not be a random table."""
    drafts = read_grid(cells)
    is_weighted = weights_unnamed and any(row.weight != 1 for draft in drafts for row in draft.rows)
    return drafts if is_weighted or not any(draft.doubt for draft in drafts) else []


def _is_plain(value: object) -> bool:
    return not isinstance(value, dict | list)


def _is_a_weight(value: object) -> bool:
    return _is_plain(value) and headers.parse_weight(_text(value)) is not None


def _is_pair(entry: object) -> bool:
    return isinstance(entry, dict) and len(entry) == 1 and all(map(_is_plain, entry.values()))


def _text(value: object) -> str:
    return "" if value is None else cleaned(str(value))
