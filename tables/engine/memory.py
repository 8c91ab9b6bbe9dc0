"""About how many bytes a compiled table takes. Its text is no guide: a character of that may take 4 bytes, or 400."""

from collections.abc import Callable, Sequence
from sys import getsizeof

from tables.engine.parts import Placeholder, Template, Total
from tables.engine.table import Table

_TABLE_BYTES = 6_000
_ROW_BYTES = 230
_RANGE_BYTES = 350
_CELL_BYTES = 70
_PART_BYTES = 70
_BYTES_PER_PARSED_CHARACTER = 42


def parsed_bytes(table: Table, templates: Sequence[Sequence[Template]]) -> int:
    """The table before anything is drawn from it."""
    texts = (*table.columns, *table.tags, table.description, table.credit)
    size = _TABLE_BYTES + sum(map(getsizeof, texts)) + len(table.rows) * _ROW_BYTES
    if table.dice:
        size += len(table.rows) * _RANGE_BYTES + len(table.dice) * _BYTES_PER_PARSED_CHARACTER
    counted: set[int] = set()  # rows that repeat a placeholder share one parsed copy
    for row, row_templates in zip(table.rows, templates, strict=True):
        for cell, template in zip(row.cells, row_templates, strict=True):
            size += _CELL_BYTES + getsizeof(cell)
            if "{{" in cell:
                size += _template_bytes(cell, template, counted)
    return size


def _template_bytes(cell: str, template: Template, counted: set[int]) -> int:
    size = getsizeof(cell) + len(template) * _PART_BYTES
    placeholders = {id(part) for part in template if not isinstance(part, str)}
    if not placeholders <= counted:
        counted |= placeholders
        size += (len(cell) - sum(map(_length_kept_as_text, template))) * _BYTES_PER_PARSED_CHARACTER
    return size


def _length_kept_as_text(part: str | Placeholder) -> int:
    if isinstance(part, Total) and isinstance(part.roll, str):
        return len(part.roll) + len("roll:")
    return len(part) if isinstance(part, str) else 0


class Growth:
    """What a table has worked out for its draws, such as the odds of its die. Nothing is ever counted off again."""

    def __init__(self) -> None:
        self.size = 0
        self.on_change: Callable[[], None] | None = None

    def add(self, size: int) -> None:
        self.size += size
        if self.on_change:
            self.on_change()
