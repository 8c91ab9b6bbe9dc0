"""The hot paths make a fixed, small number of queries, however much is stored."""

import threading

import pytest
from django.db import connection
from django.db.backends.utils import CursorWrapper

from rolls.campaigns import callers
from tests.support.clients import mcp_client

BACKGROUND = ("ratelimit", "tallies")


@pytest.fixture
def queries_of(monkeypatch):
    """What an action asks of the database on any thread, once caches are warm."""
    seen, execute = [], CursorWrapper._execute_with_wrappers

    def recording(cursor, sql, *args, **kwargs):
        result = execute(cursor, sql, *args, **kwargs)
        if not threading.current_thread().name.startswith(BACKGROUND) and not sql.startswith(("BEGIN", "PRAGMA")):
            seen.append(sql.split()[0])
        return result

    monkeypatch.setattr(CursorWrapper, "_execute_with_wrappers", recording)
    monkeypatch.setattr(callers.keys, "_recent", {})  # never expires

    def run(action):
        action()
        seen.clear()
        action()
        return list(seen)

    return run


@pytest.mark.parametrize(
    ("tool", "arguments", "on_sqlite", "on_postgresql"),
    [
        ("dice_roll", {"notation": "20#1d20+5"}, 3, 1),
        ("dice_roll", {"notation": "@axe"}, 4, 2),
        ("roll_table", {"table": "npc_full", "seed": "same"}, 3, 1),
        ("roll_custom_table", {"entries": [{"text": "{{table:npc_secret}}"}], "count": 50, "seed": "same"}, 3, 1),
        ("roll_table", {"table": "playing_cards", "count": 10}, 6, 5),
        ("roll_table", {"table": "plain", "count": 5, "session_id": "a"}, 7, 6),
    ],
)
def test_a_roll_takes_a_few_statements(live_url, gm, queries_of, tool, arguments, on_sqlite, on_postgresql):
    gm.call("save_roll", name="axe", notation="1d12")
    gm.call("save_table", id="plain", text="row\n" * 20)
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
        for client in (gm, mcp):
            queries = queries_of(lambda client=client: client.call(tool, **arguments))
            assert len(queries) == (on_postgresql if connection.vendor == "postgresql" else on_sqlite)


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/c/main/",
        "/c/main/stats/",
        "/v1/rolls",
        "/v1/tables",
        "/v1/sessions",
        "/v1/journal",
        "/c/main/journal/",
        "/admin/rolls/journalentry/",
        "/admin/rolls/roll/",
        "/admin/tables/randomtable/",
        "/admin/campaigns/gamesession/",
    ],
)
def test_a_list_makes_no_query_for_each_row(gm, gm_client, queries_of, path):
    def add(names):
        for name in names:
            gm.call("update_session", start=name, add_note=name)
            gm.call("save_table", id=name, text="a\nb")
            gm.call("roll_table", table=name, who=name, label="Same")

    def read():
        assert gm_client.get(path).status_code == 200

    add("ab")
    few = queries_of(read)
    add("cdefgh")
    assert len(queries_of(read)) == len(few)


def test_a_change_of_trackers_takes_a_few_statements(queries_of, gm):
    gm.call("track", changes=[{"name": f"Goblin {n}", "set": 7, "initiative": n} for n in range(10)])
    changes = [{"name": f"Goblin {n}", "add": "1d4"} for n in range(10)]
    queries = queries_of(lambda: gm.call("track", changes=changes, next_turn=True))
    assert len(queries) == (2 if connection.vendor == "postgresql" else 5)


def test_a_reroll_takes_a_few_statements(queries_of, gm):
    gm.call("dice_roll", notation="1d20")
    queries = queries_of(lambda: gm.call("reroll", number=1, add="1d6"))
    assert len(queries) == (3 if connection.vendor == "postgresql" else 6)


def test_an_answer_takes_a_few_statements(queries_of, gm):
    names = ["Mira", "Tom"]
    gm.call("request_roll", who=names, notation="1d20")
    queries = queries_of(lambda: gm.call("answer_request", request=1, who=names.pop()))
    assert len(queries) == (3 if connection.vendor == "postgresql" else 6)
