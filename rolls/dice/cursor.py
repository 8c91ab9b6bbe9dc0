"""A place in the caller's text, and the spellings that people type for plain characters."""

import re
from string import ascii_lowercase, ascii_uppercase

from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_LABEL_LENGTH, MAX_TOTAL
from rolls.dice.errors import Fix

# One character for one, so that positions hold in both texts. NFKC would read "1d6²" as "1d62".
_PLAIN = str.maketrans(
    {chr(code): chr(code) for code in range(0x80)}  # a missing key is much slower
    | {chr(code + 0xFEE0): chr(code).lower() for code in range(0x21, 0x7F)}
    | dict(zip(ascii_uppercase, ascii_lowercase, strict=True))
    | dict.fromkeys("\t\xa0\u202f\u205f\u2060\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C))), " ")
    | dict.fromkeys("\x1c\x1d\x1e\x1f\u1680", " ")  # the rest of what `strip` takes off a label
    | dict.fromkeys("\r\v\f\x85\u2028\u2029\n", ";")
    | dict.fromkeys("−–‐‑‒﹣", "-")
    | dict.fromkeys("×✕∗", "*")
    | dict.fromkeys("÷∕", "/")
)
COMPARISON = "(?:[<>] ?=|[<>=≥≤])"
FUNCTIONS = "floor|ceil|round|abs|min|max"
COMMA = re.compile(r" *,")
CLOSING_BRACKET = re.compile(r" *\)")
NUMBER = re.compile(r" *([0-9]+)")
SIGN = re.compile(r" *[-+]")
_COMPARISON_SPELLINGS = {"≥": ">=", "≤": "<=", "> =": ">=", "< =": "<="}


class Cursor:
    """Patterns are matched against `plain`, between `at` and `end`; users' own words are cut from `text`."""

    __slots__ = ("at", "end", "plain", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = text.translate(_PLAIN)
        self.at = 0
        self.end = len(text)

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.plain, self.at, self.end)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.plain, self.at, self.end):
            self.at = found.end()
        return found

    @property
    def rest(self) -> str:
        return self.plain[self.at : self.end]

    @property
    def next_place(self) -> int:
        """Where the next character that is not a space stands."""
        return self.end - len(self.rest.lstrip(" "))

    def name(self, start: int, end: int) -> str:
        """A label or a tag, as it was typed."""
        plain = self.plain[start:end]
        typed = self.text[end - len(plain.lstrip()) : start + len(plain.rstrip())]
        if len(typed) > MAX_LABEL_LENGTH:
            raise OverLimit(f"A label or tag may have {MAX_LABEL_LENGTH} characters, and one has {len(typed):,}.")
        return typed

    def fix(self, start: int, end: int, replacement: str, purpose: str = "") -> Fix:
        return Fix(self.text[:start] + replacement + self.text[end:], purpose)

    def formerly(self, start: int, end: int, replacement: str) -> None:
        """Marks text that release 0.1 read in another way, with the spelling that says what it meant then.

        Only the cursor of `rolls.dice.upgrading` acts on it.
        """


def whole(digits: str) -> int:
    value = int(digits.replace(" ", ""))
    if abs(value) > MAX_TOTAL:
        raise OverLimit(f"A number may be at most {MAX_TOTAL:,}.", "Use a smaller one.")
    return value


def comparison(typed: str) -> str:
    return _COMPARISON_SPELLINGS.get(typed, typed)
