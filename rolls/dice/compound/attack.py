"""An attack and its damage, as in the SRD of Dungeons & Dragons, 5th edition."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from rolls.dice.bounds import Bounds, bounds
from rolls.dice.checks import Ending, judge_attack, read_advantage
from rolls.dice.compound.base import Compound, ReadTree, Throw
from rolls.dice.compound.criticals import CRITICAL_RULES, Critical
from rolls.dice.compound.d20 import D20Roll, added
from rolls.dice.compound.damage import Defences, by_type, has_damage_type, named, throw_damage, with_type
from rolls.dice.cursor import COMMA, Cursor
from rolls.dice.errors import Misread
from rolls.dice.results import RollData, natural_roll
from rolls.dice.tags import shares
from rolls.dice.tree import Bracket, Dice, Node, Number, dice_in
from rolls.dice.wording import words

ADVICE = "Write it as in attack(+7, 1d8+4 slashing) vs 15 adv: the bonus, the damage, then options such as crit 19."
_OPTION = re.compile(r" *(?![dw] *[0-9%{(]|df|floor|ceil|round|abs|min *\(|max *\()[a-z]")


@dataclass(frozen=True)
class Attack(Compound):
    """Its total is the roll to hit. With no target, anything but a natural 1 rolls its damage."""

    d20: D20Roll
    damage: Node | None = None
    critical: Critical = field(default_factory=Critical)
    defences: Defences = field(default_factory=Defences)
    target: int | None = None

    @classmethod
    def read(cls, cursor: Cursor, read_tree: ReadTree) -> Self:
        return cls(D20Roll.read(cursor, read_tree, ADVICE))._read_after_bonus(cursor, read_tree)

    def read_additions(self, cursor: Cursor, read_tree: ReadTree) -> Self:
        """What a saved attack is given in brackets when it is used: a bonus, more damage and options, all added."""
        if cursor.peek(_OPTION):
            return self._read_option(cursor, read_tree)._read_after_bonus(cursor, read_tree, takes_damage=False)
        start = cursor.next_place
        advice = "Give a bonus to hit first, as in @sword(+0, 2d6 fire) vs 15."
        bonus = D20Roll.read(cursor, read_tree, advice).written
        return self.with_bonus(bonus, start)._read_after_bonus(cursor, read_tree)

    def with_bonus(self, bonus: Node, position: int) -> Self:
        if has_damage_type(bonus):
            advice = "For more damage, write it as in @sword(+0, 2d6 fire) vs 15."
            raise Misread(position, "This would be added to the roll to hit, and not to the damage", advice=advice)
        return replace(self, d20=self.d20.with_bonus(bonus, position))

    def _read_after_bonus(self, cursor: Cursor, read_tree: ReadTree, *, takes_damage: bool = True) -> Self:
        attack, start = self, cursor.next_place
        while cursor.take(COMMA):
            if cursor.peek(_OPTION):
                attack = attack._read_option(cursor, read_tree)
            elif takes_damage:
                attack = replace(attack, damage=more_damage(attack.damage, read_tree()))
            else:
                advice = "Add the types up, as in attack(+7, 1d8+4 slashing + 2d6 fire) vs 15."
                raise Misread(cursor.next_place, "An attack has one damage, straight after its bonus", advice=advice)
            takes_damage = False
        attack.critical.require_sound(attack.damage, start)
        attack.defences.require_types_among(attack.damage_on("critical hit"), start)
        return attack

    def _read_option(self, cursor: Cursor, read_tree: ReadTree) -> Self:
        start = cursor.next_place
        if advantage := read_advantage(cursor):
            return replace(self, d20=self.d20.with_advantage(advantage, start))
        if critical := self.critical.read_more(cursor, read_tree):
            return replace(self, critical=critical)
        if defences := self.defences.read_more(cursor):
            return replace(self, defences=defences)
        options = ", ".join(["crit 19", "crit +1d12", *(f"crit {rule}" for rule in CRITICAL_RULES if rule)])
        advice = f"The target comes after the brackets. The options are {options}, resist, vulnerable and immune."
        raise Misread(start, "This is not an option of an attack", advice=advice)

    def ended(self, ending: Ending) -> Self:
        check = ending.check
        if check and (self.target is not None or check.sign != ">="):
            raise Misread(ending.start, "An attack has one armour class, to meet or beat", advice=ADVICE)
        d20 = self.d20.with_advantage(ending.direction, ending.start)
        return replace(self, d20=d20, target=check.target if check else self.target)

    @cached_property
    def to_hit(self) -> Node:
        return self.d20.tree

    def judge(self, natural: int, margin: int) -> tuple[str, int]:
        """The outcome, and the margin once a natural roll has had its say."""
        outcome, margin = judge_attack(natural, margin, self.critical.lowest)
        return self.critical.outcome(outcome), margin

    def damage_on(self, outcome: str) -> dict[str, Node]:
        return self._damage.get(outcome, {})

    @cached_property
    def _damage(self) -> dict[str, dict[str, Node]]:
        if not self.damage:
            return {}
        types = by_type(self.damage)
        return {"hit": types, "critical hit": self.critical.applied(types)}

    def play(self, throw: Throw, result: RollData) -> None:
        total, breakdown, _, natural = throw(self.to_hit, "attack")
        assert natural is not None
        result["total"], result["breakdown"] = total, breakdown
        outcome, margin = self.judge(natural, 0 if self.target is None else total - self.target)
        is_critical = natural >= self.critical.lowest
        if self.target is not None:
            result["target"], result["margin"] = f">={self.target}", margin
        if self.target is not None or is_critical or natural == 1:
            result["outcome"], result["success"] = outcome, margin >= 0
        if is_critical or natural == 1:
            result["critical"] = natural_roll(natural)
        if self.damage:
            self.deal_damage(throw, outcome, result)

    def deal_damage(self, throw: Throw, outcome: str, result: RollData) -> None:
        amounts, text = throw_damage(throw, self.damage_on(outcome))
        amounts = {name: self.defences.applied(name, amount) for name, amount in amounts.items()}
        result["damage"] = max(0, sum(amounts.values()))
        if tags := named(amounts):
            result["tags"] = tags
        if text:
            result["breakdown"] += f"; damage {text}"

    def damage_in_words(self, outcome: str) -> str:
        """What a person with physical dice throws for this outcome."""
        dice = " + ".join(with_type(words(tree)[0], name) for name, tree in self.damage_on(outcome).items())
        return ", ".join([dice, *self.defences.readings()])

    def words(self) -> tuple[str, str]:
        damage = [words(self.damage)] if self.damage else []
        options = [*self.critical.notations(), *self.defences.notations()]
        arguments = ", ".join([self.d20.notation, *(written for written, _ in damage), *options])
        target, against = ("", "") if self.target is None else (f" vs {self.target}", f" against AC {self.target}")
        reading = [
            f"an attack of {words(self.to_hit)[1]}{against}",
            *(f"on a hit, {read}" for _, read in damage),
            self.critical.reading(has_damage=bool(damage)),
            *self.defences.readings(),
        ]
        return f"attack({arguments}){target}{self.d20.advantage_notation}", "; ".join(reading)

    def bounds(self) -> Bounds:
        for outcome in self._damage.values():
            for tree in outcome.values():
                bounds(tree)  # refuses damage that is too large before any die falls
        return bounds(self.to_hit)

    def trees(self) -> list[Node]:
        return [self.to_hit, *self.damage_on("hit").values()]

    def most_dice(self) -> list[Dice]:
        """A critical hit usually throws more dice than a hit does, but under "crit max only" it throws fewer."""
        return max(map(self._dice_on, ("hit", "critical hit")), key=lambda terms: sum(dice.amount for dice in terms))

    def _dice_on(self, outcome: str) -> list[Dice]:
        return [dice for tree in [self.to_hit, *self.damage_on(outcome).values()] for dice in dice_in(tree)]


def more_damage(damage: Node | None, more: Node) -> Node:
    """A type covers the untyped terms before it, so brackets keep the new type off the old damage."""
    if damage is None or more == Number(0):
        return damage or more
    would_cover = shares(more)[-1].tag and not shares(damage)[-1].tag
    return added(damage, Bracket("", more) if would_cover else more)
