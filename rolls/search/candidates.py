"""Tells a search which rows are worth reading. The search's own conditions still decide which of them match."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice, repeat
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Case, Q, QuerySet, Value, When
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from rolls.models import BLOCK_SIZE, WordIndex
from rolls.search import indexing
from rolls.search.blocks import Term, numbers_meeting

T = TypeVar("T")

NUMBERS_AT_ONCE = 200
# Most searches end in the newest blocks, so the first queries read few.
_FIRST_BATCHES = (2, 16)
_BLOCKS_AT_ONCE = 100
_TERMS_IN_SQL = 4  # these rule out most blocks before they are fetched


@dataclass(frozen=True)
class Search:
    campaign_id: int
    source: WordIndex.Source
    terms: Sequence[Term]
    numbers: range  # where to look

    def first(self, rows: QuerySet[Any], field: str, limit: int, read: Callable[[Any], list[T]] = list) -> list[T]:
        """The first of `rows`, which hold all the search's conditions and are in falling order of `field`."""
        found: list[T] = []
        for lookup, value in self._lookups():
            found += read(rows.filter(**{f"{field}__{lookup}": value})[: limit - len(found)])
            if len(found) == limit:
                break
        return found

    def _lookups(self) -> Iterator[tuple[str, object]]:
        """The candidates as Django's lookups, one for each query."""
        for is_unindexed, run in groupby(self._candidates(), lambda it: isinstance(it, tuple)):
            if is_unindexed:
                yield from (("range", span) for span in run)
            else:
                while numbers := list(islice(run, NUMBERS_AT_ONCE)):
                    yield "in", numbers

    def _candidates(self) -> Iterator[int | tuple[int, int]]:
        """From the highest down: each number that the index names, and the ends of each span that has no index."""
        terms = sorted(self.terms, key=lambda term: -len(term.text))  # a longer one rules out more
        top = self.numbers.stop - 1
        for block, words, places in self._blocks(terms):
            start, end = block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE
            if top >= end:
                yield self._unindexed(end, top)
            if words is not None:
                yield from (it for it in numbers_meeting(terms, block, words, places) if it in self.numbers)
            top = start - 1
        if top >= self.numbers.start:
            yield self._unindexed(self.numbers.start, top)

    def _unindexed(self, first: int, last: int) -> tuple[int, int]:
        if last - first > 2 * BLOCK_SIZE:
            transaction.on_commit(partial(indexing.catch_up_later, self.campaign_id))
        return first, last

    def _blocks(self, terms: list[Term]) -> Iterator[tuple[int, str | None, str]]:
        """Yields each indexed block from the newest down. Its index is fetched only if it has the words."""
        if len(self.numbers) <= BLOCK_SIZE or not terms:
            return
        has_words = Q(*map(_has, terms[:_TERMS_IN_SQL]))
        index: Any = WordIndex.objects.filter(campaign_id=self.campaign_id, source=self.source).order_by("-block")
        index = index.filter(block__gte=self.numbers.start // BLOCK_SIZE, words__isnull=False)
        index = index.values_list("block", Case(When(has_words, then="words")), Case(When(has_words, then="places")))
        below = (self.numbers.stop - 1) // BLOCK_SIZE + 1
        for size in chain(_FIRST_BATCHES, repeat(_BLOCKS_AT_ONCE)):
            batch = list(index.filter(block__lt=below)[:size])
            yield from batch
            if len(batch) < size:
                return
            below = batch[-1][0]


def _has(term: Term) -> Q:
    found = Q(GreaterThan(StrIndex("words", Value(term.text)), 0))
    return found if term.number is None else found | Q(block=term.number // BLOCK_SIZE)
