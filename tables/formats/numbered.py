"""Lines that start with ranges, as they come out of a PDF or a web page: wrapped, or with the range on its own line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rolls.core.text import shorten
from tables.engine.table import Range, Row
from tables.formats.dice import find_die, fits, names_a_die
from tables.formats.draft import Draft
from tables.formats.nesting import has_sub_tables, with_sub_tables
from tables.formats.ranges import (
    Numbered,
    any_is_wide,
    are_gapless,
    end,
    follows,
    mostly_consecutive,
    split_range,
    start,
)
from tables.formats.remarks import COPY_EACH_COLUMN, note_rows_within_rows
from tables.formats.wrapping import awaits_a_number, unwrap, without_page_breaks

_LOOKAHEAD = 3  # numbered lines
_NEXT_ENTRY = re.compile(r"(?<=[^-–\s0-9]) (?=\(?[0-9]{1,3}(?:[-–][0-9]{1,3})?(?:[.):] \D| [A-Z]))")
_NUMBER_THEN_DASH = re.compile(r"([0-9]{1,4}) [-–—] (.*)")


@dataclass
class _Entry:
    range: Range
    lines: list[str] = field(default_factory=list)  # its own text, then every line up to the next entry


def read_numbered(lines: Sequence[str], *, die_is_named: bool = False) -> list[Draft]:
    """A table for each run of ranges; none if the numbers are merely how some entries begin. Blank lines count."""
    written, lines = lines, _one_a_line(_titles_apart(lines))
    numbered = _numbered(lines)
    if not _are_ranges(list(numbered.values()), sum(map(bool, lines)), die_is_named):
        return []
    above, runs = _runs(lines, numbered)
    if has_sub_tables([entry.range for run in runs for entry in run]):
        runs = [[entry for run in runs for entry in run]]
    drafts = []
    for run in runs:
        draft = _under(above)
        page_heads = set(filter(None, above))
        above = _cut_off_tail(run, more_follows=run is not runs[-1])
        texts = unwrap([without_page_breaks(entry.lines, page_heads, draft) for entry in run], draft)
        draft.rows = [Row((text,), range=entry.range) for text, entry in zip(texts, run, strict=True)]
        note_rows_within_rows(draft)
        drafts += with_sub_tables(draft)
    for line in filter(None, above):
        drafts[-1].leave_out(line, "it stands after the last row")
    _note_parted_lines(drafts[0], written, lines)
    return drafts


def _note_parted_lines(draft: Draft, written: Sequence[str], lines: Sequence[str]) -> None:
    """Where rows shared lines, the wrapped end of one may have been given to its neighbour."""
    whole = set(lines)
    shared = [line for line in written if line not in whole and split_range(line)]
    if shared:
        draft.notes.append(
            f"Lines such as “{shorten(shared[0])}” were parted into several rows: check any that wrapped."
            f" {COPY_EACH_COLUMN}"
        )


def _titles_apart(lines: Sequence[str]) -> Sequence[str]:
    """A whole table may stand on one line, after its title: "Weather (d6): 1-3 Rain; 4-6 Sun"."""
    if sum(map(bool, lines)) != 1:
        return lines
    title, _, rest = "".join(lines).partition(": ")
    return [title, rest] if not split_range(title) and len(_one_a_line([rest])) > 1 else lines


def _one_a_line(lines: Sequence[str]) -> Sequence[str]:
    """Parts entries that share lines, as two columns of a page do, if their ranges then make one unbroken run."""
    where = [index for index, line in enumerate(lines) if split_range(line)]
    if not where or where[-1] - where[0] >= len(where) or not _NEXT_ENTRY.search(lines[where[0]]):
        return lines
    if _fill_their_die(lines[: where[0]], [number.range for number in map(split_range, lines) if number]):
        return lines
    parts = [part.rstrip(",;") for index in where for part in _NEXT_ENTRY.split(lines[index], maxsplit=100)]
    entries = [(number.range, part) for part in parts if (number := split_range(part)) and number.text]
    ranges = [span for span, _ in entries]
    fewest = 4 if not any_is_wide(ranges) else 2
    if len(entries) < max(len(parts), fewest) or not are_gapless(ranges):
        return lines
    in_order = [part for _, part in sorted(entries, key=lambda entry: start(entry[0]))]
    return [*lines[: where[0]], *in_order, *lines[where[-1] + 1 :]]


def _fill_their_die(above: Sequence[str], ranges: list[Range]) -> bool:
    return are_gapless(ranges) and any(fits(die, ranges) for die in map(find_die, above[-3:]) if die)


def _numbered(lines: Sequence[str]) -> dict[int, Numbered]:
    found = {index: number for index, line in enumerate(lines) if (number := split_range(line))}
    # In "1 - 5 goblins", "2 - A bear", the dash is punctuation.
    dashed = {index: parts for index in found if (parts := _NUMBER_THEN_DASH.fullmatch(lines[index]))}
    if any(not parts[2][:1].isdigit() for parts in dashed.values()) and len(dashed) == len(found):
        return {index: Numbered((int(parts[1]),) * 2, parts[2], is_set_off=True) for index, parts in dashed.items()}
    return found


def _reads_as_prose(number: Numbered) -> bool:
    return not number.is_set_off and number.text[:1].islower()


def _are_ranges(numbers: list[Numbered], line_count: int, die_is_named: bool) -> bool:
    """Whether the numbers that start these lines are a table's ranges, and not amounts such as "3 wolves"."""
    if len(numbers) * 3 < line_count and not _start_a_table(numbers, die_is_named):
        return False
    if die_is_named and numbers and (len(numbers) == line_count - 1 or not all(map(_reads_as_prose, numbers))):
        return len(numbers) > 1 or line_count <= 3
    if len(numbers) < line_count - 1 and all(map(_reads_as_prose, numbers)):
        return False
    ranges = [number.range for number in numbers]
    firm = [number.range for number in numbers if not _reads_as_prose(number)]
    if mostly_consecutive(ranges) or mostly_consecutive(firm):
        return True
    # Ranges with gaps between them still make a table, if every line has one, and they ascend and are all wide.
    all_wide = all(low != high for low, high in ranges)
    return len(ranges) >= max(2, line_count - 1) and all_wide and firm == sorted(ranges, key=start)


