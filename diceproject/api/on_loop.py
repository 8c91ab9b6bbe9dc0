"""Runs the view of a program's roll on the event loop, since a thread would cost more than the roll does.

The view is the usual one. Its key is looked up beforehand and its operation is awaited afterwards, so it makes no query
itself. The middleware for sessions and forms is left out, since a call with a key uses neither.
"""

from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse
from django.middleware.security import SecurityMiddleware
from django.urls import resolve
from starlette.datastructures import Headers
from starlette.types import Scope

from diceproject.web.middleware import content_security_policy
from rolls.campaigns import callers
from rolls.campaigns.access import Caller

_PATHS = ("/v1/tools/", "/v1/rolls", "/v1/requests", "/v1/trackers")


class LoopRequest(ASGIRequest):
    caller: Caller


def can_answer(scope: Scope, headers: Headers) -> bool:
    is_plain_post = scope["method"] == "POST" and not scope["query_string"]
    return is_plain_post and scope["path"].startswith(_PATHS) and "authorization" in headers


async def answer(scope: Scope) -> Any:
    request = LoopRequest(scope, BytesIO(scope["body"]))
    request.caller = await callers.keys.aget(callers.bearer_token(request.META["HTTP_AUTHORIZATION"]))
    return _get_response(request)


def _call_view(request: HttpRequest) -> HttpResponse:
    match = resolve(request.path_info)
    response: HttpResponse = match.func(request, *match.args, **match.kwargs)
    return response


_get_response = SecurityMiddleware(content_security_policy(convert_exception_to_response(_call_view)))  # type: ignore
