"""Where the `{{…}}` in a text are, and the backslashes that hide them.

A backslash means something only before a brace or, inside a placeholder, before a pipe or the caret of a weight.
In those places two backslashes stand for one, and a single one makes the next character plain text. So text that has
no braces always stands for itself.
"""

import re
from collections.abc import Iterator

# These stand in for the pipes and carets inside placeholders while a line is split. No storable text holds them.
HIDDEN_PIPE = "\0"
HIDDEN_CARET = "\ud800"

# `\\.` steps over what is escaped. In a run of braces, the last two open the placeholder.
_OPENING = re.compile(r"\\.|(?P<whole>\{\{[^{}\\]*+\}\})|(?P<start>\{\{)(?!\{)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_PIPE = re.compile(r"\\.|\|", re.DOTALL)
_BACKSLASHES = re.compile(rf"(\\++)([{{}}{HIDDEN_PIPE}{HIDDEN_CARET}]?)")
_WEIGHT = r" *+(?:[0-9]{1,15}(?:\.[0-9]{1,15})?|\.[0-9]{1,15}) *+"
_LAST_WEIGHT = re.compile(rf"\^({_WEIGHT})\Z")
_CARET_OF_WEIGHT = re.compile(rf"\^(?={_WEIGHT}(?:[|{HIDDEN_PIPE}]|\}}\}}|\Z))")
_NEEDS_ESCAPE = re.compile(r"(\\++)([{}]?)|\{(?=\{)")


def spans(text: str, opening: re.Pattern[str] | None = None) -> Iterator[tuple[int, int]]:
    """The outermost placeholders, or those that `opening` finds. One that is never closed runs to the end."""
    position = 0
    while found := (opening or _OPENING).search(text, position):
        position = _closing(text, found.end()) if found.lastgroup == "start" else found.end()
        if found.lastgroup:
            yield found.start(), position


def _closing(text: str, start: int) -> int:
    depth = 2  # single braces count too, for dice such as d{2,4,6}
    for found in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if not depth:
            return found.end()
    return len(text)


def is_closed(placeholder: str) -> bool:
    return placeholder.endswith("}}") and _closing(placeholder + " ", 2) == len(placeholder)


def hidden(text: str) -> str:
    """Swaps the pipes and the carets of weights inside placeholders for their hidden forms."""
    if "{{" not in text or not ("|" in text or "^" in text):
        return text
    pieces, done = [], 0
    for start, end in spans(text):
        pieces += [text[done:start], _hide_marks(text[start:end])]
        done = end
    return "".join(pieces) + text[done:]


def _hide_marks(text: str) -> str:
    return _CARET_OF_WEIGHT.sub(HIDDEN_CARET, text).replace("|", HIDDEN_PIPE)


def shown(text: str) -> str:
    return text.replace(HIDDEN_PIPE, "|").replace(HIDDEN_CARET, "^")


def split_weight(choice: str) -> tuple[str, float]:
    """A pick's choice without its weight, and the weight."""
    if not (found := _LAST_WEIGHT.search(choice)):
        return choice, 1
    text = choice[: found.start()]
    backslashes = len(text) - len(text.rstrip("\\"))
    if backslashes % 2:
        return choice, 1
    return text[: len(text) - backslashes // 2].rstrip(), float(found[1])


def split_at_pipes(text: str) -> list[str]:
    """Splits at each pipe that is neither escaped nor in a placeholder. Those in placeholders come back hidden."""
    text = hidden(text)
    if "\\" not in text:
        return text.split("|")
    cuts = [found.start() for found in _PIPE.finditer(text) if found[0] == "|"]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def escape(text: str) -> str:
    """A template that yields exactly `text`."""
    return _NEEDS_ESCAPE.sub(_escaped, text)


def _escaped(found: re.Match[str]) -> str:
    if not found[1]:
        return "\\{"
    return f"{found[1] * 2}\\{found[2]}" if found[2] else found[0]


def unescape(text: str, *, in_placeholder: bool, before_placeholder: bool) -> str:
    """The plain text that a piece of a template between placeholders stands for."""
    if "\\" not in text:
        return text
    text = text + "{" if before_placeholder else text
    text = _BACKSLASHES.sub(_halved, _hide_marks(text) if in_placeholder else text)
    return shown(text[:-1] if before_placeholder else text)


def _halved(found: re.Match[str]) -> str:
    return "\\" * (len(found[1]) // 2) + found[2] if found[2] else found[0]


def double_plain_backslashes(text: str) -> str:
    """Doubles the backslashes that mean nothing to a template. `text` has its marks hidden."""
    return _BACKSLASHES.sub(lambda found: found[0] if found[2] else found[0] * 2, text)
