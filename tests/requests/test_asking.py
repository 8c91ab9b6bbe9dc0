import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from rolls import dice
from rolls.campaigns.services import make_current
from rolls.dice.games import GAMES
from rolls.log import proof
from rolls.requests import service
from tests.support.clients import Rest, mcp_client


def test_each_answer_is_a_roll_in_the_log(gm, player):
    asked = gm.call("request_roll", who=["Mira", "Tom", " MIRA "], notation="1d20+2 vs 15", label="Dexterity save")
    assert (asked["request"], asked["answers"], asked["pending"]) == (1, [], ["Mira", "Tom"])
    rolled = player.call("answer_request", request=1, who="mira")
    assert gm.call("request_roll", request=1)["pending"] == ["Tom"]
    player.call("answer_request", request=1, who="Tom", total=14)

    state = gm.call("request_roll", request=1)
    mira, tom = state["answers"]
    assert (state["status"], state["pending"]) == ("answered", [])
    assert (mira["who"], mira["number"], mira["total"]) == ("Mira", 1, rolled["rolls"][0]["result"] + 2)
    assert mira["success"] == (mira["total"] >= 15)
    assert (tom["total"], tom["verdict"], tom["flags"]) == (14, "failure", ["entered by hand"])
    entry = player.get("/v1/rolls/1").json()
    assert (entry["who"], entry["label"], entry["via"], entry["request"]) == ("Mira", "Dexterity save", "Player", 1)


def test_a_name_answers_once_however_taps_race(ask, player, campaign):
    ask(who=["Éowyn", "Tom"])

    def tap(name):
        return Rest(player.key).send("post", "/v1/requests/1/answers", {"who": name}).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(tap, ["Éowyn", "ÉOWYN", "e\u0301owyn ", "éowyn"] * 4))
    assert sorted(statuses) == [201] + [409] * 15
    assert campaign.rolls.count() == 1
    assert "already answered request 1, with roll #1" in player.refusal("answer_request", 409, request=1, who="éowyn")


@pytest.mark.parametrize(
    ("asked", "added", "rolled"),
    [
        ("1d20+2 vs 15", {"bonus": "3"}, "1d20+5 vs 15"),
        ("Save: 1d20+2 vs 15 # poison", {"bonus": "+1d4 - 1", "advantage": "adv"}, "2d20kh1+2+1d4-1 vs 15"),
        ("1d20 vs 1d20+2", {"bonus": "+1", "advantage": "dis"}, "2d20kl1+1 vs 1d20+2"),
        ("attack(+7, 1d8+4) vs 15", {"bonus": "1d4", "advantage": "adv"}, "attack(+7+1d4, 1d8+4) vs 15 adv"),
        ("attack(+7, 1d8+4) vs 15", {"bonus": "-2"}, "attack(+5, 1d8+4) vs 15"),
        ("pbta(+1)", {"bonus": "+1"}, "pbta(+2)"),
        ("blades(2)", {"bonus": "+1"}, "blades(3)"),
    ],
)
def test_a_players_own_bonus_is_rolled_and_shown(ask, player, players_link, campaign, asked, added, rolled):
    ask(asked)
    assert player.call("answer_request", request=1, who="Mira", **added)["notation"] == rolled
    card = player.get(f"{players_link}rolls/1/").text
    assert "Own bonus " in card
    assert ("Own advantage" in card or "Own disadvantage" in card) == ("advantage" in added)
    assert proof.check(campaign.rolls.get()) == proof.Proof.MATCHES


@pytest.mark.parametrize(
    ("asked", "sent", "words"),
    [
        ("1d20", {"who": "Tom"}, "does not ask 'Tom'. It awaits Mira."),
        ("1d20", {"bonus": "+1 vs 2"}, "A bonus is a whole number"),
        ("1d20", {"bonus": "1; 1d20"}, "A bonus is a whole number"),
        ("1d20", {"bonus": "1 2"}, "A bonus is a whole number"),
        ("1d20", {"total": 21}, "cannot make 21"),
        ("2d6", {"advantage": "adv"}, "takes no advantage"),
        ("1d20; 1d8", {"bonus": "1"}, "takes no bonus"),
        ("1d20; 1d8", {"total": 5}, "several rolls"),
        ("pbta(+1)", {"bonus": "1d4"}, "cannot be added"),
    ],
)
def test_a_refused_answer_leaves_the_request_open(ask, player, campaign, asked, sent, words):
    ask(asked)
    assert words in player.refusal("answer_request", **{"request": 1, "who": "Mira"} | sent)
    assert not campaign.rolls.exists()
    assert player.call("answer_request", request=1, who="Mira")["number"] == 1


