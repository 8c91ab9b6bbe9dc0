"""The tables of one page. Each is a piece, because a table may go on in the next column or on the next page."""

from dataclasses import dataclass, field
from itertools import pairwise

from tables.engine.table import Range
from tables.formats import headers
from tables.formats.pdf import captions
from tables.formats.pdf.captions import Caption, Span
from tables.formats.pdf.columns import REACH, Column, columns_before, columns_beside, own_columns
from tables.formats.pdf.marks import Mark, Run
from tables.formats.pdf.rows import ColumnCells, share_out
from tables.formats.pdf.runs import find_runs
from tables.formats.pdf.words import OTHER_LINE, Line, Page, Word, lines_of
from tables.formats.ranges import mostly_consecutive


@dataclass
class Piece:
    page: int
    run: Run
    spans: list[Span]  # of the ranges, and then of each column
    columns: list[ColumnCells]
    header: list[str]
    top: float
    is_at_the_top: bool = False  # of its column of the page
    is_at_the_foot: bool = False
    caption: Caption = field(default_factory=Caption)
    carried_over: list[list[Line]] = field(default_factory=list)  # in each column, text with nothing above it
    overflow: ColumnCells = field(default_factory=list)  # the end of each cell of the last row, after a break
    beyond: str = ""  # the line at the head of the next column, if it may or may not be the end of the last row
    last_line: str = ""  # the end of the last row, if it may as well be the page's footer
    strays: list[str] = field(default_factory=list)  # lines among the rows that belong to none
    beside: str = ""  # the first cell of a column that may or may not belong to the table

    @property
    def ranges(self) -> list[Range]:
        return [mark.range for mark in self.run]

    @property
    def left(self) -> float:
        return min(left for left, _ in self.spans)

    @property
    def right(self) -> float:
        return max(right for _, right in self.spans)

    @property
    def words(self) -> list[Word]:
        return [word for column in self.columns for cell in column for line in cell for word in line.words]


def pieces_on(page: Page) -> tuple[list[Piece], set[Word]]:
    """The pieces, and the words that they take up."""
    runs = [run for run in find_runs(page) if len(run) > 1 or run[0].is_set_off]
    # These are the ranges that are surely a table's, each under its first word. No other table may take them as text.
    counting_marks = {mark.parts[0]: mark for run in runs if _counts_up(run) for mark in run}
    pieces: list[Piece] = []
    taken: set[Word] = set()
    for run in sorted(runs, key=_precedence):
        if sum(mark.parts[0] in taken for mark in run) * 2 >= len(run):
            continue
        if (piece := _piece(run, page, counting_marks, taken)) and piece.words:
            pieces.append(piece)
            if _counts_up(run):
                taken.update(piece.words, (part for mark in run for part in mark.parts))
    return pieces, taken


def _precedence(run: Run) -> tuple[bool, float, float]:
    """The order in which runs take their words.

    Going from the left keeps a column of numbers inside one table from becoming another. Going from the bottom keeps
    a header from being taken for the end of the row above. Lone numbers come last, since most are cells.
    """
    return not _counts_up(run), run[0].word.right // 20, -run[0].word.y


def _counts_up(run: Run) -> bool:
    """Whether the ranges go up one by one, or in even steps, as they do in a table that is read across."""
    ranges = [mark.range for mark in run]
    steps = {(after[0] or 0) - (before[0] or 0) for before, after in pairwise(ranges)}
    return len(run) > 1 and (mostly_consecutive(ranges) or (len(run) > 2 and len(steps) == 1 and min(steps) <= 10))


