"""One file or paste, as bytes, text, or a tree of JSON or YAML."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

from rolls.core.errors import OverLimit, Refusal, TooLarge
from tables.formats import trees
from tables.formats.limits import require_few_pieces

WHAT_IS_READ = (
    "Rollbook reads PDF, Word, spreadsheets, text, Markdown, HTML, CSV, JSON and YAML, and the tables of Foundry,"
    " Roll20, 5etools, Datasworn, Perchance, Inspiration Pad and Tracery."
)

LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})

# The encodings that editors and spreadsheets save in. With fewer to choose from, short files are told apart better.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("mac-roman", "koi8-r", "cp866", "cp932", "shift_jis", "euc-jp", "gb18030", "big5", "cp949", "euc-kr"),
)
_UNMISTAKABLE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]")
_INVISIBLE = re.compile("\xad\n(?=[^\\W\\d])|[\ufeff\u200b\xad]")
_FENCED = re.compile(r"\s*+```\w*+ *+\n(.*)\n```\s*+", re.DOTALL)
_LONGEST_NAME = 255  # No file system allows more.
_YAML_SUFFIXES = (".yaml", ".yml")
_FOUNDRY_YAML = re.compile(r"^results: *\n\s*+- +\w+:", re.MULTILINE)
_JSON_START = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+(?:\{\s*+"|"))')


def scrub(text: str) -> str:
    """Removes the control and invisible characters that copying leaves behind."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _CONTROL.sub("", _TERMINAL_COLOUR.sub("", text))))


def one_line(text: str) -> str:
    return " ".join(text.split())


def cleaned(text: str) -> str:
    return one_line(scrub(text))


def _path(name: str) -> PureWindowsPath:
    return PureWindowsPath(name[-_LONGEST_NAME:])  # This kind of path takes either slash.


def stem_of(name: str) -> str:
    """A file's name without its folders and its suffix."""
    return cleaned(_path(name).stem)


def _likeliest_encoding(data: bytes) -> str | None:
    """One accent is too little for the detector to go on, so the commonest encoding gets a head start.

    The head start shrinks as the file uses more characters beyond ASCII: the score counts 17 times with one of them,
    and 3 times with two. The result is None if the file is not text.
    """
    import chardet

    data = re.sub(_TERMINAL_COLOUR.pattern.encode(), b"", data)  # They would make it look binary.
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data), include_encodings=_ENCODINGS, prefer_superset=True
    )
    clues = sum(byte in data for byte in range(128, 256))
    weights: dict[str | None, float] = {"Windows-1252": 1 + 16 / max(clues, 1) ** 3}
    return max(guesses, key=lambda guess: guess["confidence"] * weights.get(guess["encoding"], 1))["encoding"]


@contextmanager
def refusals_in(place: str) -> Iterator[None]:
    """Puts the file, sheet or row in front of a refusal."""
    try:
        yield
    except Refusal as refusal:
        kind = type(refusal) if isinstance(refusal, OverLimit | TooLarge) else Refusal
        raise kind(f"{place}: {refusal.message}" if place else refusal.message, refusal.hint) from refusal


@dataclass
class Source:
    name: str  # empty for a paste
    data: bytes
    notes: list[str] = field(default_factory=list)

    @property
    def is_pdf(self) -> bool:
        return self.suffix == ".pdf" or self.data.startswith(b"%PDF-")

    @property
    def base_name(self) -> str:
        return _path(self.name).name

    @property
    def suffix(self) -> str:
        return _path(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return stem_of(self.name)

    @cached_property
    def _decoded(self) -> str:
        if not (encoding := _likeliest_encoding(self.data)):
            raise Refusal("It is not text, or not in a known encoding.", f"Save it as UTF-8. {WHAT_IS_READ}")
        is_ascii = self.data.isascii() and b"\0" not in self.data
        if not is_ascii and encoding.lower() not in _UNMISTAKABLE_ENCODINGS:
            self.notes.append(f"Read as {encoding}. If letters look wrong, save the file as UTF-8.")
        text = re.sub("\r\n?", "\n", self.data.decode(encoding, errors="replace"))
        fenced = _FENCED.fullmatch(text)  # A chat puts what is copied from it in a block of code.
        return fenced[1] if fenced and "\n```" not in fenced[1] else text

    @cached_property
    def text(self) -> str:
        require_few_pieces(self._decoded.count("\n"))
        return scrub(self._decoded)

    @cached_property
    def tree(self) -> Any:
        """The JSON or YAML, or None if this is neither. Documents one after another, as in a pack, are a list."""
        if self.suffix == ".json" or (self.suffix not in _YAML_SUFFIXES and _JSON_START.match(self._decoded)):
            documents = trees.json_documents(self._decoded, self.notes)
        elif self.suffix in _YAML_SUFFIXES or (not self.suffix and _FOUNDRY_YAML.search(self._decoded)):
            documents = trees.yaml_documents(self.text, self.notes)
        else:
            return None
        return documents[0] if len(documents) == 1 else documents
