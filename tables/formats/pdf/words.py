"""The words of a page and where they stand. Distances are in points, and `y` grows downwards."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

# These are shares of the size of the type.
SAME_LINE = 0.45
OTHER_LINE = 0.6  # A baseline this far away is surely that of a line above or below.
WIDE_SPACE = 0.75  # more than the space between two words of a sentence


class Word(NamedTuple):
    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    font: str
    order: int  # its place in the file, which is usually the order of reading


@dataclass(slots=True)
class Line:
    """Words on one baseline, from left to right."""

    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def main(self) -> Word:
        """The longest word. The line takes its type from this, and not from a bullet or a footnote mark."""
        return max(self.words, key=lambda word: len(word.text))

    @property
    def y(self) -> float:
        return self.main.y

    @property
    def size(self) -> float:
        return self.main.size

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and self.right > left

    def phrases(self) -> list["Line"]:
        """The line cut at its wide spaces."""
        phrases = [Line(self.words[:1])]
        for word in self.words[1:]:
            before = phrases[-1].words[-1]
            if word.left - before.right > WIDE_SPACE * min(word.size, before.size):
                phrases.append(Line([]))
            phrases[-1].words.append(word)
        return phrases


def lines_of(words: Iterable[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        if not groups or word.y - groups[-1][0].y > SAME_LINE * min(word.size, groups[-1][-1].size * 1.5):
            groups.append([])
        groups[-1].append(word)
    return [Line(sorted(group, key=lambda word: word.left)) for group in groups]


class Page:
    def __init__(self, number: int, words: Sequence[Word]) -> None:
        self.number = number
        self.words = sorted(words, key=lambda word: word.y)
        self._heights = [word.y for word in self.words]
        self.phrases = _phrases(words)
        self._phrase_heights = [y for y, _ in self.phrases]

    @cached_property
    def usual_type(self) -> tuple[str, int]:
        """The font and the size of most words."""
        return Counter((word.font, round(word.size)) for word in self.words).most_common(1)[0][0]

    def between(self, top: float, bottom: float) -> list[Word]:
        return self.words[bisect_left(self._heights, top) : bisect_right(self._heights, bottom)]

    def lines_above(self, left: float, right: float, y: float, size: float) -> list[Line]:
        """The lines from the top of the page to the one at this height, which is left out."""
        return self.lines_in(left, right, -inf, y - OTHER_LINE * size)

    def lines_below(self, left: float, right: float, y: float, size: float) -> list[Line]:
        return self.lines_in(left, right, y + OTHER_LINE * size, inf)

    def lines_in(self, left: float, right: float, top: float, bottom: float) -> list[Line]:
        """Every phrase that reaches into the box, whole."""
        level = self.phrases[bisect_right(self._phrase_heights, top) : bisect_left(self._phrase_heights, bottom)]
        inside = (phrase for _, phrase in level if phrase.overlaps(left, right))
        return lines_of(word for phrase in inside for word in phrase.words)


def _phrases(words: Sequence[Word]) -> list[tuple[float, Line]]:
    """The phrases and their heights, from the top. Two columns of a page need not share their baselines."""
    phrases: list[Line] = []
    for word in sorted(words, key=lambda word: word.order):
        before = phrases[-1].words[-1] if phrases else None
        if not before or not is_next_word(before, word):
            phrases.append(Line([]))
        phrases[-1].words.append(word)
    return sorted(((phrase.y, phrase) for phrase in phrases), key=lambda placed: placed[0])


def is_next_word(before: Word, word: Word) -> bool:
    size = min(before.size, word.size)
    on_one_line = abs(word.y - before.y) <= SAME_LINE * max(before.size, word.size)
    return on_one_line and before.left < word.left <= before.right + WIDE_SPACE * size
