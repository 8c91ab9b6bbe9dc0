"""Lists and calls the operations as MCP tools."""

import logging
from functools import cache
from typing import Any

import mcp_types as types
from mcp.shared.exceptions import MCPError
from pydantic_core import SchemaSerializer, core_schema

from mcpbridge import card, catalog
from mcpbridge.card import markup
from mcpbridge.visitor import Context, Visitor, visitor_of
from rolls.core.errors import InternalError, NotFound, Refusal
from rolls.core.text import title_from
from rolls.operations.operation import Answer, Effect

logger = logging.getLogger(__name__)

_MESSAGE = SchemaSerializer(core_schema.any_schema())


async def list_tools(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    visitor = visitor_of(context)
    names = (tool.name for tool in catalog.tools_for(visitor.caller))
    listed = (name for name in names if name in catalog.CORE_TOOLS or not visitor.core_only)
    # Some clients keep the server's instructions from the model, so a tool's description gives the address too.
    endings = {"roll_history": visitor.where_the_log_is()}
    return types.ListToolsResult(tools=[_describe(name, endings.get(name, "")) for name in listed])


@cache
def _describe(name: str, ending: str) -> types.Tool:
    tool = catalog.TOOLS[name]
    title = title_from(name)
    return types.Tool(
        name=name,
        title=title,
        description=tool.description + ending,
        input_schema=tool.input_schema,
        output_schema=tool.output_schema,
        annotations=types.ToolAnnotations(
            title=title,
            read_only_hint=tool.effect is Effect.READS,
            destructive_hint=tool.effect in (Effect.SETS, Effect.CHANGES),
            idempotent_hint=tool.effect in (Effect.READS, Effect.SETS),
            open_world_hint=False,
        ),
        _meta=card.tool_meta(name),
    )


async def call_tool(context: Context, params: types.CallToolRequestParams) -> Any:
    visitor = visitor_of(context)
    try:
        catalog.find_tool(visitor.caller, params.name)
    except NotFound as unknown:  # a protocol error, where a tool's own refusal is a result
        raise MCPError(types.INVALID_PARAMS, str(unknown)) from None
    result = await result_of(visitor, params) | {"resultType": "complete"}
    return _MESSAGE.to_python(result, mode="json", exclude_defaults=True)


def as_json(message: dict[str, Any]) -> bytes:
    """Encodes a message that holds a `result_of`, in one pass."""
    return _MESSAGE.to_json(message, exclude_defaults=True)


async def result_of(visitor: Visitor, params: types.CallToolRequestParams) -> dict[str, Any]:
    """Returns a CallToolResult as a dict with the answer in it, which is faster than building the SDK's model."""
    caller, arguments = visitor.caller, params.arguments or {}
    try:
        if params.name == "fetch" and markup.is_address(arguments.get("id")):
            answer: Answer = await markup.as_document(caller, arguments["id"])
        else:
            answer = await catalog.find_tool(caller, params.name).call_async(caller, arguments, visitor.client)
    except Refusal as refusal:
        refusal.drop_traceback()
        return _result(str(refusal), isError=True, **markup.refusal_meta(caller, arguments))
    except Exception:
        logger.exception("The tool %s failed", params.name)
        return _result(str(InternalError()), isError=True)
    return _result(answer.as_text(), structuredContent=answer, isError=False, **markup.result_meta(caller, answer))


def _result(text: str, **fields: Any) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}], **fields}
