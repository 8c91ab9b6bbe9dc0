"""Every form is sent twice, from an older tab, and after the sign-in has lapsed."""

from collections import defaultdict
from copy import deepcopy
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import resolve

from tables.models import Pool
from tests.access import callers as c
from tests.access import rules, world
from tests.access.callers import fill_in, names_for
from tests.forms.rows import NOT_FORMS, ROWS
from tests.support.accounts import NEW_PASSWORD, PASSWORD
from tests.support.clients import Rest
from tests.support.stored import Stored
from tests.support.tabs import Tab

SIGNING_IN = {"auth_user", "django_session", "rollbook_held_form"}


class Site:
    def __init__(self, live_url):
        self.world = world.build(live_url)
        Rest(self.world.ours.keys["gm"]).call("roll_table", table="weather", session_id="game")
        self.names = self.world.names | {"named_pool": Pool.objects.get(name="game").pk}
        self.stored = Stored()

    def tab(self, is_signed_in=True):
        client = Client(enforce_csrf_checks=True)
        if is_signed_in:
            client.cookies[settings.SESSION_COOKIE_NAME] = self.world.cookies["owner"]
        return Tab(client)

    def reach(self, row):
        """The page that has the row's form."""
        page = self.tab(row.is_signed_in).open(row.page.format_map(self.names))
        for step in row.before:
            page = page.tab.send(self.fill(page, step))
        return page

    def fill(self, page, row, **others):
        typed = {name: value.format_map(self.names) for name, value in (row.typed | others).items()}
        return page.fill(row.button.format_map(self.names), **typed)

    def faults(self, check, rows):
        found = []
        for row in rows:
            try:
                check(row, self.reach(row))
            except AssertionError as error:
                found.append(f"{row}: {error}")
            self.stored.undo()
        return "\n".join(found)


@pytest.fixture
def site(live_url):
    return Site(live_url)


def leaves_the_site(page):
    return page.status == 302


def overwritten_fields(row, changed_rows):
    """The typed fields that replaced something in a stored row. Such a row is among the changed ones twice."""
    versions = defaultdict(list)
    for table, columns in changed_rows:
        versions[table, next(iter(columns.values()))].append(columns)
    edited = [
        (column, str(value))
        for one, other in (pair for pair in versions.values() if len(pair) == 2)
        for column, value in one.items() ^ other.items()
    ]
    columns = {column for column, _ in edited}
    texts = {value for _, value in edited if not value.isdecimal()}  # a counter may reach a typed number by chance
    return {name for name, typed in row.typed.items() if name in columns or typed in texts}


def test_a_form_that_is_sent_again_acts_once_and_ends_on_the_same_page(site):
    def check(row, page):
        sent, cookies, before = site.fill(page, row), deepcopy(page.tab.client.cookies), Stored()
        first = page.tab.send(sent)
        assert first.status == 200 or leaves_the_site(first), f"ended on a {first.status}: {first.text[:200]}"
        assert bool(before.changes()) == row.writes, f"changed {before.changes()}: {first.text[:300]}"
        assert first.said or not row.writes or row.lands_on_result, "does not say what happened"
        after = Stored()
        reloaded = page.tab.send(sent)
        page.tab.client.cookies = cookies  # a double click drops the first answer, with its cookies
        for again in (reloaded, page.tab.send(sent)):
            assert (again.status, again.url, again.said) == (first.status, first.url, first.said)
        assert not after.changes(), "acted twice"
        overwritten = overwritten_fields(row, before.undo())
        assert row.theirs or not overwritten, f"overwrites {overwritten}, so its row needs `against`"

    assert not (faults := site.faults(check, ROWS)), faults


def test_a_form_in_an_older_tab_overwrites_nothing_unseen_and_ends_on_a_page(site):
    def check(row, page):
        theirs, other = site.fill(page, row, **row.theirs or {}), site.tab()
        other.client.cookies = deepcopy(page.tab.client.cookies)
        assert other.post(theirs._replace(data=theirs.data | {"_once": "another tab"})).status_code < 400
        after = Stored()
        stopped = page.tab.send(site.fill(page, row))
        assert leaves_the_site(stopped) or (stopped.status < 500 and stopped.html.h1) or not row.writes, stopped.status
        if row.theirs:
            assert not after.changes(), "overwrote the other change"
            for name, value in row.theirs.items():
                assert value in stopped.text, "does not show theirs"
                assert row.typed[name] in stopped.text, "does not show mine"
            stopped.press("Save my changes" if stopped.status == 409 else "Save mine over theirs")
            assert after.changes(), "could not be saved once both were seen"

    assert not (faults := site.faults(check, ROWS)), faults


def test_a_form_whose_sign_in_has_lapsed_is_carried_out_after_the_next(site):
    def check(row, page):
        Session.objects.all().delete()
        before = Stored()
        sign_in = page.tab.send(site.fill(page, row))
        assert before.changes() <= SIGNING_IN, "acted while signed out"
        resumed = sign_in.press("Sign in", username="owner", password=PASSWORD)
        assert "nothing has been done yet" in resumed.text, f"was dropped: {resumed.status}"
        if any("password" in name for name in row.typed):
            assert NEW_PASSWORD not in str([fields for _, fields in before.undo()]), "stored a password"
            return
        before = Stored()
        done = resumed.press("Send it now")
        assert done.status == 200 or leaves_the_site(done), f"ended on a {done.status}"
        assert bool(before.changes()) == row.writes, "was not carried out"

    rows = [row for row in ROWS if row.is_signed_in and row.button != "Sign out"]
    assert not (faults := site.faults(check, rows)), faults


def identity(url, action=None):
    return resolve(urlsplit(url).path).route, action


def forms_on(page):
    for button, form in page.buttons():
        actions = [option["value"] for option in form.select("select[name=action] option") if option["value"]]
        if button.get("name") == "action":
            actions = [button["value"]]
        elif chosen := form.select_one("input[name=action]"):
            actions = [chosen["value"]]
        yield from (identity(page.target(button, form), action) for action in actions or [None])


def test_every_form_has_a_row(site):
    """Every route has an access rule, so the rules lead to every page and to every POST that writes."""
    found, covered, paths = set(), set(), set()
    for rule in rules.LOG + rules.PAGES + rules.ADMIN:
        for who in {c.OWNER, c.PLAYER_LINK if rule in rules.LOG else c.OWNER} & set(rule.who):
            path, data = fill_in(rule, names_for(who, site.world))
            if rule.method == "GET":
                paths.add(path)
            elif rule.writes:
                found.add(identity(path, data.get("action")))
    for path in paths:
        found.update(forms_on(site.tab().open(path)))
    pages = {}  # many rows share a page, and no form on it is sent here
    for row in ROWS:
        way = (row.page, row.is_signed_in, str(row.before))
        page = pages[way] = pages.get(way) or site.reach(row)
        sent, (_, form) = site.fill(page, row), page.find(row.button.format_map(site.names))
        action = sent.data.get("action")
        covered.add(identity(sent.url, action[0] if isinstance(action, list) else action))
        shows_stored_text = any(box.text.strip() for box in form.select("textarea")) or form.select("[name=_shown]")
        assert row.theirs or not shows_stored_text, f"{row} edits something, so its row needs `against`"
        site.stored.undo()
    assert {form for form in found - covered if form[0] not in NOT_FORMS} == set()
