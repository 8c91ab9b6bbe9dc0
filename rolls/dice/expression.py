"""Reads arithmetic: sums, products, signs, brackets, functions, groups and tags."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_NESTING, MAX_TOTAL
from rolls.dice import mistakes
from rolls.dice.bounds import bounds, can_be_zero
from rolls.dice.cursor import CLOSING_BRACKET, COMMA, COMPARISON, FUNCTIONS, Cursor, whole
from rolls.dice.errors import Misread
from rolls.dice.games import GAMES
from rolls.dice.keeps import read_group_count, read_group_keep
from rolls.dice.modifiers import Count, read_modifiers
from rolls.dice.terms import DICE, die_of_size, read_die, require_dice_within_limit
from rolls.dice.tree import (
    ROUNDINGS,
    Bracket,
    Dice,
    Group,
    Keep,
    Known,
    Negative,
    Node,
    Number,
    Product,
    Sum,
    Term,
    children,
    dice_in,
    rebuilt,
)
from rolls.dice.wording import notation, words

# A hyphen joins words, but "@sneak-d4" and "@sneak-2" subtract.
NAME = r"[a-z][a-z0-9_]*(?:-(?![dw](?:[0-9%{]|f(?![a-z])))[a-z][a-z0-9_]*)*"

_TERMS_BEFORE = re.compile(r"(?:(?<![0-9a-z])[0-9d]{1,12}[-+]){0,9}$")
_TERMS_AFTER = re.compile(r"(?:[-+][0-9d]+)*")
_AFTER_FACTOR = re.compile(
    r" *(?:(?P<sign>[-+])|(?P<operator>[*/]|x(?= *[0-9]++(?! *[dw] *(?:[0-9%{]|f))))"
    rf"|\[(?P<tag>[^\[\]]*)\]|(?P<word>{mistakes.DAMAGE_TYPES}|damage|healing)(?: +damage)?(?![a-z]))"
)
# A short dice term, before something that no modifier takes, means the same wherever it stands.
_COMMON_TERM = r"[0-9]{0,2}+[dw](?:100|[0-9]{1,2}|[%f])(?:[a-z!][0-9a-z!]{0,11}+)?(?= *(?:$|[-+*/)}\[#]|vs|adv))"
_VALUE = re.compile(
    rf" *+(?:(?P<common>{_COMMON_TERM})|(?={DICE.pattern})|(?:(?P<many>[0-9]+) *d?)?@(?P<saved>{NAME})"
    r"|(?P<number>[0-9]+)|(?P<signs>[-+][-+ ]*)"
    rf"|(?P<braces>\{{)|(?P<function>(?:{FUNCTIONS})?) *\()"
)
_GAME = re.compile(rf" *({'|'.join(GAMES)}) *\(")
_DIE_AFTER_AMOUNT = re.compile(r"[dw](?:[0-9%{(]|f)")
_CLOSERS = {")": CLOSING_BRACKET, "}": re.compile(r" *\}")}
_COMPARED = re.compile(rf" *({COMPARISON})")
_FUNCTION_KEEPS = {"min": Keep(lowest=1), "max": Keep(highest=1)}


def deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise OverLimit(f"Brackets and saved rolls may be nested {MAX_NESTING} deep.", "Use fewer.")
    return depth + 1


def skip_expression(cursor: Cursor) -> bool:
    """Moves past an expression, whatever its saved rolls may stand for, and says whether there was one."""
    try:
        ExpressionReader(cursor, _any_number, 0).read()
    except (Misread, OverLimit):
        return False
    return True


def _any_number(name: str, position: int, depth: int) -> Node:
    return Number(1)


@lru_cache(maxsize=1024)
def _common_term(text: str) -> Dice | None:
    """Most rolls use the same few terms, so those are read once. Gives None if the term depends on its context."""
    reader = ExpressionReader(Cursor(text), _any_number, 0)
    try:
        dice = reader.read_dice()
    except Misread:
        return None
    if reader.counts or reader.cursor.rest:
        return None
    dice.known = Known(words(dice), bounds(dice))
    return dice


def _with_rounding_written_out(node: Node) -> Node:
    """A saved roll gives the same number inside a rounding function, where a bare division would become exact."""
    if not isinstance(node, Product):
        return node
    result = node.first
    for operator, factor in node.steps:
        earlier = result if isinstance(result, Product) else Product(result, [])
        result = Product(earlier.first, [*earlier.steps, ("*" if operator == "*" else "/", factor)])
        if operator == "//":
            result = Bracket("floor", result)
    return result


def _require_nesting_within_limit(node: Node, depth: int) -> None:
    if isinstance(node, Bracket | Group):
        depth = deeper(depth)
    for child in children(node):
        _require_nesting_within_limit(child, depth)


def _looks_like_sanity_loss(first: Node, divisor: Node) -> bool:
    """As in 0/1d6 and 1d4/1d10: a small loss for a success, then dice that can make more for a failure."""
    sizes = [
        node.value if isinstance(node, Number) else node.amount * node.die.size
        for node in (first, divisor)
        if isinstance(node, Number) or (isinstance(node, Dice) and node.die.numbered and not node.changes_values)
    ]
    return isinstance(divisor, Dice) and len(sizes) == 2 and sizes[0] < sizes[1]


def _sanity_advice(cursor: Cursor, start: int, division: str) -> str:
    """Keeps the terms on each side, since a loss may be a sum, as in 1/1d4+1."""
    before = _TERMS_BEFORE.search(cursor.plain[:start].replace(" ", ""))
    after = _TERMS_AFTER.match(cursor.rest.replace(" ", ""))
    assert before
    assert after
    loss, divided = before[0] + division + after[0], f"{before[0]}floor({division}){after[0]}"
    return f"For a Sanity roll, give the Sanity too, as in sanity(60, {loss}). To divide, write {divided}."


def _compared_group(cursor: Cursor, sign: re.Match[str]) -> Misread:
    if sign[1] == "=":
        spellings = {"to count": "cs="}
    elif sign[1][0] in "<≤":  # Roll20's < and > include the target
        spellings = {"to check the total": " vs <=", "to count": "cs<="}
    else:
        spellings = {"to check the total": " vs ", "to count": "cs>="}
    fixes = [cursor.fix(*sign.span(), spelling, purpose) for purpose, spelling in spellings.items()]
    return Misread(sign.start(1), "Rollers disagree on whether this counts a group's values or checks it", *fixes)


class ExpressionReader:
    """`expand` gives the tree of a saved roll, from its name, its position and the depth so far."""

    __slots__ = (
        "bracket",
        "counts",
        "cursor",
        "depth",
        "dice",
        "divisors",
        "expand",
        "has_symbols",
        "in_list",
        "is_exact",
    )

    def __init__(self, cursor: Cursor, expand: Callable[[str, int, int], Node], depth: int) -> None:
        self.cursor = cursor
        self.expand = expand
        self.depth = depth
        self.bracket: tuple[str, int] | None = None  # the innermost open one: its function, and where its inside starts
        self.is_exact = False  # true inside a rounding function
        self.in_list = False
        self.has_symbols = False
        self.dice: list[Dice] = []
        self.counts: list[Count] = []
        self.divisors: list[tuple[Node, int, int]] = []  # inner ones first, each with its start and end

    def read(self) -> Node:
        terms: list[Term] = []
        sign = 1
        while True:
            start = self.cursor.at
            node, tag = self._value(), None
            found = self.cursor.take(_AFTER_FACTOR)
            if found and found.lastgroup != "sign":
                node, tag, found = self._rest_of_term(node, start, found)
            terms.append((sign, node, tag))
            if not found:
                return Sum(terms) if tag or len(terms) > 1 else node
            sign = 1 if found["sign"] == "+" else -1

    def require_sound_divisors(self) -> None:
        """Call this after counts are told from checks, since in 6/1d4>=2 the divisor is the die and not its count."""
        for divisor, start, end in self.divisors:
            if can_be_zero(divisor):
                written = self.cursor.text[start:end].lstrip()
                start = end - len(written)
                advice = "Divide by something that is never zero"
                advice += "." if isinstance(divisor, Number) else f", such as max(1, {written})."
                raise Misread(start, "This divisor can be 0", advice=advice)
        self.divisors.clear()

    def read_dice(self, amount: int | None = None) -> Dice:
        """`amount` is given when it was worked out from brackets before the d."""
        found = self.cursor.take(DICE)
        assert found
        amount = int(found["amount"] or 1) if amount is None else amount
        require_dice_within_limit(amount)
        if found["size"] == "(":
            size = self._constant(self._members("", ")", is_list=False), found.start("size"), "sides")
            dice = Dice(amount, die_of_size(size, found.start("size")))
        else:
            dice = Dice(amount, read_die(self.cursor, found))
        if dice.die.symbols:
            self.has_symbols = True
        if count := read_modifiers(self.cursor, dice, found.start("dice"), in_list=self.in_list):
            self.counts.append(count)
        self.dice.append(dice)
        return dice

    def _constant(self, nodes: list[Node], position: int, what: str) -> int:
        if any(map(dice_in, nodes)) or len(nodes) > 1:
            raise Misread(
                position, f"The number of {what} must be a plain number", advice="Roll it first, then the dice."
            )
        self.require_sound_divisors()
        value = bounds(nodes[0])[0]
        if value < 0 or value != int(value):
            is_too_long_to_show = isinstance(value, Fraction) and value.denominator > MAX_TOTAL
            raise Misread(position, f"The number of {what} cannot be {'a fraction' if is_too_long_to_show else value}")
        return int(value)

    def _rest_of_term(
        self, first: Node, start: int, found: re.Match[str] | None
    ) -> tuple[Node, str | None, re.Match[str] | None]:
        """A product, its tag, and the sign of the next term if there is one."""
        steps: list[tuple[str, Node]] = []
        tag = None
        while found and not found["sign"]:
            if found["operator"] == "/":
                steps.append(self._division(start, found, None if steps else first))
            elif found["operator"]:
                steps.append(("*", self._value()))
            else:
                tag = self._tag(found, tag)
            found = self.cursor.take(_AFTER_FACTOR)
        return Product(first, steps) if steps else first, tag, found

    def _division(self, start: int, slash: re.Match[str], first: Node | None) -> tuple[str, Node]:
        """`start` is where the product starts, and `first` is given if it alone stands before the slash."""
        cursor = self.cursor
        divisor = self._value()
        self.divisors.append((divisor, slash.end(), cursor.at))
        start = cursor.at - len(cursor.plain[start : cursor.at].lstrip(" "))
        if first and not self.bracket and _looks_like_sanity_loss(first, divisor):
            cursor.formerly(start, slash.start(), f"({cursor.text[start : slash.start()]})")
            advice = _sanity_advice(cursor, start, f"{notation(first)}/{notation(divisor)}")
            raise Misread(start, "This looks like a Sanity loss, and as a division it is mostly 0", advice=advice)
        if self.is_exact and self.bracket:
            function, inside = self.bracket
            is_alone = not cursor.plain[inside:start].strip(" ") and cursor.peek(CLOSING_BRACKET)
            if function not in ROUNDINGS or not is_alone:
                rounding = function if function in ROUNDINGS else "floor"
                cursor.formerly(start, cursor.at, f"{rounding}({cursor.text[start : cursor.at]})")
        return "/" if self.is_exact else "//", divisor

    def _tag(self, found: re.Match[str], earlier: str | None) -> str:
        tag = found["word"] or self.cursor.name(*found.span("tag"))
        if earlier and found["word"] == "damage":
            return earlier
        if earlier or not tag:
            cause = "A term has one tag" if tag else "This tag is empty"
            raise Misread(found.start(), cause, advice="Write it as in 1d8+3[slashing]+2d6[cold iron].")
        return tag

    def _value(self) -> Node:
        if not (found := self.cursor.take(_VALUE)):
            raise self._missing_value()
        kind = found.lastgroup
        if kind == "number":
            return Number(whole(found[kind]))
        if kind == "common" and (dice := _common_term(found[kind])):
            self.dice.append(dice)
            return dice
        if kind in ("common", "dice"):
            self.cursor.at = found.start()
            return self.read_dice()
        if kind == "signs":
            return Negative(self._value()) if found[kind].count("-") % 2 else self._value()
        if kind == "saved":
            return self._saved(found)
        if kind == "braces":
            return self._group(self._members("", "}", is_list=True), found.start(kind))
        node = self._brackets(found)
        if self.cursor.peek(_DIE_AFTER_AMOUNT):
            return self.read_dice(self._constant([node], self.cursor.at, "dice"))
        return node

    def _saved(self, found: re.Match[str]) -> Node:
        start = found.start("saved") - 1
        tree = self.expand(found["saved"], start, self.depth)
        terms = dice_in(tree)
        has_symbols = any(dice.die.symbols for dice in terms)
        self.dice += terms
        self.has_symbols = self.has_symbols or has_symbols
        if self.is_exact:
            tree = rebuilt(tree, _with_rounding_written_out)
            _require_nesting_within_limit(tree, self.depth)  # each division has gained a bracket
        if not found["many"]:
            return tree
        if not has_symbols:
            self.cursor.at = found.end("many")
            raise mistakes.leftover(self.cursor)
        return Product(Number(whole(found["many"])), [("*", tree)])

    def _missing_value(self) -> Misread:
        if game := self.cursor.peek(_GAME):
            advice = f"Write it alone, as in {GAMES[game[1]].example}."
            return Misread(game.start(1), f"{game[1]}() is a whole roll, and cannot be part of another", advice=advice)
        return mistakes.missing_value(self.cursor)

    def _brackets(self, found: re.Match[str]) -> Node:
        function = found["function"]
        if function not in _FUNCTION_KEEPS:
            members = self._members(function, ")", is_list=False)
            if len(members) == 1:
                return Bracket(function, members[0])
            group = self._group(members, found.start("function"))
            if function or not (any(group.keep) or group.count):
                advice = "Write {1d8, 1d6}kh1 to keep the highest, 1d8+1d6 to add them, or 1d8; 1d6 for two rolls."
                raise Misread(found.end() - 1, "These brackets hold one value", advice=advice)
            return group
        members = self._members(function, ")", is_list=True)
        if len(members) == 1:
            advice = "Write max(1, 1d4-2); for the highest or lowest die, write 2d20kh1 or 2d20kl1."
            raise Misread(found.start("function"), f"{function}() needs two or more values", advice=advice)
        return Group(function, members, _FUNCTION_KEEPS[function])

    def _group(self, members: list[Node], start: int) -> Group:
        cursor = self.cursor
        keep = read_group_keep(cursor, len(members) if len(members) > 1 else MAX_TOTAL + 1)  # one is refused below
        group = Group("", members, keep, None if any(keep) else read_group_count(cursor))
        if len(members) == 1 and (any(keep) or group.count):
            advice = "Write 4d6kh3 or 4d6>=5 for dice, or {1d8, 1d6}kh1 for whole values."
            raise Misread(start, "Rollers disagree on what a group of one value keeps or counts", advice=advice)
        if not group.count and (len(group.window) > 1 or len(members) == 1) and (sign := cursor.peek(_COMPARED)):
            raise _compared_group(cursor, sign)
        return group

    def _members(self, function: str, closer: str, *, is_list: bool) -> list[Node]:
        """`is_list` says that commas are expected, so that one after a reroll's face may begin the next value."""
        cursor, outside = self.cursor, (self.depth, self.bracket, self.is_exact, self.in_list)
        opened = cursor.at - 1
        self.depth, self.bracket, self.in_list = deeper(self.depth), (function, cursor.at), is_list
        self.is_exact = self.is_exact or function in ROUNDINGS
        members = [self.read()]
        while cursor.take(COMMA):
            members.append(self.read())
        if not cursor.take(_CLOSERS[closer]):
            if closer in cursor.rest:
                raise mistakes.leftover(cursor)
            raise Misread(opened, "This bracket is never closed", cursor.fix(cursor.at, cursor.at, closer))
        self.depth, self.bracket, self.is_exact, self.in_list = outside
        return members
