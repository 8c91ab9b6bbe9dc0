"""What stands above a table: its header, its title, and the sentence that leads to it."""

import re
from collections.abc import Container, Sequence
from itertools import takewhile
from typing import NamedTuple

from tables.formats import headers
from tables.formats.dice import BRACKETED_DIE, DICE, names_a_die
from tables.formats.pdf.words import OTHER_LINE, Line, Page, Word, lines_of

Span = tuple[float, float]  # from left to right, or from top to bottom

_FARTHEST_HEADER = 3.2  # in sizes of the type, above the first row
_LONGEST_TITLE = 70
_SECTION_NUMBER = re.compile(r"^[0-9]{1,2}(?:\.[0-9]{1,2})+\.? ")
_ONLY_SAYS_TO_ROLL = re.compile(rf"Roll (?:an? )?{DICE.pattern}:?")
_BOLD = re.compile("bold|black|heavy|demi|medi|cmbx|sfbx|-sb|smbd", re.IGNORECASE)


class Caption(NamedTuple):
    title: str = ""  # directly above the table
    section: str = ""  # a heading farther up
    lead: str = ""


def header_words(
    page: Page, spans: Sequence[Span], top: float, size: float, counting_marks: Container[Word]
) -> list[Word]:
    """The words of the header over these columns, of which the first is that of the ranges."""
    left, right = min(left for left, _ in spans), max(right for _, right in spans)
    lines = page.lines_in(left - size, right, top - 20 * size, top - OTHER_LINE * size)
    lines = list(takewhile(lambda line: line.words[0] not in counting_marks, reversed(lines)))[::-1]
    return _header_just_above(lines.copy(), spans, top, size) or _header_above_a_cut_row(lines, spans)


def _header_above_a_cut_row(lines: list[Line], spans: Sequence[Span]) -> list[Word]:
    """Where a page breaks in the middle of a row, the header comes again above the rest of that row."""
    if len(lines) < 2 or any(line.left < spans[0][1] for line in lines[1:]):
        return []
    phrases = lines[0].phrases()
    return lines[0].words if len(phrases) > 1 and headers.names_the_roll(phrases[0].text) else []


def _header_just_above(lines: list[Line], spans: Sequence[Span], top: float, size: float) -> list[Word]:
    if not lines or top - lines[-1].y > _FARTHEST_HEADER * size:
        return []
    block = [lines.pop()]
    while lines and len(block) < 3 and _wraps_into(lines[-1], block[0], spans):
        block.insert(0, lines.pop())
    words = [word for line in block for word in line.words]
    cells = header_cells(words, spans)
    is_plainly_a_header = headers.names_the_roll(cells[0]) and len(block[-1].phrases()) > 1
    is_a_title = block[-1].size > 1.35 * size and not is_plainly_a_header
    if is_a_title or (not cells[0] and (len(spans) < 3 or _header_above_a_cut_row([*lines, *block], spans))):
        return []
    if headers.names_the_roll(cells[0]) and len(cells[0]) < 25 and block[-1].text[-1] not in ".:":
        return words if any(cells[1:]) or " " not in cells[0] else []
    phrases = [phrase for line in block for phrase in line.phrases()]
    return words if sum(map(bool, cells)) > 1 and all(is_over_one_column(phrase, spans) for phrase in phrases) else []


def _wraps_into(line: Line, below: Line, spans: Sequence[Span]) -> bool:
    is_alike = line.main.font == below.main.font and abs(line.size - below.size) < 0.3
    return (
        is_alike
        and below.y - line.y < 1.4 * line.size
        and all(is_over_one_column(phrase, spans) for phrase in line.phrases())
    )


def is_over_one_column(phrase: Line, spans: Sequence[Span]) -> bool:
    return sum(phrase.overlaps(left + 1, right - 1) for left, right in spans) <= 1


