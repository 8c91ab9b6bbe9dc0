from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rolls.admin import RollAdmin
from rolls.models import Roll

LIST = "/admin/rolls/roll/"


def test_the_list_pages_through_the_log_without_counting_it(monkeypatch, gm, gm_client):
    monkeypatch.setattr(RollAdmin, "list_per_page", 2)
    for _ in range(5):
        gm.call("dice_roll", notation="d6")
    numbers, link = [], {"href": "?kind__exact=dice"}
    while link:
        with CaptureQueriesContext(connection) as queries:
            page = BeautifulSoup(gm_client.get(LIST + link["href"]).content, "html.parser")
        assert not any("COUNT(" in query["sql"] for query in queries)
        numbers += [cell.text for cell in page.select(".field-number")]
        link = page.select_one("[rel=next]")
    assert numbers == ["5", "4", "3", "2", "1"]
    assert gm_client.get(LIST, {"p": 10**30}).status_code == 302


def test_a_roll_moves_to_another_session_and_is_revealed(gm, gm_client):
    gm.call("dice_roll", notation="d6", secret=True)
    later = gm.call("update_session", start="<b>Later</b>")
    roll = Roll.objects.get()
    page = BeautifulSoup(gm_client.get(f"{LIST}{roll.pk}/change/").content, "html.parser")
    options = {option.text: option.has_attr("selected") for option in page.select("#id_session option")}
    assert options == {"<b>Later</b>": False, "Session 1": True}
    gm_client.post(f"{LIST}{roll.pk}/change/", {"session": later["id"], "secret": "on"})
    gm_client.post(LIST, {"action": "reveal", "_selected_action": roll.pk})
    assert Roll.objects.values_list("session", "secret").get() == (later["id"], False)


def test_deleting_a_campaign_loads_none_of_its_rolls(gm, gm_client, campaign, monkeypatch):
    gm.call("dice_roll", notation="d6")
    loaded = []
    monkeypatch.setattr(Roll, "from_db", lambda *row: loaded.append(row))
    gm_client.post(f"/admin/campaigns/campaign/{campaign.pk}/delete/", {"post": "yes"})
    assert not loaded
    assert not Roll.objects.exists()


def form_on(client, path):
    form = BeautifulSoup(client.get(path).content, "html.parser").select_one("#content form")
    fields = {field["name"]: field.get("value", "") for field in form.select("input:is([type=text], [type=hidden])")}
    fields |= {field["name"]: field.text.strip() for field in form.select("textarea")}
    return fields | {option.parent["name"]: option["value"] for option in form.select("option[selected]")}


def test_a_form_that_stood_open_stops_and_shows_both(gm, gm_client):
    gm.call("dice_roll", notation="d6")
    roll = Roll.objects.get()
    roll_path, session_path = f"{LIST}{roll.pk}/change/", f"/admin/campaigns/gamesession/{roll.session_id}/change/"
    roll_form, session_form = form_on(gm_client, roll_path), form_on(gm_client, session_path)
    gm.send("patch", "/v1/rolls/1", {"secret": True, "label": "Ambush"})
    gm.call("update_session", notes="The mayor lies")
    assert "Ambush" in gm_client.post(roll_path, roll_form | {"note": "Mine"}).text
    assert "The mayor lies" in gm_client.post(session_path, session_form | {"title": "The inn"}).text
    stored = Roll.objects.values_list("secret", "label", "note", "session__title", "session__notes").get()
    assert stored == (True, "Ambush", "", "Session 1", "The mayor lies")
