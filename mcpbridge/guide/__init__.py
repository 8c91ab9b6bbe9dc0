"""The guide, written once for `search`, `fetch`, the MCP resources and the site. One Markdown file is one page."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from math import log
from pathlib import Path

from rolls.core.text import shorten

_FILLER = frozenset(
    "a an and are can do does for how i in is it me my of on or roll rolling the to use what with you".split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?<=\w{5})(ing|es|ed|e)$|(?<=\w\w[^s])s$")  # a short word loses only a plural's "s"


@dataclass(frozen=True)
class Page:
    id: str
    title: str
    keywords: list[str]
    order: int
    text: str

    @cached_property
    def snippet(self) -> str:
        return shorten(" ".join(self.text.partition("\n\n")[0].split()), 200)

    @cached_property
    def weights(self) -> dict[str, float]:
        """How strongly each word marks this page."""
        places = {self.text: 0.25, " ".join(self.keywords): 0.8, f"{self.id} {self.title}": 1.0}
        return {term: weight for text, weight in places.items() for term in terms(text)}


@cache
def pages() -> dict[str, Page]:
    found = sorted(map(_read, Path(__file__).parent.glob("*.md")), key=lambda page: page.order)
    return {page.id: page for page in found}


def _read(path: Path) -> Page:
    _, front_matter, text = path.read_text(encoding="utf-8").split("+++", 2)
    return Page(id=path.stem, text=text.strip(), **tomllib.loads(front_matter))


def terms(text: str) -> list[str]:
    """The words that carry meaning, cut so that "exploding" and "explodes" are the same."""
    words = re.findall(r"[^\W_]+%?", text.casefold())
    meaningful = [word for word in words if word not in _FILLER] or words
    return list(dict.fromkeys(_ENDING.sub("", word) for word in meaningful))


def rank(wanted: list[str]) -> list[tuple[Page, float]]:
    """The pages that hold any of the terms, each with a relevance up to 1. A rare term counts for more."""
    everything = pages().values()
    rarity = {
        term: log(1 + len(everything) / (0.5 + sum(page.weights.get(term, 0) for page in everything)))
        for term in wanted
    }
    scores = ((page, sum(page.weights.get(term, 0) * rarity[term] for term in wanted)) for page in everything)
    return [(page, round(score / sum(rarity.values()), 3)) for page, score in scores if score]
