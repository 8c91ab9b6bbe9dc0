"""Plain text: Rollbook's own text form, or whatever was pasted from a book."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from string import ascii_lowercase

from rolls.core.errors import Refusal
from tables.engine.table import Row, Table
from tables.engine.textform import format_text, parse_text
from tables.formats import headers
from tables.formats.columns import WEIGHT_LAST, cells_in, one_column
from tables.formats.dice import DICE, find_die, fits, lowest_total, names_a_die, totals_of
from tables.formats.draft import Draft
from tables.formats.grid import read_grid
from tables.formats.numbered import read_numbered
from tables.formats.ranges import are_gapless, follows, split_range, start
from tables.formats.remarks import note_unmarked_list
from tables.formats.source import LIGATURES, Source, one_line
from tables.formats.wrapping import unwrap

_BULLET = re.compile(r"(?:[-*+–—] |[•◦▪▫●○■□‣⁃·∙➢➤►✦◆\uf0a7\uf0b7] ?)")
_LETTER = re.compile(r"\(?([a-zA-Z])[.)] ")
_HEADING = re.compile(r"#{1,6} +")
_RULE = re.compile(r"[-=_*~─ ]{3,}")
_OWN_HEADING = re.compile(r"^# (.*\[id: \S{1,200}\])\n", re.MULTILINE)
_DIE_AS_A_LABEL = re.compile(rf"^(?:[Rr]oll )?1?[dDwW][0-9%]|[(\[](?:[Rr]oll )?{DICE.pattern}[)\]]:?$")
_REMARK = " ### "  # Foundry's Roll Table Importer puts descriptions after this


def claims(source: Source) -> bool:
    return source.suffix in ("", ".txt", ".text", ".table", ".tbl")


def read(source: Source) -> list[Draft]:
    return read_text(source.text)


def read_text(text: str) -> list[Draft]:
    drafts = read_own_form(text) or read_lines(text.split("\n"))
    for draft in drafts:
        note_unmarked_list(draft)
    return drafts


def read_own_form(text: str) -> list[Draft]:
    """Tables as the text export writes them. A bare list is left to `read_lines`, which looks for titles in it."""
    before, *parts = _OWN_HEADING.split(text)
    with suppress(Refusal):
        if parts and not before.strip():
            drafts = [Draft.of(parse_text(body)) for body in parts[1::2]]
            for draft, heading in zip(drafts, parts[::2], strict=True):
                draft.heading = heading
            return drafts
        table = parse_text(text)
        written = format_text(table)
        if written.split() == text.split() and _is_own_form(table, has_same_spacing=written == text.strip()):
            return [replace(Draft.of(table), has_own_links=False)]  # a GM may have typed it just so
    return []


def _is_own_form(table: Table, *, has_same_spacing: bool) -> bool:
    """A paste may happen to be valid text form, with a wrapped line or half a range taken for a row."""
    ranges = [row.range for row in table.rows if row.range]
    if ranges != sorted(ranges, key=start):
        return False
    if table.columns or "\\" in format_text(table):
        return True
    if not table.dice or has_same_spacing:
        return bool(table.dice)
    punctuated = all(row.cells[0][0] in "-–—.…:=" for row in table.rows)
    return are_gapless(ranges) and fits(table.dice, ranges) and not punctuated


def read_lines(written: Sequence[str]) -> list[Draft]:
    spaced = ["" if _RULE.fullmatch(line.strip()) else line.translate(LIGATURES) for line in written]
    lines = list(map(one_line, spaced))
    drafts: list[Draft] = []
    for section in _sections(lines):
        if cells := cells_in(spaced[section]):
            drafts += read_grid(cells)
        else:
            drafts += _read_section(list(map(one_line, one_column(spaced[section]))))
    return drafts


def _sections(lines: list[str]) -> list[slice]:
    """Cuts the text before each heading that comes after some rows."""
    filled = [index for index, line in enumerate(lines) if line]
    cuts = [0]
    rows = 0  # since the last cut
    is_numbered = False
    for position, index in enumerate(filled):
        after_blank = index == 0 or not lines[index - 1]
        before = split_range(lines[filled[position - 1]]) if position else None
        is_numbered = is_numbered or bool(before)
        following = [lines[later] for later in filled[position + 1 : position + 4]]
        is_heading = _is_heading(lines[index], after_blank, following) or (
            after_blank and not is_numbered and _stands_over_a_list(lines[index : index + 5])
        )
        if (before and not before.text) or not is_heading or _is_a_page_break(lines, index, following):
            rows += 1
        elif rows > 1 or (rows and before):
            title_above = not after_blank and index > 1 and not lines[index - 2] and not split_range(lines[index - 1])
            cuts.append(index - 1 if title_above else index)
            rows, is_numbered = 0, False
    return [slice(first, last) for first, last in pairwise([*cuts, len(lines)])]


def _is_a_page_break(lines: list[str], index: int, following: list[str]) -> bool:
    """Whether the rows below this line take up where those above it end."""
    above = [number for number in map(split_range, lines[max(0, index - 12) : index]) if number and number.text]
    below = next(filter(None, map(split_range, following)), None)
    return bool(above and below and follows(above[-1].range, below.range) and not _HEADING.match(lines[index]))


def _is_heading(line: str, after_blank: bool, following: list[str]) -> bool:
    if _HEADING.match(line):
        return True
    if not following or len(line) > 120 or split_range(line) or _BULLET.match(line):
        return False
    if die := find_die(line):
        number = next(filter(None, map(split_range, following[:2])), None)
        if number and start(number.range) == lowest_total(die) and (after_blank or DICE.match(line)):
            return True
    if after_blank and len(following) > 1 and all(map(WEIGHT_LAST.fullmatch, following[:2])):
        return not WEIGHT_LAST.fullmatch(line)
    return after_blank and bool(line.endswith(":") or _DIE_AS_A_LABEL.search(line) or _BULLET.match(following[0]))


def _stands_over_a_list(lines: list[str]) -> bool:
    """Whether the first line is set off from bare entries, by capitals or by a blank line."""
    title, *below = lines
    is_apart = below[:1] == [""]
    entries = below[1:4] if is_apart else below[:3]
    if len(entries) < 3 or len(title) > 60 or not all(entries) or any(map(split_range, [title, *entries])):
        return False
    in_capitals = title.isupper() and len(title) > 3 and not any(map(str.isupper, entries))  # not "NPC"
    return (is_apart or in_capitals) and title[-1] not in ".!?"


def _read_section(section: list[str]) -> list[Draft]:
    filled = list(filter(None, section))
    if not filled:
        return []
    lines = [_without_markers(line) for line in section]
    die_is_named = any(find_die(line) and _is_label(line) for line in filled[:3])
    drafts = read_numbered(lines, die_is_named=die_is_named) or [_read_list(section)]
    for draft in drafts:
        draft.rows = [row._replace(cells=(row.cells[0].replace(_REMARK, ": "),)) for row in draft.rows]
    return drafts


def _is_label(line: str) -> bool:
    """Whether a line with dice in it names a table's die, unlike "2d6 wolves"."""
    return bool(_DIE_AS_A_LABEL.search(line[:200])) or names_a_die(line) or not DICE.match(line)


