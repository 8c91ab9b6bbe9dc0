"""A roll as the person who throws it sees it while the GM keeps the target: their own dice, and no verdict.

Only what is known to be harmless is copied, so a new field of a result stays hidden until it is named here.
"""

from collections.abc import Sequence
from typing import Any

from rolls.dice import wording
from rolls.dice.compound.attack import Attack
from rolls.dice.compound.base import Compound
from rolls.dice.compound.contest import Contest
from rolls.dice.compound.save import Save
from rolls.dice.describing import listed_faces
from rolls.dice.formula import ParsedRoll
from rolls.dice.games.base import Game
from rolls.dice.results import DieData, RollData
from rolls.dice.tree import Dice, Group, Node, children, dice_in

_DIE_FIELDS = ("size", "result", "faces", "modified", "rerolled", "exploded", "dropped", "kind", "symbols", "stands")


def notation_without_targets(rolls: Sequence[ParsedRoll], *, with_labels: bool = True) -> str:
    """For people to read. It need not parse."""
    return "; ".join(
        f"{roll.label}: {_notation(roll)}" if roll.label and with_labels else _notation(roll) for roll in rolls
    )


def without_targets(
    rolls: Sequence[ParsedRoll], results: Sequence[RollData], *, with_labels: bool = True
) -> dict[str, Any]:
    """Returns `notation` and `results`. A result has no `total` where that would tell the target."""
    shown = [_result(roll, result, with_labels) for roll, result in zip(rolls, results, strict=False)]
    return {"notation": notation_without_targets(rolls, with_labels=with_labels), "results": shown}


def _result(roll: ParsedRoll, result: RollData, with_label: bool) -> dict[str, Any]:
    fallen = _own_dice(roll, result)
    own = [{name: value for name, value in die.items() if name in _DIE_FIELDS} for die in fallen]
    was_entered_by_hand = not result["rolls"]
    breakdown = listed_faces(fallen) if fallen else ""
    shown: dict[str, Any] = {"notation": _notation(roll), "rolls": own, "breakdown": breakdown}
    if was_entered_by_hand or _total_is_harmless(roll):
        shown["total"] = result["total"]
    if "modifier" in result and _total_is_harmless(roll):
        shown["modifier"] = result["modifier"]
        shown["breakdown"] += f" {result['modifier']:+}"
    if roll.label and with_label:
        shown["label"] = roll.label
    return shown


def _own_tree(roll: ParsedRoll) -> Node | None:
    """The expression that makes the total, if there is one."""
    body = roll.body
    if isinstance(body, Save):
        return body.damage
    if isinstance(body, Attack | Contest):
        return body.trees()[0]
    return None if isinstance(body, Game | Compound) else body


def _total_is_harmless(roll: ParsedRoll) -> bool:
    """A sum is harmless. A count of the dice or values that met a number gives that number away."""
    if isinstance(roll.body, Game):
        return roll.body.has_modifier or roll.body.roll_under is not None
    tree = _own_tree(roll)
    return tree is not None and not _has_count(tree)


def _has_count(node: Node) -> bool:
    return bool(isinstance(node, Dice | Group) and node.count) or any(map(_has_count, children(node)))


def _notation(roll: ParsedRoll) -> str:
    body, tree = roll.body, _own_tree(roll)
    if isinstance(body, Game):
        modifier = f" {body.modifier:+}" if body.modifier and _total_is_harmless(roll) else ""
        return f"{body.name}({_pools([pool for pool in body.pools if not pool.against])}{modifier})"
    if tree is None:
        assert isinstance(body, Compound)
        return _pools(body.most_dice())
    return wording.notation(tree) if _total_is_harmless(roll) else _pools(dice_in(tree))


def _pools(pools: Sequence[Dice]) -> str:
    return ", ".join(f"{pool.amount}d{pool.die.name}" for pool in pools if pool.amount)


def _own_dice(roll: ParsedRoll, result: RollData) -> list[DieData]:
    """Leaves out an opponent's dice, and those that tell the verdict by being thrown at all, such as damage."""
    fallen = [die for die in result["rolls"] if not die.get("against")]
    if isinstance(roll.body, Game) and not roll.body.has_modifier:
        return fallen[: sum(pool.amount for pool in roll.body.pools)]
    if isinstance(roll.body, Save):
        return [die for die in fallen if die.get("kind") not in ("save", "added")]
    if isinstance(roll.body, Attack | Contest):
        return [die for die in fallen if die.get("kind") in ("attack", "own", "added")]
    return fallen
