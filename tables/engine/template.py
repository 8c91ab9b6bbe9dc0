"""Reads the entry language: text with `{{table:…}}`, `{{roll:…}}`, `{{pick:…}}`, `{{if:…}}` and the like in it."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_DRAWS, MAX_ID_LENGTH, MAX_REFERENCE_DEPTH, MAX_RESULT_LENGTH
from rolls.core.text import choices_hint, require_storable, shorten
from rolls.dice import ParsedRoll
from tables.engine.arithmetic import parse_die, require_count, whole_number
from tables.engine.conditions import condition
from tables.engine.parts import (
    Amount,
    Computed,
    Pick,
    Placeholder,
    Reference,
    Style,
    Template,
    Total,
    Variable,
    placeholders,
)
from tables.engine.placeholders import is_closed, shown, spans, split_at_pipes, split_weight, unescape
from tables.engine.table import Table
from tables.engine.wheel import whole_weights

TABLE_ID = re.compile(rf"^[a-z0-9_-]{{1,{MAX_ID_LENGTH}}}\Z")

_NAME = re.compile(rf"[\w -]{{1,{MAX_ID_LENGTH}}}")
_SPACE = r"(?:\s|\\[nrt&])*+"  # as the text form writes it
_NOTHING = r"(?:\\&)*+"  # the text form allows it between any two characters
_BEFORE_AN_ID = rf"\{{{_NOTHING}\{{{_SPACE}{_NOTHING.join('table')}{_SPACE}:{_SPACE}"
_REFERENCE = re.compile(rf"\\.|({_BEFORE_AN_ID})((?:[\w-]{_NOTHING})++)(?={_SPACE}[|}}])", re.IGNORECASE)
# In notation two braces may open a group within a group, so there a placeholder is known by its first word.
_NESTED = re.compile(r"\\.|(?P<start>\{\{)(?=\s*(?:(?:table|roll|pick|if|var)\s*:|again\s*[:|}]))", re.I | re.DOTALL)
_TAG = re.compile(r"\[[^\[\]]*+\]")
_PLAIN_BRACES = "For plain braces, write \\{{."
_MAX_CACHED_LENGTH = 100

_FLAGS = ("a", "cap", "unique", "hide")
_STYLE_OPTIONS = ("a", "cap", "as", "hide")
_OPTIONS = {
    "table": ("count", "unique", "modifier", "roll", "column", *_STYLE_OPTIONS),
    "again": ("unique", "modifier", "roll", *_STYLE_OPTIONS),
    "roll": _STYLE_OPTIONS,
    "var": ("default", *_STYLE_OPTIONS),
}
_UNSTYLED = Style()


def parse_template(text: str) -> Template:
    if len(text) > MAX_RESULT_LENGTH:
        raise OverLimit(f"An entry may have {MAX_RESULT_LENGTH:,} characters, and this one has {len(text):,}.")
    return _template(require_storable(text), 0)


def references(table: Table) -> set[str]:
    """The ids that a table's entries name outright. An entry that is not valid names none."""
    ids: set[str] = set()
    for cell in {cell for row in table.rows for cell in row.cells if "{{" in cell}:
        with suppress(Refusal):
            parts = (part for part in placeholders(parse_template(cell)) if isinstance(part, Reference))
            ids.update(part.table_id for part in parts if isinstance(part.table_id, str))
    return ids


def rename_references(text: str, old: str, new: str) -> str:
    """`text`, a table's text form, with its references to `old` pointing at `new`. Computed ids stay as they are."""

    def renamed(found: re.Match[str]) -> str:
        start, written_id = found.groups("")
        return start + new if written_id.replace("\\&", "").lower() == old else found[0]

    return _REFERENCE.sub(renamed, text)


def looks_like_option(text: str) -> bool:
    name, colon, _ = text.partition(":")
    name = name.strip().lower()
    if name in _FLAGS:
        return not colon
    return bool(colon) and any(name in names for names in _OPTIONS.values())


def read_table_id(written: str) -> str:
    if not TABLE_ID.match(written.lower()):
        raise Refusal(f"{shorten(written)!r} is not a table id.", "An id has letters, digits, _ and -: npc_secret.")
    return written.lower()


def read_name(written: str) -> str:
    if not _NAME.fullmatch(written):
        raise Refusal(f"{shorten(written)!r} is not a name.", "Use a word, such as villain.")
    return written.casefold()


def _template(text: str, nesting: int, opening: re.Pattern[str] | None = None) -> Template:
    if nesting > MAX_REFERENCE_DEPTH:
        raise OverLimit(f"Placeholders may be nested {MAX_REFERENCE_DEPTH} deep.", "Move the inner ones to a table.")
    parts: list[str | Placeholder] = []
    done = 0
    for start, end in spans(text, opening) if "{{" in text else ():
        if start > done:
            parts.append(unescape(text[done:start], in_placeholder=nesting > 0, before_placeholder=True))
        written = text[start:end]
        parse = _cached_placeholder if _is_small(written) else _placeholder
        parts.append(parse(written, nesting))
        done = end
    if done < len(text):
        parts.append(unescape(text[done:], in_placeholder=nesting > 0, before_placeholder=False))
    return tuple(parts)


def _is_small(written: str) -> bool:
    """A run of faces, such as d{0,1..999}, is short to write and large to keep."""
    return len(written) <= _MAX_CACHED_LENGTH and written.isascii() and ".." not in written


