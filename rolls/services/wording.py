"""The text that a model reads of the dice that it has rolled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from rolls import dice
from rolls.core.text import shorten
from rolls.models import Roll
from rolls.operations.receipts import Receipt

CHECK_TEXT_LENGTH = 100
SHORTEST_CUT = 3


class DiceReceipt(Receipt):
    described: str = Field(exclude=True)
    is_plain_check: bool = Field(False, exclude=True)

    def as_text(self) -> str:
        text = f"{self.described}\n{super().as_text()}"
        return _within_limit(text, self.label or "", self.who or "") if self.is_plain_check else text


def _within_limit(text: str, label: str, who: str) -> str:
    """Cuts the label and the name, which the caller has just sent, as far as the text of a check needs."""
    room = CHECK_TEXT_LENGTH - (len(text) - len(label) - len(who))
    if len(text) <= CHECK_TEXT_LENGTH or room < 2 * SHORTEST_CUT:
        return text
    short_who = shorten(who, max(SHORTEST_CUT, room // 2, room - len(label)))
    text = shorten(label, room - len(short_who)) + text.removeprefix(label)
    return short_who.join(text.rsplit(who, 1)) if short_who != who else text


def describe(roll: Roll, *, verbose: bool = False) -> str:
    results = roll.data["results"]
    if len(results) == 1:
        return dice.describe([results[0] | {"label": roll.label}] if roll.label else results, verbose=verbose)
    labels = numbered_labels(results)
    numbered = [result | {"label": label} if label else result for result, label in zip(results, labels, strict=True)]
    lines = [roll.label, dice.describe(numbered, verbose=verbose), *_tallies(results)]
    return "\n".join(filter(None, lines))


def numbered_labels(results: Sequence[Mapping[str, Any]]) -> list[str]:
    """Rolls that share a label become "Goblin 1", "Goblin 2": a model loses its place among lines that look alike."""
    labels = [result.get("label", "") for result in results]
    in_all, so_far, numbered = Counter(labels), Counter[str](), []
    for label in labels:
        so_far[label] += 1
        numbered.append(f"{label} {so_far[label]}" if label and in_all[label] > 1 else label)
    return numbered


def _tallies(results: list[dice.RollData]) -> list[str]:
    """How many of each repeated check or attack succeeded, and its damage in all, since a model miscounts."""
    checks: dict[str, list[dice.RollData]] = {}
    for result in results:
        if "success" in result and "target" in result and "game" not in result:
            checks.setdefault(result.get("label", result["notation"]), []).append(result)
    lines = []
    for name, tries in checks.items():
        if len(tries) > 1:
            passed = [one for one in tries if one["success"]]
            damages = [one["damage"] for one in tries if "damage" in one]
            damage = f", for {sum(damages)} damage in all" if damages else ""
            lines.append(f"{name}: {len(passed)} of {len(tries)} succeeded{damage}")
    return lines
