"""What a reroll reads from the log. The SQL is written out, since the ORM would cost more than the reroll does."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from django.db import connection
from pydantic_core import from_json

from rolls import sql
from rolls.log import packing
from rolls.log.amendments import Amendments
from rolls.log.ledger import Ledger
from rolls.models import Roll

_TO_FOLLOW = ("id", "kind", "secret", "who", "label", "seed", "seed_chosen", "void_reason")


def roll_to_follow(campaign_id: int, number: int) -> Roll | None:
    """It has only the fields that a reroll reads, so it must not be saved."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT CAST(data AS TEXT), {', '.join(_TO_FOLLOW)} FROM rollbook_roll "
            "WHERE campaign_id = %s AND number = %s",
            [campaign_id, number],
        )
        row = cursor.fetchone()
    if row is None:
        return None
    data, *values = row
    return Roll(number=number, data=packing.unpacked(from_json(data)), **dict(zip(_TO_FOLLOW, values, strict=True)))


class Followed(NamedTuple):
    """A roll that a call follows, and whether the caller may see secret rolls."""

    number: int
    sees_secrets: bool


@dataclass(slots=True)
class Current:
    """What can change about a stored roll."""

    secret: bool
    void_reason: str
    first_follower: int | None  # of those that the caller may see


class FollowedRolls:
    """The rolls that one commit's rerolls follow, as they stand under the campaign's lock."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._current: dict[Followed, Current | None] = {}
        self._new_followers: dict[Followed, int] = {}

    def current(self, followed: Followed) -> Current | None:
        """None if the roll has been deleted."""
        if followed not in self._current:
            self._current |= _read_current(self._ledger.campaign_id, [followed])
        return self._current[followed]

    def follow(self, followed: Followed, *, in_secret: bool) -> int | None:
        """Notes that the log's next entry follows this roll. Returns the first entry that does so already."""
        current = self.current(followed)
        earlier = (current and current.first_follower) or self._new_followers.get(followed)
        for sees_secrets in (True,) if in_secret else (True, False):
            self._new_followers.setdefault(Followed(followed.number, sees_secrets), self._ledger.next_number)
        self._ledger.companion(Amendments).add(followed.number, openly=not in_secret)
        return earlier

    def save(self) -> None:
        """All that it changes is saved by `Amendments`."""


def _read_current(campaign_id: int, wanted: Collection[Followed]) -> dict[Followed, Current | None]:
    table, values = sql.table("wanted", Followed._fields, wanted)
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH {table} SELECT wanted.number, sees_secrets, secret, void_reason, "
            "(SELECT later.number FROM rollbook_roll AS later WHERE later.campaign_id = roll.campaign_id "
            "AND later.follows = roll.number AND (sees_secrets OR NOT later.secret) ORDER BY later.number LIMIT 1) "
            "FROM wanted CROSS JOIN rollbook_roll AS roll WHERE roll.campaign_id = %s AND roll.number = wanted.number",
            [*values, campaign_id],
        )
        found = {Followed(row[0], bool(row[1])): Current(bool(row[2]), *row[3:]) for row in cursor.fetchall()}
    return {followed: found.get(followed) for followed in wanted}
