"""Inspiration Pad Pro: tables that start with "Table: name", and in which [@name] draws from a table."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from rolls.core.text import shorten
from tables.engine.table import Range, Row
from tables.formats import plain
from tables.formats.dialects import with_flat_dice
from tables.formats.dice import bounds, can_roll
from tables.formats.draft import Draft
from tables.formats.entries import roll
from tables.formats.generators.grammar import Grammar, NamedList, pieces, split, whole, with_options
from tables.formats.headers import parse_weight
from tables.formats.limits import require_little_text
from tables.formats.markup import without_tags
from tables.formats.naming import slug
from tables.formats.ranges import end, in_order, parse_range, split_range, start, width
from tables.formats.source import Source, one_line

_COMMAND = re.compile(
    r"(table|endtable|type|roll|default|set|define|shuffle|prompt|use|header|footer|title|maxreps|formatting) ?: ?(.*)",
    re.IGNORECASE,
)
_TABLE = re.compile(r"^[ \t]*+table ?:", re.IGNORECASE | re.MULTILINE)
_SIGN = re.compile(r"^[ \t]*+(?:[0-9]++:\S|type: *lookup|endtable|roll: *[0-9]*d[0-9])", re.IGNORECASE | re.MULTILINE)
_PROMPT = re.compile(r"prompt ?: ?([^{}]*)\{[^{}]*\}(.*)", re.IGNORECASE)
_PREFIX = re.compile(r"([0-9.]{1,9}(?: ?- ?[0-9]{1,9})?) ?: ?(.*)")
_CALL = re.compile(r"([@!]) ?(?:(\w+) ?(==?) ?)?(?:([1-9][0-9]{0,2}) |\{([^{}]+)\} ?)?([^\[\]{}]+)")
_ASSIGNMENT = re.compile(r"\$?(\w+) ?(==?) ?(.*)")
_KEYWORD = re.compile(r"\[(when|when not|do|else|end)\]", re.IGNORECASE)
# A condition is rewritten as one pair of brackets, so that it nests as everything else does.
_AS_ONE_BRACKET = {"when": "[\x0e", "when not": "[\x0f", "do": "\x10", "else": "\x10", "end": "]"}
_VARIABLE = re.compile(r"(?<!\w)(?!d[0-9])\$?[^\W\d]\w*+(?!\()")
_COMPARISON = re.compile(r"(.+?) ?(<>|<=|>=|[=<>]) ?(.+)")
_ESCAPES = {"n": " ", "t": " ", "_": " ", "z": ""}


def claims(source: Source) -> bool:
    if source.suffix in (".ipt", ".rdm"):
        return True
    if not plain.claims(source) or not _TABLE.search(source.text):
        return False
    # A book may print "Table: Weather" too, over rows that start with ranges.
    lines = _lines(source.text)
    is_bare = not any(split_range(line) or "|" in line for line in lines)
    starts_as_one = _COMMAND.fullmatch(lines[0]) and (is_bare or _SIGN.search(source.text))
    return bool(starts_as_one or re.search(r"\[(?:[@|]|![^\[])", source.text))


def _lines(text: str) -> list[str]:
    """The lines that are not comments. One that ends in & is joined to the next."""
    lines = map(one_line, text.split("\n"))
    kept = "\n".join(line for line in lines if line and not line.startswith((";", "#", "//")))
    return kept.replace("&\n", "").split("\n")


def read(source: Source) -> list[Draft]:
    sections: list[tuple[str, list[str]]] = [("", [])]
    all_lines = _lines(source.text)
    for line in all_lines:
        command = _COMMAND.fullmatch(line)
        if command and command[1].lower() == "table":
            sections.append((command[2].strip(), []))
        elif line.lower().rstrip(": ") == "endtable":
            sections.append(("", []))
        else:
            sections[-1][1].append(line)
    outside = [line for name, lines in sections if not name for line in lines]
    tables: dict[str, NamedList] = {}
    for name, lines in sections:
        if name.casefold() in tables:
            source.notes.append(f"Left out the earlier “{shorten(name)}”: two tables have that name.")
        if name:
            # What is set before the first table is set when that one, the generator's main table, is drawn.
            tables[name.casefold()] = _table(name, lines if tables else [*_settings(outside, source), *lines])
    prompts = [found.groups() for found in map(_PROMPT.fullmatch, all_lines) if found]
    return _InspirationPad(list(tables.values()), prompts).drafts()


def _settings(lines: list[str], source: Source) -> Iterator[str]:
    for line in lines:
        command = _COMMAND.fullmatch(line)
        kind = command[1].lower() if command else ""
        if kind in ("set", "define"):
            yield line
        elif kind == "use":
            source.notes.append(f"It draws on another file, “{shorten(line)}”. Import the two together.")
        elif kind not in ("maxreps", "formatting", "prompt"):
            source.notes.append(f"Passed over “{shorten(line)}”: it is in no table.")


def _table(name: str, lines: list[str]) -> NamedList:
    table = NamedList(name)
    commands = [(found[1].lower(), found[2]) for found in map(_COMMAND.fullmatch, lines) if found]
    settings = dict(commands)
    kind = settings.get("type", "lookup" if "roll" in settings else "").lower()
    # "Set: name=value" becomes a hidden assignment, {name==[|value]}, which every row starts with.
    assignments = "".join(
        f"{{{value.replace('=', '==[|', 1)}]}}" for command, value in commands if command in ("set", "define")
    )
    require_little_text(len(assignments) * len(lines))
    for command, value in commands:
        if command == "define":
            table.draft.notes.append(f"“Define: {shorten(value)}” is worked out once in a draw, not at each use.")
        elif command not in ("type", "roll", "set", "default", "prompt") or (command == "default" and kind != "lookup"):
            table.draft.notes.append(f"Rollbook has nothing quite like “{command.title()}: {shorten(value)}”.")
    if kind == "dictionary":
        table.draft.notes.append("It is looked up by a key in Inspiration Pad. Here its entries are equally likely.")
    for line in filterfalse(_COMMAND.fullmatch, lines):
        prefixed = _PREFIX.fullmatch(line) if kind != "dictionary" else None
        text = without_tags(prefixed[2] if prefixed else line)
        text = assignments + ("" if text == "\\z" else text)
        span = parse_range(prefixed[1]) if prefixed else None
        if kind != "lookup":
            table.add(text, _weight(prefixed[1], span) if prefixed else 1)
        elif span:
            table.rows.append(Row((text,), range=span))
        else:
            table.draft.leave_out(line, "it has no range")
    if kind == "lookup":
        _give_die(table, settings.get("roll", ""), settings.get("default"), assignments)
    return table


def _weight(prefix: str, span: Range | None) -> float:
    """In a weighted table, a range counts for as many as it is wide."""
    if span and "-" in prefix:
        return width(span)
    return parse_weight(prefix) or 0


def _give_die(table: NamedList, written: str, default: str | None, assignments: str) -> None:
    dice = with_flat_dice(written.strip("{} "))
    low, high = bounds(dice)
    if low is None or high is None:
        if written:
            table.draft.notes.append(f"Rollbook cannot roll “{shorten(written)}”.")
        return
    table.draft.dice = dice
    if default is None:
        return
    require_little_text(len(default) * len(table.rows))
    # The default is the result of every total that no row has. The last range stands for the end of the die.
    for span in [*(row.range for row in in_order(table.rows) if row.range), (high + 1, high + 1)]:
        if low < start(span) and low <= high:
            table.rows.append(Row((assignments + default,), range=(low, min(high, start(span) - 1))))
        low = max(low, end(span) + 1)
    table.rows = in_order(table.rows)


class _InspirationPad(Grammar):
    def __init__(self, tables: list[NamedList], prompts: list[tuple[str, ...]]) -> None:
        super().__init__(tables)
        self._inputs: dict[str, tuple[str, str]] = {}  # for each way to name a prompt, its input and its default
        for number, (question, default) in enumerate(prompts, 1):
            name = slug(question) or f"prompt{number}"
            self._inputs[name] = self._inputs[f"prompt{number}"] = name, re.sub("[{|}]", "", default.strip())

    def read(self, text: str) -> str:
        text = _KEYWORD.sub(lambda found: _AS_ONE_BRACKET[found[1].lower()], text)
        readers = {"": self._text, "{": self._expression, "[": self._call}
        return "".join(readers[bracket](inside) for bracket, inside in pieces(text))

    def _text(self, text: str) -> str:
        parts = re.split(r"\\(.)", text)  # Every second part is the sign after a backslash.
        return "".join(self._escape(part) if at % 2 else self.plain(part) for at, part in enumerate(parts))

    def _escape(self, sign: str) -> str:
        return self.article("a") if sign == "a" else self.plain(_ESCAPES.get(sign, sign))

    def plain(self, text: str) -> str:
        return super().plain(text.replace("\x0e", "when ").replace("\x0f", "when not ").replace("\x10", "; "))

    def _condition(self, written: str, negated: bool) -> str:
        test, *branches = split(written[1:], "\x10")
        compared = _COMPARISON.fullmatch(test.strip())
        if not compared or len(branches) not in (1, 2):
            return self.unsupported(whole("[", written))
        yes, no, *_ = [*map(self.part, branches), ""]
        if negated:
            yes, no = no, yes
        return self.condition(self.part(compared[1]), compared[2], self.part(compared[3]), yes, no)

    def _expression(self, inside: str) -> str:
        written = inside.strip().removeprefix("!").strip()
        if assigned := _ASSIGNMENT.fullmatch(written):
            value = self.part(assigned[3] if assigned[3].startswith("[") else whole("{", assigned[3]))
            return self.remember(assigned[1], [value], hide=assigned[2] == "==")
        if quoted := re.fullmatch(r"(['\"])(.*)\1|([0-9]+)", written):
            return self.part(quoted[2] or quoted[3] or "")
        if re.search(r"\$[0-9]", written):  # what another table passes with "with"
            return self.unsupported(whole("{", inside))
        if rolled := roll(with_flat_dice(written.replace("{", "(").replace("}", ")"))):
            return rolled
        if re.fullmatch(r"\$?\w+", written):
            name = written.removeprefix("$").lower()
            name, default = self._inputs.get(name, (name, ""))
            return self.variable(name, f"|default:{default}" if default else "")
        # Arithmetic on variables is a roll too, if it would be one with a number in place of each.
        formula = re.sub(r"\{\$?(\w+)\}", r"\1", written).replace("{", "(").replace("}", ")")
        if _VARIABLE.search(formula) and can_roll(_VARIABLE.sub("1d6", formula)):
            return f"{{{{roll:{_VARIABLE.sub(lambda name: self._expression(name[0]), formula)}}}}}"
        return self.unsupported(whole("{", inside))

    def _call(self, inside: str) -> str:
        if inside.startswith(("\x0e", "\x0f")):
            return self._condition(inside, negated=inside[0] == "\x0f")
        call, *filters = (part.strip() for part in split(inside, ">>"))
        if inside.startswith("|"):
            value = self.pick([(self.part(choice), 1) for choice in split(call[1:], "|")])
        elif (found := _CALL.fullmatch(call)) and " with " not in call:
            value = self._draw(found) or self.unsupported(whole("[", inside))
        elif self.has(call):
            value = self.draw(call)
        elif not call or (filters and call[0] not in "@!#"):  # brackets around plain text
            value = self.part(call or " ")
        else:
            return self.unsupported(whole("[", inside))
        for name in (name.lower().partition(" ")[0] for name in filters):
            if name == "proper":
                value = with_options(value, "|cap") or value
            if name not in ("implode", "bold", "italic", "underline"):
                self.note(f"Rollbook has nothing quite like the filter “{shorten(name)}”.")
        return value

    def _draw(self, call: re.Match[str]) -> str | None:
        sign, variable, equals, number, dice, name = call.groups()
        times = with_flat_dice(dice.removeprefix("!")) if dice else number or "1"
        if _VARIABLE.search(times):
            times = self._expression(times)
        if not (times.startswith("{{") or can_roll(times) or times.isdecimal()):
            return None
        if times != "1":
            self.note("Several draws from a table are joined as in a sentence: a, b and c.")
        elif sign == "!":
            self.note("A deck pick such as [!name] is an ordinary draw here, so two of them may give the same entry.")
        value = self.draw(name.strip(), times, "|unique" if sign == "!" and times != "1" else "")
        return self.remember(variable, [value], hide=equals == "==") if variable else value
