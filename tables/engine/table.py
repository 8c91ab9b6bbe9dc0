"""A table as a plain value, which the editor, the importers and the engine share."""

from dataclasses import dataclass
from typing import NamedTuple

# An import of this many tables gives them a tag, and a listing shows this many tables of one tag as a single line.
LARGE_SET = 20

Range = tuple[int | None, int | None]  # inclusive; None is an open end


class Row(NamedTuple):
    cells: tuple[str, ...]  # entry templates: one, or one for each of the table's columns
    weight: float = 1
    range: Range | None = None  # set in a dice table, and only there


@dataclass(frozen=True, kw_only=True)
class Table:
    rows: tuple[Row, ...]
    dice: str | None = None  # None in a weighted table
    columns: tuple[str, ...] = ()  # empty, or two names and more
    id: str = ""
    title: str = ""
    genre: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    credit: str = ""  # source and licence of an imported table
    no_repeats: bool = False
    players_may_use: bool = False

    def row_text(self, row: Row) -> str:
        """The whole row, unresolved, as one line."""
        if not self.columns:
            return row.cells[0]
        return "; ".join(f"{name}: {cell}" for name, cell in zip(self.columns, row.cells, strict=True) if cell)
