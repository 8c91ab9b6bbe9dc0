"""Drawing from tables."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from math import isfinite
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, SkipValidation, WithJsonSchema
from pydantic_core import from_json

from rolls.campaigns.access import Caller, Power
from rolls.core import budget
from rolls.core.limits import MAX_CUSTOM_ENTRIES, MAX_INPUTS
from rolls.log.snapshots import Factor
from rolls.operations.arguments import Arguments, ListFromText, Number, ShortText, Text, Whole
from rolls.operations.operation import Answer, Effect, operation
from rolls.operations.receipts import Receipt
from rolls.operations.stages import Commit
from tables.engine.compiled import Compiled
from tables.engine.draw import EntryData
from tables.engine.remaining import Remaining
from tables.engine.table import Row, Table
from tables.engine.variables import read_inputs
from tables.services.draw_call import DrawArguments, DrawCall, Plan
from tables.storage import pools
from tables.storage.cache import StoredTable
from tables.storage.drawing import Drawing
from tables.storage.finder import TableFinder


class Meta(BaseModel):
    seed: str


def _entry_text(entry: EntryData) -> str:
    return f"{entry['resolved']} (rolled {entry['roll']})" if "roll" in entry else entry["resolved"]


class Drawn(Receipt):
    rolled_count: int
    entries: SkipValidation[list[EntryData]]
    trail: SkipValidation[list[dict[str, Any]] | None] = None
    meta: Meta

    def as_text(self) -> str:
        texts = [_entry_text(entry) for entry in self.entries]
        lines = [f"🎲 {texts[0]}"] if len(texts) == 1 else [f"{at}. {text}" for at, text in enumerate(texts, 1)]
        purpose = f" for {self.label}" if self.label else ""
        heading = f"You rolled on {self.source()}{purpose}:"
        return "\n".join([heading, *lines, *self.remarks(), super().as_text()])

    def source(self) -> str:
        return "your table"

    def remarks(self) -> list[str]:
        return []


def _inputs_from(sent: object) -> object:
    """Some clients send an object as JSON text. A value may be a number or a truth value, and is read as text."""
    if isinstance(sent, str):
        with suppress(ValueError):
            sent = from_json(sent)
    if not isinstance(sent, dict):
        raise ValueError('should be an object, such as {"level": 5}')
    return {name: _input_text(value) for name, value in sent.items() if value is not None}


def _input_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and not isfinite(value):
        raise ValueError("has a value that is not a finite number")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def inputs_in_form(form: Mapping[str, Any]) -> dict[str, str]:
    """A page names the field of each input "input-" and the input's name."""
    return {name.removeprefix("input-"): str(form[name]) for name in form if name.startswith("input-")}


Inputs = Annotated[
    dict[ShortText, ShortText],
    Field(max_length=MAX_INPUTS),
    BeforeValidator(_inputs_from),
    WithJsonSchema({"type": "object"}),
]


class RollTableArguments(DrawArguments):
    table: ShortText = Field(description="An id from list_random_tables, e.g. 'npc_full'")
    session_id: ShortText | None = Field(None, description="No repeats across calls. Send back the id that you get")
    modifier: Whole = Field(0, description="Added to a dice table's roll")
    column: ShortText | None = None
    inputs: Inputs | None = Field(None, description="As listed, e.g. {level: 5}")
    total: Whole | None = Field(None, description="What physical dice showed")


class TableDrawn(Drawn):
    table: str
    title: str
    genre: str | None
    by_hand: bool = False
    session_id: str | None = None
    session_supported: bool | None = None
    session_opened: bool | None = None
    remaining: int | None = None

    def source(self) -> str:
        return f"{self.title} ({self.table})"

    def remarks(self) -> list[str]:
        said = ["The total was entered by hand."] if self.by_hand else []
        if self.remaining is not None:
            said.append(f"{self.remaining} left.")
        if self.session_supported is False:
            said.append("A session does not cover a table of one row, so a result may come up again.")
        elif self.session_id:
            said.append(f"{'Opened' if self.session_opened else 'Continued'} session_id {self.session_id!r}.")
        return [" ".join(said)] if said else []


@operation(Power.ROLL, Effect.LOGS)
def roll_table(caller: Caller, args: RollTableArguments) -> Commit[TableDrawn]:
    """Draw from a random table: encounters, loot, NPCs, weather, the GM's own."""
    return Commit(DrawCall(caller, args, partial(_plan_table, caller, args)).in_writer)


