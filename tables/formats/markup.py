"""The words of a piece of Markdown or HTML."""

import html
import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from tables.formats.dialects import from_obsidian
from tables.formats.entries import PLACEHOLDER, Link, holds_a_link, roll, unsupported
from tables.formats.limits import require_few_pieces
from tables.formats.mentions import page_link
from tables.formats.source import one_line, scrub

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_LONGEST_MARKED_UP = 20_000
_MAX_MARKS = 1_000_000
_MARKS = "*_`[<&\\~"
_MARKUP = re.compile(f"[{re.escape(_MARKS)}]")
_LITERAL = re.compile(rf"{PLACEHOLDER.pattern}|(?<=[0-9)])\*(?=[0-9(])")  # a placeholder, or 2d6*10
_OPEN_ENTITY = re.compile(r"(?<!\\)&#[0-9]{2,6}+(?!;)")  # Obsidian needs no semicolon
_WIKI_LINK = re.compile(r"!?\[\[([^\[\]|]{1,300})(?:\|([^\[\]]{0,300}))?\]\]")
_DICE_ROLLER = re.compile(r"dice(?:[-+]|-mod)?: ?(.{1,400})")
_TABLE_ROLLER = re.compile(rf"([0-9]{{0,2}})d? ?{_WIKI_LINK.pattern}(\^[\w-]+)?(?:\|.*)?")
_LINK_ROLLER = re.compile(r"\[[^\[\]]*\]\(<?([^()<>]+)>?\)")
_BREAKS = ("p", "br", "div", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "hr")
_UNSEEN = re.compile(r"<(script|style)\b[^<>]*+>|</(?:script|style)>|<!--|-->", re.IGNORECASE)
_NEVER_WORDS = ("br", "hr", "p", "li", "tr", "td", "th", "em", "ul", "ol", "thead", "tbody")
_OFTEN_UNCLOSED = (*_BREAKS, "b", "i", "u", "em", "strong", "span", "img", "ul", "ol", "table", "thead", "tbody", "col")
_ATTRIBUTE = re.compile(r"\s[\w:-]++ ?=|/>")
_ANY_TAG = re.compile(r"<(?:(/?)([a-zA-Z][a-zA-Z0-9]*+)[^<>]*+>|![^<>]*+>)?")
_TAG = re.compile(
    rf"</?(?:({'|'.join(_BREAKS)})|a|b|i|u|s|em|strong|span|su[bp]|small|font|img|[uo]l|mark|code|center)\b|<!--",
    re.IGNORECASE,
)


@cache
def parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.inline.ruler.before("text", "kept_whole", _kept_whole)
    return markdown if inline else markdown.disable("inline")


def _kept_whole(state: "StateInline", silent: bool) -> bool:
    """Keeps Markdown's own rules away from placeholders, products and Obsidian's links."""
    if found := _LITERAL.match(state.src, state.pos, state.posMax):
        text = found[0]
    elif found := _WIKI_LINK.match(state.src, state.pos, state.posMax):
        text = roll(found[1]) or page_link(found[2] or found[1].rpartition("/")[2].strip("#"), found[1])
    else:
        return False
    if not silent:
        state.pending += text
    state.pos = found.end()
    return True


def require_little_markup(markdown: str) -> None:
    require_few_pieces(sum(map(markdown.count, _MARKS)), "Markdown marks", _MAX_MARKS)


def markdown_text(markdown: str, note: str = "") -> str:
    """`note` is the name of the Obsidian note that this stands in."""
    if len(markdown) > _LONGEST_MARKED_UP or not _MARKUP.search(markdown):
        return one_line(markdown)
    tokens = parser(inline=True).parseInline(_OPEN_ENTITY.sub(r"\g<0>;", markdown))[0].children or []
    pieces: list[str] = []
    address, label_starts = "", 0
    for token in tokens:
        if token.type == "link_open":
            address, label_starts = str(token.attrs["href"]), len(pieces)
        elif token.type == "link_close":
            label = "".join(pieces[label_starts:])
            if "{" not in label and not holds_a_link(label):
                pieces[label_starts:] = [page_link(label, address)]
        else:
            pieces.append(_token_text(token, note))
    return one_line("".join(pieces))


def _token_text(token: "Token", note: str) -> str:
    if token.type == "code_inline" and (roller := _DICE_ROLLER.fullmatch(token.content)):
        return _rolled(roller[1].strip(), note)
    if token.type == "html_inline" and (tag := _TAG.match(token.content)):
        return " " if tag[1] else ""
    return " " if token.type.endswith("break") else token.content


def _rolled(command: str, note: str) -> str:
    """A command of Obsidian's Dice Roller."""
    command = _LINK_ROLLER.sub(lambda link: f"[[{unquote(link[1])}]]", command)
    if not (found := _TABLE_ROLLER.fullmatch(command)):
        return roll(from_obsidian(command.partition("|")[0])) or unsupported(command)
    path, _, block = (found[2] + (found[4] or "")).partition("^")
    target = path.rstrip("#").rpartition("/")[2].removesuffix(".md") or note
    keys = [f"{target}^{block}", f"^{block}"] if block else [target]
    return str(Link(block or target, keys, int(found[1] or 1) or 1))


def html_text(markup: str) -> str:
    return one_line(without_tags(markup))


def without_tags(markup: str) -> str:
    return scrub(html.unescape(with_only_tags((), markup) if "<" in markup else markup))


def with_only_tags(names: Collection[str], markup: str) -> str:
    """HTML with no other tags, and with words in angle brackets, such as <name>, kept as text."""
    require_few_pieces(markup.count("<") + markup.count("&"), "HTML tags and entities")
    markup = _without_unseen(markup)
    closed = {tag[2].lower() for tag in _ANY_TAG.finditer(markup) if tag[1]}

    def simplified(tag: re.Match[str]) -> str:
        name = (tag[2] or "").lower()
        if _is_text(tag, closed):
            return "&lt;" + tag[0][1:]
        kept = tag[0] if name in names else ""
        return f" {kept}" if name in _BREAKS else kept

    return _ANY_TAG.sub(simplified, markup)


def _without_unseen(markup: str) -> str:
    """Removes comments, scripts and styles. One that is never closed is left as it is."""
    pieces, done = [], 0
    opened: re.Match[str] | None = None
    for mark in _UNSEEN.finditer(markup):
        if opened and mark[0].lower() == (f"</{opened[1].lower()}>" if opened[1] else "-->"):
            pieces.append(markup[done : opened.start()])
            done, opened = mark.end(), None
        elif not opened and (mark[1] or mark[0] == "<!--"):
            opened = mark
    return "".join(pieces) + markup[done:]


def _is_text(tag: re.Match[str], closed: set[str]) -> bool:
    """Whether these are words in angle brackets: never closed, with no attributes, and standing as words do."""
    if not tag[2]:
        return tag[0] == "<"
    if tag[2].lower() in closed or _ATTRIBUTE.search(tag[0]):
        return False
    name = tag[0][1:-1].strip().lower()
    stands_alone = not re.match(r"[\w<&(]|\s++<", tag.string[tag.end() : tag.end() + 100])
    return name not in _OFTEN_UNCLOSED or (stands_alone and name not in _NEVER_WORDS)
