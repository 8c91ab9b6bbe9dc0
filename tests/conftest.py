import os
import socket
import threading
from functools import partial
from unittest import mock

import httpx2
import pytest
import uvicorn
from django.conf import settings as django_settings
from django.db import connection, transaction
from playwright.sync_api import expect, sync_playwright

from diceproject.backup import schema
from diceproject.install import add_first_data, setting_up
from rolls.campaigns import callers, ratelimit, services
from rolls.campaigns.models import MAIN, Campaign, Key
from rolls.core import interpreter
from tests.support.accounts import signed_in
from tests.support.clients import Rest, mcp_client
from tests.support.install import Install, on_the_tests_database
from tests.support.needs import find_program
from tests.support.postgres import Postgres
from tests.support.stored import delete_all_but_the_built_in_data
from tests.support.streams import open_stream

expect.set_options(timeout=15_000)  # the usual five seconds are too few on a busy machine

SLOW_FIXTURES = {"browser", "new_install", "postgres", "seeded", "site", "world"}


def pytest_configure():
    """Collects garbage as seldom as the server does, which saves much time in a process of this size."""
    interpreter.keep_collections_short()


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests spend their time waiting for a lock, a poll or a page."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Runs the slow modules first, so that at the end no worker is left with one while the others stand idle."""
    slow = {item.path for item in items if SLOW_FIXTURES.intersection(item.fixturenames)}
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(scope="session")
def postgres():
    with Postgres(waits_for_disk=False) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_setup(request, django_db_blocker):
    """A file or a PostgreSQL of this worker's own, with its tables made as a first start makes them."""
    if django_settings.ON_POSTGRES:
        connection.settings_dict["PORT"] = request.getfixturevalue("postgres").port
    django_db_blocker.unblock()  # for good: the server's threads outlive any one test
    with setting_up():
        schema.create()
        add_first_data()


@pytest.fixture
def db(django_db_setup):
    """A fresh install. Tests really commit, since rolls are written by another thread."""
    with transaction.atomic():
        delete_all_but_the_built_in_data()
        services.ensure_first_campaigns()
    callers.keys.forget()
    callers.guests.forget()
    ratelimit.forget()  # every test calls from one address


@pytest.fixture
def campaign(db):
    return Campaign.objects.get(slug=MAIN)


@pytest.fixture
def other_campaign(db):
    return services.create_campaign("other")


@pytest.fixture
def gm(campaign):
    return Rest(services.issue_key(Key(campaign=campaign, name="Assistant")))


@pytest.fixture
def player(campaign):
    return Rest(services.issue_key(Key(campaign=campaign, name="Player", role="player")))


@pytest.fixture
def other_gm(other_campaign):
    return Rest(services.issue_key(Key(campaign=other_campaign, name="Other assistant")))


@pytest.fixture
def guest(db):
    return Rest()


@pytest.fixture
def players_link(campaign):
    return f"/l/{campaign.links.create(role='player').token}/"


@pytest.fixture
def watch_link(campaign):
    return f"/l/{campaign.links.create(role='watcher').token}/"


@pytest.fixture
def owner_client(db):
    return signed_in("owner", is_superuser=True)


@pytest.fixture
def gm_client(campaign):
    return signed_in("gm", campaign)


@pytest.fixture
def outsider_client(other_campaign):
    """Another campaign's GM."""
    return signed_in("outsider", other_campaign)


@pytest.fixture(scope="session")
def running_gateway(django_db_setup):
    from diceproject.server.gateway import Gateway

    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(Gateway(), log_config=None, ws="none", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    # The pruning thread would delete rows under whichever test happened to be running. Tests call `prune` themselves.
    with mock.patch("diceproject.housekeeping.start"):
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = True
    thread.join()


@pytest.fixture
def live_url(db, running_gateway, settings):
    """The real ASGI application on a port, in this process and on the tests' database."""
    settings.BASE_URL = running_gateway
    return running_gateway


@pytest.fixture
def http(live_url):
    with httpx2.Client(base_url=live_url, verify=False, timeout=30) as client:
        yield client


@pytest.fixture
def mcp(live_url, gm):
    with mcp_client(f"{live_url}/mcp/{gm.key}") as client:
        yield client


@pytest.fixture
def listen(live_url):
    return partial(open_stream, live_url)


@pytest.fixture(scope="session")
def new_install(request, tmp_path_factory):
    def make():
        database_url = request.getfixturevalue("postgres").new_database() if django_settings.ON_POSTGRES else ""
        return Install(tmp_path_factory.mktemp("install"), database_url)

    return make


@pytest.fixture
def install(new_install):
    return new_install()


@pytest.fixture
def install_on_this_database(db, tmp_path):
    """Real processes that share the tests' own database."""
    return on_the_tests_database(tmp_path)


@pytest.fixture(scope="module")
def browser():
    # The headless shell opens a page in a fifth of the time, since it builds no window around it.
    path = find_program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop on this thread
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own, signed in as a test client is. Script errors fail the test."""
    contexts, errors = [], []

    def open_page(client=None, **options):
        contexts.append(context := browser.new_context(**options))
        if client:
            cookie = client.cookies[django_settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": "http://127.0.0.1"}])
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def visit(new_page, live_url):
    """Opens a live page, and waits until it is connected."""

    def open_log(path, client=None, **options):
        page = new_page(client, **options)
        page.goto(live_url + path)
        expect(page.locator("#connection")).to_have_text("Live")
        return page

    return open_log
