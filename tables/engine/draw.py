"""Draws from a table and resolves what comes up.

Stored seeds depend on the order: each entry's row is chosen, then its cells and their placeholders are resolved from
left to right, depth first, before the next is chosen. A reference works out its id, count, die, modifier and column,
in that order, before the draws that it makes. A branch or a default that is not taken uses no chance.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple, NotRequired, Protocol

from typing_extensions import TypedDict

from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_REFERENCE_DEPTH, MAX_RESULT_LENGTH, MAX_RESULTS
from rolls.core.randomness import Stream
from rolls.core.text import shorten
from rolls.dice import ParsedRoll
from tables.engine.arithmetic import Piece, parse_die, read_amount, require_count, whole_number
from tables.engine.choose import Choice, DrawSource, choose, require_possible_total, view_that_saves_rows
from tables.engine.compiled import Compiled
from tables.engine.english import capitalized, listed, with_article
from tables.engine.parts import Amount, Computed, Condition, Pick, Placeholder, Reference, Template, Total, Variable
from tables.engine.remaining import Remaining
from tables.engine.table import Row
from tables.engine.template import read_table_id
from tables.engine.trail import StepData, StepKind, Trail
from tables.engine.variables import Value, unset

_BETWEEN_ROWS = "; "
_MAX_OPEN_ARGUMENTS = 24  # arguments within arguments, through all the tables of a chain


class EntryData(TypedDict):
    index: int
    raw: str
    resolved: str
    weight: float
    roll: NotRequired[int]  # a dice table's total, with the modifier
    columns: NotRequired[dict[str, str]]
    indexes: NotRequired[list[int]]  # when overlapping rows came up together


class Draw(NamedTuple):
    entries: list[EntryData]
    trail: list[StepData]


class Library(Protocol):
    """Where a draw gets the other tables that it needs."""

    def find(self, table_id: str, referrer: Compiled | None) -> Compiled:
        """The table that a reference in `referrer` means. Raises NotFound if there is none.

        A computed id has no referrer, and finds only what the caller could have named.
        """

    def deck(self, table: Compiled) -> Remaining:
        """What is left of a no-repeats table: the same object throughout a call."""


def draw(
    table: Compiled,
    library: Library,
    stream: Stream,
    *,
    count: int = 1,
    modifier: int = 0,
    column: str | None = None,
    pool: Remaining | None = None,
    inputs: Mapping[str, str] | None = None,
    total: int | None = None,
) -> Draw:
    """Draws `count` entries. `pool` is a no-repeat session for this table alone. A deck uses its own instead.

    Each entry starts with `inputs` as its variables. `total` is what the table's die showed on a real table.
    """
    if not 1 <= count <= MAX_RESULTS:
        raise (OverLimit if count > 0 else Refusal)(f"count must be from 1 to {MAX_RESULTS}.")
    view = table.view(modifier, column)
    if total is not None:
        require_possible_total(table, total, count)
    if table.table.no_repeats:
        pool = library.deck(table)
    call, source = _Call(library, stream, inputs or {}), DrawSource(table, view, pool, (table.name,), total)
    entries = [call.entry(source, choice) for choice in call.choices(source, count)]
    return Draw(entries, call.trail.steps)


class _Call:
    """The state of one call to `draw`: its trail, its variables, and how much of each limit it has used."""

    def __init__(self, library: Library, stream: Stream, inputs: Mapping[str, str]) -> None:
        self.trail = Trail(stream)
        self._library = library
        self._inputs = {name: Value([text]) for name, text in inputs.items()}
        self._variables: dict[str, Value] = {}
        self._parsed_rolls: dict[str, ParsedRoll] = {}
        self._open_arguments = 0
        self._left_at_start: dict[Remaining, int] = {}
        self._length = 0

    def choices(self, source: DrawSource, count: int, *, unique: bool = False) -> Iterator[Choice]:
        """Yields one choice at a time, so that each is resolved before the next is chosen."""
        if (pool := source.pool) is not None:
            self._left_at_start.setdefault(pool, len(pool))
        elif unique:
            source = source._replace(pool=Remaining(source.table))
        for done in range(count):
            view = source.view if pool is None else view_that_saves_rows(pool, source.view, count - done - 1)
            if not (choice := choose(source if view is source.view else source._replace(view=view), self.trail)):
                raise self._ran_out(source, count, done)
            yield choice

    def _ran_out(self, source: DrawSource, count: int, done: int) -> Refusal:
        name = source.table.name
        if source.pool is None or source.pool not in self._left_at_start:
            message = f"{count:,} unique draws were asked of {name}, which can give only {done:,}."
            return Refusal(message, "Lower the count, or leave out unique.")
        return source.pool.exhausted(source.view, self._left_at_start[source.pool])

    def entry(self, source: DrawSource, choice: Choice) -> EntryData:
        self._variables = self._inputs.copy()
        table, column, first = source.table.table, source.view.column, choice.rows[0]
        rows = [table.rows[row] for row in choice.rows]
        raw = _BETWEEN_ROWS.join(table.row_text(row) if column is None else row.cells[column] for row in rows)
        self.trail.count_unresolved(raw)
        resolved, cells = self._resolve(source, choice)
        entry: EntryData = {"index": first, "raw": raw, "resolved": resolved, "weight": rows[0].weight}
        if choice.total is not None:
            entry["roll"] = choice.total
        if table.columns:
            names = _column_names(source)
            entry["columns"] = dict(zip(names, _joined_cells(cells), strict=True))
            self.trail.count_unresolved("".join(names))
        if len(rows) > 1:
            entry["indexes"] = choice.rows
        return entry

    def _resolve(self, source: DrawSource, choice: Choice) -> tuple[str, list[tuple[str, ...]]]:
        """The chosen rows as one text, and the cells of each."""
        start, table, whole_row = self._length, source.table.table, source.view.column is None
        if not table.columns and len(choice.rows) == 1:  # the usual case, with nothing to join
            text = self._text(source.table.templates[choice.rows[0]][0], source)
            return text, [(text,)]
        rows, texts = [], []
        for row in choice.rows:
            before = self._length
            rows.append(cells := self._cells(source, row))
            texts.append(self._measured(table.row_text(Row(cells)) if whole_row else cells[0], before))
        return self._measured(_BETWEEN_ROWS.join(texts), start), rows

    def _cells(self, source: DrawSource, row: int) -> tuple[str, ...]:
        templates, column = source.table.templates[row], source.view.column
        if not source.table.table.columns:
            return (self._text(templates[0], source),)
        self.trail.budget.spend(2 * len(templates))
        if column is None:
            return tuple(self._text(cell, _in_column(source, index)) for index, cell in enumerate(templates))
        if (row, column) in source.table.cells_using_variables:
            # An earlier cell may name what this one uses.
            for index, cell in enumerate(templates[:column]):
                if (row, index) in source.table.cells_setting_variables:
                    self.trail.count_unresolved(self._text(cell, _in_column(source, index)))
        return (self._text(templates[column], source),)

    def _text(self, template: Template, source: DrawSource) -> str:
        pieces = []
        for part in template:
            start = self._length
            pieces.append(self._measured(part if isinstance(part, str) else self._fill(part, source), start))
        return "".join(pieces)

    def _measured(self, text: str, start: int) -> str:
        """Counts `text` towards the limit on a result's length. `start` is the length from before it was resolved."""
        self._length = start + len(text)
        if self._length > MAX_RESULT_LENGTH:
            raise OverLimit(f"A result may have {MAX_RESULT_LENGTH:,} characters.", "Ask for fewer draws.")
        return text

    def _fill(self, part: Placeholder, source: DrawSource) -> str:
        if isinstance(part, Reference):
            value = self._follow(part, source)
        elif isinstance(part, Total):
            value = Value([str(self._number(self._roll_of(part), "roll", source))])
        elif isinstance(part, Variable):
            value = self._variable(part, source)
        else:
            return self._text(self._branch(part, source), source)
        style = part.style
        if style.name:
            self._variables[style.name] = value
        text = listed([with_article(item) for item in value.items] if style.article else value.items)
        if style.hidden:
            self.trail.count_unresolved(text)
            return ""
        return capitalized(text) if style.capital else text

    def _roll_of(self, part: Total) -> ParsedRoll | Computed:
        if isinstance(part.roll, Computed):
            return part.roll
        if part.roll not in self._parsed_rolls:
            self._parsed_rolls[part.roll] = parse_die(part.roll)
        return self._parsed_rolls[part.roll]

    def _branch(self, part: Pick | Condition, source: DrawSource) -> Template:
        self.trail.count_draws(1)
        if isinstance(part, Condition):
            return part.choices[0 if self._holds(part, source) else 1]
        picked = self.trail.pick(part.edges[-1] if part.edges else len(part.choices), "pick", *source.place)["result"]
        return part.choices[bisect_left(part.edges, picked) if part.edges else picked - 1]

    def _holds(self, test: Condition, source: DrawSource) -> bool:
        sides = self._pieces(test.left, source), self._pieces(test.right, source)
        values = (piece.text for side in sides for piece in side if piece.is_value)
        if test.sign == "=" and not (test.compares_numbers and None not in map(whole_number, values)):
            left_text, right_text = (_joined(side).casefold().split() for side in sides)
            return left_text == right_text
        left, right = (self._number(_read(side, source), "test", source) for side in sides)
        return {">=": left >= right, "<=": left <= right, "=": left == right}[test.sign]

    def _variable(self, part: Variable, source: DrawSource) -> Value:
        column = self._word(part.column, source) if part.column else None
        if value := self._variables.get(part.name):
            self.trail.budget.spend(2 + len(value.items) + (len(value.columns) if column else 0))
            return value if column is None else value.column(column, part.name)
        if part.default is None:
            raise unset(part.name, source.table.name)
        value = Value([_joined(self._pieces(part.default, source))])
        if column is None:
            self._variables[part.name] = value
        return value

    def _pieces(self, argument: Template, source: DrawSource) -> list[Piece]:
        """Resolves an argument. Its text counts towards the call's limits, though it is no part of the result."""
        self._open_arguments += 1
        if self._open_arguments > _MAX_OPEN_ARGUMENTS:
            raise OverLimit(f"A draw may work out {_MAX_OPEN_ARGUMENTS} arguments, one within another.")
        start, pieces = self._length, []
        for part in argument:
            pieces.append(Piece(part, False) if isinstance(part, str) else Piece(self._fill(part, source), True))
            self.trail.count_unresolved(pieces[-1].text)
            self._length = start
        self.trail.budget.spend(5 * len(pieces))
        self._open_arguments -= 1
        return pieces

    def _word(self, word: str | Computed, source: DrawSource) -> str:
        return word if isinstance(word, str) else _joined(self._pieces(word.template, source))

    def _worked_out(self, amount: Amount, source: DrawSource) -> int | ParsedRoll:
        return _read(self._pieces(amount.template, source), source) if isinstance(amount, Computed) else amount

    def _number(self, amount: Amount, kind: StepKind, source: DrawSource) -> int:
        amount = self._worked_out(amount, source)
        return amount if isinstance(amount, int) else self.trail.roll(amount, kind, *source.place)["result"]

    def _follow(self, reference: Reference, source: DrawSource) -> Value:
        table_id, count = reference.table_id, reference.how_many
        if isinstance(table_id, Computed):
            # Ids have no spaces, so "Deep Forest" finds enc_deep_forest.
            table_id = read_table_id("_".join(self._word(table_id, source).split()))
        if not isinstance(count, int):
            require_count(count := self._worked_out(count, source))
            count = self._number(count, "count", source)
        target = self._target(reference, table_id, source)
        keeps_columns = reference.style.name and target.table.table.columns
        items, cells = [], []
        for choice in self.choices(target, count, unique=reference.unique):
            text, rows = self._resolve(target, choice)
            items.append(text)
            if keeps_columns:
                cells.append(_joined_cells(rows))
        return Value(items, _column_names(target) if keeps_columns else (), cells)

    def _target(self, reference: Reference, table_id: str | None, source: DrawSource) -> DrawSource:
        roll = self._worked_out(reference.die, source) if reference.die else None
        modifier = self._number(reference.modifier, "roll", source) if reference.modifier else 0
        column = self._word(reference.column, source) if reference.column else None
        table, pool, chain = source.table, source.pool, source.chain
        if table_id is not None:
            chain = (*chain, table_id)
            _require_sound(chain)
            table = self._library.find(table_id, None if isinstance(reference.table_id, Computed) else source.table)
            pool = self._library.deck(table) if table.table.no_repeats else None
        if roll is not None and not table.range_map:
            raise Refusal(f"{table.name} is a weighted table, so it has no roll to replace.", "Leave out roll.")
        die, total = (None, roll) if isinstance(roll, int) else (roll, None)
        view = table.view(modifier, column, die)
        if table_id is None:
            view = view._replace(column=source.view.column, again=True, die=die or source.view.die)
        return DrawSource(table, view, pool, chain, total)


