from concurrent.futures import ThreadPoolExecutor

import httpx2

from rolls.campaigns import services
from rolls.campaigns.models import Key
from tables.models import Pool

POOLS = "/admin/tables/pool/"


def draw(gm, **arguments):
    return [entry["resolved"] for entry in gm.call("roll_table", table="road", **arguments)["entries"]]


def test_a_row_that_is_put_back_is_the_one_drawn_next(admin, gm, make):
    make("road", "A\nB\nC", no_repeats=True)
    drawn = draw(gm, count=3)
    assert admin.get(POOLS).select_one(".field-left").text == "0 of 3"
    page = admin.get(f"{POOLS}{Pool.objects.get().pk}/change/")
    assert [row.text for row in page.select(".drawn bdi")] == drawn[::-1]
    assert "1 of 3 left" in admin.submit(page, ".drawn", key=page.select("button[name=key]")[1]["value"]).said
    assert draw(gm) == [drawn[1]]


def test_reshuffling_puts_everything_back(admin, gm, make):
    make("road", "A\nB")
    draw(gm, count=2, session_id="game")
    pool = Pool.objects.get()
    admin.act("reshuffle", pool, url=POOLS)
    assert sorted(draw(gm, count=2, session_id="game")) == ["A", "B"]
    admin.submit(admin.get(f"{POOLS}{pool.pk}/change/"), ".drawn", all="yes")
    assert sorted(draw(gm, count=2, session_id="game")) == ["A", "B"]


def test_the_list_tells_a_built_in_deck_from_the_campaigns_copy(admin, gm):
    gm.call("roll_table", table="playing_cards")
    gm.call("save_table", id="playing_cards", add=["The Fool"])
    names = {cell.text for cell in admin.get(POOLS).select(".field-drawn_from")}
    assert names == {"Playing cards (playing_cards)", "Playing cards (playing_cards), built in"}


def test_a_renamed_session_keeps_what_it_drew(admin, gm, make):
    make("road", "A\nB")
    first = draw(gm, session_id="old")
    draw(gm, session_id="taken")
    pool = Pool.objects.get(name="old")
    page = admin.get(f"{POOLS}{pool.pk}/change/")
    assert "already draws from this table" in admin.submit(page, "#pool_form", name="taken").text
    assert "needs an id" in admin.submit(page, "#pool_form", name=" ").text
    admin.submit(page, "#pool_form", name="new")
    assert Pool.objects.get(name="new").stamp != pool.stamp
    assert sorted(first + draw(gm, session_id="new")) == ["A", "B"]


def test_a_deleted_pool_starts_afresh(admin, gm, make):
    make("road", "A")
    draw(gm, session_id="game")
    admin.submit(admin.get(f"{POOLS}{Pool.objects.get().pk}/delete/"), "#content form")
    assert draw(gm, session_id="game") == ["A"]
    admin.submit(admin.act("delete_selected", Pool.objects.get(), url=POOLS), "#content form")
    assert not Pool.objects.exists()


def test_what_was_drawn_stays_drawn_through_an_edit(admin, gm, make):
    road = make("road", "A\nB", no_repeats=True)
    draw(gm, count=2)
    assert "1 of 3 left" in admin.submit(admin.open(road), text="New\nB\nA").text
    assert draw(gm) == ["New"]


def test_racing_draws_never_repeat_while_the_table_is_edited_and_sampled(admin, campaign, live_url, make):
    cards = [f"Card {n}" for n in range(60)]
    road = make("road", "\n".join(cards), no_repeats=True)
    headers = {"Authorization": f"Bearer {services.issue_key(Key(campaign=campaign, name='Racer'))}"}
    with httpx2.Client(base_url=live_url, headers=headers, timeout=60) as http, ThreadPoolExecutor(8) as racers:
        racing = [racers.submit(http.post, "/v1/tools/roll_table", json={"table": "road"}) for _ in range(70)]
        for turn in (1, 2, 3):
            admin.submit(admin.open(road), text="\n".join(cards[turn:] + cards[:turn]))
            admin.preview("{{table:road}}", "samples")
        answers = [racer.result() for racer in racing]
    assert sorted(answer.json()["entries"][0]["resolved"] for answer in answers if answer.is_success) == sorted(cards)
    assert [answer.status_code for answer in answers if not answer.is_success] == [409] * 10


def test_a_pools_page_lists_the_cards_that_are_left(admin, gm, make):
    make("road", "A\nB\nC", no_repeats=True)
    drawn = draw(gm, secret=True)
    page = admin.get(f"{POOLS}{Pool.objects.get().pk}/change/")
    assert [row.text for row in page.select("#left bdi")] == sorted({"A", "B", "C"} - set(drawn))
    assert "in secret" in page.select_one(".drawn li").text


def test_a_deck_that_is_turned_off_is_no_pool_until_it_is_turned_on_again(admin, gm, make):
    make("road", "A\nB\nC", no_repeats=True)
    draw(gm)
    gm.send("patch", "/v1/tables/road", {"no_repeats": False})
    assert not admin.get(POOLS).select(".field-left")
    gm.send("patch", "/v1/tables/road", {"no_repeats": True})
    assert admin.get(POOLS).select_one(".field-left").text == "2 of 3"


def test_a_copy_of_a_built_in_deck_keeps_what_was_drawn(admin, gm, builtin):
    gm.call("roll_table", table="playing_cards", count=4)
    admin.act("copy_builtin", builtin("playing_cards"))
    assert gm.call("roll_table", table="playing_cards")["remaining"] == 49


def test_a_built_in_table_stays_in_the_campaign_that_it_is_seen_from(admin, gm, other_gm, other_campaign, builtin):
    admin.client.user.campaigns.add(other_campaign)
    gm.call("roll_table", table="playing_cards")
    page = admin.get(f"/admin/tables/randomtable/{builtin('playing_cards').pk}/change/", campaign=other_campaign.pk)
    for action in ("roll", "reshuffle", "reshuffle", "roll", "roll"):
        page = admin.submit(page, "form.tools", action=action)
    assert [each.call("roll_table", table="playing_cards")["remaining"] for each in (gm, other_gm)] == [52, 51]


def test_a_table_that_comes_back_follows_the_renames_made_meanwhile(admin, gm, make):
    make("weather", "Frogs")  # once renamed, its old id leads to the built-in table
    road = make("road", "A {{table:weather}}\nB {{table:weather}}", no_repeats=True)
    first = draw(gm)
    gm.send("delete", "/v1/tables/road")
    gm.send("patch", "/v1/tables/weather", {"id": "omens"})
    admin.act("bring_back", road, url="/admin/tables/randomtable/?deleted=yes")
    assert sorted(first + draw(gm)) == ["A Frogs", "B Frogs"]
    gm.refusal("roll_table", status=409, table="road")


def test_a_restored_version_follows_the_renames_made_since(admin, gm, make):
    make("beast", "wolf")
    road = make("road", "A {{table:beast}}")
    gm.send("patch", "/v1/tables/beast", {"id": "animal"})
    admin.post(f"/admin/tables/randomtable/{road.pk}/history/1/restore/", based_on=2)
    assert draw(gm) == ["A wolf"]


def test_two_tables_of_one_title_are_told_apart(admin, gm, make, other_campaign):
    admin.client.user.campaigns.add(other_campaign)
    tables = [make("road", title="Road"), make("lane", title="Road"), make("road", campaign=other_campaign)]
    assert len({row.text for row in admin.act("delete_selected", *tables).select(".doomed li")}) == 3
    assert "Road (lane)" in admin.act("reshuffle", tables[1]).said
