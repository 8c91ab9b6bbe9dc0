"""Turns the links between tables into references."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

from rolls.core.text import shorten
from tables.formats.draft import Draft
from tables.formats.entries import Link, Target, links_in, replace_links
from tables.formats.mentions import mark_mentions
from tables.formats.naming import slug

_WORD_TABLE = re.compile("^table_|_(?:sub_?)?table$")


def link_tables(files: Sequence[Sequence[Draft]], known: Mapping[str, str], *, mentions: bool) -> None:
    """Every draft has its id by now. A link looks in its own file, then in the others, then among `known`."""
    everywhere = _index((id_, [title, id_]) for id_, title in known.items())
    everywhere |= _index(_names(draft for drafts in files for draft in drafts))
    targets: dict[str, dict[str, str]] = {}  # for each table, the id that each of its links leads to
    for drafts in files:
        find = partial(_find, indexes=(_index(_names(drafts)), everywhere))
        for draft in drafts:
            if mentions and not draft.has_own_links:
                mark_mentions(draft, find)
            links = (link for row in draft.rows for cell in row.cells for link in links_in(cell))
            targets[draft.id] = {str(link): find(link.keys) for link in links if mentions or link.target != Target.PAGE}
    loops = _loops({id_: list(found.values()) for id_, found in targets.items()})
    for draft in chain.from_iterable(files):
        if draft.exact and not targets[draft.id]:
            continue
        write = partial(_reference, draft, targets[draft.id], loops)
        draft.rows = [row._replace(cells=tuple(replace_links(cell, write) for cell in row.cells)) for row in draft.rows]


def _names(drafts: Iterable[Draft]) -> list[tuple[str, list[str]]]:
    return [(draft.id, [*draft.keys, draft.details["title"]]) for draft in drafts]


def _index(names: Iterable[tuple[str, list[str]]]) -> dict[str, str]:
    """The id for each name, as it is written and loosely. A name as it is written wins."""
    pairs = [(key, id_) for id_, keys in names for key in keys if key][::-1]
    return {_loosely(key): id_ for key, id_ in pairs} | {key.casefold(): id_ for key, id_ in pairs}


def _loosely(name: str) -> str:
    """The name without case, punctuation or the word "table". The \\0 keeps it apart from names as they are written."""
    if len(name) >= 90:  # Its slug would be cut short, and might then match another name.
        return name
    return f"\0{_WORD_TABLE.sub('', slug(name)) or name}"


def _find(keys: Sequence[str], indexes: Sequence[Mapping[str, str]]) -> str:
    for spelling in chain(map(str.casefold, keys), map(_loosely, keys)):
        for index in indexes:
            if spelling in index:
                return index[spelling]
    return ""


def _loops(onward: Mapping[str, list[str]]) -> set[tuple[str, str]]:
    """The links that close a cycle, which could not be saved."""
    closing: set[tuple[str, str]] = set()
    done: set[str] = {""}  # A link that found no table leads to "".
    for first in onward:
        path = {} if first in done else {first: iter(onward[first])}
        while path:
            here = next(reversed(path))
            target = next(path[here], None)
            if target is None:
                done.add(path.popitem()[0])
            elif target in path:
                closing.add((here, target))
            elif target not in done:
                path[target] = iter(onward.get(target, ()))
    return closing


def _reference(draft: Draft, targets: Mapping[str, str], loops: set[tuple[str, str]], link: Link) -> str:
    """What a link becomes: a reference, `again` if it leads to its own table, or else its name."""
    target, name = targets.get(str(link), ""), shorten(link.name, 100)
    if link.target == Target.NOTHING:
        draft.notes.append(f"Rollbook cannot do “{name}”, so it stays text.")
    if not target and link.target == Target.TABLE:
        target = slug(link.name)
        if target == draft.id or not target:
            draft.notes.append(f"The link to “{name}” stays text: that table is not in this import.")
            return link.name
        draft.notes.append(f"“{name}” is not in this import, so the link expects a table with the id {target}.")
    if not target or (target == draft.id and link.target == Target.PAGE):
        return link.name
    if target == draft.id:
        return f"{{{{again:{link.times}{link.options}}}}}"
    if (draft.id, target) in loops:
        draft.notes.append(f"The link to {target} stays text: it leads back to this table.")
        return link.name
    count = f"|count:{link.times}" if link.times != "1" else ""
    reference = f"{{{{table:{target}{count}{link.options}}}}}"
    if link.target == Target.PAGE:
        draft.notes.append(f"“{name}” became {reference}.")
    return reference
