"""A form that arrives after its sign-in has lapsed is held, and sent on once the same person has signed in."""

import re
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse, QueryDict
from django.middleware.csrf import REASON_NO_CSRF_COOKIE
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views import csrf
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from diceproject.web.forms import fields
from diceproject.web.forms.once import Postponed
from diceproject.web.middleware import View
from diceproject.web.models import HeldForm
from rolls.log.deleting import delete_gradually

LIFETIME = timedelta(days=7)
SENT_UNASKED_WITHIN = timedelta(hours=1)
MAX_HELD = 20  # for each account

_CSRF_TOKEN = re.compile(rf'name="{fields.CSRF}" value="(\w+)"'.encode())


def survive_lapses(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if _asks_to_sign_in(response) and fields.is_from_a_page(request) and not isinstance(response, Postponed):
            return _hold(request, _sender(request))
        # A share link's pages have no CSRF token, and must not depend on who is signed in.
        if fields.is_page(response) and (token := _CSRF_TOKEN.search(response.content)):
            fields.add_to_forms(response, fields.CSRF, token[1].decode)  # cards are drawn without a request
            if request.user.is_active:
                fields.add_to_forms(response, fields.SENDER, lambda: _signer().sign(str(request.user.pk)))
        return response

    return middleware


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Each sign-in replaces the CSRF token. Another site cannot know the sender field, so it vouches for the form."""
    is_only_the_token = reason == REASON_NO_CSRF_COOKIE or reason.startswith("CSRF token")
    if is_only_the_token and (sender := _sender(request)):
        return _hold(request, sender)
    if is_only_the_token and request.user.is_active and request.path == reverse(settings.LOGIN_URL):
        return Postponed(request.get_full_path())  # another tab signed in first, so this one goes on its way
    return csrf.csrf_failure(request, reason)


@login_required
@never_cache
@require_safe
def resume(request: HttpRequest) -> HttpResponse:
    held = HeldForm.objects.filter(token=request.GET.get("form", "").replace("\0", "")).first()
    if held is None or held.user_id != request.user.pk:
        return render(request, "forms/resume.html", {"is_another_users": held is not None})
    data = QueryDict(held.data)
    context = {
        "held": held,
        "fields": fields.pairs(data),
        "typed": fields.typed_text(data),
        "is_recent": held.created_at > timezone.now() - SENT_UNASKED_WITHIN,
    }
    return render(request, "forms/resume.html", context)


def prune_held_forms() -> None:
    delete_gradually(HeldForm.objects.filter(created_at__lt=timezone.now() - LIFETIME))


def _asks_to_sign_in(response: HttpResponse) -> bool:
    return "Location" in response and response["Location"].startswith(f"{reverse(settings.LOGIN_URL)}?next=")


def _signer() -> signing.Signer:
    return signing.Signer(salt="form sender")


def _sender(request: HttpRequest) -> User | None:
    try:
        return User.objects.filter(pk=_signer().unsign(request.POST.get(fields.SENDER, "")), is_active=True).first()
    except signing.BadSignature:
        return None


def _hold(request: HttpRequest, sender: User | None) -> HttpResponse:
    """With no sender there is nobody to hold it for, and the page after the sign-in says that nothing was done."""
    target = reverse("resume", query={"form": _store(request, sender).token} if sender else None)
    if not request.user.is_active:
        target = reverse(settings.LOGIN_URL, query={"next": target})
    return Postponed(target)


def _store(request: HttpRequest, sender: User) -> HeldForm:
    sent = [(name, value) for name, value in fields.pairs(request.POST) if name not in (fields.CSRF, fields.SENDER)]
    kept = [(name, value) for name, value in sent if not fields.is_password(name)]
    is_whole = kept == sent and not request.FILES
    held = HeldForm.objects.create(user=sender, path=request.get_full_path(), data=urlencode(kept), is_whole=is_whole)
    oldest = HeldForm.objects.filter(user=sender).order_by("-created_at").values_list("pk", flat=True)[MAX_HELD:]
    HeldForm.objects.filter(pk__in=list(oldest)).delete()
    return held
