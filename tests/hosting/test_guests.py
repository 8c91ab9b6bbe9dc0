"""By default, only someone at this machine is a guest."""

import socket
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.support.clients import tool_call

ROLL = {"notation": "1d6"}
CALL = tool_call("dice_roll", ROLL)
FORWARDING_HEADERS = {
    "X-Forwarded-For": "203.0.113.9",
    "x-forwarded-for": "127.0.0.1",
    "X-Forwarded-Host": "dice.example.org",
    "X-Forwarded-Proto": "https",
    "X-Original-Forwarded-For": "203.0.113.9",
    "Forwarded": "for=203.0.113.9",
    "X-Real-IP": "203.0.113.9",
    "X-Client-IP": "203.0.113.9",
    "True-Client-IP": "203.0.113.9",
    "CF-Connecting-IP": "203.0.113.9",
    "Tailscale-Funnel-Request": "?1",
    "Via": "1.1 proxy",
}


def guest_doors(http, headers):
    """The statuses of MCP, REST and the odds page, and whether the home page offers the guests' address."""
    return [
        http.post("/mcp", json=CALL, headers=headers).status_code,
        http.post("/v1/tools/dice_roll", json=ROLL, headers=headers).status_code,
        http.get("/odds/", headers=headers).status_code,
        "as a guest" in http.get("/", headers=headers).text,
    ]


def test_a_forwarded_request_is_no_guest(http, gm):
    for name, value in FORWARDING_HEADERS.items():
        assert guest_doors(http, {}) == [200, 200, 200, True]
        assert guest_doors(http, {name: value}) == [401, 401, 302, False], name
    assert http.post(f"/mcp/{gm.key}", json=CALL, headers={"X-Real-IP": "203.0.113.9"}).status_code == 200


@pytest.mark.parametrize("path", ["/mcp", "/v1/tables"])
def test_nor_is_one_from_an_nginx_that_adds_no_header(live_url, path):
    site = urlsplit(live_url)
    with socket.create_connection((site.hostname, site.port)) as connection:
        connection.sendall(f"GET {path} HTTP/1.0\r\nHost: {site.netloc}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 401"


def test_guests_that_were_asked_for_may_come_through_a_proxy(install):
    with install.serve(ROLLBOOK_GUESTS="on") as served, httpx2.Client(base_url=served.url, verify=False) as http:
        assert guest_doors(http, {"X-Forwarded-For": "203.0.113.9"}) == [200, 200, 200, True]
