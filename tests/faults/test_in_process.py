"""Clocks, overload and odd arguments, against the gateway in this process."""

import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import validate

from diceproject.api import openapi
from mcpbridge import catalog
from mcpbridge import http as mcp_http
from rolls.campaigns import ratelimit
from rolls.core.errors import RateLimited
from tests.faults.support import ROLL, ROUNDS, Http
from tests.support.clients import tool_call

DAY = 86_400
ODD_TEXTS = ["\0", "\ud800", "שלום \u202e", "🐉", " ", "%_\\'\"", "../", "NaN", "-inf", "9" * 400, "²", "x" * 3_000]
SOUND_TEXTS = ["2d6", "weather", "table:weather", "1", "a\nb"]
ODD_NUMBERS = [0, -1, 2**31, 2**53, 2**63, 10**400, 1e308, 5e-324, float("nan"), float("inf")]
ODD_VALUES = [*ODD_TEXTS, *ODD_NUMBERS, None, True, [], {}, [[]], ["\0"], [{"text": "\0"}]]


@pytest.fixture
def http(live_url, gm, settings):
    settings.RATE_LIMIT = 0
    caller = Http(live_url, gm.key)
    with caller.client:
        yield caller


def move(monkeypatch, clock, seconds):
    real = getattr(time, clock)
    monkeypatch.setattr(time, clock, lambda: real() + seconds)


@pytest.mark.parametrize("jump", [-DAY, DAY])
def test_a_clock_that_jumps_neither_locks_out_nor_lets_in(db, monkeypatch, jump):
    ratelimit.count(f"key:{jump}", 1, 60)
    move(monkeypatch, "time", jump)
    with pytest.raises(RateLimited) as refused:
        ratelimit.count(f"key:{jump}", 1, 60)
    assert refused.value.retry_after <= 61


def test_a_shared_counter_ends_in_time_after_the_clock_is_set_back(db, monkeypatch):
    ratelimit.add_to_counter("key:early", 100, 60)
    move(monkeypatch, "time", -DAY)
    assert ratelimit.add_to_counter("key:early", 1, 60).count == 101
    move(monkeypatch, "time", 61)
    assert ratelimit.add_to_counter("key:early", 1, 60).count == 1


def test_a_page_can_read_each_refusal_at_the_door(http, monkeypatch):
    def refused(**request):
        headers = {"Origin": "https://app.example", **request.pop("headers", {})}
        response = http.client.post("/mcp", headers=headers, **request)
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        return response

    assert refused(content=b" " * (2**20 + 1)).status_code == 413
    assert refused(headers={"Host": "other.example"}).status_code == 421
    monkeypatch.setattr(mcp_http, "MAX_IN_FLIGHT", 0)
    overloaded = refused(json=tool_call(*ROLL))
    assert (overloaded.status_code, overloaded.headers["Retry-After"]) == (503, "1")


def values(schema):
    """Mostly what the schema asks for, so that an odd value is met deep in an operation."""
    match schema.get("type"):
        case "object" if "properties" not in schema:
            return st.dictionaries(values({"type": "string"}), st.sampled_from(SOUND_TEXTS + ODD_VALUES), max_size=2)
        case "object":
            fields = {name: values(field) for name, field in schema["properties"].items()}
            required = {name: fields.pop(name) for name in schema.get("required", ())}
            return st.fixed_dictionaries(required, optional=fields)
        case "array":
            return st.lists(values(schema["items"]), max_size=3)
        case "string":
            return st.sampled_from(schema.get("enum") or SOUND_TEXTS * 4 + ODD_TEXTS) | st.text(max_size=8)
        case "boolean":
            return st.booleans()
    return st.integers(1, 6) | st.sampled_from(ODD_NUMBERS)


@pytest.mark.parametrize("transport", ["rest", "mcp"])
@settings(derandomize=True, max_examples=75 * ROUNDS, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_arguments_get_a_result_or_a_refusal(http, transport, data):
    tool = data.draw(st.sampled_from(list(catalog.TOOLS.values())))
    names = st.sampled_from(list(tool.input_schema["properties"]))
    arguments = data.draw(values(tool.input_schema))
    arguments |= data.draw(st.dictionaries(names, st.sampled_from(ODD_VALUES), max_size=1))
    reply = getattr(http, transport)(tool.name, arguments)
    assert reply.status < 500
    assert "Rollbook failed" not in reply.refusal
    assert "Rollbook's database" not in reply.refusal
    if reply.data:
        validate(reply.data, tool.output_schema)


@pytest.mark.parametrize("number", [float("nan"), float("inf")])
def test_a_number_that_json_lacks_is_no_text(http, number):
    assert all(call("dice_roll", {"notation": "d6", "seed": number}).refusal for call in (http.rest, http.mcp))


def test_odd_text_in_any_path_or_query_is_no_failure(http):
    http.rest(*ROLL)
    for path, methods in openapi.document()["paths"].items():
        for parameter in methods.get("get", {}).get("parameters", ()):
            for odd in ("%00", "%ED%A0%80", "%F0%9F%90%89", "9" * 30):
                name = parameter["name"]
                url = path.replace(f"{{{name}}}", odd) if parameter["in"] == "path" else f"{path}?{name}={odd}"
                assert http.client.get(url).status_code < 500, url
