"""Resources: the guide, the caller's tables, and the card."""

from urllib.parse import unquote

import mcp_types as types
from mcp.shared.exceptions import MCPError

from mcpbridge import card, guide
from mcpbridge.card import markup
from mcpbridge.services.search import TABLE_PREFIX, fetch
from mcpbridge.visitor import Context, visitor_of
from rolls import database
from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.models import RandomTable

GUIDE = "dice://guide/"
TABLES = "dice://tables/"
MAX_COMPLETIONS = 100


async def list_resources(context: Context, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
    pages = {"notation": "The whole guide to dice, games and tables", "quick-reference": "Dice notation on one page"}
    guides = [
        types.Resource(uri=GUIDE + name, name=name, description=description, mime_type="text/markdown")
        for name, description in pages.items()
    ]
    return types.ListResourcesResult(resources=[*guides, card.RESOURCE])


async def list_templates(
    context: Context, params: types.PaginatedRequestParams | None
) -> types.ListResourceTemplatesResult:
    template = types.ResourceTemplate(
        uri_template=TABLES + "{id}", name="table", description="A random table, unresolved", mime_type="text/plain"
    )
    return types.ListResourceTemplatesResult(resource_templates=[template])


async def read_resource(context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    uri = params.uri
    if uri == card.URI:
        return types.ReadResourceResult(contents=[card.contents()])
    if uri == GUIDE + "notation":
        return _contents(uri, "\n\n".join(f"# {page.title}\n\n{page.text}" for page in guide.pages().values()))
    if uri.startswith(GUIDE) and (page := guide.pages().get(uri.removeprefix(GUIDE))):
        return _contents(uri, page.text)
    caller = visitor_of(context).caller
    try:
        if markup.is_address(uri):
            return _contents(uri, await markup.render(caller, uri), "text/html")
        if uri.startswith(TABLES):
            wanted = {"id": TABLE_PREFIX + unquote(uri.removeprefix(TABLES))}
            return _contents(uri, (await fetch.call_async(caller, wanted)).text, "text/plain")
    except Refusal as refusal:
        raise MCPError(types.INVALID_PARAMS, str(refusal)) from None
    raise MCPError(types.INVALID_PARAMS, f"There is no resource {shorten(uri)!r}.")


def _contents(uri: str, text: str, mime_type: str = "text/markdown") -> types.ReadResourceResult:
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, text=text, mime_type=mime_type)])


async def complete(context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
    if getattr(params.ref, "uri", None) != TABLES + "{id}":
        return types.CompleteResult(completion=types.Completion(values=[]))
    caller = visitor_of(context).caller
    slugs = RandomTable.objects.seen_by(caller).values_list("slug", flat=True)
    known = await database.queries.run(lambda: list(slugs), caller.identity)
    found = [slug for slug in known if slug.startswith(params.argument.value.lower())]
    completion = types.Completion(
        values=found[:MAX_COMPLETIONS], total=len(found), has_more=len(found) > MAX_COMPLETIONS
    )
    return types.CompleteResult(completion=completion)
