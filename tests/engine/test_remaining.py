import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tables.engine.compiled import Compiled
from tables.engine.remaining import Exhausted, Remaining
from tables.engine.textform import parse_text

CARDS = [f"card {n}" for n in range(54)]


@pytest.mark.parametrize(
    "text", ["\n".join(CARDS), "\n".join(["d100", *(f"{n + 1} {card}" for n, card in enumerate(CARDS)), "101 never"])]
)
def test_a_pool_gives_every_row_once_and_then_says_what_is_left(library, text):
    tables = library(main=text)
    table = tables.tables["main"]
    pool = Remaining(table)
    first = tables.texts(count=50, pool=pool)
    drawn = pool.pop_taken()
    assert (len(pool), len(drawn), pool.pop_taken()) == (4, 50, [])
    with pytest.raises(Exhausted, match="4 entries left"):
        tables.draw(count=5, pool=Remaining(table, drawn))
    assert sorted(first + tables.texts(count=4, pool=pool)) == sorted(CARDS)
    with pytest.raises(Exhausted, match="0 entries left"):
        tables.draw(pool=pool)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), max_size=40), st.randoms(use_true_random=False))
def test_a_pool_draws_as_the_table_of_its_remaining_rows_would(library, rows, random):
    lines = [(f"row {n} ^{weight}", gone) for n, (weight, gone) in enumerate([(1, False), *rows])]
    tables = library(
        main="\n".join(line for line, _ in lines), rest="\n".join(line for line, gone in lines if not gone)
    )
    table = tables.tables["main"]
    drawn = [key for key, (_, gone) in zip(table.keys, lines, strict=True) if gone]
    random.shuffle(drawn)
    for seed in "abcde":
        assert tables.text(seed=seed, pool=Remaining(table, drawn)) == tables.text("rest", seed=seed)


def test_a_deck_has_no_repeats_through_references_either(library):
    tables = library(main="{{table:deck}}", deck="\n".join(CARDS))
    assert sorted(tables.texts(count=30) + tables.texts("deck", count=24)) == sorted(CARDS)
    with pytest.raises(Exhausted, match="deck has 0"):
        tables.draw()


def test_a_session_covers_only_the_top_table(library):
    tables = library(main="a{{table:t}}\nb{{table:t}}", t="x")
    assert sorted(tables.texts(count=2, pool=Remaining(tables.tables["main"]))) == ["ax", "bx"]


def test_a_session_on_a_deck_draws_from_the_deck(library):
    tables = library(deck="a\nb\nc")
    table = tables.tables["deck"]
    deck = tables.decks["deck"] = Remaining(table, table.keys[:2])
    assert tables.text("deck", pool=Remaining(table)) == "c"
    assert deck.pop_taken() == [table.keys[2]]


def test_a_pool_respects_the_modifier(library):
    tables = library(main="d4\n1-2 low\n3-4 middle\n5 high\n6 top")
    table = tables.tables["main"]
    pool = Remaining(table)
    assert sorted(tables.texts(count=3, modifier=2, pool=pool)) == ["high", "middle", "top"]
    with pytest.raises(Exhausted, match="can reach"):
        tables.draw(modifier=2, pool=Remaining(table, pool.pop_taken()))
    assert tables.text(pool=pool) == "low"


def test_keys_survive_edits_of_other_rows_and_tell_twins_apart():
    before = Compiled(parse_text("joker\nace\njoker")).keys
    after = Compiled(parse_text("d6\n1 ace\n2 new\n3-4 joker\n5-6 joker")).keys
    assert (after[2], after[0], after[3]) == before
    assert len(set(after)) == 4
    assert max(map(len, after)) <= 40
    assert len(Remaining(Compiled(parse_text("ace\nking")), before)) == 1