def _start_a_table(numbers: list[Numbered], die_is_named: bool) -> bool:
    """A few numbers among many lines may only be how some entries of a plain list begin."""
    fewest = 2 if die_is_named else 3
    if len(numbers) < fewest and not all(number.is_set_off for number in numbers):
        return False
    return any(number.is_set_off or start(number.range) <= 3 for number in numbers)


def _are_all_rows(lines: Sequence[str], numbered: dict[int, Numbered]) -> bool:
    """In a table that is all in lower case, a small letter is no sign of a wrapped line."""
    numbers = numbered.values()
    rising = all(end(before.range) < start(after.range) for before, after in pairwise(numbers))
    return rising and all(map(_reads_as_prose, numbers)) and sum(map(bool, lines[min(numbered) :])) == len(numbers)


def _runs(lines: Sequence[str], numbered: dict[int, Numbered]) -> tuple[list[str], list[list[_Entry]]]:
    """The lines above the first row, and the entries of each table. A table ends where the numbers start over."""
    above: list[str] = []
    runs: list[list[_Entry]] = []
    numbers = list(numbered.values())
    seen = 0
    all_rows = _are_all_rows(lines, numbered)
    for index, line in enumerate(lines):
        number = numbered.get(index)
        if number:
            seen += 1
        ahead = numbers[seen : seen + _LOOKAHEAD]
        if number is None or not (all_rows or _starts_a_row(number, runs[-1] if runs else [], ahead)):
            (runs[-1][-1].lines if runs else above).append(line)
        elif not runs or _starts_over(number, runs[-1], ahead):
            runs.append([_Entry(number.range, [number.text])])
        else:
            runs[-1].append(_Entry(number.range, [number.text]))
    return above, runs


def _starts_a_row(number: Numbered, run: list[_Entry], ahead: list[Numbered]) -> bool:
    """Whether a numbered line is a row, and not a wrapped line or a page number. `ahead` are the next such lines."""
    if not run:  # a title may begin with a number: "100 Trinkets"
        return not ahead or start(ahead[0].range) > 1 or start(number.range) <= 1 or number.is_set_off
    if number.text and not any(run[-1].lines[:3]) and not (ahead and ahead[0].text):
        return False  # it is the text of a range that has a line to itself
    last = run[-1].range
    if not number.text and run[-1].lines[0] and ahead and ahead[0].text and follows(last, ahead[0].range):
        return False  # a page number
    awaited = [later for later in ahead if follows(last, later.range)]
    if follows(last, number.range):
        rival = ahead[0] if ahead and awaited[:1] == ahead[:1] else None  # the next number would do as well
        is_wrapped = _reads_as_prose(number) or (not number.is_set_off and awaits_a_number(run[-1].lines[-1]))
        return not (rival and is_wrapped and not _reads_as_prose(rival))
    if number.is_set_off and not number.text[:1].islower():
        return True
    if awaited and not _starts_over(number, run, ahead):
        nearby = [start(entry.range) for entry in run[-_LOOKAHEAD:]] + [start(later.range) for later in ahead]
        is_missing_there = min(nearby) < start(number.range) < max(nearby) and start(number.range) not in nearby
        return is_missing_there and not _reads_as_prose(number)
    return not number.text[:1].islower() or any(follows(number.range, later.range) for later in ahead)


def _starts_over(number: Numbered, run: list[_Entry], ahead: list[Numbered]) -> bool:
    goes_back = start(number.range) <= max(start(run[0].range), 3) and end(number.range) < end(run[-1].range)
    return goes_back and len(run) > 1 and bool(ahead) and follows(number.range, ahead[0].range)


def _cut_off_tail(run: list[_Entry], *, more_follows: bool) -> list[str]:
    """Takes from the last row the lines that are not its text, such as the next table's title."""
    lines = run[-1].lines
    text_starts = next((index for index, line in enumerate(lines) if line), 0)
    cut = next((index for index in range(text_starts + 1, len(lines)) if not lines[index]), len(lines))
    if more_follows and cut == len(lines) > text_starts + 1 and not lines[-1][:1].islower():
        cut -= 1
    run[-1].lines = lines[:cut]
    return lines[cut:]


def _under(above: list[str]) -> Draft:
    """A table with no rows yet, from the lines above its first."""
    lines = list(filter(None, above))
    headers = [line for line in lines[-3:] if names_a_die(line)]
    title, *rest = [line for line in lines if not (line in headers and " " not in line)] or [""]
    draft = Draft(heading=title, lead=" ".join(lines), dice=find_die(headers[-1]) if headers else None)
    if description := " ".join(line for line in rest if line not in headers):
        draft.details["description"] = description
    return draft
