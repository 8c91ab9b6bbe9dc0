"""Importing and exporting tables."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from rolls import database
from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Refusal
from rolls.core.limits import MAX_LABEL_LENGTH
from rolls.core.text import choices_hint, shorten
from rolls.operations.arguments import Arguments, ListFromText, Text
from rolls.operations.operation import Answer, Effect, operation
from tables import formats
from tables.engine.table import Row, Table
from tables.engine.template import references
from tables.models import RandomTable
from tables.storage import exporting
from tables.storage.finder import unknown_table
from tables.storage.importing import Existing, ImportPlan, Planned, Progress

# Reading a large file takes seconds and much memory.
TRANSFER_QUEUE = database.WorkQueue("transfer", threads=2, capacity=4)


class File(Arguments):
    name: Text
    content: bytes


class ImportArguments(Arguments):
    text: Text | None = Field(None, description="A paste, in any text format")
    files: Annotated[list[File], ListFromText] = Field([], description="Or upload them as multipart/form-data")
    pages: Text = Field("", description="Of a PDF, such as '12-14, 30'. With none, all of them")
    only: Text = Field("", description="Import only these ids, separated by commas. A dry run lists them")
    dry_run: bool = Field(False, description="Only say what would be imported")
    existing: Existing = Existing.REFUSE
    roll_dice: bool = Field(False, description="Turn dice in the text, as in '2d6 wolves', into rolls")
    links: bool = Field(True, description="Turn [[Cargo]] and 'Roll on the Cargo table' into references")


@dataclass(slots=True)  # a model takes several times the memory, and an import may have 300,000 entries
class ImportedEntry:
    text: str
    weight: int | float
    range: tuple[int | None, int | None] | None
    columns: dict[str, str]


class ImportedTable(BaseModel):
    id: str
    title: str
    dice: str | None
    page: int | None = Field(description="Where it starts, in a PDF")
    entries: list[ImportedEntry]
    problems: list[str]
    exists: bool = Field(False, description="The campaign already had this id")


class Imported(Answer):
    tables: list[ImportedTable]
    notes: list[str]


@operation(Power.RUN_GAME, Effect.CHANGES, queue=TRANSFER_QUEUE)
def import_tables(caller: Caller, args: ImportArguments) -> Imported:
    """Import tables from a paste or from files: all of them, or none."""
    return run_import(caller, args)


def run_import(
    caller: Caller, args: ImportArguments, on_page: Progress | None = None, on_table: Progress | None = None
) -> Imported:
    reading = _read(caller.campaign_id, args, on_page)
    if ids := args.only.replace(",", " ").split():
        reading = choose(reading, ids)
    plan = ImportPlan(caller.campaign_id, reading.tables, args.existing, on_table)
    if not args.dry_run:
        plan.apply(by=f"{caller.name} (import)"[-MAX_LABEL_LENGTH:])
    return Imported(tables=[_imported(planned) for planned in plan.tables], notes=reading.notes)


def read_in_turn(campaign_id: int, args: ImportArguments, on_page: Progress) -> formats.Reading:
    """Reads for a preview, in the queue that bounds how many imports run at once."""
    return TRANSFER_QUEUE.submit(lambda: _read(campaign_id, args, on_page, both_ways=True)).result()


def _read(
    campaign_id: int, args: ImportArguments, on_page: Progress | None, *, both_ways: bool = False
) -> formats.Reading:
    files = [(file.name, file.content) for file in args.files] + ([("", args.text.encode())] if args.text else [])
    return formats.read_files(
        files,
        roll_dice_in_text=args.roll_dice,
        links=args.links,
        both_ways=both_ways,
        known=RandomTable.objects.of_campaign(campaign_id).titles(),
        pages=args.pages,
        progress=on_page,
    )


def choose(reading: formats.Reading, ids: Collection[str]) -> formats.Reading:
    """Only those tables. A note is added if they refer to others that are left out."""
    found_ids, wanted = [found.table.id for found in reading.tables], set(ids)
    if unknown := sorted(wanted.difference(found_ids)):
        raise Refusal(f"No table {shorten(unknown[0], 100)!r} was found.", choices_hint(unknown[0], found_ids))
    chosen = [found for found in reading.tables if found.table.id in wanted]
    referred_to = {target for found in chosen for target in references(found.table)}
    notes = list(reading.notes)
    if needed := sorted(referred_to.intersection(found_ids) - wanted):
        notes.append(f"The chosen tables refer to some that were left out: {shorten(', '.join(needed), 500)}.")
    return formats.Reading(chosen, notes)


def _imported(planned: Planned) -> ImportedTable:
    table = planned.table
    return ImportedTable(
        id=table.id,
        title=table.title,
        dice=table.dice,
        page=planned.page,
        entries=[_imported_entry(table, row) for row in table.rows],
        problems=planned.problems,
        exists=planned.exists,
    )


def _imported_entry(table: Table, row: Row) -> ImportedEntry:
    columns = dict(zip(table.columns, row.cells, strict=True)) if table.columns else {}
    return ImportedEntry(table.row_text(row), row.weight, row.range, columns)


class ExportArguments(Arguments):
    tables: Text = Field("", description="Ids, separated by commas. With none, all of the campaign's own")
    format: Text = Field("json", description=", ".join(formats.EXPORT_FORMATS))
    with_used: bool = Field(False, description="Add the tables that these use")


class Download(BaseModel):
    filename: str
    content_type: str
    data: bytes
    notes: list[str]


@operation(Power.RUN_GAME, queue=TRANSFER_QUEUE)
def export_tables(caller: Caller, args: ExportArguments) -> Download:
    """Export tables as a file. The Rollbook-Notes header says what the format could not hold."""
    if slugs := dict.fromkeys(args.tables.lower().replace(",", " ").split()):
        visible = dict(RandomTable.objects.seen_by(caller).values_list("slug", "pk"))
        if unknown := [slug for slug in slugs if slug not in visible]:
            raise unknown_table(caller, unknown[0])
        ids = [visible[slug] for slug in slugs]
    elif not (ids := list(RandomTable.objects.of_campaign(caller.campaign_id).values_list("pk", flat=True))):
        raise Refusal("This campaign has no tables of its own.", "Name the built-in ones that you want.")
    return Download(**vars(exporting.export(ids, args.format.lower(), with_used=args.with_used)))
