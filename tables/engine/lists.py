"""Adding rows to a table that is a list, such as a game's threads, and removing them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rolls.core.errors import Refusal
from rolls.core.text import choices_hint, shorten
from tables.engine.table import Row, Table
from tables.engine.textform import parse_weighted_row
from tables.engine.validation import parse_row, require_row_count


def changed(table: Table, *, add: Sequence[str], remove: Sequence[str]) -> Table:
    """Removes rows, then adds others at the end. Each is written as a line of the table's text."""
    if table.dice:
        raise Refusal(
            f"{table.id} is rolled on {table.dice}, so a row cannot come or go without changing the others' ranges.",
            "Read it with get_random_table, and send all of it as text. add and remove are for lists with no die.",
        )
    rows = (*_without(table, remove), *(_new_row(table, line) for line in add))
    if rows:
        require_row_count(len(rows))
    return replace(table, rows=rows)


def _new_row(table: Table, line: str) -> Row:
    try:
        if "\n" in line.strip():
            raise Refusal("It has several lines.", "Send each row as an item of its own.")
        row = parse_weighted_row(line)
        parse_row(row, table.columns, has_dice=False)
    except Refusal as refusal:
        header = shorten(" | ".join(table.columns), 500)
        hint = f"The columns are: {header}. {refusal.hint}" if header else refusal.hint
        raise Refusal(f"{shorten(line)!r} cannot be added. {refusal.message}", hint) from refusal
    return row


def _without(table: Table, lines: Sequence[str]) -> list[Row]:
    """Each line removes one row, so that a thread that is listed twice can lose half its chance."""
    places = _places(table) if lines else {}
    removed: set[int] = set()
    for line in lines:
        for name in _names_in(line):
            if found := [at for at in places.get(name, ()) if at not in removed]:
                break
        else:
            left = {shorten(table.row_text(row), 80) for at, row in enumerate(table.rows) if at not in removed}
            hint = choices_hint(line, left) or "It has no rows to remove."
            raise Refusal(f"{table.id} has no row {shorten(line)!r}, so nothing was changed.", hint)
        if len(alike := {table.rows[at].cells for at in found}) > 1:
            hint = choices_hint(line, (shorten(" | ".join(cells), 200) for cells in alike))
            raise Refusal(f"{shorten(line)!r} could mean several rows of {table.id}, so nothing was changed.", hint)
        removed.add(found[-1])  # a pool numbers identical rows from the top, so the others keep their keys
    return [row for at, row in enumerate(table.rows) if at not in removed]


def _places(table: Table) -> dict[tuple[str, str], list[int]]:
    """A row is named by its cells, by its text as a draw shows it, or by its first cell."""
    places = defaultdict(list)
    for at, row in enumerate(table.rows):
        texts = {" | ".join(row.cells), table.row_text(row), row.cells[0]}
        for name in {name for text in texts for name in (("exact", text), ("loose", _loose(text)))}:
            places[name].append(at)
    return places


def _names_in(line: str) -> list[tuple[str, str]]:
    """What a line may mean, the most exact first."""
    try:
        texts = [line.strip(), " | ".join(parse_weighted_row(line).cells)]
    except Refusal:
        texts = [line.strip()]
    return [("exact", text) for text in texts] + [("loose", _loose(text)) for text in texts]


def _loose(text: str) -> str:
    return " ".join(text.casefold().split())
