"""The pools that a call draws from: they are read during the draw, and saved with its roll."""

from collections.abc import Set
from typing import Any

from django.utils import timezone

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import new_token
from rolls.core import budget
from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_DECKS
from rolls.models import Roll
from tables.engine.compiled import Compiled
from tables.engine.remaining import Remaining
from tables.models import DECK, DrawnRow, Pool, RandomTable
from tables.storage import cache
from tables.storage.bulk import insert_values
from tables.storage.cache import LoadedPool, StoredTable

MAX_PLAYERS_POOLS = 100  # in each campaign; the one that was used longest ago makes way for a new one

_WORK_OF_A_POOL = 500  # to read it and to save it


class OpenPools:
    """The pools that one call draws from. Nothing is written until `save`, which needs the campaign's lock."""

    def __init__(self, caller: Caller, *, secret: bool) -> None:
        self._campaign_id = caller.campaign_id
        self._is_player = not (caller.is_guest or caller.may(Power.SEE_SECRETS))
        self._is_secret = secret and not caller.is_guest  # guests have no players to keep a secret from
        self._open: dict[tuple[StoredTable, str], LoadedPool] = {}
        self._is_saved = False

    @property
    def has_deck(self) -> bool:
        return any(name == DECK for _, name in self._open)

    def has_session(self, name: str) -> bool:
        return Pool.objects.filter(**self._identity(name)).exists()

    def open(self, table: StoredTable, name: str) -> Remaining:
        if (table, name) not in self._open:
            if len(self._open) >= MAX_DECKS:
                raise OverLimit(f"A call may draw from {MAX_DECKS} different decks.", "Split it between calls.")
            self._open[table, name] = self._load(table, name)
        return self._open[table, name].remaining

    def are_current(self) -> bool:
        """Whether the pools and their tables are still as they were read, which may have been without the lock."""
        if not self._open:
            return True
        if self._is_saved:  # that commit was rolled back, and the rows it took are no longer known
            return False
        for name in {name for _, name in self._open}:
            read = {table.pk: pool.stamp for (table, its_name), pool in self._open.items() if its_name == name}
            stamps = dict(Pool.objects.filter(**self._identity(name), table__in=read).values_list("table", "stamp"))
            if any(stamps.get(table_id) != stamp for table_id, stamp in read.items()):
                return False
        versions = {table.pk: table.version for table, _ in self._open}
        return versions == dict(RandomTable.objects.filter(pk__in=versions).values_list("pk", "version"))

    def save(self, roll_number: int) -> None:
        if not self._open:
            return
        self._is_saved = True
        stamp = new_token()
        secret_roll = roll_number if self._is_secret else None
        if stored := [pool.pk for pool in self._open.values() if pool.pk]:
            Pool.objects.filter(pk__in=stored).update(stamp=stamp, used_at=timezone.now())
        new_ids = self._create_missing(stamp)
        drawn = []
        for (table, name), pool in self._open.items():
            pk = pool.pk or new_ids[table.pk, name]
            drawn += [(pk, key, secret_roll) for key in pool.remaining.pop_taken()]
            if not self._is_secret:  # after a secret draw it is read anew, to tell that row from the others
                cache.keep_pool(table, pk, pool._replace(pk=pk, stamp=stamp))
        insert_values(DrawnRow, ("pool_id", "key", "secret_roll"), drawn)

    def _identity(self, name: str) -> dict[str, Any]:
        """A campaign has one deck for everyone, but GMs and players have separate sessions."""
        return {"campaign_id": self._campaign_id, "name": name, "for_players": self._is_player and name != DECK}

    def _create_missing(self, stamp: str) -> dict[tuple[int, str], int]:
        """Returns the id of each new pool, by its table's id and its name."""
        missing = [key for key, pool in self._open.items() if not pool.pk]
        made = Pool.objects.bulk_create(
            Pool(**self._identity(name), table_id=table.pk, stamp=stamp) for table, name in missing
        )
        if any(pool.for_players for pool in made):
            newest_first = Pool.objects.filter(campaign_id=self._campaign_id, for_players=True).order_by("-used_at")
            Pool.objects.filter(pk__in=list(newest_first.values_list("pk", flat=True)[MAX_PLAYERS_POOLS:])).delete()
        return {(pool.table_id, pool.name): pool.pk for pool in made}

    def _load(self, table: StoredTable, name: str) -> LoadedPool:
        budget.current().prepare(_WORK_OF_A_POOL)
        _ = table.keys  # `save` needs them, and only now does the work count towards the call's budget
        stored = list(Pool.objects.filter(**self._identity(name), table_id=table.pk).values_list("pk", "stamp"))
        if not stored:
            return LoadedPool(Remaining(table))
        [(pk, stamp)] = stored
        cached = cache.take_pool(table, pk)
        # The stamp differs after a draw that was rolled back or made by another process, but not after a reveal.
        if cached and cached.stamp == stamp and cached.revealed == _revealed(self._campaign_id, cached.secret_rolls):
            return cached
        budget.current().prepare(2 * len(table.templates))  # any of its rows may have been drawn
        return read_pool(pk, stamp, table, self._campaign_id)


def read_pool(pk: int, stamp: str, table: Compiled, campaign_id: int) -> LoadedPool:
    drawn = dict(DrawnRow.objects.filter(pool_id=pk).values_list("key", "secret_roll"))
    secret_rolls = {number for number in drawn.values() if number}
    revealed = _revealed(campaign_id, secret_rolls)
    secret = {key for key, number in drawn.items() if number and number not in revealed}
    return LoadedPool(Remaining(table, drawn.keys() - secret, secret), pk, stamp, secret_rolls, revealed)


def _revealed(campaign_id: int, numbers: Set[int]) -> set[int]:
    if not numbers:
        return set()
    rolls = Roll.objects.filter(campaign_id=campaign_id, number__in=numbers, secret=False)
    return set(rolls.values_list("number", flat=True))
