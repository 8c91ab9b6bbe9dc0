from unittest.mock import AsyncMock

import httpx2
import pytest
from mcp.shared.exceptions import MCPError
from mcp_types import HEADER_MISMATCH
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from mcpbridge import shortcut
from rolls.campaigns import callers
from rolls.campaigns.models import Key
from rolls.models import Roll
from tests.support.clients import ERAS, mcp_client

VERSION = "MCP-Protocol-Version"
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
ROLL = CALL | {"params": {"name": "dice_roll", "arguments": {"notation": "1d6"}}}


@pytest.fixture
def http(live_url):
    with httpx2.Client(base_url=live_url, verify=False) as client:
        del client.headers["accept"]
        yield client


def campaigns_rolled_in():
    return list(Roll.objects.order_by("pk").values_list("campaign__slug", flat=True))


def test_every_spelling_of_the_url_rolls_with_no_redirect(http, gm):
    for path in ("/mcp", "/mcp/", f"/mcp/{gm.key}", f"/mcp/{gm.key}/"):
        assert http.post(path, json=ROLL).json()["result"]["structuredContent"]["total"] in range(1, 7)
    http.post("/mcp", json=ROLL, headers={"Authorization": f"bearer {gm.key}"})
    assert campaigns_rolled_in() == ["guests", "guests", "main", "main", "main"]


@pytest.mark.parametrize(
    ("path", "authorization"), [("/mcp/rb_no", None), ("/mcp/a/b", None), ("/mcp", "Bearer no"), ("/mcp", "Basic YQ==")]
)
def test_a_wrong_credential_is_never_a_guest(http, path, authorization):
    response = http.post(path, json=ROLL, headers={"Authorization": authorization} if authorization else {})
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"].startswith("Bearer")
    assert not campaigns_rolled_in()


def test_a_revoked_key_stops(http, gm):
    assert http.post(f"/mcp/{gm.key}", json=ROLL).status_code == 200
    Key.objects.revoke()
    callers.keys.forget()
    assert http.post(f"/mcp/{gm.key}", json=ROLL).status_code == 401


def test_guests_can_be_off(http, settings):
    settings.GUESTS = False
    assert http.post("/mcp", json=ROLL).status_code == 401


def test_other_sites_cannot_roll_as_guests(http):
    assert http.post("/mcp", json=ROLL, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert http.post("/mcp", json=ROLL, headers={"Host": "elsewhere.example"}).status_code == 421
    assert http.post("/mcp", json=ROLL, headers={"Origin": "http://localhost:6274"}).status_code == 200


@pytest.mark.parametrize("path", ["/mcp", "/v1/tools/dice_roll"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_over_a_megabyte_is_refused(http, path, chunked):
    body = b" " * (2**20 + 1)
    response = http.post(path, content=iter([body]) if chunked else body, headers={"Content-Type": "application/json"})
    assert response.status_code == 413


def test_rest_reads_a_chunked_body(http):
    parts = iter([b'{"notation":', b'"3d1"}'])
    assert (
        http.post("/v1/tools/dice_roll", content=parts, headers={"Content-Type": "application/json"}).json()["total"]
        == 3
    )


@pytest.mark.parametrize("version", [None, *HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS, "2099-01-01"])
def test_the_shortcut_answers_as_the_sdk_does(http, monkeypatch, version):
    odds = {"name": "dice_odds", "arguments": {"notation": "1d4"}}
    requests = [
        CALL | {"params": odds},
        CALL | {"params": odds | {"_meta": {"progressToken": 1}}, "id": "é"},
        CALL | {"params": {"name": "list_random_tables"}},
        CALL | {"params": {"name": "dice_roll", "arguments": {"notation": "1d"}}},
        CALL | {"params": {"name": "nope"}},
        CALL | {"params": {"name": 1}},
        CALL | {"params": odds | {"arguments": []}},
        CALL | {"params": odds, "id": True},
        CALL | {"params": odds, "id": None},
        CALL | {"params": odds, "jsonrpc": "1.0"},
        CALL | {"params": odds, "method": "prompts/get"},
        CALL,
    ]
    envelope = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    requests += [request | {"params": request.get("params", {}) | {"_meta": envelope}} for request in requests]

    def answers():
        headers = (
            {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": "dice_odds"} if version else {}
        )
        responses = [http.post("/mcp", json=request, headers=headers) for request in requests]
        return [(response.status_code, response.content and response.json()) for response in responses]

    with_shortcut = answers()
    assert version == "2099-01-01" or any("structuredContent" in str(answer) for answer in with_shortcut)
    monkeypatch.setattr(shortcut, "answer", AsyncMock(return_value=None))
    assert with_shortcut == answers()


def modern(request):
    envelope = {"protocolVersion": MODERN_PROTOCOL_VERSIONS[-1], "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in envelope.items()}
    return request | {"params": request.get("params", {}) | {"_meta": meta}}


@pytest.mark.parametrize("header", [None, HANDSHAKE_PROTOCOL_VERSIONS[-1], "2099-01-01"])
@pytest.mark.parametrize("message", [ROLL, CALL | {"method": "tools/list"}])
def test_a_modern_request_needs_its_version_header(http, header, message):
    headers = {"Mcp-Method": message["method"], "Mcp-Name": "dice_roll"}
    response = http.post("/mcp", json=modern(message), headers=headers | ({VERSION: header} if header else {}))
    assert (response.status_code, response.json()["id"], response.json()["error"]["code"]) == (400, 1, HEADER_MISMATCH)
    assert not campaigns_rolled_in()
    headers[VERSION] = MODERN_PROTOCOL_VERSIONS[-1]
    assert "result" in http.post("/mcp", json=modern(message), headers=headers).json()


@pytest.mark.parametrize("era", ERAS)
def test_an_unknown_tool_is_a_protocol_error_that_lists_the_tools(live_url, era):
    with mcp_client(f"{live_url}/mcp", era) as client, pytest.raises(MCPError, match="dice_roll") as raised:
        client.call_tool("roll_die", {})
    assert raised.value.code == -32602
