"""The ASGI application. It checks each request, then hands it to MCP, the live log, the static files or Django."""

import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import cast

from django.conf import settings
from django.contrib.staticfiles.finders import AppDirectoriesFinder
from servestatic import ServeStaticASGI
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diceproject import housekeeping
from diceproject.server import bodies, senders
from diceproject.server.threaded import ThreadedDjango
from diceproject.web.campaign import stream
from mcpbridge import http as mcp_http
from rolls import hosts
from rolls.campaigns import addresses, ratelimit
from rolls.core import interpreter
from rolls.core.errors import Refusal

HEALTH_PATH = "/healthz"


class Gateway:
    def __init__(self) -> None:
        self._mcp = mcp_http.McpEndpoint()
        self._admit_mcp = mcp_http.open_to_pages(self._admit)  # so that a web page can read these refusals too
        self._live = stream.LiveLog()
        self._django = ThreadedDjango()
        self._static = _static_files()
        self._lifespan = Router(lifespan=self._running).lifespan

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
        else:
            await (self._admit_mcp if _is_mcp(scope["path"]) else self._admit)(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            _check_host(scope)
            if scope["http_version"] == "1.0":  # the only sign of an nginx that was told to add no header
                MutableHeaders(scope=scope).append("via", "1.0 proxy")
            send = _limit_wrong_credentials(scope, send)
            with ExitStack() as held:
                if (body := await bodies.read(scope, receive, held)) is not None:
                    # uvicorn keeps its own scope for as long as the connection is idle, so the body goes in a copy.
                    await self._route(scope["path"])({**scope, "body": body}, bodies.replay(body, receive), send)
        except Refusal as refusal:
            await JSONResponse(refusal.as_dict(), refusal.status, refusal.http_headers())(scope, receive, send)

    def _route(self, path: str) -> ASGIApp:
        if _is_mcp(path):
            return self._mcp
        if path.startswith(stream.PATH):
            return self._live
        return self._static if path.startswith(settings.STATIC_URL) else self._django

    @asynccontextmanager
    async def _running(self, _: object) -> AsyncIterator[None]:
        interpreter.hand_back_freed_memory()
        housekeeping.start()
        threading.Thread(target=ratelimit.share_forever, name="ratelimit", daemon=True).start()
        async with self._mcp.running():
            interpreter.keep_collections_short()
            yield


def _is_mcp(path: str) -> bool:
    return path == mcp_http.PATH or path.startswith(mcp_http.PATH + "/")


def _check_host(scope: Scope) -> None:
    if scope["path"] == HEALTH_PATH:  # a load balancer asks by whatever name it likes, and learns nothing
        MutableHeaders(scope=scope)["host"] = "localhost"
    else:
        hosts.require_known(Headers(scope=scope).get("host", ""))


def _limit_wrong_credentials(scope: Scope, send: Send) -> Send:
    """Refuses the request, or returns a `send` that tells the rate limiter whether its key or link worked."""
    credential = senders.credential(scope)
    if not (credential and settings.RATE_LIMIT):
        return send
    address = addresses.of_scope(scope)
    ratelimit.check_credential(credential, address)

    async def send_and_note(message: Message) -> None:
        status = message.get("status")
        if status in (200, 201):
            ratelimit.note_credential(credential, address, worked=True)
        elif status == 401 or (status == 404 and senders.link_token(scope)):
            ratelimit.note_credential(credential, address, worked=False)
        await send(message)

    return send_and_note


def _static_files() -> ASGIApp:
    """Serves the files from where they are installed, so there is no collectstatic step."""
    for_development = {"autorefresh": True, "max_age": 0} if settings.DEBUG else {}
    files = ServeStaticASGI(None, allow_unsafe_symlinks=True, **for_development)  # uv may install by symlink
    for storage in AppDirectoriesFinder().storages.values():
        files.add_files(storage.path(""), prefix=settings.STATIC_URL)
    return cast(ASGIApp, files)
