"""How often each face fell. Full blocks of the log are counted once, away from the commits that make rolls."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from itertools import groupby
from math import ceil
from operator import add
from typing import TypeVar

from django.db import IntegrityError, transaction
from django.db.models import Case, TextField, When
from django.db.models.functions import Cast
from pydantic_core import from_json

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign
from rolls.core import interpreter
from rolls.log import packing, reading
from rolls.models import BLOCK_SIZE, Roll, Tally, person_named
from rolls.statistics import fairness

Faces = dict[str, fairness.Seen]  # by person, as `person_named` gives it
K = TypeVar("K")

MAX_COUNTS = 5_000  # each is of one person and one size of die, and callers can make up any number of both


def faces_seen(caller: Caller, session_id: int | None = None) -> Faces:
    caller.require(Power.READ_LOG)
    with_secrets = caller.may(Power.SEE_SECRETS)
    counts: dict[tuple[str, int], list[int]] = {}
    for tally in _all_tallies(caller.campaign_id):
        if session_id in (None, tally.session_id):
            for who, secret, die, bands in tally.counts:
                if with_secrets or not secret:
                    add_to(counts, (person_named(who), die), bands)
            counts = _within_limit(counts)
    faces: Faces = {}
    for (person, die), bands in counts.items():
        faces.setdefault(person, {})[die] = bands
    return faces


def add_to(counts: dict[K, list[int]], key: K, bands: list[int]) -> None:
    counts[key] = list(map(add, counts[key], bands)) if key in counts else bands


def _within_limit(counts: dict[K, list[int]]) -> dict[K, list[int]]:
    """When there are too many, those with the most throws stay, and leave as much room again for others."""
    if len(counts) <= MAX_COUNTS:
        return counts
    return {key: counts[key] for key in nlargest(MAX_COUNTS // 2, counts, key=lambda key: sum(counts[key]))}


def catch_up() -> None:
    """Counts the full blocks that have no tally, so that the page of statistics need not."""
    for campaign_id in Campaign.objects.filter(last_number__gte=BLOCK_SIZE - 1).values_list("pk", flat=True):
        numbers = reading.numbers_of(campaign_id)
        oldest, newest = numbers.first() or 0, numbers.last() or 0
        counted = set(Tally.objects.filter(campaign_id=campaign_id).values_list("block", flat=True))
        for block in _blocks_with_rolls(campaign_id, counted, oldest, newest):
            if block in _whole_blocks(oldest, newest):
                with interpreter.giving_way():
                    _count_and_keep(campaign_id, block)


def _all_tallies(campaign_id: int) -> Iterator[Tally]:
    """Yields the stored tallies, then counts the blocks that have none."""
    numbers = reading.numbers_of(campaign_id)
    oldest, newest = numbers.first(), numbers.last()
    if oldest is None or newest is None:
        return
    whole = _whole_blocks(oldest, newest)
    kept = Tally.objects.filter(campaign_id=campaign_id, block__gte=whole.start, block__lt=whole.stop)
    counted = set()
    for tally in kept.iterator(chunk_size=20):
        counted.add(tally.block)
        yield tally
    for block in _blocks_with_rolls(campaign_id, counted, oldest, newest):
        yield from _count_and_keep(campaign_id, block) if block in whole else _count(campaign_id, block)


def _whole_blocks(oldest: int, newest: int) -> range:
    """The first block may have lost rolls to pruning, and the last may still be filling."""
    return range(0 if oldest == 1 else ceil(oldest / BLOCK_SIZE), (newest + 1) // BLOCK_SIZE)


def _blocks_with_rolls(campaign_id: int, counted: set[int], oldest: int, newest: int) -> Iterator[int]:
    """Yields the uncounted blocks that hold rolls, skipping the empty ones that a deleted session leaves."""
    blocks = range(oldest // BLOCK_SIZE, newest // BLOCK_SIZE + 1)
    for is_counted, run in groupby(blocks, counted.__contains__):
        if not is_counted:
            missing = list(run)
            rolls = reading.numbers_of(campaign_id).filter(number__lt=(missing[-1] + 1) * BLOCK_SIZE)
            block = missing[0]
            while (number := rolls.filter(number__gte=block * BLOCK_SIZE).first()) is not None:
                yield number // BLOCK_SIZE
                block = number // BLOCK_SIZE + 1


def _count_and_keep(campaign_id: int, block: int) -> list[Tally]:
    campaign = Campaign.objects.filter(pk=campaign_id)
    amendment = campaign.values_list("last_amendment", flat=True).first() or 0
    tallies = _count(campaign_id, block)
    # A roll amended or a session deleted during the count leaves the block for next time.
    with suppress(IntegrityError), transaction.atomic():
        if campaign.locked().filter(last_amendment=amendment):
            Tally.objects.bulk_create(tallies, ignore_conflicts=True)
            pruned_blocks = (reading.numbers_of(campaign_id).first() or 0) // BLOCK_SIZE
            Tally.objects.filter(campaign_id=campaign_id, block__lt=pruned_blocks).delete()
    return tallies


def _count(campaign_id: int, block: int) -> list[Tally]:
    # The JSON is fetched as text, since pydantic's parser takes half the time of Django's.
    text = Case(When(brief__isnull=True, then=Cast("data", TextField())), default=Cast("brief__thrown", TextField()))
    rolls = (
        Roll.objects.filter(campaign_id=campaign_id)
        .annotate(text=text)
        .values_list("pk", "number", "session_id", "who", "secret", "seed_chosen", "void_reason", "text", named=True)
    )
    sessions: dict[int, dict[tuple[str, bool, int], list[int]]] = defaultdict(dict)
    for chunk in reading.in_chunks(rolls, range(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE)):
        for roll in chunk:
            counts = sessions[roll.session_id]  # an empty tally still shows that the block has been counted
            if not roll.seed_chosen and not roll.void_reason:
                for is_hidden, die, bands in _thrown(roll.pk, roll.text):
                    add_to(counts, (roll.who, roll.secret or is_hidden, die), bands)
    return [
        Tally(
            campaign_id=campaign_id,
            session_id=session_id,
            block=block,
            counts=[[*key, bands] for key, bands in _within_limit(counts).items()],
        )
        for session_id, counts in sessions.items()
    ]


def _thrown(pk: int, text: str | None) -> list[tuple[bool, int, list[int]]]:
    """`text` is a small roll's snapshot, or the counts in a large roll's brief, if that has them."""
    if text is None:
        return fairness.faces_thrown(Roll.objects.filter(pk=pk).values_list("data", flat=True).first() or {})
    stored = from_json(text)
    return stored if isinstance(stored, list) else fairness.faces_thrown(packing.unpacked(stored))