def _without_markers(line: str) -> str:
    if heading := _HEADING.match(line):
        return one_line(line[heading.end() :].replace("\\n", " "))
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line


def _read_list(section: list[str]) -> Draft:
    """Bare or bulleted lines."""
    section = _letters_as_bullets(section)
    lines = list(filter(None, section))
    draft = Draft()
    if len(lines) > 1 and _has_title(section, lines):
        draft.heading = _without_markers(lines.pop(0))
        draft.notes.append("The first line was taken as the title.")
        if len(lines) > 1 and _HEADING.match(lines[0]):
            draft.details["description"] = _without_markers(lines.pop(0))
    entries = _bulleted(lines, draft) if _BULLET.match(lines[0]) else lines
    _refuse_prose(entries)
    draft.rows = [_weighted(entry) for entry in entries]
    number_for_die(draft, find_die(draft.heading))
    return draft


def read_entries(entries: list[str]) -> Draft:
    """A list whose entries are known, though each may start with its range or end with its weight."""
    numbers = [number for number in map(split_range, entries) if number and number.is_set_off and number.text]
    if len(numbers) == len(entries) > 1 and are_gapless([number.range for number in numbers]):
        return Draft(rows=[Row((number.text,), range=number.range) for number in numbers])
    return Draft(rows=[_weighted(entry) for entry in entries])


def _letters_as_bullets(lines: list[str]) -> list[str]:
    letters = "".join(found[1].lower() for found in map(_LETTER.match, lines) if found)
    if len(letters) < 3 or not ascii_lowercase.startswith(letters):
        return lines
    return [_LETTER.sub("- ", line, count=1) if _LETTER.match(line) else line for line in lines]


def _has_title(section: list[str], lines: list[str]) -> bool:
    """`lines` are those of the section that are not blank."""
    first = lines[0]
    if _BULLET.match(first):
        return False
    if (die := find_die(first)) and ((totals_of(die, len(lines) - 1) and _is_label(first)) or DICE.fullmatch(first)):
        return True
    if _HEADING.match(first) or first.endswith(":") or headers.names_results(first) or _BULLET.match(lines[1]):
        return True
    if _DIE_AS_A_LABEL.search(first) and (names_a_die(first) or not DICE.match(first)):
        return True
    top = section[section.index(first) :][:5]
    is_set_apart = len(top) > 3 and not top[1] and all(top[2:4])
    return is_set_apart or _stands_over_a_list(top)


def _bulleted(lines: list[str], draft: Draft) -> list[str]:
    entries: list[list[str]] = []
    for line in lines:
        if _BULLET.match(line):
            entries.append([])
        entries[-1].append(_without_markers(line))
    return unwrap(entries, draft)


def _refuse_prose(lines: list[str]) -> None:
    broken = sum(len(line) > 55 and line[-1] not in ".!?" and after[:1].islower() for line, after in pairwise(lines))
    if broken >= 2 and broken * 3 > len(lines) and any(". " in line for line in lines):
        raise Refusal("This looks like running text, not a table.", "Put each entry on one line, or number them.")


def _weighted(entry: str) -> Row:
    if (found := headers.CARET_WEIGHT.search(entry[-25:])) and (weight := headers.parse_weight(found[1])):
        return Row((entry.removesuffix(found[0]),), weight)
    return Row((entry,))


def number_for_die(draft: Draft, die: str | None) -> None:
    """Gives a list its die, if it has one entry for each total."""
    totals = totals_of(die, len(draft.rows)) if die else []
    if totals and all(row.weight == 1 for row in draft.rows):
        draft.dice = die
        draft.rows = [row._replace(range=(total, total)) for total, row in zip(totals, draft.rows, strict=True)]
    elif die:
        draft.notes.append(f"The {len(draft.rows):,} entries are not numbered for {die}, so each is equally likely.")
