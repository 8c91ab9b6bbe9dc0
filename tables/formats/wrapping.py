"""An entry that a page wrapped over several lines, as one line again."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from rolls.core.text import shorten
from tables.formats.draft import Draft

_CONTINUED = re.compile(r"[ ,(]+cont(?:inued|'?d)?\.?\)?$", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?:page |[-–—] ?)?[0-9]{1,4}(?: of [0-9]{1,4}| ?[-–—])?", re.IGNORECASE)
_RUNNING_HEAD = re.compile(r"(?:[0-9]{1,4}[ |]+)?(?:CHAPTER|PART|APPENDIX|Chapter|Appendix) \w{1,5} ?[|:] .{1,80}")
_AWAITS_A_NUMBER = re.compile(r"(?:\b(?:DC|AC|CR|HP|of|by|to|is|at|or|and|than|worth|level|page|room|area)|[=×+:])$")
_SIGN_OF_A_FOOTER = re.compile(
    r"www\.|https?:|\.(?:com|org|net|io)\b|[|©•·@]|[0-9]\)?$"
    r"|\b(?:page|chapter|edition|copyright|rights|licen[cs]ed?|use only)\b"
)
_NARROWEST_COLUMN = 20  # characters
_MOST_QUOTED = 30
_NEEDS_NO_SPACE = re.compile(r"\S[–—/\xad]$|[0-9]-$")
# Thai, Chinese and Japanese put no spaces between words.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_BROKEN_WORD = re.compile(r"([^\W\d_][\w'’-]{0,40})-$")
# Only a dictionary could be sure that a hyphen belongs to its word. These are the usual compounds.
_STARTS_A_COMPOUND = re.compile(
    r".*-.*|half|self|well|ill|non|all|long|short|high|low|one|two|three|four|five|six|seven|eight|nine"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|blood|grey|gray|green|blue|black|white",
    re.IGNORECASE,
)
_ENDS_A_COMPOUND = re.compile(r"\w+-|[^a-z]|(?:eyed|like|sized|shaped|headed|legged|handed|haired|covered|foot|old)\b")


def without_page_breaks(lines: Sequence[str], page_heads: Collection[str], draft: Draft) -> list[str]:
    """An entry's lines, without the heading and the page number that a page break puts among them."""
    own, *wrapped = list(filter(None, lines)) or [""]
    heads = {line for line in wrapped if _is_page_head(line, page_heads)}
    is_broken = bool(heads) or "" in lines[lines.index(own) : -1]
    kept = [own]
    for number, line in enumerate(wrapped, 1):
        if line in heads or _is_page_number(line, kept[-1], at_a_break=is_broken or number == len(wrapped)):
            draft.leave_out(line, "it belongs to a page break")
        else:
            kept.append(line)
    if len(kept) > 1 and (is_broken or len(kept) <= len(wrapped)):  # A footer may stand beside a page break.
        draft.notes.append(f"“{shorten(kept[-1])}” stands at a page break. If it is a page footer, delete it.")
    return kept


def _is_page_head(line: str, page_heads: Collection[str]) -> bool:
    return len(line) < 200 and (_CONTINUED.sub("", line) in page_heads or bool(_RUNNING_HEAD.fullmatch(line)))


def _is_page_number(line: str, before: str, *, at_a_break: bool) -> bool:
    if line.isdecimal() and not at_a_break:
        return False
    return bool(_PAGE_NUMBER.fullmatch(line)) and not awaits_a_number(before)


def awaits_a_number(line: str) -> bool:
    return bool(_AWAITS_A_NUMBER.search(line[-10:]))


def unwrap(entries: Sequence[Sequence[str]], draft: Draft) -> list[str]:
    """Each entry as one line. Pasted text cannot prove that a line is no page footer, so every join is noted."""
    likely = []
    for before, line in (pair for lines in entries for pair in pairwise(lines)):
        if _seems_to_run_on(before, line):
            likely.append(f"“{shorten(line)}”")
        else:
            draft.notes.append(
                f"“{shorten(line)}” was taken as the rest of the line above. If it is a page footer, delete it;"
                " if it is a row, start it as the others start."
            )
    if likely:
        quoted = [line for line, _ in Counter(likely).most_common(_MOST_QUOTED)]  # A footer comes on every page.
        rest = f" and {more:,} more" if (more := len(set(likely)) - len(quoted)) else ""
        draft.notes.append(f"Wrapped lines were joined. Delete any that is a page footer: {', '.join(quoted)}{rest}.")
    return [join_lines(lines, draft.notes) for lines in entries]


def _seems_to_run_on(before: str, line: str) -> bool:
    is_cut_short = before.endswith("-") or (len(before) >= _NARROWEST_COLUMN and not before.endswith((".", "!", "?")))
    return is_cut_short and line[:1].islower() and not _SIGN_OF_A_FOOTER.search(line)


def join_lines(lines: Sequence[str], notes: list[str]) -> str:
    return "".join([*(_before(following, line, notes) for line, following in pairwise(lines)), *lines[-1:]])


def _before(following: str, line: str, notes: list[str]) -> str:
    """The line as it stands before the next: with a space, or without the hyphen that broke a word."""
    if _NEEDS_NO_SPACE.search(line[-2:]) or _UNSPACED_SCRIPT.fullmatch(line[-1:] + following[:1]):
        return line
    if line[-1:] != "-" or not (broken := _BROKEN_WORD.search(line[-42:])):
        return f"{line} "
    if _STARTS_A_COMPOUND.fullmatch(broken[1]) or _ENDS_A_COMPOUND.match(following):
        return line
    word = shorten(broken[1] + following.partition(" ")[0])
    notes.append(f"The hyphen at the end of a line was taken out of “{word}”.")
    return line[:-1]
