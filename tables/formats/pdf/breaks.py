"""What a break between two columns or pages parts from a table: its title, its header, or the end of a row."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from math import inf

from tables.formats import headers
from tables.formats.pdf.captions import caption
from tables.formats.pdf.pieces import Piece, pieces_on
from tables.formats.pdf.rows import ColumnCells
from tables.formats.pdf.words import Line, Page, Word, lines_of

_FULL_STOPS = (".", "!", "?")
_LINES_OF_A_FOOTER = 1  # A footer stays on its page if no page nearby has the same.


def find_pieces(pages: Iterable[Page]) -> Iterator[tuple[int, list[Piece]]]:
    """Each page's number and pieces. The next page may still add to the last row of one."""
    before: Page | None = None
    pieces_before: list[Piece] = []
    in_tables_before: set[Word] = set()
    for page in pages:
        pieces, in_tables = pieces_on(page)
        in_tables |= {part for piece in pieces for mark in piece.run for part in mark.parts}
        previous = before if before and before.number == page.number - 1 else None
        for piece in pieces:
            _add_what_is_above(piece, page, previous, in_tables | in_tables_before)
            _add_overflow(piece, page, page, in_tables)
            piece.last_line = _possible_footer(piece, page)
        if previous:
            for piece in pieces_before:
                _add_overflow(piece, previous, page, in_tables)
        yield page.number, pieces
        before, pieces_before, in_tables_before = page, pieces, in_tables


def _add_what_is_above(piece: Piece, page: Page, previous: Page | None, in_tables: set[Word]) -> None:
    """Finds the piece's caption and header, which may be at the foot of the column before its own."""
    body = piece.words[0]
    above = page.lines_above(piece.left, piece.right, piece.top, body.size)
    earlier = _column_before(piece, page, previous)
    piece.is_at_the_top = not above
    bottom = max(word.y for word in piece.words)
    piece.is_at_the_foot = len(page.lines_in(piece.left, piece.right, bottom + body.size, inf)) <= _LINES_OF_A_FOOTER
    piece.carried_over = _carried_over(piece, page)
    if piece.is_at_the_top and not any(piece.header) and earlier:
        cells = [phrase.text for phrase in earlier[-1].phrases()]
        if len(cells) == len(piece.header) and headers.names_the_roll(cells[0]):
            piece.header = cells
            earlier.pop()
    if all(word.right > piece.left for word in page.between(piece.top, bottom)) and _is_centred(piece, page):
        above = page.lines_above(-inf, piece.right, piece.top, body.size)
    piece.caption = caption([*earlier, *above][::-1], page, body, in_tables)


def _possible_footer(piece: Piece, page: Page) -> str:
    """The page's last line, if it ends the last row but is not set as the table's other wrapped lines are."""
    for *cells, last in piece.columns:
        if len(last) > 1 and last[-1].y > page.words[-1].y - last[-1].size / 2:
            above, line = last[-2:]
            wraps = (pair for cell in (*cells, last[:-1]) for pair in pairwise(cell))
            if not any(_wraps_alike(pair, (above, line)) for pair in wraps):
                return line.text
    return ""


def _wraps_alike(ours: tuple[Line, Line], theirs: tuple[Line, Line]) -> bool:
    (our_first, our_next), (their_first, their_next) = ours, theirs
    same_step = abs((our_next.y - our_first.y) - (their_next.y - their_first.y)) < 1
    return same_step and abs(our_next.left - their_next.left) < 1 and our_next.main.font == their_next.main.font


def _is_centred(piece: Piece, page: Page) -> bool:
    """Whether it lies across the middle of the text. Its heading may then stand at the margin, well to its left."""
    middle = (min(word.left for word in page.words) + max(word.right for word in page.words)) / 2
    return piece.left < middle < piece.right


def _column_before(piece: Piece, page: Page, previous: Page | None) -> list[Line]:
    """The lines of the column that is read before the piece's own, on this page or the previous one."""
    above = page.between(-inf, piece.run[0].word.y + 1)
    first = min(word.order for word in above if word.left < piece.right and word.right > piece.left)
    to_the_left = [word for word in page.words if word.order < first and word.right < piece.left]
    source = page if to_the_left else previous
    if not source or not source.words:
        return []
    last = max(to_the_left or source.words, key=lambda word: word.order)
    if to_the_left and last.y < piece.top + 3 * last.size:
        return []  # the text did not run down to the foot of a column
    foot = source.lines_in(last.left - 10 * last.size, last.right, last.y - 1, last.y + 1)
    return source.lines_in(foot[0].left if foot else last.left, last.right, -inf, last.y + 1)


