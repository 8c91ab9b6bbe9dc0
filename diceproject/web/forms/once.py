"""A form acts once. The first request to bring a token and some values runs, and any repeat gets its answer.

The answer may hold a new key or a sign-in cookie. It is therefore stored encrypted, under a key that is made from the
token, which only the browser has.
"""

import json
import secrets
import time
import zlib
from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from diceproject.web.forms import fields
from diceproject.web.middleware import InterruptedResponse, View, refusal_page
from diceproject.web.models import Submission
from rolls import database
from rolls.campaigns import addresses, ratelimit
from rolls.core.errors import Conflict, Refusal, TryLater
from rolls.log.deleting import delete_gradually, in_steps

WAIT_SECONDS = 10  # a repeat holds a thread while it waits for the first request's answer
POLL_SECONDS = 0.05
LONGEST_RUN = timedelta(minutes=10)  # a form that is unfinished after this long was interrupted
ANSWER_LIFETIME = timedelta(hours=1)
LIFETIME = timedelta(days=30)


class Postponed(HttpResponseRedirect):
    """A redirect that did not carry out the form, so the form may come again."""


def act_once(get_response: View) -> View:
    """It lies outside the session, CSRF and message middleware, so that a repeat gets their cookies too."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if fields.is_from_a_page(request) and request.POST.get(fields.ONCE):
            response = _answer(request, get_response)
        else:
            response = get_response(request)
        if fields.is_page(response):
            fields.add_to_forms(response, fields.ONCE, lambda: secrets.token_hex(16))
        return response

    return middleware


def prune_submissions() -> None:
    now = timezone.now()
    oldest_first = Submission.objects.order_by("created_at")
    delete_gradually(oldest_first.filter(created_at__lt=now - LIFETIME))
    for step in in_steps(oldest_first.filter(created_at__lt=now - ANSWER_LIFETIME).exclude(answer="")):
        step.update(answer="")


def _answer(request: HttpRequest, get_response: View) -> HttpResponse:
    attempt = _Attempt(request)
    try:
        if earlier := attempt.claim_or_repeat():
            return earlier
    except (Refusal, *database.OUTAGES) as error:
        return refusal_page(request, error)
    response = get_response(request)
    with suppress(*database.OUTAGES):  # the claim stays, so a repeat still does nothing
        attempt.finish(response)
    return response


class _Attempt:
    """One arrival of a form."""

    def __init__(self, request: HttpRequest) -> None:
        fingerprint = _fingerprint(request)
        self._digest = salted_hmac("form name", fingerprint, algorithm="sha256").hexdigest()
        self._cipher = Fernet(urlsafe_b64encode(salted_hmac("form answer", fingerprint, algorithm="sha256").digest()))
        self._stored = Submission.objects.filter(pk=self._digest)
        self._sign_in = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        self._address = addresses.of_request(request)

    def claim_or_repeat(self) -> HttpResponse | None:
        """Returns an earlier request's answer, or None if this request is the one to act."""
        ratelimit.check_form(self._address)
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            earlier = self._stored.first()
            if earlier is None:
                with suppress(IntegrityError):  # another worker was quicker
                    Submission.objects.create(pk=self._digest)
                    return None
            elif earlier.is_finished:
                return self._repeat(earlier)
            elif earlier.created_at < timezone.now() - LONGEST_RUN:
                raise _interrupted()
            else:
                time.sleep(POLL_SECONDS)
        raise TryLater("Rollbook is still working on this.", "Send it again in a moment: it will be done only once.")

    def finish(self, response: HttpResponse) -> None:
        """A refused form may be sent again, and so may one that only downloads. A failed one may have been done."""
        has_failed = response.status_code == 500 or isinstance(response, InterruptedResponse)
        was_refused = (response.status_code >= 400 and not has_failed) or isinstance(response, Postponed)
        if was_refused:
            ratelimit.note_refused_form(self._address)
        if was_refused or response.streaming or response.has_header("Content-Disposition"):
            self._stored.delete()
            return
        new_sign_in = response.cookies.get(settings.SESSION_COOKIE_NAME)
        answer = {
            "sign_ins": [self._sign_in, new_sign_in.value if new_sign_in else self._sign_in],
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": {name: [cookie.value, dict(cookie)] for name, cookie in response.cookies.items()},
            "content": response.content.decode("latin-1"),
        }
        sealed = self._cipher.encrypt(zlib.compress(json.dumps(answer).encode(), level=1))
        self._stored.update(is_finished=True, answer=sealed.decode())

    def _repeat(self, earlier: Submission) -> HttpResponse:
        answer = json.loads(zlib.decompress(self._cipher.decrypt(earlier.answer))) if earlier.answer else None
        # The next person at this browser must not get the answer by going back and reloading.
        if not answer or self._sign_in not in answer["sign_ins"]:
            raise Conflict("This form was already sent.", "It was not carried out a second time.")
        if answer["status"] >= 500:
            raise _interrupted()
        response = HttpResponse(answer["content"].encode("latin-1"), status=answer["status"], headers=answer["headers"])
        for name, (value, attributes) in answer["cookies"].items():
            response.cookies[name] = value
            response.cookies[name].update(attributes)
        return response


def _interrupted() -> Conflict:
    return Conflict(
        "Rollbook was interrupted while it worked on this.", "See whether it was done before you repeat it."
    )


def _fingerprint(request: HttpRequest) -> str:
    """The same token with other values is another action, as when someone goes back and corrects a form."""
    values = sorted(pair for pair in fields.pairs(request.POST) if pair[0] not in (fields.CSRF, fields.SENDER))
    whole = sha256(json.dumps([request.get_full_path(), values]).encode())
    for _, uploads in request.FILES.lists():
        for upload in uploads:
            whole.update(json.dumps([upload.name, upload.size]).encode())
            for chunk in upload.chunks():
                whole.update(chunk)
            upload.seek(0)
    return whole.hexdigest()
