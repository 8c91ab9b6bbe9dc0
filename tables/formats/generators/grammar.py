"""What the generators' languages share: named lists, brackets within brackets, choices and variables."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from rolls.core.errors import Refusal
from rolls.core.text import shorten
from tables.engine.parts import can_be_blank
from tables.engine.table import Row
from tables.engine.template import parse_template
from tables.formats.draft import Draft
from tables.formats.entries import LINK_PATTERN, Link, Target, links_in, replace_links, unsupported
from tables.formats.limits import MAX_TABLES, require_few_pieces, require_little_text
from tables.formats.naming import title_from_name
from tables.formats.ranges import width

_BRACKET = re.compile(r"\\.|[\[\]{}]")
_OPENERS = {"]": "[", "}": "{"}
_MOST_BRACKETS = 100_000
_OPPOSITES = {">": "<=", "<": ">=", "<>": "=", "!=": "="}
_DEEPEST = 5
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ROLL_OR_VARIABLE = re.compile(r"\{\{(?:roll|var):(?:[^{}]|\{\{[^{}]*+\}\}|\{[^{}]*+\})*+\}\}")
_ARTICLE = re.compile(f"\x07([aA]) ?({LINK_PATTERN})?")  # as `Grammar.article` marks it, and the draw after it


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The text cut at its outermost brackets: each opening bracket and what it holds, or "" and plain text."""
    opened: list[int] = []
    pairs: list[tuple[int, int]] = []
    for mark in _BRACKET.finditer(text):
        if mark[0] in "[{":
            opened.append(mark.start())
        elif opened and text[opened[-1]] == _OPENERS.get(mark[0]):
            first = opened.pop()
            while pairs and pairs[-1][0] > first:
                pairs.pop()
            pairs.append((first, mark.end()))
    done = 0
    for first, last in pairs:
        yield "", text[done:first]
        yield text[first], text[first + 1 : last - 1]
        done = last
    yield "", text[done:]


def whole(bracket: str, inside: str) -> str:
    """A piece as it was written."""
    return bracket + inside + {"[": "]", "{": "}", "": ""}[bracket]


def split(text: str, separator: str) -> list[str]:
    """Splits where the separator is neither escaped nor in brackets."""
    parts = [""]
    for bracket, inside in pieces(text):
        first, *rest = [whole(bracket, inside)] if bracket else re.split(rf"(?<!\\){re.escape(separator)}", inside)
        parts[-1] += first
        parts += rest
    return parts


@dataclass
class NamedList:
    """A list as its file writes it."""

    name: str
    rows: list[Row] = field(default_factory=list)
    draft: Draft = field(default_factory=Draft)

    def add(self, text: str, weight: float = 1, span: tuple[int, int] | None = None) -> None:
        self.rows.append(Row((text,), weight, span))


