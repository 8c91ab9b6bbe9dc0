import select
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from diceproject.server import bodies
from rolls.campaigns import ratelimit
from tests.support.clients import tool_call
from tests.support.waiting import wait_for

PUBLIC = "https://dice.example.org"
HOME_HOSTS = ["192.168.1.20:8000", "[fd00::20]:8000", "attic:8000", "Attic.local:8000", "nas.home.arpa"]
FOREIGN_HOSTS = ["rebound.example", "192.168.1.20.rebound.example", "attic.local.rebound.example", "a/b", ""]
ROLL = tool_call("dice_roll", {"notation": "d6"})


@pytest.fixture
def home_network(settings):
    settings.LOCAL_ONLY, settings.ALLOWED_HOSTS = False, ["*"]


@pytest.fixture
def public(settings):
    settings.LOCAL_ONLY, settings.PUBLIC_URL = False, PUBLIC
    settings.ALLOWED_HOSTS = settings.OWN_HOSTS = [*settings.ALLOWED_HOSTS, "dice.example.org"]


@pytest.mark.parametrize("path", ["/", "/mcp", "/v1/tools", "/live/x"])
def test_an_unknown_host_is_told_the_setting(http, path):
    response = http.get(path, headers={"Host": "attic.local"})
    assert response.status_code == 421
    assert "ROLLBOOK_PUBLIC_URL" in response.text


def test_the_health_check_answers_to_any_host(http):
    assert http.get("/healthz", headers={"Host": "balancer_7.example"}).json() == {"status": "ok"}


def test_a_home_network_is_answered_by_its_own_names_alone(http, home_network, gm):
    def status(host):
        return http.get("/v1/tools", headers={"Host": host, "Authorization": f"Bearer {gm.key}"}).status_code

    assert {status(host) for host in HOME_HOSTS} == {200}
    assert {status(host) for host in FOREIGN_HOSTS} == {421}


def test_a_page_at_a_bare_address_is_still_another_site(http, home_network):
    assert http.post("/mcp", json=ROLL, headers={"Origin": "http://203.0.113.9"}).status_code == 403


@pytest.mark.parametrize("host", ["dice.example.org", "127.0.0.1:8000", "rollbook_upstream"])
def test_links_are_public_whatever_the_proxy_passes(http, public, gm, host):
    gm.call("dice_roll", notation="d6")
    gm.call("dice_roll", notation="d6")
    headers = {"Host": host, "X-Forwarded-Host": "other.example", "Authorization": f"Bearer {gm.key}"}
    assert http.get("/v1/rolls?limit=1", headers=headers).json()["next"].startswith(f"{PUBLIC}/v1/rolls")


def test_forms_are_taken_from_the_public_origin_and_from_this_machine(http, public, live_url):
    token = http.get("/admin/login/").cookies["csrftoken"]

    def status(origin):
        return http.post("/admin/login/", data={"csrfmiddlewaretoken": token}, headers={"Origin": origin}).status_code

    assert [status(origin) for origin in (PUBLIC, live_url, "https://other.example")] == [200, 200, 403]


@pytest.mark.parametrize(("path", "status"), [("/mcp/rb_wrong{}", 401), ("/welcome/wrong{}/", 404)])
def test_guessing_is_stopped_but_a_working_key_at_that_address_is_not(http, gm, monkeypatch, path, status):
    monkeypatch.setattr(ratelimit, "MAX_WRONG_CREDENTIALS", 3)
    assert http.post(f"/mcp/{gm.key}", json=ROLL).status_code == 200
    assert [http.get(path.format(n)).status_code for n in range(5)] == [status] * 3 + [429] * 2
    assert http.get("/v1/tools", headers={"Authorization": "Bearer rb_wrong"}).status_code == 429
    assert http.post(f"/mcp/{gm.key}", json=ROLL).status_code == 200
    assert http.get(path.format(9), headers={"X-Forwarded-For": "192.0.2.8"}).status_code == status


def test_unfinished_uploads_hold_bounded_memory_and_no_thread(http, live_url):
    large = b"x" * (2**20 + 1)
    with ExitStack() as connections:
        address = ("127.0.0.1", urlsplit(live_url).port)
        senders = [
            connections.enter_context(socket.create_connection(address)) for _ in range(bodies.MAX_LARGE_BODIES + 1)
        ]
        for sender in senders:
            sender.sendall(b"POST /v1/imports HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000\r\n\r\n" + large)
        [one_too_many], _, _ = select.select(senders, [], [], 30)
        assert one_too_many.recv(12) == b"HTTP/1.1 503"
        assert http.post("/v1/imports", content=large).status_code == 503
        assert http.get("/healthz").status_code == 200
    wait_for(lambda: http.post("/v1/imports", content=large).status_code != 503)


@pytest.mark.parametrize(
    ("path", "content_type"),
    [
        ("/v1/rolls", "application/json; name*=unknown'en'%ff"),
        ("/admin/login/", "application/x-www-form-urlencoded; charset=ISO-8859-1"),
        ("/admin/login/", "multipart/form-data; boundary=x; charset=hex"),
    ],
)
def test_a_content_type_that_cannot_be_read_is_refused(http, path, content_type):
    response = http.post(path, content="a=b", headers={"Content-Type": content_type})
    assert (response.status_code, "Content-Type" in response.text) == (400, True)
