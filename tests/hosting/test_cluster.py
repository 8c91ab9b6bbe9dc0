"""Two instances with their own data folders, one of them with two workers, on one PostgreSQL behind nginx."""

import re
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from types import SimpleNamespace

import httpx2
import psycopg
import pytest

from rolls.campaigns import logins
from tests.hosting.nginx import tls_proxy
from tests.oauth import apps
from tests.support.accounts import NEW_PASSWORD, PASSWORD
from tests.support.clients import tool_call
from tests.support.install import COMMAND, Install
from tests.support.needs import free_port
from tests.support.postgres import Postgres
from tests.support.waiting import wait_for

RATE_LIMIT = 150


class Site:
    def __init__(self, url, certificate, postgres, database_url):
        self.url, self.postgres, self.database_url = url, postgres, database_url
        self._tls = ssl.create_default_context(cafile=certificate)
        self.http, self.owner = self.client(), self.client()

    def client(self):
        return httpx2.Client(base_url=self.url, verify=self._tls, timeout=30)

    def submit(self, browser, path, **form):
        browser.get(path)
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        return browser.post(path, data=form, headers={"Origin": self.url})

    def new_key(self):
        page = self.submit(self.owner, "/c/main/connect/", name="Assistant", role="gm")
        return re.search(rf"{self.url}/mcp/(rb_\w+)", page.text)[1]

    def call(self, key, tool, url="", token=None, **arguments):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.post(f"{url}/mcp/{key}", json=tool_call(tool, arguments), headers=headers)

    def stored_seeds(self):
        with psycopg.connect(self.database_url) as connection:
            seeds = dict(connection.execute("SELECT number, seed FROM rollbook_roll ORDER BY number"))
        assert list(seeds) == list(range(1, len(seeds) + 1))
        return seeds


