"""A REST call that the server finishes on its event loop, so that waiting for a commit or a player holds no thread."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.views import APIView
from starlette.types import Receive

from rolls.campaigns import callers
from rolls.operations import waiting
from rolls.operations.operation import as_json

GetResult = Callable[[waiting.Client], Awaitable[BaseModel]]


class PendingResponse(HttpResponse):
    """Its content is the answer so far, if there is one, until `finish` replaces that."""

    def __init__(self, view: APIView, get_result: GetResult, status: int, answer_so_far: bytes = b"") -> None:
        super().__init__(answer_so_far, content_type="application/json", status=status)
        self._view, self._get_result = view, get_result

    async def finish(self, receive: Receive) -> None:
        try:
            self.content = as_json(await self._get_result(_RestClient(self._view.request, receive)))
        except Exception as error:
            refusal = self._view.handle_exception(error)
            self.status_code, self.content = refusal.status_code, refusal.content
            for name, value in refusal.items():
                self[name] = value
        self["Content-Length"] = len(self.content)


@dataclass(frozen=True)
class _RestClient:
    request: Request
    receive: Receive

    async def hang_up(self) -> None:
        await waiting.until_disconnected(self.receive)

    async def require_access(self) -> None:
        if (authorization := self.request.META.get("HTTP_AUTHORIZATION")) is not None:
            await callers.keys.aget(callers.bearer_token(authorization))
        else:
            authenticator: Any = self.request.successful_authenticator
            await waiting.answers.run(lambda: authenticator.authenticate(self.request))
