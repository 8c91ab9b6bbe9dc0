"""The tree that notation is parsed into. Trees and terms are cached and shared, so a finished node never changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    from numpy import int64
    from numpy.typing import NDArray

Operand = TypeVar("Operand", int, "NDArray[int64]")
Value: TypeAlias = int | Fraction  # a fraction only inside a rounding function

ROUNDINGS = ("floor", "ceil", "round")


@dataclass(slots=True, frozen=True)
class Die:
    name: str  # what follows the "d", which says all there is to know about the die
    faces: Sequence[int] = field(compare=False)  # ascending
    size: int
    numbered: bool = False  # its faces are 1 to its size
    symbols: Sequence[tuple[str, ...]] = ()  # the words on each face, if it has those instead of numbers


@lru_cache(maxsize=256)
def numbered_die(size: int) -> Die:
    name = f"{{1..{size}}}" if size in (66, 666) else str(size)
    return Die(name, range(1, size + 1), size, numbered=True)


D20 = numbered_die(20)
FUDGE_DIE = Die("F", range(-1, 2), 3)


@dataclass(slots=True)
class Match:
    """The values that a modifier applies to."""

    exactly: frozenset[int] = frozenset()
    at_most: float = -inf
    at_least: float = inf

    def __contains__(self, value: float | Fraction) -> bool:
        return value in self.exactly or value <= self.at_most or value >= self.at_least

    def __or__(self, other: "Match") -> "Match":
        return Match(self.exactly | other.exactly, max(self.at_most, other.at_most), min(self.at_least, other.at_least))

    @classmethod
    def of(cls, sign: str, value: int) -> "Match":
        if sign == "<=":
            return cls(at_most=value)
        return cls(at_least=value) if sign == ">=" else cls(frozenset([value]))

    def conditions(self) -> list[tuple[str, int]]:
        found = [("=", value) for value in sorted(self.exactly)]
        if self.at_most > -inf:
            found.append(("<=", int(self.at_most)))
        if self.at_least < inf:
            found.append((">=", int(self.at_least)))
        return found


class Keep(NamedTuple):
    """How many values to keep or drop. A roll keeps from one end, or else drops from either end or both."""

    highest: int = 0
    lowest: int = 0
    drop_highest: int = 0
    drop_lowest: int = 0

    @classmethod
    def by_advantage(cls, advantage: int, amount: int = 1) -> "Keep":
        """The highest if `advantage` is above 0, and otherwise the lowest."""
        return cls(highest=amount) if advantage > 0 else cls(lowest=amount)

    def window(self, amount: int) -> range:
        """The places that are kept, among `amount` values in ascending order."""
        if self.highest:
            return range(amount - self.highest, amount)
        return range(self.lowest) if self.lowest else range(self.drop_lowest, amount - self.drop_highest)

    def places(self, values: Sequence[Value]) -> tuple[list[int], list[int]]:
        """Where the kept values stand, and the dropped ones. Of equal values, the earlier counts as the lower."""
        ascending, window = sorted(range(len(values)), key=values.__getitem__), self.window(len(values))
        return ascending[window.start : window.stop], ascending[: window.start] + ascending[window.stop :]


@dataclass(slots=True)
class Known:
    """The wording and bounds of a common term, such as 1d20, which are worked out once and shared between rolls."""

    words: tuple[str, str]
    bounds: tuple[float | Fraction, float | Fraction]


@dataclass(slots=True)
class Dice:
    amount: int
    die: Die
    reroll: Match | None = None
    reroll_repeats: bool = False
    explode: Match | None = None
    compounds: bool = False
    penetrates: bool = False
    floor: int | None = None
    ceiling: int | None = None
    keep: Keep | None = None
    count: Match | None = None
    failure: Match | None = None
    sort: str = ""  # "a" lists the dice in ascending order, and "d" in descending order
    known: Known | None = field(default=None, init=False, compare=False, repr=False)  # `replace` leaves it behind

    @property
    def is_bare(self) -> bool:
        return not (self.keep or self.count or self.sort or self.changes_values)

    @property
    def changes_values(self) -> bool:
        return self.reroll is not None or self.explode is not None or self.floor is not None or self.ceiling is not None

    @property
    def is_clamped(self) -> bool:
        return self.floor is not None or self.ceiling is not None

    @property
    def grows(self) -> bool:
        """Whether explosions add dice to the pool."""
        return self.explode is not None and not self.compounds

    @property
    def penalty(self) -> int:
        """What each die that an explosion adds loses from its face."""
        return 1 if self.penetrates else 0

    @property
    def window(self) -> range:
        return self.keep.window(self.amount) if self.keep else range(self.amount)

    @property
    def keeps_one(self) -> bool:
        fixed = not self.grows or (self.keep is not None and bool(self.keep.highest or self.keep.lowest))
        return fixed and len(self.window) == 1

    @property
    def is_lone_d20(self) -> bool:
        return self.die == D20 and self.keeps_one and not self.explode

    def clamp(self, value: int) -> int:
        if self.floor is not None and value < self.floor:
            return self.floor
        return self.ceiling if self.ceiling is not None and value > self.ceiling else value

    def score(self, value: int) -> int:
        """What a kept die of this value adds to the term."""
        if self.count is None:
            return value
        successes = 1 if value in self.count else 0
        return successes - 1 if self.failure and value in self.failure else successes


@dataclass(slots=True)
class Number:
    value: int


@dataclass(slots=True)
class Negative:
    inner: "Node"


Term: TypeAlias = tuple[int, "Node", str | None]  # its sign, its value and its tag


@dataclass(slots=True)
class Sum:
    terms: list[Term]


@dataclass(slots=True)
class Product:
    """Worked from left to right. An operator is "*", "//", which rounds down, or "/", which is exact."""

    first: "Node"
    steps: list[tuple[str, "Node"]]


@dataclass(slots=True)
class Bracket:
    function: str  # "", "abs", or one of ROUNDINGS
    inner: "Node"


@dataclass(slots=True)
class Group:
    function: str  # "min", "max", or "" for braces
    members: list["Node"]
    keep: Keep
    count: Match | None = None  # if given, the group's value is how many members match

    @property
    def window(self) -> range:
        return self.keep.window(len(self.members))

    def total(self, values: Sequence[Value]) -> Value:
        if self.count:
            return len([value for value in values if value in self.count])
        return sum(sorted(values)[self.window.start : self.window.stop])


# The passes that every roll makes tell nodes apart with isinstance, as `match` takes several times as long.
Node: TypeAlias = Dice | Number | Negative | Sum | Product | Bracket | Group


class Check(NamedTuple):
    sign: str  # ">=" or "<="
    target: int
    is_attack: bool = False  # against an armour class, where a natural 20 always hits and a natural 1 never does

    @property
    def needed(self) -> str:
        """The totals that succeed, such as ">=15"."""
        return f"{self.sign}{self.target}"

    def margin(self, total: int) -> int:
        """How far a total passes (0 or more) or fails (below 0)."""
        return total - self.target if self.sign == ">=" else self.target - total


def calculate(operator: str, left: Value, right: Value) -> Value:
    if operator == "*":
        return left * right
    return left // right if operator == "//" else Fraction(left, right)


def divided(rounding: str, left: Operand, right: Operand) -> Operand:
    if rounding == "ceil":
        return -(-left // right)
    return (2 * left + right) // (2 * right) if rounding == "round" else left // right


def through_bracket(function: str, value: Value) -> Value:
    if function in ROUNDINGS:
        return divided(function, value.numerator, value.denominator)
    return -value if function == "abs" and value < 0 else value


def children(node: Node) -> list[Node]:
    match node:
        case Sum():
            return [term for _, term, _ in node.terms]
        case Product():
            return [node.first, *(factor for _, factor in node.steps)]
        case Negative() | Bracket():
            return [node.inner]
        case Group():
            return node.members
    return []


def dice_in(node: Node) -> list[Dice]:
    return [node] if isinstance(node, Dice) else [dice for child in children(node) for dice in dice_in(child)]


def has_fractions(node: Node) -> bool:
    """Whether its value may be a fraction, which a rounding function around it has yet to round."""
    if isinstance(node, Bracket) and node.function in ROUNDINGS:
        return False
    is_division = isinstance(node, Product) and any(operator == "/" for operator, _ in node.steps)
    return is_division or any(map(has_fractions, children(node)))


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy of the tree in which each node has gone through `change`, the innermost first."""
    match node:
        case Sum():
            node = Sum([(sign, rebuilt(term, change), tag) for sign, term, tag in node.terms])
        case Product():
            node = Product(rebuilt(node.first, change), [(sign, rebuilt(by, change)) for sign, by in node.steps])
        case Negative() | Bracket():
            node = replace(node, inner=rebuilt(node.inner, change))
        case Group():
            node = replace(node, members=[rebuilt(member, change) for member in node.members])
    return change(node)


