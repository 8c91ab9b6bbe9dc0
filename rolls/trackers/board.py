"""A campaign's trackers and whose turn it is, as plain values. Nothing here touches the database."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

from rolls.core.errors import NotFound
from rolls.core.text import shorten

NEAREST_NAMES = 5


class State(NamedTuple):
    """One tracker at one moment."""

    serial: int  # rises in order of making. It breaks ties, and tells a tracker from a later one of the same name.
    name: str
    value: int | None = None
    min: int | None = None
    max: int | None = None
    note: str = ""
    initiative: float | None = None
    secret: bool = False
    clock: bool = False  # drawn as a clock, and not as a bar

    @property
    def place(self) -> tuple[float, int]:
        return -(self.initiative or 0), self.serial

    def details(self) -> dict[str, Any]:
        """The fields that are set, as the log and the answers hold them."""
        fields = zip(DETAILS, self[2:], strict=True)
        found = {name: it for name, it in fields if it is not False and it not in _UNSET}
        if isinstance(self.initiative, float) and self.initiative.is_integer():
            found["initiative"] = int(self.initiative)
        return found

    def holding(self, value: int) -> Self:
        """The tracker with this value, or with the bound that the value would pass."""
        if self.min is not None and value < self.min:
            value = self.min
        if self.max is not None and value > self.max:
            value = self.max
        return self._replace(value=value)


DETAILS = State._fields[2:]
_UNSET = (None, "")


class Turn(NamedTuple):
    round: int
    serial: int


@dataclass(frozen=True)
class Board:
    trackers: dict[str, State] = field(default_factory=dict)  # by name, as `person_named` folds it
    # None until a fight is under way. Till then the top of the order is up, so initiatives can come in one by one.
    turn: Turn | None = None

    @cached_property
    def order(self) -> list[State]:
        return sorted((it for it in self.trackers.values() if it.initiative is not None), key=lambda it: it.place)

    @property
    def acting(self) -> State | None:
        return next((it for it in self.order if self.turn is None or it.serial == self.turn.serial), None)

    @property
    def round(self) -> int:
        return self.turn.round if self.turn else 1

    def following(self, combatant: State) -> State:
        return next((it for it in self.order if it.place > combatant.place), self.order[0])

    def for_players(self) -> "Board":
        """While a secret combatant acts, it is nobody's turn on this board."""
        acting = self.acting
        shown = {key: it for key, it in self.trackers.items() if not it.secret}
        return Board(shown, Turn(self.round, acting.serial) if acting else None)

    def changed_to(
        self, trackers: dict[str, State], *, next_turn: bool = False, begins: bool = False, placed: Collection[int] = ()
    ) -> "Board":
        """The board with these trackers, and with the turn where it then belongs.

        `placed` has the serials of those who were just given an initiative. `begins` says that play is under way.
        """
        changed, acting = Board(trackers), self.acting
        if not (order := changed.order):
            return changed
        if acting is None or all(it.serial in placed for it in order):  # a new fight, or a new order for the next round
            return Board(trackers, Turn(self.round + 1 if acting else 1, order[0].serial)) if next_turn else changed
        if not next_turn:
            if self.turn is None and not begins:
                return changed
            if any(it.serial == acting.serial for it in order):
                return Board(trackers, Turn(self.round, acting.serial))
        # The turn goes on from the place where it was, even if that combatant has just moved or left.
        following = changed.following(acting)
        return Board(trackers, Turn(self.round if following.place > acting.place else self.round + 1, following.serial))


def unknown(name: str, trackers: Collection[State], advice: str = "") -> NotFound:
    """Names are compared by their pairs of letters, since difflib would keep the writer waiting on 500 of them."""
    wanted = _letter_pairs(name)
    names = sorted((it.name for it in trackers), key=lambda other: _unlikeness(wanted, _letter_pairs(other)))
    nearest = f"The nearest are: {', '.join(map(shorten, names[:NEAREST_NAMES]))}." if names else ""
    return NotFound(f"There is no tracker {shorten(name)!r}.", f"{nearest} {advice}".strip())


def _letter_pairs(name: str) -> set[tuple[str, str]]:
    return set(pairwise(f" {name[:30].casefold()} "))


def _unlikeness(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one ^ other) / len(one | other)
