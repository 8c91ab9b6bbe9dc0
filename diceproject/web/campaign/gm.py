"""The GM's side of the log: amending rolls, sessions and their notes, the journal, and share links."""

from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from diceproject.web.campaign.viewer import Viewer, done, log_view
from diceproject.web.connect import site_url
from rolls import network, stale
from rolls.campaigns import links
from rolls.campaigns.access import Power
from rolls.campaigns.models import MAX_NOTES_LENGTH, Campaign, ShareLink
from rolls.core.errors import Refusal
from rolls.journal.service import create_journal_entry, list_journal
from rolls.log import queries
from rolls.services.history import RollNumber, amend_roll
from rolls.services.sessions import (
    create_session,
    current_session,
    get_session,
    list_earlier_notes,
    list_sessions,
    restore_notes,
    update_session,
)

LATEST_ENTRIES = 5  # of the journal, on the Session tab


def _typed(request: HttpRequest, name: str) -> str:
    return request.POST.get(name, "").replace("\r\n", "\n").strip()


@log_view
@require_POST
def reveal(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    entry = amend_roll(viewer.caller, {"number": request.POST.get("number"), "secret": False})
    message = f"Revealed roll #{entry.number} to the players."
    return done(request, viewer, message=message, page=f"rolls/{entry.number}/", number=entry.number)


@log_view
@require_POST
def hide(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    amend_roll(viewer.caller, {"number": number, "secret": True})
    return done(request, viewer, message=f"Hid roll #{number} from the players.", page=f"rolls/{number}/")


@log_view
@require_POST
def undo_void(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    amend_roll(viewer.caller, {"number": number, "void_reason": ""})
    return done(request, viewer, message=f"Roll #{number} counts again.", page=f"rolls/{number}/")


@log_view
@require_POST
def amend(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    viewer.caller.require(Power.RUN_GAME)
    changes = {name: _typed(request, name) for name in ("label", "note", "void_reason") if name in request.POST}
    if changes.get("void_reason") == "":
        raise Refusal("Voiding a roll needs a reason.", "Go back and give one.")
    with transaction.atomic():
        Campaign.objects.locked().get(pk=viewer.caller.campaign_id)
        roll = queries.get(viewer.caller, RollNumber.read({"number": number}).number)
        stale.check(request, stale.texts(**{name: getattr(roll, name) for name in changes}))
        amend_roll(viewer.caller, {"number": number, **changes})
    verb = "Voided" if "void_reason" in changes else "Saved"
    return done(request, viewer, message=f"{verb} roll #{number}.", page=f"rolls/{number}/")


@log_view
def session(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewer.caller.require(Power.RUN_GAME)
    if request.method == "POST":
        _save_notes(request, viewer)
        return done(request, viewer, message="Saved the notes.", page="session/")
    current = current_session(viewer.caller)
    context = {
        "viewer": viewer,
        "current": current,
        "max_length": MAX_NOTES_LENGTH,
        "earlier_notes": current and list_earlier_notes(viewer.caller, {"id": current.pk}),
        "journal": list_journal(viewer.caller, {"limit": LATEST_ENTRIES}),
        "sessions": list_sessions(viewer.caller, {"cursor": request.GET.get("before")}),
    }
    return render(request, "log/session.html", context)


@transaction.atomic
def _save_notes(request: HttpRequest, viewer: Viewer) -> None:
    Campaign.objects.locked().get(pk=viewer.caller.campaign_id)
    current = current_session(viewer.caller)
    stale.check(request, stale.texts(session=current, notes=current and current.notes))
    update_session(viewer.caller, {"notes": _typed(request, "notes")})


@log_view
@require_POST
def start_session(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    started = create_session(viewer.caller, {"title": _typed(request, "title")})
    return done(request, viewer, message=f"Started {started.title}. New rolls go into it.", page="session/")


@log_view
def earlier_notes(request: HttpRequest, viewer: Viewer, session_id: int) -> HttpResponse:
    if request.method == "POST":
        restored = restore_notes(viewer.caller, {"id": session_id, "version": request.POST.get("version")})
        return done(request, viewer, message=f"Restored earlier notes of {restored.title}.", page="session/")
    context = {
        "viewer": viewer,
        "earlier_notes": list_earlier_notes(viewer.caller, {"id": session_id, "cursor": request.GET.get("before")}),
        "session": get_session(viewer.caller, {"id": session_id}),
    }
    return render(request, "log/earlier_notes.html", context)


@log_view
def journal(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        create_journal_entry(viewer.caller, {"text": _typed(request, "text")})
        return done(request, viewer, message="Added the entry to the journal.", page="session/")
    session_id = request.GET.get("session")
    wanted = {
        "query": request.GET.get("q"),
        "cursor": request.GET.get("before"),
        "game_session": session_id and f"id:{session_id}",
    }
    return render(request, "log/journal.html", {"viewer": viewer, "journal": list_journal(viewer.caller, wanted)})


@log_view
def share(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewer.caller.require(Power.MANAGE)
    if (role := request.POST.get("role")) in ShareLink.Role.values:
        links.ensure(viewer.caller, ShareLink.Role(role))
        messages.success(request, "The link is ready to share.")
        return redirect(request.get_full_path())
    site = network.for_other_devices(site_url(request), request.GET.get("address", ""))
    host, active = urlsplit(site).hostname or "", links.by_role(viewer.caller)
    context = {
        "viewer": viewer,
        "offers": [_offer(role, active.get(role), site) for role in ShareLink.Role],
        "answers_this_machine_only": settings.LOCAL_ONLY,
        "names_this_machine": network.is_loopback(host),
        "is_on_home_network": settings.HOME_NETWORK,
        "other_addresses": [address for address in network.addresses_for(site_url(request)) if address != host],
    }
    return render(request, "log/share.html", context)


def _offer(role: ShareLink.Role, link: ShareLink | None, site: str) -> dict[str, object]:
    if link is None:
        return {"role": role}
    url = f"{site}/l/{link.token}/"
    return {"role": role, "link": link, "url": url, "qr": segno.make_qr(url).svg_data_uri(light="#fff", omitsize=True)}


@log_view
def revoke_link(request: HttpRequest, viewer: Viewer, link_id: int) -> HttpResponse:
    if request.method != "POST":
        return render(request, "log/revoke.html", {"viewer": viewer, "link": links.get(viewer.caller, link_id)})
    links.revoke(viewer.caller, link_id)
    return done(request, viewer, message="Revoked the link. Pages that had it open have stopped.", page="share/")
