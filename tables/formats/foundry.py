"""Foundry VTT's RollTable JSON, from its first versions to v14."""

import re
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, model_validator

from rolls.core.errors import Refusal
from tables.engine.table import Row
from tables.formats.dialects import from_foundry
from tables.formats.dice import DICE, DIGIT_DICE_AS_SUMS, can_roll, plain_die
from tables.formats.draft import Draft
from tables.formats.entries import Link, Target, roll, unsupported, with_dice_rolled
from tables.formats.limits import require_few_pieces
from tables.formats.markup import html_text
from tables.formats.ranges import extent
from tables.formats.rollbook_json import Details
from tables.formats.shapes import Text, Total, Weight, checked
from tables.formats.source import Source, one_line

_LABEL = r"(?:\{([^{}]{0,300})\})?"
_ENRICHED = re.compile(
    rf"\[\[([^\[\]]{{1,200}}(?:\[[\w ]{{1,30}}\])?)\]\]{_LABEL}|[@&](\w{{1,30}})\[([^\[\]]{{1,300}})\]{_LABEL}"
)
_ROLL_COMMAND = re.compile(r"/(?:r|roll|gmr|gmroll|br|broll|blindroll|sr|selfroll|pr|publicroll) ")
_ID = re.compile("[A-Za-z0-9]{16}")


class _Result(BaseModel):
    type: Text = "text"
    text: Text = ""
    name: Text = ""
    description: Text = ""
    range: tuple[Total | None, Total | None] | tuple[()] | None = None
    weight: Weight | None = 1
    drawn: bool | None = False
    collection: Text = Field("", validation_alias=AliasChoices("documentCollection", "collection"))
    target: Text = Field("", validation_alias=AliasChoices("documentUuid", "documentId", "resultId"))

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value

    @property
    def span(self) -> tuple[int, int] | None:
        """The range, if it has both ends."""
        low, high = self.range or (None, None)
        return None if low is None or high is None else (low, high)


class _RollTable(BaseModel):
    name: Text = ""
    description: Text = ""
    formula: Text = ""
    replacement: bool | None = True
    results: list[_Result] = Field(fail_fast=True)
    id: Text = Field("", alias="_id")
    origin: Text = Field(
        "",
        validation_alias=AliasChoices(
            AliasPath("_stats", "exportSource", "uuid"),
            AliasPath("_stats", "compendiumSource"),
            AliasPath("flags", "core", "sourceId"),
        ),
    )
    ours: Details | None = Field(None, validation_alias=AliasPath("flags", "rollbook"))


def _documents(document: Any) -> list[dict[str, Any]]:
    """A table alone, or those of a pack or an adventure."""
    if isinstance(document, dict):
        lists = [document.get(key) for key in ("tables", "items", "entries")]
        document = [document] if "results" in document else next(filter(None, lists), None)
    tables = document if isinstance(document, list) else []
    return [
        table
        for table in tables
        if isinstance(table, dict) and "results" in table and table.keys() & {"name", "formula"}
    ]


def claims(source: Source) -> bool:
    return bool(_documents(source.tree))


def read(source: Source) -> list[Draft]:
    documents = _documents(source.tree)
    require_few_pieces(sum(len(table["results"]) for table in documents if isinstance(table["results"], list)))
    if isinstance(source.tree, list) and (others := len(source.tree) - len(documents)):
        source.notes.append(f"Passed over {others:,} of the documents: they are not roll tables.")
    return [_draft(checked(_RollTable, document, "Foundry table")) for document in documents]


