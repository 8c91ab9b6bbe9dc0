"""Who is looking at a log page: a signed-in GM under /c/SLUG/, or whoever holds a link under /l/TOKEN/."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils.decorators import decorator_from_middleware
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from diceproject.web.middleware import RefusalPages
from rolls.campaigns import addresses, callers, ratelimit
from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Viewer:
    caller: Caller
    base_path: str
    by_link: bool = False

    @cached_property
    def campaign(self) -> Campaign:
        return Campaign.objects.select_related("current_session").get(pk=self.caller.campaign_id)

    @cached_property
    def may(self) -> dict[str, bool]:
        return powers(self.caller)


def powers(caller: Caller) -> dict[str, bool]:
    """For templates, as in `viewer.may.roll`."""
    return {power.name.lower(): caller.may(power) for power in Power}


def done(request: HttpRequest, viewer: Viewer, *, message: str = "", page: str = "", **answer: object) -> HttpResponse:
    """Answers a form that has acted. A plain form is led to a page of the campaign, which shows the message.

    A page's script gets the `answer` as JSON instead, if there is one. The stream then brings what has changed.
    """
    if answer and not request.accepts("text/html"):
        return JsonResponse(answer)
    if message:
        messages.success(request, message)
    return redirect(viewer.base_path + page)


def log_view(view: View) -> View:
    """Turns `view(request, viewer, **kwargs)` into a view for both prefixes."""

    @csrf_protect
    @login_required
    def signed_in(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, Viewer(callers.for_user(request.user, slug), f"/c/{slug}/"), **kwargs)

    @decorator_from_middleware(RefusalPages)  # so that an error page gets the link's headers too
    def by_link(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponseBase:
        # No cookie counts here, so a GM's sign-in shows nothing more, and there is nothing for CSRF to borrow.
        caller = callers.for_link(token)
        if request.method in ("GET", "HEAD"):
            ratelimit.count_page(caller, addresses.of_request(request), view.__name__)
        else:
            ratelimit.count_call(caller)
        return view(request, Viewer(caller, f"/l/{token}/", by_link=True), **kwargs)

    @csrf_exempt
    @never_cache
    @wraps(view)
    def either(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if "slug" in kwargs:
            return signed_in(request, **kwargs)
        response = by_link(request, **kwargs)
        response["Referrer-Policy"] = "no-referrer"
        response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return either
