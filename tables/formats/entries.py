"""An entry's text on its way to being a template: rolls, links to other tables, and stray braces."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from rolls.core.errors import Refusal
from tables.engine.placeholders import escape, is_closed, spans
from tables.engine.template import parse_template
from tables.formats.dice import DICE, can_roll, spelled_plainly

PLACEHOLDER = re.compile(r"\{\{[a-z]{2,5}[:|](?:[^{}\n]|\{\{?[^{}\n]{0,200}+\}\}?){1,500}+\}\}")

# A link waits in the text, between control characters that no scrubbed text holds, until every table has its id.
_FIELD, _OPEN, _CLOSE = "\x01", "\x02", "\x03"
LINK_PATTERN = f"{_OPEN}[^{_OPEN}{_CLOSE}]*+{_CLOSE}"
_LINK = re.compile(LINK_PATTERN)
_LINK_MARK = re.compile(f"{_FIELD}[^{_CLOSE}…]*|[{_OPEN}{_CLOSE}]")  # what is left of a link that a note cut short
_HAS_DICE = re.compile("[dDwW][0-9%F{]")
_DICE_IN_PROSE = re.compile(rf"({DICE.pattern})(?: ?[x×*] ?([0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)(?!\w))?")


class Target(StrEnum):
    """What a link is known to lead to."""

    TABLE = "table"  # It becomes a reference even if its table is missing.
    ANYTHING = "anything"  # It stays text unless a table has that name.
    PAGE = "page"  # It is like ANYTHING, but was written for people to read, so the user may turn it off.
    NOTHING = "nothing"  # It is something that Rollbook cannot do, and stays text with a note.


class Link(NamedTuple):
    """`str(link)` is the form in which it waits in an entry's text."""

    name: str
    keys: Sequence[str] = ()  # what the table may be known by, the surest first
    times: int | str = 1  # a number, or dice
    target: Target = Target.TABLE
    options: str = ""  # as in a placeholder: "|a|cap"

    def __str__(self) -> str:
        fields = [self.name, str(self.times), self.target, self.options, *self.keys]
        return _OPEN + _FIELD.join(map(replace_links, fields)) + _CLOSE


def unsupported(text: str) -> str:
    """Marks text that stands for something that Rollbook cannot do, so that its table gets a note."""
    return str(Link(text, target=Target.NOTHING))


def _link_in(found: re.Match[str]) -> Link | None:
    name, *fields = found[0][1:-1].split(_FIELD)
    if len(fields) < 3 or fields[1] not in tuple(Target):
        return None
    return Link(name, fields[3:], fields[0], Target(fields[1]), fields[2])


def links_in(text: str) -> Iterator[Link]:
    return filter(None, map(_link_in, _LINK.finditer(text)))


def holds_a_link(text: str) -> bool:
    return _OPEN in text


def is_in_a_link(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 2000) : found.start()]
    return before.rfind(_OPEN) > before.rfind(_CLOSE)


def replace_links(text: str, replacement: Callable[[Link], str] = lambda link: link.name) -> str:
    """Without a `replacement`, each link becomes its name, as in a title or a note."""
    if not _LINK_MARK.search(text):
        return text
    replaced = _LINK.sub(lambda found: replacement(link) if (link := _link_in(found)) else "", text)
    return _LINK_MARK.sub("", replaced)


def roll(notation: str) -> str | None:
    """The placeholder for this roll, if it is one."""
    notation = notation.strip()
    return f"{{{{roll:{notation}}}}}" if _HAS_DICE.search(notation) and can_roll(notation) else None


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text cut at its placeholders, each piece with whether it is one."""
    done = 0
    for start, end in spans(text):
        yield text[done:start], False
        yield text[start:end], True
        done = end
    yield text[done:], False


def _is_template(text: str) -> bool:
    try:
        parse_template(text)
    except Refusal:
        return False
    return True


def as_template(text: str) -> str:
    """Placeholders stay placeholders, and other double braces become plain text."""
    if "{{" not in text or _is_template(text):
        return text
    mended = "".join(_mended(piece) if is_placeholder else piece for piece, is_placeholder in pieces(text))
    return mended if _is_template(mended) else escape(text)


def _mended(piece: str) -> str:
    """Braces that are never closed run to the end of the text, so sound placeholders may follow them."""
    if _is_template(piece):
        return piece
    parts = [piece] if is_closed(piece) else re.split(f"({PLACEHOLDER.pattern})", piece)
    return "".join(part if place % 2 and _is_template(part) else escape(part) for place, part in enumerate(parts))


def with_dice_rolled(template: str) -> str:
    rolled = "".join(piece if is_one else _DICE_IN_PROSE.sub(_rolled, piece) for piece, is_one in pieces(template))
    return rolled if "\\{{roll:" not in rolled else template  # a backslash before the dice would hide the roll


def _rolled(found: re.Match[str]) -> str:
    dice = spelled_plainly(found[1])
    if factor := found[2]:
        if re.search("[-+]", dice):
            dice = f"({dice})"
        dice += "*" + factor.replace(",", "")
    return roll(dice) or found[0]
