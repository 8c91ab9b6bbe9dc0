"""Reads a campaign's board, and keeps it through one of the writer's commits."""

from typing import Any

from django.db import connection

from rolls.campaigns.access import Caller, Power
from rolls.log.ledger import Ledger
from rolls.trackers.board import Board, State, Turn

# The SQL is written out, as that of rolls is: with the ORM, a commit would take several times as long.
_COLUMNS = [f'"{name}"' for name in (*State._fields, "acting_in_round")]
_SELECT = f'SELECT "key", {", ".join(_COLUMNS)} FROM rollbook_tracker WHERE campaign_id = %s ORDER BY serial'
_UPSERT = (
    f'INSERT INTO rollbook_tracker (campaign_id, "key", {", ".join(_COLUMNS)}) VALUES (%s, %s{", %s" * len(_COLUMNS)}) '
    f'ON CONFLICT (campaign_id, "key") DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)}'
)
_DELETE = 'DELETE FROM rollbook_tracker WHERE campaign_id = %s AND "key" = %s'


def seen_by(caller: Caller) -> Board:
    caller.require(Power.READ_LOG)
    board = _load(caller.campaign_id)
    return board if caller.may(Power.SEE_SECRETS) else board.for_players()


def _load(campaign_id: int) -> Board:
    with connection.cursor() as cursor:
        cursor.execute(_SELECT, [campaign_id])
        rows = cursor.fetchall()
    trackers = {row[0]: State._make(row[1:-1]) for row in rows}
    return Board(trackers, next((Turn(row[-1], row[1]) for row in rows if row[-1] is not None), None))


class OpenBoard:
    """All the calls of one commit share it, so it is read once and written once, under the campaign's lock."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._campaign_id = ledger, ledger.campaign_id
        self.board = self._stored = _load(ledger.campaign_id)

    def save(self) -> None:
        if self.board is self._stored:
            return
        stored, rows = _rows(self._stored), _rows(self.board)
        removed = [(self._campaign_id, key) for key in stored.keys() - rows.keys()]
        changed: list[Any] = [(self._campaign_id, key, *row) for key, row in rows.items() if row != stored.get(key)]
        with connection.cursor() as cursor:
            if removed:
                cursor.executemany(_DELETE, removed)
            if changed:
                cursor.executemany(_UPSERT, changed)
        self._ledger.mark_play_changed()
        self._stored = self.board


def _rows(board: Board) -> dict[str, tuple[Any, ...]]:
    rounds = {board.turn.serial: board.turn.round} if board.turn else {}
    return {key: (*tracker, rounds.get(tracker.serial)) for key, tracker in board.trackers.items()}
