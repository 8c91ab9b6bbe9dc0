"""The server answers a key's rolls on its event loop, which Django's test client never reaches."""

from unittest import mock

import httpx2
import pytest

from diceproject.api import on_loop
from diceproject.api.routes import RESOURCES

ROLL = '{"notation": "3d1"}'


@pytest.fixture
def post(live_url):
    with httpx2.Client(base_url=live_url, timeout=60) as client:

        def send(key, path, body, content_type="application/json", **headers):
            headers |= {"Authorization": f"Bearer {key}", "Content-Type": content_type}
            return client.post(path, content=body, headers=headers)

        yield send


def headers_of(response):
    varying = ("date", "content-length", "server")
    return {name.lower(): value for name, value in response.headers.items() if name.lower() not in varying}


def test_every_kind_of_roll_is_answered(post, gm):
    calls = [
        ("tools/save_roll", '{"name": "axe", "notation": "2d1"}', 200, '"axe"'),
        ("tools/dice_roll", '{"notation": "@axe"}', 200, '"total":2'),
        ("rolls", ROLL, 201, '"total":3'),
        ("rolls/2/rerolls", '{"add": "1d1"}', 201, '"total":4'),
        ("trackers", '{"changes": [{"name": "Orc", "set": 7}]}', 200, '"value":7'),
        ("rolls/4/undo", "{}", 200, '"number":5'),
        ("requests", '{"notation": "5d1", "who": ["Mira"]}', 201, '"pending":["Mira"]'),
        ("requests/1/answers", '{"who": "Mira"}', 201, '"total":5'),
    ]
    for path, body, status, part in calls:
        response = post(gm.key, f"/v1/{path}", body)
        assert (response.status_code, part in response.text) == (status, True), response.text
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    rolling = [path for path in RESOURCES if path.startswith(("rolls", "requests", "trackers"))]
    assert sum("post" in RESOURCES[path] for path in rolling) == 6, "add the new route to `calls`"


def test_a_retry_makes_no_second_roll(post, gm):
    first, again = (post(gm.key, "/v1/rolls", ROLL, **{"Idempotency-Key": "k"}).json() for _ in range(2))
    assert first == again


def test_refusals_are_those_that_django_gives(post, gm, player):
    calls = [
        (gm, "tools/dice_roll", '{"notation": "3d"}', "application/json"),
        (gm, "tools/dice_roll", '{"notes": 1}', "application/json"),
        (gm, "tools/dice_roll", "[1", "application/json"),
        (gm, "tools/dice_roll", "notation=d6", "application/x-www-form-urlencoded"),
        (gm, "tools/dice_rol", ROLL, "application/json"),
        (gm, "rolls/1", ROLL, "application/json"),
        (gm, "rolls/9/rerolls", "{}", "application/json"),
        (gm, "rolls/1/nothing", ROLL, "application/json"),
        (player, "tools/dice_roll", '{"notation": "d6", "secret": true}', "application/json"),
        (player, "trackers", '{"changes": [{"name": "Orc", "set": 7}]}', "application/json"),
        (type(gm)("rb_wrong"), "rolls", ROLL, "application/json"),
    ]
    for client, path, body, content_type in calls:
        expected = client.post(f"/v1/{path}", body, content_type=content_type)
        response = post(client.key, f"/v1/{path}", body, content_type)
        assert 400 <= response.status_code == expected.status_code < 500
        assert response.json() == expected.json()
        assert headers_of(response) == headers_of(expected)


def test_a_roll_has_the_headers_that_django_gives(post, gm):
    expected = gm.post("/v1/rolls", ROLL, content_type="application/json")
    response = post(gm.key, "/v1/rolls", ROLL)
    assert headers_of(response) == headers_of(expected)
    assert int(response.headers["Content-Length"]) == len(response.content)


def test_a_lapsed_sign_in_beside_a_key_is_cleared(post, gm):
    response = post(gm.key, "/v1/rolls", ROLL, Cookie="rollbook_session=old")
    assert response.status_code == 201
    assert "Max-Age=0" in response.headers["Set-Cookie"]


def test_rolls_count_towards_the_rate_limit(post, gm, settings):
    settings.RATE_LIMIT = 2
    responses = [post(gm.key, "/v1/rolls", ROLL) for _ in range(3)]
    assert [response.status_code for response in responses] == [201, 201, 429]
    assert int(responses[-1].headers["Retry-After"]) > 0


def test_a_large_call_is_read_off_the_event_loop(post, gm):
    with mock.patch.object(on_loop, "answer", wraps=on_loop.answer) as answer:
        for padding in (0, on_loop.MAX_BYTES):
            assert post(gm.key, "/v1/rolls", ROLL + " " * padding).status_code == 201
    assert answer.call_count == 1
