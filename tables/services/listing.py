"""Listing and reading tables."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

from django.db.models import Q
from pydantic import BaseModel, Field

from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Refusal
from rolls.core.limits import MAX_INPUTS
from rolls.core.text import choices_hint, shorten
from rolls.operations.arguments import Arguments, ShortText
from rolls.operations.operation import Answer, as_data, first_page, operation
from tables.engine.links import Graph, Inputs
from tables.engine.ranges import format_range
from tables.engine.table import LARGE_SET, Row, Table
from tables.models import RandomTable, TableQuerySet, split_tags
from tables.storage.finder import TableFinder

TABLES_PER_PAGE = 100
ROWS_PER_PAGE = 200
TABLES_FOR_A_MODEL = 40
PAGE_LENGTH = 3_850  # of a model's text, and of its JSON. With the cursor, each stays under 4,000 characters.
DESCRIPTION_LENGTHS = range(300, 19, -5)  # in that JSON: the first is used that lets the page fit
TAGS_SHOWN = 10

_LATER = "~"  # it sorts after every character of an id


class ListTablesArguments(Arguments):
    genre: ShortText | None = Field(None, description="E.g. fantasy, scifi, modern")
    query: ShortText | None = Field(None, description="Words in a title, tag or entry")
    cursor: ShortText | None = None

    @property
    def genre_name(self) -> str | None:
        return self.genre.strip().lower() if self.genre else None


class Input(BaseModel):
    name: str
    required: bool = False
    default: str | None = Field(None, description="Left out if it is worked out during the draw")

    def as_text(self) -> str:
        if self.required:
            return f"{self.name} (required)"
        return self.name if self.default is None else f"{self.name}={self.default}"


def as_inputs(inputs: Inputs) -> list[Input]:
    shown = islice(inputs.items(), MAX_INPUTS)
    return [Input(name=name, required=default is None, default=default or None) for name, default in shown]


class TableSummary(BaseModel):
    id: str
    title: str
    genre: str | None
    description: str
    entry_count: int
    dice: str | None = None
    no_repeats: bool = False
    inputs: list[Input] | None = None
    uncut_description: str = Field("", exclude=True)

    def cut_to(self, length: int) -> Self:
        cut = {"description": shorten(self.description, length), "uncut_description": self.description}
        return self.model_copy(update=cut)

    def facts(self) -> str:
        size = "1 entry" if self.entry_count == 1 else f"{self.entry_count} entries"
        facts = [self.genre, self.dice, size, "no repeats" if self.no_repeats else None]
        inputs = f"; inputs: {', '.join(each.as_text() for each in self.inputs)}" if self.inputs else ""
        return f"{self.id}: {self.title} ({', '.join(filter(None, facts))}{inputs})"

    def as_line(self) -> str:
        return f"{shorten(self.facts(), 500)} {shorten(self.uncut_description or self.description, 120)}".rstrip()


class TagSummary(BaseModel):
    tag: str
    count: int
    examples: list[str]

    def as_line(self) -> str:
        return f"Tag {self.tag!r}: {self.count} tables, such as {', '.join(self.examples)}"


class TableList(Answer):
    count: int
    genre_filter: str | None
    tables: list[TableSummary]
    tags: list[TagSummary] | None = Field(None, description="Large sets of tables, which come on later pages")
    next_cursor: str | None = None

    def as_text(self) -> str:
        lines = [f"Tables found: {self.count}.", *(table.as_line() for table in self.tables)]
        if self.tags:
            lines += [*(tag.as_line() for tag in self.tags), "To find tables of a tag, send it and a word as query."]
        return "\n".join([*lines, *_more(self.next_cursor)])


def _more(cursor: str | None) -> list[str]:
    return [f"For more, call again with cursor {cursor!r}."] if cursor else []


@operation(Power.LOOK_UP)
def list_tables(caller: Caller, args: ListTablesArguments) -> TableList:
    """List the tables that the caller can use, by id."""
    tables = _wanted(caller, args)
    page, next_cursor = first_page(tables.filter(slug__gt=args.cursor or "").without_text(), TABLES_PER_PAGE, "slug")
    graph = TableFinder.of(caller).graph()
    return TableList(
        count=tables.count() if next_cursor or args.cursor else len(page),
        genre_filter=args.genre_name,
        tables=[_summary(record, graph) for record in page],
        next_cursor=next_cursor,
    )


@operation(Power.LOOK_UP)
def list_random_tables(caller: Caller, args: ListTablesArguments) -> TableList:
    """List the tables that roll_table can use."""
    tables = _wanted(caller, args)
    found = list(tables.values_list("slug", "tags", "campaign"))
    own_tags = {slug: tags for slug, tags, campaign_id in found if campaign_id}
    sets = {} if args.query else _large_sets(own_tags)
    summed = {slug for slugs in sets.values() for slug in slugs}
    # Each table's place in the listing is also its cursor. The mark sorts the tables of large sets after all others.
    places = sorted(_LATER + slug if slug in summed else slug for slug, _, _ in found)
    ahead = [place for place in places if place > (args.cursor or "")]
    listing = TableList(count=len(found), genre_filter=args.genre_name, tables=[])
    if sets and not args.cursor:
        listing.tags = [_tag_summary(tag, slugs) for tag, slugs in sets.items()]
        ahead = [place for place in ahead if not place.startswith(_LATER)] or ahead
    graph = TableFinder.of(caller).graph()
    _fill(listing, tables, graph, ahead[:TABLES_FOR_A_MODEL], last_place=places[-1] if places else None)
    for length in DESCRIPTION_LENGTHS:
        page = listing.model_copy(update={"tables": [table.cut_to(length) for table in listing.tables]})
        if _json_length(page) <= PAGE_LENGTH:
            break
    return page


def _json_length(model: BaseModel) -> int:
    return len(json.dumps(as_data(model), ensure_ascii=False))


def _wanted(caller: Caller, args: ListTablesArguments) -> TableQuerySet:
    tables = RandomTable.objects.seen_by(caller)
    if genre := args.genre_name:
        genres = set(tables.exclude(genre="").order_by().values_list("genre", flat=True).distinct())
        if genre not in genres:
            raise Refusal(f"There is no genre {genre!r}.", choices_hint(genre, genres))
        tables = tables.filter(Q(genre=genre) | Q(genre=""))
    return tables.matching(args.query or "")


def _large_sets(tags_of: dict[str, str]) -> dict[str, list[str]]:
    """The commonest tags that many tables share, each with the ids of those tables."""
    tagged = defaultdict(list)
    for slug, tags in tags_of.items():
        for tag in dict.fromkeys(split_tags(tags)):
            tagged[tag].append(slug)
    commonest = sorted(tagged, key=lambda tag: (-len(tagged[tag]), tag))[:TAGS_SHOWN]
    return {tag: tagged[tag] for tag in commonest if len(tagged[tag]) >= LARGE_SET}


def _tag_summary(tag: str, slugs: list[str]) -> TagSummary:
    examples = dict.fromkeys(shorten(slug, 40) for slug in (slugs[0], slugs[len(slugs) // 2]))
    return TagSummary(tag=shorten(tag, 60), count=len(slugs), examples=list(examples))


def _fill(listing: TableList, tables: TableQuerySet, graph: Graph, places: list[str], last_place: str | None) -> None:
    """Adds the tables at these places for as long as the page stays short, and says where the next page starts."""
    slugs = [place.removeprefix(_LATER) for place in places]
    records = {record.slug: record for record in tables.filter(slug__in=slugs).without_text()}
    text_room, json_room = PAGE_LENGTH - len(listing.as_text()), PAGE_LENGTH - _json_length(listing)
    for place, slug in zip(places, slugs, strict=True):
        if record := records.get(slug):  # unless it has just been deleted
            summary = _summary(record, graph)
            text_room -= len(summary.as_line()) + 1
            json_room -= _json_length(summary.cut_to(DESCRIPTION_LENGTHS[-1])) + len(", ")
            if min(text_room, json_room) < 0 and listing.tables:
                return
            listing.tables.append(summary)
        listing.next_cursor = None if place == last_place else place


def _summary(record: RandomTable, graph: Graph) -> TableSummary:
    return TableSummary(
        id=record.slug,
        title=record.title,
        genre=record.genre or None,
        description=shorten(record.description, 300),
        entry_count=record.entry_count,
        dice=record.dice or None,
        no_repeats=record.no_repeats,
        inputs=as_inputs(graph.inputs(record.slug)) or None,
    )


class GetTableArguments(Arguments):
    table: ShortText
    cursor: ShortText | None = None


class Entry(BaseModel):
    text: str
    weight: int | float
    range: tuple[int | None, int | None] | None = None
    columns: dict[str, str] | None = None

    def as_line(self) -> str:
        if self.range:
            return f"{format_range(self.range)}  {self.text}"
        return self.text if self.weight == 1 else f"{self.text} ^{self.weight}"


class TableDetail(TableSummary, Answer):
    tags: list[str] | None = None
    credit: str | None = None
    players_may_use: bool
    version: int | None = None  # a built-in table has none
    entries: list[Entry]
    next_cursor: str | None = None

    def lines(self) -> Iterator[str]:
        yield from filter(None, [self.facts(), self.description, self.credit])
        yield from (entry.as_line() for entry in self.entries)
        yield from _more(self.next_cursor)

    def as_text(self) -> str:
        return "\n".join(self.lines())


@operation(Power.LOOK_UP)
def get_random_table(caller: Caller, args: GetTableArguments) -> TableDetail:
    """Read a table's entries, unresolved, without rolling."""
    finder = TableFinder.of(caller)
    stored = finder.find(args.table)
    cursor = args.cursor or "0"
    if not (cursor.isascii() and cursor.isdigit() and int(cursor) < max(len(stored.table.rows), 1)):
        raise Refusal(f"{cursor!r} is not a cursor of this table.", "Send the last answer's next_cursor, or none.")
    inputs = finder.graph().inputs(stored.name)
    return TableDetail(**detail_fields(stored.table, stored.version, inputs, int(cursor)))


def detail_fields(
    table: Table, version: int, inputs: Inputs, start: int = 0, size: int = ROWS_PER_PAGE
) -> dict[str, Any]:
    end = start + size
    return {
        **{name: getattr(table, name) for name in ("id", "title", "description", "dice", "no_repeats")},
        "genre": table.genre or None,
        "entry_count": len(table.rows),
        "tags": table.tags or None,
        "credit": table.credit or None,
        "players_may_use": table.players_may_use,
        "version": version or None,
        "inputs": as_inputs(inputs) or None,
        "entries": [as_entry(table, row) for row in table.rows[start:end]],
        "next_cursor": str(end) if end < len(table.rows) else None,
    }


def as_entry(table: Table, row: Row) -> Entry:
    columns = dict(zip(table.columns, row.cells, strict=True)) if table.columns else None
    return Entry(text=table.row_text(row), weight=row.weight, range=row.range, columns=columns)
