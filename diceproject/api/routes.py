"""Which operation answers which method and path. The URLs and the OpenAPI description both come from here."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from rolls.journal import service as journal
from rolls.operations.operation import Operation
from rolls.requests import answering
from rolls.requests import service as requests
from rolls.services import history, rerolls, sessions
from rolls.trackers import service as trackers
from tables.services import listing, saving, transfer


class Route(NamedTuple):
    operation: Operation[Any]
    status: int = 200
    lists: str | None = None  # the result's field that is sent as `results`, beside `next`
    takes_files: bool = False  # as multipart/form-data, into its `files`
    header_arguments: dict[str, str] = {}  # each header's name, and the argument that it fills


class Page(BaseModel):
    results: list[Any]
    next: str | None


RESOURCES: dict[str, dict[str, Route]] = {
    "rolls": {
        "get": Route(history.list_rolls, lists="results"),
        "post": Route(history.create_roll, 201, header_arguments={"Idempotency-Key": "idempotency_key"}),
    },
    "rolls/{number}": {"get": Route(history.get_roll), "patch": Route(history.amend_roll)},
    "rolls/{number}/rerolls": {"post": Route(rerolls.reroll, 201)},
    "rolls/{number}/undo": {"post": Route(trackers.undo_change)},
    "requests": {"get": Route(requests.list_requests, lists="results"), "post": Route(requests.create_request, 201)},
    "requests/{request}": {"get": Route(requests.get_request), "delete": Route(requests.withdraw_request, 204)},
    "requests/{request}/answers": {"post": Route(answering.answer_request, 201)},
    "trackers": {"get": Route(trackers.list_trackers), "post": Route(trackers.change_trackers)},
    "trackers/{name}": {
        "get": Route(trackers.get_tracker),
        "patch": Route(trackers.change_tracker),
        "delete": Route(trackers.remove_tracker, 204),
    },
    "tables": {"get": Route(listing.list_tables, lists="tables"), "post": Route(saving.create_table, 201)},
    "tables/{table}": {
        "get": Route(listing.get_random_table),
        "put": Route(saving.update_table),
        "patch": Route(saving.update_table),
        "delete": Route(saving.delete_table, 204),
    },
    "imports": {"post": Route(transfer.import_tables, takes_files=True)},
    "exports": {"get": Route(transfer.export_tables)},
    "sessions": {"get": Route(sessions.list_sessions, lists="results"), "post": Route(sessions.create_session, 201)},
    "sessions/{id}": {"get": Route(sessions.get_session), "patch": Route(sessions.edit_session)},
    "sessions/{id}/earlier-notes": {"get": Route(sessions.list_earlier_notes, lists="results")},
    "journal": {"get": Route(journal.list_journal, lists="results"), "post": Route(journal.create_journal_entry, 201)},
    "journal/{id}": {"get": Route(journal.get_journal_entry)},
}

METHODS_WITH_A_BODY = ("post", "put", "patch")
