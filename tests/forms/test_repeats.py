import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import OperationalError
from django.test import Client
from django.utils import timezone

from diceproject.web.forms import once
from diceproject.web.models import Submission
from rolls import database
from rolls.campaigns import ratelimit, services
from rolls.campaigns.models import Key
from rolls.log import backlog, commits, writer
from rolls.models import Roll
from tests.support.stored import Stored
from tests.support.tabs import Tab

CONNECT = "/c/main/connect/"


def key_on(page):
    return re.search(r"rb_[\w-]{20,}", page.text)[0]


@pytest.fixture
def tab(gm_client):
    return Tab(gm_client)


@pytest.fixture
def make_key(tab):
    return tab.open(CONNECT).fill("Make a key", name="Claude")


@pytest.fixture
def slow_key(monkeypatch):
    """Holds up the making of a key until `may_finish` is set."""
    started, may_finish, issue_key = threading.Event(), threading.Event(), services.issue_key

    def slowly(*args, **kwargs):
        started.set()
        may_finish.wait(10)
        return issue_key(*args, **kwargs)

    monkeypatch.setattr(services, "issue_key", slowly)
    return started, may_finish


def test_a_repeat_that_arrives_during_the_first_request_waits_for_its_answer(tab, make_key, slow_key, monkeypatch):
    started, may_finish = slow_key
    with ThreadPoolExecutor() as threads:
        first = threads.submit(tab.send, make_key)
        started.wait(10)
        with monkeypatch.context() as patch:
            patch.setattr(once, "WAIT_SECONDS", 0.1)
            assert "still working" in tab.send(make_key).text
        threading.Timer(0.2, may_finish.set).start()
        assert key_on(tab.send(make_key)) == key_on(first.result())
    assert Key.objects.count() == 1


def test_the_same_copy_with_other_values_is_another_action(tab):
    page = tab.open(CONNECT)
    assert key_on(page.press("Make a key", name="One")) != key_on(page.press("Make a key", name="Two"))


def test_each_answer_brings_a_form_that_acts_anew(tab, make_key):
    for page in (tab.send(make_key), tab.send(make_key)):
        page.press("Make a key", name="Claude")
    assert Key.objects.count() == 3


def test_secrets_that_are_shown_once_are_not_stored_readably(owner_client):
    tab, stored = Tab(owner_client), Stored()
    sent = tab.open(CONNECT).fill("Make a key", name="Claude")
    key = key_on(tab.send(sent))
    invitation = re.search(r"/welcome/([\w-]+)", tab.open("/admin/campaigns/invitation/add/").press("_save").said)[1]
    everything = str([*Submission.objects.values(), *stored.undo()])
    assert Submission.objects.count() == 2
    for secret in (key, invitation, sent.data["_once"][0]):
        assert secret not in everything


def test_the_next_person_at_the_browser_cannot_reload_a_key(tab, make_key):
    tab.send(make_key).press("Sign out")
    page = tab.send(make_key)
    assert (page.status, "already sent" in page.text, "rb_" in page.text) == (409, True, False)


def test_a_late_reload_neither_acts_nor_shows_the_key(tab, make_key):
    tab.send(make_key)
    Submission.objects.update(created_at=timezone.now() - timedelta(days=2))
    call_command("prune", only="submissions")
    assert "already sent" in tab.send(make_key).text
    assert Key.objects.count() == 1
    Submission.objects.update(created_at=timezone.now() - timedelta(days=31))
    call_command("prune", only="submissions")
    assert not Submission.objects.exists()


def test_a_form_whose_worker_died_is_not_run_again(tab, make_key):
    tab.send(make_key)
    Submission.objects.update(is_finished=False, answer="", created_at=timezone.now() - timedelta(hours=1))
    assert "was interrupted" in tab.send(make_key).text
    assert Key.objects.count() == 1


def test_a_roll_whose_commit_lost_its_answer_is_not_made_again(tab, monkeypatch):
    def commit_and_lose_the_answer(jobs):
        commit(jobs)
        raise database.outage_refusal(OperationalError("server closed the connection"), commits.MAY_BE_STORED)

    sent, commit = tab.open("/c/main/").fill("Roll", notation="1d20"), writer.commit
    with monkeypatch.context() as patch:
        patch.setattr(writer, "commit", commit_and_lose_the_answer)
        assert tab.send(sent).status == 503
    again = tab.send(sent)
    assert (again.status, "See whether it was done" in again.text, Roll.objects.count()) == (409, True, 1)


def test_a_roll_that_a_busy_server_turned_away_may_be_sent_again(tab, monkeypatch):
    sent = tab.open("/c/main/").fill("Roll", notation="1d20")
    with monkeypatch.context() as patch:
        patch.setattr(backlog, "MAX_WAITING", 0)
        assert tab.send(sent).status == 503
    assert (tab.send(sent).status, Roll.objects.count()) == (200, 1)


def test_a_refused_form_shows_what_was_typed_and_may_be_sent_again(tab, gm):
    sent = tab.open("/c/main/").fill("Roll", notation="@axe", label="At the ogre")
    refused = tab.send(sent)
    assert (refused.status >= 400, "At the ogre" in refused.text) == (True, True)
    gm.call("save_roll", name="axe", notation="1d12")
    assert tab.send(sent).status == 200
    assert len(gm.call("roll_history")["rolls"]) == 1


def test_a_share_link_sets_no_cookie_and_names_no_account(gm_client, campaign):
    link = campaign.links.create(role="player")
    page = Tab(gm_client).open(f"/l/{link.token}/")
    sent = page.fill("Roll", notation="1d6")
    assert not page.response.cookies
    assert "_once" in sent.data
    assert not {"_sender", "csrfmiddlewaretoken"} & set(sent.data)


def test_an_address_whose_forms_keep_being_refused_stops_costing_writes(db, monkeypatch):
    monkeypatch.setattr(ratelimit, "MAX_REFUSED_FORMS", 2)
    client = Client(REMOTE_ADDR="192.0.2.7")
    assert [client.post("/l/gone/roll/", {"_once": "a"}).status_code for _ in range(3)] == [404, 404, 429]
    assert not Submission.objects.exists()
