"""Reads a campaign's board, and keeps it through one of the writer's commits."""

from functools import partial
from typing import Any

from rolls import sql
from rolls.campaigns.access import Caller, Power
from rolls.log.ledger import Ledger
from rolls.models import Tracker
from rolls.trackers.board import Board, State, Turn

# The SQL is written out, as that of rolls is: with the ORM, a commit would take several times as long.
_STATE = ", ".join(f'"{name}"' for name in State._fields)
_SELECT = f'SELECT id, "key", acting_in_round, {_STATE} FROM rollbook_tracker WHERE campaign_id = %s ORDER BY serial'


def seen_by(caller: Caller) -> Board:
    caller.require(Power.READ_LOG)
    board, _ = _load(caller.campaign_id)
    return board if caller.may(Power.SEE_SECRETS) else board.for_players()


def _load(campaign_id: int) -> tuple[Board, dict[str, int]]:
    """Also returns the id of each tracker's row."""
    with sql.prepared_cursor() as cursor:
        cursor.execute(_SELECT, [campaign_id])
        rows = cursor.fetchall()
    trackers, ids, turn = {}, {}, None
    for pk, key, acting_in_round, *state in rows:
        trackers[key], ids[key] = State._make(state), pk
        if acting_in_round is not None:
            turn = Turn(acting_in_round, trackers[key].serial)
    return Board(trackers, turn), ids


class OpenBoard:
    """All the calls of one commit share it, so it is read once and written once."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._stored, self._ids = ledger.read(partial(_load, ledger.campaign_id))
        self.board = self._stored
        ledger.before_saving(self._save)

    def _save(self) -> None:
        if self.board is self._stored:
            return
        stored, new = _rows(self._stored), []
        if removed := [self._ids.pop(key) for key in stored.keys() - self.board.trackers.keys()]:
            Tracker.objects.filter(pk__in=removed).delete()
        for key, row in _rows(self.board).items():
            if key not in stored:
                new.append(Tracker(campaign_id=self._ledger.campaign_id, key=key, **_fields(*row)))
            elif row != stored[key]:
                self._ledger.edit(Tracker, self._ids[key], **_fields(*row))
        self._ids |= {tracker.key: tracker.pk for tracker in Tracker.objects.bulk_create(new)}
        self._ledger.mark_play_changed()
        self._stored = self.board


def _rows(board: Board) -> dict[str, tuple[State, int | None]]:
    rounds = {board.turn.serial: board.turn.round} if board.turn else {}
    return {key: (tracker, rounds.get(tracker.serial)) for key, tracker in board.trackers.items()}


def _fields(tracker: State, acting_in_round: int | None) -> dict[str, Any]:
    return tracker._asdict() | {"acting_in_round": acting_in_round}
