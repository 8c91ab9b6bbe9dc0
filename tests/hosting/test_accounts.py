import re
import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from rolls.campaigns import callers, logins, ratelimit
from rolls.campaigns.models import Invitation
from tests.support.accounts import NEW_PASSWORD, PASSWORD, signed_in
from tests.support.clients import Rest

NEW_ACCOUNT = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


def sign_in(address, password=PASSWORD, username="owner", client=None):
    form = {"username": username, "password": password}
    return (client or Client()).post("/admin/login/", form, REMOTE_ADDR=address).status_code


def invite(owner_client, **form):
    page = owner_client.post("/admin/campaigns/invitation/add/", form, follow=True)
    return re.search(r"http://testserver(/welcome/[\w-]+/)", page.text)[1]


def test_one_address_runs_out_of_tries_and_locks_nobody_else_out(owner_client, monkeypatch):
    tries = [sign_in("192.0.2.1", "guess") for _ in range(logins.TRIES_FOR_ACCOUNT + 1)]
    assert tries == [200] * logins.TRIES_FOR_ADDRESS + [429] * (len(tries) - logins.TRIES_FOR_ADDRESS)
    ratelimit.forget()  # as another worker knows nothing
    assert sign_in("192.0.2.1") == 429
    assert sign_in("192.0.2.2") == 302
    for clock in ("time", "monotonic"):
        real = getattr(time, clock)
        monkeypatch.setattr(time, clock, lambda real=real: real() + logins.WINDOW_SECONDS + 1)
    assert sign_in("192.0.2.1") == 302


def test_many_addresses_use_up_an_account_but_not_for_its_own_browser(owner_client, gm_client, monkeypatch):
    monkeypatch.setattr(logins, "TRIES_FOR_ACCOUNT", 3)
    owners, gms = Client(), Client()
    assert sign_in("192.0.2.100", client=owners) == sign_in("192.0.2.101", username="gm", client=gms) == 302
    for number, spelling in enumerate(["owner", " owner ", "ｏｗｎｅｒ"]):
        assert sign_in(f"192.0.2.{number}", "guess", spelling) == 200
    assert sign_in("192.0.2.102") == sign_in("192.0.2.101", client=gms) == 429
    assert sign_in("192.0.2.100", client=owners) == 302


def test_signing_in_is_not_counted(owner_client, monkeypatch):
    monkeypatch.setattr(logins, "TRIES_FOR_ADDRESS", 2)
    assert {sign_in("192.0.2.1") for _ in range(4)} == {302}


@pytest.mark.parametrize("username", ["", "nul\0", "x" * 5000])
def test_an_odd_name_is_just_wrong(db, username):
    assert sign_in("192.0.2.1", username=username) == 200


def test_an_invitation_makes_one_gm(owner_client, campaign, other_campaign):
    link, newcomer = invite(owner_client, campaign=campaign.pk), Client()
    assert link not in owner_client.get("/admin/campaigns/invitation/").text
    assert newcomer.post(link, NEW_ACCOUNT).status_code == 302
    assert not User.objects.get(username="newcomer").is_superuser
    assert [newcomer.get(f"/c/{slug}/connect/").status_code for slug in ("main", "other")] == [200, 404]
    assert Client().post(link, NEW_ACCOUNT | {"username": "second"}).status_code == 404


def test_an_invitation_expires_or_is_withdrawn(owner_client):
    expired = invite(owner_client)
    Invitation.objects.update(created_at=timezone.now() - timedelta(days=8))
    withdrawn = invite(owner_client)
    owner_client.post(f"/admin/campaigns/invitation/{Invitation.objects.latest('pk').pk}/delete/", {"post": "yes"})
    assert Client().get(expired).status_code == Client().get(withdrawn).status_code == 404


def test_accounts_are_the_owners_alone(owner_client, gm_client):
    gm_client.user.user_permissions.set(Permission.objects.all())
    owner = f"auth/user/{owner_client.user.pk}"
    for path in ("auth/user", f"{owner}/change", f"{owner}/password", "campaigns/invitation/add"):
        assert gm_client.get(f"/admin/{path}/").status_code == 403
        assert owner_client.get(f"/admin/{path}/").status_code == 200
    assert gm_client.get("/admin/auth/user/add/", follow=True).status_code == 403


def test_the_owner_moves_and_suspends_a_gm(owner_client, gm_client, other_campaign):
    path = f"/admin/auth/user/{gm_client.user.pk}/change/"
    fields = owner_client.get(path).context["adminform"].form.fields
    assert set(fields) == {"username", "is_active", "is_superuser", "campaigns"}
    owner_client.post(path, {"username": "gm", "is_active": "on", "campaigns": [other_campaign.pk]})
    assert list(gm_client.user.campaigns.all()) == [other_campaign]
    owner_client.post(path, {"username": "gm"})
    assert gm_client.get("/admin/").status_code == 302


