"""Looking after decks and no-repeat sessions: what is left in them, reshuffling, and following their tables' edits."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from django.db import connection, transaction
from django.db.models import Count, F, Max, Q, QuerySet

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign, new_token
from rolls.core.errors import Conflict, Refusal
from rolls.core.text import choices_hint
from tables.engine.compiled import Compiled
from tables.engine.remaining import Remaining
from tables.engine.textform import read_text
from tables.models import DECK, DrawnRow, Pool, RandomTable
from tables.storage.bulk import delete_ids, in_steps, insert_values
from tables.storage.cache import StoredTable
from tables.storage.finder import tables_named
from tables.storage.open_pools import read_pool

_DRAWN_ROW_BYTES = 100

_COPY_DRAWN_ROWS = """
    INSERT INTO rollbook_drawn_row (pool_id, "key", secret_roll)
    SELECT %s, "key", secret_roll FROM rollbook_drawn_row WHERE pool_id = %s ORDER BY id
"""


def left_in(pool: Pool) -> Remaining:
    """What is left of the pool's own table, even if another table now hides it or it was deleted."""
    named = tables_named(pool.table.slug, pool.campaign_id, pool.campaign.tables_stamp)
    table = next((table for table in named if table.pk == pool.table_id), None) or pool.table.compiled()
    return read_pool(pool.pk, pool.stamp, table, pool.campaign_id).remaining


def in_play(caller: Caller, limit: int) -> list[tuple[Pool, Compiled, int]]:
    """The pools to resume a game with, each with its table and how many rows are left.

    A GM gets the decks and the GM's own sessions, the latest first. Players get only the decks that they have seen
    a draw from, and in an order that no secret draw changes.
    """
    seen = RandomTable.objects.seen_by(caller)
    pools = Pool.objects.in_use().filter(campaign_id=caller.campaign_id, for_players=False, table__in=seen)
    pools = pools.select_related("table", "campaign").only("name", "stamp", "table__slug", "campaign__tables_stamp")
    if caller.may(Power.SEE_SECRETS):
        found = ((pool, left_in(pool)) for pool in pools.order_by("-used_at")[:limit])
        return [
            (pool, left.table, len(left)) for pool, left in found if pool.name == DECK or not left.table.is_generator
        ]
    latest_open_draw = Max("drawn__pk", filter=Q(drawn__secret_roll=None), default=0)
    decks = pools.filter(name=DECK).alias(latest=latest_open_draw).order_by("-latest", "table__slug")
    known = ((pool, left_in(pool).public) for pool in decks)
    return list(islice(((pool, left.table, len(left)) for pool, left in known if left.drawn), limit))


def reshuffle_table(caller: Caller, table: StoredTable, session_id: str | None) -> None:
    """A session id means the GM's own session or, if the GM has none by that id, the players'."""
    pools = Pool.objects.filter(campaign_id=caller.campaign_id, table_id=table.pk).order_by("for_players")
    name = DECK if table.table.no_repeats else session_id
    sessions = list(pools.exclude(name=DECK).values_list("name", flat=True))
    if name != DECK and sessions and name not in sessions:
        hint = choices_hint(name or "", dict.fromkeys(sessions))
        raise Refusal(f"Give the session_id of a no-repeat session on {table.table.id!r}.", hint)
    if pool := pools.filter(name=name or DECK).first():
        reshuffle(Pool.objects.filter(pk=pool.pk))


def new_keys(old_text: str, new_text: str) -> dict[str, str]:
    """The new key of each changed row, when Rollbook itself rewrites the references in a table's text."""
    before, after = (Compiled(*read_text(text)).keys for text in (old_text, new_text))
    return {old: new for old, new in zip(before, after, strict=True) if old != new}


def keep_drawn(new_keys: Mapping[int, Mapping[str, str]]) -> None:
    """Keeps rows drawn under their new keys, which are given by table id. The caller holds the campaign's lock."""
    columns = ("id", "pool_id", "key", "secret_roll")
    drawn = DrawnRow.objects.filter(pool__table__in=new_keys).values_list("pool__table", *columns)
    moved = [
        (pk, pool_id, new_keys[table_id][key], secret_roll)
        for table_id, pk, pool_id, key, secret_roll in drawn
        if key in new_keys[table_id]
    ]
    # One row may take the key that another gives up, which an update would refuse as a duplicate.
    delete_ids(DrawnRow, [pk for pk, *_ in moved])
    insert_values(DrawnRow, columns, moved, skip_duplicates=True)


def inherit(records: Iterable[RandomTable], campaign_id: int) -> None:
    """New tables that take the place of built-in ones start with what the campaign had drawn from those."""
    by_slug = {record.slug: record for record in records}
    of_builtins = Pool.objects.filter(campaign_id=campaign_id, table__campaign=None).annotate(slug=F("table__slug"))
    if originals := [pool for pool in of_builtins if pool.slug in by_slug]:
        copies = Pool.objects.bulk_create(
            Pool(campaign_id=campaign_id, name=pool.name, for_players=pool.for_players, table=by_slug[pool.slug])
            for pool in originals
        )
        with connection.cursor() as cursor:
            cursor.executemany(_COPY_DRAWN_ROWS, [(new.pk, old.pk) for new, old in zip(copies, originals, strict=True)])


def reshuffle(pools: QuerySet[Pool], keys: Iterable[str] | None = None) -> None:
    """Puts back every drawn row, or only those with these keys."""
    for step in _in_steps(pools):
        with transaction.atomic():
            _lock(step)
            drawn = DrawnRow.objects.filter(pool__in=step)
            (drawn if keys is None else drawn.filter(key__in=keys)).delete()
            step.update(stamp=new_token())


@transaction.atomic
def rename(pool: Pool, name: str) -> None:
    stored = Pool.objects.filter(pk=pool.pk)
    _lock(stored)
    require_free_name(pool, name)
    stored.update(name=name, stamp=new_token())


def require_free_name(pool: Pool, name: str) -> None:
    others = Pool.objects.filter(campaign_id=pool.campaign_id, table_id=pool.table_id, for_players=pool.for_players)
    if others.filter(name=name).exclude(pk=pool.pk):
        raise Conflict(f"The session {name!r} already draws from this table.", "Choose another id.")


def delete(pools: QuerySet[Pool]) -> None:
    for step in _in_steps(pools):
        with transaction.atomic():
            _lock(step)
            step.delete()


def _in_steps(pools: QuerySet[Pool]) -> Iterator[QuerySet[Pool]]:
    counts = Pool.objects.filter(pk__in=pools.values("pk")).values_list("pk").annotate(Count("drawn"))
    for ids in in_steps([(pk, count * _DRAWN_ROW_BYTES) for pk, count in counts]):
        yield Pool.objects.filter(pk__in=ids)


def _lock(pools: QuerySet[Pool]) -> None:
    list(Campaign.objects.locked().filter(pk__in=pools.values("campaign")))
