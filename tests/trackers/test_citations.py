from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from rolls.log import amendments
from rolls.models import Roll
from tests.support.clients import mcp_client

# A d1 and a huge bonus or target make the damage known. Only a natural 1 or 20 could upset that, so seeds are fixed.
HIT, MISS = "attack(+50, 1d1+4) vs 10", "attack(+0, 1d1+4) vs 30"
FULL = {"Mira": 20, "Goblin": 20, "Goblin 1": 20, "Goblin 2": 20}


@pytest.fixture(autouse=True)
def fight(track):
    track(*({"name": name, "set": 20, "max": 20, "initiative": 9 - place} for place, name in enumerate(FULL)))


@pytest.fixture
def roll(gm):
    return lambda notation, **more: gm.call("dice_roll", notation=notation, seed="plain", **more)["number"]


@pytest.fixture
def lost(values):
    return lambda: {name: 20 - value for name, value in values().items() if value != 20}


def takes(name, number):
    return {"name": name, "add": f"-#{number}"}


@pytest.mark.parametrize(
    ("notation", "name", "expected"),
    [
        (HIT, "Mira", {"Mira": 5}),
        (MISS, "Mira", {}),
        (f"Goblin: 3#{HIT}", "Mira", {"Mira": 15}),
        (
            f"Goblin 1 at mira: {HIT}; Goblin 2 at Mira: {HIT}; Mira vs the Goblin 2: {HIT}",
            "*",
            {"Mira": 10, "Goblin 2": 5},
        ),
        (f"Goblin 1 at Mira: {HIT}; Mira at Goblin 1 (prone): {HIT}", "Goblin 1", {"Goblin 1": 5}),
        (f"Orc at Mira: {HIT}; Orc at Nobody: {MISS}", "*", {"Mira": 5}),
        ("save(9d1, Goblin: 2#-50, Mira: +50) vs 15", "*", {"Goblin 1": 9, "Goblin 2": 9, "Mira": 4}),
        ("save(9d1, Goblin: 2#-50, Mira: +50) vs 15", "Mira", {"Mira": 4}),
        ("save(9d1, +50) vs 15", "Mira", {"Mira": 4}),
        ("3d1", "Mira", {"Mira": 3}),
        ("sanity(50, 2/2)", "Mira", {"Mira": 2}),
    ],
)
def test_a_roll_is_applied_by_its_number(roll, track, lost, notation, name, expected):
    track(takes(name, roll(notation)))
    assert lost() == expected


@pytest.mark.parametrize(
    ("notation", "change", "cause"),
    [
        (f"Goblin 1: {HIT}", takes("*", 2), "names no tracker"),
        (f"Mira at Goblin 7: {HIT}", takes("*", 2), "names no tracker"),
        (f"Mira at Goblin 1: {HIT}", takes("Goblin 2", 2), "-#2.1"),
        ("save(9d1, 2#+0) vs 15", takes("Mira", 2), "do not say"),
        ("1d20+5; 1d8", takes("Mira", 2), "do not say"),
        ("1d20 vs 15", takes("Mira", 2), "no damage"),
        ("2d6", takes("*", 2), "one tracker's name"),
        (MISS, takes("*", 2), "Nothing changed"),
        (HIT, {"name": "Mira", "add": "#2"}, "needs a sign"),
        (HIT, takes("Mira", 2.2), "no result 2"),
        (HIT, takes("Mira", 1), "not a roll of dice"),
        (HIT, takes("Mira", 9), "no roll #9"),
    ],
)
def test_what_is_unclear_is_refused(gm, roll, lost, notation, change, cause):
    roll(notation)
    assert cause in gm.send("post", "/v1/tools/track", {"changes": [change]}).text
    assert lost() == {}


def test_an_attack_counts_once_until_it_is_undone(gm, roll, track, undo, lost):
    number = roll(HIT, secret=True)
    assert "earlier in this call" in gm.refusal("track", 409, changes=[takes("Mira", number)] * 2)
    entry = track(takes("Mira", number))["number"]
    assert f"to 'Mira' by #{entry}" in gm.refusal("track", 409, changes=[takes("Goblin", number)])
    undo(entry)
    track(takes("Goblin", number))
    assert lost() == {"Goblin": 5}


def test_plain_dice_count_once_for_each_tracker(gm, roll, track, lost):
    number = roll("3d1")
    track(takes("Mira", number), takes("Goblin", number))
    gm.refusal("track", 409, changes=[takes("mira", number)])
    assert lost() == {"Mira": 3, "Goblin": 3}


def test_the_latest_reroll_counts(gm, roll, track, lost):
    number = roll(MISS, label="Sword at Goblin 2")
    again = gm.call("reroll", number=number, add="40", label="Inspiration")["number"]
    entry = track(takes("*", number))["number"]
    assert lost() == {"Goblin 2": 5}
    assert f"from #{again} (after #{number})" in gm.get(f"/v1/rolls/{entry}").json()["summary"]
    gm.refusal("track", 409, changes=[takes("*", again)])


