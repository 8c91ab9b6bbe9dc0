"""What a process keeps of its tables is bounded in bytes, and forgetting a table changes no result."""

import gc
import tracemalloc
import weakref

import pytest

from tables.builtin import sync_builtin_tables
from tables.engine.compiled import Compiled
from tables.engine.memory import parsed_bytes
from tables.engine.textform import read_text
from tables.models import RandomTable
from tables.storage import cache, finder


def cached(campaign, table_id):
    campaign.refresh_from_db()
    return cache.tables((campaign.pk, campaign.tables_stamp, table_id))


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "r?"),
        ("d500", "? Row"),
        ("", "Wolf ? and {{roll:1d6}} bats"),
        ("", "{{roll:1d6+?}} {{roll:2d8+?}}"),
        ("", "{{pick:?|ab|cd|ef|gh|ij}}"),
        ("A | B | C", "x? | yy | zz"),
    ],
)
def test_the_estimate_of_a_table_is_near_what_it_takes(head, row):
    text = "\n".join([head, *(row.replace("?", str(number)) for number in range(1, 501))])
    tracemalloc.start()
    try:
        table = Compiled(*read_text(text))
        _ = table.row_of_key
        gc.collect()
        taken, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 0.6 * taken < parsed_bytes(table.table, table.templates) + table.growth.size < 2 * taken


def test_the_odds_of_a_huge_die_are_not_kept(gm, campaign):
    gm.call("save_table", id="rare", text="d1000000\n1-5 Comet\n6-9 Eclipse")
    gm.call("get_random_table", table="rare")
    table = weakref.ref(cached(campaign, "rare")[0])
    assert gm.call("roll_table", table="rare", session_id="sky")["remaining"] == 1
    assert gm.call("roll_table", table="rare", session_id="sky")["remaining"] == 0
    gm.call("dice_roll", notation="1d6")  # the writer holds on to its latest call
    gc.collect()
    assert table() is None
    assert not cached(campaign, "rare")


def test_a_deck_that_is_forgotten_between_draws_repeats_no_card(gm, campaign, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_GROWTH_BYTES", 12_000)
    gm.call("save_table", id="deck", text="\n".join(f"Card {number}" for number in range(30)), no_repeats=True)
    cards, was_kept = set(), set()
    for _ in range(30):
        cards.add(gm.call("roll_table", table="deck")["entries"][0]["resolved"])
        was_kept.add(bool(cached(campaign, "deck")))
    assert len(cards) == 30
    assert was_kept == {True, False}


def test_campaigns_keep_their_tables_apart_after_an_upgrade_changes_a_built_in_one(gm, other_gm, guest):
    gm.call("save_table", id="plot", text="The {{var:killer}} did it")
    gm.call("save_table", id="weather", text="Blood rain", players_may_use=True)
    other_gm.call("save_table", id="heist", text="Rob the {{var:mark}}")
    RandomTable.objects.builtin().filter(slug="omens").update(title="As an earlier release had it")
    sync_builtin_tables()

    gm.call("roll_table", table="plot", inputs={"killer": "duke"})
    gm.call("roll_table", table="weather")
    assert "no table 'plot'" in other_gm.refusal("get_random_table", status=404, table="plot")
    assert guest.call("roll_table", table="weather")["entries"][0]["resolved"] != "Blood rain"
    assert other_gm.call("roll_table", table="heist", inputs={"mark": "bank"})["rolled_count"] == 1


def test_one_call_cannot_load_any_number_of_large_tables(gm, monkeypatch):
    monkeypatch.setattr(finder, "MAX_BYTES_OF_A_CALL", 1)
    assert gm.call("roll_table", table="weather", count=3)["rolled_count"] == 3
    assert "too many large tables" in gm.refusal("roll_custom_table", entries=["{{table:weather}} {{table:omens}}"])


def test_one_call_cannot_work_out_the_odds_of_many_huge_dice(gm):
    draws = "".join(f"{{{{table:reaction|roll:d{1_000_000 - less}*100-98}}}}" for less in range(6))
    gm.call("save_table", id="reaction", text="2d6\n2 Hostile")
    assert "too much work" in gm.refusal("roll_custom_table", entries=[draws])


def test_the_rolls_of_a_table_give_the_garbage_collector_little_to_visit():
    text = "\n".join(f"{{{{roll:1d6+{number}}}}} {{{{roll:2d8+{number}}}}}" for number in range(2_000))
    gc.collect()
    before = len(gc.get_objects())
    table = Compiled(*read_text(text))
    gc.collect()
    assert len(gc.get_objects()) - before < 8 * len(table.templates)