def header_cells(words: Sequence[Word], spans: Sequence[Span]) -> list[str]:
    cells: list[list[str]] = [[] for _ in spans]
    for phrase in (phrase for line in lines_of(words) for phrase in line.phrases()):
        whole = phrase.words[0]._replace(right=phrase.right)
        for word in phrase.words:
            cells[_nearest(whole if is_over_one_column(phrase, spans) else word, spans)].append(word.text)
    return [" ".join(cell) for cell in cells]


def _nearest(word: Word, spans: Sequence[Span]) -> int:
    """The index of the span that the word overlaps most, or is closest to."""
    return max(range(len(spans)), key=lambda at: min(word.right, spans[at][1]) - max(word.left, spans[at][0]))


def caption(lines: list[Line], page: Page, body: Word, in_tables: set[Word]) -> Caption:
    """`lines` go upwards from the table, and `body` is a word of the table's own text."""
    prose = page.usual_type
    lead: list[str] = []
    is_beyond_a_table = False
    for at, line in enumerate(lines):
        is_larger = line.size > 1.12 * max(body.size, prose[1])
        if (line.main in in_tables or (line.words[0] in in_tables and not is_larger)) and line.text[-1] != ":":
            is_beyond_a_table = True
        elif _is_short(line) and (is_larger or (not is_beyond_a_table and _stands_out(lines, at, prose[0], body))):
            title = _SECTION_NUMBER.sub("", _whole_title(lines[at:], in_tables).strip(" ¶§\ufffd"))
            is_adjacent = at == 0 or (at <= 2 and not is_beyond_a_table and not is_larger)
            return Caption(title if is_adjacent else "", title, " ".join(lead))
        elif not is_beyond_a_table and len(lead) < 4:
            lead.insert(0, line.text)
    return Caption(lead=" ".join(lead))


def is_a_title_with_a_die(line: Line) -> bool:
    """Whether it reads like "Weather (d6)" or "d6 Omens", and not like a weapon in a list of statistics."""
    text = line.text.removesuffix(":")
    if not DICE.search(text) or not _is_short(line) or "," in text:
        return False
    if in_brackets := BRACKETED_DIE.search(text):
        return in_brackets.end() == len(text) and (text[0].isupper() or in_brackets.start() == 0)
    return names_a_die(text)


def is_bold(font: str) -> bool:
    return bool(_BOLD.search(font))


def _is_short(line: Line) -> bool:
    """Whether it could be a title, and not a sentence or an item of a list."""
    text = line.text.removesuffix("...")
    is_a_sentence = text.endswith((".", ",", ";", "-")) or any(mark in text for mark in "。、•")
    return len(text) <= _LONGEST_TITLE and sum(map(str.isalpha, text)) > 1 and not is_a_sentence


def _stands_out(lines: list[Line], at: int, prose_font: str, body: Word) -> bool:
    """Whether a line in type of ordinary size is a title. `lines` go upwards."""
    line = lines[at]
    fonts = {word.font for word in line.words}
    is_styled = all(map(is_bold, fonts)) or line.text.isupper() or not fonts & {prose_font, body.font}
    starts_a_paragraph = at + 1 == len(lines) or abs(line.y - lines[at + 1].y) > 1.5 * line.size
    if _ONLY_SAYS_TO_ROLL.fullmatch(line.text):
        return False
    if line.text[0].islower() and not headers.names_the_die(line.words[0].text):
        return False
    if at == 0:
        has_few_words = len(BRACKETED_DIE.sub("", line.text).split()) <= 6
        return is_styled or (has_few_words and (starts_a_paragraph or is_a_title_with_a_die(line)))
    return is_styled and starts_a_paragraph


def _whole_title(lines: list[Line], in_tables: set[Word]) -> str:
    """The first line, after the line above it if the title is wrapped. `lines` go upwards."""
    if len(lines) == 1 or lines[1].main in in_tables:
        return lines[0].text
    line, above = lines[:2]
    is_alike = (above.main.font, round(above.size)) == (line.main.font, round(line.size))
    is_wrapped = is_alike and 0 < line.y - above.y < 1.3 * line.size and _is_short(above)
    return f"{above.text} {line.text}" if is_wrapped else line.text
