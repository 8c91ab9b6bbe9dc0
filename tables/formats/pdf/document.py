"""Opening a PDF and taking the words from its pages. This is the only module that knows PDFium."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any, BinaryIO

import pypdfium2
import pypdfium2.raw as pdfium

from rolls.core.errors import OverLimit, Refusal
from tables.formats.pdf.words import WIDE_SPACE, Word, is_next_word
from tables.formats.source import LIGATURES

MAX_CHARACTERS_ON_A_PAGE = 100_000

_NARROWEST_SPACE = 0.1  # of the size of the type; PDFium can miss a space where the font changes, or a kerned one
_HIGHEST_RAISED = 0.55  # how far from the baseline a footnote mark may be
_PAGES_PER_OPENING = 25  # PDFium keeps every font and picture that it has met until the file is closed
# PDFium writes \x02 for a hyphen that ends a line, and puts no line break after it.
# Python counts \x1c to \x1f as spaces, but fonts keep ligatures there.
_WORD = re.compile(r"(?:[^\s\x02]|[\x1c-\x1f])+\x02?")
_LETTERS = LIGATURES | {0x02: "-"}
# TeX's fonts often leave these unnamed, but always have them at the same codes.
_TEX_LETTERS = _LETTERS | dict(enumerate("“”„«»–—", 0x10)) | dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B))
_CAPITAL_WITHIN = re.compile("[a-z][A-Z]|[A-Z]{2}[a-z]")
_LIGATURES = ("fi", "fl", "Th", "ff", "ft", "ti", "tt")
_UNREADABLE = re.compile("[\x00-\x1f\ue000-\uf8ff\ufffe\uffff]")


class PdfFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pdf = self._open()
        self._pages_read = 0
        self._letters = _TEX_LETTERS if "TeX" in self._pdf.get_metadata_value("Producer") else _LETTERS
        self.page_count = len(self._pdf)

    def _open(self) -> Any:
        try:
            return pypdfium2.PdfDocument(self._file)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise Refusal(
                    "It is locked with a password.", "Open it in a PDF reader, and save or print a copy without one."
                ) from error
            raise Refusal("It is damaged, or not a PDF.", "Download or save it again.") from error

    def words(self, number: int) -> list[list[Word]]:
        """The words that run each way, turned upright, with the commonest way first."""
        self._pages_read += 1
        if self._pages_read % _PAGES_PER_OPENING == 0:
            self._pdf.close()
            self._pdf = self._open()
        try:
            with closing(self._pdf[number - 1]) as page, closing(page.get_textpage()) as text:
                if text.count_chars() > MAX_CHARACTERS_ON_A_PAGE:
                    message = f"Page {number} has more than {MAX_CHARACTERS_ON_A_PAGE:,} characters."
                    raise OverLimit(message, "Choose other pages.")
                return _Characters(text.raw, page.get_bbox(), self._letters).words()
        except pypdfium2.PdfiumError as error:
            raise Refusal(f"Page {number} is damaged.", "Download the file again, or choose other pages.") from error

    def has_a_picture(self, number: int) -> bool:
        with closing(self._pdf[number - 1]) as page:
            return any(True for _ in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))


class _Characters:
    """A page's characters. Only the ends of each word are measured, because every call costs time."""

    def __init__(self, text_page: Any, visible: tuple[float, float, float, float], letters: Mapping[int, str]) -> None:
        self._letters = letters
        self._page = text_page
        self._visible = visible
        self._matrix, self._box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)
        codes = (pdfium.FPDFText_GetUnicode(text_page, at) for at in range(pdfium.FPDFText_CountChars(text_page)))
        self._text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)

    def words(self) -> list[list[Word]]:
        # Some programs print a word twice, for a shadow or for bold type.
        by_turn: dict[int, dict[tuple[str, int, int], Word]] = defaultdict(dict)
        waiting = [found.span() for found in _WORD.finditer(self._text)][::-1]
        while waiting:
            start, stop = waiting.pop()
            if not (placed := self._place(start, stop)):
                continue
            turn, word = placed
            if cut := self._cut(word, stop, turn):
                waiting += [(cut, stop), (start, cut)]
            else:
                by_turn[turn][word.text, round(word.left / 2), round(word.y / 2)] = word
        ways = [_with_ligatures_closed(distinct.values()) for distinct in by_turn.values()]
        return sorted(ways, key=len, reverse=True) or [[]]

    def _place(self, start: int, stop: int) -> tuple[int, Word] | None:
        """The quarter turns of this stretch of the text, and it as one word. Slanted and unseen text gives None."""
        pdfium.FPDFText_GetMatrix(self._page, start, self._matrix)
        matrix = self._matrix
        quarter_turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        size = abs(pdfium.FPDFText_GetFontSize(self._page, start)) * math.hypot(matrix.c, matrix.d)
        if not (math.isfinite(size) and math.isfinite(quarter_turns)):  # The file's numbers have overflowed.
            return None
        if size <= 1 or abs(quarter_turns - round(quarter_turns)) > 0.1:
            return None
        turn = round(quarter_turns) % 4
        left, y = self._origin(start, turn)
        page_left, page_bottom, page_right, page_top = self._visible
        if not (page_left <= self._x.value <= page_right and page_bottom <= self._y.value <= page_top):
            return None
        text = _spelled(self._text[start:stop], self._letters)
        right = max(left, self._right(stop - 1, turn))
        return turn, Word(text, left, right, y, size, self._font_at(start), start)

    def _cut(self, word: Word, stop: int, turn: int) -> int | None:
        """Where to cut the word, if it is two that PDFium has run together."""
        start, size = word.order, word.size
        if self._font_at(stop - 1) != word.font or _CAPITAL_WITHIN.search(self._text, start, stop):
            return self._gap(start, stop, turn, size, _NARROWEST_SPACE)
        is_on_one_line = abs(self._origin(stop - 1, turn)[1] - word.y) < size * _HIGHEST_RAISED
        is_compact = is_on_one_line and 0 < word.right - word.left < (stop - start) * size * 0.75 + size / 2
        return None if is_compact else self._gap(start, stop, turn, size, WIDE_SPACE)

    def _font_at(self, at: int) -> str:
        pdfium.FPDFText_GetFontInfo(self._page, at, self._font, len(self._font), None)
        return self._font.value.decode("latin-1").rpartition("+")[2]

    def _gap(self, start: int, stop: int, turn: int, size: float, narrowest: float) -> int | None:
        """The first character that stands apart from the one before it."""
        for at in range(start + 1, min(stop, start + 200)):
            (left, y), (_, y_before) = self._origin(at, turn), self._origin(at - 1, turn)
            if abs(y - y_before) > size * _HIGHEST_RAISED or left - self._right(at - 1, turn) > size * narrowest:
                return at
        return None

    def _origin(self, at: int, turn: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self._page, at, self._x, self._y)
        x, y = self._x.value, self._y.value
        return ((x, -y), (y, x), (-x, y), (-y, -x))[turn]

    def _right(self, at: int, turn: int) -> float:
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._page, at, box)
        return float((box.right, box.top, -box.left, -box.bottom)[turn])


def _with_ligatures_closed(words: Iterable[Word]) -> list[Word]:
    """Some programs write a space that takes no room after a ligature, as in "fi re"."""
    closed: list[Word] = []
    for word in words:
        before = closed[-1] if closed else None
        if before and _is_parted_by_a_ligature(before, word):
            closed[-1] = before._replace(text=before.text + word.text, right=word.right)
        else:
            closed.append(word)
    return closed


def _is_parted_by_a_ligature(before: Word, word: Word) -> bool:
    if not (before.text.endswith(_LIGATURES) and word.text[0].islower() and is_next_word(before, word)):
        return False
    # An italic f or t leans over a real space, so the words that often end in one must touch exactly.
    gap = (word.left - before.right) / word.size
    return gap < 0.05 if before.text.endswith(_LIGATURES[:3]) else abs(gap) < 0.02


def _spelled(text: str, letters: Mapping[int, str]) -> str:
    if text.isascii() and text.isprintable():
        return text
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Windows gives halves of emoji
    return _UNREADABLE.sub("\ufffd", paired.translate(letters))
