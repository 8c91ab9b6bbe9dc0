"""Runs the view of a program's roll on the event loop, since a thread would cost more than the roll does.

The view is the usual one. Its key is looked up beforehand and its operation is awaited afterwards, so it makes no query
itself. The middleware for sessions and forms is left out, since a call with a key uses neither.
"""

from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.common import CommonMiddleware
from django.middleware.security import SecurityMiddleware
from django.urls import resolve
from starlette.datastructures import Headers
from starlette.types import Scope

from diceproject.web.middleware import content_security_policy
from rolls.campaigns import callers
from rolls.campaigns.access import Caller

MAX_BYTES = 4_096  # of the headers and the body, which the loop can read in a millisecond or two

_PATHS = ("/v1/tools/", "/v1/rolls", "/v1/requests", "/v1/trackers")
_CONTENT_TYPES = ("application/json", "application/json;charset=utf-8")
_MIDDLEWARE = (SecurityMiddleware, content_security_policy, CommonMiddleware, XFrameOptionsMiddleware)


class LoopRequest(ASGIRequest):
    caller_or_error: Caller | Exception

    @property
    def caller(self) -> Caller:
        """A failed look-up is raised inside the view, which answers it as it would on a thread."""
        if isinstance(self.caller_or_error, Exception):
            raise self.caller_or_error
        return self.caller_or_error


def can_answer(scope: Scope, headers: Headers) -> bool:
    """Takes only small, plain calls with a key. A browser's, and any that might be slow to read, go to a thread."""
    if scope["method"] != "POST" or scope["query_string"] or not scope["path"].startswith(_PATHS):
        return False
    if "authorization" not in headers or settings.SESSION_COOKIE_NAME in headers.get("cookie", ""):
        return False
    size = len(scope["body"]) + sum(len(name) + len(value) for name, value in scope["headers"])
    content_type = ",".join(headers.getlist("content-type"))  # Django joins a repeated header too
    return size <= MAX_BYTES and content_type.lower().replace(" ", "") in _CONTENT_TYPES


async def answer(scope: Scope) -> tuple[HttpRequest, Any]:
    request = LoopRequest(scope, BytesIO(scope["body"]))
    try:
        request.caller_or_error = await callers.keys.aget(callers.bearer_token(request.META["HTTP_AUTHORIZATION"]))
    except Exception as error:
        request.caller_or_error = error
    return request, _get_response(request)


def _call_view(request: HttpRequest) -> HttpResponse:
    match = resolve(request.path_info)
    response: HttpResponse = match.func(request, *match.args, **match.kwargs)
    return response


def _within_middleware(view: Any) -> Any:
    handler: Any = convert_exception_to_response(view)
    for middleware in reversed(_MIDDLEWARE):
        handler = convert_exception_to_response(middleware(handler))
    return handler


_get_response = _within_middleware(_call_view)
