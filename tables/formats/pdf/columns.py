"""The columns of text beside a run of ranges, and how many of them belong to its table."""

from bisect import bisect_right
from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from tables.formats import headers
from tables.formats.pdf import captions
from tables.formats.pdf.captions import Span
from tables.formats.pdf.marks import Mark, Run
from tables.formats.pdf.words import WIDE_SPACE, Line, Page, Word, lines_of
from tables.formats.ranges import follows

REACH = 25  # how far the text of a row may be from its range, in sizes of the type
_NARROWEST_GUTTER = 0.35  # of the size of the type
_LONGEST_ROW = 300  # characters


@dataclass
class Column:
    words: list[Word]
    left: float
    right: float


def columns_beside(run: Run, page: Page) -> list[Column]:
    """The text at the height of the run, cut at every white strip that goes down its whole length."""
    size = run[0].word.size
    left = min(mark.word.left for mark in run)
    taken = {part for mark in run for part in mark.parts}
    band = page.between(run[0].word.y - 0.9 * size, run[-1].word.y + 0.9 * size)
    words = [word for word in band if word.right > left and word not in taken]
    return _cut_into_columns(words + [mark.glued for mark in run if mark.glued], size)


def columns_before(run: Run, page: Page, range_column: Span, taken: Container[Word]) -> list[Column]:
    """The columns to the left of the ranges, as in "Wolves  1-3". Only a header over both shows that they belong."""
    first, size = run[0].word, run[0].word.size
    if not all(mark.is_alone for mark in run) or len(run) < 2:
        return []
    band = page.between(first.y - 0.9 * size, run[-1].word.y + 0.9 * size)
    own: list[Column] = []
    for column in _cut_into_columns([word for word in band if word.right < range_column[0]], size)[::-1]:
        spans = [range_column, *((each.left, each.right) for each in (column, *own))]
        header = captions.header_words(page, spans, first.y, size, ())
        names = captions.header_cells(header, spans)
        is_named = all(names) and headers.names_the_die(names[0]) and len({word.font for word in header}) == 1
        is_free = not any(word in taken for word in column.words) and not _is_prose(column, page, run, first.y)
        if not (is_named and _is_between_the_ranges(column, run) and is_free) or headers.names_the_die(names[1]):
            break
        own.insert(0, column)
    return own


def _cut_into_columns(words: list[Word], size: float) -> list[Column]:
    columns: list[Column] = []
    for word in sorted(words, key=lambda word: word.left):
        if not columns or word.left - columns[-1].right > _NARROWEST_GUTTER * size:
            columns.append(Column([], word.left, word.right))
        columns[-1].words.append(word)
        columns[-1].right = max(columns[-1].right, word.right)
    joined = columns[:1]
    for column in columns[1:]:
        if _is_a_gutter(joined[-1], column):
            joined.append(column)
        else:
            joined[-1] = _merged(joined[-1], column)
    return joined


def _merged(first: Column, second: Column) -> Column:
    return Column(first.words + second.words, first.left, second.right)


def _is_a_gutter(before: Column, after: Column) -> bool:
    """The spaces of a few lines can line up by chance, but then most are no wider than other spaces."""
    gaps = [
        (second.left - first.right) / second.size
        for line in lines_of(before.words + after.words)
        for first, second in pairwise(line.words)
        if first.left < after.left <= second.left
    ]
    return sum(gap > WIDE_SPACE for gap in gaps) * 2 >= len(gaps)


def _is_written_by_rows(column: Column, run: Run) -> bool:
    """Whether the file holds these words row by row, between the ranges.

    Programs write a table that way, and the next column of the page before or after all of it.
    """
    orders = sorted(mark.word.order for mark in run)
    heights = [mark.word.y - mark.word.size / 2 for mark in run]
    # Whatever is written after the table also comes after its last range, so the last row tells nothing.
    lowest = heights[-2] if len(run) > 1 else -inf
    inner = [word for word in column.words if word.y < heights[-1] and (word.y < lowest or word.order < orders[-1])]
    if not inner:
        return 0 < min(word.order for word in column.words) - orders[-1] < _LONGEST_ROW
    in_place = [
        word
        for word in inner
        if orders[0] <= word.order < orders[-1]
        and bisect_right(orders, word.order) - bisect_right(heights, word.y) in (0, 1)
    ]
    return orders == [mark.word.order for mark in run] and len(in_place) > 0.6 * len(inner)


