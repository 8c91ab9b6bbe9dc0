"""What an answer reads. The SQL is written out, since building it with the ORM costs more than the roll."""

from collections.abc import Collection
from typing import NamedTuple

from pydantic_core import from_json

from rolls import sql

_TABLES = "rollbook_roll_request AS request CROSS JOIN rollbook_asked_person AS asked"
_IS_STILL_AWAITED = (
    "request.campaign_id = wanted.campaign_id AND request.number = wanted.request "
    "AND asked.request_id = request.id AND asked.person = wanted.person "
    "AND roll_number IS NULL AND withdrawn_at IS NULL "
    "AND session_id = (SELECT current_session_id FROM rollbook_campaign WHERE id = wanted.campaign_id)"
)


class Answerer(NamedTuple):
    campaign_id: int
    request: int  # its number
    person: str  # a name, as `person_named` folds it


class Asked(NamedTuple):
    """One person's place in a request, with what is needed of the request to roll for it."""

    pk: int
    who: str
    label: str
    notation: str
    hide_target: bool
    takes_bonus: bool
    takes_advantage: bool
    saved_rolls: dict[str, object]


def find_asked(answerers: Collection[Answerer]) -> dict[Answerer, Asked]:
    """Finds those whom an open request still awaits."""
    columns = (
        "asked.id, who, label, asked.notation, hide_target, takes_bonus, takes_advantage, CAST(saved_rolls AS TEXT)"
    )
    rows = sql.find_each(answerers, columns, _TABLES, _IS_STILL_AWAITED)
    return {answerer: Asked._make([*row[:-1], from_json(row[-1])]) for answerer, row in rows.items()}
