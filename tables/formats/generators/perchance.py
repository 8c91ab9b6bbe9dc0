"""Perchance: lists whose entries are indented under their names, and in which [name] draws from a list."""

import re

from rolls.core.text import shorten
from tables.formats import plain
from tables.formats.dice import die_between, find_die
from tables.formats.draft import Draft
from tables.formats.entries import Link, roll
from tables.formats.generators.grammar import Grammar, NamedList, pieces, split, whole, with_options
from tables.formats.markup import without_tags
from tables.formats.ranges import split_range
from tables.formats.source import Source

_NAME = r"[^\W\d][\w$]{0,99}|\$\w{1,99}"
_COMMENT = re.compile(r"(?:^|(?<=\s))//.*")
_PROPERTY = re.compile(rf"({_NAME}) *=(?!=) *(.*)")
_FUNCTION = re.compile(rf"(?:async )?(?:{_NAME}) ?\([^()]*\) ?=>.*")
_ODDS = re.compile(r"(?<!\\)\^ ?(?:([0-9]{0,9}\.?[0-9]{1,9})(?:/([1-9][0-9]{0,8}))?|(\[.*\])) *$")
_SIGN = re.compile(r"\^ ?[0-9.]+$|\{[^{}|\n]*\|[^{}\n]*\}|\{[0-9]+-[0-9]+\}|^output$", re.MULTILINE | re.IGNORECASE)
_ASSIGNED = re.compile(rf"[\[,] ?({_NAME}) ?=(?!=)")
_CALL = re.compile(r"\.(selectMany|selectUnique)\( ?([0-9]{1,3})(?: ?, ?([0-9]{1,3}))? ?\)")
_JOINED = re.compile(r"\.joinItems\([^()]*\)")
_QUOTED = re.compile(r"\"([^\"]*)\"|'([^']*)'")
_OPERAND = r"([\w.]++|\"[^\"]*+\")"
_TERNARY = re.compile(rf"{_OPERAND} ?(===?|!==?|[<>]=?) ?{_OPERAND} ?\? ?{_OPERAND} ?: ?{_OPERAND}")
_PLAIN_METHODS = ("selectOne", "evaluateItem")
_CASES = ("sentenceCase", "titleCase")
_OTHER_METHODS = ("upperCase", "lowerCase", "pluralForm", "singularForm", "pastTense", "presentTense", "consumableList")
_ESCAPES = {"s": " ", "t": " ", "n": " "}


def claims(source: Source) -> bool:
    if source.suffix == ".perchance":
        return True
    if not plain.claims(source):
        return False
    lines = _lines(source.text)
    names = [text for indent, text in lines if not indent]
    entries = [text for indent, text in lines if indent]
    if not entries or lines[0][0] or sum(map(_is_a_name, names)) * 10 < len(names) * 9:
        return False
    if any(find_die(name) for name in names) or all(split_range(text) or text[0] in "-*•" for text in entries):
        return False
    body = "\n".join(text for _, text in lines)
    return bool(1 < len(names) <= len(entries) or _SIGN.search(body))


def _is_a_name(line: str) -> bool:
    return bool(re.fullmatch(_NAME, line) or _PROPERTY.fullmatch(line) or _FUNCTION.fullmatch(line))


def _lines(text: str) -> list[tuple[int, str]]:
    lines = [_COMMENT.sub("", line).replace("\t", "  ").replace("\xa0", " ").rstrip() for line in text.split("\n")]
    return [(len(line) - len(line.lstrip()), line.lstrip()) for line in lines if line]


def read(source: Source) -> list[Draft]:
    lists: dict[str, NamedList] = {}
    path: list[tuple[int, str]] = []  # the indent and the name of each list that the line is in
    lines = _lines(source.text)
    for (indent, text), (next_indent, _) in zip(lines, [*lines[1:], (0, "")], strict=True):
        while path and path[-1][0] >= indent:
            path.pop()
        parent = path[-1][1] if path else None
        name = "" if parent == "" else _add(text, parent, lists, source.notes, has_entries=next_indent > indent)
        path.append((indent, name))
    mentioned = set(re.findall(r"[\w$]+", " ".join(row.cells[0] for one in lists.values() for row in one.rows)))
    for indent, text in lines:
        if indent or not (own := _PROPERTY.fullmatch(text)):
            continue
        is_fixed = not re.search(r"[\[{]", own[2])  # such as the title and colours of the generator's page
        if is_fixed and own[1] in lists and own[1] not in mentioned:
            del lists[own[1]]
            source.notes.append(f"Passed over “{shorten(text)}”: it is one fixed value, which no list uses.")
    return _Perchance([one for one in lists.values() if one.rows]).drafts()


def _add(text: str, parent: str | None, lists: dict[str, NamedList], notes: list[str], *, has_entries: bool) -> str:
    """Adds a line to the lists, and gives the name of the list that it opens; "" if its lines are not entries."""
    if _FUNCTION.fullmatch(text) or (text.startswith("$") and not text.startswith("$output") and _is_a_name(text)):
        notes.append(f"Passed over “{shorten(text)}”: it is code or a setting, and not a list.")
        return ""
    if parent is None and not has_entries and not _PROPERTY.fullmatch(text):
        notes.append(f"Passed over “{shorten(text)}”: it is in no list, and has no entries.")
    entry, weight = _weighed(text, notes)
    own = _PROPERTY.fullmatch(text)
    name = ".".join(filter(None, [parent, own[1] if own else entry]))[-300:]
    if own or has_entries or parent is None:
        if name in lists:
            notes.append(f"Two lists are called “{shorten(name)}”, and were joined.")
        lists.setdefault(name, NamedList(name))
    if own:
        lists[name].add(own[2])
    elif parent:
        lists.setdefault(parent, NamedList(parent)).add(entry, weight)
        if has_entries:
            lists[parent].draft.notes.append("Its entries have lists of their own, each of which is now a table.")
    return name


