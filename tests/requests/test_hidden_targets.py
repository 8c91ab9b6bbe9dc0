"""With a hidden target, what players get must be the same whatever the target is."""

import re

import pytest

from rolls import dice
from rolls.core.randomness import Stream
from rolls.operations.arguments import Arguments
from tests.support.clients import mcp_client

# Each is asked for with an easy target and with a hard one.
PAIRS = [
    ("1d20+2 vs {0} # {0} to resist", 1, 40),
    ("1d100 vs <={}", 100, 0),
    ("Save: 1d20 vs {0}; Again: 2#1d20+1 vs {0}", 1, 40),
    ("6d10>={}", 2, 10),
    ("{{1d20+5, 1d20+5}}cs>={}", 6, 25),
    ("1d20+1 vs 1d4+{}", 1, 40),
    ("attack(+7, 1d8+4 slashing) vs {}", 2, 40),
    ("save(8d6 fire, 2#+2) vs {}", 1, 40),
    ("pf2(+7) vs {}", 1, 40),
    ("coc({})", 99, 5),
    ("sanity({}, 0/1d6)", 99, 1),
    ("gurps({})", 18, 3),
    ("wfrp({})", 99, 6),
    ("mothership({})", 89, 1),
    ("dragonbane({})", 18, 1),
    ("dsa({0},{0},{0}, 7)", 19, 3),
    ("modiphius(2, {}, 1) vs 1", 19, 2),
    ("wod(7) vs {}", 2, 10),
    ("v5(6, 2) vs {}", 1, 9),
    ("savage(8) vs {}", 2, 30),
    ("daggerheart(+1) vs {}", 2, 40),
    ("red(+12) vs {}", 2, 40),
    ("traveller(+1) vs {}", 2, 20),
    ("fate(+2) vs {}", -4, 8),
    ("fate(+2) vs fate(+{})", 0, 8),
    ("shadowrun(6) vs shadowrun({})", 1, 20),
]
ON_EVERY_ROUTE = ("1d20+2 vs", "attack(", "sanity(", "wod(")


@pytest.mark.parametrize(("notation", "easy", "hard"), PAIRS)
def test_players_results_do_not_depend_on_the_target(notation, easy, hard):
    def seen(target, seed):
        formula = dice.parse_formula(notation.format(target))
        return dice.without_targets(formula.rolls, dice.roll_formula(formula, Stream(str(seed))).results)

    for seed in range(20):
        assert seen(easy, seed) == seen(hard, seed)
        assert all(result["rolls"] for result in seen(easy, seed)["results"])


def everything_a_player_gets(gm, player, link, live_url, notation):
    """Answers in each way, and reads every route. Times and form tokens differ between runs, so they are left out."""
    gm.call("request_roll", who=["Mira", "Tom", "Ann"], notation=notation, label="Save", hide_target=True)
    answer = {"request": 1, "who": "Mira"}
    sent = [
        answer | {"total": 9999},
        answer | {"bonus": "+999d999"},
        answer | {"bonus": "-50+1d0"},
        answer,
        answer | {"who": "Tom", "total": 9},
        answer | {"who": "Tom", "total": 5},
    ]
    seen = [player.send("post", "/v1/tools/answer_request", body).text for body in sent]
    seen += [
        player.send("post", "/v1/tools/reroll", {"number": 1} | it).text for it in ({}, {"add": "1"}, {"dice": [2]})
    ]
    pages = [
        "",
        "tv",
        "rolls/1/",
        "rolls/2/",
        "stats/",
        *(f"export/?format={it}" for it in ("csv", "markdown", "json")),
    ]
    for path in ("/v1/rolls", "/v1/requests", "/v1/requests/1", *(link + page for page in pages)):
        response = player.get(path)
        assert response.status_code == 200, path
        seen.append(response.getvalue().decode())
    for words in ("success", "failure", "hit", "miss", "vs", "40", "damage"):
        seen.append(player.get(f"/v1/rolls?query={words}").text)
    with mcp_client(f"{live_url}/mcp/{gm.key}") as chat:
        seen += [chat.call("fetch", id=f"ui://rollbook/cards?{it}=1")["text"] for it in ("request", "number")]
    seen += [str(player.call("roll_history")), str(player.call("roll_history", number=1))]
    noise = r"\d{4}-\d\d-\d\d[T ][\d:.]+|value=.[\w-]{20,}"
    return [re.sub(noise, "", text) for text in seen]


@pytest.mark.parametrize(("notation", "easy", "hard"), [pair for pair in PAIRS if pair[0].startswith(ON_EVERY_ROUTE)])
def test_no_route_tells_a_player_the_target(
    gm, player, players_link, live_url, campaign, monkeypatch, notation, easy, hard
):
    monkeypatch.setattr(Arguments, "stream", lambda _: _fixed_stream())
    runs, verdicts = [], []
    for target in (easy, hard):
        runs.append(everything_a_player_gets(gm, player, players_link, live_url, notation.format(target)))
        verdicts.append(gm.call("request_roll", request=1)["answers"][0]["success"])
        campaign.requests.all().delete()
        campaign.rolls.all().delete()
        type(campaign).objects.update(last_number=0)
    assert verdicts == [True, False]
    for with_easy, with_hard in zip(*runs, strict=True):
        assert with_easy == with_hard
        assert "fixed-seed" not in with_easy


def _fixed_stream():
    stream = Stream("fixed-seed")
    stream.chosen = False
    return stream


def test_the_gm_sees_and_finds_it_all(ask, gm, player):
    ask("1d20+30 vs 15", hide_target=True)
    own = player.call("answer_request", request=1, who="Mira")
    assert (own["notation"], own["total"]) == ("1d20+30", own["rolls"][0]["result"] + 30)
    assert not {"success", "verdict", "target", "margin"} & set(own)
    [answer] = gm.call("request_roll", request=1)["answers"]
    assert (answer["success"], answer["margin"]) == (True, own["total"] - 15)
    assert len(gm.call("roll_history", query="success")["rolls"]) == 1


def test_a_player_cannot_find_the_target_by_repeating_the_roll(ask, player, players_link):
    ask("1d20 vs 15", label="Save", hide_target=True)
    player.call("answer_request", request=1, who="Mira")
    player.call("dice_roll", notation="1d20 vs 15", who="Mira", label="Save")
    assert "Repeats #1" not in player.get(players_link).text


def test_a_gms_own_saved_roll_is_hidden_unasked(ask, gm, player, players_link):
    gm.call("save_roll", name="traitor", notation="Poisoned wine: 1d20+1 vs 17 # the duke did it")
    ask("@traitor", who=["Mira", "Tom"])
    seen = [player.call("answer_request", request=1, who="Mira"), player.call("roll_history")]
    seen += [player.get(path).text for path in ("/v1/requests", "/v1/rolls", players_link, f"{players_link}rolls/1/")]
    assert not re.search("traitor|Poisoned|vs 17|duke", str(seen))
    assert not player.call("roll_history", query="poisoned")["rolls"]
    assert "Poisoned wine" in str(gm.call("request_roll", request=1))
