"""What release 0.1.0 stored still rolls as it did. That release made the vectors, so never make them again."""

import json
import shlex
from hashlib import blake2b
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps

from rolls.core.randomness import Stream
from rolls.dice import roll_formula, upgraded
from rolls.log import proof
from rolls.models import Roll, SavedRoll
from tables.engine.compiled import Compiled
from tables.models import DrawnRow, Pool, RandomTable, TableVersion

VECTORS = json.loads(Path(__file__).with_name("release-0.1.0-vectors.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("spelling", ["typed", "stored"])
@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["typed"])
def test_old_notation_gives_its_old_results(vector, spelling):
    results = roll_formula(upgraded(vector[spelling]), Stream(vector["seed"])).results
    assert [result["total"] for result in results] == vector["totals"]
    assert [die["result"] for result in results for die in result["rolls"]] == vector["faces"]
    assert len([result for result in results if result.get("success")]) == vector["successes"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CEIL(1d6 / 2)  +3", "CEIL(1d6 / 2)  +3"),
        ("Loss 0/1d6: 1/1d4 # 0/1d6", "Loss 0/1d6: (1)/1d4 # 0/1d6"),
        ("1d20+@bless adv; @bite vs AC 15", "1d20+@bless adv; @bite vs 15"),
        ("ceil(@bite/2*3)", "ceil(ceil(@bite/2)*3)"),
    ],
)
def test_only_what_changed_is_respelt(old, new):
    assert upgraded(old) == new


def test_an_old_entry_is_checked_and_replayed_by_its_old_meaning(gm_client, gm, campaign):
    gm.call("dice_roll", notation="9#ceil(ceil(1d6/2)*3)", seed="old")
    roll = Roll.objects.get()
    roll.data["notation"] = "9#ceil(1d6/2*3)"
    assert proof.check(roll) == proof.Proof.DIFFERS
    Roll.objects.update(data=roll.data | {"v": 1})
    page = gm_client.get(f"/c/{campaign.slug}/rolls/1/").context
    assert page["proof"] == proof.Proof.MATCHES
    assert shlex.split(page["command"])[-1] == "9#ceil(ceil(1d6/2)*3)"


def test_an_old_label_that_now_looks_like_a_roll_is_left_out_of_the_replay():
    results = roll_formula("2#1d20", Stream("old")).results
    roll = Roll(kind="dice", seed="old", data={"v": 1, "notation": "Save (2), again: 2#1d20", "results": results})
    assert (proof.check(roll), proof.replay_notation(roll)) == (proof.Proof.MATCHES, "1d20; 1d20")


def test_an_old_label_that_now_opens_a_contest_is_left_out_of_the_replay():
    results = [roll_formula("1d20+2", Stream("old")).results[0] | {"label": "5+1d20 vs Ogre"}]
    roll = Roll(kind="dice", seed="old", data={"v": 1, "notation": "5+1d20 vs Ogre: 1d20+2", "results": results})
    assert (proof.check(roll), proof.replay_notation(roll)) == (proof.Proof.MATCHES, "1d20+2")


def test_an_old_trail_is_checked_by_its_old_meaning():
    (vector,) = [vector for vector in VECTORS if vector["typed"] == "6#ceil(1d6/2*3)"]
    trail = [{"notation": "ceil(1d6/2*3)", "result": total} for total in vector["totals"]]
    assert proof.trail_matches(trail, vector["seed"], version=1)
    assert not proof.trail_matches(trail, vector["seed"])


def migrate(app):
    (path,) = Path(apps.get_app_config(app).path).glob("migrations/*_respell_*.py")
    import_module(f"{app}.migrations.{path.stem}").respell(apps, None)


def test_saved_rolls_are_respelt(campaign):
    SavedRoll.objects.create(campaign=campaign, name="pool", notation="Pool: 5d10!>8")
    migrate("rolls")
    assert SavedRoll.objects.get().notation == "Pool: 5d10!cs>=8"


def test_tables_are_respelt_and_their_drawn_rows_stay_drawn(campaign):
    row = "Lose 0/1d6: {{pick:{{roll:0/1d6}}|{{table:loot|count:3d6!>4}}}}"
    old = f"ceil(1d4/2*1)\n1 {row}\n2 {{{{roll:1d{{1,2}}}}}} rats"
    table = RandomTable.objects.create(campaign=campaign, slug="old", title="Old", text=old, dice="ceil(1d4/2*1)")
    TableVersion.objects.create(table=table, number=1, values={"text": old})
    key = blake2b(json.dumps([row]).encode(), digest_size=16).hexdigest()
    DrawnRow.objects.create(pool=Pool.objects.create(campaign=campaign, table=table), key=f"{key}-0")
    migrate("tables")
    table.refresh_from_db()
    assert table.text.splitlines() == [
        "ceil(ceil(1d4/2)*1)",
        "1 Lose 0/1d6: {{pick:{{roll:(0)/1d6}}|{{table:loot|count:3d6!cs>=4}}}}",
        "2 {{roll:1d{1,2}}} rats",
    ]
    assert (table.dice, table.versions.get().values["text"]) == ("ceil(ceil(1d4/2)*1)", table.text)
    assert DrawnRow.objects.get().key == Compiled(table.as_table()).keys[0]
