"""A tree as canonical notation, and in plain words."""

from collections.abc import Sequence

from rolls.dice.tree import ROUNDINGS, Check, Dice, Group, Keep, Match, Negative, Node, Number, Product, Sum

BLANK = "blank"  # the face of a symbol die that has no symbol
ADVANTAGE_NOTATION = {0: "", 1: " adv", -1: " dis"}

_SIDES = {2: "two", 3: "three", 4: "four", 6: "six", 8: "eight", 10: "ten", 12: "twelve", 20: "twenty"}
_NAMED_DICE = {
    "F": "Fudge {} (-1, 0 or +1)",
    "66": "tens-and-units {} (11 to 66)",
    "666": "hundreds-tens-and-units {} (111 to 666)",
}
_KEEP_SPELLINGS = ("kh", "kl", "dh", "dl")
_KEEP_WORDS = ("keep highest", "keep lowest", "drop highest", "drop lowest")
_CONDITION_WORDS = {"=": "{}", "<=": "{} or less", ">=": "{} or more"}
_OPERATOR_WORDS = {"*": " times {}", "/": " divided by {}", "//": " divided by {} (rounded down)"}
_ROUNDING_WORDS = {"floor": "down", "ceil": "up", "round": "to the nearest"}


def words(node: Node) -> tuple[str, str]:
    """The node's canonical notation, and its reading in plain words."""
    if isinstance(node, Dice):
        return node.known.words if node.known else _dice_words(node)
    if isinstance(node, Number):
        digits = str(node.value)
        return digits, digits
    if isinstance(node, Sum):
        return _sum_words(node)
    if isinstance(node, Product):
        return _product_words(node)
    if isinstance(node, Group):
        return _group_words(node)
    written, read = words(node.inner)
    if isinstance(node, Negative):
        return f"-{written}", f"negative {read}"
    if node.function in ROUNDINGS:
        return f"{node.function}({written})", f"({read}, rounded {_ROUNDING_WORDS[node.function]})"
    return f"{node.function}({written})", f"the absolute value of ({read})" if node.function else f"({read})"


def percent(chance: float) -> str:
    """A small chance is never rounded to 0%, nor a large one to 100%."""
    if chance > 1 - 1e-12:
        return "100%"
    if chance > 0.9999:
        return ">99.99%"
    return "<0.01%" if 0 < chance < 0.0001 else f"{chance:.2%}"


def notation(node: Node) -> str:
    return words(node)[0]


def _sum_words(node: Sum) -> tuple[str, str]:
    written = read = ""
    for sign, term, tag in node.terms:
        spelt, said = words(term)
        if tag:
            spelt, said = spelt + tag_mark(tag), f"{said} as {tag}"
        if not written:
            written, read = spelt, said
        elif sign > 0:
            written, read = f"{written}+{spelt}", f"{read} plus {said}"
        else:
            written, read = f"{written}-{spelt}", f"{read} minus {said}"
    return written, read


def _product_words(node: Product) -> tuple[str, str]:
    written, read = words(node.first)
    for operator, factor in node.steps:
        spelt, said = words(factor)
        written += symbol(operator) + spelt
        read += _OPERATOR_WORDS[operator].format(said)
    return written, read


def _group_words(group: Group) -> tuple[str, str]:
    spelt, said = zip(*map(words, group.members), strict=True)
    written, members = enclose(group, spelt), "; ".join(said)
    if group.function:
        return written, f"the {'highest' if group.function == 'max' else 'lowest'} of ({members})"
    if group.count:
        return written, f"how many of the values ({members}) are {_match_words(group.count)}"
    return written, f"the values ({members}), {', '.join(_keep_words(group.keep)) or 'added up'}"


def symbols_text(symbols: Sequence[str]) -> str:
    """One face of a symbol die."""
    return "+".join(symbols) or BLANK


def tag_mark(tag: str) -> str:
    return f"[{tag}]"


def symbol(operator: str) -> str:
    return "*" if operator == "*" else "/"


def enclose(group: Group, members: Sequence[str]) -> str:
    listed = ", ".join(members)
    if group.function:
        return f"{group.function}({listed})"
    return f"{{{listed}}}{keep_notation(group.keep)}{_match_notation('cs', group.count)}"


