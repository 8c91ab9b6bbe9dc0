"""The tables among the headings, prose and lists of a document, whether it is Markdown, a web page or Word."""

import re
from statistics import median

from rolls.core.errors import OverLimit, Refusal, TooLarge
from rolls.core.text import shorten
from tables.engine.table import Row
from tables.formats.cells import Cells
from tables.formats.dice import find_dice, find_die, named_die, totals_of, usual_die
from tables.formats.draft import Draft
from tables.formats.entries import replace_links
from tables.formats.grid import LIST, LOOKED_UP, NO_RANGES, read_grid
from tables.formats.naming import clipped
from tables.formats.numbered import read_numbered
from tables.formats.plain import number_for_die
from tables.formats.ranges import any_is_wide, extent, follows, split_range
from tables.formats.remarks import note_unmarked_list
from tables.formats.source import Source

_BLOCKS_OF_AN_ARTICLE = 6
_IN_RUNNING_TEXT = "it is a list in running text, and names no die"
_SPEAKS_OF_ROLLING = re.compile(
    r"(?<![a-z])[dwk][0-9%]|\b(?:roll|random|tab[el]l|oracle|generator|encounter|rumou?r|hooks|names|events)",
    re.IGNORECASE,
)
_INSTRUCTIONS = re.compile(r"\b(?:steps?|procedures?|contents|sequence|how to|install\w*|usage)\b", re.IGNORECASE)
_ADVICE = re.compile(r"\b(?:rules|tips|principles|set-?up|quick start|getting started|checklist)\b", re.IGNORECASE)
_HOW_TO_ROLL = re.compile(r"(?:\w+,? )?roll (?:an? )?[0-9]*d[0-9%]|[0-9]*d[0-9%]+:?$", re.IGNORECASE)
_ORDER = re.compile(
    r"(?:roll|choose|pick|select|write|note|record|name|add|determine|decide|calculate|check|create|set|repeat|then"
    r"|assign|draw|describe|open|click|run|use|make|if|the (?:gm|dm|referee|warden|players?))\b",
    re.IGNORECASE,
)


