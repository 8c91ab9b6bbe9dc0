"""The REST views. Each finds its operation, gathers the arguments and sends the result."""

import json
from functools import partial
from typing import Any, cast

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header
from django.views.decorators.csrf import csrf_exempt
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from diceproject.api.on_loop import LoopRequest
from diceproject.api.pending import PendingResponse
from diceproject.api.routes import METHODS_WITH_A_BODY, Page, Route
from mcpbridge import catalog
from rolls.campaigns.access import Caller
from rolls.core.errors import NotFound
from rolls.operations.operation import Operation, as_json
from tables.services.transfer import Download


class Endpoint(APIView):
    def initialize_request(self, request: Any, *args: Any, **kwargs: Any) -> Request:
        """Leaves DRF's request on Django's, so that the server can free both once they are answered."""
        api_request = request.api_request = super().initialize_request(request, *args, **kwargs)
        return api_request

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    def operation(self) -> Operation[Any] | None:
        """The operation that this request would run, if any."""
        return None

    def run(self, route: Route, arguments: dict[str, Any]) -> HttpResponse:
        operation, status = route.operation, route.status
        if isinstance(self.request._request, LoopRequest):
            return PendingResponse(self, partial(operation.call_async, self.caller, arguments), status)
        result = operation(self.caller, arguments)
        if wait := operation.wait_after(self.caller, arguments, result):
            return PendingResponse(self, wait.finish, status, as_json(result))
        if status == 204:
            return HttpResponse(status=204)
        if isinstance(result, Download):
            return _attachment(result)
        if route.lists:
            result = Page(results=getattr(result, route.lists), next=self._page_url(result.next_cursor))
        return HttpResponse(as_json(result), content_type="application/json", status=status)

    def _page_url(self, cursor: str | None) -> str | None:
        return replace_query_param(self.request.build_absolute_uri(), "cursor", cursor) if cursor else None


class ToolList(Endpoint):
    def get(self, request: Request) -> HttpResponse:
        return JsonResponse({"results": [_describe(tool) for tool in catalog.tools_for(self.caller)], "next": None})


class ToolCall(Endpoint):
    def operation(self) -> Operation[Any] | None:
        return catalog.TOOLS.get(self.kwargs["name"]) if self.request.method == "POST" else None

    def get(self, request: Request, name: str) -> HttpResponse:
        return JsonResponse(_describe(catalog.find_tool(self.caller, name)))

    def post(self, request: Request, name: str) -> HttpResponse:
        arguments: Any = request.data
        return self.run(Route(catalog.find_tool(self.caller, name)), arguments)


def _describe(tool: catalog.Tool) -> dict[str, Any]:
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        "outputSchema": tool.output_schema,
    }


class Resource(Endpoint):
    """One path of `routes.RESOURCES`. It takes the methods that its routes name."""

    routes: dict[str, Route] = {}

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        for method in self.routes:
            setattr(self, method, self.answer)
        super().setup(request, *args, **kwargs)

    def get_parsers(self) -> list[BaseParser]:
        takes_files = any(route.takes_files for route in self.routes.values())
        return [*super().get_parsers(), MultiPartParser()] if takes_files else super().get_parsers()

    @property
    def method(self) -> str:
        return "get" if self.request.method == "HEAD" else str(self.request.method).lower()

    def operation(self) -> Operation[Any] | None:
        return self.routes[self.method].operation if self.method in self.routes else None

    def answer(self, request: Request, **path_arguments: str) -> HttpResponse:
        route = self.routes[self.method]
        sent = _body_arguments(request) if self.method in METHODS_WITH_A_BODY else _query_arguments(request)
        for header, name in route.header_arguments.items():
            sent[name] = request.headers.get(header, sent.get(name))
        sent |= {name.removesuffix("_"): value for name, value in path_arguments.items()}
        return self.run(route, sent)


def _query_arguments(request: Request) -> dict[str, Any]:
    return {name: value for name, value in request.query_params.items() if name != "campaign"}


def _body_arguments(request: Request) -> dict[str, Any]:
    body: Any = request.data
    files = request.FILES
    arguments = {name: value for name, value in body.items() if name not in files}
    if uploads := [upload for _, under_one_name in files.lists() for upload in under_one_name]:
        arguments["files"] = [{"name": upload.name, "content": upload.read()} for upload in uploads]
    return arguments


def _attachment(download: Download) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, download.filename),
        "Rollbook-Notes": json.dumps(download.notes),
    }
    return HttpResponse(download.data, content_type=download.content_type, headers=headers)


@csrf_exempt
def unknown_path(request: HttpRequest) -> HttpResponse:
    return JsonResponse(NotFound("The API has no such path.", "/v1/docs lists them.").as_dict(), status=404)
