from concurrent.futures import ThreadPoolExecutor

import pytest

from tables.models import RandomTable
from tests.support.clients import mcp_client
from tests.support.tabs import Tab


def rows(gm, table="threads"):
    return [entry["text"] for entry in gm.call("get_random_table", table=table)["entries"]]


def test_a_list_grows_from_nothing_and_shrinks_to_nothing(gm):
    gm.call("save_table", id="threads", add=["Find the heir ^2", "Repay Orla"])
    saved = gm.call("save_table", id="threads", add=["Escape"], remove=["repay  ORLA"])
    assert [(entry["text"], entry["weight"]) for entry in saved["entries"]] == [("Find the heir", 2), ("Escape", 1)]
    assert gm.call("save_table", id="threads", remove=["Escape", "Find the heir ^2"])["entry_count"] == 0
    assert rows(gm) == []
    gm.call("save_table", id="threads", add=["Go home"])
    assert gm.call("roll_table", table="threads")["entries"][0]["resolved"] == "Go home"


@pytest.mark.parametrize("no_repeats", [False, True])
def test_an_empty_list_breaks_nothing(gm, gm_client, no_repeats):
    gm.call("save_table", id="threads", add=["One"], no_repeats=no_repeats)
    gm.call("save_table", id="scene", text="About {{table:threads}}")
    gm.call("roll_table", table="threads", session_id="solo")
    gm.call("save_table", id="threads", remove=["One"])
    for table in ("threads", "scene"):
        assert "threads is empty" in gm.refusal("roll_table", table=table)
    assert gm.call("fetch", id="table:threads")["text"] == ""
    assert "threads" in gm.call("roll_history")["tables"]
    exported = gm.get("/v1/exports")
    assert "threads is empty" in exported["Rollbook-Notes"]
    assert gm.send("post", "/v1/imports", {"text": exported.text, "dry_run": True}).status_code == 200

    record = RandomTable.objects.get(slug="threads")
    editor = f"/admin/tables/randomtable/{record.pk}/"
    pools = [f"/admin/tables/pool/{pool.pk}/change/" for pool in record.pools.in_use()]
    for page in (f"{editor}history/2/", "/c/main/", "/c/main/tables/threads/", "/admin/tables/pool/", *pools):
        assert gm_client.get(page).status_code == 200, page
    Tab(gm_client).open(f"{editor}change/").press("Save", title="Loose ends")
    assert gm.call("get_random_table", table="threads")["title"] == "Loose ends"


@pytest.mark.parametrize(
    "texts", [["2d6", "7 samurai"], ["1. One", "2. Two", "3. Three"], ["- a", "- b"], ["a,b", "c,d"]]
)
def test_rows_that_look_like_a_die_or_a_paste_stay_rows(gm, texts):
    for text in texts:
        gm.call("save_table", id="threads", add=[text])
    assert rows(gm) == texts
    gm.call("save_table", id="threads", remove=texts[:1])
    assert rows(gm) == texts[1:]


def test_a_row_that_is_listed_twice_goes_one_at_a_time(gm):
    gm.call("save_table", id="threads", add=["Orla", "orla", "Orla"])
    gm.call("save_table", id="threads", remove=["Orla"])
    assert rows(gm) == ["Orla", "orla"]


def test_a_table_keeps_its_columns(gm):
    gm.call("save_table", id="cast", text="Name | Trade\nOrla | Smith\nOrla | Spy")
    assert "Name | Trade" in gm.refusal("save_table", id="cast", add=["Bram"])
    assert "several rows" in gm.refusal("save_table", id="cast", remove=["Orla"])
    gm.call("save_table", id="cast", remove=["Name: Orla; Trade: Spy", "orla"])
    gm.call("save_table", id="cast", add=["Bram | Cook"])
    assert rows(gm, "cast") == ["Name: Bram; Trade: Cook"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"add": ["New"], "remove": ["Repay Ola"]}, "Choose from: Repay Orla"),
        ({"remove": ["Repay Orla", "Repay Orla"]}, "no rows to remove"),
        ({"add": ["New", " "]}, "empty"),
        ({"add": ["One\nTwo"]}, "several lines"),
        ({"add": ["{{table:threads}}"]}, "cycle"),
        ({"add": ["x"] * 1_001}, "1,000"),
        ({"text": "A | B"}, "no entries"),
        ({"text": ""}, "no entries"),
        ({"text": "- Wolves\n- Bats", "add": ["Rats"]}, "bulleted list"),
    ],
)
def test_a_bad_change_changes_nothing(gm, change, told):
    gm.call("save_table", id="threads", add=["Repay Orla"])
    response = gm.send("post", "/v1/tools/save_table", {"id": "threads", **change})
    assert told in response.text
    assert (response.status_code // 100, rows(gm)) == (4, ["Repay Orla"])


def test_a_dice_table_is_refused_with_the_way_to_change_it(gm):
    gm.call("save_table", id="road", text="1d2\n1 Mud\n2 Dust")
    assert "send all of it as text" in gm.refusal("save_table", id="road", add=["3 Fog"])


def test_a_deck_keeps_what_was_drawn(gm):
    gm.call("save_table", id="threads", add=["A", "B", "C"], no_repeats=True)
    drawn = gm.call("roll_table", table="threads")["entries"][0]["resolved"]
    removed, kept = sorted({"A", "B", "C"} - {drawn})
    gm.call("save_table", id="threads", add=["D"], remove=[removed])
    rest = gm.call("roll_table", table="threads", count=2)
    assert ({entry["resolved"] for entry in rest["entries"]}, rest["remaining"]) == ({kept, "D"}, 0)


def test_adding_to_a_built_in_table_makes_a_private_copy(gm, player):
    before = rows(gm, "rumour")
    assert gm.call("save_table", id="rumour", add=["The mayor is a ghoul"])["hides_builtin"]
    assert rows(gm, "rumour") == [*before, "The mayor is a ghoul"]
    assert rows(player, "rumour") == before


def test_racing_calls_all_count(live_url, gm):
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: mcp.call("save_table", id="threads", add=[f"Thread {number}"]), range(16)))
    assert sorted(rows(gm)) == sorted(f"Thread {number}" for number in range(16))
