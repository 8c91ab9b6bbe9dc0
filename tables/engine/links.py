"""What tables have to do with each other: which draws from which, and which inputs a draw can take.

A computed id is known by a pattern, in which `*` stands for a value: `{{table:enc_{{var:terrain}}}}` is `enc_*`.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from rolls.core import budget
from rolls.core.text import shorten
from tables.engine.compiled import Compiled
from tables.engine.parts import Computed, Condition, Pick, Placeholder, Reference, Template, Variable, names_set_by

_MAX_PATTERNS = 50  # for one id; one that can be spelt in more ways is taken to be anything

# Each name with its default: None if it has none, and "" if that is worked out during the draw.
Inputs = dict[str, str | None]


class Links(NamedTuple):
    """The tables and variables that one table uses. They are stored with it, so they are known without parsing it."""

    ids: Collection[str] = ()  # the ids that it names outright
    patterns: Collection[str] = ()  # one for each form that its computed ids can take
    inputs: Mapping[str, str | None] = {}  # the variables that it reads before it sets them
    sets: Collection[str] = ()  # the variables that it sets


def links_of(table: Compiled) -> Links:
    ids, patterns, sets = set[str](), set[str](), set[str]()
    for _, _, part in table.each_placeholder():
        sets.update(names_set_by(part))
        if isinstance(part, Reference) and isinstance(part.table_id, Computed):
            patterns.update(patterns_of(part.table_id.template))
        elif isinstance(part, Reference) and isinstance(part.table_id, str):
            ids.add(part.table_id)
    inputs: Inputs = {}
    for _, variable in unset_variables(table):
        if variable.column is None:  # an input is text, and has no columns
            inputs[variable.name] = _merged(inputs, variable.name, _written_default(variable.default))
    return Links(sorted(ids), sorted(patterns), dict(sorted(inputs.items())), sorted(sets))


def unset_variables(table: Compiled) -> Iterator[tuple[int, Variable]]:
    """Each row's first use of each variable that the row has not set by then."""
    known = set[tuple[int, str]]()
    for row, _, part in table.each_placeholder():
        if isinstance(part, Variable) and (row, part.name) not in known:
            known.add((row, part.name))
            yield row, part
        if part.style.name:
            known.add((row, part.style.name))


def _written_default(default: Template | None) -> str | None:
    if default is None:
        return None
    return shorten(default[0], 40) if len(default) == 1 and isinstance(default[0], str) else ""


def _merged(inputs: Inputs, name: str, default: str | None) -> str | None:
    """An input is required if any of its uses has no default. If their defaults differ, none of them is shown."""
    earlier = inputs.get(name, default)
    if earlier is None or default is None:
        return None
    return default if default == earlier else ""


def patterns_of(table_id: Template) -> set[str]:
    """Patterns that between them match everything that a computed id can become."""
    return {re.sub(r"\*+", "*", "_".join(spelling.lower().split())) for spelling in _spellings(table_id)} - {""}


def _spellings(template: Template) -> set[str]:
    spellings = {""}
    for part in template:
        endings = _spellings_of_part(part)
        spellings = {start + ending for start in spellings for ending in endings}
        if len(spellings) > _MAX_PATTERNS:
            return {"*"}
    return spellings


def _spellings_of_part(part: str | Placeholder) -> set[str]:
    if isinstance(part, str):
        return {part}
    if isinstance(part, Pick | Condition):
        return {spelling for choice in part.choices for spelling in _spellings(choice)}
    return {"" if part.style.hidden else "*"}


def reaches(patterns: Iterable[str], table_id: str) -> bool:
    return any(fnmatchcase(table_id, pattern) for pattern in patterns)


class Graph:
    """The links of a set of tables, by id."""

    def __init__(self, links: Mapping[str, Links]) -> None:
        self.links = links
        self._matches: dict[str, list[str]] = {}

    @cached_property
    def _ids(self) -> list[str]:
        return sorted(self.links)

    def matching(self, pattern: str) -> list[str]:
        if pattern not in self._matches:
            budget.current().prepare(len(self.links))
            start = pattern.partition("*")[0]
            alike = self._ids[bisect_left(self._ids, start) : bisect_left(self._ids, start + "~")]
            self._matches[pattern] = [table_id for table_id in alike if fnmatchcase(table_id, pattern)]
        return self._matches[pattern]

    def targets(self, links: Links) -> list[str]:
        """The ids that a table names, then those that its computed ids could become."""
        return [*links.ids, *(table_id for pattern in links.patterns for table_id in self.matching(pattern))]

    def reached_from(self, table_id: str, links: Links | None = None) -> list[Links]:
        """The links of a table, then those of each table that a draw from it could reach, the nearest first."""
        found, seen = [links or self.links.get(table_id, Links())], {table_id}
        patterns_seen = set[str]()
        for each in found:  # the loop also visits what it appends
            budget.current().prepare(5 + len(each.ids))
            new_patterns = [pattern for pattern in each.patterns if pattern not in patterns_seen]
            patterns_seen.update(new_patterns)
            for other in self.targets(Links(each.ids, new_patterns)):
                if other not in seen and other in self.links:
                    seen.add(other)
                    found.append(self.links[other])
        return found

    def readable(self, table_id: str) -> set[str]:
        """Every input that could make a difference to a draw from this table."""
        return {name for links in self.reached_from(table_id) for name in links.inputs}

    def inputs(self, table_id: str, links: Links | None = None) -> Inputs:
        """The inputs to ask for. Those that one of the tables sets for another are left out.

        `links` stands in for the stored ones, for a table that is being edited.
        """
        reached = self.reached_from(table_id, links)
        inputs: Inputs = {}
        set_outright = {name for each in reached for name in each.sets if name not in each.inputs}
        for each in reached:
            for name, default in sorted(each.inputs.items()):  # PostgreSQL does not keep the order of JSON keys
                is_own_default = each is reached[0] and default is not None
                if name not in inputs and (is_own_default or name not in set_outright):
                    inputs[name] = default
        return inputs
