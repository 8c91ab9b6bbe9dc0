"""Holds the manual to the product: its links, its examples, and the names that it lists."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from diceproject.api.routes import RESOURCES
from mcpbridge import catalog

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
MARKDOWN = MarkdownIt("commonmark").enable("table")


def examples(language):
    blocks = ((page, token) for page, text in PAGES.items() for token in MARKDOWN.parse(text))
    return [pytest.param(token.content, id=page) for page, token in blocks if token.info == language]


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_somewhere(page):
    for link in re.findall(r'(?:href|src)="([^":]+)"', MARKDOWN.render(PAGES[page])):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_is_one_click_from_the_readme():
    linked = set(re.findall(r'href="([^"#]+)', MARKDOWN.render(PAGES["README.md"])))
    assert set(PAGES) - linked == {"README.md"}


@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_runs(code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("code", examples("json"))
def test_a_json_example_is_json(code):
    assert json.loads(code)


@pytest.mark.parametrize("tool", catalog.TOOLS.values(), ids=catalog.TOOLS)
def test_a_tool_is_listed_with_its_arguments(tool):
    [row] = [row for row in PAGES["docs/tools.md"].splitlines() if re.match(rf"\| [^|]*`{tool.name}`", row)]
    arguments = {name + "?" * (not field.is_required()) for name, field in tool.arguments.model_fields.items()}
    assert arguments - set(re.findall("`(.+?)`", row)) <= {"label?", "who?", "secret?", "seed?"}


def test_every_rest_resource_is_listed():
    assert all(f"`/v1/{path.partition('/')[0]}`" in PAGES["docs/tools.md"] for path in RESOURCES)
