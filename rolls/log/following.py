"""What a reroll reads from the log. The SQL is written out, since the ORM would cost more than the reroll does."""

from collections.abc import Collection
from typing import Any, NamedTuple

from pydantic_core import from_json

from rolls import sql
from rolls.log.ledger import Ledger
from rolls.models import Roll

_FIELDS = ("kind", "secret", "who", "label", "seed", "seed_chosen", "void_reason")
_ROLLS = "rollbook_roll AS roll"
_IS_WANTED = "roll.campaign_id = wanted.campaign_id AND roll.number = wanted.number"


class Followed(NamedTuple):
    """The roll that a call follows, and whether its caller may see secret rolls."""

    campaign_id: int
    number: int
    sees_secrets: bool


class Stored(NamedTuple):
    """As much of a roll as a reroll reads."""

    snapshot: str | None  # as JSON, unless the roll is large
    fields: dict[str, Any]

    def as_roll(self) -> Roll:
        assert self.snapshot is not None
        return Roll(data=from_json(self.snapshot), **self.fields)


def find_stored(wanted: Collection[Followed]) -> dict[Followed, Stored]:
    columns = f"CASE WHEN brief IS NULL THEN CAST(data AS TEXT) END, {', '.join(_FIELDS)}"
    return {
        followed: Stored(snapshot, dict(zip(_FIELDS, values, strict=True), number=followed.number))
        for followed, (snapshot, *values) in sql.find_each(wanted, columns, _ROLLS, _IS_WANTED).items()
    }


class Current(NamedTuple):
    """What can change about a stored roll."""

    pk: int
    secret: bool
    void_reason: str
    first_follower: int | None  # of those that the caller may see


def find_current(wanted: Collection[Followed]) -> dict[Followed, Current]:
    columns = (
        "roll.id, secret, void_reason, (SELECT later.number FROM rollbook_roll AS later "
        "WHERE later.campaign_id = roll.campaign_id AND later.follows = roll.number "
        "AND (sees_secrets OR NOT later.secret) ORDER BY later.number LIMIT 1)"
    )
    rows = sql.find_each(wanted, columns, _ROLLS, _IS_WANTED)
    return {followed: Current(*row) for followed, row in rows.items()}


class NewFollowers:
    """The rerolls of one commit, which `find_current` cannot find yet."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._first: dict[Followed, int] = {}

    def add(self, followed: Followed, *, in_secret: bool) -> int | None:
        """Notes that the log's next entry follows this roll. Returns the first of this commit that already does."""
        earlier, number = self._first.get(followed), self._ledger.next_number
        self._first.setdefault(followed._replace(sees_secrets=True), number)
        if not in_secret:
            self._first.setdefault(followed._replace(sees_secrets=False), number)
        return earlier
