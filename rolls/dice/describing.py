"""Results as the short text that a model reads. It pays for every character again in each later turn of a chat."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from rolls.dice.results import DieData, RollData, saver_lines, subtotals, verdict
from rolls.dice.wording import symbols_text

MAX_DICE_SHOWN = 20

# Notation that every roller reads alike: numbered dice, keeping or dropping, sums and a target. d66 is not among it.
_DICE = r"\d+d(?!666?(?!\d))(?:\d+|F)(?:[kd][hl]\d+)?"
_TERM = rf"(?:{_DICE}|\d+)(?:\[[^\]]*\])?"
_SUM = rf"-?{_TERM}(?:[-+]{_TERM})*"
_PLAIN = re.compile(rf"{_SUM}(?: vs (?:AC |<=)?{_SUM})?")
_NAME_OF_DICE = re.compile(r"[^\s:(]+:(?=\[)")


def describe(results: Sequence[RollData], *, verbose: bool = False) -> str:
    """`verbose` lists every die and says how each roll was read."""
    readings = {result["notation"]: result["reading"] for result in results if verbose or _could_surprise(result)}
    if len(results) == 1:
        [result] = results
        text = _line(result, verbose) if verdict(result) else _total_alone(result, verbose)
        return "\n".join([text, *(f"Read as: {reading}" for reading in readings.values())])
    lines, previous = [], None
    for result in results:
        lines.append(_line(result, verbose, with_notation=result["notation"] != previous))
        previous = result["notation"]
    return "\n".join(lines + [f"Read {notation} as: {reading}" for notation, reading in readings.items()])


def _could_surprise(result: RollData) -> bool:
    """A game, an attack and a save are explained by their outcomes."""
    return not ("game" in result or "damage" in result or "results" in result or _PLAIN.fullmatch(result["notation"]))


def _total_alone(result: RollData, verbose: bool) -> str:
    """A roll that has no verdict, in the words that programs written for dice-rolling-mcp look for."""
    purpose = f" for {result['label']}" if "label" in result else ""
    dice = f"📊 Breakdown: {result['breakdown']}" if verbose else f"Dice: {_brief_dice(result)}"
    return f"You rolled {result['notation']}{purpose}{_comment(result)}:\n{_total(result)}\n{dice}"


def _line(result: RollData, verbose: bool, *, with_notation: bool = True) -> str:
    label = f"{result['label']}:" if "label" in result else ""
    notation = (result["notation"] if with_notation else "") + _comment(result)
    outcome = ", ".join(filter(None, [_total(result), _verdict_with_margin(result)]))
    dice = f"📊 Breakdown: {result['breakdown']}" if verbose else _brief_dice(result)
    line = " ".join(filter(None, [label, notation.strip(), outcome, dice and f"| {dice}"]))
    return "\n".join([line, *saver_lines(result)])


def _total(result: RollData) -> str:
    return f"🎲 Total: {result['total']}{_tags(result)}"


def _verdict_with_margin(result: RollData) -> str:
    words, margin = verdict(result), result.get("margin")
    if margin is None:
        return words
    first, comma, rest = words.partition(",")
    if first in ("success", "failure") and (first == "success") == (margin >= 0) and "game" not in result:
        return f"{first} by {abs(margin)}{comma}{rest}"
    return f"{words}, margin {margin}"


def _brief_dice(result: RollData) -> str:
    """Where there is only one kind of dice, the notation beside them has already named it."""
    dice = _dice(result)
    name = _NAME_OF_DICE.match(dice)
    return dice[name.end() :] if name and dice.count(":[") == 1 else dice


def _dice(result: RollData) -> str:
    dice = result["rolls"]
    if len(dice) <= MAX_DICE_SHOWN:
        return result["breakdown"]
    return f"{','.join(map(face_of, dice[:MAX_DICE_SHOWN]))} and {len(dice) - MAX_DICE_SHOWN:,} more"


def listed_faces(dice: Iterable[DieData]) -> str:
    return f"[{','.join(map(face_of, dice))}]"


def faces_of(results: Iterable[Mapping[str, Any]]) -> str:
    """How the dice of each result fell, on one line. A total that was entered by hand has none."""
    return "; ".join(_dice(cast(RollData, result)) for result in results if result["rolls"])


def face_of(die: DieData) -> str:
    if "symbols" in die:
        return symbols_text(die["symbols"])
    changed = f"(={die['modified']})" if "modified" in die else ""
    return f"{die['result']}{changed}{'!' if 'exploded' in die else ''}{'d' if 'dropped' in die else ''}"


def _comment(result: RollData) -> str:
    return f" ({result['comment']})" if "comment" in result else ""


def _tags(result: RollData) -> str:
    return "" if "damage" in result else subtotals(result.get("tags", {}))
