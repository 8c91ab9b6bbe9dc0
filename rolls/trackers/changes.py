"""What a caller may ask of a tracker. It is all read and parsed here, before the writer sees it."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, WrapValidator
from pydantic.json_schema import SkipJsonSchema

from rolls import dice
from rolls.campaigns.access import Caller
from rolls.core import budget
from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_NOTATION_LENGTH, MAX_TOTAL
from rolls.core.text import shorten
from rolls.dice.tree import Negative, Node, Product, Sum
from rolls.models import person_named
from rolls.operations.arguments import Arguments, CanBeEmptied, ShortText, Whole, text
from rolls.services import saved

MAX_CHANGES = 100
MAX_DICE_TEXT = 2 * MAX_NOTATION_LENGTH  # of all the notation in one call
CLEAR = "clear"
EVERYONE = "*"
END_FIGHT = json.dumps({"name": EVERYONE, "initiative": CLEAR})
HIT_TARGETS = json.dumps({"name": EVERYONE, "add": "-#14"})

_NUMBER = re.compile(r"([-+−–]?) *([0-9]+)(\.[0-9]+)?")
_CITATION = re.compile(r"([-+−–]?) *# *([0-9]{1,15})(?:\.([0-9]{1,5}))?")

Amount = Annotated[str, *text(MAX_NOTATION_LENGTH)]
# A bound can be taken away too. Its schema does not say so, since some clients take only one type for a field.
Bound = Annotated[Whole, WrapValidator(lambda given, as_whole: given if given == CLEAR else as_whole(given))]


class ChangeArguments(Arguments):
    name: ShortText
    set: Amount | None = Field(None, description="Number or dice")
    add: Amount | None = Field(
        None, description="'-7', '2d4+2', or '-#14' for roll 14's damage; name '*' hits all its targets"
    )
    max: Bound | None = None
    min: Bound | None = None
    note: Annotated[ShortText | None, CanBeEmptied] = None
    initiative: Amount | None = Field(None, description="Number, dice or '#3'; 'clear' with name '*' ends the fight")
    secret: bool | None = None
    remove: bool = False
    clock: SkipJsonSchema[bool | None] = None


def _listed(changes: object) -> object:
    """Takes one change for a list of one, and reads each on its own, so that a refusal lists a change's arguments."""
    if isinstance(changes, dict):
        changes = [changes]
    if not isinstance(changes, list):
        return changes
    if len(changes) > MAX_CHANGES:
        cause = f"One call may make {MAX_CHANGES} changes, and this has {len(changes):,}."
        raise OverLimit(cause, "Split them between calls.")
    return [_read(change, place) for place, change in enumerate(changes, 1)]


def _read(change: object, place: int) -> ChangeArguments:
    if not isinstance(change, dict):
        raise Refusal(f"Change {place} is not an object.", f"Send a list such as [{example('Goblin', add=-7)}].")
    try:
        return ChangeArguments.read(change)
    except Refusal as refusal:
        raise Refusal(f"Change {place}: {refusal.message}", refusal.hint) from None


OneOrMore = BeforeValidator(_listed)


class Citation(NamedTuple):
    """An amount that is to be read from a logged roll, such as '-#14' or '#8.2'."""

    sign: str  # "+", "-" or ""
    number: int
    place: int | None  # of one result, from 1


class Change(NamedTuple):
    key: str
    name: str
    given: dict[str, Any]  # by argument. None clears a field, and a ParsedRoll or a Citation is no number yet.
    remove: bool
    sources: tuple[dict[str, Any], ...] = ()  # the logged rolls that its amounts were read from


def parse(caller: Caller, changes: Sequence[ChangeArguments]) -> list[Change]:
    if sum(len(amount) for amount in _amounts(changes) if not _NUMBER.fullmatch(amount)) > MAX_DICE_TEXT:
        raise OverLimit(f"The dice of one call may take {MAX_DICE_TEXT:,} characters.", "Split them between calls.")
    budget.current().prepare(20 * len(changes))
    return [_change(caller, change) for change in changes]


def use_saved_rolls(changes: Sequence[ChangeArguments]) -> bool:
    return any(map(saved.uses_names, _amounts(changes)))


