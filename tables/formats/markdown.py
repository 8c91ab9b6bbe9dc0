"""Markdown, including Obsidian notes for the Dice Roller plugin."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from tables.formats import plain, webpage
from tables.formats.cells import with_overflow_joined
from tables.formats.document import Document
from tables.formats.draft import Draft
from tables.formats.entries import PLACEHOLDER
from tables.formats.limits import require_few_pieces
from tables.formats.markup import markdown_text, parser, require_little_markup
from tables.formats.ranges import split_range
from tables.formats.source import Source, one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

_SUFFIXES = (".md", ".markdown", ".mdx")
_MAX_LINES = 100_000
_RULER = r"(?=[^\n|]*+\|)(?=[^\n-]*+-)[-|: \t>]++"
_SURE_SIGN = re.compile(rf"^{_RULER}$|^\^[\w-]+ *$|^\|.*\| *\n\||`dice:|<table\b", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\s*+---\n(?:[\w-]+:.*+\n)(?:.*+\n){0,100}?--- *\n")
_BLOCK_ID = re.compile(r"(?:^[ \t>]*+| )(\^[\w-]{1,100}) *+$", re.MULTILINE)
_INNER_PIPES = re.compile(rf"{PLACEHOLDER.pattern}|\[\[[^\[\]\n]{{1,300}}\]\]|`dice:[^`\n]{{1,400}}`")
_LAST_PIPE = re.compile(r"(?<!\\)\|$")
_CAPTION = re.compile(r"(\*\*|__)[^*]+\1:?|table\b.{0,100}|[^.]{1,50}:", re.IGNORECASE)


def claims(source: Source) -> bool:
    if source.suffix in _SUFFIXES:
        return True
    if not plain.claims(source):
        return False
    marked_up_list = re.search(r"^(?:[0-9]+[.)]|[-*+]) .*(?:\*\*|\]\()", source.text, re.MULTILINE)
    return bool(_SURE_SIGN.search(source.text) or marked_up_list) and not plain.read_own_form(source.text)


def read(source: Source) -> list[Draft]:
    require_few_pieces(source.text.count("|") + source.text.count("\n"))
    require_few_pieces(source.text.count("\n"), "lines of Markdown", _MAX_LINES)
    require_little_markup(source.text)
    return _Walker(source).document.tables()


def _blocks(tokens: list["Token"], level: int) -> Iterator[list["Token"]]:
    """The tokens of each block at this depth."""
    starts = [index for index, token in enumerate(tokens) if token.level == level and token.nesting >= 0]
    return (tokens[first:last] for first, last in pairwise([*starts, len(tokens)]))


class _Walker:
    """Hands each block of the Markdown to a document."""

    def __init__(self, source: Source) -> None:
        self.document = Document(source)
        self._note = source.stem
        front_matter = _FRONT_MATTER.match(source.text)
        text = _BLOCK_ID.sub(_set_apart, source.text[front_matter.end() if front_matter else 0 :])
        self._lines = text.split("\n")
        self._walk(parser(inline=False).parse(text), level=0)

    def _walk(self, tokens: list["Token"], level: int) -> None:
        for block in _blocks(tokens, level):
            kind = block[0].type.removesuffix("_open")
            if kind == "ordered_list":
                self._ordered_list(block)
            elif kind == "paragraph" or (kind == "heading" and self._is_rows_over_a_rule(block)):
                self._paragraph(block[1].content)
            else:
                self._other_block(kind, block)

    def _is_rows_over_a_rule(self, heading: list["Token"]) -> bool:
        """Markdown makes a heading of whatever stands above a line of dashes, even the last rows of a table."""
        lines = heading[1].content.split("\n")
        is_rows = split_range(lines[-1].strip()) and (self.document.is_in_numbered_lines or len(lines) > 1)
        return heading[0].markup in "-=" and bool(is_rows or (len(lines) > 1 and split_range(lines[0])))

    def _other_block(self, kind: str, block: list["Token"]) -> None:
        self.document.end_numbered()
        if kind == "heading":
            self.document.heading(self._text(block[1].content), int(block[0].tag[1]))
        elif kind == "table" and block[0].map:
            self._pipe_table(self._lines[slice(*block[0].map)])
        elif kind == "bullet_list":
            self.document.bullets([" ".join(lines) for _, lines in self._items(block)])
        elif kind == "blockquote":
            self._walk(block[1:-1], block[0].level + 1)
            self.document.end_numbered()
        elif kind == "html_block" and re.search("<(?:table|ol)", block[0].content, re.IGNORECASE):
            webpage.walk(block[0].content, self.document)
        elif kind in ("fence", "code_block"):
            self.document.code([one_line(line) for line in block[0].content.split("\n")])

    def _text(self, markdown: str) -> str:
        return markdown_text(markdown, self._note)

    def _paragraph(self, markdown: str) -> None:
        written = markdown.split("\n")
        lines = [self._text(line) for line in written]
        if _BLOCK_ID.fullmatch(markdown):
            self.document.name_last_table([self._note + markdown, markdown])
        elif len(written) > 1 and all(line.lstrip().startswith("|") for line in written):
            self._pipe_table(written)
        elif _CAPTION.fullmatch(markdown) and not split_range(lines[0]):
            self.document.caption(lines[0])
        else:
            self.document.paragraph(lines)

    def _items(self, block: list["Token"]) -> Iterator[tuple[str, list[str]]]:
        """The number and the lines of each item of a list. What is nested in an item is part of its last line."""
        for item in _blocks(block[1:-1], block[0].level + 1):
            own, *nested = [token.content for token in item if token.type == "inline"] or [""]
            lines = own.split("\n")
            starts = [index for index, line in enumerate(lines) if not index or split_range(line.strip())]
            texts = [self._text(" ".join(lines[first:last])) for first, last in pairwise([*starts, len(lines)])]
            yield item[0].info, [*texts[:-1], " ".join([texts[-1], *map(self._text, nested)]).strip()]

    def _ordered_list(self, block: list["Token"]) -> None:
        number = -1
        for written, (first, *rest) in self._items(block):
            number = max(number + 1, int(written))  # Markdown lets every item be "1."
            self.document.numbered([f"{number}. {first}", *rest])

    def _pipe_table(self, lines: list[str]) -> None:
        # Split here, because the parser drops without a word any cells beyond those of the header.
        from markdown_it.rules_block.table import escapedSplit

        rows = [line for line in lines if not re.fullmatch(_RULER, line)]
        guarded = (_INNER_PIPES.sub(_escape_pipes, row.lstrip(" \t>")).removeprefix("|") for row in rows)
        cells = [[self._text(cell) for cell in escapedSplit(_LAST_PIPE.sub("", row.rstrip()))] for row in guarded]
        self.document.grid(with_overflow_joined(cells, " | "))


def _set_apart(found: re.Match[str]) -> str:
    """Obsidian's ^block-id as a paragraph of its own: the parser would make it part of the last row."""
    return found[0] if found[1][1].isdigit() and found[0][0] == " " else f"\n\n{found[1]}\n"


def _escape_pipes(found: re.Match[str]) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", found[0])
