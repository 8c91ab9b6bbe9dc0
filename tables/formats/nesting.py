"""Sub-tables that are printed inside their table, each under the row that leads to it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from uuid import uuid4

from tables.engine.table import Range
from tables.formats.dice import usual_die
from tables.formats.draft import Draft
from tables.formats.entries import Link, replace_links
from tables.formats.ranges import follows, start


def has_sub_tables(ranges: Sequence[Range]) -> bool:
    return bool(_groups(ranges))


def _groups(ranges: Sequence[Range]) -> list[list[Range]]:
    """Each range of the outer table, followed by those of its sub-table. Empty if there are no sub-tables."""
    groups: list[list[Range]] = []
    for span in ranges:
        last = groups[-1] if groups else []
        if (len(last) == 1 and start(span) == 1) or (len(last) > 1 and follows(last[-1], span)):
            last.append(span)
        elif not last or follows(last[0], span):
            groups.append([span])
        else:
            return []
    # Unless the outer table goes on after a sub-table, these are only tables one below another.
    goes_on = any(len(group) > 1 for group in groups[:-1])
    tables = [[group[0] for group in groups], *(group[1:] for group in groups if len(group) > 1)]
    return groups if goes_on and all(len(table) > 1 and usual_die(table) for table in tables) else []


def with_sub_tables(draft: Draft) -> list[Draft]:
    """The draft with only its own rows, and then each sub-table that was among them."""
    if not (groups := _groups(draft.ranges)):
        return [draft]
    rows, drafts = iter(draft.rows), [replace(draft, rows=[])]
    for group in groups:
        row, *inner = islice(rows, len(group))
        if inner:
            heading, keys = replace_links(row.cells[0])[:100], [uuid4().hex]
            drafts.append(
                Draft(rows=inner, columns=draft.columns, dice=usual_die(group[1:]), heading=heading, keys=keys)
            )
            drafts[-1].notes.append("It was printed inside another table, whose row now leads to it.")
            row = row._replace(cells=(f"{row.cells[0]}: {Link(heading, keys)}", *row.cells[1:]))
        drafts[0].rows.append(row)
    return drafts
