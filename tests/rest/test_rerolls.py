"""Following a logged roll: the log's entries, who may do it, and what stays secret."""

import html
import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from diceproject.cli import main
from mcpbridge.card.markup import FOR_PLAYERS_KEY
from rolls.campaigns import callers
from rolls.log import amendments, proof
from rolls.models import Roll
from rolls.services.rerolls import MAX_STEPS, reroll
from rolls.statistics import tallies
from tests.support.clients import mcp_client
from tests.support.install import on_the_tests_database


def entry(client, number):
    return client.get(f"/v1/rolls/{number}").json()


def amend(client, number, **changes):
    return client.send("patch", f"/v1/rolls/{number}", changes)


def test_a_contest_against_a_saved_roll_that_starts_with_a_number_can_be_followed(gm):
    gm.call("save_roll", name="guard", notation="2+1d20")
    first = gm.call("dice_roll", notation="1d20+5 vs @guard")
    second = gm.call("reroll", number=1, add="+2")
    assert (second["total"], second["against"]) == (first["total"] + 2, first["against"])


def test_an_assistant_spends_inspiration(live_url, gm):
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
        first = mcp.call("dice_roll", notation="Stealth: 1d20+5 vs 15", who="Mira")
        second = mcp.call("reroll", number=1, add="1d6")
        assert second["total"] == first["total"] + second["rolls"][1]["result"]
        assert (second["follows"], second["label"], second["who"]) == (1, "Stealth", "Mira")
        assert second["success"] == (second["total"] >= 15)
        assert "follows #1, as #2 already did: rerolled die 1" in mcp.text("reroll", number=1, dice="1")
        assert "[followed by #2, #3]" in mcp.text("roll_history", number=1)
        assert "from 1 to 1" in mcp.refusal("reroll", number=1, dice=[14])


def test_the_entries_point_at_each_other_and_say_what_was_done(gm):
    first = gm.call("dice_roll", notation="4d6kh3")
    made = gm.send("post", "/v1/rolls/1/rerolls", {"dice": [2], "add": "Luck: +2"})
    assert made.status_code == 201
    gm.call("reroll", number=2)
    gm.call("reroll", number=1)
    assert entry(gm, 1)["followed_by"] == [2, 4]
    assert (entry(gm, 2)["follows"], entry(gm, 2)["followed_by"]) == (1, [3])
    assert [entry(gm, number).get("already_followed_by") for number in (2, 3, 4)] == [None, None, 2]
    steps = [f"{factor['name']} {factor['value']}" for factor in entry(gm, 3)["shaped_by"]]
    assert steps[0].startswith(f"rerolled die 2 (was {first['rolls'][1]['result']}")
    assert steps[1:] == ["added 2 (Luck)", f"rerolled again in full, from a total of {made.json()['total']}"]


def test_of_rerolls_that_race_all_but_one_are_marked(gm, campaign):
    gm.call("dice_roll", notation="1d20")
    caller = callers.for_shell("Test", campaign.slug)
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: reroll(caller, {"number": 1}), range(6)))
    assert sorted(answer.already_followed_by or 0 for answer in answers) == [0, 2, 2, 2, 2, 2]


@pytest.mark.parametrize(
    ("tool", "start"), [("dice_roll", {"notation": "Hit: 4d6!kh3 vs 12"}), ("enter_roll", {"total": 9})]
)
def test_a_chain_replays_from_its_seeds_when_the_earlier_rolls_are_gone(gm, gm_client, capsys, tool, start):
    gm.call(tool, **start)
    gm.call("reroll", number=1, add="-1d4")
    last = gm.call("reroll", number=2, dice=[1])
    Roll.objects.filter(number__lt=3).delete()
    page = gm_client.get("/c/main/rolls/3/").text
    assert "The dice match the seed" in page
    command = shlex.split(html.unescape(re.search(r"rollbook (roll [^<]*)", page)[1]))
    main([command[0], "--json", *command[1:]])
    replayed = json.loads(capsys.readouterr().out)
    assert (replayed["total"], replayed["rolls"]) == (last["total"], last["rolls"])