def _placeholder(written: str, nesting: int) -> Placeholder:
    if not is_closed(written):
        raise Refusal(f"{shorten(written)} is never closed.", f"End it with }}}}. {_PLAIN_BRACES}")
    head, *rest = (shown(piece).strip() for piece in split_at_pipes(written[2:-2]))
    kind, _, subject = head.partition(":")
    kind, subject, inside = kind.rstrip().lower(), subject.lstrip(), nesting + 1
    if kind == "pick":
        return _pick([subject, *rest], inside)
    if kind != "if" and kind not in _OPTIONS:
        hint = choices_hint(kind, [*_OPTIONS, "pick", "if"])
        raise Refusal(f"{shorten(written)} is not a placeholder.", f"{hint} {_PLAIN_BRACES}")
    try:
        if kind == "if":
            return condition(_template(subject, inside, _NESTED), [_template(branch, inside) for branch in rest])
        return _with_options(kind, subject, _options(kind, rest), inside)
    except Refusal as error:
        if error.message.startswith("In {{"):  # a placeholder inside this one has already said where
            raise
        raise Refusal(f"In {shorten(written)}: {error.message}", error.hint) from error


_cached_placeholder = lru_cache(maxsize=1024)(_placeholder)  # big tables repeat a few, row after row


def _pick(written: list[str], nesting: int) -> Pick:
    choices, weights = zip(*map(split_weight, written), strict=True)
    if not any(choices):
        raise Refusal("A pick has nothing to pick from.", "Write {{pick:red|green|blue}}.")
    if not any(weights):
        raise Refusal("Every choice of a pick has the weight 0.", "Write \\^ for a plain caret.")
    edges = () if set(weights) == {1} else tuple(accumulate(whole_weights(weights)))
    return Pick(tuple(_template(choice, nesting) for choice in choices), edges)


def _options(kind: str, written: list[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    for option in written:
        name, _, value = option.partition(":")
        name, value = name.rstrip().lower(), value.lstrip()
        if name not in _OPTIONS[kind]:
            raise Refusal(f"{shorten(name)!r} is not an option of {kind}.", choices_hint(name, _OPTIONS[kind]))
        if name in options:
            raise Refusal(f"{name} is given twice.", "Keep one.")
        if name in _FLAGS and value:
            raise Refusal(f"{name} takes no value.", f"Write |{name} alone.")
        if name not in _FLAGS and not value:
            raise Refusal(f"{name} needs a value.", f"Write |{name}:VALUE.")
        options[name] = value
    return options


def _with_options(kind: str, subject: str, options: dict[str, str], nesting: int) -> Placeholder:
    style = _style(options) if options else _UNSTYLED
    if kind == "roll":
        roll = _die(subject, nesting)
        return Total(roll if isinstance(roll, Computed) else subject, style)
    if kind == "var":
        name, dot, column = subject.partition(".")
        default = _template(options["default"], nesting) if "default" in options else None
        return Variable(read_name(name.rstrip()), style, _column(column.lstrip(), nesting) if dot else None, default)
    count = options.get("count") if kind == "table" else subject
    modifier, die = options.get("modifier"), options.get("roll")
    return Reference(
        table_id=_table_id(subject, nesting) if kind == "table" else None,
        how_many=_count(count, nesting) if count else 1,
        unique="unique" in options,
        modifier=(_computed(modifier, nesting) or _modifier(modifier)) if modifier else 0,
        column=_column(options["column"], nesting) if "column" in options else None,
        style=style,
        die=_die(die, nesting) if die else None,
    )


def _computed(written: str, nesting: int) -> Computed | None:
    """The argument, if it has placeholders in it."""
    if "{{" in written and any(spans(written, _NESTED)):
        return Computed(_template(written, nesting, _NESTED))
    return None


def _die(written: str, nesting: int) -> ParsedRoll | Computed:
    """Braces in a tag, as in 1d6[{{var:x}}], are only the tag's text."""
    is_computed = "{{" in written and any(spans(_TAG.sub("", written), _NESTED))
    return Computed(_template(written, nesting, _NESTED)) if is_computed else parse_die(written)


def _style(options: dict[str, str]) -> Style:
    name = read_name(options["as"]) if "as" in options else ""
    return Style("a" in options, "cap" in options, name, "hide" in options)


def _table_id(written: str, nesting: int) -> str | Computed:
    if not (computed := _computed(written, nesting)):
        return read_table_id(written)
    for part in computed.template:
        if isinstance(part, str):
            read_table_id(part)
    return computed


def _column(written: str, nesting: int) -> str | Computed:
    if not written:
        raise Refusal("No column is named after the dot.", "Write {{var:ship.Cargo}}.")
    return _computed(written, nesting) or unescape(written, in_placeholder=True, before_placeholder=False)


def _modifier(written: str) -> int:
    if (number := whole_number(written)) is None:
        raise Refusal(f"The modifier {shorten(written)!r} is not a whole number.", "Write modifier:+2.")
    return number


def _count(written: str, nesting: int) -> Amount:
    if (number := whole_number(written)) is None:
        if not isinstance(roll := _die(written, nesting), Computed):
            require_count(roll)
        return roll
    if not 1 <= number <= MAX_DRAWS:
        raise Refusal(f"The count is {written}.", f"Use 1 to {MAX_DRAWS:,}, or dice such as 1d4.")
    return number
