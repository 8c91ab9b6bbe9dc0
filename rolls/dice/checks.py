"""Reads what follows an expression (its target, advantage and comment), and tells checks from counts."""

import re
from dataclasses import dataclass, replace

from rolls.dice import mistakes
from rolls.dice.bounds import bounds
from rolls.dice.cursor import COMPARISON, FUNCTIONS, Cursor, comparison, whole
from rolls.dice.errors import Fix, Misread
from rolls.dice.modifiers import Count
from rolls.dice.terms import SYMBOL, symbol_name
from rolls.dice.tree import D20, Check, Dice, Keep, Node, Sum, children, dice_in, split_off_d20
from rolls.dice.wording import check_notation, keep_notation, notation

ONE_ADVANTAGE = "Give one; where both apply they cancel, so give neither."

_ADVANTAGE = re.compile(r" *((?:with +)?(adv(?:antage)?|dis(?:advantage)?))(?![a-z])")
_VERSUS = r"(?:vs\.?|versus)(?: *(?:dc|(?P<ac>ac)|tn))?"
_TARGET = re.compile(rf" *(?P<all>(?:{_VERSUS}|(?={COMPARISON})) *(?P<sign>{COMPARISON})? *(?P<target>[-+]? *[0-9]+))")
_NO_TARGET = re.compile(rf" *{_VERSUS}(?![a-z]) *(?:{COMPARISON} *)?")
_ROLLED_TARGET = re.compile(r" *[dw] *[0-9%]")
_DIE = r"[dw](?:[0-9%{(]|f(?![a-z]))"
# The other side starts with its dice or with brackets, since "vs 15+1d4" is more likely a bonus that came too late.
_OPPONENT = re.compile(
    r" *(?:vs\.?|versus)(?: +(?P<label>[^\W\d_][^:#]*):)?+"
    rf"(?= *(?:@|[0-9]*{_DIE}|(?:{FUNCTIONS})? *[({{].*?(?:@|{_DIE})))"
)
_SYMBOL = re.compile(rf" *({SYMBOL}) *(?=#|$)")
_COMMENT = re.compile(r" *#")
_ARITHMETIC = re.compile(r"(?: *[-+] *[0-9]+(?:d[0-9]+)?)+")
_LATE_REPEAT = re.compile(r"#[0-9]")


@dataclass(slots=True)
class Ending:
    start: int
    check: Check | None = None
    advantage: re.Match[str] | None = None
    comment: str | None = None
    symbol: str = ""  # the one that a check on symbol dice counts
    opponent: re.Match[str] | None = None  # the "vs" of a contest, whose other side has yet to be read

    @property
    def direction(self) -> int:
        """1 for advantage, -1 for disadvantage, and 0 for neither."""
        return _direction(self.advantage)


def read_advantage(cursor: Cursor) -> int:
    return _direction(cursor.take(_ADVANTAGE))


def _direction(advantage: re.Match[str] | None) -> int:
    if not advantage:
        return 0
    return 1 if advantage[2].startswith("adv") else -1


def read_ending(cursor: Cursor, *, may_oppose: bool = False, has_symbols: bool = False) -> Ending:
    ending = Ending(cursor.at)
    while cursor.at < cursor.end:
        if may_oppose and not ending.check and (found := cursor.take(_OPPONENT)):
            ending.opponent = found
            break
        if not ending.check and (found := cursor.take(_TARGET)):
            ending.check = _check(cursor, found)
            if has_symbols and (found := cursor.take(_SYMBOL)):
                ending.symbol = symbol_name(found[1])
        elif found := cursor.take(_ADVANTAGE):
            if ending.advantage:
                raise Misread(found.start(1), "A roll has advantage or disadvantage once", advice=ONE_ADVANTAGE)
            ending.advantage = found
        else:
            ending.comment = _comment(cursor, ending)
    return ending


def _comment(cursor: Cursor, ending: Ending) -> str | None:
    if cursor.peek(_LATE_REPEAT):
        spaced = cursor.fix(cursor.at, cursor.at + 1, " # ", "for a comment")
        raise Misread(cursor.at, "A repeat is a plain number before the roll, as in 6#4d6kh3", spaced)
    if not ending.check and cursor.take(_NO_TARGET):
        raise not_a_target(cursor.at)
    if ending.advantage and not ending.check and (late := cursor.peek(_ARITHMETIC)):
        moved = cursor.fix(ending.start, late.end(), f"{late[0].strip()} {ending.advantage[2]}")
        raise Misread(cursor.next_place, f"{ending.advantage[2]} comes after the arithmetic", moved)
    if not cursor.take(_COMMENT):
        raise mistakes.leftover(cursor)
    start, cursor.at = cursor.next_place, cursor.end
    return cursor.text[start : cursor.end].strip() or None


def not_a_target(position: int) -> Misread:
    advice = "Write it as in 1d20+5 vs 15, or 1d20+5 vs 1d20+2 for a contest. For a game's contest, roll each side."
    return Misread(position, "A target is a plain number, or plain dice against plain dice", advice=advice)


