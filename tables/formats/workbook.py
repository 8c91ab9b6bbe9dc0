"""Spreadsheets in Excel's and OpenDocument's formats: the tables of every sheet."""

import io
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, islice
from typing import Any

from rolls.core.errors import Refusal
from tables.formats import delimited, office, webpage
from tables.formats.cells import Cells
from tables.formats.draft import Draft
from tables.formats.limits import MAX_PIECES, require_few_pieces, require_little_text
from tables.formats.source import Source, refusals_in, scrub

_NOTES = re.compile(r"notes?|read ?me|about|info|instructions|cover|contents|index|credits|licen[cs]e", re.IGNORECASE)
_FORMULA = re.compile(rb"[<:]f[\s/>]")
_UNNAMED_SHEETS = ("sheet", "tabelle", "feuil", "feuille", "hoja", "foglio", "blad")

Sheet = tuple[str, Iterable[Iterable[object]]]  # its name, and the values in its rows


def claims(source: Source) -> bool:
    return source.suffix in (".xlsx", ".xlsm", ".xls", ".ods")


def read(source: Source) -> list[Draft]:
    if source.suffix == ".xls" and not source.data.startswith((b"PK", office.OLD_CONTAINER)):
        # Web sites often give this name to HTML or to tabbed text.
        return webpage.read(source) if "<table" in source.text.lower() else delimited.read(source)
    drafts: list[Draft] = []
    for name, rows in _sheets(source.data).items():
        with refusals_in(f"Sheet “{name}”"):
            found = delimited.read_sheet(rows, name)
        if _NOTES.fullmatch(name) and not any(draft.ranges for draft in found):
            source.notes.append(f"Passed over the sheet “{name}”: it holds notes. To import it, rename it.")
            continue
        for draft in found:
            if not draft.heading and name.casefold().rstrip("0123456789 ") not in _UNNAMED_SHEETS:
                draft.heading = name
        drafts += found
    return drafts


def _sheets(data: bytes) -> dict[str, Cells]:
    office.require_unlocked(data)
    cells: dict[str, Cells] = {}
    count = size = 0
    with office.refusing_damage("a spreadsheet"):
        if data.startswith(office.OLD_CONTAINER):
            sheets = _xls_sheets(data)
        else:
            parts = office.parts_of(data)
            sheets = _ods_sheets(parts) if "content.xml" in parts else _xlsx_sheets(parts)
        for name, values in sheets:
            rows = cells[scrub(name)] = []
            for row in values:
                rows.append([_text(value) for value in islice(row, MAX_PIECES + 1)])
                require_few_pieces(count := count + (len(rows[-1]) or 1))
                require_little_text(size := size + sum(map(len, rows[-1])))
    return cells


def _xlsx_sheets(parts: dict[str, bytes]) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    file = office.as_file(parts)
    book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the stated size is often wrong
        yield sheet.title, sheet.iter_rows(values_only=True)
    if any(map(_FORMULA.search, parts.values())):  # openpyxl gives values or formulas, never both
        formulas = load_workbook(file, read_only=True, keep_links=False)
        for sheet, as_written in zip(book.worksheets, formulas.worksheets, strict=True):
            _require_saved_values(sheet, as_written)


def _xls_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    try:
        book = xlrd.open_workbook(file_contents=data, on_demand=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise office.locked() if "encrypted" in str(error) else error from None
    for sheet in book:
        yield sheet.name, (map(value, row) for row in sheet.get_rows())


def _ods_sheets(parts: dict[str, bytes]) -> Iterator[Sheet]:
    from odfdo import Document

    require_few_pieces(parts["content.xml"].count(b"table-cell ") + parts["content.xml"].count(b"table-cell/"))
    for table in Document(office.as_file(parts)).body.get_elements("*/table:table | table:table"):
        rows = table.get_elements("table:table-row | */table:table-row | */*/table:table-row")
        yield table.get_attribute_string("table:name") or "", _ods_rows(rows)


def _ods_rows(rows: list[Any]) -> Iterator[list[object]]:
    """Equal cells and rows are stored once with a count, and blank ones may be counted to the edge of the sheet."""
    for row in rows:
        values: list[object] = []
        blanks = 0
        for cell in row.get_elements("table:table-cell | table:covered-table-cell"):
            if (value := _ods_value(cell)) == "":
                blanks += cell.repeated or 1
                continue
            require_few_pieces(len(values) + blanks + (cell.repeated or 1))
            require_little_text(len(str(value)) * (cell.repeated or 1))
            values += [""] * blanks + [value] * (cell.repeated or 1)
            blanks = 0
        for _ in range((row.repeated or 1) if values else 1):
            yield values


def _ods_value(cell: Any) -> object:
    if cell.type in ("float", "percentage", "currency"):
        return float(cell.value)
    if cell.type in ("date", "boolean"):
        return cell.value
    return " ".join(part.inner_text for part in cell.get_elements("text:p | text:h | text:list"))  # not its comment


def _require_saved_values(sheet: Any, as_written: Any) -> None:
    as_written.reset_dimensions()
    for cell, written in zip(chain.from_iterable(sheet.rows), chain.from_iterable(as_written.rows), strict=True):
        if written.data_type == "f" and cell.value is None and cell.data_type != "str":  # "str": it gave empty text
            raise Refusal(
                f"Sheet “{scrub(sheet.title)}”: the formula in cell {written.coordinate} has no saved value.",
                "Open the workbook in a spreadsheet program and save it again, or type the value.",
            )


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else scrub(str(value))
