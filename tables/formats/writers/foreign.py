"""Rows for programs that write rolls and references in their own way, and have no columns or open ranges."""

import re
from collections.abc import Callable
from fractions import Fraction
from math import lcm

from rolls.core.text import shorten
from tables.engine.checks import row_chances
from tables.engine.placeholders import unescape
from tables.engine.table import Table
from tables.formats.dice import bounds
from tables.formats.entries import pieces
from tables.formats.ranges import extent
from tables.formats.source import one_line
from tables.formats.writers.dialects import Dialect

_ENDLESS = 9_999  # stands for the end of a die that explodes
_FINEST_CHANCE = 1_000_000
_WITHOUT_OPTIONS = re.compile(r"\{\{\s*(roll|table)\s*:((?:(?!\{\{)[^|])+)\}\}", re.IGNORECASE)


def whole_rows(table: Table, notes: list[str]) -> list[str]:
    if table.columns:
        notes.append(f"{table.id}: the columns were joined into one text.")
    return [one_line(table.row_text(row)) for row in table.rows]


def translate(table: Table, text: str, dialect: Dialect, reference: Callable[[str], str], notes: list[str]) -> str:
    """The entry as that program writes it. `reference` writes a reference to the table with a given id."""
    if re.search(r"\[\[|[@&]\w{1,30}\[", text):
        notes.append(f"{table.id}: some text in square brackets will be taken for a roll or a link.")
    written = []
    for piece, is_placeholder in pieces(text):
        if not is_placeholder:
            piece = unescape(piece, in_placeholder=False, before_placeholder=False)
        elif not (simple := _WITHOUT_OPTIONS.fullmatch(piece)):
            notes.append(f"{table.id}: picks, variables, conditions, “again” and options stay as text.")
        elif simple[1].lower() == "table":
            piece = reference(simple[2].strip().lower())
        elif dice := dialect.write(simple[2]):
            piece = f"[[{dice}]]"
        else:
            notes.append(f"{table.id}: {dialect.name} cannot roll {shorten(simple[2].strip())}, so it stays as text.")
        written.append(piece)
    return "".join(written)


def closed_ranges(table: Table) -> list[tuple[int, int]]:
    """A dice table's ranges, with each open end closed where its die stops."""
    spans = [row.range or (None, None) for row in table.rows]
    first, last = extent(spans)
    least, most = bounds(table.dice or "")
    lowest = min(first, -_ENDLESS if least is None else least)
    highest = max(last, _ENDLESS if most is None else most)
    return [(lowest if low is None else low, highest if high is None else high) for low, high in spans]


def whole_chances(table: Table, notes: list[str]) -> list[int]:
    """Whole numbers in proportion to the chances of a dice table's rows. A row that gets 0 is to be left out."""
    fractions = [Fraction(chance).limit_denominator(_FINEST_CHANCE) for chance in row_chances(table)]
    scale = 1
    for fraction in fractions:
        scale = min(lcm(scale, fraction.denominator), _FINEST_CHANCE)
    weights = [round(fraction * scale) for fraction in fractions]
    for row, weight in zip(table.rows, weights, strict=True):
        if not weight:
            notes.append(f"Left out “{shorten(table.row_text(row))}” of {table.id}: it never comes up, or hardly ever.")
    return weights
