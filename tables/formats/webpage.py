"""HTML: a saved web page, a table inside Markdown, or what a Word document was turned into."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rolls.core.errors import Refusal
from tables.formats.cells import MAX_COLUMNS, Cells
from tables.formats.document import Document
from tables.formats.draft import Draft
from tables.formats.limits import require_few_pieces, require_little_text
from tables.formats.markup import with_only_tags
from tables.formats.ranges import parse_range, split_range
from tables.formats.source import Source, cleaned

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = (*_HEADINGS, "p", "pre", "ol", "ul", "table")
_TAGS = (*_BLOCKS, "br", "li", "caption", "tr", "td", "th", "nav")
_LONGEST_CAPTION = 70
_SENTENCE_OR_STATISTIC = re.compile(r"[.!?]$|^(?!Table)\w+: [0-9]")


def claims(source: Source) -> bool:
    return source.suffix in (".html", ".htm", ".xhtml")


def read(source: Source) -> list[Draft]:
    document = Document(source)
    walk(source.text, document)
    return document.tables()


def walk(html: str, document: Document) -> None:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    body = etree.fromstring(f"<body>{with_only_tags(_TAGS, html)}</body>".encode(), parser)[0]
    if any(error.level_name == "FATAL" for error in parser.error_log):  # the parser has dropped the rest
        raise Refusal("The HTML is damaged, or nested too deeply.", "Copy the tables from the page, and paste them.")
    for block in _outermost(body):
        _block(block, document)


def _outermost(parent: Any) -> Iterator[Any]:
    """The blocks, without menus. A table that only lays out other tables is looked into."""
    waiting = list(parent)[::-1]
    while waiting:
        element = waiting.pop()
        if element.tag in _BLOCKS and not _is_a_frame(element):
            yield element
        elif element.tag != "nav":
            waiting += list(element)[::-1]


def _is_a_frame(element: Any) -> bool:
    """Whether it holds tables, and has fewer than two numbered rows of its own."""
    if element.find(".//table") is None:
        return False
    first_cells = element.xpath("tr/*[1]")
    return len([cell for cell in first_cells if cell.find(".//table") is None and parse_range(_words(cell))]) < 2


def _block(block: Any, document: Document) -> None:
    if block.tag in _HEADINGS:
        document.heading(_words(block), int(block.tag[1]))
    elif block.tag == "table":
        document.caption(" ".join(map(_words, block.findall("caption"))))
        document.grid(_cells(block))
    elif block.tag == "ol":
        items = enumerate(_items(block), _number(block, "start"))
        document.numbered([f"{number}. {item}" for number, item in items])
    elif block.tag == "ul" and (entries := list(filter(None, _items(block)))):
        document.bullets(entries)
    elif lines := _lines(block):
        _paragraph(lines, block, document)


def _paragraph(lines: list[str], block: Any, document: Document) -> None:
    is_short = len(lines) == 1 and len(lines[0]) <= _LONGEST_CAPTION and not _SENTENCE_OR_STATISTIC.search(lines[0])
    below = block.getnext()
    stands_over_rows = below is not None and (below.tag != "p" or split_range(_words(below)))
    if is_short and stands_over_rows and not split_range(lines[0]):
        document.caption(lines[0])
    else:
        document.paragraph(lines)


def _items(block: Any) -> list[str]:
    """A list that stands directly in another belongs to the item before it."""
    items: list[str] = []
    for child in block:
        if child.tag == "li" or not items:
            items.append(_words(child))
        else:
            items[-1] = f"{items[-1]} {_words(child)}".strip()
    return items


def _cells(table: Any) -> Cells:
    rows: Cells = []
    spanning: dict[int, tuple[int, str]] = {}  # for a column, the row at which its merged cell ends, and its text
    counted: Counter[int] = Counter()
    count = size = 0
    for at, row in enumerate(table.findall("tr")):
        cells: list[str] = []
        waiting = row.xpath("td|th")[::-1]
        while waiting or spanning.get(len(cells), (0, ""))[0] > at:
            until, text = spanning.get(len(cells), (0, ""))
            if until > at:
                cells.append("" if parse_range(text) else text)  # with no range, it is more of the row above
                continue
            cell = waiting.pop()
            text = _words(cell)
            if not text and cell.find("ol/li") is not None:  # Word numbers such cells by itself
                counted[len(cells)] += 1
                text = str(counted[len(cells)])
            for part in [text, *[""] * (min(_number(cell, "colspan"), MAX_COLUMNS) - 1)]:
                spanning[len(cells)] = at + _number(cell, "rowspan"), part
                cells.append(part)
            require_few_pieces(len(cells))
        rows.append(cells)
        require_few_pieces(count := count + len(cells))
        require_little_text(size := size + sum(map(len, cells)))
    return rows


def _number(element: Any, attribute: str) -> int:
    found = re.match("[0-9]{1,4}", element.get(attribute, ""))
    return int(found[0]) if found else 1


def _words(element: Any) -> str:
    return cleaned("".join(element.itertext()))


def _lines(element: Any) -> list[str]:
    if element.tag == "pre":
        parts = "".join(element.itertext()).split("\n")
    else:
        parts = [element.text or "", *(_words(child) + (child.tail or "") for child in element)]
    return [line for part in parts if (line := cleaned(part))]
