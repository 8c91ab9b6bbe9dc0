import html
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db.models import F

from rolls.campaigns.models import ShareLink
from rolls.models import Roll
from rolls.statistics import tallies
from tables.models import RandomTable

LOG = "/c/main/"


def read(client, path, **query):
    response = client.get(path, query)
    assert response.status_code == 200
    return response.text


def numbers(page):
    return [int(number) for number in re.findall(r'id="roll-(\d+)"', page)]


def card(page, number):
    return re.search(rf'<article[^>]*id="roll-{number}".*?</article>', page, re.DOTALL)[0]


def test_only_a_campaigns_gms_open_its_log(client, gm_client, outsider_client, owner_client):
    assert client.get(LOG).url.startswith("/admin/login/")
    assert outsider_client.get(LOG).status_code == 404
    assert gm_client.get("/c/guests/").status_code == 404
    assert "No rolls yet" in read(gm_client, LOG)
    assert 'id="tray"' not in read(owner_client, "/c/guests/")


@pytest.mark.parametrize("page", ["", "tv", "rolls/1/", "rolls/99/"])
def test_a_link_stays_out_of_referrers_caches_and_search_engines(client, watch_link, roll, page):
    roll()
    response = client.get(watch_link + page)
    assert response["Referrer-Policy"] == "no-referrer"
    assert "no-store" in response["Cache-Control"]
    assert "noindex" in response["X-Robots-Tag"]


def test_a_page_that_is_stuck_holds_up_no_other(http, watch_link, monkeypatch):
    is_stuck, may_go_on = threading.Event(), threading.Event()

    def stuck(*_):
        is_stuck.set()
        may_go_on.wait()
        return {}

    monkeypatch.setattr(tallies, "faces_seen", stuck)
    with ThreadPoolExecutor() as pool:
        statistics = pool.submit(http.get, f"{watch_link}stats/")
        try:
            assert is_stuck.wait(30)
            assert http.get(watch_link).status_code == 200
        finally:
            may_go_on.set()
    assert statistics.result().status_code == 200


def test_a_revoked_link_opens_nothing(client, watch_link):
    ShareLink.objects.revoke()
    assert client.get(watch_link).status_code == 404


def test_a_card_says_who_rolled_through_what_and_the_verdict(gm_client, roll):
    total = roll("1d20+30 vs 15", who="Mira", label="Leap")["total"]
    roll("pbta(+20)")
    page = read(gm_client, LOG)
    for shown in ("Mira", "via <bdi>Assistant", "Leap", f">{total}</strong>", "Success", "+30"):
        assert shown in card(page, 1)
    assert "Strong hit" in card(page, 2)


def test_dropped_rerolled_and_exploded_dice_are_named(gm_client, roll):
    dice = roll("12d4r1!kh3", seed="marks")["rolls"]
    titles = re.findall(r'role="img" title="([^"]*)"', card(read(gm_client, LOG), 1))
    assert len(titles) == len(dice)
    for mark in ("dropped", "rerolled", "exploded"):
        assert [mark in title for title in titles] == [mark in die for die in dice]
        assert any(mark in die for die in dice)


def test_a_card_keeps_what_a_name_stood_for(gm, gm_client, roll):
    gm.call("save_roll", name="axe", notation="1d12+3")
    roll("@axe")
    gm.call("save_roll", name="axe", notation="1d4")
    assert re.search(r"@axe</b> stood for .*1d12\+3", card(read(gm_client, LOG), 1))


def test_large_calls_make_small_cards(gm, gm_client, roll):
    roll("10000d6")
    roll("100#100d20 vs 1")
    gm.call("roll_table", table="npc_full", count=100)
    page = read(gm_client, LOG)
    assert "and 9,968 more" in card(page, 1)
    assert "100 × success" in card(page, 2)
    assert all(len(card(page, number)) < 12_000 for number in (1, 2, 3))
    assert read(gm_client, f"{LOG}rolls/2/").count('class="result') == 100


