"""Notes on what may have been misread, where the right reading cannot be known."""

import re
from itertools import filterfalse

from rolls.core.text import shorten
from tables.engine.table import Range, Row
from tables.formats.dice import fits, named_die
from tables.formats.draft import Draft
from tables.formats.entries import PLACEHOLDER, replace_links
from tables.formats.headers import CARET_WEIGHT
from tables.formats.ranges import are_gapless, end, parse_range, start, write_range

COPY_EACH_COLUMN = "If the page has columns, copy one column at a time."

_LONGEST_PHRASE = 60
_PROSE_OR_CODE = re.compile(r"[.!?:;。=<>{}\[\]\\_@#$]|,$|(?<!\w)/|[0-9]-[0-9]{2}-[0-9]")
_INNER_ROW = re.compile(r"(?<= )([0-9]{1,3}(?:[-–][0-9]{1,3})?)[.):]? (?=(\w))")
_TIGHT_SEPARATOR = re.compile(r"[,;](?=[^\W\d])")


def note_unmarked_list(draft: Draft) -> None:
    """Any text at all can be read as a list, but only several short phrases are plainly one."""
    if draft.id or any(row.weight != 1 or row.range for row in draft.rows):
        return
    lines = [" ".join(row.cells) for row in draft.rows]
    doubtful = lines if len(lines) < 2 else list(filterfalse(_is_a_phrase, lines))
    separators = {len(_TIGHT_SEPARATOR.findall(line[:1000])) for line in lines}
    if len(lines) > 2 and len(separators) == 1 and separators != {0}:
        draft.notes.append(
            f"Each line is one entry, “{shorten(lines[0])}” too. If they are cells under a header,"
            " part them with tabs, or import them as a .csv file."
        )
    elif doubtful:
        draft.notes.append(
            f"With no ranges or weights, lines such as “{shorten(doubtful[0])}” were taken as equally likely entries."
            " Check that this is a table, and not prose or some other text."
        )


def _is_a_phrase(line: str) -> bool:
    words = PLACEHOLDER.sub("x", replace_links(line[:1000]))
    return len(words) <= _LONGEST_PHRASE and not _PROSE_OR_CODE.search(words)


def note_unused_weights(draft: Draft) -> None:
    for row in draft.rows:
        text = shorten(" ".join(row.cells))
        if row.range and row.weight != 1:
            draft.notes.append(f"The weight ^{row.weight} of “{text}” has no effect: a dice table goes by its ranges.")
        elif not draft.exact and (caret := CARET_WEIGHT.search(row.cells[-1][-25:])):
            fix = "widen its range" if row.range else "use a Weight column"
            draft.notes.append(f"The{caret[0]} of “{text}” stays text, and is no weight. To change its chance, {fix}.")


def note_rows_within_rows(draft: Draft) -> None:
    """Lines copied across two columns of a page hold rows of both, and no one can tell whose a wrapped line is."""
    inner = [
        (row, span, found[2].isupper())
        for row in draft.rows
        for found in _INNER_ROW.finditer(row.cells[0][:1000])
        if (span := parse_range(found[1]))
    ]
    if suspects := _of_another_table(draft, inner) or _missing_from(draft, inner):
        row, span = suspects[0]
        draft.notes.append(
            f"The row “{shorten(row.cells[0])}” seems to hold another row, {write_range(span)}. {COPY_EACH_COLUMN}"
        )


def _of_another_table(draft: Draft, inner: list[tuple[Row, Range, bool]]) -> list[tuple[Row, Range]]:
    """Inner rows that count up from 1 by themselves."""
    firm = [(row, span) for row, span, has_capital in inner if has_capital]
    ranges = [span for _, span in firm]
    return firm if len(firm) >= max(2, len(draft.rows) // 2) and start(ranges[0]) == 1 and are_gapless(ranges) else []


def _missing_from(draft: Draft, inner: list[tuple[Row, Range, bool]]) -> list[tuple[Row, Range]]:
    """Inner rows that take up where other rows end."""
    if not inner or ((die := named_die(draft)) and fits(die, draft.ranges) and are_gapless(draft.ranges)):
        return []
    starts = set(map(start, draft.ranges))
    ends = set(map(end, draft.ranges))
    suspects, is_firm = [], False
    for row, span, has_capital in inner:
        after_a_row = start(span) - 1 in ends or (start(span) % 10 == 1 and start(span) - 5 in ends)  # on a d66 too
        if after_a_row and start(span) not in starts:
            suspects.append((row, span))
            ends.add(end(span))
            starts.add(start(span))
            is_firm = is_firm or has_capital
    return suspects if is_firm or len(suspects) > 1 else []
