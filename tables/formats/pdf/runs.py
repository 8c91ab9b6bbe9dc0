"""Runs of ascending ranges, one below another. Every dice table is found by one."""

import re
from dataclasses import replace

from tables.formats.pdf.marks import Mark, Run, mark_of
from tables.formats.pdf.two_dice import with_faces_joined, with_tens_joined
from tables.formats.pdf.words import Page, Word, is_next_word
from tables.formats.ranges import end, follows, parse_range, start, width

_BROKEN = re.compile("[0-9]+[-–]")
_LOOKAHEAD = 4  # numbers that may begin wrapped lines between two rows
_FARTHEST_MISPRINT = 7  # lines between a row and a next one that does not take up where it ends


def find_runs(page: Page) -> list[Run]:
    """Every run, even of one range, since a table's last row may stand alone on the next page."""
    columns: list[list[Mark]] = []
    for _, phrase in page.phrases:
        if (mark := mark_of(phrase)) and not _is_inside_a_line(mark.parts[0], page):
            in_line = (column for column in columns if column[-1].is_in_line_with(mark))
            column = max(in_line, key=lambda column: column[-1].word.y, default=None)
            if column is None:
                columns.append([mark])
            else:
                column.append(mark)
    return with_tens_joined([run for column in columns for run in _split(with_faces_joined(_unwrapped(column)))])


def _unwrapped(column: list[Mark]) -> list[Mark]:
    """A narrow column breaks 10-11 after its dash. At the head of a table, "2-" is more likely "2 or less"."""
    marks: list[Mark] = []
    for mark in column:
        above = marks[-1].word if marks else mark.word
        is_next_line = 0 < mark.word.y - above.y < 1.7 * above.size
        is_broken = is_next_line and _BROKEN.fullmatch(above.text) and mark.word.text.isdecimal() and marks[-1].is_alone
        span = parse_range(above.text + mark.word.text) if is_broken else None
        if span and (width(span) > 2 or start(span) == 1 or (len(marks) > 1 and follows(marks[-2].range, span))):
            whole = above._replace(text=above.text + mark.word.text)
            marks[-1] = replace(marks[-1], range=span, word=whole, parts=marks[-1].parts + mark.parts)
        else:
            marks.append(mark)
    return marks


def _is_inside_a_line(word: Word, page: Page) -> bool:
    return any(is_next_word(other, word) for other in page.between(word.y - word.size, word.y + word.size))


def _split(column: list[Mark]) -> list[Run]:
    runs: list[Run] = []
    for at, mark in enumerate(column):
        ahead = column[at + 1 : at + 1 + _LOOKAHEAD]
        if runs and _is_text(mark, runs[-1], ahead):
            continue
        if runs and _goes_on(mark, runs[-1], ahead):
            runs[-1].append(mark)
        else:
            runs.append([mark])
    return runs


def _is_text(mark: Mark, run: Run, ahead: list[Mark]) -> bool:
    """Whether the number merely begins a wrapped line, and the row that is due comes later."""
    last = run[-1]
    due = next((later for later in ahead if follows(last.range, later.range)), None)
    if due is None or mark.is_set_off:
        return False
    if follows(last.range, mark.range):
        return due is ahead[0] and due.is_set_off
    return not follows(mark.range, ahead[0].range) or due is ahead[0]


def _goes_on(mark: Mark, run: Run, ahead: list[Mark]) -> bool:
    """Whether the mark belongs to the run, even if it is misprinted."""
    last = run[-1]
    is_near = mark.word.y - last.word.y < _FARTHEST_MISPRINT * 1.2 * mark.word.size
    is_alike = mark.is_set_off == last.is_set_off
    if follows(last.range, mark.range) or (end(last.range) in (9, 99) and mark.range == (0, 0)):
        return is_near or is_alike or mark.word.font == last.word.font
    if not (is_near and is_alike and mark.word.text.endswith(".") == last.word.text.endswith(".")):
        return False
    if len(run) == 1 and last.range == (100, 100):  # a d100 that counts from 00
        return start(mark.range) == 1
    if start(mark.range) > start(last.range):
        return mark.is_set_off or bool(ahead and follows(mark.range, ahead[0].range))
    if all(follows(below.range, above.range) for above, below in zip(run, [*run[1:], mark], strict=True)):
        return not (ahead and follows(mark.range, ahead[0].range))  # a table that counts down
    # A misprint goes back, but the rows after it go on.
    is_a_new_start = start(mark.range) <= start(run[0].range)
    next_goes_on = bool(ahead) and start(ahead[0].range) > end(last.range)
    return not is_a_new_start and (mark.range == last.range or next_goes_on)
