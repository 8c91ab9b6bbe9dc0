r"""A table as strict, lossless text: a die line, a header line, then one row a line.

Escapes: `\\`, `\|`, `\^`, `\n`, `\r`, `\t`, and `\&`, which stands for nothing and so keeps a line from being read
as something else, or a space from being trimmed. Backslashes that belong to a template pass through untouched.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from rolls.core.errors import Refusal
from rolls.core.limits import MAX_TABLE_ROWS
from rolls.core.text import require_storable, shorten
from tables.engine.arithmetic import parse_die
from tables.engine.parts import Template
from tables.engine.pastes import BARE_RANGES, kind_of_paste
from tables.engine.placeholders import (
    HIDDEN_CARET,
    HIDDEN_PIPE,
    double_plain_backslashes,
    hidden,
    shown,
    split_at_pipes,
)
from tables.engine.ranges import LEADING_RANGE, format_range, read_range
from tables.engine.table import Row, Table
from tables.engine.validation import WEIGHT_HINT, parse_row, require_row_count, require_valid_columns

_GUARD = "\\&"
_BYTE_ORDER_MARK = "\ufeff"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "|": "|", "^": "^", "&": ""}
_WRITE_ESCAPES = str.maketrans({_ESCAPES[letter]: "\\" + letter for letter in "nrt|"})
_ESCAPE = re.compile(r"(\\++)(.?)")
_WEIGHT = re.compile(r"\^(?<!\S\^)\s*+([\w.,+/%-]++)\Z")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?", re.IGNORECASE)
_DIE_ALONE = re.compile(r"\d*+d[\d%]\S*", re.IGNORECASE)
_ENDS_IN_A_WORD = re.compile(r"\s[^\W\d]{3,}\Z")
AS_WRITTEN = f"To keep a line as a plain row, start it with {_GUARD}."


class TextError(Refusal):
    def __init__(self, message: str, hint: str = "", line: int = 1) -> None:
        super().__init__(f"Line {line}: {message}", hint)
        self.line = line


class LooksPasted(TextError):
    code = "looks_pasted"


class _Outline(NamedTuple):
    dice: str | None
    header: tuple[int, str] | None
    rows: list[tuple[int, str]]  # each with its line number


def parse_text(text: str) -> Table:
    """The rows, die and columns in `text`."""
    return read_text(text)[0]


def parse_saved_text(text: str) -> Table:
    """For a text that is known to be valid. Its entries are not parsed, which is most of the work."""
    outline = _outline(text)
    columns = _read_cells(outline.header[1]) if outline.header else ()
    rows = tuple(_read_row(line, outline.dice) for _, line in outline.rows)
    return Table(rows=rows, dice=outline.dice, columns=columns)


def read_text(text: str, *, may_be_empty: bool = False) -> tuple[Table, list[tuple[Template, ...]]]:
    """Also gives each row's parsed cells, so that the table can be compiled without parsing it again.

    Only a list whose rows were all removed may be empty.
    """
    outline = _outline(text)
    _refuse_paste(outline)
    if outline.rows or outline.dice or not may_be_empty:
        first_line_too_many = outline.rows[MAX_TABLE_ROWS][0] if len(outline.rows) > MAX_TABLE_ROWS else 1
        with _on_line(first_line_too_many):
            require_row_count(len(outline.rows))
    columns: tuple[str, ...] = ()
    if outline.header:
        with _on_line(outline.header[0]):
            columns = _read_header(outline.header[1], has_dice=bool(outline.dice))
    rows = list(_read_rows(outline, columns))
    table = Table(rows=tuple(row for row, _ in rows), dice=outline.dice, columns=columns)
    return table, [templates for _, templates in rows]


def parse_weighted_row(line: str) -> Row:
    """One line of a table that has no die. Its cells are not yet checked against the table's columns."""
    return _read_row(line.strip(), None)


def row_lines(text: str) -> list[int]:
    """The line number of each row, from 1."""
    return [number for number, _ in _outline(text).rows]


@contextmanager
def _on_line(number: int) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        raise TextError(error.message, error.hint, number) from error


def _outline(text: str) -> _Outline:
    every_line = text.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [(number, line) for number, line in enumerate(map(str.strip, every_line), 1) if line]
    dice = None
    if lines and _is_die_line(lines[0][1], lines[-1][1]):
        number, dice = lines.pop(0)
        with _on_line(number):
            parse_die(require_storable(dice))
    header = lines.pop(0) if lines and len(split_at_pipes(lines[0][1])) > 1 else None
    return _Outline(dice, header, lines)


def _is_die_line(first: str, last: str) -> bool:
    """Dice with a word, as in `1d6 fire`, are a row. A mistyped die counts too, if the last line has a range."""
    if _ENDS_IN_A_WORD.search(first):
        return False
    try:
        parse_die(first)
    except Refusal:
        return bool(_DIE_ALONE.fullmatch(first) and LEADING_RANGE.match(last))
    return True


