"""What makes a table valid, whether it was typed, imported or sent with a call."""

import sys
from collections.abc import Sequence

from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_LABEL_LENGTH, MAX_TABLE_ROWS
from rolls.core.text import choices_hint, require_storable, shorten
from tables.engine.parts import Template, can_be_blank
from tables.engine.ranges import require_valid_range
from tables.engine.table import Row
from tables.engine.template import parse_template

_MAX_COLUMNS = 200  # blank cells take time but add no length, so no other limit would bound a draw

WEIGHT_HINT = "A weight is a number above 0, such as 3 or 0.5."


def require_row_count(count: int) -> None:
    if not count:
        raise Refusal("The table has no entries.", "Give it at least one.")
    if count > MAX_TABLE_ROWS:
        raise OverLimit(f"A table may have {MAX_TABLE_ROWS:,} rows, and this one has {count:,}.", "Split it.")


def require_valid_columns(columns: tuple[str, ...]) -> None:
    if len(columns) == 1:
        raise Refusal("A table with named columns needs two or more.")
    if len(columns) > _MAX_COLUMNS:
        raise OverLimit(f"A table may have {_MAX_COLUMNS} columns, and this one has {len(columns):,}.", "Split it.")
    seen = set()
    for name in columns:
        key = column_key(require_storable(name))
        if not key:
            raise Refusal("A column has no name.", "Name every column in the header.")
        if key in seen:
            raise Refusal(f"Two columns are named {shorten(name)!r}.", "Give each its own name.")
        seen.add(key)


def column_key(name: str) -> str:
    return name.strip().casefold()


def column_index(columns: Sequence[str], wanted: str, owner: str, hint_if_none: str) -> int:
    """`owner` is the table or the variable that has these columns."""
    for index, name in enumerate(columns):
        if column_key(name) == column_key(wanted):
            return index
    hint = choices_hint(wanted, (shorten(name, MAX_LABEL_LENGTH) for name in columns))
    raise Refusal(f"{owner} has no column {shorten(wanted)!r}.", hint or hint_if_none)


def parse_row(row: Row, columns: tuple[str, ...], *, has_dice: bool) -> tuple[Template, ...]:
    """The templates of a valid row's cells."""
    if len(row.cells) != (len(columns) or 1):
        expected = f"the header names {len(columns)} columns" if columns else "no header line names the columns"
        hint = "Put | between cells, and write \\| for a plain one."
        cells = "1 cell" if len(row.cells) == 1 else f"{len(row.cells)} cells"
        raise Refusal(f"The row has {cells}, but {expected}.", hint)
    if not 0 < row.weight <= sys.float_info.max:
        raise Refusal("The weight is not a finite number above 0.", WEIGHT_HINT)
    if has_dice != (row.range is not None):
        raise Refusal("Each row of a dice table has a range, and no row of a weighted table has one.")
    if row.range is not None:
        require_valid_range(row.range)
    templates = tuple(map(parse_template, row.cells))
    if all(map(can_be_blank, templates)):
        raise Refusal("The entry is empty, or can come out empty.", "Give it some text, such as 'Nothing'.")
    return templates
