"""A deletion goes in steps that are small in rows and in bytes, so that it never holds the write lock for long."""

import pytest
from django.db.models.deletion import Collector

from rolls.campaigns.models import Campaign
from rolls.log import deleting
from rolls.models import JournalEntry, Roll, WordIndex
from rolls.services import sessions


@pytest.fixture
def steps(monkeypatch):
    """What each transaction deleted, as a count for each model."""
    deleted, delete = [], Collector.delete

    def delete_and_note(collector):
        total, counts = delete(collector)
        deleted.append(counts)
        return total, counts

    monkeypatch.setattr(Collector, "delete", delete_and_note)
    return deleted


def test_a_session_is_deleted_in_several_steps(gm, campaign, monkeypatch, steps):
    rests = []
    monkeypatch.setattr(deleting, "ROWS_IN_A_STEP", 2)
    monkeypatch.setattr(deleting, "sleep", rests.append)
    for title in ("Doomed", "Kept"):
        gm.call("update_session", start=title)
        for _ in range(4):
            gm.call("dice_roll", notation="1d6")
            gm.call("update_session", add_note=title)
    steps.clear()
    sessions.delete(campaign.sessions.filter(title="Doomed"))
    assert steps == [*[{"rolls.Roll": 2}] * 2, *[{"rolls.JournalEntry": 2}] * 2, {"campaigns.GameSession": 1}]
    assert len(rests) == 4
    assert list(Roll.objects.order_by("number").values_list("number", flat=True)) == [5, 6, 7, 8]
    assert list(JournalEntry.objects.values_list("text", flat=True)) == ["Kept"] * 4


def test_large_rows_of_a_campaign_go_one_at_a_time(gm, owner_client, campaign, monkeypatch, steps):
    monkeypatch.setattr(deleting, "CHARACTERS_IN_A_STEP", 10_000)
    for notation in ("d6", "d6", "d6", "2000d1000000", "2000d1000000"):
        gm.call("dice_roll", notation=notation)
    for version in range(2):
        gm.call("save_table", id="long", text="\n".join(f"Row {row} of version {version}" for row in range(600)))
    for block in range(2):
        WordIndex.objects.create(campaign=campaign, source="log", block=block, words=" word" * 2_000)
    steps.clear()
    owner_client.post(f"/admin/campaigns/campaign/{campaign.pk}/delete/", {"post": "yes"})
    assert not Campaign.objects.filter(pk=campaign.pk).exists()
    assert [step["rolls.Roll"] for step in steps if "rolls.Roll" in step] == [3, 1, 1]
    for model in ("rolls.WordIndex", "tables.TableVersion"):
        assert [step for step in steps if model in step] == [{model: 1}] * 2
