"""Judges the total of dice that were thrown on a real table."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from rolls.core import budget
from rolls.core.errors import OverLimit, Refusal
from rolls.dice.bounds import bounds
from rolls.dice.checks import judge_attack
from rolls.dice.compound.attack import Attack
from rolls.dice.compound.base import Compound
from rolls.dice.compound.symbols import Symbols
from rolls.dice.formula import ParsedRoll
from rolls.dice.games.base import Game
from rolls.dice.games.playing import with_bonus
from rolls.dice.results import RollData
from rolls.dice.tree import Dice, Node, Number, addends, dice_in, split_off_d20

T = TypeVar("T")

PHYSICAL_DICE = "physical dice"  # the notation of a total that was entered with none
_MOST_SIDES_IN_A_HAND = 1_000  # of all the dice together


class _Judgement(NamedTuple):
    outcome: str | None = None
    success: bool | None = None
    margin: int | None = None
    damage_as: str = "miss"  # the outcome whose damage it deals, which an attack has even with no target


def entered(roll: ParsedRoll, total: int, bonus: int = 0) -> RollData:
    """The faces are not known, so the result holds only what is the same however the dice made this total.

    `bonus` joins the total after the fact.
    """
    in_range = (roll.minimum is None or total >= roll.minimum) and (roll.maximum is None or total <= roll.maximum)
    judgements = set(_judgements(roll, total, bonus)) if in_range and not _is_skipped(roll, total) else set()
    if not judgements:
        raise Refusal(f"{roll.notation} cannot make {total}.", "Enter the total, modifiers included.")
    result: RollData = {
        "notation": roll.notation,
        "total": _total(roll, total, bonus),
        "rolls": [],
        "breakdown": "",
        "reading": "Entered by hand.",
    }
    if roll.label:
        result["label"] = roll.label
    if roll.comment:
        result["comment"] = roll.comment
    if roll.check:
        result["target"] = roll.check.needed
    outcome, success, margin, _ = map(_if_agreed, zip(*judgements, strict=True))
    if outcome:
        result["outcome"] = outcome
    if success is not None:
        result["success"] = success
    if margin is not None:
        result["margin"] = margin
    if isinstance(roll.body, Attack) and roll.body.damage:
        _note_damage(roll.body, {judgement.damage_as for judgement in judgements}, result)
    return result


def _if_agreed(values: Sequence[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _note_damage(attack: Attack, outcomes: set[str], result: RollData) -> None:
    """A total with a die such as Bless in it may not tell a hit from a critical hit, and then both are given."""
    if hits := sorted(outcomes - {"miss"}, key=len):
        result["damage_to_roll"] = {outcome: attack.damage_in_words(outcome) for outcome in hits}
    else:
        result["damage"] = 0


def _is_skipped(roll: ParsedRoll, total: int) -> bool:
    """Whether the roll passes over this total, as d66 does 17. Only dice that fit in a hand are worked out."""
    if not isinstance(roll.body, Node) or _is_plain_sum(roll.body):
        return False
    if sum(dice.amount * dice.die.size for dice in dice_in(roll.body)) > _MOST_SIDES_IN_A_HAND:
        return False
    budget.current().prepare_at_length()
    from rolls.dice.odds.totals import totals  # NumPy is loaded only when it is needed

    try:
        possible = totals(roll).chances.values
    except Refusal:
        return False
    return bool(possible[0] < total < possible[-1]) and total not in possible


def _is_plain_sum(tree: Node) -> bool:
    """Ordinary dice and numbers, added up, make every total in their range."""
    terms = (term for _, term in addends(tree))
    return all(
        isinstance(term, Number) or (isinstance(term, Dice) and term.die.numbered and not term.changes_values)
        for term in terms
    )


def _total(roll: ParsedRoll, total: int, bonus: int) -> int:
    return roll.body.total_with(total, bonus) if bonus and isinstance(roll.body, Game) else total + bonus


def _judgements(roll: ParsedRoll, total: int, bonus: int) -> Iterable[_Judgement]:
    if isinstance(roll.body, Game):
        return _of_game(with_bonus(roll.body, bonus), _total(roll, total, bonus))
    if isinstance(roll.body, Attack):
        if roll.body.target is None:
            return _of_attack_with_no_target(roll.body, total)
        return _of_attack(roll.body.to_hit, total + bonus - roll.body.target, total, roll.body.judge)
    if not (check := roll.body.check if isinstance(roll.body, Symbols) else roll.check):
        return [_Judgement()]
    margin = check.margin(total + bonus)
    if check.is_attack and not isinstance(roll.body, Compound):
        return _of_attack(roll.body, margin, total, judge_attack)
    return [_Judgement(None, margin >= 0, margin)]


def _of_attack(
    to_hit: Node, margin: int, total: int, judge: Callable[[int, int], tuple[str, int]]
) -> Iterable[_Judgement]:
    for natural in _possible_naturals(to_hit, total):
        outcome, judged_margin = judge(natural, margin)
        yield _Judgement(outcome, judged_margin >= 0, judged_margin, damage_as=outcome)


def _of_attack_with_no_target(attack: Attack, total: int) -> Iterable[_Judgement]:
    for natural in _possible_naturals(attack.to_hit, total):
        outcome, margin = attack.judge(natural, 0)
        is_decided = natural == 1 or natural >= attack.critical.lowest
        yield _Judgement(outcome, margin >= 0, damage_as=outcome) if is_decided else _Judgement(damage_as=outcome)


def _possible_naturals(to_hit: Node, total: int) -> list[int]:
    parts = split_off_d20(to_hit)
    assert parts
    (lowest, highest), (least_bonus, most_bonus) = map(bounds, parts)
    return [face for face in range(1, 21) if lowest <= face <= highest and least_bonus <= total - face <= most_bonus]


def _of_game(game: Game, total: int) -> Iterable[_Judgement]:
    budget.current().prepare_at_length()
    from rolls.dice.odds.games import verdicts  # NumPy is loaded only when it is needed

    try:
        possible = [verdict for verdict in verdicts(game) if verdict.total == total]
    except OverLimit:  # the pool is too large to work out, so the total stands with no verdict
        return [_Judgement()]
    return [_Judgement(verdict.outcome, verdict.success, verdict.margin) for verdict in possible]