class Document:
    """Takes the blocks of a document in order, and gives each table the heading and the prose above it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._drafts: list[Draft] = []
        self._headings: dict[int, str] = {}  # those that are in force, by level
        self._heading = self._caption = self._lead = ""
        self._numbered: list[str] = []  # These wait, since one table may be spread over lists and paragraphs.
        self._lists: list[Draft] = []
        self._short_lists: list[Draft] = []  # numbered, with nothing above them that speaks of rolling
        self._prose_blocks = 0

    @property
    def is_in_numbered_lines(self) -> bool:
        return bool(self._numbered)

    def heading(self, text: str, level: int) -> None:
        self.end_numbered()
        self._heading, self._caption, self._lead = clipped(replace_links(text)), "", ""
        self._headings = {above: words for above, words in self._headings.items() if above < level}
        self._headings[level] = self._heading

    def caption(self, text: str) -> None:
        self.end_numbered()
        if _HOW_TO_ROLL.match(text) and self._heading:
            self._lead = replace_links(text)
        else:
            self._caption = replace_links(text) or self._caption

    def paragraph(self, lines: list[str]) -> None:
        if split_range(lines[0]):
            self._numbered += [*lines, ""]
            return
        self.end_numbered()
        if len(lines) > 2 and self._add_numbered(lines):
            return
        words = [replace_links(line) for line in lines]
        if len(lines) > 2 and max(map(len, words)) < 50 and not self._lead:
            self.bullets(lines)
        else:
            self._lead = " ".join(words)
            self._prose_blocks += 1
            if self._caption.endswith(":"):  # it introduced this prose, and no table
                self._caption = ""

    def code(self, lines: list[str]) -> None:
        self.end_numbered()
        self._prose_blocks += 1
        self._add_numbered(lines)

    def numbered(self, lines: list[str]) -> None:
        self._numbered += lines

    def bullets(self, entries: list[str]) -> None:
        self.end_numbered()
        if not (all(map(split_range, entries)) and self._add_numbered(entries)):
            self._add(Draft(rows=[Row((entry,)) for entry in entries], doubt=LIST), is_list=True)

    def grid(self, cells: Cells) -> None:
        self.end_numbered()
        try:
            drafts = read_grid(cells)
        except (OverLimit, TooLarge):
            raise
        except Refusal as refusal:  # such as a price list with odd weights, which must not stop the other tables
            drafts = [Draft(doubt=f"{refusal.message[:1].lower()}{str(refusal)[1:].rstrip('.')}")]
        for draft in drafts:
            self._add(draft, is_list=draft.doubt == LIST)

    def name_last_table(self, keys: list[str]) -> None:
        """Gives names for links to the table just above, as Obsidian's ^block-id does."""
        self.end_numbered()
        if self._drafts and not self._lead:
            self._drafts[-1].keys += keys
            self._drafts[-1].doubt = ""  # it is there to be rolled on

    def end_numbered(self) -> None:
        lines, self._numbered = self._numbered, []
        if lines and not self._add_numbered(lines):
            self._lead = " ".join(lines)

    def tables(self) -> list[Draft]:
        """The random tables. The others are named in the source's notes."""
        self.end_numbered()
        if self._prose_blocks + sum(draft.doubt == LIST for draft in self._drafts) >= _BLOCKS_OF_AN_ARTICLE:
            for draft in self._short_lists:
                if len(draft.rows) < 10 and not draft.keys:
                    draft.doubt = draft.doubt or _IN_RUNNING_TEXT
        if all(draft.doubt for draft in self._drafts) and self._is_only_lists():
            for draft in self._lists:
                draft.doubt = ""
                note_unmarked_list(draft)
        return without_doubtful(self._drafts, self._source)

    def _is_only_lists(self) -> bool:
        """A paste, or a document of nothing but lists, can only be meant as tables."""
        only_notes = len(self._lists) > 1 and median(len(draft.rows) for draft in self._lists) < 5  # stat blocks, say
        return not (self._source.stem and (self._prose_blocks or only_notes)) and len(self._lists) >= len(self._drafts)

    def _add_numbered(self, lines: list[str]) -> bool:
        drafts = read_numbered(lines)
        for draft in drafts:
            draft.doubt = self._doubt_of_numbered(draft)
            self._add(draft, is_list=True)
        return bool(drafts)

    def _doubt_of_numbered(self, draft: Draft) -> str:
        """Why a numbered list may not be rolled on, or nothing."""
        if not any_is_wide(draft.ranges):
            above = f"{self._heading} {self._caption} {self._lead[-100:]}"
            orders = sum(bool(_ORDER.match(row.cells[0])) for row in draft.rows)
            gives_orders = orders * 2 >= len(draft.rows) and len(draft.rows) < 20
            if gives_orders or _INSTRUCTIONS.search(above) or _ADVICE.search(self._caption or self._heading):
                return "it looks like a list of steps"
            if (self._lead or self._caption) and len(draft.rows) in (2, 3, 5, 7, 9):
                return _IN_RUNNING_TEXT
            stands_as_a_table = len(draft.rows) in (6, 8) and not (self._lead or self._caption)
            titles = " ".join([*self._headings.values(), above, draft.heading])
            if not stands_as_a_table and not _SPEAKS_OF_ROLLING.search(titles):
                self._short_lists.append(draft)
        if extent(draft.ranges)[0] > 2 and not usual_die(draft.ranges):
            return "its numbers are not those of a die"
        return ""

    def _add(self, draft: Draft, *, is_list: bool) -> None:
        draft.heading = draft.heading or self._caption or self._heading
        draft.section = next((text for text in reversed(self._headings.values()) if text != draft.heading), "")
        draft.lead = f"{self._heading} {self._lead[-300:]} {draft.lead}"
        self._caption = self._lead = ""
        if draft.doubt == LIST:
            _give_die(draft)
        elif draft.doubt == NO_RANGES and totals_of(die := find_die(draft.heading) or "", len(draft.rows)):
            number_for_die(draft, die)
            draft.doubt = ""
        if self._drafts and _goes_on(self._drafts[-1], draft):
            self._drafts[-1].rows += draft.rows
            self._drafts[-1].notes += draft.notes
            return
        if draft.ranges and named_die(draft) and not draft.doubt.startswith(LOOKED_UP):
            draft.doubt = ""
        self._drafts.append(draft)
        if is_list:
            self._lists.append(draft)


def without_doubtful(drafts: list[Draft], source: Source) -> list[Draft]:
    """Leaves out the drafts that may not be random tables, and names them in the source's notes."""
    passed_over: dict[str, list[str]] = {}
    for draft in drafts:
        if draft.doubt:
            name = shorten(replace_links(draft.heading or ", ".join(draft.columns)) or source.stem or "a table")
            passed_over.setdefault(draft.doubt, []).append(f"“{name}”")
    for doubt, names in passed_over.items():
        source.notes.append(f"Passed over {', '.join(dict.fromkeys(names))}: {doubt}.")
    return [draft for draft in drafts if not draft.doubt]


def _give_die(draft: Draft) -> None:
    """An unnumbered list is a table if a die above it has a total for each entry, or if it is long and names one."""
    named = find_die(draft.subject) or find_die(draft.heading)
    die = next((die for die in [named, *find_dice(draft.lead)] if die and totals_of(die, len(draft.rows))), None)
    if die or (named and len(draft.rows) >= 8):
        number_for_die(draft, die or named)
        draft.doubt = ""


def _goes_on(before: Draft, draft: Draft) -> bool:
    """Whether this is the rest of a table that a page or column break cut in two."""
    if not before.rows or not draft.rows or before.columns != draft.columns or draft.dice not in (None, before.dice):
        return False
    last, first = before.rows[-1].range, draft.rows[0].range
    return bool(last and first and follows(last, first))
