"""A saved roll is the GM's until it is marked for players, and no change breaks one that uses it."""

import pytest
from django.db import connection

from rolls.models import SavedRoll
from rolls.services import saved

ADMIN = "/admin/rolls/savedroll/"


def stored():
    return dict(SavedRoll.objects.values_list("name", "notation"))


def test_players_learn_nothing_of_a_gms_saved_roll(gm, gm_client, player, client, players_link, watch_link):
    gm.call("save_roll", name="ambush", notation="Red tarrasque: 26d6")
    gm.call("save_roll", name="axe", notation="1d12", players_may_use=True)
    shown = [
        client.get(players_link).text,
        client.get(f"{players_link}reading/?notation=@ambus").text,
        client.get(f"{watch_link}odds/?roll=@ambus").text,
        str(player.call("roll_history")),
        str(player.call("dice_validate", notation="@ambus")),
        player.refusal("dice_roll", notation="@ambus"),
    ]
    for text in shown:
        assert ("@axe" in text or "'axe'" in text, "ambush" in text, "tarrasque" in text) == (True, False, False)
    for tool in ("dice_roll", "dice_odds"):
        assert "no saved roll" in player.refusal(tool, notation="@ambush")
    assert "@ambush" in gm_client.get("/c/main/").text


def test_an_open_roll_does_not_give_away_a_gms_name_for_it(gm, player, client, watch_link, roll):
    gm.call("save_roll", name="traitor", notation="1d20+7")
    roll("@traitor")
    assert "traitor" not in client.get(watch_link).text + client.get(f"{watch_link}export/").getvalue().decode()
    assert player.call("roll_history", query="traitor")["rolls"] == []
    assert gm.call("roll_history", query="traitor")["rolls"][0]["summary"].startswith("@traitor")


def test_saving_again_keeps_the_mark_unless_one_is_given(gm):
    marks = [{}, {"players_may_use": True}, {}, {"players_may_use": False}]
    answers = [gm.call("save_roll", name="axe", notation="1d12", **mark) for mark in marks]
    assert [answer["players_may_use"] for answer in answers] == [False, True, True, False]


def test_a_save_is_checked_outside_the_lock_and_again_if_another_overtakes_it(gm, monkeypatch):
    gm.call("save_roll", name="axe", notation="1d12", players_may_use=True)
    check = saved._check

    def overtaken(roll, rolls):
        assert not connection.in_atomic_block
        checked = check(roll, rolls)
        SavedRoll.objects.update(players_may_use=False)
        return checked

    monkeypatch.setattr(saved, "_check", overtaken)
    assert "would show them @axe" in gm.refusal("save_roll", name="rage", notation="@axe+2", players_may_use=True)
    assert stored() == {"axe": "1d12"}


def test_a_players_roll_cannot_rest_on_a_gms(gm):
    gm.call("save_roll", name="bonus", notation="1d4")
    assert "show them @bonus" in gm.refusal("save_roll", name="hit", notation="1d20+@bonus", players_may_use=True)
    gm.call("save_roll", name="bonus", notation="1d4", players_may_use=True)
    gm.call("save_roll", name="hit", notation="1d20+@bonus", players_may_use=True)
    assert "@hit uses @bonus" in gm.refusal("save_roll", name="bonus", notation="1d4", players_may_use=False)


@pytest.fixture
def axe(gm):
    for name, notation in {"axe": "1d12", "axe2": "1d4", "rage": "@AXE+@axe2+2", "both": "@rage; @axe"}.items():
        gm.call("save_roll", name=name, notation=notation)
    return SavedRoll.objects.get(name="axe").pk


def test_references_follow_a_rename(gm_client, axe, roll):
    gm_client.post(f"{ADMIN}{axe}/change/", {"name": "maul", "notation": "2d6"})
    assert stored() == {"maul": "2d6", "axe2": "1d4", "rage": "@maul+@axe2+2", "both": "@rage; @maul"}
    assert roll("@rage")["notation"] == "(2d6)+(1d4)+2"


def test_a_change_that_would_break_another_roll_is_refused(gm, axe):
    assert "uses @axe, and would stop working" in gm.refusal("save_roll", name="axe", notation="1d12; 1d6")
    assert stored()["axe"] == "1d12"


def test_a_roll_in_use_is_deleted_only_with_those_that_use_it(gm_client, axe):
    assert "@rage uses it" in gm_client.post(f"{ADMIN}{axe}/delete/", {"post": "yes"}).text
    delete = {"action": "delete_selected", "post": "yes"}
    assert "@both uses it" in gm_client.post(ADMIN, delete | {"_selected_action": axe}).text
    assert len(stored()) == 4
    together = list(SavedRoll.objects.exclude(name="axe2").values_list("pk", flat=True))
    gm_client.post(ADMIN, delete | {"_selected_action": together})
    assert list(stored()) == ["axe2"]
