"""`search` and `fetch`, over the guide, the caller's tables, and a GM's journal and notes."""

from pydantic import Field

from mcpbridge import guide
from mcpbridge.services import notes
from mcpbridge.services.documents import Document, Hit
from rolls import network
from rolls.campaigns.access import Caller, Power
from rolls.core.errors import NotFound, Refusal
from rolls.core.text import choices_hint, shorten
from rolls.operations.arguments import Arguments, ShortText, Text
from rolls.operations.operation import Answer, operation
from tables.engine.textform import format_text
from tables.models import RandomTable
from tables.storage.finder import TableFinder

TABLE_PREFIX = "table:"
MAX_HITS = 10
MIN_OTHER_HITS = 3  # guide pages and tables, however many the journal has
LEAST_SHARE = 0.3  # of the best page's relevance; a page below it only mentions a word


class SearchArguments(Arguments):
    query: Text = Field(max_length=1_000)


class Hits(Answer):
    query: str
    totalResults: int
    results: list[Hit]


@operation(Power.LOOK_UP)
def search(caller: Caller, args: SearchArguments) -> Hits:
    """Search the GM's journal, the tables, and the guide to notation and game systems."""
    if not args.query.strip():
        raise Refusal("The query is empty.", "Try a few words, such as 'advantage'.")
    terms = guide.terms(args.query)[:12]
    ranked = guide.rank(terms)
    least = LEAST_SHARE * max((relevance for _, relevance in ranked), default=0)
    pages = [
        Hit(id=page.id, title=page.title, url=_guide_url(page), snippet=page.snippet, relevance=relevance)
        for page, relevance in ranked
        if relevance >= least
    ]
    others = _best_first(pages + _table_hits(caller, terms))
    written = _best_first(notes.hits(caller, args.query, MAX_HITS))
    # A word that is all over the journal must not push out the guide's page about it.
    hits = _best_first(written[: MAX_HITS - min(len(others), MIN_OTHER_HITS)] + others)[:MAX_HITS]
    return Hits(query=args.query, totalResults=len(hits), results=hits)


def _best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -hit.relevance)


def _table_hits(caller: Caller, terms: list[str]) -> list[Hit]:
    if not terms:
        return []
    # "Table" says what is wanted, not what it holds.
    terms = [term for term in terms if term != "table"] or terms
    records = RandomTable.objects.seen_by(caller).matching(" ".join(terms))
    hits = []
    for slug, title, campaign_id, description in records.values_list("slug", "title", "campaign", "description"):
        in_name = sum(term in f"{slug} {title}".casefold() for term in terms) / len(terms)
        url = _table_url(caller, slug, is_builtin=campaign_id is None)
        snippet = shorten(description or f"A random table. Roll it with roll_table, id {slug!r}.", 200)
        hits.append(Hit(id=TABLE_PREFIX + slug, title=title, url=url, snippet=snippet, relevance=0.2 + 0.6 * in_name))
    return hits


class FetchArguments(Arguments):
    id: ShortText


@operation(Power.LOOK_UP)
def fetch(caller: Caller, args: FetchArguments) -> Document:
    """Read what search found, or 'journal' for its latest entries."""
    wanted = args.id.strip().lower()
    if document := notes.read(caller, wanted):
        return document
    if page := guide.pages().get(wanted):
        metadata = {"category": "guide", "tags": page.keywords}
        return Document(
            id=page.id, title=page.title, text=page.text, content=page.text, url=_guide_url(page), metadata=metadata
        )
    try:
        return _table_document(caller, wanted.removeprefix(TABLE_PREFIX))
    except NotFound:
        if wanted.startswith(TABLE_PREFIX):
            raise
        raise NotFound(f"There is no document {wanted!r}.", choices_hint(wanted, guide.pages())) from None


def _table_document(caller: Caller, table_id: str) -> Document:
    stored = TableFinder.of(caller).find(table_id)
    table, text = stored.table, format_text(stored.table)
    metadata = {"category": "table", "tags": table.tags, "description": table.description, "credit": table.credit}
    url = _table_url(caller, table.id, is_builtin=stored.is_builtin)
    return Document(id=TABLE_PREFIX + table.id, title=table.title, text=text, content=text, url=url, metadata=metadata)


# Written out, since this package may not import the pages' URLs.
def _guide_url(page: guide.Page) -> str:
    return network.link(f"/guide/{page.id}/")


def _table_url(caller: Caller, slug: str, *, is_builtin: bool) -> str:
    campaign = "" if is_builtin else f"/c/{caller.campaign_slug}"
    return network.link(f"{campaign}/tables/{slug}/")
