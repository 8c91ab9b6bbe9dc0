"""What the log stores for a change of trackers, what players may see of it, and how it reads.

The snapshot has `changes`, each with a `serial`, a `name`, and the tracker's details `before` and `after`. It may have
`results` (the dice, each with its tracker's `serial`), `turn` (what to say of the fight), `turns` (where the turn was
and where it went, for undoing), `undoes` and `undone_by`. A change that took amounts from logged rolls has
`sources`, each with the `roll` that was read and the `first` roll of its rerolls; one that was added has its `places`
and the amount `added`. A change, a source, a result or the turn may be marked `secret`.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

Record = Mapping[str, Any]

HIDDEN = "The GM changed something that players cannot see."
FIGHT_IS_OVER = "The fight is over"
_LEFT_THE_FIGHT = "out of the fight"


def for_players(data: Record) -> dict[str, Any]:
    shown = dict(data)
    shown["changes"] = [_change_for_players(change) for change in data["changes"] if _players_see(change)]
    if has_secret_dice(data):
        shown["results"] = [result for result in data["results"] if "secret" not in result]
        shown["had_secret_dice"] = True
        shown.pop("notation", None)
    if "secret" in data.get("turn", ()):
        del shown["turn"]
    return shown


def _players_see(change: Record) -> bool:
    """A secret roll that changed nothing would still show whom it was aimed at."""
    missed_in_secret = change.get("before") == change.get("after") and _has_secret_source(change)
    return "secret" not in change and not missed_in_secret


def _has_secret_source(change: Record) -> bool:
    return any("secret" in source for source in change.get("sources", ()))


def _change_for_players(change: Record) -> Record:
    """A tracker that was secret until this change simply appears."""
    if _has_secret_source(change):
        change = {key: it for key, it in change.items() if key not in ("sources", "excess")}
    if "secret" in change.get("before", ()):
        return {key: it for key, it in change.items() if key not in ("before", "excess")}
    return change


def has_secret_dice(data: Record) -> bool:
    """Then the seed is the GM's too, since it gives every die of the call."""
    return "had_secret_dice" in data or any("secret" in result for result in data.get("results", ()))


def is_all_secret(data: Record) -> bool:
    shown = for_players(data)
    return not shown["changes"] and "turn" not in shown


def hide(data: Record, serials: Collection[int]) -> dict[str, Any]:
    """The snapshot with all that it says of these trackers marked secret."""

    def marked(part: Record) -> Record:
        return {**part, "secret": True} if part.get("serial") in serials else part

    hidden = {**data, **{name: list(map(marked, data[name])) for name in ("changes", "results") if name in data}}
    return hidden | {"turn": marked(data["turn"])} if "turn" in data else hidden


def hide_source(data: Record, number: int) -> dict[str, Any]:
    """The snapshot with its mentions of this roll marked secret."""

    def marked(change: Record) -> Record:
        sources = [{**it, "secret": True} if it["roll"] == number else it for it in change.get("sources", ())]
        return {**change, "sources": sources} if sources else change

    return {**data, "changes": list(map(marked, data["changes"]))}


def moved(change: Record) -> int:
    return int(change.get("after", {}).get("value", 0) - change.get("before", {}).get("value", 0))


def public(part: Record) -> dict[str, Any]:
    """A serial is left out of answers, since it would count the secret changes before its own."""
    return {key: it for key, it in part.items() if key != "serial"}


def outcome(data: Record) -> str:
    """Such as "Goblin 2: 7 → 0; Round 2, turn: Mira"."""
    parts = [f"{change['name']}: {change_words(change)}" for change in worth_telling(data["changes"], data.get("turn"))]
    parts += [turn_words(data["turn"])] if "turn" in data else []
    parts += [
        f"{result['label']} rolled {result['notation']} = {result['total']}" for result in data.get("results", ())
    ]
    undoes = f"Undoes #{data['undoes']}: " if "undoes" in data else ""
    return undoes + ("; ".join(parts) or HIDDEN)


def worth_telling(changes: Sequence[Record], turn: Record | None) -> Sequence[Record]:
    """When a fight ends, it goes without saying that each combatant has left it."""
    if turn is None or "name" in turn:
        return changes
    return [change for change in changes if change_words(change) != _LEFT_THE_FIGHT]


def turn_words(turn: Record) -> str:
    return f"Round {turn['round']}, turn: {turn['name']}" if "name" in turn else FIGHT_IS_OVER


def state_words(details: Record) -> str:
    """Such as "12/20, prone"."""
    return ", ".join(filter(None, [_amount(details), *_other_details({}, details)]))


def change_words(change: Record) -> str:
    return ", ".join(filter(None, [value_words(change), *remarks(change)])) or "no change"


def value_words(change: Record) -> str:
    before, after = change.get("before"), change.get("after", {})
    if before is None or "value" not in before:
        return _amount(after)
    if "value" not in after:
        return ""
    return f"{before['value']} → {after['value']}" if before["value"] != after["value"] or "excess" in change else ""


def remarks(change: Record) -> list[str]:
    """All that a change did besides moving the value."""
    sources = [_source_words(source) for source in change.get("sources", ())]
    if "after" not in change:
        return ["removed", *sources]
    before, after, words = change.get("before", {}), change["after"], []
    if excess := change.get("excess"):
        words.append(f"stopped at its {'max' if excess > 0 else 'min'} ({abs(excess)} past it)")
    if "value" in before and "value" not in after:
        words.append("no number")
    if "value" in before and before.get("max") != after.get("max"):
        words.append(f"max {after['max']}" if "max" in after else "no max")
    words += _other_details(before, after)
    if sources and not words and not value_words(change):
        words.append("no change")
    return words + sources


def _source_words(source: Record) -> str:
    """The first roll is always named, since the entries that used it are found by these words."""
    return f"from #{source['roll']}" + (f" (after #{source['first']})" if source["first"] != source["roll"] else "")


def _amount(details: Record) -> str:
    return "/".join(str(details[name]) for name in ("value", "max") if name in details)


def _other_details(before: Record, after: Record) -> list[str]:
    def has_changed(name: str) -> bool:
        return bool(before.get(name) != after.get(name))

    words = []
    is_usual_min = "max" in after and "min" not in before and after.get("min") == 0
    if has_changed("min") and not is_usual_min:
        words.append(f"min {after['min']}" if "min" in after else "no min")
    if has_changed("note"):
        words.append(after.get("note", "note cleared"))
    if has_changed("initiative"):
        words.append(f"initiative {after['initiative']}" if "initiative" in after else _LEFT_THE_FIGHT)
    if has_changed("secret"):
        words.append("secret" if "secret" in after else "now shown to players")
    return words
