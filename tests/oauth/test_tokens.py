import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone
from oauth2_provider.models import AccessToken, Grant, RefreshToken

from mcpbridge.oauth.models import Connection
from mcpbridge.oauth.pruning import prune_oauth
from mcpbridge.oauth.tokens import REPLAY_TIME
from tests.oauth.apps import App, outlast_cache, query_of, roll, web
from tests.support.accounts import PASSWORD


def error_of(response):
    return response.json()["error"]


def test_tokens_are_stored_as_digests(app):
    first = app.connect()
    second = app.refresh(first).json()
    stored = str([*AccessToken.objects.values(), *RefreshToken.objects.values()])
    assert not [
        name for tokens in (first, second) for name in ("access_token", "refresh_token") if tokens[name] in stored
    ]
    assert app.works(second)


def test_only_two_grants_are_served(app):
    secret = app.register(token_endpoint_auth_method="client_secret_post").registration["client_secret"]
    for grant in ("password", "client_credentials", "urn:ietf:params:oauth:grant-type:device_code", "openid", None):
        response = app.exchange(app.code(), grant_type=grant, client_secret=secret)
        assert error_of(response) in ("unsupported_grant_type", "unauthorized_client"), grant
    assert not AccessToken.objects.exists()


def test_a_code_needs_its_verifier_redirect_and_client_and_works_once(app):
    code, other = app.code(), App(app.url, app.browser).register()
    faults = [{"code_verifier": "w" * 50}, {"code_verifier": None}, {"redirect_uri": "https://app.test/other"}]
    for fault in [*faults, {"client_id": other.client_id}]:
        assert app.exchange(code, **fault).status_code == 400, fault
    assert app.exchange(code).headers["Cache-Control"].count("no-store") == 1
    assert error_of(app.exchange(code)) == "invalid_grant"
    late = app.code()
    Grant.objects.update(expires=timezone.now())
    assert error_of(app.exchange(late)) == "invalid_grant"


def test_odd_requests_are_refused_cleanly(app):
    assert error_of(app.exchange("\0")) == "invalid_request"
    assert error_of(app.exchange("é🎲")) == "invalid_grant"
    assert error_of(app.exchange("x", client_id=None, auth=("\0", "x"))) == "invalid_client"
    assert error_of(app.exchange("x", client_id=None)) == "invalid_client"
    assert "urlencoded" in web.post(f"{app.url}/oauth/token", json={}).json()["error_description"]
    assert (
        web.post(f"{app.url}/oauth/token", data={"a": "b"}, headers={"Authorization": b"Basic \xe9"}).status_code == 400
    )
    assert app.exchange(app.code(user="x", nonce="n" * 999), refresh_token_instance="x").status_code == 200


def test_every_spelling_of_the_resource_gives_a_token_for_it(app):
    for spelling in (f"{app.mcp_url}/", f"{app.mcp_url}?tools=core", app.url, f"{app.url.upper()}/", None):
        tokens = app.exchange(app.code(resource=spelling), resource=spelling).json()
        assert app.works(app.refresh(tokens, resource=spelling).json()), spelling
    assert [token.resource for token in AccessToken.objects.all()] == [[app.mcp_url]] * 5


def test_no_token_is_issued_for_another_resource(app):
    tokens = app.connect()
    others = [
        "https://other.test/mcp",
        f"{app.mcp_url}x",
        f"{app.mcp_url}/x",
        f"{app.url}/v1",
        "http://127.0.0.1:1/mcp",
    ]
    for other in [*others, "http://[", [app.mcp_url, others[0]]]:
        assert query_of(app.consent(resource=other)["Location"])["error"] == "invalid_target"
        assert error_of(app.exchange(app.code(), resource=other)) == "invalid_target"
        assert error_of(app.refresh(tokens, resource=other)) == "invalid_target"


def test_a_token_works_only_for_exactly_its_resource(app):
    for audience in ([app.url], []):  # the toolkit's own test would pass both
        tokens = app.connect()
        AccessToken.objects.update(resource=audience)
        assert not app.works(tokens)
    tokens = app.connect()
    assert app.works(tokens)
    assert roll(app.mcp_url, tokens["access_token"], Host="localhost").status_code == 401
    assert roll(f"{app.mcp_url}/{tokens['access_token']}").status_code == 401
    assert roll(app.mcp_url, tokens["refresh_token"]).status_code == 401
    assert (
        web.get(f"{app.url}/v1/rolls", headers={"Authorization": f"Bearer {tokens['access_token']}"}).status_code == 401
    )


def test_unknown_scopes_are_left_out(app):
    tokens = app.exchange(app.code(scope="openid offline_access claudeai")).json()
    assert tokens["scope"] == "rollbook offline_access"
    assert app.refresh(tokens, scope="admin").json()["scope"] == "rollbook"


def outlast_replay_time():
    RefreshToken.objects.update(revoked=F("revoked") - REPLAY_TIME)


def test_refresh_rotates_and_a_late_replay_ends_that_connection_alone(app):
    first, bystander = app.connect(), app.connect()
    second = app.refresh(first).json()
    assert not app.works(first)
    assert error_of(App(app.url, app.browser).register().refresh(second)) == "invalid_grant"
    third = app.refresh(second).json()
    outlast_replay_time()
    assert error_of(app.refresh(first)) == "invalid_grant"
    assert not app.works(third)
    assert error_of(app.refresh(third)) == "invalid_grant"
    assert app.works(bystander)


