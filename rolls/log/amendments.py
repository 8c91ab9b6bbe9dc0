"""Numbers the changes to stored rolls, so that open pages draw those cards again."""

from collections.abc import Mapping

from django.db import connection

from rolls import sql
from rolls.log.ledger import Ledger


def count_as_amended(campaign_id: int, openly_by_number: Mapping[int, bool]) -> None:
    """Call it with the campaign locked. Players' pages follow only the rolls that were amended openly."""
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE rollbook_campaign SET last_amendment = last_amendment + %s, "
            "last_open_amendment = last_open_amendment + %s WHERE id = %s "
            "RETURNING last_amendment, last_open_amendment",
            [len(openly_by_number), sum(openly_by_number.values()), campaign_id],
        )
        amendment, open_amendment = cursor.fetchone()
        rows = []
        for number, openly in reversed(list(openly_by_number.items())):
            rows.append((number, amendment, open_amendment if openly else 0))
            amendment -= 1
            if openly:
                open_amendment -= 1
        amended, values = sql.table("amended", ["number", "amendment", "open_amendment"], rows)
        cursor.execute(
            f"{amended} UPDATE rollbook_roll AS roll SET amendment = amended.amendment, "
            "open_amendment = COALESCE(NULLIF(amended.open_amendment, 0), roll.open_amendment) "
            "FROM amended WHERE roll.campaign_id = %s AND roll.number = amended.number",
            [*values, campaign_id],
        )


class Amendments:
    """The rolls that one commit amends. They are all numbered together when it is saved."""

    def __init__(self, ledger: Ledger) -> None:
        self._campaign_id = ledger.campaign_id
        self._unsaved: dict[int, bool] = {}

    def add(self, number: int, *, openly: bool) -> None:
        self._unsaved[number] = openly or self._unsaved.get(number, False)

    def save(self) -> None:
        if self._unsaved:
            count_as_amended(self._campaign_id, self._unsaved)
            self._unsaved = {}
