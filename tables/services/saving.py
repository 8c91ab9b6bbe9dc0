"""Writing tables."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, Field

from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Conflict, OverLimit, Refusal
from rolls.core.limits import MAX_CUSTOM_ENTRIES, MAX_ID_LENGTH
from rolls.core.text import shorten, title_from
from rolls.operations.arguments import Arguments, CanBeEmptied, ListFromText, Position, ShortText, Text
from rolls.operations.operation import Effect, operation
from rolls.operations.stages import slow_calls
from tables import formats
from tables.engine import lists
from tables.engine.template import TABLE_ID
from tables.engine.textform import AS_WRITTEN, LooksPasted, format_text, parse_text
from tables.models import RandomTable
from tables.services.listing import TableDetail, detail_fields
from tables.storage import editing
from tables.storage.finder import TableFinder, unknown_table

ROWS_AFTER_A_CHANGE = 20  # shown in the answer to `add` or `remove`

Rows = Annotated[list[Text] | None, ListFromText]


class TableChanges(Arguments):
    """What is left out stays as it was."""

    id: ShortText | None = None
    text: Text | None = None
    add: Rows = Field(None, description="Rows to append to a list, which need not exist yet")
    remove: Rows = None
    title: ShortText | None = None
    genre: Annotated[ShortText | None, CanBeEmptied] = None
    pasted: bool = Field(False, description="The text is a paste (book, Markdown, CSV) to convert")
    roll_dice: bool = Field(False, description="With pasted: roll the dice in '2d6 wolves'")
    links: bool = Field(True, description="With pasted: convert 'Roll twice'")
    no_repeats: bool | None = Field(None, description="Make it a deck")
    players_may_use: bool | None = None
    description: Annotated[Text | None, CanBeEmptied] = None
    tags: Annotated[list[ShortText] | None, ListFromText] = None

    @property
    def changes_rows(self) -> bool:
        return self.add is not None or self.remove is not None


class SaveTableArguments(TableChanges):
    id: ShortText = Field(description="A slug, e.g. 'road_events'")
    text: Text | None = Field(
        None,
        description="All rows, one a line. Weighted: 'Goblins ^3'. Or a die alone on line 1, then rows like "
        "'2-6 {{roll:2d6}} wolves', '7+ {{table:weather}}'",
    )


class TableSaved(TableDetail):
    problems: list[str]
    hides_builtin: bool = False
    added: int | None = None
    removed: int | None = None

    def lines(self) -> Iterator[str]:
        if self.added is not None:
            yield f"{'Started a new list. ' if self.version == 1 else ''}Added {self.added}, removed {self.removed}."
        else:
            yield "Saved." if self.version == 1 else f"Saved as version {self.version}, in place of the one before."
        if self.hides_builtin:
            yield f"In this campaign it hides the built-in table {self.id!r}."
        yield from (f"Problem: {problem}" for problem in self.problems)
        yield from super().lines() if self.added is None else [self.facts()]


@operation(Power.RUN_GAME, Effect.CHANGES, queue=slow_calls)
def save_table(caller: Caller, args: SaveTableArguments) -> TableSaved:
    """Create or replace a table with text, or keep a list (threads, characters) with add and remove."""
    if len(args.model_fields_set) == 1:
        raise _no_rows()
    while True:
        record = _own_table(caller, args.id) or _new_table(caller, args)
        # If another call gets in first, this one starts again from the table that it saved.
        with suppress(editing.StaleVersion, editing.IdTaken):
            return _save(caller, record, args)


@operation(Power.RUN_GAME, Effect.CHANGES, queue=slow_calls)
def create_table(caller: Caller, args: SaveTableArguments) -> TableSaved:
    """Create a table. An id that the campaign already uses is refused."""
    return _save(caller, _new_table(caller, args), args)


class UpdateTableArguments(TableChanges):
    table: ShortText
    version: Position | None = Field(None, description="The version that was read; a newer one is not overwritten")


@operation(Power.RUN_GAME, Effect.CHANGES, queue=slow_calls)
def update_table(caller: Caller, args: UpdateTableArguments) -> TableSaved:
    """Change a table. A new id renames it, and the references to it."""
    if args.version is not None:
        return _save(caller, _existing_table(caller, args.table), args, based_on=args.version)
    while True:
        with suppress(editing.StaleVersion):
            return _save(caller, _existing_table(caller, args.table), args)


class DeleteTableArguments(Arguments):
    table: ShortText
    force: bool = Field(False, description="Delete it though other tables use it")


class Deleted(BaseModel):
    pass


@operation(Power.RUN_GAME, Effect.SETS)
def delete_table(caller: Caller, args: DeleteTableArguments) -> Deleted:
    """Delete a table. The admin can bring it back."""
    record = _existing_table(caller, args.table)
    if not args.force and (users := editing.users_of(record)):
        names = shorten(", ".join(user.slug for user in users), 500)
        raise Conflict(f"{record.slug!r} is used by: {names}.", "Change those first, or send force=true.")
    editing.delete([record])
    return Deleted()


def _own_table(caller: Caller, table_id: str) -> RandomTable | None:
    return RandomTable.objects.of_campaign(caller.campaign_id).filter(slug=table_id.strip().lower()).first()


def _new_table(caller: Caller, args: SaveTableArguments) -> RandomTable:
    """Changing the rows of a built-in table starts from a copy, which like any new table is the GM's own."""
    if args.text is None and not args.changes_rows:
        raise _no_rows()
    builtin = RandomTable.objects.builtin().filter(slug=args.id.strip().lower())
    original = builtin.first() if args.text is None else None
    values = original.edited_values() | {"players_may_use": False} if original else {}
    return RandomTable(campaign_id=caller.campaign_id, **values)


