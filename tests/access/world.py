"""Two campaigns in which every text is a marker that says who may know it, and the people who call on them."""

import re
from datetime import timedelta
from types import SimpleNamespace

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, RefreshToken

from mcpbridge.oauth.models import Connection
from rolls.campaigns import services
from rolls.campaigns.callers import digest
from rolls.campaigns.models import MAIN, Campaign, Invitation, Key, ShareLink
from rolls.models import EarlierNotes
from tables.formats import read_paste
from tables.storage import previews
from tests.support.accounts import PASSWORD
from tests.support.clients import Rest

CALLBACK = "http://127.0.0.1/callback"
MARKUP = "<junk a='\">"
SECRET_DIE = "d918273"  # notation has no room for a word

# ours_open_*: anyone in the campaign. ours_hidden_*: its GMs. ours_managed_*: its GMs when signed in.
MARKER = re.compile(rf"(?:ours|theirs)_(?:open|hidden|managed)_[a-z]+|{SECRET_DIE}\b")


def markers(text):
    plain = text.lower().replace("\\_", "_")  # as Markdown writes it
    return {"ours_hidden_notation" if found == SECRET_DIE else found for found in MARKER.findall(plain)}


def has_live_markup(response):
    return "html" in response.get("Content-Type", "") and "<junk" in response.text


def build(site):
    Campaign.objects.filter(slug=MAIN).delete()
    ours, theirs = _campaign("ours", site, SECRET_DIE), _campaign("theirs", site, "d12")
    owner = User.objects.create_superuser("owner", password=PASSWORD)
    former = User.objects.create_user("former")
    former.campaigns.add(ours.campaign)
    cookies = {"owner": _sign_in(owner), "gm": _sign_in(ours.user), "rival": _sign_in(theirs.user)}
    cookies["former"] = _sign_in(former)
    User.objects.filter(pk=former.pk).update(is_active=False)
    welcome = "invited-to-ours_open_name"  # whoever holds it may know that much
    invitation = Invitation.objects.create(campaign=ours.campaign, digest=digest(welcome))
    names = ours.names | {"welcome": welcome, "invitation": invitation.pk, "user": ours.user.pk}
    owner.refresh_from_db()  # the token depends on the last sign-in
    names |= {"owner": owner.pk, "reset": default_token_generator.make_token(owner)}
    names["campaign_type"] = ContentType.objects.get_for_model(Campaign).pk
    preview = previews.begin(ours.user, ours.campaign)
    previews.store(preview, read_paste("# New\n\n1. ours_hidden_fog\n2. Mud"))
    names["preview"] = preview.token
    return SimpleNamespace(ours=ours, theirs=theirs, cookies=cookies, names=names)


def _campaign(side, site, secret_die):
    shown, hidden, managed = (f"{side}_{level}_" for level in ("open", "hidden", "managed"))
    campaign = services.create_campaign(f"{shown}slug", f"{shown}name{MARKUP}")
    user = User.objects.create_user(f"{shown}gm", password=PASSWORD)
    user.campaigns.add(campaign)
    keys = {
        "gm": Key(campaign=campaign, name=f"{shown}assistant{MARKUP}"),
        "player": Key(campaign=campaign, name=f"{shown}player{MARKUP}", role="player"),
        "revoked": Key(campaign=campaign, name=f"{managed}key", revoked_at=timezone.now()),
    }
    secrets = {name: services.issue_key(key) for name, key in keys.items()}
    links = ShareLink.objects.filter(campaign=campaign)
    links.create(campaign=campaign, role="player", token=f"{managed}revoked", revoked_at=timezone.now())
    link = links.create(campaign=campaign, role="player", token=f"{managed}player")
    links.create(campaign=campaign, role="watcher", token=f"{managed}watcher")
    connection = _connect_an_app(campaign, user, side, site)
    _play(Rest(secrets["gm"]), shown, hidden, secret_die)
    campaign.rolls.filter(number=2).update(seed_chosen=False)  # a chosen seed would keep it out of the statistics
    Rest(secrets["player"]).call("dice_roll", notation="2d6", label=f"{shown}own")
    names = {
        "campaign": campaign.pk,
        "slug": campaign.slug,
        "key": keys["player"].pk,
        "link": link.pk,
        "app": connection.pk,
        "session": campaign.sessions.get(title=f"{shown}session").pk,
        "earlier": EarlierNotes.objects.get(session__campaign=campaign).pk,
        "entry": campaign.journal.get().pk,
        "request": campaign.requests.get(number=1).pk,
        "roll": campaign.rolls.get(number=2).pk,
        "saved": campaign.saved_rolls.get(players_may_use=True).pk,
        "tracker": campaign.trackers.get(name=f"{shown}hero").pk,
        "tracker_note": campaign.trackers.get(name=f"{shown}hero").note,
        "table": campaign.tables.get(slug=f"{hidden}id").pk,
        "deleted": campaign.tables.exclude(deleted_at=None).get().pk,
        "builtin": campaign.tables.model.objects.builtin().get(slug="npc_full").pk,
        "pool": campaign.pools.get().pk,
        "deck": campaign.pools.get().table_id,
    }
    return SimpleNamespace(campaign=campaign, user=user, keys=secrets, names=names)


