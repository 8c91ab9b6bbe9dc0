"""Words in an entry that send the reader to a table: [[Cargo]], "Roll on the Trinkets table" and "Roll twice"."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from rolls.core.text import shorten
from tables.formats.dice import DICE, spelled_plainly
from tables.formats.draft import Draft
from tables.formats.entries import LINK_PATTERN, Link, Target, holds_a_link, is_in_a_link, links_in, replace_links

Find = Callable[[Sequence[str]], str]  # It gives the id of the table that has one of these names, or "".

_NUMBERS = {"once": "1", "twice": "2", "thrice": "3", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_TIMES = rf"once|twice|thrice|(?:one|two|three|four|five|[1-9][0-9]?|{DICE.pattern}) (?:more )?times?"
_MAY_MENTION = re.compile(r"roll|\[", re.IGNORECASE)
_WRITTEN_LINK = re.compile(r"\[\[([^\[\]|]{1,200})(?:\|[^\[\]]{0,200})?\]\]|\[([^\[\]]{1,200})\]\(([^()]{1,300})\)")
_NAME = rf"{LINK_PATTERN}(?: table)?|[^\W_](?:[\w'’ &/-]|: ){{0,100}}"
_ROLL_ON = re.compile(
    rf"(?<!not )(?<!n['’]t )(?<!\ba )(?<!\bthe )(?<!-)\broll(?: again)?(?: ({_TIMES})| (?:an? )?{DICE.pattern})?"
    rf" on (?:the )?[\"“]?({_NAME})",
    re.IGNORECASE,
)
# Other words after the name, such as "with +2", may change the roll.
_AFTER_A_NAME = re.compile(
    rf"[\"”]?(?: table)?(?: below| above)?(?: ({_TIMES}))?"
    r"(?=$|[.;:!)]|,(?! (?:add|sub|with|us|but))| (?:and|or|for|to|instead)\b| \((?:p|see))",
    re.IGNORECASE,
)
_PASSING_OVER = (
    r"(?:ignor|re-?roll|disregard)(?:e|ing)?"
    r"(?: (?:any|all|further|this|these|the|same|duplicates?|repeats?|results?|rolls?|entry|of|or|and|if|it|comes|up"
    r"|again|[0-9][0-9–+'’s-]*+)\b)++"
)
_KEEPING_ALL = r"(?:combin|us|apply|keep|tak)(?:e|ing)?(?: (?:the|both|all|them|two|results?|effects?)\b)*+"
_ROLL_AGAIN = re.compile(
    rf"(?:^|(?<=[.:;!] ))(?:re-?roll|roll)(?P<again> again)?(?: (?P<times>{_TIMES}))?(?: more| again)?"
    r"(?: on this (?:table|chart))?"
    rf"(?P<how>(?:,? \(?(?:and )?(?:{_PASSING_OVER}|{_KEEPING_ALL})\)?){{0,2}})(?=[.!]|$)",
    re.IGNORECASE,
)


def page_link(label: str, address: str) -> str:
    """A link in a note or a web page, which becomes a reference if its address names a table."""
    path, _, place = unquote(address).partition("#")
    is_elsewhere = ":" in path.partition("/")[0] and ("//" in path or " " not in path)  # as in https: or mailto:
    if is_elsewhere or not any(map(str.isalpha, label)):
        return label
    page = re.sub(r"\.[A-Za-z]{2,8}$", "", PurePosixPath(path).name)
    keys = [page + place, place] if place.startswith("^") else [place or page]
    return str(Link(label, keys, target=Target.PAGE))


def mark_mentions(draft: Draft, find: Find) -> None:
    """Puts a link in place of each mention of a table that exists, and `again` in place of "Roll twice"."""
    can_roll_again = not all(_ROLL_AGAIN.search(" ".join(row.cells)) for row in draft.rows)
    for at, row in enumerate(draft.rows):
        if not any(map(_MAY_MENTION.search, row.cells)):
            continue
        cells = [_with_rolls_on_tables(_WRITTEN_LINK.sub(_written_link, cell), draft, find) for cell in row.cells]
        if can_roll_again and all(cells):  # `again` draws only its own column, which would leave the others blank
            cells = [_ROLL_AGAIN.sub(partial(_again, draft), cell) for cell in cells]
        draft.rows[at] = row._replace(cells=tuple(cells))


def _written_link(found: re.Match[str]) -> str:
    return found[0] if holds_a_link(found[0]) or is_in_a_link(found) else page_link(found[0], found[1] or found[3])


def _times(written: str | None) -> str:
    first = (written or "once").lower().removesuffix("s").removesuffix(" time").removesuffix(" more")
    return _NUMBERS.get(first) or spelled_plainly(first)


def _with_rolls_on_tables(cell: str, draft: Draft, find: Find) -> str:
    pieces, done = [], 0
    while found := _ROLL_ON.search(cell, done):
        if mention := _mention(found, draft, find):
            link, until = mention
            pieces.append(cell[done : found.start()] + str(link))
        else:
            until = found.start(2)
            pieces.append(cell[done:until])
        done = until
    return "".join(pieces) + cell[done:]


def _mention(found: re.Match[str], draft: Draft, find: Find) -> tuple[Link, int] | None:
    """The link for "Roll on …" and where its words end, if they name another table."""
    if is_in_a_link(found):
        return None
    cell, (start, end) = found.string, found.span(2)
    # Nothing shows where the name stops, so the longest one that a table has is taken.
    for stop in sorted({end, *(start + space.start() for space in re.finditer("[ :]", found[2]))}, reverse=True):
        if after := _AFTER_A_NAME.match(cell, stop):
            keys = [key for inner in links_in(cell[start:stop]) for key in inner.keys] or [cell[start:stop]]
            if find(keys) not in ("", draft.id):
                words = cell[found.start() : after.end()]
                return Link(words, keys, _times(found[1] or after[1]), Target.PAGE), after.end()
    return None


def _again(draft: Draft, found: re.Match[str]) -> str:
    if is_in_a_link(found) or (found[0].lower().startswith("roll") and not (found["again"] or found["times"])):
        return found[0]
    if not found["times"] and found.start():  # "The door holds. Roll again." may mean any roll
        return found[0]
    unique = "|unique" if re.search("duplicate|repeat|same", found["how"] or "", re.IGNORECASE) else ""
    again = f"{{{{again:{_times(found['times'])}{unique}}}}}"
    draft.notes.append(f"“{shorten(replace_links(found[0]), 100)}” became {again}.")
    return again
