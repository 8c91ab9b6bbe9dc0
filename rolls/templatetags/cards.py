"""Prepares an entry for log/card.html, cutting a large call short so that its card stays small."""

from collections.abc import Sized
from typing import Any, NamedTuple, cast

from django import template
from django.template.defaultfilters import pluralize

from rolls.core.limits import MAX_RESULT_LENGTH, MAX_RESULTS
from rolls.core.text import shorten
from rolls.dice.following.chain import whole_step
from rolls.dice.results import RollData
from rolls.log import briefs
from rolls.log.entries import LogEntry
from rolls.templatetags.results import ResultLimits, more, prepared, tally
from rolls.trackers import records

register = template.Library()

Data = dict[str, Any]


class CardLimits(NamedTuple):
    """How much of an entry a card shows."""

    results: int
    dice: int  # shared among the results
    steps: int
    text: int
    notation: int
    changes: int  # also the savers and the symbols, shared among the results


IN_A_LIST = CardLimits(
    results=briefs.RESULTS,
    dice=briefs.DICE,
    steps=briefs.STEPS,
    text=briefs.TEXT_LENGTH,
    notation=80,
    changes=briefs.CHANGES,
)
ON_ITS_OWN = CardLimits(
    results=MAX_RESULTS, dice=1_000, steps=1_000, text=MAX_RESULT_LENGTH, notation=MAX_RESULT_LENGTH, changes=1_000
)

_STEP_WORDS = {
    "reroll": ", again",
    "roll": ", dice in its text",
    "pick": ", a choice",
    "count": ", how many",
    "test": ", a condition",
}


@register.simple_tag
def card_of(entry: LogEntry, full: bool = False) -> Data:
    """A new kind of entry needs only log/card/KIND.html, which can read `entry` itself."""
    limits = ON_ITS_OWN if full else IN_A_LIST
    card = {
        "template": f"log/card/{_partial(entry)}.html",
        "details": _details(entry, limits),
        "number": str(entry.number),
        "time": entry.timestamp.isoformat(timespec="seconds"),
        "utc": f"{entry.timestamp:%Y-%m-%d %H:%M} UTC",
    }
    return card | _dice(entry, limits) | _draw(entry, limits) | _changes(entry, limits)


def is_cut_short(entry: LogEntry) -> bool:
    """Whether its card in a list leaves something out."""
    return card_of(entry) != card_of(entry, full=True)


def _partial(entry: LogEntry) -> str:
    if entry.refused:
        return "refused"
    return entry.kind or "veiled"


def _more(entry: LogEntry, name: str, items: Sized, shown: int) -> str:
    """Counts also what a large roll's brief has left out of that list."""
    return more(len(items) + (entry.left_out or {}).get(name, 0), shown)


def _details(entry: LogEntry, limits: CardLimits) -> list[tuple[str, str]]:
    """What shaped the result and is too long for a flag, such as the list that was drawn from."""
    factors = entry.shaped_by or []
    return [(factor["name"], shorten(factor["detail"], limits.text)) for factor in factors if "detail" in factor]


def _dice(entry: LogEntry, limits: CardLimits) -> Data:
    if not (results := entry.results):
        return {}
    shown, saved = results[: limits.results], list((entry.saved or {}).items())[: limits.results]
    per_result = ResultLimits(
        limits.dice // len(shown), max(1, limits.changes // len(shown)), limits.text, limits.notation
    )
    return {
        "whole_step": _whole_step(entry) if entry.may_follow else "",
        "saved": [(name, shorten(notation, limits.notation)) for name, notation in saved],
        "results": prepared(entry, shown, per_result),
        "tally": tally([*results, *(entry.left_out or {}).get("verdicts", ())]) if len(results) > 1 else "",
        "more": _more(entry, "results", results, limits.results),
    }


def _whole_step(entry: LogEntry) -> str:
    return str(entry.left_out["whole_step"]) if entry.left_out else whole_step(cast(list[RollData], entry.results))


def _draw(entry: LogEntry, limits: CardLimits) -> Data:
    if entry.entries is None:
        return {}
    trail = entry.trail or []
    return {
        "texts": [shorten(text["resolved"], limits.text) for text in entry.entries[: limits.results]],
        "more": _more(entry, "entries", entry.entries, limits.results),
        "steps": [_step(step, limits) for step in trail[: limits.steps]],
        "more_steps": _more(entry, "trail", trail, limits.steps),
    }


def _changes(entry: LogEntry, limits: CardLimits) -> Data:
    if entry.changes is None:
        return {}
    changes = records.worth_telling(entry.changes, entry.turn)
    return {
        "changes": [_change(change) for change in changes[: limits.changes]],
        "turn": "" if entry.turn is None else records.turn_words(entry.turn),
        "more": _more(entry, "changes", changes, limits.changes)
        or _more(entry, "results", entry.results or (), limits.results),
        "nothing_shown": records.HIDDEN,
    }


def _change(change: records.Record) -> Data:
    before, after = (change.get(side, {}).get("value") for side in ("before", "after"))
    moved = 0 if before is None or after is None else after - before
    return {
        "name": change["name"],
        "value": records.value_words(change).replace("-", "−"),
        "moved": f"{moved:+}".replace("-", "−") if moved else "",
        "remarks": ", ".join(words for words in records.remarks(change) if words != "secret"),
        "secret": "secret" in change,
    }


def _step(step: Data, limits: CardLimits) -> Data:
    rows = step.get("rows") or ([step["row"]] if "row" in step else [])
    reached = f"row{pluralize(rows)} {', '.join(str(row + 1) for row in rows)}" if rows else ""
    return {
        "depth": str(min(step["depth"], 3)),
        "table": step["table"],
        "kind": _STEP_WORDS.get(step["kind"], ""),
        "dice": shorten(step.get("notation") or f"d{step['size']}", limits.notation),
        "result": f"{step['result']}" + (f", read as {step['total']}" if "total" in step else ""),
        "reached": shorten(reached, limits.notation),
    }