def _play(gm, shown, hidden, secret_die):
    """Roll 1 is open, 2 is secret, 3 is an open draw on a private table, and 4 a secret draw on a private deck.

    Entry 5 starts a fight, in which a secret combatant has the turn. A player makes roll 6 afterwards.
    """
    gm.call("update_session", start=f"{shown}session", notes=f"{hidden}earlier{MARKUP}")
    gm.call("update_session", notes=f"{hidden}notes{MARKUP}", add_note=f"{hidden}journal{MARKUP}")
    gm.call("save_roll", name=f"{shown}saved", notation="8d6", players_may_use=True)
    gm.call("save_roll", name=f"{hidden}saved", notation=f"{hidden}dragon: 26d6")
    details = {"title": f"{hidden}title{MARKUP}", "genre": f"{hidden}genre", "tags": [f"{hidden}tag{MARKUP}"]}
    gm.call(
        "save_table", id=f"{hidden}id", text=f"{hidden}draft{MARKUP}", description=f"{hidden}about{MARKUP}", **details
    )
    gm.call("save_table", id=f"{hidden}id", text=f"d1\n1 {shown}drawn{MARKUP}\n2 {hidden}row")
    gm.call(
        "save_table",
        id=f"{hidden}deck",
        text=f"{hidden}card{MARKUP}\n{hidden}other{MARKUP}",
        no_repeats=True,
        title=f"{hidden}pack{MARKUP}",
    )
    gm.call("save_table", id="weather", text=f"{hidden}override")
    gm.call("save_table", id=f"{shown}table", text=f"{shown}row", players_may_use=True)
    gm.call("save_table", id=f"{hidden}deleted", text=f"{hidden}gone", players_may_use=True)
    gm.delete(f"/v1/tables/{hidden}deleted")
    gm.call("dice_roll", notation="1d20", label=f"{shown}label{MARKUP}", who=f"{shown}who")
    gm.call(
        "dice_roll",
        notation=f"1{secret_die}",
        label=f"{hidden}label{MARKUP}",
        who=f"{hidden}who",
        secret=True,
        seed=f"{hidden}seed",
    )
    gm.call("roll_table", table=f"{hidden}id")
    gm.call("roll_table", table=f"{hidden}deck", secret=True)
    for number in (1, 2):
        gm.send("patch", f"/v1/rolls/{number}", {"note": f"{hidden}note{MARKUP}"})
    trackers = [{"name": f"{shown}hero", "set": 9, "max": 12, "initiative": 5, "note": f"{shown}prone{MARKUP}"}]
    trackers += [{"name": f"{hidden}lurker{MARKUP}", "set": f"1{secret_die}", "initiative": 20, "secret": True}]
    gm.call("track", changes=[*trackers, {"name": f"{shown}clock{MARKUP}", "max": 6}])
    gm.call("update_session", start=f"{shown}later{MARKUP}", notes=f"{hidden}notes{MARKUP}")
    asked = {"who": [f"{shown}asked{MARKUP}", "Ann"], "label": f"{shown}save{MARKUP}"}
    gm.call("request_roll", notation=f"1d20 vs 15 # {hidden}poison", hide_target=True, **asked)
    gm.call("request_roll", notation=f"@{hidden}saved", who=["Bo"])


def _connect_an_app(campaign, user, side, site):
    application = Application.objects.create(
        name=f"{side}_open_app{MARKUP}",
        client_id=f"{side}_open_app",
        client_type="public",
        client_secret="",
        authorization_grant_type="authorization-code",
        redirect_uris=CALLBACK,
    )
    connection = Connection.objects.create(
        application=application, user=user, campaign=campaign, last_used_at=timezone.now() + timedelta(days=1)
    )
    grant = {"application": application, "user": user, "resource": [f"{site}/mcp"]}
    access = AccessToken.objects.create(token=f"rba_{side}", expires=timezone.now() + timedelta(days=1), **grant)
    RefreshToken.objects.create(token=f"rbr_{side}", access_token=access, token_family=connection.token_family, **grant)
    return connection


def _sign_in(user):
    client = Client()
    client.force_login(user)
    return client.session.session_key
