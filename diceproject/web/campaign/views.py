"""The pages that read the log."""

import json
import shlex
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from diceproject.web.campaign import filters, play, rows, stream, tray
from diceproject.web.campaign.updates import Position
from diceproject.web.campaign.viewer import Viewer, log_view
from rolls.campaigns.access import Power
from rolls.log import links, proof, queries, repeats
from rolls.log.entries import LogEntry
from rolls.models import Roll
from rolls.services.history import ListRollsArguments, RollNumber

PAGE_SIZE = 40
TV_SIZE = 5
TV_LOOKS_BACK = 12  # more than it shows, since its script leaves out the entries that only moved the turn


@log_view
@require_safe
def log(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    wanted = filters.read(viewer.caller, request.GET)
    before = ListRollsArguments.read({"cursor": request.GET.get("before")}).cursor
    context = _page_of_cards(viewer, replace(wanted, before=before), PAGE_SIZE) | filters.menus(viewer.caller, wanted)
    given = filters.given(request.GET)
    context |= {
        "filters": given,
        "filter_query": urlencode(given),
        "kinds": Roll.Kind.choices,
        "stream": stream.address(viewer.base_path, given),
    }
    if viewer.caller.may(Power.ROLL):
        context |= tray.context(request, viewer)
    return render(request, "log/log.html", context)


@log_view
@require_safe
def tv(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    context = _page_of_cards(replace(viewer, caller=stream.on_tv(viewer.caller)), queries.Filter(), TV_LOOKS_BACK)
    return render(request, "log/tv.html", context | {"keeps": TV_SIZE, "stream": stream.address(request.path)})


def _page_of_cards(viewer: Viewer, wanted: queries.Filter, size: int) -> dict[str, Any]:
    # The page stops at the position that its stream starts from, so no roll is missed or shown twice.
    position = Position.of(viewer.campaign, viewer.caller)
    last = position.number if wanted.before is None else min(position.number, max(wanted.before - 1, 0))
    rolls, earlier = queries.page(viewer.caller, replace(wanted, before=last + 1), size)
    cards, session_titles = rows.cards(rolls, viewer.caller)
    shown = cards.values() if wanted.narrows else rows.with_gaps(cards, first=int(earlier or 1), last=last)
    return {
        "viewer": viewer,
        "rows": list(shown),
        "session_titles": session_titles,
        "earlier": earlier,
        "is_latest": wanted.before is None,
        "position": str(position),
        **play.context(viewer.caller, viewer.campaign),
    }


@log_view
@require_safe
def roll(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    position = Position.of(viewer.campaign, viewer.caller)  # read first, so that no later change is missed
    stored = queries.get(viewer.caller, RollNumber.read({"number": number}).number)
    [entry] = links.present_all([stored], viewer.caller)
    context = {
        "viewer": viewer,
        "entry": entry,
        "repeats": repeats.find(viewer.caller, [entry]).get(number),
        "session_title": next(iter(rows.session_titles([entry]).values()), None),
        "proof": proof.check(stored) if entry.kind else None,  # a secret roll has no kind, for a player
        "command": _command(entry, stored),
        "stream": stream.address(viewer.base_path, {"q": f"#{number}"}),
        "position": str(position),
    }
    return render(request, "log/roll.html", context)


def _command(entry: LogEntry, stored: Roll) -> str:
    """The command that makes this roll again on anyone's machine."""
    if not entry.notation or not entry.seed:
        return ""
    start, steps = proof.history(stored)
    began = f"--entered={start['total']}" if "total" in start else f"--seed={start['seed']}"
    then = [f"--then={json.dumps(step, ensure_ascii=False, sort_keys=True)}" for step in steps]
    return shlex.join(["rollbook", "roll", began, *then, "--", start["notation"]])