def result(response):
    return response.json()["result"]["structuredContent"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    port, ports = free_port(), [free_port(), free_port()]
    env = {"ROLLBOOK_PUBLIC_URL": f"https://127.0.0.1:{port}", "ROLLBOOK_RATE_LIMIT": str(RATE_LIMIT)}
    with ExitStack() as stack:
        certificate = stack.enter_context(tls_proxy(tmp_path_factory.mktemp("nginx"), port, ports))
        postgres = stack.enter_context(Postgres(waits_for_disk=False))
        site = Site(env["ROLLBOOK_PUBLIC_URL"], certificate, postgres, postgres.new_database())
        site.instances = []
        for workers, proxies, own_port in [("2", "", ports[0]), ("1", "192.0.2.0/24", ports[1])]:
            env["ROLLBOOK_TRUSTED_PROXIES"] = proxies
            install = Install(tmp_path_factory.mktemp("instance"), site.database_url)
            served = stack.enter_context(install.serve("--workers", workers, port=own_port, **env))
            site.instances.append(SimpleNamespace(install=install, served=served))
        link = re.search(r"/welcome/\S+", served.output)[0]
        site.welcome = site.submit(site.owner, link, username="owner", password1=PASSWORD, password2=PASSWORD)
        yield site


def test_a_sign_in_holds_on_every_instance(site):
    assert re.search(r"rollbook_session=[^,]+,[^,]+Secure", site.welcome.headers["Set-Cookie"])
    pages = [site.owner.get("/admin/") for _ in range(4)]
    assert {page.status_code for page in pages} == {200}
    assert len({page.headers["X-Instance"] for page in pages}) == 2
    assert pages[0].headers["Strict-Transport-Security"] == "max-age=31536000"


def test_guests_are_off(site):
    assert site.call("", "dice_roll", notation="d6").status_code == 401


def test_a_no_repeat_session_never_repeats(site):
    key, text = site.new_key(), "\n".join(f"Omen number {number}" for number in range(40))
    result(site.call(key, "save_table", id="omens", text=text))
    with ThreadPoolExecutor(8) as callers:
        draws = list(callers.map(lambda _: site.call(key, "roll_table", table="omens", session_id="one"), range(40)))
    assert sorted(result(draw)["entries"][0]["index"] for draw in draws) == list(range(40))
    assert len({draw.headers["X-Instance"] for draw in draws}) == 2
    assert {result(draw)["number"] for draw in draws} <= set(site.stored_seeds())


def test_processes_that_race_lose_no_change_and_take_each_answer_once(site):
    key, names = site.new_key(), [f"Player {number}" for number in range(10)]
    first = result(site.call(key, "dice_roll", notation="1d20"))["number"]
    site.call(key, "track", changes=[{"name": "Doom", "set": 0}])
    request = result(site.call(key, "request_roll", who=names, notation="1d20"))["request"]

    def play(who):
        site.call(key, "track", changes=[{"name": "Doom", "add": 1}])
        rerolled = result(site.call(key, "reroll", number=first))
        answered = site.call(key, "answer_request", request=request, who=who).json()["result"]
        return rerolled, who if not answered.get("isError") else None

    with ThreadPoolExecutor(8) as pool:
        rerolls, answerers = zip(*pool.map(play, sorted(names * 3)), strict=True)
    assert list(filter(None, answerers)) == names
    assert result(site.call(key, "track"))["trackers"] == [{"name": "Doom", "value": 30}]
    earliest, *later = sorted(rerolls, key=lambda reroll: reroll["number"])
    assert {reroll["already_followed_by"] for reroll in later} == {earliest["number"]}
    assert len(site.stored_seeds()) == first + 1 + 30 + 30 + 10


def test_the_live_log_shows_a_roll_made_on_the_other_instance(site):
    key = site.new_key()
    with site.owner.stream("GET", f"/live/c/main/?after={len(site.stored_seeds())}.0") as stream:
        [other] = [each.served.url for each in site.instances if stream.headers["X-Instance"] not in each.served.url]
        number = result(site.call(key, "dice_roll", other, notation="d20", label="Seen from afar"))["number"]
        assert number in site.stored_seeds()
        assert any("Seen from afar" in line for line in islice(stream.iter_lines(), 2000))


def test_three_processes_share_one_rate_limit(site):
    key, served = site.new_key(), 0
    while (answer := site.call(key, "dice_validate", notation="d6")).status_code == 200:
        served += 1
        assert served < 1.5 * RATE_LIMIT
    assert (answer.status_code, "Retry-After" in answer.headers) == (429, True)
    assert served >= RATE_LIMIT


def test_a_restart_of_postgresql_loses_no_answered_roll(site):
    receipts, failures, done = [], [], threading.Event()

    def roll(key):
        while not done.wait(0.2):
            answer = site.call(key, "dice_roll", notation="d20", secret=True, label="the butler did it")
            if "structuredContent" in answer.text:
                receipts.append((answer.headers["X-Instance"], result(answer)))
            else:
                failures.append(answer.text)

    with ThreadPoolExecutor(6) as callers:
        loads = [callers.submit(roll, key) for key in [site.new_key() for _ in range(6)]]
        try:
            wait_for(lambda: len(receipts) > 10)
            site.postgres.stop()
            try:
                wait_for(lambda: len(failures) > 10)
                assert site.http.get("/healthz").status_code == 503
            finally:
                site.postgres.start()
            before = len(receipts)
            wait_for(lambda: len({instance for instance, _ in receipts[before:]}) == 2)
        finally:
            done.set()
    assert [load.exception() for load in loads] == [None] * 6
    assert all("database is not answering" in failure for failure in failures)
    assert {(each["number"], each["seed"]) for _, each in receipts} <= site.stored_seeds().items()
    output = "".join(each.served.output for each in site.instances)
    assert re.findall("rb_|butler|Traceback", output) == ["rb_"]  # the key that the first start hands over


def test_a_password_is_reset_from_the_command_line(site):
    site.submit(site.owner, "/admin/campaigns/invitation/add/")
    link = re.search(rf"{site.url}(/welcome/[\w-]+/)", site.owner.get("/admin/").text)[1]
    site.submit(gm := site.client(), link, username="gm", password1=PASSWORD, password2=PASSWORD)
    assert gm.get("/admin/").status_code == 200
    install = site.instances[0].install
    subprocess.run(
        [COMMAND, "manage", "changepassword", "gm"],
        env=install.env,
        input=f"{NEW_PASSWORD}\n".encode() * 2,
        start_new_session=True,  # with no terminal, the password is read from standard input
        check=True,
    )
    assert gm.get("/admin/").status_code == 302
    assert site.submit(gm, "/admin/login/", username="gm", password=NEW_PASSWORD).status_code == 302


def test_oauth_from_the_first_401_through_a_refresh_race_to_revocation(site):
    url = f"{site.url}/mcp/sign-in"

    def roll(tokens):
        return site.call("sign-in", "dice_roll", token=tokens["access_token"], notation="d20")

    def ask_for_tokens(**form):
        return site.http.post(server["token_endpoint"], data=form | {"client_id": client_id, "resource": url})

    def refresh(tokens):
        return ask_for_tokens(grant_type="refresh_token", refresh_token=tokens["refresh_token"])

    challenge = site.call("sign-in", "dice_roll", notation="d20")
    resource = site.http.get(challenge.headers["WWW-Authenticate"].split('"')[1]).json()
    assert (challenge.status_code, resource["resource"], resource["authorization_servers"]) == (401, url, [site.url])
    server = site.http.get(f"{site.url}/.well-known/oauth-authorization-server").json()
    description = {"client_name": "Lantern", "redirect_uris": [apps.CALLBACK], "token_endpoint_auth_method": "none"}
    client_id = site.http.post(server["registration_endpoint"], json=description).json()["client_id"]
    consent = apps.App(site.url, None, client_id).consent_path(resource=url)
    answer = apps.query_of(site.submit(site.owner, consent, campaign="main", role="gm").headers["Location"])
    assert answer["iss"] == site.url
    proof = {"code": answer["code"], "code_verifier": apps.VERIFIER, "redirect_uri": apps.CALLBACK}
    first = ask_for_tokens(grant_type="authorization_code", **proof).json()
    assert result(roll(first))["number"] in site.stored_seeds()

    with ThreadPoolExecutor(6) as chats:
        race = list(chats.map(refresh, [first] * 6))
    assert len({response.headers["X-Instance"] for response in race}) == 2
    assert all(result(roll(response.json()))["number"] for response in race)
    latest = refresh(race[0].json()).json()
    assert roll(latest).status_code == 200

    revoke = re.search(r"/c/main/connect/apps/\d+/revoke/", site.owner.get("/c/main/connect/").text)[0]
    site.submit(site.owner, revoke)
    apps.outlast_cache()
    assert [roll(latest).status_code for _ in site.instances] == [401, 401]
    assert refresh(first).json()["error"] == refresh(latest).json()["error"] == "invalid_grant"


def test_only_a_trusted_proxy_may_say_who_is_calling(site):
    def statuses(instance):
        token = "a" * 32
        headers = {"Cookie": f"csrftoken={token}", "X-CSRFToken": token, "Origin": site.url}
        url = f"{instance.served.url}/admin/login/"
        tries = (headers | {"X-Forwarded-For": f"198.51.100.{n}"} for n in range(logins.TRIES_FOR_ADDRESS + 1))
        return {site.http.post(url, headers=each).status_code for each in tries}

    assert [statuses(instance) for instance in site.instances] == [{200}, {200, 429}]


def test_sigterm_answers_the_rolls_in_flight(site):
    """The last test, since it stops the instances."""
    key, servers = site.new_key(), [each.served for each in site.instances]
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with ThreadPoolExecutor(2) as callers, psycopg.connect(site.database_url) as blocker:
        # A writer skips a locked row and tries again later. Only its wait for a locked table shows in pg_locks.
        blocker.execute("LOCK TABLE rollbook_campaign IN EXCLUSIVE MODE")
        calls = [callers.submit(site.call, key, "dice_roll", server.url, notation="d20") for server in servers]
        wait_for(lambda: blocker.execute(waiting).fetchone() == (2,))
        for server in servers:
            server.process.terminate()
        time.sleep(1)  # a server that did not wait for its rolls would be gone by now
    assert {result(call.result())["number"] for call in calls} <= set(site.stored_seeds())
    assert [server.process.wait(30) for server in servers] == [0, 0]