def substituted(node: Node, old: Dice, new: Dice) -> Node:
    return rebuilt(node, lambda found: new if found is old else found)


def terms_of(node: Node) -> list[Term]:
    """The terms of a sum. Any other node is its own only term."""
    return node.terms if isinstance(node, Sum) else [(1, node, None)]


def addends(node: Node, sign: int = 1) -> list[tuple[int, Node]]:
    """What is added up to make the node, with signs, looking through plain brackets."""
    found: list[tuple[int, Node]] = []
    for own_sign, term, _ in terms_of(node):
        if isinstance(term, Negative):
            found += addends(term.inner, -sign * own_sign)
        elif isinstance(term, Bracket) and not term.function:
            found += addends(term.inner, sign * own_sign)
        else:
            found.append((sign * own_sign, term))
    return found


def modifier_of(tree: Node) -> int:
    """The sum of the plain numbers that are added to the dice."""
    return sum([sign * node.value for sign, node in addends(tree) if isinstance(node, Number)])


def split_off_d20(tree: Node) -> tuple[Node, Node] | None:
    """The d20 of an attack and the bonus that is added to it, or None if the roll has another shape."""
    terms = addends(tree)
    places = [at for at, (_, term) in enumerate(terms) if any(dice.die == D20 for dice in dice_in(term))]
    if len(places) != 1:
        return None
    sign, d20 = terms.pop(places[0])
    rivals = d20.members if isinstance(d20, Group) and len(d20.window) == 1 and not d20.count else [d20]
    if sign < 0 or not all(isinstance(dice, Dice) and dice.is_lone_d20 and not dice.count for dice in rivals):
        return None
    return d20, Sum([(sign, term, None) for sign, term in terms or [(1, Number(0))]])
