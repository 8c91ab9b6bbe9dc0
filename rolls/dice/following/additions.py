"""Reads what is added to a roll after the fact, such as "1d6", "Mira: 1d6" or "2d8 radiant", and finds whose it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from rolls.core.errors import Refusal
from rolls.core.limits import MAX_LABEL_LENGTH
from rolls.core.text import shorten
from rolls.dice.bounds import bounds
from rolls.dice.compound.attack import Attack, more_damage
from rolls.dice.compound.base import Compound
from rolls.dice.compound.contest import Contest
from rolls.dice.compound.damage import has_damage_type
from rolls.dice.compound.save import Save
from rolls.dice.compound.symbols import Symbols
from rolls.dice.following.seats import WHOLE, Part
from rolls.dice.formula import ParsedRoll, parse_formula
from rolls.dice.games.base import Game
from rolls.dice.games.playing import with_bonus
from rolls.dice.results import RollData, was_thrown_here
from rolls.dice.tree import Node

DAMAGE = Part("damage")
_NAMES_LISTED = 12


class Recipient(NamedTuple):
    """A total that can be added to."""

    name: str
    line: int  # which roll of the call holds it
    part: Part


class Addition(NamedTuple):
    to: Recipient
    body: Node | Symbols
    words: str  # for the card, such as "1d6 to Mira"


def split(text: str) -> tuple[str, str]:
    """The name before the last colon, and the notation after it."""
    name, _, notation = text.rpartition(":")
    return " ".join(name.split()), notation


def read(text: str, rolls: Sequence[ParsedRoll], results: Sequence[RollData]) -> Addition:
    name, notation = split(text)
    parsed, *others = parse_formula(notation, needs_dice=False).rolls
    body = parsed.body
    is_symbols = isinstance(body, Symbols) and not body.check
    if others or not (parsed.is_plain or is_symbols):
        raise Refusal("Only dice or a number can be added, with no target.", "Write it as in 1d6, +2 or -1d4.")
    assert not isinstance(body, Game)
    assert isinstance(body, Symbols) or not isinstance(body, Compound)
    choices = recipients(rolls, results)
    named = _named(name, choices)
    words = shorten(parsed.notation, MAX_LABEL_LENGTH) + (f" ({name})" if name and not named else "")
    if not isinstance(body, Symbols) and has_damage_type(body) and (named or len(rolls) == 1):
        line = named.line if named else 0
        if isinstance(rolls[line].body, Attack | Save):
            if named and named.part.kind == "save":
                raise Refusal("A save has one damage, for all of its savers.", "Add it with no name.")
            whose = f" of {named.name}" if named and named.part != DAMAGE and len(rolls) > 1 else ""
            return Addition(Recipient("damage", line, DAMAGE), body, f"{words} to the damage{whose}")
    to = named or _only(name, parsed.notation, choices, rolls)
    return Addition(to, body, f"{words} to {to.name}" if named else words)


def recipients(rolls: Sequence[ParsedRoll], results: Sequence[RollData]) -> list[Recipient]:
    """They are named as an answer names them, so rolls that share a label are "Goblin 1" and "Goblin 2"."""
    sharing, seen = Counter(roll.label for roll in rolls), Counter[str | None]()
    found = []
    for line, (roll, result) in enumerate(zip(rolls, results, strict=True)):
        seen[roll.label] += 1
        own = roll.label or f"Roll {line + 1}"
        if roll.label and sharing[roll.label] > 1:
            own += f" {seen[roll.label]}"
        prefix = f"{own}, " if len(rolls) > 1 else ""
        for number, saver in enumerate(result.get("results", ())):
            found.append(Recipient(prefix + saver.get("label", f"Save {number + 1}"), line, Part("save", number)))
        if "results" not in result:
            found.append(Recipient(own, line, _own_part(roll, result)))
        if isinstance(roll.body, Contest) and "against" in result:
            found.append(Recipient(prefix + (roll.body.their_label or "against"), line, Part("against")))
        if _has_damage(roll, result):
            found.append(Recipient(f"{prefix}damage", line, DAMAGE))
    return found


def _has_damage(roll: ParsedRoll, result: RollData) -> bool:
    """The total of a save that was entered by hand is its damage, so it has none besides."""
    return isinstance(roll.body, Attack) or (isinstance(roll.body, Save) and was_thrown_here(result))


def _own_part(roll: ParsedRoll, result: RollData) -> Part:
    if not was_thrown_here(result):
        return WHOLE
    if isinstance(roll.body, Attack):
        return Part("attack")
    return Part("own") if isinstance(roll.body, Contest) else WHOLE


def _named(name: str, choices: Sequence[Recipient]) -> Recipient | None:
    wanted = name.casefold()
    # A saver in a batch needs its roll's name only where another has the same name.
    found = [one for one in choices if wanted in (one.name.casefold(), one.name.casefold().rpartition(", ")[2])]
    if name.isdecimal() and not found:
        return dict(enumerate(_main(choices), 1)).get(int(name[:9]))
    return found[0] if len(found) == 1 else None


def _main(choices: Sequence[Recipient]) -> list[Recipient]:
    return [one for one in choices if one.part.kind not in ("damage", "against")]


def _only(name: str, notation: str, choices: Sequence[Recipient], rolls: Sequence[ParsedRoll]) -> Recipient:
    """With one total to add to, a name that is nobody's says what the addition is, as in "Bless: 1d4"."""
    main = _main(choices)
    if len(main) == 1 and not (name and isinstance(rolls[0].body, Contest)):
        return main[0]
    names = [shorten(one.name) for one in choices]
    listed = "; ".join(names[:_NAMES_LISTED]) + ("; …" if len(names) > _NAMES_LISTED else "")
    cause = f"No one total of that roll is named {shorten(name)!r}." if name else "That roll has several totals."
    raise Refusal(cause, f"Say whose it is, as in add: '{names[0]}: {shorten(notation)}'. They are: {listed}.")


def rule_with(roll: ParsedRoll, result: RollData, addition: Addition) -> ParsedRoll | None:
    """The roll with more damage or more symbol dice, or None if the addition simply joins a total."""
    body, more = roll.body, addition.body
    if isinstance(body, Symbols) and isinstance(more, Symbols) and was_thrown_here(result):
        return replace(roll, body=replace(body, terms=body.terms + more.terms))
    if isinstance(more, Symbols):
        raise Refusal("Symbol dice can be added only to symbol dice that were rolled here.")
    if isinstance(body, Symbols):
        raise Refusal("Symbol dice have no total to add a number to.", "Add more symbol dice instead.")
    if addition.to.part != DAMAGE:
        return None
    if not _has_damage(roll, result):
        raise Refusal("That total was entered by hand, so it has no types.", "Add the dice with no damage type.")
    assert isinstance(body, Attack | Save)
    changed = replace(body, damage=more_damage(body.damage, more))
    changed.bounds()  # refuses damage that is too large before any die falls
    return replace(roll, body=changed)


def require_bonus_fits(game: Game, bonus: Node) -> None:
    """Asks before any die falls, so that a refusal cannot pick among the results."""
    low, high = bounds(bonus)
    for end in (-1 if low == -inf else int(low), 1 if high == inf else int(high)):
        with_bonus(game, end)
