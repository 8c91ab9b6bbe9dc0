"""What a process remembers of its tables and their pools, within a fixed number of bytes.

Each key holds the campaign's stamp, which every edit replaces, so no process ever draws from a stale table.
It holds the campaign's id too, since a change of the built-in tables gives every campaign the same stamp.
"""

import threading
from collections.abc import Set
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from cachetools import LRUCache

from tables.engine.compiled import Compiled
from tables.engine.links import Graph
from tables.engine.memory import parsed_bytes
from tables.engine.remaining import Remaining
from tables.models import RandomTable

TABLE_BYTES = 34_000_000
GRAPH_BYTES = 6_000_000
# A larger table counts as this much. It is the slowest to parse, so it is kept, and must leave room for the others.
_LARGEST_TABLE_BYTES = 20_000_000
# A table whose draws have left more than this behind is forgotten, and starts afresh at its next use.
_MOST_GROWTH_BYTES = 12_000_000

TableKey = tuple[int, str, str]  # the campaign, its stamp and the table's id
GraphKey = tuple[int, str, bool]  # the campaign, its stamp, and whether the graph has the private tables


class StoredTable(Compiled):
    """A compiled table that knows where it is stored."""

    def __init__(self, record: RandomTable, cache_key: TableKey) -> None:
        super().__init__(*record.parsed())
        self.pk = record.pk
        self.version = record.version
        self.is_builtin = record.is_builtin
        self.is_private = not record.players_may_use
        self.cache_key = cache_key
        self.parsed_bytes = parsed_bytes(self.table, self.templates)


class LoadedPool(NamedTuple):
    """A pool as it was read from the database."""

    remaining: Remaining
    pk: int | None = None  # None until it is first saved
    stamp: str | None = None
    secret_rolls: Set[int] = frozenset()  # the numbers of the rolls that drew from it in secret
    revealed: Set[int] = frozenset()  # those of them that have been revealed since


@dataclass
class _Entry:
    """The tables that have one id. A pool keeps its table in memory, so the two are forgotten together."""

    tables: list[StoredTable]
    pools: dict[int, LoadedPool] = field(default_factory=dict)
    pool_bytes: int = 0

    @property
    def growth(self) -> int:
        return self.pool_bytes + sum(table.growth.size for table in self.tables)

    def size(self) -> int:
        return min(_LARGEST_TABLE_BYTES, sum(table.parsed_bytes for table in self.tables)) + self.growth

    def pop_pool(self, pk: int) -> LoadedPool | None:
        if pool := self.pools.pop(pk, None):
            self.pool_bytes -= pool.remaining.size_in_memory
        return pool


def _graph_bytes(graph: Graph) -> int:
    size = 1_000 + sum(400 + 100 * sum(map(len, links)) for links in graph.links.values())
    return min(size, GRAPH_BYTES // 2)


_entries = LRUCache[TableKey, _Entry](TABLE_BYTES, getsizeof=_Entry.size)
_graphs = LRUCache[GraphKey, Graph](GRAPH_BYTES, getsizeof=_graph_bytes)
_lock = threading.RLock()


def tables(key: TableKey) -> list[StoredTable] | None:
    with _lock:
        entry = _entries.get(key)
    return entry.tables if entry else None


def keep_tables(key: TableKey, found: list[StoredTable]) -> None:
    for table in found:
        table.growth.on_change = partial(_weigh_again, key)
    with _lock:
        _entries[key] = _Entry(found)


def _weigh_again(key: TableKey) -> None:
    with _lock:
        entry = _entries.pop(key, None)
        if entry and entry.growth <= _MOST_GROWTH_BYTES:
            _entries[key] = entry


def take_pool(table: StoredTable, pk: int) -> LoadedPool | None:
    """The pool leaves the cache, since a refused draw leaves it half used."""
    with _lock:
        entry = _entry_with(table)
        return entry.pop_pool(pk) if entry else None


def keep_pool(table: StoredTable, pk: int, pool: LoadedPool) -> None:
    with _lock:
        if entry := _entry_with(table):
            entry.pop_pool(pk)
            entry.pools[pk] = pool
            entry.pool_bytes += pool.remaining.size_in_memory
            _weigh_again(table.cache_key)


def _entry_with(table: StoredTable) -> _Entry | None:
    entry = _entries.get(table.cache_key)
    return entry if entry and table in entry.tables else None


def graph(key: GraphKey) -> Graph | None:
    with _lock:
        return _graphs.get(key)


def keep_graph(key: GraphKey, found: Graph) -> None:
    with _lock:
        _graphs[key] = found
