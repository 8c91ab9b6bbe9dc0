"""Large rolls are stored compactly, read whole one at a time, and abridged in lists."""

import json
import random
from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from django.test.utils import CaptureQueriesContext

from diceproject.web.campaign import rows
from rolls.campaigns import callers
from rolls.campaigns.access import Role
from rolls.log import packing, proof
from rolls.log.entries import present
from rolls.models import Roll
from rolls.statistics import tallies

LONG_SUM = "100#" + "+".join(["d6"] * 20 + ["1"] * 960)
LARGE_CALLS = {
    "a long sum": ("dice_roll", {"notation": LONG_SUM}),
    "many dice": ("dice_roll", {"notation": "Horde: 10000d6+3"}),
    "many checks": ("dice_roll", {"notation": "Mira: d20 vs 5; Goblin: 99#4d6kh3 vs 12"}),
    "many savers": ("dice_roll", {"notation": "save(500d6, 90#+2) vs 15"}),
    "many attacks": ("dice_roll", {"notation": "60#attack(+7, 8d8+4) vs 15"}),
    "a game": ("dice_roll", {"notation": "80#v5(9, hunger 2)"}),
    "many draws": ("roll_table", {"table": "npc_full", "count": 100}),
    "a long list": ("roll_custom_table", {"entries": [{"text": f"{n} {'long ' * 120}"} for n in range(50)]}),
    "many trackers": (
        "track",
        {"changes": [{"name": f"Orc {n}", "set": "9d6", "secret": n % 3 == 0} for n in range(50)]},
    ),
}


def stored_text(number=1):
    return Roll.objects.values_list(Cast("data", TextField()), flat=True).get(number=number)


@pytest.fixture
def unpackings(monkeypatch):
    """The large snapshots that have been loaded."""
    loaded, decode = [], packing.b64decode
    monkeypatch.setattr(packing, "b64decode", lambda it: loaded.append(it) or decode(it))
    return loaded


@pytest.mark.parametrize("role", [Role.GM, Role.WATCHER])
@pytest.mark.parametrize("call", LARGE_CALLS)
def test_a_large_roll_has_the_same_card_from_its_brief(gm, call, role):
    tool, arguments = LARGE_CALLS[call]
    gm.call(tool, **arguments)
    roll, caller = Roll.objects.get(), replace(callers.for_shell("Test"), role=role)
    whole, listed = present(roll, caller), present(roll, caller, in_a_list=True)
    assert listed.left_out
    assert rows.card(listed, caller, None) == rows.card(whole, caller, None)
    assert len(json.dumps(roll.brief)) < 20_000
    assert proof.check(roll) is proof.Proof.MATCHES


def test_a_roll_that_repeats_itself_is_stored_small_and_read_whole(gm, roll):
    answer = roll(LONG_SUM)
    stored = Roll.objects.get()
    assert len(stored_text()) + len(stored.open_words) < 60_000
    assert [it["breakdown"] for it in gm.get("/v1/rolls/1").json()["results"]] == [
        it["breakdown"] for it in answer["results"]
    ]
    total = answer["results"][-1]["total"]
    assert len(gm.call("roll_history", query=f"1+1+1 {total}")["rolls"]) == 1


def test_no_list_loads_a_large_snapshot(gm, guest, owner_client, roll, players_link, unpackings):
    for _ in range(2):
        roll("100#100d6", label="Swarm")
        guest.call("dice_roll", notation="10000d6")
    gm.call("request_roll", who=["Mira", "Bram"], notation="5000d6")
    gm.call("answer_request", request=1, who="Mira")
    unpackings.clear()
    for path in ("/", "/c/main/?q=swarm", "/c/main/tv", players_link, "/admin/rolls/roll/?q=d6", "/admin/rolls/roll/"):
        assert "00d6" in owner_client.get(path).text
    assert "Repeats" in owner_client.get("/c/main/").text.title()
    assert [it["dice"][-1] for it in gm.call("roll_history", limit=5)["rolls"]][1:] == ["…", "…"]
    assert gm.call("request_roll", request=1)["answers"][0]["total"] >= 5000
    assert not unpackings
    assert gm.get("/v1/rolls/1").status_code == 200
    assert len(unpackings) == 1


def test_rest_lists_large_rolls_whole_and_a_few_at_a_time(gm, roll):
    for notation in ("d6", *["10000d6"] * 5, "d6"):
        roll(notation)
    first = gm.get("/v1/rolls").json()
    second = gm.get(first["next"]).json()
    listed = first["results"] + second["results"]
    assert [len(it["results"][0]["rolls"]) for it in listed] == [1, *[10_000] * 5, 1]


