"""Limits failed sign-ins, without letting a stranger lock anyone out.

An address gets fewer tries than an account, so one address cannot lock an account. Many addresses together can, so a
browser that has signed in to the account before has a count of its own.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from rolls.campaigns import addresses, ratelimit
from rolls.campaigns.callers import digest
from rolls.campaigns.models import Counter, PasswordChange
from rolls.core.text import UNSTORABLE

WINDOW_SECONDS = 300
TRIES_FOR_ADDRESS = TRIES_FOR_BROWSER = 10
TRIES_FOR_ACCOUNT = 30

BROWSER_COOKIE = "rollbook_browser"
BROWSER_LIFETIME = timedelta(days=365)


class Attempt:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self._username = str(UsernameField(max_length=150).to_python(request.POST.get("username")))
        self._counters: list[Counter] = []

    def count(self) -> None:
        """Call it before checking the password, so that tries which arrive together are all counted."""
        limits = self._limits().items()
        self._counters = [ratelimit.count_sign_in(identity, limit, WINDOW_SECONDS) for identity, limit in limits]

    def succeed(self, response: HttpResponse) -> None:
        for counter in self._counters:
            ratelimit.take_back(counter)
        remember_browser(response, self._username)

    def _limits(self) -> dict[str, int]:
        account, suffix = digest(self._username), self._recent_password_change()
        if browser := self._request.get_signed_cookie(BROWSER_COOKIE, "", salt=account, max_age=BROWSER_LIFETIME):
            return {f"login-browser:{browser}{suffix}": TRIES_FOR_BROWSER}
        address = addresses.network_of(addresses.of_request(self._request))
        return {
            f"login-address:{address}{suffix}": TRIES_FOR_ADDRESS,
            f"login-account:{account}{suffix}": TRIES_FOR_ACCOUNT,
        }

    def _recent_password_change(self) -> str:
        """Gives the counters new names after a change of password, so that a lock-out from before it is lifted."""
        if UNSTORABLE.search(self._username):
            return ""
        since = timezone.now() - timedelta(seconds=WINDOW_SECONDS)
        change = PasswordChange.objects.filter(user__username=self._username, changed_at__gt=since).first()
        return f" {change.pk} {change.changed_at}" if change else ""


class PasswordChangeRecorder:
    """Django tells each password validator of a new password, whether a page or a command set it."""

    def validate(self, password: str, user: User | None = None) -> None:
        """Any password passes."""

    def get_help_text(self) -> str:
        return "A change of password signs the account out elsewhere, and disconnects its apps."

    def password_changed(self, password: str, user: User) -> None:
        PasswordChange.objects.update_or_create(user=user, defaults={"changed_at": timezone.now()})


def remember_browser(response: HttpResponse, username: str) -> None:
    response.set_signed_cookie(
        BROWSER_COOKIE,
        secrets.token_hex(16),
        salt=digest(username),
        max_age=BROWSER_LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
