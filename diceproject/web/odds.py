"""The odds page, and the address of one chart that a GM can give to players."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from diceproject.web.campaign.viewer import Viewer, log_view
from diceproject.web.connect import site_url
from rolls import network
from rolls.campaigns import addresses, callers, ratelimit
from rolls.campaigns.access import Caller, Power, Role
from rolls.campaigns.models import Campaign
from rolls.charts.odds import OddsChart, Series
from rolls.core.errors import NotFound, OverLimit, RateLimited, Refusal
from rolls.services import saved
from rolls.services.dice import dice_odds

MAX_ROLLS = 4
_SALT = "rollbook.shared-odds"
_PLACEHOLDERS = ("2d6+3", "1d20+5 vs 15", "4d6kh3", "pbta(+2)")
_EXAMPLES: dict[str, dict[str, Any]] = {
    "Advantage": {"roll": ["1d20", "1d20 adv", "1d20 dis"], "show": "at-least"},
    "Greatsword or greataxe": {"roll": ["2d6", "1d12"]},
    "Ability scores": {"roll": ["3d6", "4d6kh3"]},
    "Fireball": {"roll": ["8d6"]},
    "Blades in the Dark": {"roll": ["blades(1)", "blades(2)", "blades(3)"]},
}


@dataclass
class Box:
    """One of the form's boxes for a roll."""

    number: int
    text: str
    placeholder: str
    refusal: Refusal | None = None


@require_safe
def odds(request: HttpRequest) -> HttpResponse:
    own_slugs = list(Campaign.objects.run_by(request.user).values_list("used_slugs__slug", flat=True))
    slug = request.GET.get("campaign", "")
    if slug not in own_slugs:
        slug = ""  # a link that another campaign's GM shared still works, with one's own saved rolls
    if own_slugs:
        caller = callers.for_user(request.user, slug or None)
    elif callers.serves_guests(request):
        caller = callers.for_guest(request)
    elif request.user.is_active:
        raise Refusal("You run no campaign.", "Make one in the admin.")
    else:
        return redirect_to_login(request.get_full_path())
    return render(request, "odds.html", _context(request, caller) | {"campaign_slug": slug})


@require_safe
@log_view
def campaign_odds(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return render(request, "reports/odds.html", _context(request, viewer.caller) | {"viewer": viewer})


@require_safe
def shared_odds(request: HttpRequest) -> HttpResponse:
    """Needs no sign-in. The address holds its rolls and is signed, so it opens that chart and nothing else."""
    try:
        shared = signing.Signer(salt=_SALT).unsign_object(request.GET.get("chart", ""))
    except signing.BadSignature:
        raise NotFound("This address is incomplete, or no longer works.", "Ask the GM for a new one.") from None
    caller = callers.with_no_campaign(f"guest:{addresses.of_request(request)}")
    series = [_series(caller, number, name, notation) for number, name, notation in shared]
    chart = OddsChart(series, _wants_at_least(request))
    return render(request, "reports/shared_odds.html", {"chart": chart, "token": request.GET["chart"]})


def _shared_address(request: HttpRequest, caller: Caller, chart: OddsChart) -> str | None:
    """There is none for a chart that uses a saved roll which players may not see."""
    player = replace(caller, role=Role.PLAYER)
    try:
        for series in chart.series:
            saved.parse(player, series.name)
    except Refusal:
        return None
    rolls = [(series.number, series.name, series.odds.notation) for series in chart.series]
    query = {"chart": signing.Signer(salt=_SALT).sign_object(rolls, compress=True)}
    if chart.at_least:
        query["show"] = "at-least"
    return f"{network.for_other_devices(site_url(request))}{reverse('shared-odds')}?{urlencode(query)}"


def _wants_at_least(request: HttpRequest) -> bool:
    return request.GET.get("show") == "at-least"


def _context(request: HttpRequest, caller: Caller) -> dict[str, Any]:
    texts = [text.strip() for text in request.GET.getlist("roll")]
    if len(texts) > MAX_ROLLS:
        raise OverLimit(f"The chart holds {MAX_ROLLS} rolls, and this link has {len(texts)}.")
    pairs = zip_longest(texts, _PLACEHOLDERS, fillvalue="")
    boxes = [Box(number, *pair) for number, pair in enumerate(pairs, 1)]
    series = [found for box in boxes if box.text and (found := _work_out(box, caller))]
    at_least = _wants_at_least(request)
    chart = OddsChart(series, at_least) if series else None
    may_share = caller.may(Power.MANAGE)
    return {
        "boxes": boxes,
        "at_least": at_least,
        "chart": chart,
        "may_share": may_share,
        "shared_address": _shared_address(request, caller, chart) if chart and may_share else None,
        "examples": {name: urlencode(query, doseq=True) for name, query in _EXAMPLES.items()},
    }


def _work_out(box: Box, caller: Caller) -> Series | None:
    try:
        return _series(caller, box.number, box.text, box.text)
    except RateLimited:
        raise
    except Refusal as refusal:
        box.refusal = refusal
        return None


def _series(caller: Caller, number: int, name: str, notation: str) -> Series:
    ratelimit.count_call(caller)
    return Series(number, name, dice_odds(caller, {"notation": notation}))