def _no_rows() -> Refusal:
    return Refusal("The call has no entries for the table.", "Send all its rows as text, or some as add or remove.")


def _existing_table(caller: Caller, table_id: str) -> RandomTable:
    if record := RandomTable.objects.seen_by(caller).filter(slug=table_id.strip().lower()).first():
        return record
    raise unknown_table(caller, table_id)


def _save(caller: Caller, record: RandomTable, args: TableChanges, based_on: int | None = None) -> TableSaved:
    for name in ("text", "title", "genre", "no_repeats", "players_may_use", "description"):
        if (value := getattr(args, name)) is not None:
            setattr(record, name, value)
    if args.tags is not None:
        record.tags = ", ".join(args.tags)
    record.slug = _valid_id(args.id) if args.id else record.slug
    notes = _convert_paste(caller, record, args.text, args) if args.pasted and args.text else []
    record.title, record.genre = record.title or title_from(record.slug), record.genre.strip().lower()
    try:
        if args.changes_rows:
            _change_rows(record, args)
        table = record.compiled()
        if not (table.table.rows or args.changes_rows or args.text is None):
            parse_text(record.text)  # refuses a text with no rows, so that only `remove` empties a table
    except LooksPasted as refusal:
        refusal.hint = f"Call save_table with pasted: true to convert it. {AS_WRITTEN}"
        raise
    problems = editing.save(
        record, by=caller.name, based_on=record.version if based_on is None else based_on, table=table
    )
    inputs = TableFinder.of(caller).graph().inputs(record.slug)
    if args.changes_rows:
        fields = detail_fields(table.table, record.version, inputs, size=ROWS_AFTER_A_CHANGE)
        fields |= {"added": len(args.add or ()), "removed": len(args.remove or ())}
    else:
        fields = detail_fields(table.table, record.version, inputs)
    return TableSaved(
        **fields,
        problems=notes + [problem.message for problem in problems],
        hides_builtin=RandomTable.objects.builtin().filter(slug=record.slug).exists(),
    )


def _change_rows(record: RandomTable, args: TableChanges) -> None:
    add, remove = args.add or [], args.remove or []
    if len(add) + len(remove) > MAX_CUSTOM_ENTRIES:
        raise OverLimit(f"One call may add and remove {MAX_CUSTOM_ENTRIES:,} rows.", "Send the whole table as text.")
    table = record.as_table() if args.text is None else record.compiled().table
    record.text = format_text(lists.changed(table, add=add, remove=remove))


def _valid_id(sent: str) -> str:
    if not TABLE_ID.match(table_id := sent.strip().lower()):
        hint = f"Use up to {MAX_ID_LENGTH} letters, digits, '_' and '-', such as 'road_events'."
        raise Refusal(f"{shorten(sent)!r} cannot be a table's id.", hint)
    return table_id


def _convert_paste(caller: Caller, record: RandomTable, text: str, args: TableChanges) -> list[str]:
    others = RandomTable.objects.of_campaign(caller.campaign_id).exclude(slug=record.slug).titles()
    reading = formats.read_paste(text, roll_dice_in_text=args.roll_dice, links=args.links, known=others)
    if len(reading.tables) > 1:
        titles = shorten(", ".join(found.table.title for found in reading.tables), 500)
        raise Refusal(f"The paste holds {len(reading.tables)} tables: {titles}.", "Send them one at a time.")
    [found] = reading.tables
    record.text, record.credit = format_text(found.table), record.credit or found.table.credit
    if not record.title and found.table.title in text:  # and not one that the importer made up
        record.title = found.table.title
    return reading.notes + found.notes
