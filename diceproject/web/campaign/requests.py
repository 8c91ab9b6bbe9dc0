"""Requests on the log's page: the GM asks and withdraws, and players answer."""

from itertools import accumulate
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from diceproject.web.campaign.viewer import Viewer, done, log_view
from rolls.campaigns.access import Caller
from rolls.requests import answering, service, states

REQUESTS_SHOWN = 20
PEOPLE_SHOWN = 200  # in all those requests, since each has a form or a logged answer


def context(caller: Caller) -> dict[str, Any]:
    newest = list(states.requests_of(caller.campaign_id).open()[: REQUESTS_SHOWN + 1])
    people_so_far = accumulate(len(request.people.all()) for request in newest[:REQUESTS_SHOWN])
    fitting = sum(people <= PEOPLE_SHOWN for people in people_so_far)
    return {"requests": states.present_requests(newest[:fitting], caller), "has_more": fitting < len(newest)}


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