def test_of_simultaneous_uses_of_a_code_one_succeeds(app):
    with ThreadPoolExecutor(6) as threads:
        statuses = [response.status_code for response in threads.map(app.exchange, [app.code()] * 6)]
    assert sorted(statuses) == [200] + [400] * 5


def pair(tokens):
    return tokens["access_token"], tokens["refresh_token"], tokens["scope"]


def test_chats_that_race_to_refresh_all_get_the_same_tokens(app):
    first = app.connect()
    with ThreadPoolExecutor(6) as threads:
        answers = [response.json() for response in threads.map(app.refresh, [first] * 6)]
    assert len(set(map(pair, answers))) == AccessToken.objects.count() == 1
    assert all(3500 < answer["expires_in"] <= 3600 for answer in answers)
    third = app.refresh(answers[0]).json()
    assert pair(app.refresh(first).json()) == pair(third)
    assert error_of(App(app.url, app.browser).register().refresh(first)) == "invalid_grant"
    outlast_replay_time()
    assert app.works(app.refresh(third).json())


@pytest.mark.parametrize("revoked", ["access_token", "refresh_token"])
def test_a_replay_does_not_undo_a_revocation(app, revoked):
    first = app.connect()
    second = app.refresh(first).json()
    app.post("revoke", token=second[revoked])
    assert error_of(app.refresh(first)) == error_of(app.refresh(second)) == "invalid_grant"


def test_an_app_cannot_choose_its_first_tokens(app):
    one, other = (app.exchange(app.code(), refresh_token="rbr_chosen").json() for _ in range(2))
    assert pair(one) != pair(other)


def test_a_refresh_token_lapses_when_unused(app):
    tokens = app.connect()
    AccessToken.objects.update(expires=timezone.now() - timedelta(days=91))
    assert not app.works(tokens)
    assert error_of(app.refresh(tokens)) == "invalid_grant"


@pytest.mark.parametrize(
    "change",
    [
        lambda app, _: User.objects.update(is_active=False),
        lambda app, _: app.browser.user.campaigns.clear(),
        lambda app, _: app.browser.user.delete(),
        lambda app, _: app.browser.user.campaigns.get().delete(),
        lambda app, tokens: app.post("revoke", token=tokens["access_token"]),
        lambda app, tokens: app.post("revoke", token=tokens["refresh_token"]),
    ],
    ids=["inactive", "no longer a GM", "user deleted", "campaign deleted", "access revoked", "refresh revoked"],
)
def test_what_ends_both_tokens(app, change):
    tokens = app.connect()
    change(app, tokens)
    assert not app.works(tokens)
    assert error_of(app.refresh(tokens)) == "invalid_grant"


def test_a_token_in_use_stops_within_a_second_and_so_does_a_code(app):
    tokens, code = app.connect(), app.code()
    assert app.works(tokens)
    app.browser.user.campaigns.clear()
    outlast_cache()
    assert not app.works(tokens)
    assert error_of(app.exchange(code)) == "invalid_grant"


def test_refreshing_does_not_reset_the_rate_limit(app, settings):
    settings.RATE_LIMIT = 1
    tokens = app.connect()
    assert app.works(tokens)
    response = roll(app.mcp_url, app.refresh(tokens).json()["access_token"], Origin="https://elsewhere.test")
    assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (429, "*")


@pytest.mark.parametrize("route", ["command", "owner", "own"])
def test_a_new_password_disconnects_that_accounts_apps(app, owner_client, monkeypatch, route):
    user, new = app.browser.user, "quite another road home"
    tokens, code, owners = app.connect(), app.code(), App(app.url, owner_client).register().connect()
    if route == "command":
        monkeypatch.setattr("getpass.getpass", lambda prompt: new)
        call_command("changepassword", "gm")
    elif route == "owner":
        owner_client.post(f"/admin/auth/user/{user.pk}/password/", {"password1": new, "password2": new})
    else:
        form = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
        app.browser.post("/admin/password_change/", form)
    assert not app.works(tokens)
    assert error_of(app.refresh(tokens)) == error_of(app.exchange(code)) == "invalid_grant"
    assert "allowed by <bdi>gm" not in owner_client.get("/c/main/connect/").text
    assert app.browser.login(username="gm", password=new)
    again = app.connect()
    prune_oauth()
    assert Connection.objects.count() == 2
    assert app.works(again)
    assert app.works(owners)


def test_a_stronger_hash_of_the_same_password_disconnects_nothing(app, settings):
    tokens, before = app.connect(), app.browser.user.password
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher", *settings.PASSWORD_HASHERS]
    assert app.browser.login(username="gm", password=PASSWORD)
    assert User.objects.get().password != before
    assert app.works(tokens)


def test_connect_tells_apps_of_one_name_apart_and_leaves_out_a_suspended_gms(app, owner_client):
    app.connect(), app.connect()
    assert len(set(re.findall(r"<bdi>(Lantern[^<]*)", owner_client.get("/c/main/connect/").text))) == 2
    User.objects.filter(username="gm").update(is_active=False)
    assert "Lantern" not in owner_client.get("/c/main/connect/").text
