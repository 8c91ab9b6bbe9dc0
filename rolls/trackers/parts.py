"""The amounts in a logged roll, and which tracker each is meant for. Nothing here touches the database."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from rolls.models import Roll, person_named
from rolls.services.wording import numbered_labels
from rolls.trackers.changes import Change, Citation

_BEFORE_A_TARGET = re.compile(r"(?:\b(?:at|on|vs\.?|against|attacks|hits) |→ ?|-> ?)(?=(?:the )?(.*))")
_END_OF_A_NAME = re.compile(r"(?<=\S)(?!\w| ?[0-9])")  # so "Goblin 2" is not taken for "Goblin"


class Part(NamedTuple):
    """One result of a roll. Each saver of a `save` is a part of its own."""

    place: int  # from 1
    kind: str  # attack, save, verdict or amount
    amount: int
    target: str  # a tracker's name as `person_named` folds it, or "" if the labels name none

    @property
    def is_damage(self) -> bool:
        return self.kind in ("attack", "save")

    @property
    def is_verdict(self) -> bool:
        return self.kind == "verdict"


def of(chain: Sequence[Roll], names: Collection[str]) -> list[Part]:
    """The parts of the last roll of `chain`. A reroll may have a label of its own, so the earlier ones count too."""
    results = chain[-1].data["results"]
    roll_labels = [roll.label for roll in reversed(chain)]
    found: list[tuple[str, int, str]] = []
    for result, numbered in zip(results, numbered_labels(results), strict=True):
        if savers := result.get("results"):
            labels = roll_labels if len(savers) == 1 else []
            for saver in savers:
                target = _leading(saver["label"], names) if "label" in saver else _aimed_at(labels, names)
                found.append(("save", saver["damage"], target))
        elif "damage" in result or _is_an_entered_miss(result):
            target = _aimed_at([result.get("label", ""), *roll_labels], names)
            found.append(("attack", result.get("damage", 0), target))
        else:
            found.append((*_amount(result), _leading(numbered, names)))
    return [Part(place, *part) for place, part in enumerate(found, 1)]


def _is_an_entered_miss(result: Mapping[str, Any]) -> bool:
    """An attack that was entered by hand has no damage of its own, but a miss is known to do none."""
    return bool(result["notation"].startswith("attack(")) and result.get("success") is False


def _amount(result: Mapping[str, Any]) -> tuple[str, int]:
    if (cost := result.get("loss", result.get("stress"))) is not None:
        return "amount", cost
    is_judged = "success" in result or "outcome" in result or "game" in result or "target" in result
    return "verdict" if is_judged else "amount", result["total"]


def _leading(label: str, names: Collection[str]) -> str:
    """The longest name that the label starts with."""
    label = person_named(label)
    starts = (label[: end.start()] for end in _END_OF_A_NAME.finditer(label))
    return max((start for start in starts if start in names), key=len, default="")


def _aimed_at(labels: Sequence[str], names: Collection[str]) -> str:
    """A name alone may be the attacker's, so a target must follow a word such as "at"."""
    for label in map(person_named, labels):
        for found in _BEFORE_A_TARGET.finditer(label):
            if target := _leading(label[found.end() :], names) or _leading(found[1], names):
                return target
    return ""


def at(parts: list[Part], citation: Citation) -> list[Part]:
    if citation.place is None:
        return parts
    if not 1 <= citation.place <= len(parts):
        raise Refusal(f"#{citation.number} has no result {citation.place}.", f"It has {len(parts)}, counted from 1.")
    return [parts[citation.place - 1]]


def for_tracker(parts: list[Part], citation: Citation, change: Change) -> list[Part]:
    """The parts that a change takes. Attacks add up, and anything that is unclear is refused."""
    if citation.place is not None or (len(parts) == 1 and not parts[0].is_damage):
        return at(parts, citation)
    candidates = [part for part in parts if part.is_damage] or parts
    own = [part for part in candidates if part.target == change.key]
    if len(own) == 1 or (own and own[0].is_damage):
        return own
    is_one_blow = len(candidates) == 1 or all(part.kind == "attack" for part in candidates)
    if is_one_blow and not any(part.target for part in candidates):
        return candidates
    raise Refusal(
        f"The labels of #{citation.number} do not say which result is for {shorten(change.name)!r}.",
        f"Check the number, or give the result's place, as in '{citation.sign}#{citation.number}.1'.",
    )