def _plan_table(caller: Caller, args: RollTableArguments, drawing: Drawing) -> Plan[TableDrawn]:
    table = drawing.find(args.table)
    if inputs := read_inputs(args.inputs or {}):
        drawing.require_inputs(table, inputs)
    opened = drawing.join_session(args.session_id) if args.session_id else None

    def answer(**fields: Any) -> TableDrawn:
        return TableDrawn(
            **fields,
            table=table.table.id,
            title=table.table.title,
            genre=table.table.genre or None,
            by_hand=args.total is not None,
            session_id=drawing.session_id,
            session_supported=drawing.rows_left is not None if args.session_id else None,
            session_opened=opened,
            remaining=drawing.rows_left,
        )

    options = {"modifier": args.modifier, "column": args.column, "inputs": inputs, "total": args.total}
    return Plan(table, _table_factors(caller, args, table), answer, options)


def _table_factors(caller: Caller, args: RollTableArguments, table: StoredTable) -> list[Factor]:
    factors: list[Factor] = []
    if args.total is not None:
        factors.append({"name": "total", "value": str(args.total), "private": table.is_private})
    if args.modifier:
        factors.append({"name": "modifier", "value": f"{args.modifier:+}"})
    if args.column:
        factors.append({"name": "column", "value": args.column.strip(), "private": table.is_private})
    if args.session_id and not (table.table.no_repeats or table.is_generator):
        # Anyone who knew a guest's session id could draw from that session.
        name = "of a guest" if caller.is_guest else args.session_id
        factors.append({"name": "no-repeat session", "value": name, "private": table.is_private})
    return factors


class CustomEntry(Arguments):
    text: Text
    weight: Number = 1


EntryOrText = Annotated[CustomEntry, BeforeValidator(lambda sent: {"text": sent} if isinstance(sent, str) else sent)]


class RollCustomTableArguments(DrawArguments):
    entries: Annotated[list[EntryOrText], Field(min_length=1, max_length=MAX_CUSTOM_ENTRIES), ListFromText]


@operation(Power.ROLL, Effect.LOGS)
def roll_custom_table(caller: Caller, args: RollCustomTableArguments) -> Commit[Drawn]:
    """Draw from a list that you send. An entry may hold rolls and tables: '{{roll:2d6}} orcs, {{table:loot}}'."""
    budget.current().prepare(sum(10 + len(entry.text) for entry in args.entries))
    table = Compiled(Table(rows=tuple(Row((entry.text,), entry.weight) for entry in args.entries)))
    sent = _list_factor(args.entries)

    def plan(drawing: Drawing) -> Plan[Drawn]:
        drawing.require_references(table)
        return Plan(table, [sent | {"private": bool(drawing.private_ids)}], Drawn)

    return Commit(DrawCall(caller, args, plan).in_writer)


def _list_factor(entries: list[CustomEntry]) -> Factor:
    """The range of the weights comes before the entries, so that it is shown even where a long list is cut short."""
    size = "of 1 entry" if len(entries) == 1 else f"of {len(entries):,} entries"
    texts = {entry.text for entry in entries}
    if len(texts) < len(entries):
        size += f" ({len(texts):,} different)"
    lightest, heaviest = min(entry.weight for entry in entries), max(entry.weight for entry in entries)
    if lightest == heaviest:
        detail = " | ".join(entry.text for entry in entries)
    else:
        size += f", weighted {lightest:.15g} to {heaviest:.15g}"
        detail = " | ".join(f"{entry.text} ^{entry.weight:.15g}" for entry in entries)
    return {"name": "list", "value": size, "detail": detail}


class ReshuffleArguments(Arguments):
    table: ShortText
    session_id: ShortText | None = Field(None, description="Leave out for a deck")


class Reshuffled(Answer):
    table: str
    remaining: int

    def as_text(self) -> str:
        return f"Reshuffled {self.table}: {self.remaining} left."


@operation(Power.RUN_GAME, Effect.SETS)
def reshuffle_table(caller: Caller, args: ReshuffleArguments) -> Reshuffled:
    """Put every drawn row back in a deck or a no-repeat session."""
    table = TableFinder.of(caller).find(args.table)
    pools.reshuffle_table(caller, table, args.session_id)
    return Reshuffled(table=table.table.id, remaining=len(Remaining(table)))