class Grammar(ABC):
    """Turns lists into tables. A language says only how one entry is read."""

    def __init__(self, lists: Sequence[NamedList]) -> None:
        require_few_pieces(len(lists), "lists", MAX_TABLES)
        require_few_pieces(sum(len(one.rows) for one in lists))
        everything = "".join(row.cells[0] for one in lists for row in one.rows)
        require_few_pieces(sum(map(everything.count, "[{#")), "brackets", _MOST_BRACKETS)
        self._lists = {one.name: one for one in lists}
        self._any_case = {one.name.casefold(): one for one in reversed(lists)}
        self._blanks = {one.name: _blank_weights(one) for one in lists}
        self._extra: dict[tuple[str, ...], Draft] = {}  # the tables that `remember` has made
        self._current = Draft()
        self._depth = self._repeated_size = 0
        self._keeps_blanks = True

    @abstractmethod
    def read(self, text: str) -> str:
        """An entry, or a part of one, as a template."""

    def drafts(self) -> list[Draft]:
        for one in self._lists.values():
            self._current = draft = one.draft
            draft.details["title"] = title_from_name(_CAMEL_HUMP.sub(" ", one.name).replace(".", ": ").replace("$", ""))
            draft.keys, draft.has_own_links = [_key(one.name), one.name], True
            draft.rows = [self._row(row) for row in one.rows if row.cells[0].strip() or row.range]
            if self._blanks[one.name][1] and draft.rows:
                self.note("Its blank entries come up only where another table of this file draws from it.")
        return [*(one.draft for one in self._lists.values()), *self._extra.values()]

    def _row(self, row: Row) -> Row:
        if not row.cells[0].strip():
            return row._replace(cells=("",))
        row = row._replace(cells=(re.sub(r"\s", " ", row.cells[0]),))
        text = self._with_articles(self.part(row.cells[0]))
        if _may_be_blank(text):
            self.note(f"“{shorten(row.cells[0])}” could come out blank. Here it always gives some text.")
            self._keeps_blanks = False
            text = self._with_articles(self.part(row.cells[0]))
            self._keeps_blanks = True
        if _may_be_blank(text):
            text += "."
        return row._replace(cells=(re.sub(r"\s+", " ", text),))

    def part(self, text: str) -> str:
        """Reads text as `read` does, unless it lies too deep within brackets."""
        if self._depth > _DEEPEST:
            return self.unsupported(text)
        self._depth += 1
        template = self.read(text)
        self._depth -= 1
        return template

    def note(self, note: str) -> None:
        self._current.notes.append(note)

    def unsupported(self, written: str) -> str:
        return unsupported(self.plain(written))

    def plain(self, text: str) -> str:
        """Text in which nothing is taken for a placeholder, or for the end of one."""
        marks = r"[{}|]" if self._depth > 1 else r"\{(?=\{|$)"
        return re.sub(marks, r"\\\g<0>", re.sub(r"(?<!\\)\\++(?=[{}|]|$)", "", text))

    def has(self, name: str) -> bool:
        return name.casefold() in self._any_case

    def draw(self, name: str, times: int | str = 1, options: str = "") -> str:
        """A link to a list. A table cannot hold blank entries, so their chance becomes a pick around the link."""
        if not (one := self._lists.get(name) or self._any_case.get(name.casefold())):
            return str(Link(title_from_name(_CAMEL_HUMP.sub(" ", name)), [name], times, options=options))
        filled, blank = self._blanks[one.name]
        if blank and not filled:
            return ""
        if one.draft is self._current:
            self.note("It draws from itself. Here that goes one step deep: the further draw is of another entry.")
        link = str(Link(one.name, [_key(one.name)], times, Target.TABLE, options))
        return self.pick([(link, filled), ("", blank)]) if blank and "|as:" not in options else link

    def pick(self, choices: Sequence[tuple[str, float]]) -> str:
        """One of these templates, by their weights."""
        choices = [(text, weight) for text, weight in choices if weight and (text.strip() or self._keeps_blanks)]
        if len(choices) < 2 or not any(text.strip() for text, _ in choices):
            return "".join(text for text, _ in choices[:1])
        self._count_repeated(sum(len(text) for text, _ in choices))
        # A pick trims its choices, so a space that they all have at an end is put outside it.
        filled = [text for text, _ in choices if text.strip()]
        before = " " if all(text.startswith(" ") for text in filled) else ""
        after = " " if all(text.endswith(" ") for text in filled) else ""
        if any(text != f"{before}{text.strip()}{after}" for text in filled):
            self.note("Spaces at the ends of a choice were left out.")
        written = [_weighted(text.strip(), weight) for text, weight in choices]
        return f"{before}{{{{pick:{'|'.join(written)}}}}}{after}"

    def _count_repeated(self, size: int) -> None:
        """Counts text that the file may hold once, but that is written out at each use."""
        self._repeated_size += size
        require_little_text(self._repeated_size)

    def condition(self, left: str, sign: str, right: str, yes: str, no: str) -> str:
        """Rollbook compares with >=, <= and = only, so the other signs are those with the branches swapped."""
        if sign in _OPPOSITES:
            sign, yes, no = _OPPOSITES[sign], no, yes
        return f"{{{{if:{left}{sign}{right}|{yes.strip()}|{no.strip()}}}}}"

    def remember(self, name: str, values: Sequence[str], *, hide: bool) -> str:
        """Sets a variable to one of these templates. Only a draw or a roll can be named, so text gets a table."""
        options = f"|as:{variable_name(name)}{'|hide' if hide else ''}"
        if len(values) == 1 and (single := with_options(values[0], options)):
            return single
        key = (name, *values)
        if key not in self._extra:
            require_few_pieces(len(self._extra), "lists", MAX_TABLES)
            rows = [Row((value if not _may_be_blank(value) else "—",)) for value in values]
            self._extra[key] = Draft(
                rows=rows, heading=f"{title_from_name(name)} values", keys=[uuid4().hex], has_own_links=True
            )
        return str(Link(name, self._extra[key].keys, options=options))

    def variable(self, name: str, options: str = "") -> str:
        self._count_repeated(len(options))
        return f"{{{{var:{variable_name(name)}{options}}}}}"

    def article(self, letter: str) -> str:
        """Stands for "a" or "an" until the word after it has been read."""
        return f"\x07{letter}"

    def _with_articles(self, text: str) -> str:
        def settled(found: re.Match[str]) -> str:
            if found[2]:
                return with_options(found[2], "|a|cap" if found[1] == "A" else "|a") or found[0][1:]
            following = text[found.end() : found.end() + 1]
            if not following.isalpha():
                return f"{unsupported(found[1] + '(n)')} "
            return f"{found[1]}{'n' if following in 'aeiouAEIOU' else ''} "

        return _ARTICLE.sub(settled, text)


def with_options(template: str, options: str) -> str | None:
    """A template that is one draw, roll or variable and nothing else, with more options."""
    if _ROLL_OR_VARIABLE.fullmatch(template) and "|as:" not in template:
        return f"{template[:-2]}{options}}}}}"
    links = list(links_in(template))
    if len(links) != 1 or str(links[0]) != template or links[0].target == Target.NOTHING:
        return None
    return str(links[0]._replace(options="|".join(dict.fromkeys((links[0].options + options).split("|")))))


def variable_name(name: str) -> str:
    return re.sub(r"\W", "_", name.strip())[:100] or "_"


def _weighted(choice: str, weight: float) -> str:
    """A choice that ends like a weight gets one in any case, so that its own end stays text."""
    return choice if weight == 1 and "^" not in choice[-20:] else f"{choice}^{weight:.12f}".rstrip("0").rstrip(".")


def _key(name: str) -> str:
    """Links ignore case, but two lists may differ in nothing else."""
    return name.encode().hex()


def _blank_weights(one: NamedList) -> tuple[float, float]:
    """The weight of the entries that have text, and of those that have none."""
    if one.draft.dice and not re.fullmatch("1?d[0-9]+", one.draft.dice):
        return 1, 0  # only on one die is a range as likely as it is wide
    weights = [width(row.range) if row.range else row.weight for row in one.rows]
    filled = sum(weight for weight, row in zip(weights, one.rows, strict=True) if row.cells[0].strip())
    blank = sum(weight for weight, row in zip(weights, one.rows, strict=True) if not row.cells[0].strip())
    return filled, blank


def _may_be_blank(template: str) -> bool:
    without_links = replace_links(template, lambda link: "" if "|hide" in link.options else "x")
    try:
        return can_be_blank(parse_template(without_links))
    except Refusal:
        return False
