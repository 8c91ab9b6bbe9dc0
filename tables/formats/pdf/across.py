"""Tables whose ranges run along the top, with the results beneath them."""

from collections.abc import Iterator

from tables.formats import headers
from tables.formats.pdf import captions
from tables.formats.pdf.findings import PrintedTable
from tables.formats.pdf.words import Line, Page, lines_of
from tables.formats.ranges import follows, parse_range

_FEWEST_RANGES = 3
_WIDEST_STEP = 2.6  # from one line of the table to the next, in sizes of the type


def tables_across(page: Page) -> Iterator[PrintedTable]:
    """Only a die or "Roll" in the corner tells such a table from a track or a calendar."""
    for y, corner in page.phrases:
        if len(corner.words) > 3 or corner.text.casefold() in headers.NOT_ALWAYS_ROLLED:
            continue
        if headers.names_the_roll(corner.text) and (tops := _ranges_after(corner, page)):
            spans = [(phrase.left, phrase.right) for phrase in (corner, *tops)]
            if not (results := _results(page, spans, y, corner.size)):
                continue
            above = page.lines_above(corner.left, tops[-1].right, y, corner.size)
            names, *rows = map(list, zip(*results, strict=True))
            yield PrintedTable(
                page.number,
                *captions.caption(above[::-1], page, tops[0].main, set()),
                header=[corner.text, *(" ".join(name) for name in names)],
                ranges=[span for top in tops if (span := parse_range(top.text))],
                rows=rows,
            )


def _ranges_after(corner: Line, page: Page) -> list[Line]:
    beside = [word for word in page.between(corner.y - 2, corner.y + 2) if word.left > corner.right]
    tops: list[Line] = []
    before = None
    for phrase in lines_of(beside)[0].phrases() if beside else ():
        if not (span := parse_range(phrase.text)) or (before and not follows(before, span)):
            break
        tops.append(phrase)
        before = span
    return tops if len(tops) >= _FEWEST_RANGES else []


def _results(page: Page, spans: list[captions.Span], y: float, size: float) -> list[list[list[str]]]:
    """Each printed row, as its label and a cell for each range. A line with no label wraps the row above."""
    results: list[list[list[str]]] = []
    for line in page.lines_below(spans[0][0], spans[-1][1] + size, y, size):
        cells = captions.header_cells(line.words, spans)
        if parse_range(cells[0]):
            return []  # a grid, which is found by the ranges down its side
        is_in_columns = all(captions.is_over_one_column(phrase, spans) for phrase in line.phrases())
        if line.y - y > _WIDEST_STEP * size or not is_in_columns or headers.names_the_die(cells[0]):
            break
        if all(cells[1:]) and (cells[0] or not results):
            results.append([[] for _ in spans])
        elif not results or line.y - y > 1.5 * size:
            break
        for lines, text in zip(results[-1], cells, strict=True):
            if text:
                lines.append(text)
        y = line.y
    return results