def _weighed(text: str, notes: list[str]) -> tuple[str, float]:
    if not (odds := _ODDS.search(text, max(0, len(text) - 300))):
        return text, 1
    if odds[3]:
        notes.append(f"Rollbook cannot work out the odds of “{shorten(text)}”, so it has the weight 1.")
    weight = float(odds[1] or 1) / int(odds[2] or 1)
    return text[: odds.start()].rstrip(), int(weight) if weight.is_integer() else weight


def _times(call: re.Match[str]) -> str:
    """How many draws a call such as .selectMany(3) or .selectMany(2, 4) makes."""
    _, fewest, most = call.groups()
    return die_between(int(fewest), int(most)) if most else fewest


class _Perchance(Grammar):
    def __init__(self, lists: list[NamedList]) -> None:
        super().__init__(lists)
        self._variables = {name for one in lists for row in one.rows for name in _ASSIGNED.findall(row.cells[0])}
        # [animal] gives the name of one of its lists, and [animal.selectOne] an entry of one.
        inner = {one.name: [(f"{one.name}.{row.cells[0]}", row.weight) for row in one.rows] for one in lists}
        self._inner_lists = {name: paths for name, paths in inner.items() if all(self.has(path) for path, _ in paths)}

    def read(self, text: str) -> str:
        readers = {"": self._text, "{": self._shorthand, "[": self._statements}
        return "".join(readers[bracket](inside) for bracket, inside in pieces(without_tags(text)))

    def _text(self, text: str) -> str:
        return self.plain(re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text))

    def _shorthand(self, inside: str) -> str:
        if len(choices := split(inside, "|")) > 1:
            notes: list[str] = []
            weighed = [_weighed(choice, notes) for choice in choices]
            for note in notes:
                self.note(note)
            return self.pick([(self.part(choice), weight) for choice, weight in weighed])
        if ends := re.fullmatch("(-?[0-9]{1,9})-(-?[0-9]{1,9})", inside):
            return roll(die_between(int(ends[1]), int(ends[2]))) or self.unsupported(f"{{{inside}}}")
        if re.fullmatch("[a-z]-[a-z]|[A-Z]-[A-Z]", inside) and inside[0] < inside[2]:
            return self.pick([(chr(letter), 1) for letter in range(ord(inside[0]), ord(inside[2]) + 1)])
        if inside in ("a", "A"):
            return self.article(inside)
        if inside.startswith("import:") and not inside.endswith("-plugin"):
            return str(Link(inside.removeprefix("import:"), [inside.removeprefix("import:")]))
        return self.unsupported("(s)" if inside == "s" else f"{{{inside}}}")

    def _statements(self, inside: str) -> str:
        """Of the statements in square brackets, only the last is shown."""
        commas_hidden = re.sub(r"\([^()]*\)|\"[^\"]*\"", lambda found: found[0].replace(",", "\0"), inside)
        *hidden, shown = (part.replace("\0", ",").strip() for part in split(commas_hidden, ","))
        read = [*(self._statement(part, hide=True) for part in hidden), self._statement(shown, hide=False)]
        return self.unsupported(whole("[", inside)) if None in read else "".join(filter(None, read))

    def _statement(self, statement: str, *, hide: bool) -> str | None:
        if not (assigned := _PROPERTY.fullmatch(statement)):
            return None if hide else self._value(statement)
        value = self._value(assigned[2])
        if self.has(assigned[2]) or "consumableList" in assigned[2]:  # another name for the list, not a result
            return None
        return None if value is None else self.remember(assigned[1], [value], hide=hide)

    def _value(self, written: str) -> str | None:
        if quoted := _QUOTED.fullmatch(written):
            return self.part(quoted[1] or quoted[2] or "")
        if test := _TERNARY.fullmatch(written):
            left, right, yes, no = (self._value(part) for part in test.group(1, 3, 4, 5))
            if left is None or right is None or yes is None or no is None:
                return None
            return self.condition(left, re.sub("^=+", "=", test[2]).replace("!==", "!="), right, yes, no)
        if written.isdecimal() or re.fullmatch(r"\{[^{}]*\}", written):
            return self.part(written)
        if dice := re.fullmatch(r"dice\( ?[\"']([^\"']+)[\"'] ?\)", written):
            return roll(dice[1])
        return self._selection(written)

    def _selection(self, written: str) -> str | None:
        """A list or a variable, with the methods that are called on it."""
        many = _CALL.search(written)
        steps = _JOINED.sub("", _CALL.sub("", written)).split(".")
        name = ".".join(step for step in steps if step not in (*_PLAIN_METHODS, *_CASES, *_OTHER_METHODS))
        if name in self._variables and not many:
            value = self.variable(name)
        elif "selectOne" in steps and not many and (inner := self._inner_lists.get(name)):
            value = self.pick([(self.draw(one), weight) for one, weight in inner])
        elif self.has(name):
            times = _times(many) if many else "1"
            options = "|unique" if many and many[1] == "selectUnique" else ""
            value = self.draw(f"{name}.$output" if self.has(f"{name}.$output") else name, times, options)
        else:
            return None
        if many:
            self.note("Several draws from a list are joined as in a sentence: a, b and c.")
        for step in steps:
            if step in _OTHER_METHODS or step == "titleCase":
                self.note(f"Rollbook has nothing like “.{step}”, so the text is not changed in that way.")
        return (with_options(value, "|cap") or value) if set(steps) & set(_CASES) else value
