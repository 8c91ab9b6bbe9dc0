"""What differs between two versions of a table."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from tables.models import EDITED_FIELDS, RandomTable

_CONTEXT = 2
_SHOWN_LINES = 600
_NEARBY_COPIES = 20  # a repeated line is compared with this many copies on each side


class Line(NamedTuple):
    kind: str  # "same", "removed", "added", or "skipped" for a run of lines that are not shown
    number: int
    text: str


class Diff(NamedTuple):
    fields: list[tuple[str, Any, Any]]  # name, before, after
    lines: list[Line]
    more: int  # changed lines past those shown


def compare(before: Mapping[str, Any], after: Mapping[str, Any]) -> Diff:
    names = (name for name in EDITED_FIELDS if name != "text" and before[name] != after[name])
    fields = [(_label(name), _worded(before[name]), _worded(after[name])) for name in names]
    lines = list(_near_changes(list(_lines(before["text"].split("\n"), after["text"].split("\n")))))
    return Diff(fields, lines[:_SHOWN_LINES], sum(line.kind in ("removed", "added") for line in lines[_SHOWN_LINES:]))


def _label(name: str) -> str:
    field: Any = RandomTable._meta.get_field(name)
    return str(field.verbose_name).capitalize()


def _worded(value: str | bool) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else value


def _lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    old_done = new_done = 0
    for old_at, new_at in (*_matches(old, new), (len(old), len(new))):
        yield from (Line("removed", at + 1, old[at]) for at in range(old_done, old_at))
        yield from (Line("added", at + 1, new[at]) for at in range(new_done, new_at))
        if new_at < len(new):
            yield Line("same", new_at + 1, new[new_at])
        old_done, new_done = old_at + 1, new_at + 1


class _Match(NamedTuple):
    old_at: int
    new_at: int
    before: "_Match | None"


def _matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of lines that both have in the same order, by Hunt and Szymanski's method.

    difflib takes quadratic time once the rows of a long table have been moved about.
    """
    places = defaultdict(list)
    for new_at, line in enumerate(new):
        places[line].append(new_at)
    copies_seen = Counter[str]()
    ends: list[_Match] = []  # for each length, the run of that length that ends soonest in `new`
    for old_at, line in enumerate(old):
        copy = copies_seen[line]
        copies_seen[line] += 1
        for new_at in reversed(places[line][max(0, copy - _NEARBY_COPIES) : copy + _NEARBY_COPIES + 1]):
            length = bisect_left(ends, new_at, key=attrgetter("new_at"))
            if length == len(ends) or new_at < ends[length].new_at:
                ends[length : length + 1] = [_Match(old_at, new_at, ends[length - 1] if length else None)]
    pairs, match = [], ends[-1] if ends else None
    while match:
        pairs.append((match.old_at, match.new_at))
        match = match.before
    return pairs[::-1]


def _near_changes(lines: list[Line]) -> Iterator[Line]:
    changed = (at for at, line in enumerate(lines) if line.kind != "same")
    shown = {near for at in changed for near in range(at - _CONTEXT, at + _CONTEXT + 1)}
    for at, line in enumerate(lines):
        if at in shown:
            yield line
        elif at + 1 in shown:
            yield Line("skipped", 0, "")
