import json
import re
from contextlib import ExitStack

import pytest

from diceproject.web.campaign import poller, updates
from rolls.campaigns.models import ShareLink
from tests.support.streams import open_stream


def numbers(html):
    return [int(number) for number in re.findall(r'id="roll-(\d+)"', html)]


def test_a_stream_checks_access_itself(listen, outsider_client, watch_link):
    for path, options in [
        ("/c/main/", {"status": 404}),
        ("/c/main/", {"status": 404, "client": outsider_client}),
        ("/l/wrong/", {"status": 404}),
        ("/l/%00/", {"status": 404}),
        (watch_link, {"status": 400, "after": "-1.x"}),
    ]:
        with listen(path, **options):
            pass


def test_asking_whether_a_stream_is_there_leaves_the_connection_free(http, watch_link):
    assert http.head(f"/live{watch_link}?after=0.0").status_code == 200
    assert http.get("/healthz", timeout=10).status_code == 200


def test_each_audience_gets_its_own_card(listen, gm_client, watch_link, roll):
    with listen("/c/main/", client=gm_client) as gms, listen(watch_link, client=gm_client) as players:
        roll("1d20+7000", label="Ambush", who="Lurker", secret=True)
        assert "Ambush" in next(gms)["new"]
        update = next(players)
    assert numbers(update["new"]) == [1]
    assert not re.search("Ambush|Lurker|7000|Assistant|Session", json.dumps(update))


def test_a_page_that_is_behind_catches_up_in_steps(listen, gm, watch_link, roll, monkeypatch):
    monkeypatch.setattr(updates, "CARDS_AT_ONCE", 2)
    for _ in range(8):
        roll()
    for number in (1, 2, 3, 8):
        gm.send("patch", f"/v1/rolls/{number}", {"label": "Changed"})
    with listen(watch_link, "3.0") as events:
        steps = [next(events) for _ in range(3)]
    assert [numbers(step["new"]) for step in steps] == [[5, 4], [7, 6], [8]]
    assert [numbers(step["amended"]) for step in steps] == [[1, 2], [3], []]
    assert "Changed" in steps[-1]["new"]
    assert steps[-1]["id"] == "8.4"


def test_one_audiences_pages_take_turns_and_hold_up_no_other(listen, gm_client, watch_link, roll, monkeypatch):
    monkeypatch.setattr(poller, "UPDATES_IN_A_ROUND", 1)
    monkeypatch.setattr(updates, "CARDS_AT_ONCE", 1)
    rounds, choose = [], poller._due

    def noting(groups):
        due = list(choose(groups))
        rounds.append([pages[0].caller.role for pages in due])
        return due

    monkeypatch.setattr(poller, "_due", noting)
    with ExitStack() as stack:
        streams = [stack.enter_context(listen(watch_link, f"0.0&q={word}")) for word in ("leap", "lea", "le")]
        streams.append(stack.enter_context(listen("/c/main/", client=gm_client)))
        for _ in range(2):
            roll(label="Leap")
        for events in streams:
            assert [numbers(next(events)["new"]) for _ in range(2)] == [[1], [2]]
    assert max(roles.count("watcher") for roles in rounds) == 1
    assert max(map(len, rounds)) == 2


def test_a_page_far_behind_gets_the_newest_and_a_link_to_the_rest(listen, watch_link, roll, monkeypatch):
    monkeypatch.setattr(updates, "CARDS_AT_ONCE", 2)
    monkeypatch.setattr(updates, "MAX_BEHIND", 4)
    for _ in range(7):
        roll()
    with listen(watch_link, "1.0") as events:
        html = next(events)["new"]
    assert numbers(html) == [7, 6]
    assert '?before=6">Show rolls #2 to #5' in html


def test_a_page_from_before_a_restore_is_told_to_reload(listen, watch_link):
    with listen(watch_link, "9.0") as events:
        assert [event["name"] for event in events] == ["reload"]


def test_a_gms_tv_view_gets_the_players_stream(listen, gm_client, roll):
    roll(label="Ambush", secret=True)
    page = gm_client.get("/c/main/tv").text
    assert not re.search("Ambush|Reveal", page)
    with listen(re.search('data-stream="/live([^"]*)', page)[1], client=gm_client) as events:
        update = next(events)
    assert numbers(update["new"]) == [1]
    assert "Ambush" not in update["new"]


def test_players_cannot_count_the_amendments_that_they_cannot_see(listen, gm, client, watch_link, roll):
    roll()
    for change in ({"note": "Lied"}, {"note": "Lied again"}, {"label": "Leap"}, {"note": "Fell"}):
        gm.send("patch", "/v1/rolls/1", change)
    assert 'data-position="1.1"' in client.get(watch_link).text
    with listen(watch_link, "1.0") as events:
        update = next(events)
    assert (update["id"], numbers(update["amended"])) == ("1.1", [1])


@pytest.mark.parametrize("cause", ["signed out", "removed", "revoked"])
def test_a_stream_ends_with_its_access(listen, gm_client, watch_link, roll, cause):
    roll()
    with listen(watch_link if cause == "revoked" else "/c/main/", client=gm_client) as events:
        assert next(events)["name"] == "update"
        ways = {
            "signed out": gm_client.logout,
            "removed": gm_client.user.campaigns.clear,
            "revoked": ShareLink.objects.revoke,
        }
        ways[cause]()
        assert [event["name"] for event in events] == ["ended"]


def test_another_process_is_seen_and_an_open_stream_ends_cleanly_at_shutdown(install):
    script = (
        "from rolls.campaigns.models import *;"
        "print(ShareLink.objects.create(campaign=Campaign.objects.get(slug=MAIN), role='watcher').token)"
    )
    with install.serve() as served:
        token = install.output("manage", "shell", "-v0", "-c", script)
        with open_stream(served.url, f"/l/{token}/") as events:
            install.output("draw", "npc_full")
            assert numbers(next(events)["new"]) == [1]
            served.process.terminate()
            assert all(event["name"] == "ping" for event in events)
    assert "ERROR" not in served.output


def test_players_hear_only_of_changes_that_they_can_see(listen, gm, gm_client, watch_link, roll):
    for secret in (True, False, False):
        roll(secret=secret)
    for number, change in [(1, {"label": "Ambush"}), (2, {"note": "Lied"}), (3, {"secret": True}), (3, {"note": "A"})]:
        gm.send("patch", f"/v1/rolls/{number}", change)
    with listen("/c/main/", "3.0", client=gm_client) as gms, listen(watch_link, "3.0") as players:
        assert numbers(next(gms)["amended"]) == [1, 2, 3]
        assert numbers(next(players)["amended"]) == [3]
        gm.send("patch", "/v1/rolls/1", {"label": "Trap"})
        assert "Trap" in next(gms)["amended"]
        roll()
        update = next(players)
    assert (numbers(update["new"]), update["amended"]) == ([4], "")
