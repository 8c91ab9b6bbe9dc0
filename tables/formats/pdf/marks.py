"""A range where it is printed, at the start of a phrase."""

import unicodedata
from dataclasses import dataclass, replace

from tables.engine.table import Range
from tables.formats.pdf.words import Line, Word
from tables.formats.ranges import TWO_FACES, end, parse_range, split_range

_HIGHEST = 10_000
BULLETS = "•·◦▪●○■◆♦❖*#\ufffd"
_PICTURED_NUMBERS = {
    first + at: f"{at + 1}."
    for first, count in ((0x2680, 6), (0x2460, 20), (0x2776, 10), (0x278A, 10))
    for at in range(count)
}  # dice faces, and numbers in circles


@dataclass(frozen=True, eq=False)
class Mark:
    """A range, and where it is printed."""

    range: Range
    word: Word  # all of it as one word
    parts: tuple[Word, ...]  # the words of the page that it takes up
    glued: Word | None  # text of the row that was set against it, with no space between
    is_set_off: bool  # by punctuation or a wide space, so it is hardly the start of a sentence
    is_alone: bool  # no text follows it closely

    def is_in_line_with(self, other: "Mark") -> bool:
        ours, theirs = self.word, other.word
        left, right = ours.left - theirs.left, ours.right - theirs.right
        is_aligned = min(abs(left), abs(right), abs(left + right) / 2) < 0.6 * ours.size
        return is_aligned and 0.8 < ours.size / theirs.size < 1.25


Run = list[Mark]


def mark_of(phrase: Line) -> Mark | None:
    """The range that starts a phrase, perhaps after a sign. A bullet is dropped, and any other sign joins the row."""
    sign, *rest = phrase.words
    is_a_sign = len(sign.text) == 1 and unicodedata.category(sign.text) in ("So", "Po")
    if not (is_a_sign and rest and ord(sign.text) not in _PICTURED_NUMBERS):
        return _mark_at_the_start(phrase)
    if not (mark := _mark_at_the_start(Line(rest))):
        return None
    kept = None if sign.text in BULLETS else sign._replace(left=mark.word.right, right=mark.word.right + sign.size)
    return replace(mark, parts=(sign, *mark.parts), glued=mark.glued or kept)


def _mark_at_the_start(phrase: Line) -> Mark | None:
    first = phrase.words[0]
    if first.text[0].isalpha() and first.text.lower() != "up":
        return None
    texts = [word.text.translate(_PICTURED_NUMBERS) for word in phrase.words]
    text = " ".join(texts)
    if span := parse_range(text):
        rest, is_set_off = "", True
    elif (faces := TWO_FACES.fullmatch(texts[0])) and (faces[1] > faces[2] or not parse_range(texts[0])):
        total = int(faces[1] + faces[2])
        span, rest, is_set_off = (total, total), " ".join(texts[1:]), True
    elif numbered := split_range(text):
        span, rest, is_set_off = numbered
    else:
        return None
    if end(span) > _HIGHEST:
        return None
    written = text[: len(text) - len(rest)].rstrip()
    parts = phrase.words[: written.count(" ") + 1]
    last, glued = parts[-1], None
    right = last.right
    if leftover := " ".join(texts[: len(parts)])[len(written) :]:
        right -= (last.right - last.left) * len(leftover) / len(last.text)
        glued = last._replace(text=leftover, left=right)
    is_apart = len(parts) < len(phrase.words) and phrase.words[len(parts)].left - right > 0.45 * first.size
    return Mark(span, first._replace(text=written, right=right), tuple(parts), glued, is_set_off or is_apart, not rest)