def _piece(run: Run, page: Page, counting_marks: dict[Word, Mark], taken: set[Word]) -> Piece | None:
    beside = columns_beside(run, page)
    marks = [mark.word for mark in run]
    range_column = (min(mark.left for mark in marks), max(mark.right for mark in marks))
    before = columns_before(run, page, range_column, taken)
    after, doubtful = own_columns(run, page, range_column, beside, counting_marks)
    if before and after and not _has_a_header(after[0], range_column, marks[0], page):
        after = []
    if not (columns := before + after):
        return None
    limit = next((column.left for column in beside if column.left > columns[-1].right), float("inf"))
    edges = [min(range_column[0], columns[0].left) - marks[0].size, *(column.left for column in columns[1:]), limit]
    room = _room(run, page, range_column, columns[0], counting_marks)
    cells = [
        share_out(_lines(column, page, edge, room, run, taken), marks)
        for column, edge in zip(columns, pairwise(edges), strict=True)
    ]
    spans = [
        range_column,
        *((it.left, it.right) for it in before),
        *((max(it.left, range_column[1]), it.right) for it in after),
    ]
    top = min([marks[0].y, *(column[0][0].y for column in cells if column[0])])
    header = captions.header_words(page, spans, top, marks[0].size, counting_marks)
    piece = Piece(page.number, run, spans, cells, captions.header_cells(header, spans), top, beside=doubtful)
    piece.top = min([top, *(word.y for word in header)])
    _separate_strays(piece)
    if _counts_up(run):
        taken.update(header)
    return piece


def _has_a_header(column: Column, range_column: Span, mark: Word, page: Page) -> bool:
    spans = [range_column, (column.left, column.right)]
    header = captions.header_words(page, spans, mark.y, mark.size, ())
    name = captions.header_cells(header, spans)[1]
    return bool(name) and len({word.font for word in header}) == 1 and not headers.names_the_die(name)


def _room(run: Run, page: Page, range_column: Span, first: Column, counting_marks: dict[Word, Mark]) -> Span:
    """The heights between which the rows may lie: below whatever is above the ranges, and above the next ones."""
    top, bottom, size = run[0].word.y, run[-1].word.y, run[0].word.size
    above = page.lines_in(*range_column, top - REACH * size, top - OTHER_LINE * size)
    below = [
        line
        for line in page.lines_in(*range_column, bottom + OTHER_LINE * size, bottom + REACH * size)
        if line.words[0] in counting_marks or line.left + 2 < range_column[1] < first.left + 1 or _names_a_die(line)
    ]
    return (
        above[-1].y + 0.5 * size if above else top - REACH * size,
        below[0].y - 0.5 * size if below and not below[0].text[0].islower() else bottom + REACH * size,
    )


def _names_a_die(line: Line) -> bool:
    return headers.names_the_roll(line.phrases()[0].text) and len(line.phrases()[0].words) == 1


def _lines(column: Column, page: Page, edges: Span, room: Span, run: Run, taken: set[Word]) -> list[Line]:
    """The column's lines, with those above and below it that its first and last rows may take."""
    size = run[0].word.size
    top, bottom = run[0].word.y - 0.9 * size, run[-1].word.y + 0.9 * size
    left = edges[0] if edges[0] < run[0].word.left else column.left

    def within(lines: list[Line]) -> list[Word]:
        words: list[Word] = []
        for line in lines:
            if line.left < left - 3 * size or line.right > edges[1] or line.words[0] in taken:
                break
            words += line.words
        return words

    above = within(page.lines_in(left, column.right, room[0], top)[::-1])
    below = within(page.lines_in(left, column.right, bottom, room[1]))
    return lines_of({*above, *column.words, *below})


def _separate_strays(piece: Piece) -> None:
    """A subheading or a paragraph may stand between two rows."""
    size = piece.run[0].word.size
    for cell in piece.columns[0]:
        for at, (above, line) in enumerate(pairwise(cell), 1):
            is_outdented = line.left < piece.spans[0][1] and cell[0].left > piece.spans[0][1]
            is_apart = line.y - above.y > 1.7 * size or line.main.font not in {word.font for word in above.words}
            is_larger = line.size > 1.15 * above.size
            if not line.text[0].islower() and (is_larger or (is_outdented and is_apart)):
                piece.strays.append(" ".join(stray.text for stray in cell[at:]))
                del cell[at:]
                break
