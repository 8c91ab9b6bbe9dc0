"""Tracery grammars: JSON in which #name# draws from the list of that name."""

import re
from collections.abc import Iterator

from rolls.core.text import shorten
from tables.formats.draft import Draft
from tables.formats.generators.grammar import Grammar, NamedList, split
from tables.formats.markup import without_tags
from tables.formats.source import Source, scrub

_SYMBOL = re.compile(r"[#\]]([\w -]{1,100})(?=[.#])")
_ACTION = re.compile(r"\[([\w -]{1,100}):")
_MARK = re.compile(r"\\.|[#\[\]]")
_MODIFIERS = {"a": "|a", "capitalize": "|cap"}
_ENDINGS = {"s": "s", "ed": "ed"}


def claims(source: Source) -> bool:
    if not isinstance(source.tree, dict):
        return False
    rules = [rule for rules in source.tree.values() for rule in (rules if isinstance(rules, list) else [rules])]
    if not all(isinstance(rule, str | int | float | None) for rule in rules):
        return False
    names = {str(name).casefold() for name in source.tree}
    return any(names.intersection(_SYMBOL.findall(str(rule).casefold())) for rule in rules if "#" in str(rule))


def read(source: Source) -> list[Draft]:
    lists = []
    for name, rules in source.tree.items():
        lists.append(NamedList(scrub(str(name))))
        for rule in rules if isinstance(rules, list) else [rules]:
            lists[-1].add("" if rule is None else without_tags(scrub(str(rule))))
    return _Tracery(lists).drafts()


def _sections(rule: str) -> Iterator[tuple[str, str]]:
    """Plain text, #tags# and [actions], each with its opening mark. A tag may hold actions, and they tags."""
    done = start = depth = 0
    in_tag = False
    for mark in _MARK.finditer(rule):
        was_outside = not depth and not in_tag
        depth = max(0, depth + {"[": 1, "]": -1}.get(mark[0], 0))
        if mark[0] == "#" and not depth:
            in_tag = not in_tag
        if was_outside:
            start = mark.start()
        elif not depth and not in_tag:
            yield "", rule[done:start]
            yield rule[start], rule[start + 1 : mark.start()]
            done = mark.end()
    yield "", rule[done:]


def _only_sets(rule: str) -> bool:
    return "[" in rule and all(mark == "[" or not inside.strip() for mark, inside in _sections(rule))


class _Tracery(Grammar):
    def __init__(self, lists: list[NamedList]) -> None:
        # A list that only sets variables gives no text. An entry needs some, so it gets a word that is never shown.
        self._silent = {one.name for one in lists if all(_only_sets(row.cells[0]) for row in one.rows)}
        for one in lists:
            if one.name in self._silent:
                one.rows = [row._replace(cells=(f"{row.cells[0]}set",)) for row in one.rows]
        super().__init__(lists)
        self._variables = {name for one in lists for row in one.rows for name in _ACTION.findall(row.cells[0])}

    def read(self, text: str) -> str:
        readers = {"": self._text, "#": self._tag, "[": self._action}
        return "".join(readers[mark](inside) for mark, inside in _sections(text))

    def _text(self, text: str) -> str:
        return self.plain(re.sub(r"\\(.)", r"\1", text))

    def _action(self, action: str) -> str:
        name, colon, rules = action.partition(":")
        if not colon and (tag := re.fullmatch(r"#([\w -]+)#", action)):
            return self.draw(tag[1], options="|hide")  # it is drawn for the variables that it sets
        if not colon or rules == "POP":
            return self.unsupported(f"[{action}]")
        return self.remember(name, [self.part(rule) for rule in split(rules, ",")], hide=True)

    def _tag(self, tag: str) -> str:
        sections = list(_sections(tag))
        actions = "".join(self._action(inside) for mark, inside in sections if mark == "[")
        name, *modifiers = "".join(inside for mark, inside in sections if not mark).split(".")
        options = "".join(dict.fromkeys(_MODIFIERS.get(modifier, "") for modifier in modifiers))
        ending = "".join(_ENDINGS.get(modifier, "") for modifier in modifiers)
        for modifier in modifiers:
            if modifier in _ENDINGS:
                self.note(f"Rollbook cannot inflect, so “.{modifier}” only adds “{shorten(ending)}” to the word.")
            elif modifier not in _MODIFIERS:
                self.note(f"Rollbook has nothing like “.{modifier[:50]}”, so it was left out.")
        if name in self._variables:
            if self.has(name):
                self.note(f"“{name}” is both a list and a variable. It was read as the variable.")
            return actions + self.variable(name, options) + ending
        if name and not self.has(name):
            return self.unsupported(f"#{tag}#")
        if not name:
            return actions
        return actions + self.draw(name, options="|hide" if name in self._silent else options) + ending
