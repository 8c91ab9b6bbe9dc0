"""A slug leads to one campaign for good, and two campaigns of one name can be told apart."""

import json
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.db import IntegrityError

from rolls.campaigns import callers, services
from rolls.campaigns.models import Campaign, UsedSlug
from rolls.core.errors import NotFound, Refusal
from tests.support.clients import HELLO


def rename(client, campaign, slug):
    form = {"name": campaign.name, "slug": slug}
    return client.post(f"/admin/campaigns/campaign/{campaign.pk}/change/", form).status_code == 302


def add(client, slug, name="Main"):
    return client.post("/admin/campaigns/campaign/add/", {"name": name, "slug": slug})


def test_every_earlier_slug_leads_to_the_campaign(gm, gm_client, campaign, listen):
    gm_client.user.campaigns.add(later := services.create_campaign("later"))
    assert rename(gm_client, later, "second")
    assert rename(gm_client, later, "third")
    for slug in ("later", "second", "third"):
        assert callers.for_shell("Test", slug.upper()).campaign_id == later.pk
        for page in ("", "connect/", "tv", "tables/weather/"):
            assert gm_client.get(f"/c/{slug}/{page}").status_code == 200
        roll = {"notation": "1d6", "label": f"Rolled as {slug}"}
        gm_client.post(f"/v1/tools/dice_roll?campaign={slug}", roll, content_type="application/json")
    assert (later.rolls.count(), campaign.rolls.count()) == (3, 0)
    gm_client.post("/v1/tools/save_roll?campaign=third", {"name": "axe", "notation": "1d12+77"}, "application/json")
    assert "83.5" in gm_client.get("/odds/", {"campaign": "later", "roll": "@axe"}).text
    with listen("/c/later/", client=gm_client) as events:
        assert "Rolled as later" in next(events)["new"]


def test_a_slug_is_never_given_to_another_campaign(gm_client, outsider_client, campaign, other_campaign):
    def is_taken():
        with pytest.raises(Refusal, match="once had"):
            services.create_campaign("MAIN")
        with pytest.raises(IntegrityError):
            Campaign.objects.create(slug="main")
        return "once had" in add(outsider_client, "main").text and not rename(outsider_client, other_campaign, "Main")

    assert rename(gm_client, campaign, "strahd")
    assert is_taken()
    assert outsider_client.get("/c/main/").status_code == 404
    assert rename(gm_client, campaign, "main")
    gm_client.post(f"/admin/campaigns/campaign/{campaign.pk}/delete/", {"post": "yes"})
    assert is_taken()
    assert "once had" in add(outsider_client, "strahd").text
    with pytest.raises(NotFound, match="Choose from: other"):
        callers.for_shell("Test")


@pytest.mark.parametrize("was_deleted", [False, True])
def test_an_upgrade_keeps_main_for_the_campaign_that_had_it(campaign, other_campaign, was_deleted):
    first = Campaign.objects.filter(pk=campaign.pk)
    if was_deleted:
        first.delete()
    else:
        first.update(slug="strahd")
    UsedSlug.objects.all().delete()
    import_module("rolls.campaigns.migrations.0003_slugs_makers_and_password_changes").record_slugs(apps, None)
    assert UsedSlug.objects.get(slug="main").campaign == first.first()
    assert Campaign.objects.named("other").get() == other_campaign


def test_a_stdio_set_up_outlasts_a_rename(install):
    install.output("manage", "shell", "-c", "c = Campaign.objects.get(slug='main'); c.slug = 'strahd'; c.save()")
    assert "once had" in install.run("campaign", "create", "main").stderr
    assert "result" in json.loads(install.output("stdio", "--campaign", "main", stdin=json.dumps(HELLO) + "\n"))


def test_menus_and_confirmations_tell_two_campaigns_of_one_name_apart(owner_client, campaign):
    twins = [services.create_campaign(slug, "Night Below") for slug in ("night-below", "thursdays")]
    names = ["Night Below", "Night Below (thursdays)"]
    for page in ("campaigns/invitation", "campaigns/gamesession", "rolls/savedroll"):
        assert re.findall(r"<option[^>]*>(Night[^<]*)", owner_client.get(f"/admin/{page}/add/").text) == names
    selection = {"action": "delete_selected", "_selected_action": [twin.pk for twin in twins]}
    confirmation = owner_client.post("/admin/campaigns/campaign/", selection).text
    assert sorted(re.findall(r"<strong>(Night[^<]*)", confirmation)) == names
    assert "thursdays)" not in owner_client.get("/c/thursdays/").text
