"""Three evenings of play, through the SDK's client, with only what a model is told."""

import re

from mcp import StdioServerParameters

from rolls import dice
from rolls.core.randomness import Stream
from tests.support.clients import mcp_client
from tests.support.install import COMMAND, on_the_tests_database

FROM_A_PDF = """Wilderness Terrain
d8 Terrain
1–3 Rolling plains with
scattered copses
4–5 Dense forest
6 Swamp, home to 2d4 lizardfolk
7–8 Hills"""
FROM_A_SPREADSHEET = "d6\tFeature\tDanger\n1-2\tRuin\tLow\n3-4\tVillage\tNone\n5\tLair\tHigh\n6\tShrine\tLow"


def seed_for(notation, wanted):
    """The first seed whose results make the moment that the evening needs."""
    return next(it for it in map(str, range(5_000)) if wanted(*dice.roll_formula(notation, Stream(it)).results))


def test_a_combat_round_needs_no_arithmetic(mcp, player):
    """Each number that the model sends is a character's own, or is copied from the text of an earlier answer."""
    heroes, goblins = ["Aria", "Borin", "Cade", "Dara"], [f"Goblin {number}" for number in range(1, 7)]
    hit_points = dict.fromkeys(heroes, 30) | dict.fromkeys(goblins, 40)
    changes = [{"name": name, "max": most, "set": most, "initiative": "1d20+2"} for name, most in hit_points.items()]
    assert len(mcp.call("track", changes=changes)["order"]) == 10
    ambush = mcp.text("dice_roll", notation="Goblin stealth: d20+6 vs 13", secret=True)
    assert "do not tell the players" in ambush

    fireball = mcp.text("dice_roll", notation="Fireball: save(8d6 fire, Goblin: 6#+2) vs 15", who="Aria")
    wounds = re.findall(r"^(Goblin \d): .* takes (\d+)$", fireball, re.MULTILINE)

    swings = "Borin: attack(+5, 1d12+3 slashing) vs 15; Cade: attack(+7, 1d8+4 piercing) vs 15 adv"
    seed = seed_for(swings, lambda borin, cade: borin["outcome"] == "critical hit" and cade["margin"] == -1)
    attacks = mcp.text("dice_roll", notation=swings, seed=seed)
    wounds.append(("Goblin 1", re.search(r"^Borin: .* critical hit.* (\d+) slashing damage", attacks, re.MULTILINE)[1]))
    assert re.search(r"^Cade: .* miss", attacks, re.MULTILINE)
    inspired = mcp.text("reroll", number=4, add="Cade: 1d6")  # Dara's Bardic Inspiration
    wounds.append(("Goblin 2", re.search(r"^Cade: .* hit, (\d+) piercing damage", inspired, re.MULTILINE)[1]))

    scimitars = mcp.text("dice_roll", notation="Scimitar: 6#attack(+4, 1d6+2) vs 16")
    wounds.append(("Borin", re.search(r"of 6 succeeded, for (\d+) damage in all", scimitars)[1]))
    mcp.call("track", changes=[{"name": name, "add": f"-{damage}"} for name, damage in wounds])

    # The same round, worked out by the rules from the dice that the players saw.
    seen = {roll["number"]: roll for roll in player.get("/v1/rolls").json()["results"]}
    assert set(seen[2]) == {"number", "timestamp", "secret"}
    [blast], (borin, cade) = seen[3]["results"], seen[5]["results"]
    for name, save in zip(goblins, faces(blast, "save"), strict=True):
        hit_points[name] -= sum(faces(blast, "damage")) // (2 if save + 2 >= 15 else 1)
    assert (len(faces(borin, "damage")), len(faces(cade, "damage"))) == (2, 1)
    hit_points["Goblin 1"] -= sum(faces(borin, "damage")) + 3
    hit_points["Goblin 2"] -= sum(faces(cade, "damage")) + 4
    hits = [swing for swing in seen[6]["results"] if faces(swing, "attack")[0] + 4 >= 16]
    hit_points["Borin"] -= sum(sum(faces(hit, "damage")) + 2 for hit in hits)
    tracked = {tracker["name"]: tracker["value"] for tracker in mcp.call("track")["trackers"]}
    assert tracked == {name: max(0, left) for name, left in hit_points.items()}


def faces(result, kind):
    return [die["result"] for die in result["rolls"] if die["kind"] == kind]


def new_process(folder):
    """`rollbook stdio` on the tests' database: it knows only what was stored."""
    return StdioServerParameters(command=COMMAND, args=["stdio"], env=on_the_tests_database(folder).env)


def test_a_solo_game_resumes_in_a_new_process_with_one_call(mcp, tmp_path):
    mcp.call("save_table", id="signs", text="A crow\nA cold wind\nA bell\nA red moon", no_repeats=True)
    answer = mcp.call("dice_roll", notation="Is the door locked?: oracle(likely)")["outcome"]
    first = mcp.call("roll_table", table="signs", count=2)["entries"]
    mcp.call("roll_table", table="rumour", session_id="solo", count=3)
    mcp.call("update_session", notes="Kira is at the ruined tower.")

    with mcp_client(new_process(tmp_path)) as new_chat:
        resumed = new_chat.text("roll_history")
        rest = new_chat.call("roll_table", table="signs", count=2)["entries"]

    for part in ("ruined tower", "Own tables: signs", "signs 2/4", "(session_id 'solo') 33/36", f"({answer})"):
        assert part in resumed
    assert len({entry["resolved"] for entry in first + rest}) == 4


def test_thirty_hexes_come_from_two_pastes_in_one_call(mcp):
    terrain = mcp.call("save_table", id="terrain", text=FROM_A_PDF, pasted=True, roll_dice=True)
    assert "pasted: true" in mcp.refusal("save_table", id="feature", text=FROM_A_SPREADSHEET)
    feature = mcp.call("save_table", id="feature", text=FROM_A_SPREADSHEET, pasted=True)
    drawn = mcp.call("roll_custom_table", entries=["{{table:terrain}}; {{table:feature}}"], count=30)

    assert (terrain["title"], feature["title"]) == ("Wilderness Terrain", "Feature")
    assert terrain["entries"][2]["text"] == "Swamp, home to {{roll:2d4}} lizardfolk"
    land = r"Rolling plains with scattered copses|Dense forest|Swamp, home to [2-8] lizardfolk|Hills"
    hexes = [entry["resolved"] for entry in drawn["entries"]]
    assert len(hexes) == 30
    assert all(re.fullmatch(rf"({land}); Feature: \w+; Danger: \w+", text) for text in hexes)
    assert " | ".join(hexes) in mcp.text("roll_history", limit=1)
