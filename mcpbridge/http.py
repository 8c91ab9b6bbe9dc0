"""MCP over streamable HTTP, at /mcp, /mcp/sign-in and /mcp/KEY. Django's middleware never sees these requests."""

from contextlib import AbstractAsyncContextManager
from typing import NamedTuple

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER
from mcp_types import DEFAULT_NEGOTIATED_VERSION, HEADER_MISMATCH, PROTOCOL_VERSION_META_KEY, JSONRPCRequest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, QueryParams
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mcpbridge import shortcut
from mcpbridge.oauth import resource, tokens
from mcpbridge.server import build_server
from mcpbridge.visitor import SCOPE_KEY, Visitor
from rolls import database, hosts
from rolls.campaigns import callers, ratelimit
from rolls.campaigns.access import Caller
from rolls.core.errors import Forbidden, Refusal, Unauthorized
from rolls.operations import waiting

PATH = resource.PATH
MAX_IN_FLIGHT = 1_000


def open_to_pages(app: ASGIApp) -> ASGIApp:
    """Lets any web page call. No cookie is read here, and another site's page is never served as a guest."""
    with_cors = CORSMiddleware(
        app,
        allow_origins=["*"],
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["WWW-Authenticate", "Retry-After", "MCP-Protocol-Version"],
    )

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await (with_cors if "origin" in Headers(scope=scope) else app)(scope, receive, send)

    return serve


class McpEndpoint:
    """An ASGI app that finds out who is calling, then passes the request on. The gateway has read its body."""

    def __init__(self) -> None:
        # The SDK's own Host and Origin checks stay off: the gateway and `_identify` make them.
        self._manager = StreamableHTTPSessionManager(build_server(), stateless=True, json_response=True)
        self._in_flight = 0

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answers 503 when overloaded, since proxies and clients know to try again after that."""
        if self._in_flight - waiting.count() >= MAX_IN_FLIGHT:
            raise database.overloaded()
        self._in_flight += 1
        try:
            await self._serve(scope, receive, send)
        finally:
            self._in_flight -= 1

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            caller = await _identify(scope, headers)
            ratelimit.count_call(caller)
            visitor = Visitor(caller, _wants_core_tools(scope), _HttpClient(scope, receive))
        except Refusal as refusal:
            await _refusal_response(refusal, scope, headers)(scope, receive, send)
            return
        body = scope["body"] if scope["method"] == "POST" else b""
        response: Response | None = _version_mismatch(headers, body)
        response = response or await shortcut.answer(self._manager.app, visitor, headers.items(), body)
        if response:
            await response(scope, receive, send)
            return
        # Every answer is JSON, so a client that is vague about what it accepts need not be turned away.
        sdk_headers = [header for header in scope["headers"] if header[0] != b"accept"]
        sdk_headers.append((b"accept", b"application/json, text/event-stream"))
        # The scope is copied, since a cycle through the visitor would keep the request in memory after its answer.
        await self._manager.handle_request({**scope, "headers": sdk_headers, SCOPE_KEY: visitor}, receive, send)


class _HttpClient(NamedTuple):
    scope: Scope
    receive: Receive

    async def hang_up(self) -> None:
        await waiting.until_disconnected(self.receive)

    async def require_access(self) -> None:
        await _identify(self.scope, Headers(scope=self.scope))


async def _identify(scope: Scope, headers: Headers) -> Caller:
    if key := key_in_path(scope["path"]):
        return await callers.keys.aget(key)
    if (authorization := headers.get("authorization")) is not None:
        credential = callers.bearer_token(authorization)
        if credential.startswith(tokens.ACCESS_PREFIX):
            return await tokens.caller_for(credential, _issuer(scope, headers) + PATH)
        return await callers.keys.aget(credential)
    if _is_sign_in(scope["path"]):
        raise Unauthorized("This address needs a sign-in.", "Let the app open Rollbook's sign-in page, or send a key.")
    guest = await callers.for_mcp_guest(scope)
    if (origin := headers.get("origin")) and not hosts.is_own_origin(origin):
        raise Forbidden("A web page of another site may not call as a guest.", "Send a key.")
    return guest


def _refusal_response(refusal: Refusal, scope: Scope, headers: Headers) -> JSONResponse:
    response = JSONResponse(refusal.as_dict(), refusal.status, refusal.http_headers())
    if isinstance(refusal, Unauthorized):
        tried = "authorization" in headers or bool(key_in_path(scope["path"]))
        path = resource.SIGN_IN_PATH if _is_sign_in(scope["path"]) else PATH
        response.headers["WWW-Authenticate"] = resource.challenge(_issuer(scope, headers), path, had_credential=tried)
    return response


def _version_mismatch(headers: Headers, body: bytes) -> JSONResponse | None:
    """The SDK goes by the header alone, so it would serve a 2026 request that lacks it as an older one."""
    header = headers.get(MCP_PROTOCOL_VERSION_HEADER, DEFAULT_NEGOTIATED_VERSION)
    if header not in HANDSHAKE_PROTOCOL_VERSIONS or b"protocolVersion" not in body:
        return None
    try:
        request = JSONRPCRequest.model_validate_json(body)
        version = (request.params or {})["_meta"][PROTOCOL_VERSION_META_KEY]
    except (ValueError, LookupError, TypeError):
        return None
    if version in (None, *HANDSHAKE_PROTOCOL_VERSIONS) or request.method == "initialize":
        return None
    error = {"code": HEADER_MISMATCH, "message": "The MCP-Protocol-Version header must match the version in _meta."}
    return JSONResponse({"jsonrpc": "2.0", "id": request.id, "error": error}, 400)


def key_in_path(path: str) -> str:
    is_below_mcp = path.startswith(PATH + "/") and not _is_sign_in(path)
    return path.removeprefix(PATH).strip("/") if is_below_mcp else ""


def _is_sign_in(path: str) -> bool:
    return path.rstrip("/") == resource.SIGN_IN_PATH


def _issuer(scope: Scope, headers: Headers) -> str:
    return resource.issuer(scope["scheme"], headers["host"])


def _wants_core_tools(scope: Scope) -> bool:
    wanted = QueryParams(scope["query_string"]).get("tools", "all") if scope["query_string"] else "all"
    if wanted not in ("all", "core"):
        raise Refusal("That list of tools is unknown.", "Write ?tools=core, or leave it out.")
    return wanted == "core"
