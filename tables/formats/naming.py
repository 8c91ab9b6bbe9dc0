"""Titles and ids."""

import re
import unicodedata

from rolls.core.limits import MAX_ID_LENGTH
from tables.formats.dice import BRACKETED_DIE, DICE
from tables.formats.source import one_line

_STATED_ID = re.compile(r"\[id: (\S+)\]$")
_TABLE_LABEL = re.compile(r"table(?: [0-9][0-9.-]*)? ?[-–—:.] +", re.IGNORECASE)
_DIE_AT_AN_END = re.compile(rf"^(?:[Rr]oll )?{DICE.pattern}|{DICE.pattern}:?$")


def slug(title: str) -> str:
    text = unicodedata.normalize("NFKC", title[:500])
    if not text.isascii():
        from anyascii import anyascii

        # Only letters, their marks and digits: it would spell out the name of each emoji.
        text = "".join(anyascii(sign) if unicodedata.category(sign)[0] in "LMN" else sign for sign in text)
    words = re.findall("[a-z0-9]+", re.sub("['’`]", "", text.lower()))
    return "_".join(words)[: MAX_ID_LENGTH - 10].rstrip("_")


def clipped(heading: str) -> str:
    """A very long heading without its middle, since every table under it searches it again.

    The title is taken from its start, and the die and the id from its end.
    """
    return heading if len(heading) <= 1500 else f"{heading[:1000]}…{heading[-500:]}"


def stated_id(heading: str) -> str:
    found = _STATED_ID.search(heading[-MAX_ID_LENGTH - 10 :])
    return found[1] if found else ""


def title_of(heading: str) -> str:
    if id_ := stated_id(heading):
        return heading.removesuffix(f"[id: {id_}]").strip()
    label = _TABLE_LABEL.match(heading)
    title = heading[label.end() if label else 0 :][:1000]
    die = BRACKETED_DIE if BRACKETED_DIE.search(title) else _DIE_AT_AN_END
    return one_line(die.sub("", title)).strip(" -–—:|*_")


def title_from_name(name: str) -> str:
    """A title from a file's name or an id."""
    words = one_line(re.sub("[-_]", " ", name))
    return words[:1].upper() + words[1:]


class Ids:
    """Hands out each id once."""

    def __init__(self) -> None:
        self._last_number: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        chosen = wanted
        while chosen in self._last_number:
            self._last_number[wanted] += 1
            chosen = f"{wanted[: MAX_ID_LENGTH - 10]}_{self._last_number[wanted]}"
        self._last_number[chosen] = 1
        return chosen