def test_a_later_reroll_makes_up_the_difference(gm, roll, track, lost):
    number = roll("30d1")
    track(takes("Mira", number))
    track(takes("Mira", gm.call("reroll", number=number, add="-22")["number"]))
    assert lost() == {"Mira": 8}


def test_an_attack_entered_by_hand_has_damage_only_if_it_missed(gm, track, lost):
    miss, hit = (gm.call("enter_roll", notation="attack(+5, 1d8) vs 15", total=total)["number"] for total in (9, 19))
    track(takes("Mira", miss))
    assert "no damage" in gm.refusal("track", changes=[takes("Mira", hit)])
    assert lost() == {}


def test_racing_calls_apply_a_roll_once(gm, live_url, roll, lost):
    body, key = {"changes": [takes("Mira", roll(HIT))]}, {"Authorization": f"Bearer {gm.key}"}
    with httpx2.Client(base_url=live_url, headers=key) as http, ThreadPoolExecutor(8) as threads:
        statuses = threads.map(lambda _: http.post("/v1/tools/track", json=body).status_code, range(8))
        assert sorted(statuses) == [200, *[409] * 7]
    assert lost() == {"Mira": 5}


def test_a_void_roll_is_refused(gm, roll):
    amendments.amend(Roll.objects.get(number=roll(HIT)), void_reason="cocked")
    assert "void" in gm.refusal("track", 409, changes=[takes("Mira", 2)])


@pytest.mark.parametrize("hidden_later", [False, True])
def test_players_learn_nothing_of_a_secret_source(gm, player, client, players_link, roll, track, hidden_later):
    number = roll(f"Orc at Mira: {HIT}; Orc at Goblin: {MISS}", secret=not hidden_later)
    entry = track(takes("Mira", number), takes("Goblin", number))["number"]
    page = f"{players_link}rolls/{entry}/"
    if hidden_later:
        assert "from #2" in client.get(page).text
        amendments.amend(Roll.objects.get(number=number), secret=True)
    seen = player.get(f"/v1/rolls/{entry}").json()
    assert [(change["name"], "sources" in change) for change in seen["changes"]] == [("Mira", False)]
    assert "from #" not in client.get(page).text + str(seen)
    assert not player.get("/v1/rolls", {"query": "from"}).json()["results"]
    assert "from #2" in gm.get(f"/v1/rolls/{entry}").json()["summary"]


def test_initiatives_are_read_from_rolls(gm, roll, track):
    request = gm.call("request_roll", who=["Tom"], notation="Tom: 1d20+2")["request"]
    answer = gm.call("answer_request", request=request, who="Tom", total=17)["number"]
    batch = roll("Mira: 3d1; Goblin: 2#12d1")
    cited = {"Tom": answer, "Mira": batch, "Goblin 2": batch}
    changed = track(*({"name": name, "initiative": f"#{number}"} for name, number in cited.items()))["trackers"]
    assert [tracker["initiative"] for tracker in changed] == [17, 3, 12]


def test_a_resistance_roll_adds_its_stress(gm, track, values):
    rolled = gm.call("dice_roll", notation="resistance(1)")
    track({"name": "Stress", "max": 9}, {"name": "Stress", "add": f"#{rolled['number']}"})
    assert values()["Stress"] == 6 - rolled["total"]


def test_skip_to_goes_on_to_that_names_next_turn(gm, track):
    answers = [track(skip_to=name) for name in ("goblin 1", "Goblin 2", "Goblin", "Goblin")]
    assert [(it["round"], it["turn"]) for it in answers] == [
        (1, "Goblin 1"),
        (1, "Goblin 2"),
        (2, "Goblin"),
        (3, "Goblin"),
    ]
    assert "Mira" in gm.refusal("track", 404, skip_to="Myra")
    assert "not in the fight" in gm.refusal("track", 409, changes=[{"name": "Torch", "set": 1}], skip_to="Torch")


def test_skip_to_can_be_undone(gm, track, undo):
    undo(track(skip_to="Goblin 2")["number"])
    assert gm.call("track")["turn"] == "Mira"


def test_the_text_explains_ties_and_names_the_fallen(gm, live_url, track):
    track({"name": "*", "initiative": "clear"})
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
        started = mcp.text("track", changes=[{"name": name, "initiative": 5} for name in ("Goblin", "Mira")])
        assert "Order: Mira, Goblin (ties go to the tracker made first)" in started
        assert "skip_to" in started
        assert "At 0, and in the order until removed: Goblin." in mcp.text(
            "track", changes=[{"name": "Goblin", "add": -25}]
        )


def test_the_gm_applies_a_roll_from_the_page(gm_client, roll, lost):
    gm_client.post("/c/main/trackers/nudge/", {"nudge": "-", "name": "Mira", "amount": f"#{roll(HIT)}"})
    assert lost() == {"Mira": 5}
