"""Large changes to tables are written in short transactions, and lose nothing by it."""

import pytest

from tables.models import RandomTable
from tables.storage import bulk, editing, open_pools


@pytest.fixture(autouse=True)
def smallest_steps(monkeypatch):
    monkeypatch.setattr(bulk, "STEP_BYTES", 1)


def history(slug):
    return [version.saved_values()["text"] for version in RandomTable.objects.get(slug=slug).versions.reverse()]


def test_every_kind_of_change_keeps_the_version_before_it(gm):
    gm.call("save_table", id="name", text="Mira")
    for slug in ("inn", "shop"):
        gm.call("save_table", id=slug, text="Empty")
    paste = "# Inn [id: inn]\n{{table:name}} pours\n\n# Shop [id: shop]\n{{table:name}} sells"
    assert gm.send("post", "/v1/imports", {"text": paste, "existing": "replace"}).status_code == 200
    assert gm.send("patch", "/v1/tables/name", {"id": "person"}).status_code == 200
    assert history("inn") == ["Empty", "{{table:name}} pours", "{{table:person}} pours"]
    assert history("shop") == ["Empty", "{{table:name}} sells", "{{table:person}} sells"]


def test_deleting_in_steps_reaches_every_table_and_no_other(gm, other_gm, campaign):
    for caller in (gm, other_gm):
        for slug in ("inn", "shop", "road"):
            caller.call("save_table", id=slug, text="Empty")
    editing.delete(list(campaign.tables.all()))
    assert "no table" in gm.refusal("roll_table", 404, table="road")
    assert not campaign.tables.in_use()
    assert RandomTable.objects.in_use().exclude(campaign=None).count() == 3


def test_a_call_that_opens_too_many_decks_takes_no_card(gm, monkeypatch):
    monkeypatch.setattr(open_pools, "MAX_DECKS", 1)
    gm.call("save_table", id="omen", text="Crow\nComet", no_repeats=True)
    assert "different decks" in gm.refusal("roll_custom_table", entries=["{{table:omen}} {{table:playing_cards}}"])
    assert gm.call("roll_table", table="omen")["remaining"] == 1
