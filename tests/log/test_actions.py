import pytest
from django.test import Client

from rolls.campaigns.models import GameSession, ShareLink
from rolls.models import Roll
from tests.support.tabs import Tab

LOG = "/c/main/"
JSON = {"Accept": "application/json"}


def test_a_player_rolls_draws_and_enters_dice_and_the_assistant_sees_it(gm, players_link):
    phone = Client(enforce_csrf_checks=True)
    for action, fields in [
        ("roll/", {"notation": "2d6", "seed": "mine"}),
        ("draw/", {"table": "npc_full"}),
        ("enter/", {"notation": "1d20", "total": "17"}),
    ]:
        assert phone.post(players_link + action, {"who": "Mira", **fields}).url == players_link
    stored = Roll.objects.order_by("number").values_list("kind", "who", "via", "seed_chosen")
    assert list(stored) == [(kind, "Mira", "Players' link", False) for kind in ("dice", "draw", "manual")]
    assert [entry["number"] for entry in gm.call("roll_history")["rolls"]] == [3, 2, 1]
    assert "Entered by hand" in phone.get(f"{players_link}rolls/3/").text


def test_a_refused_roll_gives_its_cause_and_logs_nothing(client, players_link):
    response = client.post(f"{players_link}enter/", {"notation": "1d20", "total": "21"}, headers=JSON)
    assert (response.status_code, response.json()["message"]) == (400, "1d20 cannot make 21.")
    assert not Roll.objects.exists()


def test_a_spent_deck_tells_a_gm_in_the_tray_which_button_to_press(gm, gm_client):
    gm.call("roll_table", table="playing_cards", count=54)
    refusal = gm_client.post("/c/main/draw/", {"table": "playing_cards"}, headers=JSON).json()
    assert refusal["hint"] == "To start again, open it under Tables and press Reshuffle."


def test_rolls_from_a_link_are_rate_limited(client, players_link, settings):
    settings.RATE_LIMIT = 2
    answers = [client.post(f"{players_link}roll/", {"notation": "1d6"}, headers=JSON) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]


@pytest.mark.parametrize("action", ["roll/", "reveal/", "rolls/1/amend/", "session/", "session/start/", "share/"])
def test_a_link_has_none_of_the_gms_powers(gm_client, players_link, roll, action):
    roll(secret=True)
    fields = {"notation": "1d6", "secret": "true", "number": 1, "void_reason": "No", "role": "watcher"}
    assert gm_client.post(players_link + action, fields).status_code == 403


def test_a_link_cannot_revoke_and_a_watch_link_cannot_roll(client, watch_link):
    assert client.post(f"{watch_link}share/{ShareLink.objects.get().pk}/revoke/").status_code == 403
    assert client.post(f"{watch_link}roll/", {"notation": "1d6"}).status_code == 403
    assert client.get(f"{watch_link}reading/?notation=1d6").status_code == 403


def test_a_signed_in_gms_forms_need_the_csrf_token(gm_client):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(gm_client.user)
    assert browser.post(f"{LOG}roll/", {"notation": "1d6"}).status_code == 403


def test_voiding_needs_a_reason_and_notes_stay_with_the_gm(gm_client, client, watch_link, roll):
    roll(label="Axe")
    assert gm_client.post(f"{LOG}rolls/1/amend/", {"void_reason": " "}).status_code == 400
    gm_client.post(f"{LOG}rolls/1/amend/", {"void_reason": "Wrong die"})
    gm_client.post(f"{LOG}rolls/1/amend/", {"label": "Sword", "note": "Cursed blade"})
    shown = client.get(watch_link).text
    assert "Voided: <bdi>Wrong die" in shown
    assert "Sword" in shown
    assert "Cursed blade" not in shown
    assert "Cursed blade" in gm_client.get(LOG).text


def test_notes_that_changed_while_the_gm_typed_are_not_overwritten(gm, gm_client):
    gm_client.post(f"{LOG}session/start/", {"title": "The Gate"})
    opened = Tab(gm_client).open(f"{LOG}session/")
    gm.call("update_session", notes="The keeper lies.")
    clash = opened.press("Save the notes", notes="Buy rope.")
    assert clash.status == 409
    assert "Buy rope." in clash.text
    assert GameSession.objects.get().notes == "The keeper lies."
    clash.press("Save my changes", notes="Both,\r\nnow.")
    assert GameSession.objects.values_list("title", "notes").get() == ("The Gate", "Both,\nnow.")


def test_a_link_is_made_once_and_a_revoked_one_never_returns(gm_client, outsider_client):
    for _ in range(2):
        page = gm_client.post(f"{LOG}share/", {"role": "player"}, follow=True).text
    link = ShareLink.objects.get()
    assert f"/l/{link.token}/" in page
    assert 'src="data:image/svg+xml' in page
    outsider_client.post(f"/c/other/share/{link.pk}/revoke/")
    assert ShareLink.objects.active().exists()
    gm_client.post(f"{LOG}share/{link.pk}/revoke/")
    gm_client.post(f"{LOG}share/", {"role": "player"})
    assert ShareLink.objects.active().get().token != link.token


def test_a_void_is_undone_in_the_open_and_only_by_a_signed_in_gm(gm, gm_client, player, roll):
    roll()
    gm_client.post(f"{LOG}rolls/1/amend/", {"void_reason": "Cocked"})
    assert gm.send("patch", "/v1/rolls/1", {"void_reason": ""}).status_code == 403
    gm_client.post(f"{LOG}rolls/1/undo-void/")
    entry = player.get("/v1/rolls/1").json()
    assert ("void_reason" in entry, entry["void_undone"]) == (False, True)


def test_players_are_told_that_a_roll_was_hidden_after_they_could_see_it(gm_client, player, client, watch_link, roll):
    roll(label="Ambush")
    roll(secret=True)
    for number in (1, 2):
        gm_client.post(f"{LOG}rolls/{number}/hide/")
    assert [entry.get("hidden_again") for entry in player.get("/v1/rolls").json()["results"]] == [None, True]
    page = client.get(f"{watch_link}rolls/1/").text
    assert "until the GM hid it" in page
    assert "Ambush" not in page


@pytest.mark.parametrize("action", ["nudge", "edit"])
def test_a_form_for_a_removed_tracker_is_refused_in_a_persons_words(gm, gm_client, action):
    gm.call("track", changes=[{"name": "Orc", "set": 9}])
    gm.call("track", changes=[{"name": "Orc", "remove": True}])
    form = {"name": "Orc", "nudge": "-", "set": "5"}
    response = gm_client.post(f"/c/main/trackers/{action}/", form, headers={"Accept": "application/json"})
    assert (response.status_code, response.json()["hint"]) == (404, "It may have been removed meanwhile.")
