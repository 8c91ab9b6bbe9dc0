import httpx2
import pytest

from rolls.campaigns import callers
from rolls.log import writer
from rolls.models import Roll, Tracker
from rolls.services import history
from rolls.trackers import past, service
from tests.support.clients import mcp_client

MIRA = {"name": "Mira", "set": 20, "initiative": 10}
LURKER = {"name": "Lurker", "set": "1d9137+80000", "note": "unseen", "initiative": 15}
GIVEAWAYS = ("lurker", "unseen", "d9137")


@pytest.fixture
def all_that_players_get(gm, player, client, players_link, live_url):
    def gather():
        numbers = list(Roll.objects.values_list("number", flat=True))
        pages = ["", "tv", "stats/", *(f"export/?format={name}" for name in ("csv", "json", "markdown"))]
        pages += [f"rolls/{number}/" for number in numbers]
        told = [client.get(players_link + page).getvalue().decode() for page in pages]
        told += [player.get(f"/v1/{path}").text for path in ("rolls", "trackers", "trackers/lurk")]
        told.append(str(player.call("roll_history")))
        with httpx2.stream("GET", f"{live_url}/live{players_link}?after=0.0&play=none", verify=False) as stream:
            events = (line for line in stream.iter_lines() if line.startswith("data"))
            told += [next(events), next(events)]
        with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
            for roll in Roll.objects.all():
                card = mcp.call("fetch", id=f"ui://rollbook/cards?number={roll.number}&seed={roll.seed}")
                told.append(card["text"])
        assert all(not player.get("/v1/rolls", {"query": word}).json()["results"] for word in GIVEAWAYS[1:])
        return "\n".join(told).lower()

    return gather


def leaks(told, *more):
    return [word for word in (*GIVEAWAYS, *more) if word in told]


def test_a_secret_tracker_reaches_no_player(gm, player, track, undo, all_that_players_get):
    value = track(MIRA, LURKER | {"secret": True})["trackers"][1]["value"]
    track({"name": "Mira", "add": "-1d4"}, {"name": "Lurker", "add": "-1d9137"}, next_turn=True)
    assert "seed" not in player.get("/v1/rolls/2").json()
    assert player.get(f"/v1/rolls/{track(next_turn=True)['number']}").json()["secret"]
    assert player.call("track").keys() == {"trackers", "order", "round"}
    gm.send("patch", "/v1/rolls/3", {"secret": False})
    undo(2)
    undo(track({"name": "Lurker", "remove": True})["number"])
    told = all_that_players_get()
    assert "mira: 20 →" in told
    assert not leaks(
        told, f"{value}/", f">{value}<", f":{value}", *Roll.objects.exclude(seed="").values_list("seed", flat=True)
    )
    assert gm.get("/v1/rolls", {"query": "lurker"}).json()["results"]


def test_making_one_secret_hides_what_the_log_said_of_it(player, track, all_that_players_get, monkeypatch):
    monkeypatch.setattr(past, "ENTRIES_AT_ONCE", 2)
    track(MIRA, LURKER)
    for _ in range(3):
        track({"name": "Lurker", "add": -1}, next_turn=True)
    assert player.get("/v1/rolls", {"query": "lurker"}).json()["results"]
    track({"name": "Lurker", "add": "1d9137"}, {"name": "Lurker", "secret": True})
    assert not player.get("/v1/rolls", {"query": "lurker"}).json()["results"]
    assert not leaks(all_that_players_get())
    assert player.get("/v1/rolls/1").json()["summary"].startswith("Mira: 20")
    assert player.get("/v1/rolls/3").json()["hidden_again"]


def test_an_earlier_call_of_the_same_commit_is_hidden_too(player, campaign):
    caller = callers.for_shell("GM")
    calls = [
        service.TrackArguments.read({"changes": [change]}) for change in (LURKER, {"name": "Lurker", "secret": True})
    ]
    works = [service.track.function(caller, call).work for call in calls]
    writer.submit(campaign.pk, lambda ledger: [work(ledger) for work in works]).result()
    assert [entry["secret"] for entry in player.get("/v1/rolls").json()["results"]] == [True, True]


def test_one_that_is_opened_appears_without_its_past(player, track):
    track({"name": "Lurker", "set": 81234, "secret": True})
    track({"name": "Lurker", "add": "-1d9137", "max": 50, "secret": False})
    entries = player.get("/v1/rolls").json()["results"]
    assert [entry.get("summary") for entry in entries] == ["Lurker: 50/50", None]
    assert "81234" not in str(entries)
    assert "d9137" not in str(entries)


def test_the_entry_that_ended_its_fight_is_hidden_too(player, track, monkeypatch):
    monkeypatch.setattr(past, "ENTRIES_AT_ONCE", 1)
    track(MIRA, LURKER)
    track({"name": "*", "initiative": "clear"})
    track({"name": "Lurker", "secret": True})
    assert not leaks(player.get("/v1/rolls").text.lower())


@pytest.mark.parametrize("way", ["track", "undo", "admin"])
def test_a_long_past_is_hidden_in_steps_before_the_tracker_is_secret(
    gm, gm_client, player, track, undo, monkeypatch, way
):
    track(MIRA, LURKER | {"secret": True})
    opened = track({"name": "Lurker", "secret": False})["number"]
    for _ in range(6):
        track({"name": "Lurker", "add": -1}, {"name": "Mira", "add": -1})
    commits, store = [], past.store

    def noting(entries, ledger):
        commits.append((len(entries), Tracker.objects.get(name="Lurker").secret))
        store(entries, ledger)

    monkeypatch.setattr(past, "ENTRIES_AT_ONCE", 2)
    monkeypatch.setattr(past, "store", noting)
    if way == "track":
        track({"name": "Lurker", "secret": True})
    elif way == "undo":
        undo(opened)
    else:
        page = f"/admin/rolls/tracker/{Tracker.objects.get(name='Lurker').pk}/change/"
        gm_client.post(page, {"name": "Lurker", "secret": "on"})
    assert len(commits) >= 4
    assert all(size <= 2 and not was_secret for size, was_secret in commits)
    assert [tracker["name"] for tracker in player.call("track")["trackers"]] == ["Mira"]
    assert not leaks(player.get("/v1/rolls").text.lower())
    assert player.get("/v1/rolls/3").json()["summary"] == "Mira: 20 → 19"


def test_what_happens_while_a_past_is_hidden_is_kept_and_hidden(gm, player, track, monkeypatch):
    track(LURKER)
    track({"name": "Lurker", "add": -1})
    meanwhile, batches = [], past._batches

    def overtaken(entries):
        for batch in batches(entries):
            if not meanwhile:
                meanwhile.append(history.amend_roll(callers.for_shell("GM"), {"number": 1, "note": "kept"}))
                service.track(callers.for_shell("GM"), {"changes": [{"name": "Lurker", "add": -1}]})
            yield batch

    monkeypatch.setattr(past, "ENTRIES_AT_ONCE", 1)
    monkeypatch.setattr(past, "_batches", overtaken)
    assert track({"name": "Lurker", "secret": True})["number"] == 4
    assert not leaks(player.get("/v1/rolls").text.lower())
    assert [entry["number"] for entry in gm.get("/v1/rolls", {"query": "kept"}).json()["results"]] == [1]


def test_a_refused_call_hides_nothing(gm, player, track, monkeypatch):
    monkeypatch.setattr(past, "ENTRIES_AT_ONCE", 0)
    track(LURKER)
    gm.refusal("track", 404, changes=[{"name": "Lurker", "secret": True}, {"name": "Nobody", "add": 1}])
    assert "Lurker" in player.get("/v1/rolls").text
