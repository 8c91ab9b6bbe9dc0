"""What a GM draws in secret stays out of everything that a player can count."""

from collections import Counter
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from rolls.core.randomness import Stream
from rolls.models import Roll
from tables.engine.compiled import Compiled
from tables.engine.draw import draw
from tables.engine.remaining import Remaining
from tables.engine.textform import parse_text
from tables.models import DrawnRow, Pool
from tables.storage import open_pools


@pytest.fixture
def next_seed(monkeypatch):
    """Fixes the seed that the server will pick, since a player may not choose one for a deck."""

    def fix(seed):
        def stream(chosen):
            fixed = Stream(chosen or seed)
            fixed.chosen = chosen is not None
            return fixed

        monkeypatch.setattr("rolls.operations.arguments.Stream", stream)

    return fix


def decks(client):
    return [(deck["table"], deck["remaining"]) for deck in client.call("roll_history").get("decks", [])]


def test_a_player_with_the_gms_session_id_has_a_pool_of_their_own(gm, player):
    gm.call("save_table", id="abc", text="a\nb\nc", players_may_use=True)
    gm.call("roll_table", table="abc", session_id="game", secret=True)
    theirs = player.call("roll_table", table="abc", session_id="game", count=3)
    assert (theirs["session_opened"], theirs["remaining"]) == (True, 0)
    assert gm.call("roll_table", table="abc", session_id="game")["remaining"] == 1
    gm.call("reshuffle_table", table="abc", session_id="game")
    player.refusal("roll_table", status=409, table="abc", session_id="game")


def test_a_gm_can_reshuffle_a_players_session(gm, player):
    player.call("roll_table", table="loot", session_id="ours", count=36)
    gm.call("reshuffle_table", table="loot", session_id="ours")
    assert player.call("roll_table", table="loot", session_id="ours")["remaining"] == 35


def test_players_pools_are_bounded_and_never_crowd_out_the_gms(gm, player, monkeypatch):
    monkeypatch.setattr(open_pools, "MAX_PLAYERS_POOLS", 12)
    gm.call("roll_table", table="loot", session_id="game")
    player.call("roll_table", table="playing_cards")
    for number in range(15):
        player.call("roll_table", table="loot", session_id=f"s{number}")
    assert {pool.name for pool in Pool.objects.all()} == {"game", "", *(f"s{number}" for number in range(3, 15))}
    assert decks(gm) == [("playing_cards", 53), ("loot", 35)]


def test_a_players_counts_show_a_secret_draw_only_once_it_is_revealed(gm, player, next_seed):
    next_seed("b")
    secret = gm.call("roll_table", table="playing_cards", secret=True, seed="a")
    assert (decks(gm), decks(player)) == ([("playing_cards", 53)], [])
    theirs = player.call("roll_table", table="playing_cards")
    assert (theirs["remaining"], theirs["trail"][0]["size"]) == (53, 54)
    assert gm.call("roll_table", table="playing_cards", seed="c")["remaining"] == 51
    assert player.get("/v1/rolls/3").json()["trail"][0]["size"] == 53
    assert decks(player) == [("playing_cards", 52)]
    assert "52 entries left" in player.refusal("roll_table", status=409, table="playing_cards", count=53)
    gm.send("patch", f"/v1/rolls/{secret['number']}", {"secret": False})
    assert decks(player) == [("playing_cards", 51)]
    assert player.call("roll_table", table="playing_cards")["remaining"] == 50


def test_a_secret_draw_does_not_reorder_a_players_decks(gm, player):
    gm.call("save_table", id="omens", text="a\nb\nc", no_repeats=True, players_may_use=True)
    player.call("roll_table", table="omens")
    player.call("roll_table", table="playing_cards")
    before = decks(player)
    gm.call("roll_custom_table", entries=["{{table:omens}}"], secret=True)
    assert decks(player) == before


@pytest.mark.parametrize("text", ["a\nb\nc", "1d3\n1 a\n2 b\n3 c"])
def test_dice_that_met_a_secret_card_are_kept_from_players(gm, player, gm_client, next_seed, text):
    next_seed("same")
    gm.call("save_table", id="deck", text=text, no_repeats=True, players_may_use=True)
    secret = gm.call("roll_table", table="deck", secret=True, seed="same")
    theirs = player.call("roll_table", table="deck")
    assert theirs["entries"][0]["resolved"] != secret["entries"][0]["resolved"]
    assert (theirs["seed"], theirs["meta"], theirs.get("trail"), theirs["remaining"]) == ("", {"seed": ""}, None, 2)
    assert not {"seed", "trail"} & set(player.get("/v1/rolls/2").json())
    assert gm_client.get("/c/main/rolls/2/").context["proof"] == "matches"


def test_a_player_cannot_aim_a_seed_at_the_campaigns_deck(gm, player):
    gm.call("save_table", id="hand", text="{{table:playing_cards}}", players_may_use=True)
    for table in ("playing_cards", "hand"):
        assert "Only a GM may choose the seed" in player.refusal("roll_table", status=403, table=table, seed="a")
    player.refusal("roll_custom_table", status=403, entries=["{{table:playing_cards}}"], seed="a")
    assert not DrawnRow.objects.exists()
    assert player.call("roll_table", table="loot", session_id="mine", seed="a")["seed_chosen"]


def test_a_players_refusals_do_not_tell_which_card_is_out(gm, player):
    gm.call("save_table", id="deck", text="Red | Black\na |\n| b\nc | c", no_repeats=True, players_may_use=True)
    gm.call("roll_table", table="deck", secret=True)
    probes = [f"{{{{table:deck|column:{column}|count:2}}}} {{{{var:x}}}}" for column in ("Red", "Black")]
    probes.append("{{table:deck}} {{var:x}}")
    refusals = {player.refusal("roll_custom_table", status=409, entries=[probe]).split("#")[0] for probe in probes}
    assert len(refusals) == 1
    tries = player.get("/v1/rolls").json()["results"][:3]
    assert [(entry["refused"], entry.get("seed")) for entry in tries] == [(tries[0]["refused"], None)] * 3


def test_the_cards_left_keep_their_chances_while_one_is_out_in_secret():
    table = Compiled(parse_text("a ^4\nb ^3\nc"))
    texts = Counter(
        draw(table, None, Stream(str(seed)), pool=Remaining(table, secret=table.keys[:1])).entries[0]["resolved"]
        for seed in range(2000)
    )
    assert set(texts) == {"b", "c"}
    assert 1420 < texts["b"] < 1580


def test_an_upgrade_finds_secret_draws_and_players_sessions_in_the_log(gm, player):
    gm.call("roll_table", table="playing_cards", secret=True)
    gm.call("reshuffle_table", table="playing_cards")
    player.call("roll_table", table="playing_cards", count=2)
    gm.call("roll_custom_table", entries=["{{table:playing_cards|count:2}}"], secret=True)
    gm.call("roll_table", table="playing_cards")
    gm.call("roll_table", table="loot", session_id="game")
    player.call("roll_table", table="weather", session_id="ours")

    def stored():
        return set(DrawnRow.objects.values_list("pk", "secret_roll", "pool__for_players"))

    before = stored()
    DrawnRow.objects.update(secret_roll=None)
    for name, number in (("game", 5), ("ours", 6)):  # the first release saved a pool just before it logged the draw
        Pool.objects.filter(name=name).update(for_players=False, used_at=Roll.objects.get(number=number).created_at)
    migration = import_module("tables.migrations.0002_players_pools_and_secret_draws")
    migration.read_the_log(apps, SimpleNamespace(connection=connection))
    assert stored() == before
