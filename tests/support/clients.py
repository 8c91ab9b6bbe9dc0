from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from django.test import Client
from mcp import Client as SdkClient

ERAS = ("legacy", "2026-07-28")
HELLO = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


def tool_call(tool, arguments, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


class Mcp:
    """The SDK's own client, with its methods made blocking."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._portal.call(partial(getattr(self.client, name), *args, **kwargs))

    def call(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def text(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def refusal(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text


@contextmanager
def mcp_client(server, mode="auto", **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(SdkClient(server, mode=mode, **options)) as client,
    ):
        yield Mcp(portal, client)


class Rest(Client):
    """REST through Django's whole stack, with a key or as a guest."""

    def __init__(self, key=None):
        super().__init__(headers={"Authorization": f"Bearer {key}"} if key else {})
        self.key = key

    def send(self, method, path, body=None, **options):
        return getattr(self, method)(path, body or {}, content_type="application/json", **options)

    def call(self, tool, /, **arguments):
        response = self.send("post", f"/v1/tools/{tool}", arguments)
        assert response.status_code == 200, response.content
        return response.json()

    def refusal(self, tool, /, status=400, **arguments):
        response = self.send("post", f"/v1/tools/{tool}", arguments)
        assert response.status_code == status, response.content
        return "{message} {hint}".format(**response.json())