def test_changed_dice_are_noticed_and_not_built_on(gm):
    gm.call("dice_roll", notation="3d6")
    gm.call("reroll", number=1, dice=[1])
    roll = Roll.objects.get(number=2)
    roll.data["results"][0]["rolls"][2]["result"] += 1
    roll.save()
    assert proof.check(roll) == proof.Proof.DIFFERS
    assert "do not match its seed" in gm.refusal("reroll", 409, number=2)


def test_statistics_count_each_die_once(gm, campaign):
    gm.call("dice_roll", notation="5d6")
    gm.call("reroll", number=1, dice=[1, 2])
    gm.call("reroll", number=2, add="1d8")
    seen = tallies.faces_seen(callers.for_shell("Test", campaign.slug))[""]
    assert {die: sum(bands) for die, bands in seen.items()} == {6: 7, 8: 1}


def test_dice_from_a_chosen_seed_stay_marked(gm):
    gm.call("dice_roll", notation="1d20", seed="picked")
    assert gm.call("reroll", number=1, add="1")["seed_chosen"]
    assert "seed_chosen" not in gm.call("reroll", number=1)


def test_a_player_follows_only_an_open_roll_that_players_made(gm, player, guest):
    player.call("dice_roll", notation="1d20")
    gm.call("dice_roll", notation="1d20")
    gm.call("roll_table", table="weather", secret=True)
    assert player.call("reroll", number=1)["follows"] == 1
    assert player.call("reroll", number=4, add="1")["follows"] == 4
    amend(gm, 1, secret=True)
    assert len({player.refusal("reroll", 403, number=number) for number in (1, 2, 3, 4)}) == 1
    guest.call("dice_roll", notation="1d20")
    assert "Connect" in guest.refusal("reroll", 403, number=1)


def test_what_cannot_be_followed(gm, gm_client, other_gm):
    gm.call("roll_table", table="weather")
    gm.call("enter_roll", total=12)
    gm.call("dice_roll", notation="1d20")
    assert "not a roll of dice" in gm.refusal("reroll", number=1)
    assert "entered by hand" in gm.refusal("reroll", number=2)
    assert "no roll #3" in other_gm.refusal("reroll", 404, number=3)
    for number in range(3, 3 + MAX_STEPS):
        gm.call("reroll", number=number)
    assert "times in a row" in gm.refusal("reroll", number=3 + MAX_STEPS)
    Roll.objects.filter(number=3).update(void_reason="Cocked")
    assert "voided" in gm.refusal("reroll", 409, number=3)


def test_a_follower_never_gives_away_a_secret_roll(gm, player):
    gm.call("dice_roll", notation="3d6", secret=True)
    assert gm.call("reroll", number=1, dice=[1], secret=False)["secret"]
    gm.call("reroll", number=2, add="1")
    assert set(entry(player, 2)) == {"number", "timestamp", "secret"}
    assert amend(gm, 2, secret=False).json()["hint"] == "Reveal #1 first."
    amend(gm, 1, secret=False)
    assert "followed_by" not in entry(player, 1)
    amend(gm, 2, secret=False), amend(gm, 3, secret=False)
    assert entry(player, 1)["followed_by"] == [2]
    amend(gm, 1, secret=True)
    assert [entry(player, number).get("results") for number in (1, 2, 3)] == [None] * 3