def check_notation(check: Check) -> str:
    if check.is_attack:
        return f" vs AC {check.target}"
    return f" vs <={check.target}" if check.sign == "<=" else f" vs {check.target}"


def _modifier_notation(dice: Dice) -> str:
    text = _match_notation("rr" if dice.reroll_repeats else "r", dice.reroll)
    if dice.explode and dice.explode == Match.of("=", dice.die.faces[-1]):
        text += "!!" if dice.compounds else "!p" if dice.penetrates else "!"
    elif dice.explode:
        text += "".join(f"x{sign}{value}" for sign, value in dice.explode.conditions())
    for name, limit in (("min", dice.floor), ("max", dice.ceiling)):
        text += "" if limit is None else _condition_notation(name, "=", limit)
    text += keep_notation(dice.keep)
    if dice.count:
        ((sign, value),) = dice.count.conditions()
        text += f"{sign[0]}{value}" if sign != "<=" and dice.is_lone_d20 else f"cs{sign}{value}"
    text += _match_notation("f", dice.failure)
    return f"{text}s{dice.sort}" if dice.sort else text


def _match_notation(name: str, match: Match | None) -> str:
    return "".join(_condition_notation(name, *condition) for condition in match.conditions()) if match else ""


def _condition_notation(name: str, sign: str, value: int) -> str:
    return f"{name}{value}" if sign == "=" and value >= 0 else f"{name}{sign}{value}"


def keep_notation(keep: Keep | None) -> str:
    """Such as "kh3" or "dh1dl1", and "" if every value is kept."""
    if not keep:
        return ""
    return "".join([f"{name}{amount}" for name, amount in zip(_KEEP_SPELLINGS, keep, strict=True) if amount])


def check_reading(check: Check) -> str:
    if check.is_attack:
        return f"; hits on a total of {check.target} or more, always on a natural 20 and never on a natural 1"
    return f"; succeeds on a total of {_CONDITION_WORDS[check.sign].format(check.target)}"


def modifier_words(dice: Dice) -> list[str]:
    """In the order in which they apply."""
    steps = []
    if dice.reroll:
        how_often = "until another face shows" if dice.reroll_repeats else "once"
        steps.append(f"reroll {_match_words(dice.reroll)} {how_often}")
    if dice.explode:
        how = " and adding into the same die" if dice.compounds else ""
        how = " with each extra die counting 1 less" if dice.penetrates else how
        steps.append(f"exploding on {_match_words(dice.explode)}{how}")
    for bound, limit in (("least", dice.floor), ("most", dice.ceiling)):
        if limit is not None:
            steps.append(f"each die counts at {bound} {limit}")
    if dice.keep:
        steps += _keep_words(dice.keep)
    if dice.count:
        steps.append(f"count each die of {_match_words(dice.count)} as a success")
    if dice.failure:
        steps.append(f"take one away for each {_match_words(dice.failure)}")
    if dice.sort:
        steps.append("listed from low to high" if dice.sort == "a" else "listed from high to low")
    return steps


def _dice_words(dice: Dice) -> tuple[str, str]:
    die, noun = dice.die, "die" if dice.amount == 1 else "dice"
    if die.numbered:  # "one hundred-sided die" and "2 100-sided dice" are easily misheard
        sides = "1 side" if die.size == 1 else f"{die.size} sides"
        kind = f"{_SIDES[die.size]}-sided {noun}" if die.size in _SIDES else f"{noun} with {sides}"
    elif die.name in _NAMED_DICE:
        kind = _NAMED_DICE[die.name].format(noun)
    else:
        kind = f"{noun} with the faces {die.name.replace('..', ' to ')}"
    written, read = f"{dice.amount}d{die.name}", f"{'one' if dice.amount == 1 else dice.amount} {kind}"
    if dice.is_bare:
        return written, read
    return written + _modifier_notation(dice), f"{read} ({', '.join(modifier_words(dice))})"


def _match_words(match: Match) -> str:
    return " or ".join(_CONDITION_WORDS[sign].format(value) for sign, value in match.conditions())


def _keep_words(keep: Keep) -> list[str]:
    return [f"{rule} {amount}" for rule, amount in zip(_KEEP_WORDS, keep, strict=True) if amount]
