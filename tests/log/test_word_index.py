"""A search through the index finds just what reading every row would."""

import random
import re
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rolls.campaigns import callers, services
from rolls.campaigns.access import Role
from rolls.campaigns.models import Campaign
from rolls.journal import entries as journal
from rolls.log import amendments, queries
from rolls.models import JournalEntry, Roll, WordIndex
from rolls.search import blocks, indexing

LABELS = ["Attack", "Stealth check", "Straße", "竜の巣", "100% sure_thing", "Ψυχή", "after #1200"]
WORDS = [
    *("attack", "TAC", "stealth", "check", "STRASSE", "の", "0%", "e_t", "ψυχ", "mira", "roy", "1d20", "=", "7", "who"),
    *("voided", "void", "secret", "hand", "seed", "dragon", "#41", "#1200", "#2999", "xyzzy", "rare", "%"),
]


@pytest.fixture
def catch_ups(monkeypatch):
    asked = []
    monkeypatch.setattr(indexing, "catch_up_later", asked.append)
    return asked


@pytest.fixture
def long_log(campaign, catch_ups):
    """Rolls 5 to 5,299, in two game sessions, with one block missing."""
    chance, rolls = random.Random(1), []
    sessions = [services.start_session(campaign.pk) for _ in range(2)]
    for number in (*range(5, 3_000), *range(4_000, 5_300, 10)):
        result = {"notation": "1d20", "total": chance.randint(1, 20), "rolls": [], "breakdown": "", "reading": ""}
        roll = Roll(
            campaign=campaign,
            session=sessions[number // 2_700],
            number=number,
            kind="manual" if chance.random() < 0.01 else "dice",
            secret=chance.random() < 0.1,
            who=chance.choice(["Mira", "Émile Roy", ""]),
            label="rare" if chance.random() < 0.003 else chance.choice(LABELS),
            note="A dragon" if chance.random() < 0.01 else "",
            void_reason="Cocked" if chance.random() < 0.01 else "",
            seed_chosen=chance.random() < 0.01,
            data={"v": 2, "notation": "1d20", "results": [result]},
        )
        roll.seal()
        rolls.append(roll)
    Roll.objects.bulk_create(rolls)
    Campaign.objects.filter(pk=campaign.pk).update(last_number=5_299)
    return sessions


def found(caller, size=30, **wanted):
    return [roll.number for roll in queries.page(caller, queries.Filter(**wanted), size)[0]]


@pytest.mark.parametrize("longest_index", [blocks.MAX_LENGTH, 3_000])
def test_the_index_changes_no_result(long_log, monkeypatch, longest_index):
    monkeypatch.setattr(blocks, "MAX_LENGTH", longest_index)
    indexing.catch_up()
    assert WordIndex.objects.count() == 10
    WordIndex.objects.filter(block=1, source="open log").delete()
    chance, gm, hits = random.Random(2), callers.for_shell("Test"), 0
    for _ in range(70):
        caller, size = replace(gm, role=chance.choice([Role.GM, Role.PLAYER])), chance.choice([3, 250])
        options = {
            "who": chance.choice(["mira", "ÉMILE  roy"]),
            "kind": chance.choice(["dice", "manual"]),
            "session_id": chance.choice(long_log).pk,
            "before": chance.randrange(6_000),
            "after": chance.randrange(3_000),
        }
        wanted = {name: value for name, value in options.items() if chance.random() < 0.15}
        wanted["text"] = " ".join(chance.sample(WORDS, chance.choice([1, 1, 2])))
        expected = list(queries.find(caller, queries.Filter(**wanted)).values_list("number", flat=True)[:size])
        assert found(caller, size, **wanted) == expected, wanted
        hits += bool(expected)
    assert hits > 25


def test_a_search_that_finds_nothing_reads_only_the_last_block(long_log, catch_ups, campaign):
    caller = callers.for_shell("Test")
    assert (found(caller, text="xyzzy"), catch_ups) == ([], [campaign.pk])
    indexing.catch_up()
    for text in ("xyzzy", "attack stealth"):
        with CaptureQueriesContext(connection) as made:
            assert found(caller, text=text) == []
        [searching] = [query["sql"] for query in made if "open_words" in query["sql"]]
        assert "BETWEEN 5000 AND 5290" in searching


def test_an_amended_roll_is_found_as_it_now_stands(long_log, owner_client):
    gm = callers.for_shell("Test")
    player = replace(gm, role=Role.PLAYER)
    amendments.amend(queries.get(gm, 77), label="Ambush", secret=True)
    indexing.catch_up()
    assert (found(gm, text="ambush"), found(player, text="ambush")) == ([77], [])
    assert not WordIndex.objects.filter(source="open log", words__contains="ambush")
    amendments.amend(queries.get(gm, 77), label="Ambuscade", secret=False)
    assert found(player, text="ambusc") == [77]
    indexing.catch_up()
    assert found(player, text="ambusc") == [77]
    page = owner_client.get("/admin/rolls/roll/?q=ambusc").text
    assert re.findall(r'class="field-number"><a [^>]*>(\d+)<', page) == ["77"]


def test_a_roll_amended_while_its_block_is_indexed_is_not_lost(long_log, monkeypatch):
    gm = callers.for_shell("Test")
    stored = blocks.Builder.stored
    monkeypatch.setattr(
        blocks.Builder, "stored", lambda self: amendments.amend(queries.get(gm, 4_010), label="Late") and stored(self)
    )
    indexing.catch_up()
    assert found(gm, text="late") == [4_010]


def test_the_index_changes_no_result_in_the_journal(campaign, catch_ups):
    caller, chance, session = callers.for_shell("Test"), random.Random(3), services.start_session(campaign.pk)
    vocabulary = ["torch", "orc", "Séverine", "竜の巣", "owes", *(f"name{number}" for number in range(400))]
    drafts = [journal.draft(caller, " ".join(chance.sample(vocabulary, 4))) for _ in range(3_100)]
    for draft in drafts:
        draft.session = session
    JournalEntry.objects.bulk_create(drafts)
    searches = ["orc", "rch", "severine", "の", "name39 owes", "who owes name7 gold", "xyzzy plugh", "name12", "!"]

    def results():
        return [
            (journal.best_matches(caller, it, 40), journal.newest_matching(caller, journal.of(caller), it, 99))
            for it in searches
        ]

    unindexed = results()
    indexing.catch_up()
    assert WordIndex.objects.filter(source="journal").count() >= 3
    assert results() == unindexed
    assert [bool(best) for best, _ in unindexed] == [True, False, True, True, True, True, False, True, False]
