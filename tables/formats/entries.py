"""An entry's text on its way to being a template: rolls, links to other tables, and stray braces."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from rolls.core.errors import Refusal
from tables.engine.placeholders import escape, is_closed, spans
from tables.engine.template import parse_template
from tables.formats.dice import DICE, bounds, spelled_plainly

PLACEHOLDER = re.compile(r"\{\{[a-z]{2,5}[:|](?:[^{}\n]|\{\{?[^{}\n]{0,200}+\}\}?){1,500}+\}\}")

# A link waits in the text, between control characters that no scrubbed text holds, until every table has its id.
_LINK = re.compile("\x02([^\x02\x03]*)\x03")
_LINK_MARK = re.compile("\x01[^\x03…]*|[\x02\x03]")  # what is left of a link that a note cut short
_FIELD = "\x01"
_HAS_DICE = re.compile("[dDwW][0-9%F{]")
_DICE_IN_PROSE = re.compile(rf"({DICE.pattern})(?: ?[x×*] ?([0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)(?!\w))?")


class Target(StrEnum):
    """What a link is known to lead to."""

    TABLE = "table"
    ANYTHING = "anything"  # it stays text unless a table answers to it
    PAGE = "page"  # as ANYTHING, but it was written for a reader and not for a roller, so the user may turn it off
    NOTHING = "nothing"  # it is something that Rollbook cannot do, and stays text with a note


class Link(NamedTuple):
    name: str
    keys: Sequence[str] = ()  # what the table may be known by, the surest first
    times: int | str = 1  # a number, or dice
    target: Target = Target.TABLE
    options: str = ""  # as in a placeholder: "|a|cap"

    def __str__(self) -> str:
        fields = [self.name, str(self.times), self.target, self.options, *self.keys]
        return "\x02" + _FIELD.join(map(replace_links, fields)) + "\x03"


def unsupported(text: str) -> str:
    return str(Link(text, target=Target.NOTHING))


def _link_in(found: re.Match[str]) -> Link | None:
    name, *fields = found[1].split(_FIELD)
    if len(fields) < 3 or fields[1] not in tuple(Target):
        return None
    return Link(name, fields[3:], fields[0], Target(fields[1]), fields[2])


def links_in(text: str) -> Iterator[Link]:
    return filter(None, map(_link_in, _LINK.finditer(text)))


def replace_links(text: str, replacement: Callable[[Link], str] = lambda link: link.name) -> str:
    if not _LINK_MARK.search(text):
        return text
    replaced = _LINK.sub(lambda found: replacement(link) if (link := _link_in(found)) else "", text)
    return _LINK_MARK.sub("", replaced)


def roll(notation: str) -> str | None:
    """The placeholder for this roll, if it is one."""
    notation = notation.strip()
    return f"{{{{roll:{notation}}}}}" if _HAS_DICE.search(notation) and bounds(notation) else None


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
    mended = "".join(_mended(piece) if is_one and not _is_template(piece) else piece for piece, is_one in pieces(text))
    return mended if _is_template(mended) else escape(text)


def _mended(piece: str) -> str:
    """Braces that are never closed run to the end of the text, so sound placeholders may follow them."""
    parts = [piece] if is_closed(piece) else re.split(f"({PLACEHOLDER.pattern})", piece)
    return "".join(part if place % 2 and _is_template(part) else escape(part) for place, part in enumerate(parts))


def with_dice_rolled(template: str) -> str:
    rolled = "".join(piece if is_one else _DICE_IN_PROSE.sub(_rolled, piece) for piece, is_one in pieces(template))
    return rolled if "\\{{roll:" not in rolled else template  # a backslash before the dice would hide the roll


def _rolled(found: re.Match[str]) -> str:
    dice = spelled_plainly(found[1])
    if factor := found[2]:
        dice = f"{f'({dice})' if re.search('[-+]', dice) else dice}*{factor.replace(',', '')}"
    return roll(dice) or found[0]
