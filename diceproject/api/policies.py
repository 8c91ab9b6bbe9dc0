"""The classes that REST_FRAMEWORK names: who is calling, what they may do and how often, JSON in and errors out.

Each authentication class leaves a Caller in `request.auth`.
"""

import logging
from typing import IO, Any

from django.http import JsonResponse
from pydantic_core import from_json
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import APIException
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from diceproject.api.on_loop import LoopRequest
from rolls import database
from rolls.campaigns import callers, ratelimit
from rolls.campaigns.access import Caller
from rolls.core.errors import InternalError, Refusal
from rolls.core.text import require_storable

logger = logging.getLogger(__name__)

_HINTS = {415: "Send JSON, with 'Content-Type: application/json'.", 405: "/v1/docs lists what each path takes."}


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller] | None:
        if isinstance(request._request, LoopRequest):
            return None, request._request.caller
        header = request.META.get("HTTP_AUTHORIZATION")
        return None if header is None else (None, callers.keys.get(callers.bearer_token(header)))


class BrowserAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Caller] | None:
        if not (signed_in := super().authenticate(request)):
            return None
        user, slug = signed_in[0], require_storable(request.query_params.get("campaign", ""))
        return user, callers.for_user(user, slug)


class GuestAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        return None, callers.for_guest(request)


class MayRunOperation(BasePermission):
    """Refuses before the body is parsed, with a message that says who may."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if operation := view.operation():
            view.caller.require(operation.needs)
        return True


class CallThrottle(BaseThrottle):
    """REST, MCP and the pages share one count for each caller. Its refusal names the limit and the wait."""

    def allow_request(self, request: Request, view: Any) -> bool:
        ratelimit.count_call(view.caller)
        return True


class JsonObjectParser(BaseParser):
    """Uses pydantic's parser, because Python's neither bounds nesting nor refuses lone surrogates."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            data = from_json(stream.read(), allow_inf_nan=False)
        except ValueError as error:
            raise Refusal(f"The body is not JSON: {error}.") from None
        if not isinstance(data, dict):
            raise Refusal("The body is not a JSON object.", 'Send the arguments by name: {"notation": "2d6"}.')
        return data


class IgnoreAccept(DefaultContentNegotiation):
    """Neither the Accept header nor `?format=`, which is an argument of exports, chooses a renderer."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def exception_handler(error: Exception, context: dict[str, Any]) -> JsonResponse:
    if isinstance(error, APIException):
        body = {"code": error.default_code, "message": str(error.detail), "hint": _HINTS.get(error.status_code, "")}
        return JsonResponse(body, status=error.status_code)
    if isinstance(error, database.OUTAGES):
        error = database.outage_refusal(error)
    if not isinstance(error, Refusal):
        logger.error("%s failed", type(context["view"]).__name__, exc_info=error)
        error = InternalError()
    error.drop_traceback()
    return JsonResponse(error.as_dict(), status=error.status, headers=error.http_headers())