def _carried_over(piece: Piece, page: Page) -> list[list[Line]]:
    """The lines above the first row, in each column, if they are all that is there and could be the end of a row."""
    size = piece.run[0].word.size
    top = min(word.y for word in (piece.run[0].word, *piece.words))
    above = page.lines_above(piece.left, piece.right, top, size)
    if above and headers.names_the_roll(above[0].words[0].text):
        above = above[1:]
    fonts = {word.font for word in piece.words}
    margin = piece.spans[1 if piece.run[0].is_set_off else 0][0] - size / 2  # "4 Fog" wraps under its number
    is_like_a_row = all(
        abs(line.size - size) < 0.15 * size and line.main.font in fonts and line.left > margin for line in above
    )
    if not above or not is_like_a_row or top - above[-1].y > 3 * size:
        return []
    return _by_column(above, piece)


def _by_column(lines: list[Line], piece: Piece) -> ColumnCells:
    size = piece.run[0].word.size
    lefts = [-inf, *(left - size for left, _ in piece.spans[2:]), inf]
    words = [word for line in lines for word in line.words]
    return [lines_of(word for word in words if left <= word.left < right) for left, right in pairwise(lefts)]


def _add_overflow(piece: Piece, page: Page, later: Page, in_tables: set[Word]) -> None:
    """A last row that is cut off at the foot of its column goes on at the head of the next, which is on `later`."""
    if not (cell := piece.columns[-1][-1]) or page.lines_in(piece.left, piece.right, cell[-1].y + cell[-1].size, inf):
        return
    last = cell[-1].words[-1]
    ends_the_page = not any(word.left > piece.right and word.order > last.order for word in page.words)
    if ends_the_page == (later is page):
        return
    following = [word for word in later.words if ends_the_page or (word.left > piece.right and word.order > last.order)]
    if not (first := min(following, key=lambda word: word.order, default=None)) or first.y > last.y - 3 * last.size:
        return
    lines = later.lines_in(first.left, first.left + last.size, first.y - 1, inf)
    is_like_the_row = abs(first.size - last.size) < 0.05 * last.size and first.font in {it.font for it in piece.words}
    if not (is_like_the_row and lines) or first in in_tables:
        return
    rows_wrap = any(len(other) > 1 for other in piece.columns[-1])
    is_indented_alike = abs(first.left - cell[-1].left) < 1 and first.left > piece.spans[0][1]
    if later is not page and (rest := _rest_of_each_column(piece, later, first, in_tables)):
        piece.overflow = rest
    elif (is_indented_alike and rows_wrap) or _is_unfinished(piece.columns[-1], first):
        goes_on = takewhile(lambda pair: _is_next_line(*pair) and pair[1].words[0] not in in_tables, pairwise(lines))
        piece.overflow = [*([] for _ in piece.columns[1:]), [lines[0], *(line for _, line in goes_on)]]
    elif is_indented_alike or (rows_wrap and _reaches_the_foot(last, page, later)):
        piece.beyond = lines[0].text


def _rest_of_each_column(piece: Piece, later: Page, first: Word, in_tables: set[Word]) -> ColumnCells:
    """The lines at the head of the next page, if they start under a column before the last."""
    starts = [column[-1][0].left for column in piece.columns[:-1] if column[-1]]
    if first.left < piece.spans[0][1] or all(abs(first.left - left) > 1 for left in starts):
        return []
    lines = later.lines_in(piece.left, piece.right, first.y - 1, inf)
    rest = lines[:1]
    for line in lines[1:]:
        if line.y - rest[-1].y > 1.6 * first.size or line.left < first.left - 1 or line.words[0] in in_tables:
            break
        rest.append(line)
    return _by_column(rest, piece)


def _reaches_the_foot(word: Word, *pages: Page) -> bool:
    return word.y > max(page.words[-1].y for page in pages) - 2 * word.size


def _is_unfinished(cells: ColumnCells, following: Word) -> bool:
    """Whether the last of these cells stops in the middle of a sentence."""
    *others, ending = (cell[-1].text.rstrip(')”’"')[-1:] for cell in cells if cell)
    if ending in (",", "-", ";"):
        return True
    others_are_sentences = bool(others) and all(other in _FULL_STOPS for other in others)
    return ending not in _FULL_STOPS and (following.text[0].islower() or others_are_sentences)


def _is_next_line(above: Line, line: Line) -> bool:
    is_alike = abs(line.left - above.left) < 1 and abs(line.size - above.size) < 0.5
    return is_alike and line.y - above.y < 1.45 * above.size
