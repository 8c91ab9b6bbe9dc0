import re
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import tables
from rolls.core.randomness import Stream
from tables.engine.checks import check
from tables.engine.compiled import Compiled
from tables.engine.draw import draw
from tables.engine.links import Graph, links_of
from tables.engine.remaining import Remaining
from tables.engine.template import references
from tables.engine.textform import parse_text

FILES = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((Path(tables.__file__).parent / "builtin").glob("*.toml"))
}
TABLES = {
    table_id: replace(parse_text(file["text"]), id=table_id, no_repeats=file.get("no_repeats", False))
    for table_id, file in FILES.items()
}
COMPILED = {table_id: Compiled(table) for table_id, table in TABLES.items()}
GRAPH = Graph({table_id: links_of(table) for table_id, table in COMPILED.items()})
LISTS = {
    "fantasy": "encounters_fantasy loot tavern",
    "scifi": "encounters_scifi",
    "modern": "encounters_modern",
    "": "weather complication npc_personality npc_secret npc_occupation plot_hook rumour settlement_quirk",
}
BADLY_SPLICED = re.compile(r"[{}|^\\]|\s\s|\s[,.;:]|[,.;:][,.;:]|[.?]\"\.|^\s|\s$|\b(an?|the) (an?|the)\b|\b1 \w+s\b")


class Library:
    def find(self, table_id, referrer):
        return COMPILED[table_id]

    def deck(self, table):
        return Remaining(table)


def texts(table_id, count, **options):
    drawn = draw(COMPILED[table_id], Library(), Stream("content"), count=count, **options)
    return [entry["resolved"] for entry in drawn.entries]


def every_row(table_id):
    """Draws until each row has come up five times."""
    table = COMPILED[table_id]
    seen = Counter()
    stream = Stream("content")
    while len(seen) < len(table.table.rows) or min(seen.values()) < 5:
        (entry,) = draw(table, Library(), stream).entries
        seen[entry["index"]] += 1
        yield entry["resolved"]


@pytest.mark.parametrize("table_id", FILES)
def test_a_table_is_described(table_id):
    file = FILES[table_id]
    assert set(file) - {"no_repeats"} == {"title", "genre", "description", "tags", "text"}
    assert file["title"]
    assert file["tags"]
    assert file["genre"] in LISTS
    assert re.fullmatch(r"[A-Z][^.]+\.", file["description"])


@pytest.mark.parametrize("table_id", TABLES)
def test_a_table_has_no_problems(table_id):
    assert check(COMPILED[table_id], GRAPH) == []


@pytest.mark.parametrize("table_id", TABLES)
def test_no_entry_is_written_twice(table_id):
    cells = [cell.casefold() for row in TABLES[table_id].rows for cell in row.cells]
    assert len(set(cells)) == len(cells)


@pytest.mark.parametrize(("genre", "table_id"), [(genre, each) for genre, ids in LISTS.items() for each in ids.split()])
def test_a_list_is_weighted_and_has_thirty_entries(genre, table_id):
    assert FILES[table_id]["genre"] == genre
    assert TABLES[table_id].dice is None
    assert len(TABLES[table_id].rows) >= 30


@pytest.mark.parametrize("table_id", TABLES)
def test_every_row_resolves_to_clean_text(table_id):
    assert [text for text in every_row(table_id) if not text or BADLY_SPLICED.search(text)] == []


@pytest.mark.parametrize("table_id", [table_id for table_id, file in FILES.items() if not file["genre"]])
def test_a_table_for_any_genre_draws_only_on_others_like_it(table_id):
    assert {FILES[other]["genre"] for other in references(TABLES[table_id])} <= {""}


@pytest.mark.parametrize("table_id", ["npc_occupation", "npc_personality", "npc_secret", "gems"])
def test_a_phrase_fits_inside_a_sentence(table_id):
    assert [text for text in every_row(table_id) if not re.fullmatch(r"[a-z][^.,;:?!]+", text)] == []


def test_a_complete_npc_is_one_sentence_from_the_three_tables():
    assert references(TABLES["npc_full"]) == {"npc_occupation", "npc_personality", "npc_secret"}
    assert all(re.fullmatch(r"[A-Z][^.A-Z]+\.", text) for text in texts("npc_full", 100))


@pytest.mark.parametrize(("modifier", "mood"), [(-20, "Violent."), (20, "Devoted.")])
def test_a_large_modifier_reaches_an_end_of_the_reaction_table(modifier, mood):
    assert all(text.startswith(mood) for text in texts("reaction", 20, modifier=modifier))


def test_omens_have_a_row_for_each_d66_result():
    totals = [10 * tens + units for tens in range(1, 7) for units in range(1, 7)]
    assert [row.range for row in TABLES["omens"].rows] == [(total, total) for total in totals]


def test_names_can_be_drawn_by_column():
    names = TABLES["names"]
    assert names.columns == ("Human", "Elf", "Dwarf", "Goblin")
    assert set(texts("names", 20, column="Elf")) <= {row.cells[1] for row in names.rows}


def test_the_deck_deals_54_different_cards():
    cards = set(texts("playing_cards", 54))
    assert len(cards) == 54
    assert {"Red Joker", "Black Joker", "Ace of Spades"} <= cards
