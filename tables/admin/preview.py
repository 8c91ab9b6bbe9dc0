"""What the editor shows beside the text. Nothing here saves, logs or spends a card."""

import json
import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from rolls.campaigns.access import Caller
from rolls.core.budget import Budget
from rolls.core.errors import Refusal
from rolls.core.randomness import Stream
from rolls.core.text import shorten
from tables import formats
from tables.engine.checks import row_chances
from tables.engine.compiled import Compiled
from tables.engine.entry_checks import Problem
from tables.engine.links import links_of
from tables.engine.placeholders import spans
from tables.engine.ranges import format_range
from tables.engine.table import Row, Table
from tables.engine.textform import LooksPasted, TextError, read_text, row_lines
from tables.engine.variables import read_inputs
from tables.models import RandomTable
from tables.services.listing import as_inputs
from tables.storage import editing
from tables.storage.drawing import Drawing
from tables.storage.finder import TableFinder

ROWS_SHOWN = 100
SAMPLES = 5
_CONVERSIONS_SHOWN = 5
_CELL_LENGTH = 600
_DETAILS_OF_A_PASTE = ("title", "genre", "tags", "description", "credit", "no_repeats")
_UNNAMED = "this table"  # not a valid id, so nothing refers to it
_KINDS = {
    "missing_reference": "missing table",
    "too_deep": "too deep",
    "unset_variable": "input",
    "no_reachable_row": "unreachable",
}


class Finding(NamedTuple):
    kind: str
    message: str
    line: int | None
    level: str  # "error" stops a save; "warning" does not


class ShownRow(NamedTuple):
    number: int
    line: int
    totals: str  # the range, or the weight
    cells: list[list[tuple[str, bool]]]  # each cell's pieces, and whether each is a placeholder
    chance: str
    share: float  # of the likeliest row's chance
    findings: list[Finding]


@dataclass(frozen=True)
class EditorText:
    """What the editor holds at the moment, saved or not."""

    text: str
    slug: str
    line: int | None
    convert: bool
    just_pasted: bool
    roll_dice_in_text: bool
    no_links: bool

    def table(self) -> Compiled:
        table, templates = read_text(self.text)
        return Compiled(replace(table, id=self.slug or _UNNAMED), templates)


def preview(typed: EditorText, caller: Caller) -> dict[str, Any]:
    """Without `rows`, the editor keeps the last ones that could be read."""
    if not typed.text.strip():
        return _findings([], is_empty=True) | {"rows": ""}
    try:
        compiled = typed.table()
    except TextError as error:
        found = _findings([Finding("error", str(error).removeprefix(f"Line {error.line}: "), error.line, "error")])
        is_paste = typed.convert or typed.just_pasted or isinstance(error, LooksPasted)
        return found | {"offer": _offer(typed, caller)} if is_paste else found
    table, lines = compiled.table, row_lines(typed.text)
    findings = [_finding(problem, lines) for problem in editing.problems_of(compiled, caller.campaign_id)]
    row_at_cursor = bisect_left(lines, typed.line or 0, hi=len(lines) - 1)
    start = row_at_cursor - row_at_cursor % ROWS_SHOWN
    rows = _render("rows", **_rows(table, lines, start, findings))
    is_paste = typed.convert or (typed.just_pasted and _has_die_or_columns_as_a_paste(table, typed.text))
    return _findings(findings, table=table) | {
        "rows": rows,
        "offer": _offer(typed, caller, can_stay=True) if is_paste else "",
    }


def samples(typed: EditorText, caller: Caller, typed_inputs: Mapping[str, str]) -> dict[str, Any]:
    """Comes with a field for each input. A value is dropped once the text no longer reads its input."""
    try:
        table, finder = typed.table(), TableFinder.of(caller)
        fields = as_inputs(finder.graph().inputs(table.name, links_of(table)))
        inputs = read_inputs({field.name: typed_inputs.get(field.name, "") for field in fields})
    except Refusal as refusal:
        return {"samples": _render("samples", samples=[{"error": refusal.message}])}
    with Budget():
        drawn = [_sample(Drawing(caller, finder), table, inputs) for _ in range(SAMPLES)]
    return {
        "samples": _render("samples", samples=drawn, inputs=[(field, inputs.get(field.name, "")) for field in fields])
    }


