"""Rolls an entry again from its seed, to show that the stored dice are the ones that fell."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from rolls import dice
from rolls.core.errors import Refusal
from rolls.core.limits import MAX_TOTAL
from rolls.core.randomness import Stream
from rolls.dice.following.chain import Record, replayed
from rolls.log.snapshots import VERSION
from rolls.models import Roll

# Wording and descriptions may change between releases, and these may not.
_RESULT_FIELDS = ("total", "success", "damage")
_DIE_FIELDS = ("size", "result", "modified", "rerolled", "exploded", "dropped")


class Proof(StrEnum):
    MATCHES = "matches"
    DIFFERS = "differs"
    UNREADABLE = "unreadable"
    BY_HAND = "by hand"
    REFUSED = "refused"
    NO_DICE = "no dice"


def check(roll: Roll) -> Proof:
    if roll.kind == Roll.Kind.MANUAL:
        return Proof.BY_HAND
    if "refused" in roll.data:
        return Proof.REFUSED
    if roll.kind == Roll.Kind.TRACK and "results" not in roll.data:
        return Proof.NO_DICE
    try:
        if roll.kind == Roll.Kind.DRAW:
            matches = trail_matches(roll.data["trail"], roll.seed, roll.data["v"])
        elif roll.kind == Roll.Kind.TRACK:  # it may have more rolls than one batch can hold
            stream, stored = Stream(roll.seed), roll.data["results"]
            matches = all(_facts(dice.roll_formula(it["notation"], stream).results[0]) == _facts(it) for it in stored)
        elif "history" in roll.data:
            matches = same_dice(replayed(*history(roll)).results, roll.data["results"])
        else:
            again = dice.roll_formula(replay_notation(roll), Stream(roll.seed)).results
            matches = same_dice(again, roll.data["results"])
    except Refusal:
        return Proof.UNREADABLE
    return Proof.MATCHES if matches else Proof.DIFFERS


def history(roll: Roll) -> tuple[Record, list[Record]]:
    """How a roll began, and each step that has followed since, as `replayed` takes them.

    A follower stores all of this but its own seed, so it can be checked when the earlier rolls are gone.
    """
    if stored := roll.data.get("history"):
        *earlier, last = stored["steps"]
        return stored["start"], [*earlier, {**last, "seed": roll.seed}]
    if roll.kind == Roll.Kind.MANUAL:
        [result] = roll.data["results"]
        return {"notation": _as_written_today(result["notation"], roll.data["v"]), "total": result["total"]}, []
    return {"notation": replay_notation(roll), "seed": roll.seed}, []


def same_dice(results: Iterable[Mapping[str, Any]], stored: Iterable[Mapping[str, Any]]) -> bool:
    return list(map(_facts, results)) == list(map(_facts, stored))


def replay_notation(roll: Roll) -> str:
    """The notation that gives a dice entry's results today, from its seed."""
    notation = _as_written_today(roll.data["notation"], roll.data["v"])
    if _label_reads_as_a_roll(notation, roll.data["results"]):
        return "; ".join(_as_written_today(result["notation"], roll.data["v"]) for result in roll.data["results"])
    return notation


def _label_reads_as_a_roll(notation: str, results: Iterable[Mapping[str, Any]]) -> bool:
    """An old label, such as "Save (2), again" or "5+1d20 vs Ogre", may be refused or rolled today."""
    try:
        labels = {roll.label for roll in dice.parse_formula(notation).rolls}
    except Refusal as refusal:  # any other is for a limit that has been lowered since, which `check` reports
        return isinstance(refusal, dice.NotationError)
    return any(f"{it['label']}:" in notation for it in results if "label" in it and it["label"] not in labels)


def trail_matches(trail: Iterable[Mapping[str, Any]], seed: str, version: int = VERSION) -> bool:
    """Whether the seed gives each step of a draw. It needs no table, so later edits cannot change the answer."""
    stream, budget = Stream(seed), dice.DiceBudget()
    for step in trail:
        if "notation" in step:
            roll = dice.parse_formula(_as_written_today(step["notation"], version)).only_roll()
            result = dice.roll_total(roll, stream, budget)
        elif 0 < step.get("size", 0) <= MAX_TOTAL:
            result = stream.below(step["size"]) + 1
        else:
            return False
        if step.get("result") != result:
            return False
    return True


def _as_written_today(notation: str, version: int) -> str:
    return dice.upgraded(notation) if version == 1 else notation


def _facts(result: Mapping[str, Any]) -> list[Any]:
    faces = [[die.get(name) for name in _DIE_FIELDS] for die in result["rolls"]]
    return [faces, *(result.get(name) for name in _RESULT_FIELDS)]
