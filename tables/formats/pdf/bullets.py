"""Lists that a book rolls on without numbering them."""

import re
from collections.abc import Iterator

from tables.formats.dice import DICE, find_die, totals_of
from tables.formats.pdf.captions import is_a_title_with_a_die, is_bold
from tables.formats.pdf.marks import BULLETS
from tables.formats.pdf.words import OTHER_LINE, Line, Page, Word

_BULLETS = BULLETS.replace("#", "") + "-–—"
_ROLL_A_DIE = re.compile(rf"\b[Rr]oll (?:an? )?({DICE.pattern})(?: on [\w ]+)?[.:]?$")
_MOST_LINES_BETWEEN = 3  # of prose, between the die and the first bullet
_WIDEST_STEP = 3  # from one line of a list to the next, in sizes of the type
_DEEPEST_INDENT = 5  # of a heading, in sizes of the type


def with_bullets_numbered(page: Page) -> Page:
    """Puts numbers in place of the bullets of each list that has an entry for every total of the die above it."""
    numbered: dict[Word, list[Word]] = {}
    for _, phrase in page.phrases:
        if die := _die_named_by(phrase):
            bullets = list(_bullets_under(phrase, page))
            for bullet, total in zip(bullets, totals_of(die, len(bullets)), strict=False):
                numbered[bullet] = _as_number(bullet, total)
    if not numbered:
        return page
    return Page(page.number, [new for word in page.words for new in numbered.get(word, [word])])


def die_headings(page: Page) -> Iterator[str]:
    """The headings that name a die. A note names those that turn out to have no table, so that none is missed."""
    for _, phrase in page.phrases:
        if len(phrase.words) > 1 and is_a_title_with_a_die(phrase) and _is_set_as_a_heading(phrase, page):
            yield phrase.text


def _is_set_as_a_heading(phrase: Line, page: Page) -> bool:
    is_larger = phrase.size > 1.12 * page.usual_type[1]
    return is_larger or phrase.text.isupper() or all(is_bold(word.font) for word in phrase.words)


def _die_named_by(phrase: Line) -> str | None:
    if order := _ROLL_A_DIE.search(phrase.text):
        return find_die(order[1])
    return find_die(phrase.text) if is_a_title_with_a_die(phrase) else None


def _bullets_under(heading: Line, page: Page) -> Iterator[Word]:
    """The bullets of the first list below the heading. Whatever is indented between them is a part of an entry."""
    size, above = heading.size, heading
    first: Word | None = None
    left = _left_of_the_list(heading, page)
    for at, line in enumerate(page.lines_below(left - size, heading.right + size, heading.y, size)):
        word = line.words[0]
        if line.y - above.y > _WIDEST_STEP * above.size:
            return
        if word.text[0] in _BULLETS and (not first or abs(word.left - first.left) < size / 3):
            first = first or word
            yield word
        else:
            is_over = _ends_the_list(line, first) if first else at >= _MOST_LINES_BETWEEN
            if is_over or _die_named_by(line):
                return
        above = line


def _left_of_the_list(heading: Line, page: Page) -> float:
    """A heading may be centred over its list, or indented."""
    below = page.between(heading.y + OTHER_LINE * heading.size, heading.y + _WIDEST_STEP * heading.size)
    lefts = [word.left for word in below if word.text[0] in BULLETS]
    return max(
        (left for left in lefts if -1 < (heading.left - left) / heading.size < _DEEPEST_INDENT), default=heading.left
    )


def _ends_the_list(line: Line, bullet: Word) -> bool:
    return line.left < bullet.left + bullet.size / 3 and not line.text[0].islower()


def _as_number(bullet: Word, total: int) -> list[Word]:
    """The number, and any text that was set against the bullet with no space between."""
    edge = bullet.left + (bullet.right - bullet.left) / len(bullet.text)
    number = bullet._replace(text=f"{total}.", right=edge)
    return [number, bullet._replace(text=bullet.text[1:], left=edge)] if bullet.text[1:] else [number]
