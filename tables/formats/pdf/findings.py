"""What was found on the pages of a PDF, before it is decided which of it is a dice table."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tables.engine.table import Range
from tables.formats.limits import require_few_pieces


@dataclass
class PrintedTable:
    """Numbered rows as the book prints them. They may yet turn out to be steps, or levels."""

    page: int
    title: str
    section: str
    lead: str
    header: list[str]
    ranges: list[Range]
    rows: list[list[list[str]]]  # each cell is a list of lines
    strays: list[str] = field(default_factory=list)  # lines among the rows that belong to none
    beside: str = ""  # the first cell of a column that was left out, but may belong to it
    beyond: str = ""  # a line after a break that was left out, but may belong to the row before the break
    last_lines: list[str] = field(default_factory=list)  # those that end a page and a row, but may be footers
    is_uneven: bool = False  # whether its parts have different numbers of columns
    are_set_off: bool = True  # whether punctuation or a wide space follows the ranges


@dataclass
class Findings:
    tables: list[PrintedTable] = field(default_factory=list)
    page_count: int = 0  # of those that were read
    pictures: list[int] = field(default_factory=list)  # the pages that are a picture, with next to no text
    garbled: list[int] = field(default_factory=list)  # the pages whose fonts do not say which letters they draw
    die_headings: list[tuple[int, str]] = field(default_factory=list)  # the page and text of each that names a die
    cell_count: int = 0

    def add(self, tables: Iterable[PrintedTable]) -> None:
        for table in tables:
            self.cell_count += len(table.rows) * len(table.header)
            require_few_pieces(self.cell_count, "cells")
            self.tables.append(table)
