"""Gathers what one of the writer's commits does to one campaign: new rolls, and edits of stored rows."""

from collections.abc import Callable, Collection
from typing import Any, Self, TypeVar

from django.conf import settings
from django.db.models import Model
from django.utils import timezone

from rolls.campaigns.access import Caller, Role
from rolls.campaigns.models import GUESTS, new_token
from rolls.campaigns.services import start_session
from rolls.core.errors import Refusal
from rolls.core.randomness import Stream
from rolls.log import packing, snapshots, statements
from rolls.models import Roll

BULKY_GUEST_ROLLS = 50
_LOGGED_AS = "Dice had fallen, so the try is in the log as #"

T = TypeVar("T")


def draft(
    caller: Caller, kind: Roll.Kind, data: dict[str, Any], stream: Stream | None, *, label: str, who: str, secret: bool
) -> Roll:
    """A roll that is ready for `Ledger.add`. Packing a large one takes a while, so draft it before the commit."""
    roll = Roll(
        campaign_id=caller.campaign_id,
        created_at=None,  # type: ignore[misc]  # `add` sets it, so that times are in the order of numbers
        kind=kind,
        secret=secret,
        who=who,
        via=caller.name,
        label=label,
        seed=stream.seed if stream else "",
        seed_chosen=bool(stream and stream.chosen),
        data={"v": snapshots.VERSION, **data},
        follows=data.get("follows"),
    )
    if caller.role is Role.PLAYER:
        roll.data["by_player"] = True
    roll.seal_within_budget()
    return roll


def logged_as(roll: Roll, refusal: Refusal) -> Refusal:
    """Adds to a refusal where its try is in the log."""
    advice = refusal.hint.partition(_LOGGED_AS)[0]  # a commit that failed may have given it another number
    refusal.hint = f"{advice.rstrip()} {_LOGGED_AS}{roll.number}.".lstrip()
    return refusal


class Ledger:
    """Gives out numbers in commit order, with no gaps. No other commit can come between: see `rolls.log.commits`."""

    def __init__(self, campaign: statements.CampaignState) -> None:
        self.campaign_id = campaign.campaign_id
        self.tables_stamp = campaign.tables_stamp
        self.calls: list[Callable[[Ledger], Any]] = []  # all that this commit may run, so that they can share a query
        self.unsaved: list[Roll] = []
        self.is_reading = False
        self._stored = campaign
        self._session_id = campaign.session_id
        self._last_number = campaign.last_number
        self._last_amendment = campaign.last_amendment
        self._last_open_amendment = campaign.last_open_amendment
        self._play_stamp = campaign.play_stamp
        self._edits: statements.Edits = {}
        self._companions: dict[object, Any] = {}
        self._before_saving: list[Callable[[], None]] = []

    @classmethod
    def open_all(cls, campaign_ids: Collection[int], *, wait: bool) -> dict[int, Self]:
        """Locks the campaigns. Without `wait`, it leaves out those whose lock is held elsewhere."""
        return {campaign.campaign_id: cls(campaign) for campaign in statements.lock_campaigns(campaign_ids, wait=wait)}

    @property
    def state(self) -> statements.CampaignState:
        """The campaign as it is once this ledger has been saved."""
        return self._stored._replace(
            session_id=self._session_id,
            last_number=self._last_number,
            last_amendment=self._last_amendment,
            last_open_amendment=self._last_open_amendment,
            play_stamp=self._play_stamp,
        )

    @property
    def next_number(self) -> int:
        return self._last_number + 1

    @property
    def session_id(self) -> int | None:
        return self._session_id

    def companion(self, kind: Callable[["Ledger"], T]) -> T:
        """The one `kind` that this commit's calls share. It is made when first needed."""
        if kind not in self._companions:
            self._companions[kind] = kind(self)
        companion: T = self._companions[kind]
        return companion

    def before_saving(self, work: Callable[[], None]) -> None:
        self._before_saving.append(work)

    def read(self, query: Callable[[], T]) -> T:
        """Makes a query whose answer changes only along with the campaign's `state`, and so needs no lock."""
        self.is_reading = True
        try:
            return query()
        finally:
            self.is_reading = False

    def add(self, roll: Roll) -> Roll:
        """Gives a draft its place in the log. One that was too large is logged as a try, and the call is refused."""
        self._session_id = self._session_id or start_session(self.campaign_id).pk
        self._last_number += 1
        roll.session_id, roll.number, roll.created_at = self._session_id, self._last_number, timezone.now()
        self.unsaved.append(roll)
        if roll.is_over_budget:
            raise logged_as(roll, packing.too_large())
        return roll

    def find_request(self, request_key: str) -> Roll | None:
        """The roll that an earlier try of the same request made."""
        # The exclusion repeats the index's condition, without which the database would not use it.
        stored = Roll.objects.exclude(request_key="").filter(campaign_id=self.campaign_id, request_key=request_key)
        waiting = (roll for roll in self.unsaved if roll.request_key == request_key)
        return next(waiting, None) or next(iter(stored), None)

    def edit(self, model: type[Model], pk: int, **values: object) -> None:
        """Changes one of the campaign's rows when the ledger is saved. The values are given as they are stored."""
        self._edits.setdefault((model, pk), {}).update(values)

    def count_as_amended(self, roll_pk: int, *, openly: bool) -> None:
        """Has open pages draw a stored roll again. Those of players follow only what was amended openly."""
        self._last_amendment += 1
        self.edit(Roll, roll_pk, amendment=self._last_amendment)
        if openly:
            self._last_open_amendment += 1
            self.edit(Roll, roll_pk, open_amendment=self._last_open_amendment)

    def mark_play_changed(self) -> None:
        """Has open pages and waiting calls read the trackers and requests again."""
        if self._play_stamp == self._stored.play_stamp:
            self._play_stamp = new_token()

    def writes(self) -> statements.Writes:
        """What is yet to be stored. Unless the ledger `must_prune`, storing it is all that `save` does."""
        for work in self._before_saving:
            work()
        return statements.Writes(self._stored, self.state, self.unsaved, self._edits)

    @property
    def must_prune(self) -> bool:
        return bool(self._last_to_prune or self._has_bulky_guest_rolls)

    def save(self) -> None:
        if not (self.unsaved or self._edits):
            return
        statements.store(self.writes())
        if self._last_to_prune:
            statements.delete_rolls_up_to(self.campaign_id, self._last_to_prune)
        if self._has_bulky_guest_rolls:
            self._prune_bulky_rolls()
        self.unsaved, self._edits, self._stored = [], {}, self.state

    @property
    def _last_to_prune(self) -> int:
        keeps = settings.GUEST_HISTORY_LIMIT if self._stored.slug == GUESTS else settings.HISTORY_LIMIT
        return max(0, self._last_number - keeps) if keeps else 0

    @property
    def _has_bulky_guest_rolls(self) -> bool:
        return self._stored.slug == GUESTS and any(roll.brief for roll in self.unsaved)

    def _prune_bulky_rolls(self) -> None:
        """One call can store a megabyte, so a count alone would let strangers fill the disk."""
        rolls = Roll.objects.filter(campaign_id=self.campaign_id)
        older = rolls.filter(brief__isnull=False).order_by("-number")[BULKY_GUEST_ROLLS:]
        Roll.objects.filter(pk__in=list(older.values_list("pk", flat=True))).delete()
