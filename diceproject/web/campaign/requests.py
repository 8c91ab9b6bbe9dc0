"""Requests on the log's page: the GM asks and withdraws, and players answer."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from diceproject.web.campaign.viewer import Viewer, done, log_view
from rolls.campaigns.access import Caller
from rolls.requests import answering, service

REQUESTS_SHOWN = 20


def context(caller: Caller) -> dict[str, Any]:
    found = service.open_requests(caller, REQUESTS_SHOWN + 1).requests
    return {"requests": found[:REQUESTS_SHOWN], "has_more": len(found) > REQUESTS_SHOWN}


@log_view
@require_POST
def ask(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    arguments = {name: request.POST.get(name, "") for name in ("who", "notation", "label", "hide_target")}
    return done(request, viewer, request_number=service.create_request(viewer.caller, arguments).request)


@log_view
@require_POST
def answer(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    arguments = {name: request.POST.get(name, "") for name in ("who", "total", "bonus", "advantage")}
    answered = answering.answer_request(viewer.caller, {**arguments, "request": number})
    return done(request, viewer, number=answered.number, who=answered.who)


@log_view
@require_POST
def withdraw(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    return done(request, viewer, request_number=service.withdraw_request(viewer.caller, {"request": number}).request)
