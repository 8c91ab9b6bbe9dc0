from collections import Counter

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rolls import models
from rolls.campaigns import callers
from rolls.log import amendments, queries
from rolls.models import Roll, Tally
from rolls.statistics import tallies

BLOCK = 4


@pytest.fixture
def small_blocks(monkeypatch):
    for module in (models, tallies):
        monkeypatch.setattr(module, "BLOCK_SIZE", BLOCK)


def roll_many(gm, times, **arguments):
    for _ in range(times):
        gm.call("dice_roll", notation="3d6", who="Mira", **arguments)
    call_command("prune", only="tallies")


def charted(pages, **query):
    """How often each face was seen, by heading and die."""
    return {
        (section.h2.text, chart.h3.text): [int(row.td.text.replace(",", "")) for row in chart.select("tbody tr")]
        for section in pages.page("stats/", **query).select("section:has(.die-chart)")
        for chart in section.select(".die-chart")
    }


def recounted(**conditions):
    rolls = Roll.objects.filter(void_reason="", **conditions)
    faces = Counter(die["result"] for roll in rolls for die in roll.data["results"][0]["rolls"])
    return {("Mira", "d6"): [faces[face] for face in range(1, 7)]}


def test_an_empty_log_says_so(as_gm):
    assert "No dice to judge yet" in as_gm.page("stats/").text


def test_each_person_and_everyone_get_a_chart_for_each_die(gm, as_gm):
    first = gm.call("dice_roll", notation="4d6r1kh3", who="<b>Mira</b>")
    gm.call("dice_roll", notation="2#1d6+1d100")
    charts = charted(as_gm)
    assert {key: sum(seen) for key, seen in charts.items()} == {
        ("Everyone together", "d6"): 6,
        ("Everyone together", "d100"): 2,
        ("<b>Mira</b>", "d6"): 4,
        ("No name given", "d6"): 2,
        ("No name given", "d100"): 2,
    }
    fallen = [die["result"] for die in first["rolls"]]
    assert charts["<b>Mira</b>", "d6"] == [fallen.count(face) for face in range(1, 7)]
    assert list(charted(as_gm, who="<b>Mira</b>")) == [("<b>Mira</b>", "d6")]
    assert "Too few to tell: testing a d6 takes 30 throws." in as_gm.page("stats/").text


def test_rolls_that_prove_nothing_are_left_out(gm, as_gm):
    gm.call("dice_roll", notation="1d20", seed="lucky")
    gm.call("roll_table", table="npc_full")
    gm.send("post", "/v1/tools/enter_roll", {"total": 3, "notation": "1d20"})
    amendments.amend(Roll.objects.get(number=gm.call("dice_roll", notation="1d20")["number"]), void_reason="Cocked")
    assert charted(as_gm) == {}


def test_players_learn_nothing_of_a_secret_roll_until_it_is_revealed(small_blocks, gm, as_gm, as_watcher):
    roll_many(gm, 5, secret=True)
    assert charted(as_gm) == recounted()
    assert charted(as_watcher) == charted(as_watcher, who="Mira") == {}
    assert "Mira" not in str(as_watcher.page("stats/"))
    amendments.amend(Roll.objects.get(number=2), secret=False)
    assert charted(as_watcher) == recounted(number=2)


def test_full_blocks_are_tallied_before_anyone_asks(small_blocks, gm, as_gm):
    roll_many(gm, 9)
    with CaptureQueriesContext(connection) as short_log:
        as_gm.get("stats/")
    queries = len(short_log)
    roll_many(gm, 2 * BLOCK)
    assert sorted(Tally.objects.values_list("block", flat=True)) == [0, 1, 2, 3]
    with CaptureQueriesContext(connection) as long_log:
        as_gm.get("stats/")
    assert len(long_log) == queries
    assert charted(as_gm) == recounted()


def test_voiding_moving_and_deleting_show_in_tallied_blocks(small_blocks, gm, gm_client, as_gm, campaign):
    for title in ("One", "Two", "Three"):
        gm.call("update_session", start=title)
        roll_many(gm, 6)
    one, two, _ = campaign.sessions.order_by("pk")
    amendments.amend(Roll.objects.get(number=1), void_reason="Cocked")
    amendments.amend(Roll.objects.get(number=14), session=two)
    assert charted(as_gm) == recounted()
    assert charted(as_gm, session=two.pk) == recounted(session=two)
    for session in (two, one):
        gm_client.post(f"/admin/campaigns/gamesession/{session.pk}/delete/", {"post": "yes"})
        assert not Roll.objects.filter(session=session).exists()
        assert charted(as_gm) == recounted()


def test_pruned_rolls_stop_counting_and_their_tallies_go(small_blocks, settings, gm, as_gm):
    settings.HISTORY_LIMIT = 9
    for _ in range(6):
        roll_many(gm, 3)
        assert charted(as_gm) == recounted()
    assert not Tally.objects.filter(block=0).exists()


def test_a_roll_voided_during_a_count_is_not_kept_in_the_tally(small_blocks, monkeypatch, gm, as_gm):
    count = tallies._count

    def count_then_void(*block):
        counted = count(*block)
        amendments.amend(Roll.objects.get(number=1), void_reason="Cocked")
        return counted

    with monkeypatch.context() as patch:
        patch.setattr(tallies, "_count", count_then_void)
        roll_many(gm, BLOCK)
    assert charted(as_gm) == recounted()


def test_names_are_the_campaigns_own_and_keep_secrets(gm, player, other_gm):
    for who, secret in [("mira", False), ("Zed", True), ("Zed", False), ("Assassin", True), ("", False)]:
        gm.call("dice_roll", notation="d6", who=who, secret=secret)
    other_gm.call("dice_roll", notation="d6", who="Stranger")
    assert queries.people(callers.keys.get(gm.key)) == ["Assassin", "mira", "Zed"]
    assert queries.people(callers.keys.get(player.key)) == ["mira", "Zed"]


def test_a_flood_of_names_and_sizes_leaves_the_dice_that_are_really_thrown(gm, as_gm, small_blocks, monkeypatch):
    monkeypatch.setattr(tallies, "MAX_COUNTS", 8)
    for turn in range(3 * BLOCK):
        roll_many(gm, 1)
        gm.call("dice_roll", notation=f"d{100 + turn}+d{200 + turn}+d{300 + turn}+d{400 + turn}", who=f"P{turn}")
    charts = charted(as_gm)
    assert charts["Mira", "d6"] == recounted(who="Mira")["Mira", "d6"]
    assert sum(who != "Everyone together" for who, _ in charts) <= 8
    assert max(len(tally.counts) for tally in Tally.objects.all()) <= 8
