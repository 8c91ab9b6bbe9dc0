"""What a roll gives back. These dicts are stored in the log and sent to callers as they are."""

from dataclasses import dataclass
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from rolls.dice.tree import Die

_MAX_FACES_NAME = 24


class DieData(TypedDict):
    """`result` is the face as it first fell, and `modified` what it counts for after a reroll, !!, !p or a clamp."""

    size: int
    result: int
    faces: NotRequired[str]  # present when they are not 1 to `size`
    modified: NotRequired[int]
    rerolled: NotRequired[bool]
    exploded: NotRequired[bool]  # an extra die, which follows the die that exploded
    dropped: NotRequired[bool]
    kind: NotRequired[str]  # what a game calls this die, such as "hunger"
    symbols: NotRequired[list[str]]  # the words on its face, of which a blank has none
    counts: NotRequired[str]  # what its number means to the game, such as "success" or "bane"
    against: NotRequired[bool]  # it is the other side's, in a contest between two rolls of a game
    stands: NotRequired[bool]  # it fell in the roll that this one follows, and was not thrown again


class CriticalData(TypedDict):
    type: Literal["success", "fail"]
    naturalRoll: int


class AgainstData(TypedDict):
    """The other side of a contest. Its dice are in the roll's `rolls`, with the kind "against"."""

    notation: str
    total: int
    breakdown: str
    label: NotRequired[str]


class SaverData(TypedDict):
    """One saving throw. Its dice are in the roll's own `rolls` too."""

    total: int
    rolls: list[DieData]
    breakdown: str
    target: str
    success: bool
    margin: int
    damage: int
    label: NotRequired[str]


class RollData(TypedDict):
    notation: str
    total: int
    rolls: list[DieData]
    breakdown: str
    reading: str
    label: NotRequired[str]
    comment: NotRequired[str]
    modifier: NotRequired[int]
    critical: NotRequired[CriticalData]
    target: NotRequired[str]
    success: NotRequired[bool]
    margin: NotRequired[int]  # how far a check passed (0 or more) or failed (below 0)
    outcome: NotRequired[str]
    tags: NotRequired[dict[str, int]]  # subtotals of `damage` if there is one, and otherwise of `total`
    damage: NotRequired[int]
    damage_to_roll: NotRequired[dict[str, str]]  # of an attack that was entered by hand, for each outcome it may have
    against: NotRequired[AgainstData]
    results: NotRequired[list[SaverData]]
    symbols: NotRequired[dict[str, int]]  # how many of each are left after any cancelling
    loss: NotRequired[int]  # of Sanity
    stress: NotRequired[int]  # what a resistance roll costs, or -1 where it clears one
    game: NotRequired[str]
    pushed: NotRequired[bool]
    entered: NotRequired[int]  # the total that was entered by hand, before something was added to it


@dataclass(slots=True)
class Rolled:
    results: list[RollData]
    seed: str

    @property
    def total(self) -> int:
        return sum(result["total"] for result in self.results)


def die_records(die: Die, faces: list[int]) -> list[DieData]:
    size = die.size
    records: list[DieData] = []
    for face in faces:
        records.append({"size": size, "result": face})
    if not die.numbered:
        name = _name_of_faces(die)
        for record in records:
            record["faces"] = name
    return records


def _name_of_faces(die: Die) -> str:
    if die.symbols:
        return "symbols"
    return die.name if len(die.name) <= _MAX_FACES_NAME else "listed"


def natural_roll(natural: int) -> CriticalData:
    """For a d20 that shows 1, or a face that is a critical success."""
    return {"type": "fail" if natural == 1 else "success", "naturalRoll": natural}


def contest_outcome(margin: int) -> str:
    return "win" if margin > 0 else "loss" if margin < 0 else "tie"


def was_thrown_here(result: RollData) -> bool:
    """A total that was entered by hand was not, even once dice have been added to it."""
    return bool(result["rolls"]) and "entered" not in result


def verdict(result: RollData) -> str:
    """Such as "success, natural 20", or "" if the roll is just a number."""
    words = []
    if "outcome" in result:
        words.append(result["outcome"])
    elif "success" in result:
        words.append("success" if result["success"] else "failure")
    if "critical" in result:
        words.append(f"natural {result['critical']['naturalRoll']}")
    return ", ".join(words + consequences(result))


def consequences(result: RollData) -> list[str]:
    """What a result reports beside its total and its outcome, in words."""
    words = []
    if against := result.get("against"):
        words.append(f"against {against['total']}" + (f" from {against['label']}" if "label" in against else ""))
    if "damage" in result and result.get("success", True):
        words.append(_damage(result))
    if to_roll := result.get("damage_to_roll"):
        first, *others = to_roll.values()
        words.append(f"damage to roll: {first}" + "".join(f"; on a critical hit, {dice}" for dice in others))
    words += [f"{symbol} × {count}" for symbol, count in result.get("symbols", {}).items()]
    if "loss" in result:
        words.append(f"Sanity loss {result['loss']}")
    return words


def _damage(result: RollData) -> str:
    tags, damage = result.get("tags", {}), result["damage"]
    is_of_one_type = list(tags.values()) == [damage]
    text = f"{damage} {next(iter(tags))} damage" if is_of_one_type else f"{damage} damage{subtotals(tags)}"
    return text if "success" in result else f"{text} if it hits"


def saver_lines(result: RollData) -> list[str]:
    return [
        f"{saver.get('label', f'Save {number}')}: {saver['total']}, "
        f"{'saves' if saver['success'] else 'fails'}, takes {saver['damage']}"
        for number, saver in enumerate(result.get("results", ()), 1)
    ]


def subtotals(tags: dict[str, int]) -> str:
    return f" ({', '.join(f'{total} {tag}' for tag, total in tags.items())})" if tags else ""