def _draft(table: _RollTable) -> Draft:
    if table.results and all(_ID.fullmatch(result.text) and not result.range for result in table.results):
        raise Refusal(
            "This Foundry table holds only the ids of its results: their texts are in other records.",
            "In Foundry, right-click the table and choose Export Data.",
        )
    draft = Draft(keys=[table.id, table.origin.rpartition(".")[2]], details=dict(table.ours or {}))
    draft.details |= {"title": table.name.strip(), "no_repeats": table.replacement is False}
    draft.details["description"] = draft.details.get("description") or _entry(table.description)
    has_ranges = any(result.span for result in table.results)
    for result in table.results:
        text = _result_text(result)
        if not has_ranges:
            draft.rows.append(Row((text,), 1 if result.weight is None else result.weight))
        elif result.span and result.span[0] <= result.span[1]:
            draft.rows.append(Row((text,), range=result.span))
        else:
            draft.leave_out(text, "it has no range that can come up")
    if draft.rows and has_ranges:
        draft.dice = _read_formula(one_line(table.formula), draft)
    if drawn := sum(bool(result.drawn) for result in table.results):
        draft.notes.append(f"Results that were already drawn in Foundry ({drawn:,}) can come up again.")
    return draft


def _read_formula(formula: str, draft: Draft) -> str | None:
    for ours, theirs in DIGIT_DICE_AS_SUMS.items():
        if formula.replace(" ", "") == theirs:
            return ours
        if formula.removeprefix("1") == ours and extent(draft.ranges)[0] == 1:  # Foundry has no tens and units
            return plain_die(int(ours[1:]))
    dice = formula if formula.removeprefix("1") in DIGIT_DICE_AS_SUMS else from_foundry(formula[:200])
    if dice and not can_roll(dice):
        draft.notes.append(f"Rollbook cannot roll the formula {formula[:100]}.")
        if can_roll(alone := re.sub(r" ?[-+] ?@[\w.]+", "", dice)):
            draft.notes.append(f"It rolls {alone}. Give the character's numbers as a modifier.")
            return alone
        return None
    return dice or None


def _result_text(result: _Result) -> str:
    name, description = _entry(result.name or result.text), _entry(result.description)
    if result.type.strip().lower() not in ("0", "text", ""):
        name = _link(f"{result.collection}.{result.target}", html_text(result.name or result.text)) or name
    if name and description and not description.startswith(name):
        return f"{name}{'' if name[-1] in '.:!?' else ':'} {description}"
    return description or name


def _link(uuid: str, name: str) -> str:
    """A compendium's link may not say what kind of document it leads to, so there only the id can tell."""
    *path, id_ = uuid.split(".")
    is_table = any(part.strip().lower() == "rolltable" for part in path)
    may_be_table = is_table or any("table" in part.lower() for part in path)
    target = Target.TABLE if is_table else Target.ANYTHING
    return str(Link(name or id_, [id_, name] if may_be_table else [id_], target=target)) if name or id_ else ""


def _entry(text: str) -> str:
    return _ENRICHED.sub(_enriched, html_text(text)).strip()


def _enriched(found: re.Match[str]) -> str:
    """Reads what Foundry calls an enricher: [[/r 1d6]]{label}, @UUID[…]{label} or &Reference[…]."""
    command, roll_label, kind, target, label = found.groups()
    if command:
        formula = _ROLL_COMMAND.sub("", command, count=1).partition("#")[0]
        if rolled := roll(from_foundry(formula)):
            return f"{rolled} ({roll_label})" if roll_label and formula.strip() not in roll_label else rolled
        if not formula.startswith(("/", "lookup")) and DICE.search(formula):
            return unsupported(f"{formula.strip()} ({roll_label})" if roll_label else formula.strip())
        return roll_label or _in_words(command)
    if found[0][0] == "&":
        return label or target
    return _link(f"{kind}.{target}", label or target.rpartition(".")[2])


def _in_words(command: str) -> str:
    """A game system's own command, such as [[/damage 2d6 type=fire]] or [[/save ability=con dc=15]]."""
    words = re.sub(r"\bdc=", "DC ", re.sub(r"^/\w+ | (?:format|average)=\w+", "", command))
    words = re.sub(r"\b\w+=", "", words)
    return with_dice_rolled(words) if command.startswith("/") else words
