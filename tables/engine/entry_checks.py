"""The problems in what a table's entries say: their references, variables and computed numbers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain as chained

from rolls.core.limits import MAX_REFERENCE_DEPTH
from rolls.core.text import shorten
from tables.engine.arithmetic import notation_error
from tables.engine.compiled import Compiled
from tables.engine.draw import cycle_message, depth_message
from tables.engine.links import Graph, Links, links_of, patterns_of, reaches, unset_variables
from tables.engine.parts import Computed, Condition, Pick, Placeholder, Reference, Template, Total, all_parts
from tables.engine.template import looks_like_option

_Chain = tuple[str, ...]


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str
    row: int | None = None  # from 0; messages count from 1
    blocks_save: bool = False


def entry_problems(table: Compiled, graph: Graph) -> list[Iterable[Problem]]:
    """The problems come in one group for each kind, so that the caller can show the first few of each."""
    return [*_reference_problems(table, graph), _unset_variables(table, graph), _likely_mistakes(table)]


def _reference_problems(table: Compiled, graph: Graph) -> list[Iterable[Problem]]:
    named: dict[str, int] = {}  # each with the first row that has it
    patterns: dict[str, int] = {}
    for row, _, part in table.each_placeholder():
        if isinstance(part, Reference) and isinstance(part.table_id, Computed):
            for pattern in sorted(patterns_of(part.table_id.template)):
                patterns.setdefault(pattern, row)
        elif isinstance(part, Reference) and isinstance(part.table_id, str):
            named.setdefault(part.table_id, row)
    missing = [
        Problem("missing_reference", f"Row {row + 1} refers to {table_id}, and there is no such table yet.", row)
        for table_id, row in named.items()
        if table_id != table.name and table_id not in graph.links
    ] + [
        Problem("missing_reference", f"Row {row + 1} computes an id like {pattern}, and no table has one yet.", row)
        for pattern, row in patterns.items()
        if not set(graph.matching(pattern)[:2]) - {table.name}
    ]
    return [_chain_problems(table.name, named, patterns, graph), missing]


def _chain_problems(name: str, named: dict[str, int], patterns: dict[str, int], graph: Graph) -> list[Problem]:
    """Only ids that are named outright stop a save. Where a computed id leads is known only when it is drawn."""

    def named_by(table_id: str) -> Iterable[str]:
        return named if table_id == name else graph.links.get(table_id, Links()).ids

    if chain := _cycle(name, named_by):
        return [Problem("cycle", cycle_message(chain), named[chain[1]], blocks_save=True)]
    if chain := _deep_chain(name, named_by):
        return [Problem("too_deep", depth_message(chain), named[chain[1]])]
    rows = {other: row for pattern, row in reversed(patterns.items()) for other in graph.matching(pattern)} | named

    def reachable_from(table_id: str) -> Iterable[str]:
        if table_id == name:
            return (other for other in rows if other != name or name in patterns)
        links = graph.links.get(table_id, Links())
        others = (other for other in graph.targets(links) if other != table_id)
        return chained(others, [name] if reaches(links.patterns, name) else [])

    if name in patterns:
        rows[name] = patterns[name]
    if chain := _cycle(name, reachable_from):
        message = f"A computed id could make a cycle, and such a draw is refused: {' → '.join(chain)}."
        return [Problem("possible_cycle", message, rows[chain[1]])]
    return []


def _cycle(start: str, onward: Callable[[str], Iterable[str]]) -> _Chain | None:
    """The shortest chain of references from a table back to itself."""
    reached_from: dict[str, str] = {}
    waiting = deque([start])
    while waiting and start not in reached_from:
        referrer = waiting.popleft()
        for table_id in onward(referrer):
            if table_id not in reached_from:
                reached_from[table_id] = referrer
                waiting.append(table_id)
    if start not in reached_from:
        return None
    backwards = [start, reached_from[start]]
    while backwards[-1] != start:
        backwards.append(reached_from[backwards[-1]])
    return tuple(reversed(backwards))


def _deep_chain(start: str, onward: Callable[[str], Iterable[str]]) -> _Chain | None:
    """A chain of references that is longer than a draw may follow, if there is one."""
    chains: dict[str, _Chain] = {start: (start,)}  # one for each table at this depth
    for _ in range(MAX_REFERENCE_DEPTH + 1):
        chains = {table_id: (*chain, table_id) for last, chain in chains.items() for table_id in onward(last)}
    return next(iter(chains.values()), None)


def _unset_variables(table: Compiled, graph: Graph) -> Iterator[Problem]:
    unset = [(row, variable.name) for row, variable in unset_variables(table) if variable.default is None]
    others = graph.reached_from(table.name, links_of(table))[1:] if unset else []
    set_by_others = {name for links in others for name in links.sets if name not in links.inputs}
    for row, name in unset:
        if name not in set_by_others:
            message = f"Row {row + 1} uses var:{name} before setting it with as:{name}, and gives it no default."
            yield Problem("unset_variable", f"{message} It must come as an input, or from another table.", row)


def _likely_mistakes(table: Compiled) -> Iterator[Problem]:
    """What is valid as it stands, and probably not what was meant."""
    error_of = cache(notation_error)
    for row, cells in enumerate(table.templates):
        for part in (part for cell in cells for part in all_parts(cell)):
            if isinstance(part, Pick) and len(part.choices) > 1 and (option := _option_in(part.choices[-1])):
                hint = "A pick takes no options, so it is a choice. If that is meant, put it first."
                yield Problem("option_in_pick", f"Row {row + 1} has a pick that ends in {option!r}. {hint}", row)
            for template in _numbers_in(part):
                if error := error_of(template):
                    message = f"Row {row + 1} computes a number that may not be readable."
                    yield Problem("unreadable_number", f"{message} With 6 for each value: {error}", row)


def _option_in(choice: Template) -> str | None:
    start = choice[0] if choice else None
    if isinstance(start, str) and looks_like_option(start) and (len(choice) == 1 or ":" in start):
        return shorten(start)
    return None


def _numbers_in(part: Placeholder) -> list[Template]:
    if isinstance(part, Condition):
        return [part.left, part.right] if part.sign != "=" else []
    amounts: tuple[object, ...] = ()
    if isinstance(part, Total):
        amounts = (part.roll,)
    elif isinstance(part, Reference):
        amounts = (part.how_many, part.die, part.modifier)
    return [amount.template for amount in amounts if isinstance(amount, Computed)]
