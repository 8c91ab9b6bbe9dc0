"""Damage that is rolled once, and saving throws against it, as in the SRD of Dungeons & Dragons, 5th edition."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from rolls.dice.batches import read_repeat, require_rolls_within_limit
from rolls.dice.bounds import Bounds, bounds
from rolls.dice.checks import Ending, read_advantage
from rolls.dice.compound.base import Compound, ReadTree, Throw
from rolls.dice.compound.d20 import D20Roll
from rolls.dice.compound.damage import UNTYPED, Defences, by_type, named, throw_damage
from rolls.dice.cursor import COMMA, SIGN, Cursor
from rolls.dice.errors import Misread
from rolls.dice.results import RollData, SaverData
from rolls.dice.tree import Dice, Node, Operand, dice_in
from rolls.dice.wording import words

ADVICE = "Write it as in save(8d6 fire, 6#+2, Ogre: -1) vs 15: the damage, then each saver's bonus, then the DC."
_ON_SUCCESS = re.compile(
    r" *(?:(half)(?: +damage)?|none|negates|no +damage)(?: +on +(?:a +)?(?:success|save))?(?= *[,)])"
)
_LABEL = re.compile(r"([^,:#()]+):")
_WORD = re.compile(r" *(?!min|max)[^\W\d_]{2}")
_UNSIGNED = re.compile(r" *([1-9][0-9]*)(?= *[,)])")
_EVASION = re.compile(r" *evasion(?![a-z])")


@dataclass(frozen=True)
class Saver:
    """One creature, or several that are alike."""

    d20: D20Roll
    label: str = ""
    amount: int = 1
    evades: bool = False
    defences: Defences = field(default_factory=Defences)

    @classmethod
    def read(cls, cursor: Cursor, read_tree: ReadTree) -> Self:
        if found := cursor.peek(_UNSIGNED):
            bonus = cursor.fix(found.start(1), found.start(1), "+", "for a bonus")
            raise Misread(found.start(1), "This could be a bonus or a number of savers", bonus)
        amount = read_repeat(cursor)
        label = cursor.name(*found.span(1)) if (found := cursor.take(_LABEL)) else ""
        amount *= read_repeat(cursor)
        if cursor.peek(_WORD):
            advice = f"{ADVICE} A saver's adv, evasion or resist fire follows its bonus, with no comma."
            raise Misread(cursor.next_place, "A saver starts with its bonus, or with a name and a colon", advice=advice)
        saver = cls(D20Roll.read(cursor, read_tree, ADVICE), label, amount)
        while True:
            start = cursor.next_place
            if advantage := read_advantage(cursor):
                saver = replace(saver, d20=saver.d20.with_advantage(advantage, start))
            elif defences := saver.defences.read_more(cursor):
                saver = replace(saver, defences=defences)
            elif cursor.take(_EVASION):
                saver = replace(saver, evades=True)
            else:
                return saver

    @cached_property
    def tree(self) -> Node:
        return self.d20.tree

    def groups(self, types: Iterable[str]) -> dict[str, list[str]]:
        """The types that are halved together: each that it has a defence against, and all the rest as one."""
        groups: dict[str, list[str]] = {}
        for name in types:
            groups.setdefault(name if self.defences.against(name) else UNTYPED, []).append(name)
        return groups

    def words(self) -> tuple[str, str]:
        written = " ".join([self.d20.notation + self.d20.advantage_notation, *self.defences.notations()])
        read = ", ".join([words(self.tree)[1], *self.defences.readings()])
        if self.evades:
            written, read = f"{written} evasion", f"{read}, with Evasion"
        if self.amount > 1:
            written, read = f"{self.amount}#{written}", f"{self.amount} of {read}"
        return (f"{self.label}: {written}", f"{self.label}: {read}") if self.label else (written, read)


@dataclass(frozen=True)
class Save(Compound):
    """Its total is the damage as it was rolled. A natural 20 or 1 means nothing on a saving throw."""

    damage: Node
    savers: tuple[Saver, ...]
    negates: bool  # a success takes no damage, instead of half
    target: int | None = None  # None only until its ending has been read

    @classmethod
    def read(cls, cursor: Cursor, read_tree: ReadTree) -> Self:
        start = cursor.next_place
        if cursor.peek(SIGN):
            advice = f"A saving throw with no damage is a check, as in 1d20+2 vs 15. {ADVICE}"
            raise Misread(start, "save() takes the damage first", advice=advice)
        damage, savers, on_success = read_tree(), [], []
        types = by_type(damage)
        while cursor.take(COMMA):
            if found := cursor.take(_ON_SUCCESS):
                on_success.append(not found[1])
            else:
                position, saver = cursor.next_place, Saver.read(cursor, read_tree)
                saver.defences.require_types_among(types, position)
                savers.append(saver)
                require_rolls_within_limit(sum(one.amount for one in savers))
        if not savers or len(on_success) > 1:
            raise Misread(cursor.next_place, "save() takes one or more savers, and half or none once", advice=ADVICE)
        return cls(damage, tuple(savers), any(on_success))

    def ended(self, ending: Ending) -> Self:
        """An advantage after the brackets is every saver's."""
        check = ending.check
        if (check is None) == (self.target is None) or (check and check.sign != ">="):
            raise Misread(ending.start, "A save has one DC, to meet or beat", advice=ADVICE)
        savers = [replace(one, d20=one.d20.with_advantage(ending.direction, ending.start)) for one in self.savers]
        return replace(self, savers=tuple(savers), target=check.target if check else self.target)

    @cached_property
    def types(self) -> dict[str, Node]:
        return by_type(self.damage)

    def taken(self, saver: Saver, group: str, amount: Operand, *, saved: bool) -> Operand:
        """What a saver takes of one of its `groups`. The save halves it before any defence applies."""
        evades = saver.evades and not self.negates  # Evasion is for effects that allow half damage
        if saved and (self.negates or evades):
            return amount * 0
        return saver.defences.applied(group, amount // 2 if saved or evades else amount)

    def play(self, throw: Throw, result: RollData) -> None:
        amounts, breakdown = throw_damage(throw, self.types)
        results = []
        for saver in self.savers:
            grouped = {group: sum(amounts[name] for name in names) for group, names in saver.groups(amounts).items()}
            results += [self._save(throw, saver, number, grouped) for number in range(1, saver.amount + 1)]
        result["total"], result["results"] = max(0, sum(amounts.values())), results
        result["breakdown"] = f"{breakdown}; saves {', '.join(saver['breakdown'] for saver in results)}"
        result["outcome"] = f"{len([saver for saver in results if saver['success']])} of {len(results)} saved"
        if tags := named(amounts):
            result["tags"] = tags

    def _save(self, throw: Throw, saver: Saver, number: int, grouped: Mapping[str, int]) -> SaverData:
        assert self.target is not None
        total, breakdown, dice, _ = throw(saver.tree, "save")
        saved = total >= self.target
        taken = [self.taken(saver, group, amount, saved=saved) for group, amount in grouped.items()]
        result: SaverData = {
            "total": total,
            "rolls": dice,
            "breakdown": breakdown,
            "target": f">={self.target}",
            "success": saved,
            "margin": total - self.target,
            "damage": max(0, sum(taken)),
        }
        if saver.label:
            result["label"] = f"{saver.label} {number}" if saver.amount > 1 else saver.label
        return result

    def words(self) -> tuple[str, str]:
        damage, damage_read = words(self.damage)
        savers, savers_read = zip(*(saver.words() for saver in self.savers), strict=True)
        arguments = ", ".join([damage, *savers, "none"] if self.negates else [damage, *savers])
        on_success = "none" if self.negates else "half, rounded down"
        reading = f"damage of {damage_read}, rolled once; a save of {self.target} or more takes {on_success}"
        return f"save({arguments}) vs {self.target}", f"{reading}; the saves are {'; '.join(savers_read)}"

    def bounds(self) -> Bounds:
        for saver in self.savers:
            bounds(saver.tree)  # refuses a total that is too large before any die falls
        low, high = bounds(self.damage)
        return max(0, low), max(0, high)

    def trees(self) -> list[Node]:
        return [self.damage, *(saver.tree for saver in self.savers for _ in range(saver.amount))]

    def most_dice(self) -> list[Dice]:
        return dice_in(self.damage) + [dice for saver in self.savers for dice in dice_in(saver.tree) * saver.amount]

    def most_results(self) -> int:
        return sum(saver.amount for saver in self.savers)