def test_every_game_can_be_asked_for(ask, player):
    for game in GAMES.values():
        example = re.match(r"\w+\(.*?\)(?: vs \d+)?", game.example)[0]
        answer = player.call("answer_request", request=ask(example), who="Mira")
        assert answer["notation"] == dice.parse_formula(example).notation
        assert answer["verdict"]


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        ({"notation": "1d20"}, "either who and notation"),
        ({"who": [" "], "notation": "1d20"}, "names nobody"),
        ({"who": ["Mira"], "notation": "1d20 +"}, "character"),
        ({"who": [str(number) for number in range(51)], "notation": "d6"}, "50 people"),
        ({"who": ["Mira"], "notation": "d6", "wait": 46}, "'wait'"),
        ({"who": ["Mira"], "notation": "d6", "request": 1}, "cannot be changed"),
    ],
)
def test_a_bad_request_is_not_made(gm, campaign, sent, words):
    assert words in gm.refusal("request_roll", **sent)
    assert not campaign.requests.exists()


def test_the_text_of_an_answer_has_each_savers_damage_and_any_reroll(ask, gm, player, live_url):
    ask("save(2d1 fire, Ogre: +30) vs 15")
    player.call("answer_request", request=1, who="Mira")
    gm.call("reroll", number=1)
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
        assert re.search(r"#1 \[.*#2.*saves, takes 1", mcp.text("request_roll", request=1))


def test_open_requests_are_bounded(ask, gm, monkeypatch):
    monkeypatch.setattr(service, "MAX_OPEN", 2)
    ask(), ask()
    assert "2 open requests" in gm.refusal("request_roll", who="Mira, Tom", notation="d6")
    gm.call("request_roll", request=1, withdraw=True)
    assert gm.call("request_roll", who="Mira, Tom", notation="d6")["pending"] == ["Mira", "Tom"]


def test_a_request_ends_when_it_is_withdrawn_or_its_session_ends(ask, gm, player, campaign):
    ask(), ask()
    assert gm.delete("/v1/requests/1").status_code == 204
    assert "was withdrawn" in player.refusal("answer_request", 409, request=1, who="Mira")
    assert [state["request"] for state in player.get("/v1/requests").json()["results"]] == [2]
    gm.call("update_session", start="Next week")
    assert "lapsed" in player.refusal("answer_request", 409, request=2, who="Mira")
    assert player.get("/v1/requests").json()["results"] == []
    campaign.sessions.all().delete()
    assert ask() == 3
    listed = gm.get("/v1/requests?closed_too=true").json()["results"]
    assert [state["status"] for state in listed] == ["open", "lapsed", "withdrawn"]


def test_a_later_edit_of_a_saved_roll_does_not_change_a_request(ask, gm, player):
    gm.call("save_roll", name="dodge", notation="1d20+3", players_may_use=True)
    ask("@dodge vs 12")
    gm.call("save_roll", name="dodge", notation="1d4")
    assert player.call("answer_request", request=1, who="Mira")["notation"] == "1d20+3 vs 12"


def test_history_gives_the_rolls_that_are_asked_for_with_their_dice(gm, player):
    gm.call("update_session", notes="The mimic waits.")
    for who in ("Mira", "Tom", "mira"):
        player.call("dice_roll", notation="2d1+1", who=who)

    def numbers(**arguments):
        found = gm.call("roll_history", **arguments)
        assert set(found) == {"rolls"}
        return [roll["number"] for roll in found["rolls"]]

    assert numbers(after=1) == [3, 2]
    assert numbers(who="MIRA") == [3, 1]
    assert numbers(number=2) == numbers(query="#2") == [2]
    assert gm.call("roll_history", number=2)["rolls"][0]["dice"] == "2d1:[1,1] + 1"


def test_going_back_to_a_session_leaves_its_requests_lapsed(ask, gm, player, campaign):
    ask()
    first = campaign.sessions.get()
    make_current(first)
    assert gm.call("request_roll", request=1)["status"] == "open"
    gm.call("update_session", start="Next week")
    make_current(first)
    assert gm.call("request_roll", request=1)["status"] == "lapsed"
    assert "lapsed" in player.refusal("answer_request", 409, request=1, who="Mira")


def test_a_page_drops_a_request_that_lapsed_while_its_session_was_left(ask, gm, gm_client, players_link, campaign):
    ask()
    first = campaign.sessions.get()
    assert 'id="request-1"' in gm_client.get(players_link).text
    gm.call("update_session", start="Started by mistake")
    gm_client.post("/admin/campaigns/gamesession/", {"action": "make_current", "_selected_action": [first.pk]})
    campaign.refresh_from_db()
    assert campaign.current_session == first
    assert 'id="request-1"' not in gm_client.get(players_link).text


def test_too_long_a_wait_is_refused_with_the_limit(gm, campaign):
    assert "should be 45 or less" in gm.refusal("request_roll", who=["Mira"], notation="1d20", wait=60)
    assert not campaign.requests.exists()


def test_a_page_shows_the_newest_requests_for_as_many_people_as_fit(ask, gm, client, players_link):
    numbers = [ask(who=[f"Player {n}" for n in range(50)]) for _ in range(5)]

    def shown():
        page = client.get(players_link).text
        return [number for number in numbers if f'id="request-{number}"' in page], "Older requests" in page

    assert shown() == (numbers[1:], True)
    gm.call("request_roll", request=numbers[-1], withdraw=True)
    assert shown() == (numbers[:-1], False)