def test_exports_and_statistics_have_every_die(gm_client, roll):
    for notation in ("d6", "3000d6", "2000d6", "d6"):
        roll(notation)
    exported = json.loads(gm_client.get("/c/main/export/?format=json").getvalue())
    assert [len(it["results"][0]["rolls"]) for it in exported["rolls"]] == [1, 3000, 2000, 1]
    assert "5,002" in gm_client.get("/c/main/stats/").text


def test_a_call_past_the_budget_is_refused_and_its_try_is_logged(gm, player, monkeypatch):
    monkeypatch.setattr("rolls.models.MAX_STORED_BYTES", 30_000)
    noise = random.Random(1).randbytes(30_000).hex()
    entries = [{"text": noise[at : at + 600]} for at in range(0, len(noise), 600)]
    for tool, arguments in (("dice_roll", {"notation": "10000d1000000"}), ("roll_custom_table", {"entries": entries})):
        error = gm.send("post", f"/v1/tools/{tool}", arguments).json()
        assert error["code"] == "over_limit"
    assert "the try is in the log as #2" in error["hint"]
    assert len(stored_text(1)) + len(stored_text(2)) < 4_000
    assert ["refused" in it for it in player.get("/v1/rolls").json()["results"]] == [True, True]
    assert gm.call("dice_roll", notation="d6")["number"] == 3


def test_large_rolls_of_an_earlier_release_are_packed(roll):
    roll("d6")
    roll(LONG_SUM)
    whole = Roll.objects.get(number=2).data | {"v": 1}
    with connection.cursor() as cursor:
        cursor.execute("UPDATE rollbook_roll SET data = %s, brief = NULL WHERE number = 2", [json.dumps(whole)])
    import_module("rolls.migrations.0010_pack_large_rolls").pack_large_rolls(apps, None)
    small, large = Roll.objects.order_by("number")
    assert (small.brief, large.data, large.brief["gm"]["left_out"]["results"]) == (None, whole, 92)
    assert len(stored_text(2)) < 60_000


def test_a_tracker_made_secret_leaves_the_brief_too(gm, client, players_link):
    gm.call("track", changes=[{"name": f"Orc {number}", "set": "9d6"} for number in range(50)])
    assert Roll.objects.get().brief
    assert "Orc 0" in client.get(players_link).text
    gm.call("track", changes=[{"name": "Orc 0", "secret": True}])
    assert "Orc 0" not in client.get(players_link).text


def test_a_links_pages_are_limited_for_each_address(client, players_link, settings):
    settings.RATE_LIMIT = 3
    assert [client.get(players_link).status_code for _ in range(4)] == [200, 200, 200, 429]
    assert client.get(players_link, REMOTE_ADDR="192.0.2.7").status_code == 200
    assert client.post(f"{players_link}roll/", {"notation": "d6"}).status_code == 302


def test_statistics_count_a_large_roll_from_its_brief_or_else_from_its_snapshot(gm_client, roll, unpackings):
    for notation in ("3000d6", "2000d6"):
        roll(notation)
    assert "5,000 throws" in gm_client.get("/c/main/stats/").text
    assert not unpackings
    brief = Roll.objects.values_list("brief", flat=True).get(number=1)
    del brief["thrown"]
    Roll.objects.filter(number=1).update(brief=brief)
    assert "5,000 throws" in gm_client.get("/c/main/stats/").text
    assert len(unpackings) == 1


def test_statistics_count_only_the_first_sizes_of_a_call_that_names_hundreds(roll):
    roll("+".join(f"d{sides}" for sides in (*range(101, 401), 101)))
    seen = tallies.faces_seen(callers.for_shell("Test"))[""]
    assert {die: sum(bands) for die, bands in seen.items()} == dict.fromkeys(range(101, 121), 1) | {101: 2}


def test_an_export_pays_nothing_for_the_large_rolls_that_it_leaves_out(gm_client, roll):
    def queries_made():
        with CaptureQueriesContext(connection) as made:
            assert b"Mira" in gm_client.get("/c/main/export/?who=Mira").getvalue()
        return len(made)

    roll(who="Mira")
    alone = queries_made()
    for _ in range(3):
        roll("1000d6")
    roll(who="Mira")
    assert queries_made() == alone