def _amounts(changes: Sequence[ChangeArguments]) -> list[str]:
    return [amount for change in changes for amount in (change.set, change.add, change.initiative) if amount]


def example(name: str, **fields: object) -> str:
    return json.dumps({"name": shorten(name), **fields}, ensure_ascii=False)


def _change(caller: Caller, asked: ChangeArguments) -> Change:
    if not (name := " ".join(asked.name.split())):
        raise Refusal("A change needs the name of a tracker.", f"Send {example('Goblin', set=7, max=7)}.")
    given = {field: it for field, it in vars(asked).items() if it is not None and field not in ("name", "remove")}
    for field, written in given.items():
        if field in ("set", "add", "initiative", "min", "max") and isinstance(written, str):
            try:
                given[field] = _amount(caller, field, written.strip())
            except Refusal as refusal:
                refusal.message = f"{field!r} of {shorten(name)!r}: {refusal.message}"
                raise
    if "set" in given and given.pop("add", 0) != 0:
        hint = f"Send {example(name, set=asked.set)} for a new value, or {example(name, add=asked.add)} to change it."
        raise Refusal(f"{shorten(name)!r} has both 'set' and 'add'.", hint)
    hits_targets = given.keys() == {"add"} and isinstance(given["add"], Citation)
    if name == EVERYONE and (asked.remove or not (hits_targets or given == {"initiative": None})):
        cause = f"{EVERYONE!r} stands for everyone in the fight, and can only end it or deal a logged roll's damage."
        raise Refusal(cause, f"Send {END_FIGHT} or {HIT_TARGETS}.")
    return Change(person_named(name), name, given, asked.remove)


def _amount(caller: Caller, field: str, written: str) -> float | dice.ParsedRoll | Citation | None:
    if written.lower() == CLEAR and field != "add":
        return None
    if cited := _CITATION.fullmatch(written):
        sign = cited[1] if cited[1] in ("", "+") else "-"
        return Citation(sign, int(cited[2]), int(cited[3]) if cited[3] else None)
    if not (number := _NUMBER.fullmatch(written)):
        return _roll(caller, field, written)
    sign, digits, fraction = number.groups("")
    size: float = int(digits)
    if size > MAX_TOTAL:
        raise OverLimit("That number is too large.", f"The largest is {MAX_TOTAL:,}.")
    if fraction.strip(".0"):
        if field != "initiative":
            raise Refusal(f"{shorten(written)} is not a whole number.", "Round it, or count in smaller units.")
        size = float(digits + fraction)
    return size if sign in ("", "+") else -size


def _roll(caller: Caller, field: str, written: str) -> dice.ParsedRoll:
    try:
        roll = saved.parse(caller, written).only_roll()
    except dice.NotationError:
        if re.search("[dD][0-9%fF{]|@", written):
            raise
        hint = f"Send one number or one roll, such as 7 or '2d4+2'. Bounds go in 'max' and 'min', and {CLEAR!r} unsets."
        raise Refusal(f"{shorten(written)!r} is neither a number nor dice.", hint) from None
    if not roll.is_plain:
        raise Refusal(f"{shorten(roll.notation)!r} gives a verdict.", "Roll it with dice_roll, and send '-#NUMBER'.")
    if field == "add" and _minus_covers_too_little(roll.body):
        whole = f"-({roll.notation.removeprefix('-')})"
        raise Refusal(
            f"In {shorten(roll.notation)!r} the minus belongs to the first dice alone.",
            f"Write `{whole}` to take the whole amount away, or `({roll.notation})` for the sum as it is written.",
        )
    return roll


def _minus_covers_too_little(body: object) -> bool:
    """Damage of 1d8+3 is often sent as -1d8+3, which can heal. And -8d6/2 rounds half damage up."""
    if isinstance(body, Sum):
        (_, first, _), *others = body.terms
        return _minus_covers_too_little(first) or (_starts_with_minus(first) and any(it[0] > 0 for it in others))
    return isinstance(body, Product) and _starts_with_minus(body) and any(sign != "*" for sign, _ in body.steps)


def _starts_with_minus(node: Node) -> bool:
    return isinstance(node.first if isinstance(node, Product) else node, Negative)
