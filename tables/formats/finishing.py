"""From drafts to valid tables: the steps that are the same for every format."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rolls.core.errors import OverLimit, Refusal
from rolls.core.limits import MAX_LABEL_LENGTH, MAX_RESULT_LENGTH
from rolls.core.text import shorten
from tables.engine.arithmetic import parse_die
from tables.engine.table import Row, Table
from tables.engine.template import TABLE_ID
from tables.engine.validation import column_key, parse_row, require_row_count, require_valid_columns
from tables.formats.dice import settle_die
from tables.formats.draft import Draft
from tables.formats.entries import as_template, replace_links, with_dice_rolled
from tables.formats.limits import MAX_TABLES, require_few_pieces, require_little_text
from tables.formats.naming import Ids, slug, stated_id, title_from_name, title_of
from tables.formats.ranges import in_context, write_range
from tables.formats.remarks import note_unused_weights
from tables.formats.results import Found
from tables.formats.source import Source, refusals_in

_MOST_NOTES = 50


def settle_drafts(drafts: list[Draft], source: Source) -> list[Draft]:
    """Gives the drafts of one file their titles and dice, and keeps those that have rows."""
    require_few_pieces(len(drafts), "tables", MAX_TABLES)
    require_little_text(sum(map(_size_of_labels, drafts)))
    _give_titles(drafts, source.stem)
    _tell_namesakes_apart(drafts)
    for draft in drafts:
        title = shorten(draft.details["title"])
        with refusals_in(title if len(drafts) > 1 else ""):
            require_row_count(len(draft.rows) or 1)
            _settle_rows(draft)
            _require_within_limits(replace_links(cell) for row in draft.rows for cell in row.cells)
        if not draft.rows:
            source.notes.append(f"Passed over “{title}”: it has no entries.")
    if not (kept := [draft for draft in drafts if draft.rows]):
        raise Refusal(
            " ".join(["No random table was found.", *(shorten(note, 300) for note in brief(source.notes)[:5])]),
            "A table needs entries, with a column of ranges or weights if it has several columns.",
        )
    if len(kept) == 1:
        kept[0].keys.append(source.stem)  # A link to the file can only mean this table.
    return kept


def _size_of_labels(draft: Draft) -> int:
    """A file may write these once, and yet give them to each of its tables."""
    details = [value for value in draft.details.values() if isinstance(value, str)]
    return sum(map(len, [draft.heading, *draft.keys, *draft.columns, *details]))


def _give_titles(drafts: Sequence[Draft], file_stem: str) -> None:
    """Tables that share a heading take their titles from their headers."""
    headings = Counter(draft.heading for draft in drafts)
    for draft in drafts:
        draft.details["id"] = draft.id or stated_id(draft.heading)
        heading, subject = title_of(replace_links(draft.heading)), title_of(replace_links(draft.subject))
        if headings[draft.heading] > 1:
            heading = subject or heading
        title = draft.details.get("title") or heading
        if not draft.id:
            draft.guessed.add("id")
        if not title:
            draft.guessed.add("title")
        if not title and not draft.id:
            title = title_from_name(file_stem) or subject or "Pasted table"
        if len(title) > MAX_LABEL_LENGTH:
            draft.notes.append(f"The title was cut to {MAX_LABEL_LENGTH} characters.")
        draft.details["title"] = shorten(title, MAX_LABEL_LENGTH)


def _tell_namesakes_apart(drafts: Sequence[Draft]) -> None:
    namesakes = defaultdict(list)
    for draft in drafts:
        if draft.rows and not draft.id:
            namesakes[draft.details["title"]].append(draft)
    for title, group in namesakes.items():
        if len(group) > 1:
            _tell_apart(title, group)


def _tell_apart(title: str, drafts: list[Draft]) -> None:
    """Adds to a shared title the first thing in which all its tables differ, or else a number."""
    differences = (
        [title_of(draft.heading) for draft in drafts],
        [draft.subject or ", ".join(filter(None, draft.columns[:3])) for draft in drafts],
        [title_of(draft.section) for draft in drafts],
        ["", *map(str, range(2, len(drafts) + 1))],
    )
    distinct = next(labels for labels in differences if len(set(labels)) == len(drafts))
    for draft, label in zip(drafts, distinct, strict=True):
        if (label := shorten(replace_links(label), 60)) not in ("", title):
            draft.details["title"] = f"{shorten(title, MAX_LABEL_LENGTH - 70)} ({label})"


def give_ids(drafts: Sequence[Draft]) -> None:
    """Ids that a file states are given out first, since its references use them."""
    ids = Ids()
    for draft in sorted(drafts, key=lambda draft: not TABLE_ID.match(draft.id)):
        stated = draft.id
        wanted = stated if TABLE_ID.match(stated) else slug(stated) or slug(draft.details["title"]) or "table"
        draft.details["id"] = ids.take(wanted)
        if stated and draft.id != stated:
            draft.notes.append(f"The id {shorten(stated)} is taken or not valid, so this table has {draft.id}.")


def _settle_rows(draft: Draft) -> None:
    if draft.exact:
        return
    if draft.ranges:
        draft.rows = [row._replace(range=span) for row, span in zip(draft.rows, in_context(draft.ranges), strict=True)]
        draft.dice = settle_die(draft)
    else:
        draft.dice = None
    for number, row in enumerate(draft.rows, 1):
        if not any(row.cells):
            draft.leave_out(write_range(row.range) if row.range else f"row {number}", "it has no text")
        elif not row.weight:
            draft.leave_out(" ".join(row.cells), "its weight is 0")
    draft.rows = [row for row in draft.rows if any(row.cells) and row.weight]


def finish(draft: Draft, *, roll_dice_in_text: bool) -> Found:
    """Makes a table of a draft whose links have become references."""
    note_unused_weights(draft)
    if not draft.exact:
        draft.columns = _column_names(draft.columns)
        if "description" in draft.details:
            draft.details["description"] = replace_links(draft.details["description"])
        draft.rows = [_with_templates(row, draft.notes) for row in draft.rows]
    if roll_dice_in_text:
        draft.rows = [row._replace(cells=tuple(map(with_dice_rolled, row.cells))) for row in draft.rows]
    _require_within_limits(cell for row in draft.rows for cell in row.cells)
    table = Table(rows=tuple(draft.rows), dice=draft.dice, columns=draft.columns, **draft.details)
    _require_valid(table)
    return Found(table, brief(draft.notes), sorted(set(draft.details) - draft.guessed), draft.page)


def _require_within_limits(cells: Iterable[str]) -> None:
    """Refuses at once what would otherwise be refused only after long work."""
    placeholders = 0
    for cell in cells:
        if len(cell) > MAX_RESULT_LENGTH:
            message = f"The entry “{shorten(cell)}” has more than {MAX_RESULT_LENGTH:,} characters."
            raise OverLimit(message, "Shorten it.")
        placeholders += cell.count("{{")
    require_few_pieces(placeholders, "placeholders")


def brief(notes: Sequence[str]) -> list[str]:
    distinct = [replace_links(note) for note in dict.fromkeys(notes)]
    rest = len(distinct) - _MOST_NOTES
    if rest <= 0:
        return distinct
    left_out = sum(note.startswith(("Left out", "Passed over")) for note in distinct[_MOST_NOTES:])
    return [*distinct[:_MOST_NOTES], f"There are {rest:,} more notes, {left_out:,} on things left out."]


def _column_names(written: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for number, header in enumerate(written, 1):
        name = shorten(replace_links(header).strip(), MAX_LABEL_LENGTH) or f"Column {number}"
        while column_key(name) in names:
            name = f"{name} {number}"
        names[column_key(name)] = name
    return tuple(names.values())


def _with_templates(row: Row, notes: list[str]) -> Row:
    cells = tuple(map(as_template, row.cells))
    if cells != row.cells:
        notes.append(f"The braces in “{shorten(' '.join(row.cells))}” are not a placeholder, and stay text.")
    return row._replace(cells=cells)


def _require_valid(table: Table) -> None:
    require_valid_columns(table.columns)
    if table.dice is not None:
        parse_die(table.dice)
    for number, row in enumerate(table.rows, 1):
        with refusals_in(f"Row {number}"):
            parse_row(row, table.columns, has_dice=table.dice is not None)
