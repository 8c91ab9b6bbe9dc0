"""What every page gets: its security policy, the admin's time zone, and a page in place of a refusal."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from diceproject.web.forms import fields
from rolls import database
from rolls.core.errors import NotFound, Refusal
from rolls.stale import StaleCopy

View = Callable[[HttpRequest], HttpResponse]

# It has no form-action, which would block the redirect to an MCP client after consent.
POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"

_known_zones = cache(available_timezones)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def browser_time_zone(get_response: View) -> View:
    """Shows the admin's times in the browser's time zone, which admin.js puts in a cookie for the admin alone."""

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = request.COOKIES.get("rollbook_zone")
        if not zone or zone not in _known_zones():
            return get_response(request)
        with timezone.override(zone):
            return get_response(request)

    return middleware


class RefusalPages(MiddlewareMixin):
    """Shows a Refusal that a view lets through, or a database outage, as a page."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Http404) and _is_a_form(request):
            error = NotFound("That is no longer there, so nothing was done.", "It may have been removed meanwhile.")
        return refusal_page(request, error) if isinstance(error, (Refusal, *database.OUTAGES)) else None


class InterruptedResponse(HttpResponse):
    """Reports a failure after which the work may have been done all the same."""


def refusal_page(request: HttpRequest, error: Exception) -> HttpResponse:
    """A page's script gets JSON. A form gets back what was typed into it."""
    refusal = error if isinstance(error, Refusal) else database.outage_refusal(error)
    refusal.drop_traceback()
    kind = InterruptedResponse if isinstance(refusal, database.Interrupted) else HttpResponse
    if request.accepts("text/html"):
        content, content_type = _page(request, refusal), None
    else:
        content, content_type = json.dumps(refusal.as_dict()), "application/json"
    return kind(content, content_type=content_type, status=refusal.status, headers=refusal.http_headers())


def _page(request: HttpRequest, refusal: Refusal) -> str:
    template = "refusal.html"
    context: dict[str, Any] = {"refusal": refusal}
    if isinstance(refusal, StaleCopy):
        template = "forms/stale.html"
        context |= {"fields": _carried_over(refusal), "came_from": _came_from(request)}
    elif _is_a_form(request):
        context["typed"] = fields.typed_text(request.POST)
    return render_to_string(template, context)  # without the request it needs no database, which may be down


def _is_a_form(request: HttpRequest) -> bool:
    return fields.is_from_a_page(request) and fields.ONCE in request.POST


def _came_from(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referrer, request.get_host())
    return referrer if is_ours and urlsplit(referrer).path != reverse("resume") else reverse("home")


def _carried_over(stale: StaleCopy) -> list[tuple[str, str]]:
    """The hidden fields of the page that shows both versions. Text that both sides changed has a box instead."""
    in_boxes = {difference.name for difference in stale.differences if difference.was_edited and difference.is_text}
    return [(name, value) for name, value in fields.pairs(stale.merged) if name not in {*in_boxes, fields.ONCE}]
