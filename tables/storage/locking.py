"""Changes to a campaign's tables are made one at a time, so that two cannot make a cycle between them.

Rolls wait for the same lock, and on SQLite every campaign's do. So a change is parsed and checked first, and only
written under the lock.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol, TypeVar

from django.db import transaction

from rolls import database
from rolls.campaigns.models import Campaign
from rolls.core.errors import NotFound, TryLater

_FEWEST_TRIES = 3
_PATIENCE_SECONDS = 20


class Change(Protocol):
    def write(self) -> None: ...


C = TypeVar("C", bound=Change)


def tables_stamp(campaign_id: int) -> str:
    if stamp := Campaign.objects.filter(pk=campaign_id).values_list("tables_stamp", flat=True).first():
        return stamp
    raise NotFound("This campaign was deleted.")


@contextmanager
def changing_tables(campaign_id: int) -> Iterator[None]:
    with transaction.atomic():
        Campaign.objects.locked().get(pk=campaign_id)
        yield
        Campaign.objects.filter(pk=campaign_id).mark_tables_changed()


def write_if_current(campaign_id: int, stamp: str, change: Change) -> bool:
    """Writes a change that was planned at `stamp`, unless the campaign's tables have changed since."""
    with transaction.atomic():
        if not Campaign.objects.locked().filter(pk=campaign_id, tables_stamp=stamp).values_list("pk"):
            return False
        change.write()
        Campaign.objects.filter(pk=campaign_id).mark_tables_changed()
    return True


def make_change(campaign_id: int, plan: Callable[[], C]) -> C:
    """Plans a change and writes it. If another change gets in first, this one is planned again."""
    tries, deadline = 0, monotonic() + _PATIENCE_SECONDS
    while tries < _FEWEST_TRIES or monotonic() < deadline:
        stamp, change = tables_stamp(campaign_id), plan()
        if write_if_current(campaign_id, stamp, change):
            return change
        tries += 1
    raise TryLater("The campaign's tables kept changing meanwhile.", database.NOTHING_DONE)