def test_followers_are_hidden_before_the_lock_is_taken_and_nothing_that_happens_meanwhile_is_lost(
    gm, player, monkeypatch
):
    gm.call("dice_roll", notation="3d6")
    gm.call("reroll", number=1), gm.call("reroll", number=1)
    draft, secret_beforehand = amendments._draft, []

    def overtaken(pk, changes):
        drafted = draft(pk, changes)
        if drafted.before.number == 1 and not connection.in_atomic_block and not secret_beforehand:
            secret_beforehand.extend(Roll.objects.filter(secret=True).values_list("number", flat=True))
            reroll(callers.for_shell("Test", "main"), {"number": 1})
            amendments.amend(drafted.before, note="Meanwhile")
        return drafted

    monkeypatch.setattr(amendments, "_draft", overtaken)
    assert amend(gm, 1, secret=True).json()["note"] == "Meanwhile"
    assert sorted(secret_beforehand) == [2, 3]
    assert [entry(player, number).get("results") for number in (1, 2, 3, 4)] == [None] * 4


def test_an_open_roll_never_gives_away_a_secret_follower(gm, player, campaign):
    player.call("dice_roll", notation="1d20")
    before = entry(player, 1)
    gm.call("reroll", number=1, secret=True)
    campaign.refresh_from_db()
    assert (entry(player, 1), campaign.last_open_amendment) == (before, 0)
    assert "already_followed_by" not in player.call("reroll", number=1)
    assert "already_followed_by" not in entry(player, 3)
    assert (entry(player, 1)["followed_by"], entry(gm, 1)["followed_by"]) == ([3], [2, 3])


def test_a_hidden_target_stays_hidden(gm, player):
    gm.call("request_roll", who=["Mira"], notation="attack(+5, 1d8) vs 1017", hide_target=True)
    player.call("answer_request", request=1, who="Mira")
    player.refusal("reroll", 403, number=1, add="1d6")
    told = gm.call("reroll", number=1, add="1d6+2000")
    gm.call("reroll", number=2, add="7d4 fire")
    seen = entry(player, 3)
    [result] = seen["results"]
    assert (result["total"], [die["size"] for die in result["rolls"]]) == (told["total"], [20, 6])
    assert not re.search("1017|fire|hit|miss|success|seed", json.dumps(seen))


def test_the_names_of_a_gms_saved_rolls_stay_the_gms(gm, player):
    gm.call("save_roll", name="vampire", notation="1d20+9")
    gm.call("save_roll", name="curse", notation="1d4")
    gm.call("dice_roll", notation="@vampire")
    gm.call("reroll", number=1, add="-@curse")
    assert set(entry(gm, 2)["saved"]) == {"vampire", "curse"}
    assert not re.search("vampire|curse", json.dumps(entry(player, 2)))
    player.call("dice_roll", notation="1d20")
    assert "1d4" not in player.refusal("reroll", number=3, add="@curse")


def test_a_refusal_that_describes_a_secret_roll_is_not_for_the_chat_card(live_url, gm):
    gm.call("dice_roll", notation="Assassin: 2#1d20", secret=True)
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
        refused = mcp.call_tool("reroll", {"number": 1, "add": "1d4"})
    assert "Assassin 1" in refused.content[0].text
    assert FOR_PLAYERS_KEY not in (refused.meta or {})


def test_the_command_line_follows_a_logged_roll(gm, tmp_path):
    first = gm.call("dice_roll", notation="3d6")
    made = json.loads(on_the_tests_database(tmp_path).output("reroll", "1", "--dice", "1,2", "--add=-1", "--json"))
    assert made["rolls"][2] == first["rolls"][2] | {"stands": True}
    assert entry(gm, 2)["total"] == sum(die["result"] for die in made["rolls"]) - 1


def test_damage_for_physical_dice_replays_and_tells_players_nothing_of_a_hidden_target(gm, player):
    gm.call("request_roll", who=["Mira"], notation="attack(+5, 1d8 fire) vs 17", hide_target=True)
    player.call("answer_request", request=1, who="Mira", total=18)
    assert 1 <= gm.call("reroll", number=1)["damage"] <= 8
    assert proof.check(Roll.objects.get(number=2)) == proof.Proof.MATCHES
    assert not re.search("damage|fire|hit|success|seed", json.dumps([entry(player, 1), entry(player, 2)]))