def _require_sound(chain: tuple[str, ...]) -> None:
    if chain.count(chain[-1]) > 1:
        raise Refusal(cycle_message(chain), "Remove one of these references; {{again}} rolls on the same table.")
    if len(chain) > MAX_REFERENCE_DEPTH + 1:
        raise OverLimit(depth_message(chain), "Shorten the chain.")


def _joined(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _read(pieces: list[Piece], source: DrawSource) -> int | ParsedRoll:
    try:
        return read_amount(pieces)
    except OverLimit:
        raise
    except Refusal as error:
        cause = f"{source.table.name} needs a number where it has {shorten(_joined(pieces))!r}. {error.message}"
        raise Refusal(cause, error.hint) from error


def _column_names(source: DrawSource) -> tuple[str, ...]:
    names, column = source.table.table.columns, source.view.column
    return names if column is None else (names[column],)


def _joined_cells(rows: list[tuple[str, ...]]) -> list[str]:
    """The cells of rows that came up together, as those of one row."""
    return [_BETWEEN_ROWS.join(filter(None, texts)) for texts in zip(*rows, strict=True)]


def _in_column(source: DrawSource, column: int) -> DrawSource:
    """`again` in a cell draws more of that cell's column."""
    return source._replace(view=source.view._replace(column=column))


def cycle_message(chain: tuple[str, ...]) -> str:
    return f"These tables refer to each other in a cycle: {' → '.join(chain)}."


def depth_message(chain: tuple[str, ...]) -> str:
    return f"References may go {MAX_REFERENCE_DEPTH} deep, and these go deeper: {' → '.join(chain)}."