def _sample(drawing: Drawing, table: Compiled, inputs: Mapping[str, str]) -> Mapping[str, object]:
    try:
        return drawing.draw(table, Stream(), inputs=inputs).entries[0]
    except Refusal as refusal:
        return {"error": refusal.message}


def _render(part: str, **context: Any) -> str:
    return render_to_string(f"admin/tables/preview/{part}.html", context)


def _finding(problem: Problem, lines: Sequence[int]) -> Finding:
    kind = _KINDS.get(problem.kind, problem.kind.replace("_", " "))
    line = None if problem.row is None else lines[problem.row]
    return Finding(kind, problem.message, line, "error" if problem.blocks_save else "warning")


def _findings(findings: list[Finding], **context: Any) -> dict[str, Any]:
    findings = sorted(findings, key=lambda finding: (finding.level, finding.line or math.inf))
    marks = {finding.line: finding.level for finding in reversed(findings) if finding.line}
    return {"findings": _render("findings", findings=findings, **context), "marks": marks}


def _rows(table: Table, lines: Sequence[int], start: int, findings: Sequence[Finding]) -> dict[str, Any]:
    chances = row_chances(table)
    likeliest = max(chances) or 1
    end = min(start + ROWS_SHOWN, len(lines))
    rows = [
        ShownRow(
            number=at + 1,
            line=lines[at],
            totals=_totals(table.rows[at]),
            cells=[list(_pieces(shorten(cell, _CELL_LENGTH))) for cell in table.rows[at].cells],
            chance=_percent(chances[at]),
            share=round(chances[at] / likeliest, 2),
            findings=[finding for finding in findings if finding.line == lines[at]],
        )
        for at in range(start, end)
    ]
    earlier = lines[start - 1] if start else None
    later = lines[end] if end < len(lines) else None
    return {"table": table, "rows": rows, "earlier": earlier, "later": later}


def _totals(row: Row) -> str:
    return format_range(row.range) if row.range else f"{row.weight:g}"


def _percent(chance: float) -> str:
    if 0 < chance < 0.00001:
        return "<0.001%"
    return f"{chance * 100:.3g}%" if chance else "never"


def _pieces(cell: str) -> Iterator[tuple[str, bool]]:
    done = 0
    for start, end in spans(cell):
        yield from ((cell[done:start], False), (cell[start:end], True))
        done = end
    yield cell[done:], False


def _has_die_or_columns_as_a_paste(table: Table, text: str) -> bool:
    """Whether text that is a valid plain list has a die or columns when it is read as a paste."""
    if not table.dice and not table.columns:
        with suppress(Refusal):
            return any(found.table.dice or found.table.columns for found in formats.read_paste(text).tables)
    return False


def _offer(typed: EditorText, caller: Caller, *, can_stay: bool = False) -> str:
    others = RandomTable.objects.of_campaign(caller.campaign_id).exclude(slug=typed.slug).titles()
    try:
        reading = formats.read_paste(
            typed.text, roll_dice_in_text=typed.roll_dice_in_text, both_ways=True, known=others
        )
    except Refusal as refusal:
        return _render("offer", refusal=refusal)
    tables = reading.without_links().tables if typed.no_links else reading.tables
    shown = [_conversion(found) for found in tables[:_CONVERSIONS_SHOWN]]
    return _render("offer", reading=reading, conversions=shown, typed=typed, can_stay=can_stay)


def _conversion(found: formats.Found) -> dict[str, Any]:
    record = RandomTable()
    record.fill_from(found.table)
    details = json.dumps({name: getattr(record, name) for name in _DETAILS_OF_A_PASTE})
    rows = _rows(found.table, row_lines(record.text), 0, [])
    return {"text": record.text, "details": details, "notes": found.notes, **rows}
