"""Reading many rolls in bounded memory, however large some of them are."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Case, QuerySet, When

from rolls.models import Roll

CHUNK_SIZE = 100


def numbers_of(campaign_id: int) -> QuerySet[Roll, int]:
    """The numbers of a campaign's rolls, oldest first."""
    return Roll.objects.filter(campaign_id=campaign_id).order_by("number").values_list("number", flat=True)


def for_a_list(rolls: QuerySet[Roll]) -> list[Roll]:
    """Loads the snapshots of small rolls only. A large one has its `brief`, and loads its `data` if that is used."""
    small_data = Case(When(brief__isnull=True, then="data"))
    found = list(rolls.defer("data", "open_words", "gm_words").annotate(small_data=small_data))
    for roll in found:
        if roll.brief is None:
            roll.data = roll.small_data
    return list(found)


def in_chunks(rolls: QuerySet[Roll, Any], numbers: range) -> Iterator[list[Any]]:
    """Reads rolls oldest first. Each chunk is a query of its own, so no transaction stays open in between."""
    start = numbers.start
    while chunk := list(rolls.filter(number__range=(start, numbers.stop - 1)).order_by("number")[:CHUNK_SIZE]):
        yield chunk
        if len(chunk) < CHUNK_SIZE:
            return
        start = chunk[-1].number + 1


def with_large_rolls_apart(rolls: QuerySet[Roll, Any], numbers: range) -> Iterator[list[Any]]:
    """Like `in_chunks`, for a query that reads whole snapshots or all their words. A large roll ends its chunk."""
    large = rolls.filter(brief__isnull=False, number__lt=numbers.stop).order_by("number")
    start = numbers.start
    while start < numbers.stop:
        next_large = large.filter(number__gte=start).values_list("number", flat=True).first()
        stop = numbers.stop if next_large is None else next_large + 1
        yield from in_chunks(rolls, range(start, stop))
        start = stop