def test_paging_reaches_each_roll_once(gm_client, roll):
    for _ in range(45):
        roll()
    first = read(gm_client, LOG)
    second = read(gm_client, LOG + re.search(r'id="earlier" rel="next" href="./([^"]*)">', first)[1])
    assert numbers(first) + numbers(second) == list(range(45, 0, -1))
    assert "deleted" not in first + second


def test_gaps_in_the_numbering_are_shown(gm_client, roll):
    for _ in range(6):
        roll()
    Roll.objects.filter(number__in=[1, 3, 4, 6]).delete()
    gaps = re.findall(r">(Rolls? #[^<]*) w\w+ deleted", read(gm_client, LOG))
    assert gaps == ["Roll #6", "Rolls #3 to #4", "Roll #1"]


def test_filters(gm, gm_client, roll):
    roll(who="Mira", label="Stealth")
    session = gm.call("update_session", start="Two")["id"]
    roll(who="Bram")
    gm.call("roll_table", table="npc_full", who="Mira")
    for query, found in [
        ({"session": session}, [3, 2]),
        ({"who": "Mira"}, [3, 1]),
        ({"kind": "draw"}, [3]),
        ({"q": "STEALTH", "kind": "dice", "who": ""}, [1]),
    ]:
        page = read(gm_client, LOG, **query)
        assert numbers(page) == found
        assert "deleted" not in page


@pytest.mark.parametrize("query", ["before=x", "before=-1", f"before={10**30}", "q=%00", "kind=odd", "session=%00"])
def test_a_bad_filter_is_refused(gm_client, query):
    assert gm_client.get(f"{LOG}?{query}").status_code == 400


def test_the_same_labelled_roll_within_a_minute_is_flagged(gm_client, roll):
    roll(label="Attack")
    Roll.objects.update(created_at=F("created_at") - timedelta(seconds=61))
    roll(label="Attack")
    roll("1d8", label="Attack")
    roll(label="Attack", who="Mira")
    roll(label="attack", seed="mine")
    for notation in ("1d20", "1d20", "Save: 2#1d20", "Save: 2#1d20"):
        roll(notation)
    page = read(gm_client, LOG)
    assert re.findall(r"Repeats #(\d+)", page) == ["8", "2"]
    assert "Chosen seed" in card(page, 5)
    assert "Repeats #2" in read(gm_client, LOG, before=6, q="attack")


def test_a_repeat_is_flagged_however_its_label_is_given(gm_client, roll):
    roll("1d20+5", label="Climb")
    roll("climb: 1d20 + 5")
    roll(label="Атака")
    roll(label="атака")
    assert re.findall(r"Repeats #(\d+)", read(gm_client, LOG)) == ["3", "1"]


def test_a_link_shows_nothing_of_a_secret_roll_even_to_a_signed_in_gm(gm_client, players_link, roll):
    seed = roll("1d20+7000", label="Ambush", who="Lurker", secret=True)["seed"]
    pages = [read(gm_client, players_link + path) for path in ("", "tv", "rolls/1/", "?kind=dice")]
    for hidden in ("Ambush", "Lurker", "7000", seed, "Assistant", "Reveal", "Sign out"):
        assert hidden not in "".join(pages)
    assert [numbers(page) for page in pages] == [[1], [1], [1], []]
    assert "Lurker" in read(gm_client, LOG)


def test_the_repeat_flag_does_not_give_a_secret_roll_away(gm_client, client, watch_link, roll):
    for secret in (True, False, True):
        roll(label="Ambush", secret=secret)
    assert "Repeats" not in read(client, watch_link) + read(client, f"{watch_link}rolls/2/")
    assert read(gm_client, LOG).count("Repeats") == 2


def test_players_get_only_the_text_of_a_private_tables_draw(gm, gm_client, client, players_link):
    gm.call("save_table", id="traitors", title="Traitors", text="The cook\nThe cook too")
    gm.call("roll_table", table="traitors")
    shown = "".join(read(client, players_link + path) for path in ("", "rolls/1/", "table-choices/?q=cook"))
    assert "The cook" in shown
    assert "traitors" not in shown.lower()
    assert "How it was drawn" not in shown
    assert "How it was drawn" in card(read(gm_client, LOG), 1)