def test_the_owner_cannot_remove_themselves_but_can_promote_another(owner_client, gm_client):
    own = f"/admin/auth/user/{owner_client.user.pk}"
    assert owner_client.post(f"{own}/change/", {"username": "owner"}).status_code == 302
    assert owner_client.post(f"{own}/delete/", {"post": "yes"}).status_code == 403
    everyone = {"action": "delete_selected", "_selected_action": [owner_client.user.pk], "post": "yes"}
    assert owner_client.post("/admin/auth/user/", everyone).status_code == 403
    promotion = {"username": "gm", "is_active": "on", "is_superuser": "on"}
    owner_client.post(f"/admin/auth/user/{gm_client.user.pk}/change/", promotion)
    assert User.objects.filter(is_active=True, is_superuser=True).count() == 2


def test_a_new_password_lifts_the_lock_out_of_that_account_alone(owner_client, gm_client, monkeypatch):
    assert "changepassword" in Client().get("/admin/login/").text
    monkeypatch.setattr(logins, "TRIES_FOR_ACCOUNT", logins.TRIES_FOR_ADDRESS)
    known, stranger = Client(), Client()
    assert sign_in("192.0.2.1", client=known) == 302
    for client in (known, stranger):
        assert [sign_in("192.0.2.1", "guess", client=client) for _ in range(11)][-2:] == [200, 429]
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    call_command("changepassword", "owner")
    assert sign_in("192.0.2.1", username="gm") == 429
    assert sign_in("192.0.2.1", NEW_PASSWORD, client=known) == sign_in("192.0.2.1", NEW_PASSWORD) == 302
    assert [sign_in("192.0.2.1", "guess") for _ in range(11)][-2:] == [200, 429]


def test_no_password_can_be_disabled(owner_client):
    path = f"/admin/auth/user/{owner_client.user.pk}/password/"
    assert "isable" not in owner_client.get(path).text
    owner_client.post(path, {"usable_password": "false", "unset-password": "1"})
    assert sign_in("192.0.2.1") == 302


def make_key(client):
    page = client.post("/c/main/connect/", {"name": "Claude", "role": "gm"}, follow=True)
    return Rest(re.search(r"rb_\w{40}", page.text)[0])


def works(key):
    callers.keys.forget()
    return key.get("/v1/rolls").status_code == 200


def test_a_key_works_while_its_maker_runs_the_campaign(owner_client, gm_client, campaign, gm):
    theirs, owners = make_key(gm_client), make_key(owner_client)
    account = f"/admin/auth/user/{gm_client.user.pk}"
    assert "made by <bdi>gm</bdi>" in owner_client.get("/c/main/connect/").text
    assert '"field-maker">gm<' in owner_client.get("/admin/campaigns/key/").text
    for form, is_let_in in [
        ({"campaigns": campaign.pk}, False),
        ({"campaigns": campaign.pk, "is_active": "on"}, True),
        ({"is_active": "on"}, False),
        ({"is_active": "on", "is_superuser": "on"}, True),
    ]:
        assert owner_client.post(f"{account}/change/", {"username": "gm", **form}).status_code == 302
        assert works(theirs) == is_let_in
        for page in ("/c/main/connect/", "/admin/campaigns/key/"):
            assert owner_client.get(page).text.count("Stopped") == (0 if is_let_in else 1)
    confirmation = owner_client.get(f"{account}/delete/").text
    assert "Keys that they made: 1" in confirmation
    assert "object (" not in confirmation
    owner_client.post(f"{account}/delete/", {"post": "yes"})
    assert [works(key) for key in (theirs, owners, gm)] == [False, True, True]


def test_a_suspended_owners_invitation_stops(owner_client):
    link = invite(signed_in("second", is_superuser=True))
    assert Client().get(link).status_code == 200
    User.objects.filter(username="second").update(is_active=False)
    assert Client().get(link).status_code == 404


def test_admin_times_are_the_browsers_and_name_their_zone(owner_client, gm, campaign):
    campaign.keys.update(created_at="2027-01-02T16:08Z")
    for zone, shown in [("Asia/Tokyo", "3 Jan 2027, 01:08 JST"), ("../Nowhere", "2 Jan 2027, 16:08 UTC")]:
        owner_client.cookies["rollbook_zone"] = zone
        assert shown in owner_client.get("/admin/campaigns/key/").text


def test_an_invitation_is_copied_with_a_button(owner_client, live_url, new_page):
    page = new_page(owner_client, permissions=["clipboard-read", "clipboard-write"], timezone_id="Asia/Tokyo")
    page.goto(f"{live_url}/admin/campaigns/invitation/add/")
    page.locator("[name=_save]").click()
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.locator(".field-expires_at").inner_text().endswith("JST")
    assert "Create your account" in Client().get(page.evaluate("navigator.clipboard.readText()")).text
