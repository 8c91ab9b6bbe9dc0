"""The tables that one caller can reach, ready to draw from."""

from collections.abc import Collection
from typing import Self

from rolls.campaigns.access import Caller, Power
from rolls.core import budget
from rolls.core.errors import NotFound, OverLimit
from rolls.core.text import choices_hint, shorten
from tables.engine.compiled import Compiled
from tables.engine.links import Graph
from tables.models import RandomTable
from tables.storage import cache
from tables.storage.cache import StoredTable
from tables.storage.locking import tables_stamp

MAX_BYTES_OF_A_CALL = 120_000_000  # of compiled tables: some 250,000 short rows


class TableFinder:
    """Finds tables by id for one caller. `stamp` is the campaign's `tables_stamp`."""

    def __init__(self, caller: Caller, stamp: str) -> None:
        self._caller = caller
        self._stamp = stamp
        # Another thread may replace a table in the cache, and a call must see each deck as a single object.
        self._found: dict[str, list[StoredTable]] = {}
        self._used: set[StoredTable] = set()
        self._used_bytes = 0
        self.private_ids: set[str] = set()  # the private tables that it has found

    @classmethod
    def of(cls, caller: Caller) -> Self:
        return cls(caller, tables_stamp(caller.campaign_id))

    def graph(self) -> Graph:
        """The links of the tables that the caller can name."""
        key = self._caller.campaign_id, self._stamp, self._caller.may(Power.SEE_SECRETS)
        if (graph := cache.graph(key)) is None:
            budget.current().prepare_at_length()
            graph = RandomTable.objects.seen_by(self._caller).graph()
            cache.keep_graph(key, graph)
        return graph

    def note_private_matches(self, patterns: Collection[str]) -> None:
        """A list that could compute a private table's id gives it away, so it counts as having found that table."""
        budget.current().prepare_at_length()
        private = RandomTable.objects.of_campaign(self._caller.campaign_id).filter(players_may_use=False).graph()
        self.private_ids.update(table_id for pattern in patterns for table_id in private.matching(pattern)[:1])

    def find(self, table_id: str, referrer: Compiled | None = None) -> StoredTable:
        """A player reaches a private table only through a reference that the GM wrote out, in `referrer`."""
        table_id = table_id.strip().lower()
        by_the_gm = isinstance(referrer, StoredTable) and not referrer.is_builtin
        if table_id not in self._found:
            self._found[table_id] = tables_named(table_id, self._caller.campaign_id, self._stamp)
        for table in self._found[table_id]:
            if not table.is_private:
                return self._counted(table)
            if by_the_gm or self._caller.may(Power.SEE_SECRETS):
                self.private_ids.add(table_id)
                return self._counted(table)
        raise unknown_table(self._caller, table_id)

    def _counted(self, table: StoredTable) -> StoredTable:
        """A call keeps each of its tables in memory until it ends."""
        if table not in self._used:
            self._used_bytes += table.parsed_bytes
            if self._used and self._used_bytes > MAX_BYTES_OF_A_CALL:
                raise OverLimit("This call uses too many large tables at once.", "Split it between calls.")
            self._used.add(table)
        return table


def tables_named(table_id: str, campaign_id: int, stamp: str) -> list[StoredTable]:
    """The campaign's table with this id, then the built-in one."""
    key = campaign_id, stamp, table_id
    if (found := cache.tables(key)) is None:
        budget.current().prepare_at_length()
        named = RandomTable.objects.filter(slug=table_id).defer("words")
        found = [StoredTable(record, key) for record in (*named.of_campaign(campaign_id), *named.builtin())]
        if found:
            cache.keep_tables(key, found)
    return found


def unknown_table(caller: Caller, table_id: str) -> NotFound:
    budget.current().prepare_at_length()
    hint = choices_hint(table_id, RandomTable.objects.seen_by(caller).values_list("slug", flat=True))
    if caller.is_guest:
        hint += " To use your own tables, connect with a campaign's URL, from Rollbook's Connect page."
    return NotFound(f"There is no table {shorten(table_id, 100)!r}.", hint)