def _is_between_the_ranges(column: Column, run: Run) -> bool:
    """Whether the file holds any of its words after the first range and before the last."""
    return any(run[0].word.order < word.order < run[-1].word.order for word in column.words)


def own_columns(
    run: Run, page: Page, range_column: Span, beside: list[Column], counting_marks: dict[Word, Mark]
) -> tuple[list[Column], str]:
    """The columns up to the next table or the next column of the page, and a cell of one that is in doubt."""
    first = run[0].word
    if not beside or beside[0].left - range_column[1] > REACH * first.size:
        return [], ""
    own = beside[:1]
    is_by_rows = _is_written_by_rows(own[0], run)
    if not is_by_rows and own[0].left - range_column[1] > 3 * first.size and _is_prose(own[0], page, run, first.y):
        return [], ""  # the numbers end their lines, and this is the next column of the page
    top = _top(run, page, own[0], is_by_rows=is_by_rows)
    for column in beside[1:]:
        spans = [range_column, *((max(each.left, range_column[1]), each.right) for each in (*own, column))]
        header = captions.header_words(page, spans, top, first.size, counting_marks)
        names = captions.header_cells(header, spans)
        lines = lines_of(column.words)
        has_results = any(character.isalpha() for each in own for word in each.words for character in word.text)
        if has_results and _is_another_table(lines, names, run, counting_marks):
            break
        filled = sum(any(abs(line.y - mark.word.y) < 0.8 * first.size for line in lines) for mark in run)
        is_named = bool(names[-1]) and len({word.font for word in header}) == 1
        is_prose = _is_prose(column, page, run, top)
        if is_by_rows and _is_written_by_rows(column, run) and (is_named or not is_prose):
            if names[-1] or filled * 2 > len(run):
                own.append(column)
            else:  # It has no name and few cells, so it is only the far end of the column before it.
                own[-1] = _merged(own[-1], column)
        elif is_named and not is_prose and (not is_by_rows or _is_between_the_ranges(column, run)):
            own.append(column)
        else:
            has_a_line_a_row = filled == len(run) == len(lines) > 2
            is_doubtful = has_a_line_a_row and not is_prose and not _are_ranges(lines, run, counting_marks)
            return own, lines[0].text if is_doubtful else ""
    return own, ""


def _top(run: Run, page: Page, first: Column, *, is_by_rows: bool) -> float:
    """The height of the first row's first line, which is above its range if that is centred."""
    mark = run[0].word
    stop = run[1].word.order if len(run) > 1 else mark.order + _LONGEST_ROW
    above = page.between(mark.y - 12 * mark.size, mark.y) if is_by_rows else []
    in_the_row = [word for word in above if mark.order < word.order < stop and word.left > mark.right]
    return min(word.y for word in (mark, *first.words, *in_the_row))


def _is_another_table(lines: list[Line], names: list[str], run: Run, counting_marks: dict[Word, Mark]) -> bool:
    starts = [line.words[0] for line in lines]
    if names[-1] and headers.names_the_roll(names[-1].split()[0]) and not headers.names_results(names[-1]):
        return names[-1].startswith(names[0]) or any(word in counting_marks for word in starts)
    if not (theirs := [counting_marks[word] for word in starts if word in counting_marks]):
        return False
    has_the_same_kind = theirs[0].range == run[0].range or follows(run[-1].range, theirs[0].range)
    has_its_own_text = any(len(line.words) > 1 for line in lines) and len(theirs) > 2
    return not names[-1] or names[-1] == names[0] or (has_the_same_kind and has_its_own_text)


def _is_prose(column: Column, page: Page, run: Run, top: float) -> bool:
    """Whether its lines are those of a paragraph: long, and starting above the table or in the middle of a sentence."""
    lines = lines_of(column.words)
    if len(column.words) < 4 * len(lines):
        return False
    size = lines[0].size
    if len(page.lines_in(column.left, column.right, top - 4.5 * size, top - size / 2)) > 2:
        return True
    if top < run[0].word.y - size / 2:
        return False  # a centred range stands beside the middle of a sentence anyway
    at_ranges = [line for line in lines if any(abs(line.y - mark.word.y) < 0.3 * size for mark in run)]
    return sum(line.text[0].islower() for line in at_ranges) * 2 > len(at_ranges)


def _are_ranges(lines: list[Line], run: Run, counting_marks: dict[Word, Mark]) -> bool:
    """Whether the column is numbered as the run is, so that it is the start of the next table."""
    return (
        all(line.words[0] in counting_marks for line in lines)
        and counting_marks[lines[0].words[0]].range == run[0].range
    )
