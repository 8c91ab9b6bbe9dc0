"""The guide's pages, and the read-only table pages that search results link to."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from mcpbridge import guide
from rolls.campaigns import callers
from tables.engine.ranges import format_range
from tables.engine.table import Table
from tables.models import RandomTable
from tables.storage.finder import TableFinder


def guide_page(request: HttpRequest, page_id: str = "quick-reference") -> HttpResponse:
    if not (page := guide.pages().get(page_id)):
        raise Http404
    markdown = MarkdownIt("js-default")  # this preset escapes raw HTML
    markdown.add_render_rule("code_inline", _code_or_link)
    html = mark_safe(markdown.render(page.text))
    return render(request, "guide.html", {"page": page, "html": html, "pages": guide.pages().values()})


def _code_or_link(renderer: Any, tokens: list[Token], index: int, *rest: Any) -> str:
    """The guide names its pages by the ids that an assistant fetches. A reader gets a link, with the page's title."""
    if page := guide.pages().get(tokens[index].content):
        return format_html('<a href="{}">{}</a>', reverse("guide", args=[page.id]), page.title)
    return str(renderer.code_inline(tokens, index, *rest))


def builtin_table(request: HttpRequest, table_id: str) -> HttpResponse:
    return _table_page(request, get_object_or_404(RandomTable.objects.builtin(), slug=table_id).as_table())


@login_required
def campaign_table(request: HttpRequest, slug: str, table_id: str) -> HttpResponse:
    return _table_page(request, TableFinder.of(callers.for_user(request.user, slug)).find(table_id).table)


def _table_page(request: HttpRequest, table: Table) -> HttpResponse:
    rows = [(format_range(row.range) if row.range else f"{row.weight:g}", table.row_text(row)) for row in table.rows]
    return render(request, "table.html", {"table": table, "rows": rows})
