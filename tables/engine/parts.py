"""A parsed entry: plain text, and the placeholders in it."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rolls.dice import ParsedRoll


class Style(NamedTuple):
    article: bool = False
    capital: bool = False
    name: str = ""  # from `as:`
    hidden: bool = False


class Computed(NamedTuple):
    """An argument that has placeholders in it, so that its value is known only during a draw."""

    template: "Template"


Amount = int | ParsedRoll | Computed


class Reference(NamedTuple):
    table_id: str | Computed | None  # None is `again`
    how_many: Amount
    unique: bool
    modifier: int | Computed
    column: str | Computed | None
    style: Style
    die: ParsedRoll | Computed | None = None  # from `roll:`


class Total(NamedTuple):
    """Its roll is kept as notation. A large table's parsed rolls would make each garbage collection a long pause."""

    roll: str | Computed
    style: Style


class Variable(NamedTuple):
    name: str
    style: Style
    column: str | Computed | None = None
    default: "Template | None" = None


class Pick(NamedTuple):
    choices: tuple["Template", ...]
    edges: tuple[int, ...] = ()  # the running sum of whole weights; empty if no choice has a weight


class Condition(NamedTuple):
    left: "Template"
    sign: str  # ">=", "<=" or "="
    right: "Template"
    compares_numbers: bool  # False where a side can only be text, such as "swamp"
    choices: tuple["Template", "Template"]  # for when it holds, and for when it does not


Placeholder = Reference | Total | Variable | Pick | Condition
Template = tuple[str | Placeholder, ...]


def arguments(part: Placeholder) -> list[Template]:
    """The templates that a placeholder resolves before it gives its own value, in the order that it does so."""
    values: tuple[object, ...] = ()
    match part:
        case Reference():
            values = (part.table_id, part.how_many, part.die, part.modifier, part.column)
        case Total():
            values = (part.roll,)
        case Variable():
            values = (part.column, Computed(part.default) if part.default else None)
        case Condition():
            return [part.left, part.right]
    return [value.template for value in values if isinstance(value, Computed)]


def all_parts(template: Template) -> Iterator[Placeholder]:
    """Every placeholder, at any depth, in the order in which a draw would meet them."""
    for part in template:
        if isinstance(part, str):
            continue
        for argument in arguments(part):
            yield from all_parts(argument)
        yield part
        if isinstance(part, Pick | Condition):
            for choice in part.choices:
                yield from all_parts(choice)


def placeholders(template: Template) -> Iterator[Reference | Total | Variable]:
    """The placeholders that give a value of their own, at any depth."""
    return (part for part in all_parts(template) if not isinstance(part, Pick | Condition))


def can_be_blank(template: Template) -> bool:
    return all(map(_can_be_blank, template))


def _can_be_blank(part: str | Placeholder) -> bool:
    if isinstance(part, str):
        return not part.strip()
    if isinstance(part, Pick | Condition):
        return any(map(can_be_blank, part.choices))
    return part.style.hidden


def names_set_by(part: Reference | Total | Variable) -> list[str]:
    """A default stays the variable's value for the rest of the draw, so it sets a name as `as:` does."""
    names = [part.style.name] if part.style.name else []
    if isinstance(part, Variable) and part.default and part.column is None:
        names.append(part.name)
    return names


def needed_first(template: Template) -> Iterator[str]:
    """The variables that are sure to be read before any branch, default, name or other table could set them."""
    return takewhile(bool, _reads(template))


def _reads(template: Template) -> Iterator[str]:
    """The variables in the order that they are read, with "" wherever one might be set."""
    for part in template:
        if isinstance(part, str):
            continue
        if isinstance(part, Variable) and part.default:
            yield ""
        for argument in arguments(part):
            yield from _reads(argument)
        if isinstance(part, Variable):
            yield part.name
        if isinstance(part, Reference | Pick | Condition) or part.style.name:
            yield ""