def _refuse_paste(outline: _Outline) -> None:
    lines = [outline.header, *outline.rows] if outline.header else outline.rows
    texts = [line for _, line in lines]
    if not texts or (outline.dice and texts[0][0] != "|" and all(LEADING_RANGE.match(row) for _, row in outline.rows)):
        return
    kind = kind_of_paste(texts)
    if kind and not (outline.dice and kind == BARE_RANGES):
        hint = f"Have the pasted text converted. {AS_WRITTEN}"
        raise LooksPasted(f"This looks like {kind}, not a table's text form.", hint, lines[0][0])


def _read_header(line: str, *, has_dice: bool) -> tuple[str, ...]:
    if _WEIGHT.search(line) or (has_dice and LEADING_RANGE.match(line)):
        hint = "Put a header such as Name | Trade above it, or write \\| for a plain pipe."
        raise Refusal("The row has several cells, but no header line names the columns.", hint)
    columns = _read_cells(line)
    require_valid_columns(columns)
    return columns


def _read_rows(outline: _Outline, columns: tuple[str, ...]) -> Iterator[tuple[Row, tuple[Template, ...]]]:
    for number, line in outline.rows:
        try:
            row = _read_row(line, outline.dice)
            templates = parse_row(row, columns, has_dice=bool(outline.dice))
        except Refusal as error:
            raise TextError(error.message, error.hint, number) from error
        yield row, templates


def _read_row(line: str, dice: str | None) -> Row:
    totals, weight = None, 1.0
    if dice:
        if not (found := LEADING_RANGE.match(line)):
            hint = f"Start it with one such as 7, 3-6 or 10+, then a space. If {shorten(dice)} is a row, not the die, "
            raise Refusal("The row has no range.", f"{hint}write {_GUARD}{shorten(dice)}.")
        totals, line = read_range(found), line[found.end() :]
    if found := _WEIGHT.search(line):
        weight, line = _read_weight(found[1]), line[: found.start()]
    return Row(_read_cells(line), _int_if_whole(weight), totals)


def _read_weight(written: str) -> float:
    if not _DECIMAL.fullmatch(written):
        raise Refusal(f"^{shorten(written)} is not a weight.", f"{WEIGHT_HINT} Write \\^ for a plain caret.")
    return int(written) if written.isdigit() and len(written) < 310 else float(written)


def _int_if_whole(weight: float) -> float:
    return int(weight) if 0 < weight < 1e15 and weight == int(weight) else weight


def _read_cells(line: str) -> tuple[str, ...]:
    require_storable(line)
    if "|" not in line and "\\" not in line:
        return (line.strip(),)
    return tuple(shown(_ESCAPE.sub(_unescaped, cell.strip())) for cell in split_at_pipes(line))


def _unescaped(found: re.Match[str]) -> str:
    backslashes, following = found.groups()
    if following in ("{", "}", HIDDEN_PIPE, HIDDEN_CARET):
        return found[0]
    pairs, is_escape = divmod(len(backslashes), 2)
    return "\\" * pairs + (_ESCAPES.get(following, "\\" + following) if is_escape else following)


def format_text(table: Table) -> str:
    """The text that `parse_text` reads back as the same rows, die and columns."""
    header = [_write_header(table.columns)] if table.columns else []
    if table.dice:
        return "\n".join([_write_die(table.dice), *header, *_write_ranged_rows(table.rows)])
    return "\n".join(_guarded([*header, *map(_write_row, table.rows)]))


def _write_die(dice: str) -> str:
    line = " ".join(dice.split())
    return parse_die(line).notation if _ENDS_IN_A_WORD.search(line) else line


def _guarded(lines: list[str]) -> list[str]:
    """Keeps the lines of a weighted table from being taken for a paste, or the first for a die."""
    if not lines:
        return lines
    if _is_die_line(lines[0], lines[-1]) or lines[0].startswith(_BYTE_ORDER_MARK):
        lines = [_GUARD + lines[0], *lines[1:]]
    if not kind_of_paste(lines):
        return lines
    return [line if line.startswith(_GUARD) else _GUARD + line for line in lines]


def _write_header(columns: Sequence[str]) -> str:
    # Names are not templates, so their braces must not open a placeholder.
    line = _join([re.sub(r"(?<=\{)(?=\{)", lambda _: _GUARD, _write_cell(name)) for name in columns])
    return _GUARD + line if LEADING_RANGE.match(line) else line


def _write_ranged_rows(rows: Sequence[Row]) -> Iterator[str]:
    ranges = [format_range(row.range or (None, None)) for row in rows]
    width = max(map(len, ranges), default=0) + 2  # two spaces, so that "3  - 6 wolves" is not the range 3 - 6
    return (totals.ljust(width) + _write_row(row) for totals, row in zip(ranges, rows, strict=True))


def _write_row(row: Row) -> str:
    line = _join([shown(_write_cell(hidden(cell))) for cell in row.cells]) or _GUARD
    return line if row.weight == 1 else f"{line} ^{_int_if_whole(row.weight)}"


def _join(cells: list[str]) -> str:
    return _WEIGHT.sub(r"\\\g<0>", " | ".join(cells).strip())


def _write_cell(cell: str) -> str:
    written = double_plain_backslashes(cell).translate(_WRITE_ESCAPES)
    if written[:1].isspace():
        written = _GUARD + written
    return written + _GUARD if written[-1:].isspace() else written
