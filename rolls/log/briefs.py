"""What lists show of a large roll. It is stored beside the snapshot, so that no list has to load that.

A brief has the snapshot's `size` in bytes, and an abridged snapshot for the `gm`. Unless they may see it all, it has
one for the `players` too. Each also has the `summary` and the `faces` of the whole call, and `left_out`: how much was
cut from each list, and what a card would have worked out from that. `thrown` counts the dice for the statistics. The
earliest briefs lack it.
"""

from itertools import islice
from typing import Any

from rolls.core.text import shorten
from rolls.dice import faces_of
from rolls.dice.following.chain import whole_step
from rolls.log import snapshots
from rolls.log.snapshots import Snapshot
from rolls.statistics.fairness import faces_thrown
from rolls.trackers import records

# As much as a card in a list, or a line of `roll_history`, has room for.
RESULTS = 8
DICE = 32  # shared among the results
STEPS = 12
CHANGES = 12
TEXT_LENGTH = 400
SUMMARY_LENGTH = 1_000
FACES_LENGTH = 200

_MOST_ITEMS = 2 * DICE + CHANGES  # in any list or object that lies deeper in the snapshot


def brief_of(data: Snapshot, size: int) -> dict[str, Any]:
    brief = {"size": size, "thrown": faces_thrown(data), "gm": _abridged(data)}
    if (for_players := snapshots.for_players(data)) is not data:
        brief["players"] = _abridged(for_players)
    return brief


def abridged_in(brief: Snapshot, *, for_gm: bool) -> Snapshot:
    abridged: Snapshot = brief["gm"] if for_gm else brief.get("players", brief["gm"])
    return abridged


def _abridged(data: Snapshot) -> dict[str, Any]:
    parts = {name: part for name, part in data.items() if name not in ("history", "for_players", "turns")}
    if "changes" in data:
        parts["changes"] = records.worth_telling(data["changes"], data.get("turn"))
    if "entries" in data:
        parts["entries"] = [{"resolved": entry["resolved"]} for entry in data["entries"]]
    left_out: dict[str, Any] = {}
    for name, room in (("results", RESULTS), ("entries", RESULTS), ("trail", STEPS), ("changes", CHANGES)):
        if name in parts:
            parts[name], left_out[name] = parts[name][:room], len(parts[name][room:])
    results = data.get("results", ())
    if results:
        parts["results"] = [_result(result, len(parts["results"])) for result in parts["results"]]
        left_out["whole_step"] = "" if "hide_target" in data else whole_step(results)
        left_out["has_standing_dice"] = any("stands" in die for result in results for die in result["rolls"])
        left_out["verdicts"] = [
            {name: result[name] for name in ("success", "outcome") if name in result} for result in results[RESULTS:]
        ]
    return {
        **_cut(parts),
        **{name: data[name] for name in ("notation", "refused") if name in data},
        **({"hide_target": True} if "for_players" in data else {}),
        "summary": shorten(snapshots.summary(data), SUMMARY_LENGTH),
        "faces": shorten(faces_of(results), FACES_LENGTH),
        "left_out": left_out,
    }


def _result(result: Snapshot, sharing: int) -> dict[str, Any]:
    """Abridges one of `sharing` results. It keeps one die more than fits, so that a card sees that there are more."""
    savers, room = result.get("results", ()), DICE // sharing + 1
    own = result["rolls"][: len(result["rolls"]) - sum(len(saver["rolls"]) for saver in savers)]
    kept = [
        saver | {"rolls": saver["rolls"][:room], "left_out": {"dice": len(saver["rolls"][room:])}}
        for saver in savers[: max(1, CHANGES // sharing)]
    ]
    rolls = [*own[:room], *(die for saver in kept for die in saver["rolls"])]
    return {
        **result,
        **({"results": kept} if savers else {}),
        "rolls": rolls,
        "reading": "",
        "breakdown": shorten(result.get("breakdown", ""), FACES_LENGTH),
        "left_out": {
            "dice": len(result["rolls"]) - len(rolls),
            "own_dice": len(own[room:]),
            "savers": len(savers) - len(kept),
        },
    }


def _cut(value: Any) -> Any:
    """Shortens all the text and lists inside a value. A list of objects, such as dice, has been cut and counted."""
    if isinstance(value, str):
        return shorten(value, TEXT_LENGTH)
    if isinstance(value, dict):
        return {key: _cut(item) for key, item in islice(value.items(), _MOST_ITEMS)}
    if isinstance(value, list) and value:
        items = value if isinstance(value[0], dict) else value[:_MOST_ITEMS]
        return [_cut(item) for item in items]
    return value
