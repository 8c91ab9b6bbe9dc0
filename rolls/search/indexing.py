"""Indexes each full block of a log or a journal, in the background, so that storing a roll pays nothing for it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, compress, islice
from typing import Any

from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper

from rolls import database
from rolls.campaigns.models import Campaign
from rolls.core import interpreter
from rolls.core.errors import TryLater
from rolls.log import reading
from rolls.log.deleting import delete_gradually
from rolls.log.pacing import paced
from rolls.models import BLOCK_SIZE, JournalEntry, Roll, WordIndex
from rolls.search import terms
from rolls.search.blocks import Builder

Source = WordIndex.Source

BLOCKS_AT_ONCE = 20  # a process that is stopping must first finish this many
_JOURNAL_CHUNK = 100

_queue = database.WorkQueue("indexing", threads=1, capacity=8)


def catch_up_later(campaign_id: int) -> None:
    with suppress(TryLater):  # the next search, or the housekeeping, asks again
        _queue.submit(partial(_catch_up_a_little, campaign_id))


def _catch_up_a_little(campaign_id: int) -> None:
    jobs = list(islice(_jobs(campaign_id), BLOCKS_AT_ONCE))
    stored = [job() for job in jobs]
    if len(jobs) == BLOCKS_AT_ONCE and all(stored):  # there may be more
        catch_up_later(campaign_id)


def catch_up() -> None:
    """Indexes what every campaign lacks, and deletes the index of rolls that have been pruned."""
    long_logs = Campaign.objects.filter(last_number__gte=BLOCK_SIZE - 1).values_list("pk", flat=True)
    journals = JournalEntry.objects.order_by().values_list("campaign_id", flat=True).distinct()
    for campaign_id in {*long_logs, *journals}:
        oldest = reading.numbers_of(campaign_id).first() or 0
        of_the_log = WordIndex.objects.filter(campaign_id=campaign_id).exclude(source=Source.JOURNAL)
        delete_gradually(of_the_log.filter(block__lt=oldest // BLOCK_SIZE))
        for job in _jobs(campaign_id):
            with interpreter.giving_way():
                job()


def _jobs(campaign_id: int) -> Iterator[Callable[[], bool]]:
    """A job for each full block that has no index, newest first. It returns whether it stored one."""
    entry_ids = JournalEntry.objects.filter(campaign_id=campaign_id).order_by("pk").values_list("pk", flat=True)
    for source, numbers, index in (
        (Source.JOURNAL, entry_ids, _index_journal),
        (Source.LOG, reading.numbers_of(campaign_id), _index_log),
    ):
        oldest, newest = numbers.first(), numbers.last()
        if oldest is not None and newest is not None:
            stored = WordIndex.objects.filter(campaign_id=campaign_id, source=source)
            done = set(stored.values_list("block", flat=True))
            full = range(oldest // BLOCK_SIZE, (newest + 1) // BLOCK_SIZE)
            yield from (partial(index, campaign_id, block) for block in reversed(full) if block not in done)


def _index_log(campaign_id: int, block: int) -> bool:
    campaign = Campaign.objects.filter(pk=campaign_id)
    amendment = campaign.values_list("last_amendment", flat=True).first() or 0
    flags = {
        f"flag_{at}": ExpressionWrapper(condition, BooleanField()) for at, condition in enumerate(terms.FLAGS.values())
    }
    rolls: Any = Roll.objects.filter(campaign_id=campaign_id).annotate(**flags)
    rolls = rolls.values_list("number", "secret", "person", "kind", "open_words", "gm_words", *flags, named=True)
    for_gms, for_players = Builder(), Builder()
    numbers = range(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE)
    for chunk in reading.with_large_rolls_apart(rolls, numbers):
        for number, secret, person, kind, open_words, gm_words, *flagged in paced(chunk):
            words = [*open_words.split(), terms.person(person), terms.kind(kind)]
            if any(flagged):
                words += chain.from_iterable(compress(terms.FLAGS, flagged))
            for_gms.add(number, words + gm_words.split())
            if not secret:
                for_players.add(number, words)
    indexes = [
        WordIndex(campaign_id=campaign_id, source=source, block=block, **builder.stored())
        for source, builder in ((Source.LOG, for_gms), (Source.OPEN_LOG, for_players))
    ]
    amended = Roll.objects.filter(campaign_id=campaign_id, amendment__gt=amendment).values_list("number", flat=True)
    with transaction.atomic():
        # A roll of this block that was amended meanwhile leaves it for next time.
        if not campaign.locked() or any(number // BLOCK_SIZE == block for number in amended):
            return False
        WordIndex.objects.bulk_create(indexes, ignore_conflicts=True)
    return True


def _index_journal(campaign_id: int, block: int) -> bool:
    """Entries are never edited, and a deleted one does no harm in the index."""
    entries = JournalEntry.objects.filter(campaign_id=campaign_id, pk__lt=(block + 1) * BLOCK_SIZE).order_by("pk")
    builder, start = Builder(), block * BLOCK_SIZE
    while chunk := list(entries.filter(pk__gte=start).values_list("pk", "words")[:_JOURNAL_CHUNK]):
        for pk, words in paced(chunk):
            builder.add(pk, words.split())
        start = chunk[-1][0] + 1
    index = WordIndex(campaign_id=campaign_id, source=Source.JOURNAL, block=block, **builder.stored())
    with transaction.atomic():
        if not Campaign.objects.filter(pk=campaign_id).locked():
            return False
        WordIndex.objects.bulk_create([index], ignore_conflicts=True)
    return True
