"""Runs Django on a pool of threads.

Django's own ASGI handler opens a thread and a database connection for each request. A WSGI adapter such as a2wsgi
keeps a thread for as long as a client takes to read, so a few stalled downloads would stop every page.
"""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import nullcontext
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from starlette.datastructures import MutableHeaders
from starlette.types import Scope

from diceproject.api import on_loop
from diceproject.api.pending import PendingResponse
from diceproject.server import senders
from diceproject.web.forms import fields
from rolls import database, hosts
from rolls.core import interpreter
from rolls.core.errors import Refusal
from rolls.operations.waiting import until_disconnected

MAX_IN_FLIGHT = 512
ROLLING_PATHS = ("/v1/tools/", "/v1/rolls")  # their operations give way when they have to
PAGES_AT_ONCE = 2  # for each sender, so that one slow page holds up no other, and many leave threads for everyone else
TURN_WAIT_SECONDS = 0.15  # a page that has waited this long for its turn goes ahead without it
FORM_BYTES_BETWEEN_COLLECTIONS = 100_000_000


class ThreadedDjango(ASGIHandler):
    """A request takes one trip to a thread and back. The gateway has already read its body."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._requests = database.WorkQueue(
            "django", threads=settings.DJANGO_THREADS, capacity=MAX_IN_FLIGHT, gives_way=False
        )
        self._turn = threading.Lock()
        self._form_bytes = 0
        self._downloads = database.WorkQueue("downloads", threads=1, capacity=MAX_IN_FLIGHT)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = MutableHeaders(scope=scope)
        headers["content-length"] = str(len(scope["body"]))  # a chunked body has none, and Django needs it
        if settings.PUBLIC_URL:
            _address_publicly(scope, headers)
        on_the_loop = on_loop.can_answer(scope, headers)
        request, response = await (on_loop.answer(scope) if on_the_loop else self._on_a_thread(scope))
        await self._send(response, receive, send)
        if not hasattr(request, "api_request"):
            self._collect_if_due(len(scope["body"]))
        _let_go(request, response)

    def _collect_if_due(self, form_bytes: int) -> None:
        """Django's forms keep their text in cycles of their own, and Python's collector counts objects, not bytes."""
        self._form_bytes += form_bytes
        if self._form_bytes > FORM_BYTES_BETWEEN_COLLECTIONS:
            self._form_bytes = 0
            gc.collect()

    async def _send(self, response: Any, receive: Any, send: Any) -> None:
        if isinstance(response, PendingResponse):
            await response.finish(receive)
        if not response.streaming:
            await self.send_response(response, send)
            return
        hang_up = asyncio.ensure_future(until_disconnected(receive))
        response.streaming_content = self._piece_by_piece(response.streaming_content, hang_up)
        try:
            await self.send_response(response, send)
        finally:
            hang_up.cancel()
            await self._downloads.run(response.close)

    async def _on_a_thread(self, scope: Any) -> Any:
        # A POST mostly waits for a commit, which it shares with the others. Some threads stay free for other senders.
        is_read = scope["method"] in ("GET", "HEAD")
        each = PAGES_AT_ONCE if is_read else max(1, (settings.DJANGO_THREADS - PAGES_AT_ONCE) * 3 // 4)
        respond = self._respond_in_turn if is_read else self._respond
        return await self._requests.run(lambda: respond(scope), f"{is_read} {senders.name(scope)}", each)

    def _respond_in_turn(self, scope: Any) -> Any:
        """Pages are drawn one at a time. Together they would be no quicker, and each would slow every roll."""
        has_turn = self._turn.acquire(timeout=TURN_WAIT_SECONDS)
        try:
            return self._respond(scope)
        finally:
            if has_turn:
                self._turn.release()

    def _respond(self, scope: Any) -> Any:
        request, refusal = self._read_request(scope)
        may_be_a_roll = scope["method"] == "POST" and scope["path"].startswith(ROLLING_PATHS)
        with nullcontext() if may_be_a_roll else interpreter.giving_way():
            response = self.get_response(request) if request else refusal
        if request and not getattr(response, "streaming", False):
            request.close()  # its uploads' temporary files
        return request, response

    def _read_request(self, scope: Any) -> Any:
        """Django answers 500 to a Content-Type that it cannot decode, and to a form that is not in UTF-8."""
        try:
            request, refusal = self.create_request(scope, BytesIO(scope["body"]))
        except ValueError:
            raise Refusal("The Content-Type header cannot be read.", "Check its parameters.") from None
        if request and fields.is_from_a_page(request) and (request.encoding or "utf-8").lower() != "utf-8":
            raise Refusal("A form must be sent in UTF-8.", "Leave the charset out of its Content-Type header.")
        return request, refusal

    async def _piece_by_piece(self, pieces: Iterator[bytes], hang_up: asyncio.Future[None]) -> AsyncIterator[bytes]:
        """A slow reader holds no thread and no connection between pieces."""
        while not hang_up.done() and (piece := await self._downloads.run(lambda: next(pieces, None))) is not None:
            yield piece


def _let_go(request: HttpRequest | None, response: HttpResponseBase) -> None:
    """Django and DRF tie these into reference cycles, so their megabytes would wait for a full garbage collection."""
    for finished in (getattr(request, "api_request", None), request, response):
        if finished is not None:
            vars(finished).clear()


def _address_publicly(scope: Scope, headers: MutableHeaders) -> None:
    """Django takes links, redirects and the CSRF origin from the request, whose host and scheme a proxy may drop."""
    host = headers.get("host", "")
    scheme, _, public_host = settings.PUBLIC_URL.partition("://")
    bypasses_proxy = host != public_host and headers.get("origin") == f"http://{host}" and hosts.is_own_host(host)
    if not bypasses_proxy:
        scope["scheme"], headers["host"] = scheme, public_host
