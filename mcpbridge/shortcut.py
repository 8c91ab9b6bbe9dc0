"""Answers a plain `tools/call` without the SDK's transport, which costs more than rolling and storing do.

The call must still pass the SDK's own checks. If it fails any, `answer` returns None and the SDK refuses it.
"""

from typing import Any

from mcp.server.lowlevel import Server
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER, InboundModernRoute, classify_inbound_request
from mcp_types import DEFAULT_NEGOTIATED_VERSION, SERVER_INFO_META_KEY, CallToolRequestParams, JSONRPCRequest, methods
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import from_json
from starlette.responses import Response

from mcpbridge import catalog, tools
from mcpbridge.visitor import Visitor

METHOD = "tools/call"


async def answer(server: Server[Any], visitor: Visitor, headers: list[tuple[str, str]], body: bytes) -> Response | None:
    by_name = dict(headers)
    if len(by_name) < len(headers) or not by_name.get("content-type", "").startswith("application/json"):
        return None
    version = by_name.get(MCP_PROTOCOL_VERSION_HEADER, DEFAULT_NEGOTIATED_VERSION)
    try:
        message = from_json(body)
        call = JSONRPCRequest.model_validate(message)
        methods.validate_client_request(METHOD, version, call.params)
        params = CallToolRequestParams.model_validate(call.params, by_name=False)
    except (ValueError, KeyError):
        return None
    is_modern = version not in HANDSHAKE_PROTOCOL_VERSIONS
    if call.method != METHOD or params.name not in catalog.TOOLS:
        return None
    if is_modern and not isinstance(classify_inbound_request(message, headers=by_name), InboundModernRoute):
        return None
    result = await tools.result_of(visitor, params)
    if is_modern:
        result["resultType"] = "complete"
        result.setdefault("_meta", {})[SERVER_INFO_META_KEY] = server.server_info_stamp
    return Response(tools.as_json({"jsonrpc": "2.0", "id": call.id, "result": result}), media_type="application/json")
