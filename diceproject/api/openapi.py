"""The OpenAPI description, derived from the operations, and the page to try it on."""

import re
from functools import cache
from importlib.metadata import version

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from diceproject.api.routes import METHODS_WITH_A_BODY, RESOURCES, Route
from mcpbridge import catalog
from rolls.operations.schemas import Schema
from tables.services.transfer import Download

_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_ERROR = {
    "type": "object",
    "properties": {"code": _TEXT, "message": _TEXT, "hint": _TEXT},
    "required": ["code", "message", "hint"],
}
_CAMPAIGN = {
    "name": "campaign",
    "in": "query",
    "schema": _TEXT,
    "description": "With the browser's login, the campaign's slug. A key has its own campaign.",
}


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(document())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    response = render(request, "api_docs.html")
    # Swagger UI styles its elements inline.
    response["Content-Security-Policy"] = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"
    return response


@cache
def document() -> Schema:
    tools = {f"tools/{name}": {"post": Route(tool)} for name, tool in catalog.TOOLS.items()}
    paths = {
        f"/v1/{path}": {method: _operation(method, path, route) for method, route in routes.items()}
        for path, routes in (tools | RESOURCES).items()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Rollbook", "version": version("rollbook"), "description": "Real dice and random tables."},
        "paths": paths | _tool_descriptions(),
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "security": [{"key": []}, {}],
    }


def _operation(method: str, path: str, route: Route) -> Schema:
    arguments = route.operation.input_schema
    fields, required = dict(arguments["properties"]), arguments.get("required", [])
    in_path = re.findall(r"\{(\w+)\}", path)
    parameters = [_parameter(name, "path", fields.pop(name), required=True) for name in in_path]
    parameters += [_parameter(header, "header", fields.pop(name)) for header, name in route.header_arguments.items()]
    request = {}
    if method in METHODS_WITH_A_BODY:
        body = arguments | {"properties": fields, "required": [name for name in required if name in fields]}
        request = {"requestBody": {"required": True, "content": _json(body) | _multipart(route, body)}}
    else:
        parameters += [_parameter(name, "query", field, required=name in required) for name, field in fields.items()]
    return {
        "operationId": re.sub(r"\W+", "_", f"{method} {path}").strip("_"),
        "tags": [path.partition("/")[0]],
        "summary": route.operation.description,
        "parameters": [*parameters, _CAMPAIGN],
        "responses": _responses(route.status, _content(route)),
        **request,
    }


def _multipart(route: Route, body: Schema) -> Schema:
    fields = body["properties"] | {"files": {"type": "array", "items": _FILE}}
    return {"multipart/form-data": {"schema": body | {"properties": fields}}} if route.takes_files else {}


def _content(route: Route) -> Schema:
    if route.operation.result is Download:
        return {"*/*": {"schema": {}}}
    result = route.operation.output_schema
    if route.status == 204:
        return {}
    if not route.lists:
        return _json(result)
    fields = {"results": result["properties"][route.lists], "next": {"type": ["string", "null"]}}
    return _json({"type": "object", "properties": fields, "required": list(fields)})


def _tool_descriptions() -> Schema:
    def reading(name: str, summary: str, *parameters: Schema) -> Schema:
        details = {"operationId": name, "tags": ["tools"], "summary": summary, "parameters": parameters}
        return {"get": details | {"responses": _responses(200, _json({"type": "object"}))}}

    name = _parameter("name", "path", {"type": "string", "enum": list(catalog.TOOLS)}, required=True)
    return {
        "/v1/tools": reading("list_tools", "List the tools that the caller may use."),
        "/v1/tools/{name}": reading("describe_tool", "Read one tool's description and schemas.", name),
    }


def _parameter(name: str, place: str, field: Schema, *, required: bool = False) -> Schema:
    return {"name": name, "in": place, "required": required, "schema": field}


def _responses(status: int, content: Schema) -> Schema:
    return {
        str(status): {"description": "Done.", "content": content},
        "default": {"description": "A refusal, with its cause and its fix.", "content": _json(_ERROR)},
    }


def _json(body: Schema) -> Schema:
    return {"application/json": {"schema": body}}
