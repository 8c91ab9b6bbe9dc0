"""Every rule, tried as every caller."""

from urllib.parse import urlsplit

import pytest
from django.contrib import admin
from django.urls import get_resolver, resolve

from diceproject.api.routes import RESOURCES
from mcpbridge import catalog
from tests.access import callers as c
from tests.access import rules
from tests.access.callers import fill_in, headers_of, names_for
from tests.access.rules.rule import READERS, reads
from tests.access.world import has_live_markup, markers

DOORS = {
    "REST": (rules.OVER_REST, c.AT_REST),
    "log": (rules.LOG, c.AT_PAGES + c.AT_LINKS),
    "pages": (rules.PAGES, c.AT_PAGES),
    "admin": (rules.ADMIN, c.AT_PAGES),
}


def faults(rule, who, world, *, sent, told, was_refused, changes):
    """All that is wrong with one answer."""
    if leaked := {marker for marker in markers(told) - markers(sent) if not marker.startswith(who.knows)}:
        yield f"leaks {sorted(leaked)}"
    if who not in rule.who:
        if not (was_refused or rule.is_quiet):
            yield "was let in"
    elif was_refused:
        yield f"was refused: {told[:200]}"
    elif rule.shows not in told and rule.shows not in markers(told) and may_know(who, rule.shows):
        yield f"was not shown {rule.shows}"
    if bool(changes) != (rule.writes and who in rule.who):
        yield f"changed {sorted({table for table, _ in changes}) or 'nothing'}"
    if not may_know(who, "ours_open_name") and not rule.path.startswith(("/welcome/", "/oauth/revoke")):
        yield from (f"wrote in our {table}" for table, row in changes if is_ours(table, row, world))


def may_know(who, text):
    return all(marker.startswith(who.knows) for marker in markers(text))


def is_ours(table, row, world):
    return row.get("id" if table == "rollbook_campaign" else "campaign_id") == world.ours.campaign.pk


def is_failure(response):
    """A rate limit's refusal counts, since it would hide whether the caller was let in."""
    return response.status_code >= 500 or response.status_code == 429


def is_refusal(response):
    return response.status_code >= 400 or response.get("Location", "").startswith("/admin/login/")


@pytest.mark.parametrize("door", DOORS)
def test_each_caller_may_do_what_the_rules_say_and_no_more(door, world, stored, client):
    found = []
    for rule in DOORS[door][0]:
        for who in DOORS[door][1]:
            path, data = fill_in(rule, names_for(who, world))
            response = client.send(who, rule.method, path, data)
            sent = f"{path} {data} {world.names['slug'] if door == 'REST' and who.cookie else ''}"
            answer = {"told": response.told, "was_refused": is_refusal(response), "changes": stored.undo()}
            problems = list(faults(rule, who, world, sent=sent, **answer))
            hides_existence = who is c.RIVAL and c.GM in rule.who and who not in rule.who and not rule.is_quiet
            if is_failure(response) or (hides_existence and response.status_code != 404):
                problems.append(f"got a {response.status_code}")
            if has_live_markup(response):
                problems.append("was sent a user's text as markup")
            found += [f"{rule}: {who.name} {problem}" for problem in problems]
    assert not found, "\n".join(found)


def test_mcp_follows_the_same_rules(world, stored, http):
    found = []
    for rule in rules.TOOLS + rules.MCP_METHODS:
        name, data = fill_in(rule, world.names)
        method, params = ("tools/call", {"name": name, "arguments": data}) if rule.method == "TOOL" else (name, data)
        for who in c.AT_MCP:
            call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            response = http.post("/mcp", json=call, headers=headers_of(who, world))
            assert not is_failure(response), f"{rule}: {who.name}"
            was_refused = response.json().get("result", {"isError": True}).get("isError")
            answer = {"told": response.text, "was_refused": was_refused, "changes": stored.undo()}
            found += [f"{rule}: {who.name} {fault}" for fault in faults(rule, who, world, sent=str(data), **answer)]
    assert not found, "\n".join(found)


def test_the_live_stream_follows_the_logs_rule(world, http):
    rule, found = reads(READERS, "GET /live{log}/?after=0.0", "ours_hidden_label"), []
    for who in c.AT_PAGES + c.AT_LINKS:
        path, _ = fill_in(rule, names_for(who, world))
        with http.stream("GET", path, headers=headers_of(who, world)) as response:
            told = next(line for line in response.iter_lines() if "{" in line)
        answer = {"told": told, "was_refused": response.status_code == 404, "changes": []}
        found += [f"{who.name} {fault}" for fault in faults(rule, who, world, sent=path, **answer)]
    assert not found, "\n".join(found)


def test_a_players_search_cannot_confirm_a_guess(client):
    def numbers(who, /, **search):
        return [roll["number"] for roll in client.send(who, "GET", "/v1/rolls", search).json()["results"]]

    guesses = [{"query": text} for text in ("ours_hidden_label", "918273", "ours_hidden_title", "ours_hidden_note")]
    for guess in [*guesses, {"who": "ours_hidden_who"}]:
        assert numbers(c.GM_KEY, **guess)
        assert not numbers(c.PLAYER_KEY, **guess)
    assert numbers(c.PLAYER_KEY, kind="draw") == [3]


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "")
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def test_every_route_action_and_tool_has_a_rule(world, stored, client):
    tried = {}
    for door_rules, door_callers in DOORS.values():
        for rule in door_rules:
            for who in (door_callers[0], door_callers[-1]):
                path, data = fill_in(rule, names_for(who, world))
                tried.setdefault(resolve(urlsplit(path).path).route, {})[rule.method] = path, data
    assert set(routes(get_resolver().url_patterns)) - set(tried) == set()
    assert set(catalog.TOOLS) == {rule.path for rule in rules.TOOLS}

    for template, methods in RESOURCES.items():
        assert {method.upper() for method in methods} == set(tried[resolve(f"/v1/{template}").route])

    for model, model_admin in admin.site._registry.items():
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        with_rules = {rule.data.get("action") for rule in rules.ADMIN if urlsplit(rule.path).path == path}
        request = client.send(c.OWNER, "GET", path, {}).wsgi_request
        assert {*model_admin.get_actions(request), *model_admin.actions} <= with_rules

    for methods in tried.values():  # a method that has no rule does nothing, even for the owner
        path, data = next(iter(methods.values()))
        for method in {"GET", "POST"} - set(methods):
            assert client.send(c.OWNER, method, path, data).status_code < 500, (method, path)
            assert not stored.undo(), (method, path)
