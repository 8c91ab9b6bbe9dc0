"""Prepares the results of a roll for log/card/dice.html."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from rolls.core.text import shorten
from rolls.dice.games import GAMES
from rolls.dice.results import RollData, consequences
from rolls.log.entries import LogEntry
from rolls.templatetags import faces

Data = dict[str, Any]

_TONES = {True: "good", False: "bad", None: "plain"}
_LONGEST_VERDICT = 22
_CLAUSE = re.compile(r"[;,] | (?=\()")
_OWN_MEASURE = re.compile(r"[-+][0-9]|by [0-9]")  # the outcome already gives the margin, as in "Effect +3"
_EDITION = re.compile(r" \(.*\)")


class ResultLimits(NamedTuple):
    """How much of one result a card shows."""

    dice: int
    savers: int
    text: int
    notation: int


def prepared(entry: LogEntry, results: Sequence[Data], limits: ResultLimits) -> list[Data]:
    """Dice and totals are numbered through the whole call, as `reroll` counts them."""
    marks_new = bool(entry.follows) and _has_standing_dice(entry)
    shown, position, recipient = [], 1, 1
    for result in results:
        shown.append(_words(result, entry, limits) | _dice(result, position, recipient, limits, marks_new))
        position += len(result["rolls"]) + _left_out(result, "dice")
        recipient += len(result.get("results", [result])) + _left_out(result, "savers")
    return shown


def tally(results: Sequence[Data]) -> str:
    outcomes = Counter(filter(None, map(_outcome, results)))
    return " · ".join([f"{len(results)} rolls", *(f"{amount} × {words}" for words, amount in outcomes.most_common(6))])


def more(amount: int, shown: int) -> str:
    return f"{amount - shown:,} more" if amount > shown else ""


def _has_standing_dice(entry: LogEntry) -> bool:
    if entry.left_out:
        return bool(entry.left_out["has_standing_dice"])
    return any("stands" in die for result in entry.results or () for die in result["rolls"])


def _left_out(part: Data, name: str) -> int:
    """How many of them the brief of a large roll does not hold."""
    return int(part["left_out"][name]) if "left_out" in part else 0


def _number(value: int) -> str:
    return f"{value:,}".replace("-", "−")


def _words(result: Data, entry: LogEntry, limits: ResultLimits) -> Data:
    label, total = result.get("label", ""), _number(result["total"]) if "total" in result else ""
    verdict, rest = _split(_outcome(result))
    subtotals = [] if "damage" in result else [f"{amount} {tag}" for tag, amount in result.get("tags", {}).items()]
    entered = f"{_number(result['entered'])} was entered by hand" if "entered" in result else ""
    is_said_already = list((entry.saved or {}).values()) == [result["notation"]]
    game = GAMES.get(result.get("game", ""))
    # Symbols and the other side's total are drawn, and only damage or a loss is left to say.
    effects = consequences(cast(RollData, {key: result[key] for key in result.keys() - {"symbols", "against"}}))
    return {
        "label": "" if label == entry.label else shorten(label, limits.notation),
        "game": result.get("game", ""),
        "title": _EDITION.sub("", game.title) if game else "",
        "notation": "" if is_said_already else shorten(result["notation"], limits.notation),
        "remarks": shorten(" · ".join(filter(None, [entered, *subtotals, result.get("comment")])), limits.text),
        "total": total,
        "is_long": len(total) > 5,
        "tone": _TONES[result.get("success")],
        "verdict": verdict,
        "rest_of_verdict": rest,
        "critical": result.get("critical"),
        "margin": _margin(result),
        "effects": shorten(" · ".join(effects), limits.text),
        "symbols": list(faces.symbols(result))[: limits.savers],
    }


def _outcome(result: Data) -> str:
    return result.get("outcome") or {True: "success", False: "failure", None: ""}[result.get("success")]


def _split(outcome: str) -> tuple[str, str]:
    """A long outcome keeps its first clause beside the total, and the rest goes under the dice."""
    if len(outcome) <= _LONGEST_VERDICT:
        return outcome, ""
    first, *others = _CLAUSE.split(outcome, maxsplit=1)
    rest = "".join(others)
    if rest.startswith("("):
        rest = rest.removeprefix("(").removesuffix(")")
    return first, rest


def _margin(result: Data) -> str:
    margin = result.get("margin")
    if margin is None or not result.keys() & {"target", "against"}:
        return ""
    if _OWN_MEASURE.search(result.get("outcome", "")) and "against" not in result:
        return ""
    return f"margin {faces.signed(margin) if margin else 0}"


def _dice(result: Data, first: int, recipient: int, limits: ResultLimits, marks_new: bool) -> Data:
    """`first` is the position of its first die in the call, and `recipient` that of its first total."""
    savers = result.get("results", ())
    own = result["rolls"][: len(result["rolls"]) - sum(len(saver["rolls"]) for saver in savers)]
    modifier = result.get("modifier", 0)
    groups = faces.groups(own[: limits.dice], first, modifier, marks_new=marks_new)
    if len(own) > limits.dice:  # the modifier then comes last, after "and 12 more"
        groups = [group._replace(modifier="") for group in groups]
    if savers and groups:  # its own dice are the damage, which needs no caption
        groups[-1] = groups[-1]._replace(caption="")
    rows, first = [], first + len(own) + _left_out(result, "own_dice")
    for number, saver in enumerate(savers[: limits.savers]):
        dice = faces.drawn(saver["rolls"][: limits.dice], first, marks_new=marks_new)
        name = shorten(saver.get("label", f"Save {number + 1}"), limits.notation)
        rows.append({"name": name, "dice": dice, "recipient": str(recipient + number)} | _saving_throw(saver))
        first += len(saver["rolls"]) + _left_out(saver, "dice")
    return {
        "groups": groups,
        "more_dice": more(len(own) + _left_out(result, "own_dice"), limits.dice),
        "modifier": faces.signed(modifier) if modifier and not any(group.modifier for group in groups) else "",
        "against": _opponent(result["against"], limits) if result.get("against") else None,
        "savers": rows,
        "more_savers": more(len(savers) + _left_out(result, "savers"), limits.savers),
        "recipient": "" if savers else str(recipient),
    }


def _opponent(against: Data, limits: ResultLimits) -> Data:
    return {"label": shorten(against.get("label", ""), limits.notation), "total": _number(against["total"])}


def _saving_throw(saver: Data) -> Data:
    return {
        "tone": _TONES[saver["success"]],
        "total": _number(saver["total"]),
        "verdict": "saves" if saver["success"] else "fails",
        "damage": _number(saver["damage"]),
    }
