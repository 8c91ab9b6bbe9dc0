"""The same tables as files of each kind that a GM imports."""

import json
from io import BytesIO

import docx
import openpyxl

from tests.support.pdfs import Sheet, pdf

ROWS = 20
HEADER = (f"d{ROWS}", "Find")


def of_each_kind(amount):
    """Files of `amount` tables, by name."""
    tables = {
        f"Hoard {table}": [(str(row), f"Chest {table} holds {row} rings") for row in range(1, ROWS + 1)]
        for table in range(amount)
    }
    return {f"hoards.{suffix}": write(tables) for suffix, write in _WRITERS.items()}


def _lines(separator):
    def write(tables):
        blocks = ("\n".join([title, *map(separator.join, [HEADER, *rows])]) for title, rows in tables.items())
        return "\n\n".join(blocks).encode()

    return write


def _markdown(tables):
    def table(rows):
        return "\n".join(f"| {' | '.join(row)} |" for row in [HEADER, ("---", "---"), *rows])

    return "\n\n".join(f"## {title}\n\n{table(rows)}" for title, rows in tables.items()).encode()


def _html(tables):
    def table(rows):
        return "".join(f"<tr><td>{total}</td><td>{text}</td></tr>" for total, text in [HEADER, *rows])

    return "".join(f"<h2>{title}</h2><table>{table(rows)}</table>" for title, rows in tables.items()).encode()


def _json(tables):
    return json.dumps({title: [text for _, text in rows] for title, rows in tables.items()}).encode()


def _yaml(tables):
    return "".join(
        f"{title}:\n" + "".join(f"  - {text}\n" for _, text in rows) for title, rows in tables.items()
    ).encode()


def _xlsx(tables):
    book = openpyxl.Workbook()
    for title, rows in tables.items():
        for row in [(title,), HEADER, *rows, ()]:
            book.active.append(row)
    book.save(saved := BytesIO())
    return saved.getvalue()


def _docx(tables):
    document = docx.Document()
    for title, rows in tables.items():
        document.add_heading(title)
        for cells, row in zip(document.add_table(ROWS + 1, 2).rows, [HEADER, *rows], strict=True):
            cells.cells[0].text, cells.cells[1].text = row
    document.save(saved := BytesIO())
    return saved.getvalue()


def _pdf(tables):
    sheets = [Sheet().heading(60, 80, title) for title in tables]
    for sheet, rows in zip(sheets, tables.values(), strict=True):
        sheet.table(60, 105, rows, header=HEADER)
    return pdf(*sheets)


_WRITERS = {
    "txt": _lines(" "),
    "csv": _lines(","),
    "md": _markdown,
    "html": _html,
    "json": _json,
    "yaml": _yaml,
    "xlsx": _xlsx,
    "docx": _docx,
    "pdf": _pdf,
}