@pytest.mark.parametrize("notation", ["4d6r1!kh3", "Hit: 3#1d20+2 vs 12; 2d6 # why", "savage(d8) vs 4", "@axe+1"])
def test_a_rolls_page_recomputes_its_dice(gm, client, watch_link, roll, notation):
    gm.call("save_roll", name="axe", notation="1d12")
    roll(notation)
    gm.call("save_roll", name="axe", notation="3d4")
    assert "The dice match the seed" in read(client, f"{watch_link}rolls/1/")
    stored = Roll.objects.get()
    stored.data["results"][-1]["rolls"][0]["result"] += 1
    stored.save()
    assert "do not match" in read(client, f"{watch_link}rolls/1/")


def test_a_draw_is_checked_by_its_trail_and_not_by_todays_table(gm, gm_client, campaign):
    gm.call("save_table", id="loot", text="{{roll:3d6}} coins\nA ring")
    gm.call("roll_table", table="loot", count=5)
    RandomTable.objects.filter(campaign=campaign).delete()
    assert "The dice match the seed" in read(gm_client, f"{LOG}rolls/1/")
    stored = Roll.objects.get()
    stored.data["trail"][0]["result"] += 1
    stored.save()
    assert "do not match" in read(gm_client, f"{LOG}rolls/1/")


def test_the_command_on_a_rolls_page_gives_the_same_total(gm_client, roll, install):
    total = roll("-1d1000+5", seed="-it's $(mine)")["total"]
    command = html.unescape(re.search(r">(rollbook roll [^<]*)<", read(gm_client, f"{LOG}rolls/1/"))[1])
    output = install.output(*shlex.split(command)[1:])
    assert f"Total: {total}\n" in output
    assert "a replay" in output


def test_a_rolls_page_does_not_vouch_for_what_the_caller_chose(gm, gm_client):
    gm.call("save_table", id="loot", text="d100\n1-99 Dust\n100 Crown")
    gm.call("roll_table", table="loot", modifier=100)
    gm.call("roll_table", table="loot")
    assert ["The caller chose" in read(gm_client, f"{LOG}rolls/{number}/") for number in (1, 2)] == [True, False]


def test_a_kept_card_is_never_stale_or_another_readers(gm, other_gm, gm_client, outsider_client, watch_link, client):
    """Both campaigns' first rolls are alike in all but their labels, and each page is read after every change."""
    gm.call("dice_roll", notation="1d20", label="Ambush", seed="same", secret=True)
    other_gm.call("dice_roll", notation="1d20", label="Elsewhere", seed="same", secret=True)
    Roll.objects.update(created_at=Roll.objects.first().created_at)

    def shown():
        pages = [(gm_client, LOG), (client, watch_link), (gm_client, f"{LOG}tv"), (outsider_client, "/c/other/")]
        words = "Ambush|Elsewhere|Leap|Lied|Typo|Reveal<"
        gms, players, tv, others = (re.findall(words, card(read(*page), 1)) for page in pages)
        assert (tv, others) == (players, ["Elsewhere", "Reveal<"])
        return gms, players

    assert shown() == (["Ambush", "Reveal<"], [])
    for action, form, gms, players in [
        ("reveal/", {"number": 1}, ["Ambush"], ["Ambush"]),
        ("rolls/1/amend/", {"label": "Leap", "note": "Lied"}, ["Leap", "Lied"], ["Leap"]),
        ("rolls/1/amend/", {"void_reason": "Typo"}, ["Leap", "Lied", "Typo"], ["Leap", "Typo"]),
        ("rolls/1/undo-void/", {}, ["Leap", "Lied"], ["Leap"]),
        ("rolls/1/hide/", {}, ["Leap", "Lied", "Reveal<"], []),
    ]:
        gm_client.post(LOG + action, form)
        assert shown() == (gms, players)

    # A restore puts other contents under the same numbers, and counts no amendment.
    Roll.objects.filter(label="Leap").update(label="Ambush", note="")
    assert shown() == (["Ambush", "Reveal<"], [])
    Roll.objects.filter(label="Ambush").delete()
    assert numbers(read(gm_client, LOG)) == numbers(read(client, watch_link)) == []
