import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from diceproject.web.forms.lapses import MAX_HELD
from diceproject.web.models import HeldForm
from rolls.campaigns.models import GameSession
from tests.support.accounts import PASSWORD
from tests.support.tabs import Tab


def sign_in(page, name="gm"):
    return page.press("Sign in", username=name, password=PASSWORD)


def notes():
    return GameSession.objects.get().notes


@pytest.fixture
def tab(gm, gm_client):
    gm.call("update_session", notes="Old")
    tab = Tab(Client(enforce_csrf_checks=True))
    sign_in(tab.open("/admin/login/"))
    return tab


@pytest.fixture
def typed(tab):
    return tab.open("/c/main/session/").fill("Save the notes", notes="The keeper\r\nlies. <b>")


def test_text_survives_the_loss_of_every_cookie(tab, typed):
    tab.client.cookies.clear()
    resumed = sign_in(tab.send(typed))
    assert "The keeper lies. <b>" in resumed.text
    assert "Saved the notes" in resumed.press("Send it now").said
    assert (notes(), HeldForm.objects.count()) == ("The keeper\nlies. <b>", 1)


def test_a_form_survives_a_new_sign_in_from_another_tab(tab, typed):
    Session.objects.all().delete()
    sign_in(tab.open("/admin/login/"))
    tab.send(typed).press("Send it now")
    assert notes().startswith("The keeper")


def test_two_tabs_that_wait_at_the_sign_in_both_go_on(tab, typed):
    Session.objects.all().delete()
    waiting = tab.send(typed)
    sign_in(tab.open("/admin/login/"))
    sign_in(waiting).press("Send it now")
    assert notes().startswith("The keeper")


def test_a_held_form_still_stops_when_it_has_gone_stale(tab, typed, gm):
    Session.objects.all().delete()
    waiting = tab.send(typed)
    gm.call("update_session", notes="Newer")
    assert sign_in(waiting).press("Send it now").status == 409
    assert notes() == "Newer"


def test_another_account_neither_sees_nor_sends_a_held_form(tab, typed, owner_client):
    Session.objects.all().delete()
    page = sign_in(tab.send(typed), "owner")
    assert "another account" in page.text
    assert "keeper" not in page.response.text
    assert notes() == "Old"


def test_a_form_from_another_site_is_refused_and_not_held(tab, typed):
    data = {name: value for name, value in typed.data.items() if name != "csrfmiddlewaretoken"}
    assert tab.client.post(typed.url, data, headers={"Origin": "https://other.example"}).status_code == 403
    assert tab.client.post(typed.url, data | {"_sender": "1:guessed"}).status_code == 403
    assert not HeldForm.objects.exists()


def test_a_form_that_names_no_sender_ends_on_a_page_that_says_nothing_was_done(gm, gm_client):
    page = Tab(Client()).open(Client().post("/c/main/connect/keys/1/revoke/").url)
    assert "nothing has been done" in sign_in(page).text


def test_held_forms_are_bounded(tab, typed):
    Session.objects.all().delete()
    for _ in range(MAX_HELD + 1):
        tab.client.post(typed.url, typed.data)
    assert HeldForm.objects.count() == MAX_HELD
