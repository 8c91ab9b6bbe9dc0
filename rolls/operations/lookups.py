"""Reads that calls share, so that many calls at once need no more statements than one does.

A call names a key, and a function that finds the values of many keys with one query. A `Lookup` comes before the
commit, and is shared by the calls that arrive together. A `LockedLookup` is shared by the calls of one commit.
"""

import asyncio
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from rolls import database
from rolls.log.ledger import Ledger

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
T = TypeVar("T")

FindAll = Callable[[Collection[K]], Mapping[K, V]]  # it leaves out the keys that it does not find

# Every value is small and found by an index, so no caller can keep these threads from another.
_threads = database.WorkQueue("lookups", threads=2, capacity=1_024, gives_way=False)


@dataclass(frozen=True, slots=True)
class Lookup(Generic[T]):
    """`then` gets the value or None. It must neither change the value nor query, as it may run on the event loop."""

    find_all: FindAll[Any, Any]
    key: Hashable
    then: Callable[[Any], T]

    def alone(self) -> Callable[[], T]:
        """Reads the value on this thread, and returns the rest of the call."""
        return partial(self.then, self.find_all([self.key]).get(self.key))

    async def with_others(self) -> Callable[[], T]:
        """Reads it along with the values of the other calls that get here in this turn of the event loop."""
        group = (asyncio.get_running_loop(), self.find_all)
        if group not in _gathering:
            _gathering[group] = _SharedRead(set(), asyncio.create_task(_read_gathered(group)))
        shared = _gathering[group]
        shared.keys.add(self.key)
        found = await asyncio.shield(shared.task)  # a call that is cancelled must leave the read to the others
        return partial(self.then, found.get(self.key))


@dataclass(slots=True)
class _SharedRead:
    keys: set[Hashable]
    task: asyncio.Task[Mapping[Any, Any]]


_Group = tuple[asyncio.AbstractEventLoop, FindAll[Any, Any]]
_gathering: dict[_Group, _SharedRead] = {}


async def _read_gathered(group: _Group) -> Mapping[Any, Any]:
    _, find_all = group
    return await _threads.run(partial(find_all, _gathering.pop(group).keys))


@dataclass(frozen=True, slots=True)
class LockedLookup(Generic[T]):
    """The work of a `Commit` that needs a value, or None, as it stood before the commit.

    Whatever changes the value must change the campaign's state too: see `Ledger.read`.
    """

    find_all: FindAll[Any, Any]
    key: Hashable
    work: Callable[[Any, Ledger], T]

    def __call__(self, ledger: Ledger) -> T:
        return self.work(ledger.companion(_LockedValues).value_for(self), ledger)


class _LockedValues:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lookups = [call for call in ledger.calls if isinstance(call, LockedLookup)]
        self._values: dict[tuple[FindAll[Any, Any], Hashable], Any] = {}

    def value_for(self, lookup: LockedLookup[Any]) -> Any:
        find_all = lookup.find_all
        if (find_all, lookup.key) not in self._values:
            keys = {lookup.key, *(other.key for other in self._lookups if other.find_all is find_all)}
            found = self._ledger.read(partial(find_all, keys))
            self._values |= {(find_all, key): found.get(key) for key in keys}
        return self._values[find_all, lookup.key]
