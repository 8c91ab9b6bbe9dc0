"""Which lines of a column belong to which row, whether the ranges stand at the top of their rows or in the middle."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from tables.formats.pdf.captions import is_a_title_with_a_die
from tables.formats.pdf.words import Line, Word

ColumnCells = list[list[Line]]  # the lines of each row, in one column

# These are shares of the size of the type.
_OFF_CENTRE = 0.3
_LOOSEST_LEADING = 1.65
_MOST_LINES_ABOVE = 12


def share_out(lines: list[Line], marks: list[Word]) -> ColumnCells:
    """Tries each way to give the lines to the rows, and takes the likeliest. They may reach beyond the table."""
    ways = [_from_the_top(lines, marks), *_centred(lines, marks), _at_the_gaps(lines, marks)]
    likeliest = min(ways, key=lambda cells: _penalty(cells, marks))
    as_written = _as_written(lines, marks)
    return as_written if as_written and _penalty(as_written, marks) < _penalty(likeliest, marks) + 1.5 else likeliest


def _as_written(lines: list[Line], marks: list[Word]) -> ColumnCells | None:
    """Each row has the lines that follow its range in the file, if that agrees with where they stand."""
    orders = [mark.order for mark in marks]
    first = next((at for at, line in enumerate(lines) if line.words[0].order >= orders[0]), len(lines))
    rows = [bisect_right(orders, line.words[0].order) - 1 for line in lines[first:]]
    last = rows.index(len(marks) - 1) if len(marks) - 1 in rows else 0
    if not last or orders != sorted(orders) or rows[:last] != sorted(rows[:last]):
        return None
    cells = _cut(lines, [first + bisect_left(rows, row, hi=last) for row in range(len(marks))], marks)
    is_beside = (
        cell[0].y - mark.size < mark.y < cell[-1].y + mark.size for cell, mark in zip(cells, marks, strict=True) if cell
    )
    return cells if all(is_beside) and cells[-1] else None


def _from_the_top(lines: list[Line], marks: list[Word]) -> ColumnCells:
    heights = [line.y for line in lines]
    return _cut(lines, [bisect_left(heights, mark.y - 0.55 * mark.size) for mark in marks], marks)


def _at_the_gaps(lines: list[Line], marks: list[Word]) -> ColumnCells:
    """Each row starts after the widest gap since the range above."""
    heights = [line.y for line in lines]
    starts = [bisect_left(heights, marks[0].y - 1.2 * marks[0].size)]
    for above, mark in pairwise(marks):
        first = max(1, bisect_left(heights, above.y + 0.3 * mark.size))
        last = min(len(lines) - 1, bisect_left(heights, mark.y - 0.3 * mark.size))
        upwards = range(last, first - 1, -1)  # Of equal gaps, the lowest wins.
        starts.append(max(upwards, key=lambda at: round(heights[at] - heights[at - 1]), default=first))
    return _cut(lines, starts, marks)


def _cut(lines: list[Line], starts: list[int], marks: list[Word]) -> ColumnCells:
    cells = [lines[first:stop] for first, stop in pairwise(starts)]
    return [*cells, _last_cell(lines[starts[-1] :], cells, marks[-1])]


def _centred(lines: list[Line], marks: list[Word]) -> Iterator[ColumnCells]:
    """Every way in which each range is in the middle of its row."""
    heights = [line.y for line in lines]
    lowest_start = bisect_left(heights, marks[0].y + _OFF_CENTRE * marks[0].size) - 1
    for first in range(lowest_start, max(-1, lowest_start - _MOST_LINES_ABOVE), -1):
        cells: ColumnCells = []
        for mark in marks:
            slack = _OFF_CENTRE * mark.size
            if first == len(lines) or heights[first] > mark.y + slack:
                cells.append([])
                continue
            mirrored = 2 * mark.y - heights[first]
            last = bisect_left(heights, mirrored + 2 * slack) - 1
            if abs(heights[last] - mirrored) > 2 * slack:
                break
            cells.append(lines[first : last + 1])
            first = last + 1
        else:
            if any(len(cell) > 1 for cell in cells):
                yield cells


def _penalty(cells: ColumnCells, marks: list[Word]) -> float:
    """How much speaks against this way of sharing the lines out."""
    filled = [(cell, mark) for cell, mark in zip(cells, marks, strict=True) if cell]
    between_rows = [below[0].y - above[-1].y for (above, _), (below, _) in pairwise(filled)]
    narrowest = min(between_rows, default=0) + 0.5
    penalty = 1.5 * (len(cells) - len(filled))
    for cell, mark in filled:
        places = (cell[0].y, (cell[0].y + cell[-1].y) / 2, cell[-1].y)
        if min(abs(place - mark.y) for place in places) > _OFF_CENTRE * mark.size:
            penalty += 1
        if cell[0].text[0].islower():
            penalty += 1
        for above, below in pairwise(cell):
            if between_rows and below.y - above.y > narrowest:
                penalty += 0.5
            if below.text[0].islower():
                penalty -= 0.25
    return penalty


def _last_cell(lines: list[Line], cells: ColumnCells, mark: Word) -> list[Line]:
    """No range ends the last row, so it goes on for as long as its lines look like those of the other rows."""
    if not lines or lines[0].y > mark.y + mark.size:
        return []
    wraps = [(above, below) for cell in cells for above, below in pairwise(cell)]
    known = [line for cell in cells for line in cell] + lines[:1]
    fonts = {word.font for line in known for word in line.words}
    right = max(line.right for line in known)
    steps = sorted(below.y - above.y for above, below in wraps)
    cell = lines[:1]
    is_centred = cell[0].y < mark.y - _OFF_CENTRE * mark.size
    for line in lines[1:]:
        above, size = cell[-1], cell[-1].size
        step = line.y - above.y
        is_close = step < (steps[len(steps) // 2] + 0.15 * size if steps else _LOOSEST_LEADING * size)
        is_indented = line.left > mark.right and _is_in_line(line, cell[0])
        is_cut_short = above.right + (line.words[0].right - line.left) + size > right
        goes_on = line.text[0].islower() or above.text[-1] in ",-"
        is_next_title = abs(line.left - cell[0].left) > size and is_a_title_with_a_die(line)
        if is_next_title or not 0.85 < line.size / size < 1.15:
            break
        if is_centred and line.y < 2 * mark.y - cell[0].y + size / 2:
            belongs = True
        elif goes_on:
            belongs = is_close or (is_indented and step < 2.2 * size)
        elif is_indented:
            belongs = is_close or (line.main.font in fonts and step < max(steps, default=0) + 0.15 * size)
        else:
            wraps_there = not wraps or any(abs(below.left - line.left) < size for _, below in wraps)
            is_whole = not wraps and (above.text[-1] in ".!?" or line.right > right + 2 * size)
            belongs = is_close and is_cut_short and wraps_there and line.main.font in fonts and not is_whole
        if not belongs:
            break
        cell.append(line)
    return cell


def _is_in_line(line: Line, first: Line) -> bool:
    """Whether it starts under the first line, or hangs a little, or is centred under it."""
    is_centred = abs(line.left + line.right - first.left - first.right) < line.size
    return is_centred or -0.3 * line.size < line.left - first.left < 2 * line.size