def _check(cursor: Cursor, found: re.Match[str]) -> Check:
    sign, target = comparison(found["sign"] or ">="), whole(found["target"])
    if cursor.peek(_ROLLED_TARGET):
        raise not_a_target(found.start("target"))
    if sign == ">=" and found["ac"]:
        cursor.formerly(found.start("ac"), found.start("target"), "")
        return Check(sign, target, is_attack=True)
    if sign in (">=", "<="):
        return Check(sign, target)

    def versus(test: str, purpose: str) -> Fix:
        return cursor.fix(*found.span(), f" vs AC {test}" if found["ac"] else f" vs {test}", purpose)

    if sign == "=":
        fixes = versus(f"{target}", f"for {target} or more"), versus(f"<={target}", f"for {target} or less")
        raise Misread(found.start("sign"), "A check meets or beats its target, or rolls under it", *fixes)
    under, beyond = ("<=", target - 1) if sign == "<" else ("", target + 1)
    fixes = versus(f"{under}{target}", f"if {target} succeeds"), versus(f"{under}{beyond}", "if it fails")
    raise Misread(found.start("sign"), f"Rollers disagree on whether {sign}{target} includes {target}", *fixes)


def settle_counts(cursor: Cursor, tree: Node, counts: list[Count], ending: Ending) -> None:
    """Turns the comparison on a roll's only die into its check, and refuses counts that look like checks."""
    all_dice, beside_summed = dice_in(tree), _beside_summed_dice(tree)
    for count in counts:
        dice, is_last = count.dice, count.term_end == ending.start
        assert dice.count
        ((sign, value),) = dice.count.conditions()
        if count.check_sign and len(all_dice) == 1 and dice.keeps_one:
            if is_last and not ending.check:
                dice.count, ending.check = None, Check(sign, value)
                return
            cause = "On one die this would be a check, but more follows it"
        elif not _can_show(dice, sign, value):
            cause = f"This counts dice one by one, and no d{dice.die.name} shows {value}"
        elif count.check_sign and (_ends_plain_sum(tree, dice) if is_last else id(dice) in beside_summed):
            cause = "This counts the dice of one term only, which is seldom meant in a sum"
        else:
            continue
        raise Misread(count.start, cause, *_count_fixes(cursor, count, ending, sign, value))


def _ends_plain_sum(tree: Node, dice: Dice) -> bool:
    others = [other for other in dice_in(tree) if other is not dice]
    return tree is not dice and not (others and all(other.count for other in others))


def _beside_summed_dice(node: Node) -> set[int]:
    """The ids of the terms in a sum that has uncounted dice. A count in brackets of its own is taken as meant."""
    is_mixed = isinstance(node, Sum) and any(not dice.count for dice in dice_in(node))
    own = map(id, children(node)) if is_mixed else ()
    return set(own).union(*map(_beside_summed_dice, children(node)))


def _can_show(dice: Dice, sign: str, value: int) -> bool:
    if sign == "=":
        return bounds(replace(dice, keep=None, failure=None))[1] > 0
    low, high = dice.die.faces[0] - dice.penalty, dice.die.faces[-1]
    if dice.compounds:  # such a die has no greatest value
        high = max(high, value)
    return dice.clamp(low) <= value <= dice.clamp(high)


def _count_fixes(cursor: Cursor, count: Count, ending: Ending, sign: str, value: int) -> list[Fix]:
    between = cursor.text[count.end : ending.start]
    start = len(cursor.plain[: count.start].rstrip(" "))
    check = cursor.fix(start, ending.start, between + check_notation(Check(sign, value)), "to check the total")
    spelling = ">" if sign == ">=" and count.dice.die == D20 else f"cs{sign}"
    counted = cursor.fix(count.start, count.end, f"{spelling}{value}", "to count")
    checks = [] if sign == "=" or count.dice.failure else [check]
    return [*checks, counted] if _can_show(count.dice, sign, value) else checks


def with_advantage(cursor: Cursor, all_dice: list[Dice], found: re.Match[str]) -> tuple[Dice, Dice]:
    """The roll's one d20, and the pair of d20s that replaces it."""
    d20s = [dice for dice in all_dice if dice.die == D20 and dice.amount]
    keep = Keep.by_advantage(_direction(found))
    if len(d20s) == 1 and d20s[0].amount == 1 and not (d20s[0].explode or d20s[0].count):
        return d20s[0], replace(d20s[0], amount=2, keep=keep)
    held = sum(dice.amount for dice in d20s)
    flaw = "explodes or counts it" if held == 1 else f"has {held}"
    cause = f"{found[2]} needs exactly one plain d20, and this roll {flaw}"
    spelling, example = keep_notation(keep), "2d6" if len(all_dice) != 1 else notation(all_dice[0])
    advice = f"Write the dice out, as in 2d20{spelling}+5, or roll twice with {{{example}, {example}}}{spelling}."
    is_already_so = len(d20s) == 1 and d20s[0].keep == keep
    fixes = [cursor.fix(*found.span(), "")] if is_already_so else []
    raise Misread(found.start(1), cause, *fixes, advice=advice)


def against_armour(tree: Node, check: Check, position: int) -> Check:
    """A roll with no d20 has no natural 20, so against an armour class it is a plain check."""
    if all(dice.die != D20 for dice in dice_in(tree)):
        return Check(check.sign, check.target)
    if not split_off_d20(tree):
        advice = f"Write it as in 2d20kh1+5 vs AC {check.target}, or leave out AC for a plain check."
        raise Misread(position, "An attack adds its bonus to one d20, whose natural 20 hits", advice=advice)
    return check


def judge_attack(natural: int, margin: int, critical_from: int = 20) -> tuple[str, int]:
    """An attack's outcome and its margin, which is 0 or more on every hit and below 0 on every miss."""
    if natural >= critical_from:
        return "critical hit", max(margin, 0)
    return ("miss", min(margin, -1)) if natural == 1 or margin < 0 else ("hit", margin)
