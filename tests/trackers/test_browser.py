import re

from playwright.sync_api import expect

from rolls.campaigns.models import ShareLink

PHONE, TV = {"width": 390, "height": 844}, {"width": 1280, "height": 720}


def row(page, name):
    return page.locator(f'.tracker[data-who="{name}"]')


def test_the_gm_runs_a_fight_from_the_page_and_a_phone_follows(visit, gm_client, players_link, track, values):
    gm, phone = visit("/c/main/", gm_client), visit(players_link, viewport=PHONE)
    expect(phone.locator(".play-part:visible")).to_have_count(0)
    gm.get_by_text("Add a tracker").click()
    adding = gm.locator("#add-tracker")
    for name, initiative in (("Ogre", "15"), ("Mira", "1d4")):
        for field, text in {"name": name, "max": "20", "initiative": initiative}.items():
            adding.locator(f"[name={field}]").fill(text)
        adding.get_by_role("button").click()
        expect(row(phone, name)).to_contain_text("20/20")

    phone.select_option("#which-is-you", "Mira")
    expect(phone.get_by_text("You’re next")).to_be_visible()
    gm.get_by_role("button", name="Next turn").dblclick()
    expect(phone.get_by_text("Your turn")).to_be_visible()
    phone.reload()
    expect(phone.get_by_text("Your turn")).to_be_visible()

    gm.get_by_label("Take 1 from Ogre").dblclick()
    expect(row(phone, "Ogre")).to_contain_text("18/20")
    gm.get_by_role("button", name="Mira", exact=True).click()
    gm.locator("dialog [name=amount]").fill("x")
    gm.keyboard.press("Enter")
    expect(gm.locator("dialog .problem")).to_contain_text("neither a number nor dice")
    gm.locator("dialog [name=amount]").fill("2d1+3")
    gm.keyboard.press("Enter")
    expect(row(gm, "Mira")).to_contain_text("15/20")

    gm.get_by_role("button", name="Mira", exact=True).click()
    track({"name": "Mira", "add": -1})  # while the dialog stands open
    gm.locator("dialog [name=note]").fill("prone")
    gm.get_by_role("button", name="Save changes").click()
    expect(row(phone, "Mira")).to_contain_text("prone")
    gm.get_by_label("Undo entry 6").dblclick()
    expect(phone.locator("#roll-6")).to_contain_text("Undone by #9")
    assert values() == {"Ogre": 18, "Mira": 19}

    gm.get_by_role("button", name="End the fight").click()
    expect(phone.locator(".turn-bar")).to_have_count(0)


def test_the_tv_holds_ten_combatants_and_some_clocks(visit, gm_client, gm, track):
    tv = visit("/c/main/tv", gm_client, viewport=TV)
    goblins = [{"name": f"Goblin {n}", "set": 7, "max": 7, "initiative": n, "note": "prone"} for n in range(10)]
    clocks = [{"name": f"Clock {n}", "set": 2, "max": 6} for n in range(4)]
    track(*goblins, *clocks, {"name": "Lurker", "set": 9, "secret": True})
    gm.call("dice_roll", notation="1d20", label="Rapier")
    track(next_turn=True)
    expect(tv.locator(".turn-bar .now")).to_have_text(re.compile("Goblin 8’s turn$"))
    expect(tv.locator(".card").first).to_contain_text("Rapier")
    expect(tv.locator(".tracker")).to_have_count(14)
    expect(row(tv, "Clock 3").locator("path.filled")).to_have_count(2)
    for tracker in tv.locator(".tracker").all():
        expect(tracker).to_be_in_viewport(ratio=0.99)
    assert tv.evaluate("document.documentElement.scrollHeight") == TV["height"]
    assert row(tv, "Goblin 0").evaluate("row => parseFloat(getComputedStyle(row).fontSize)") >= 18


def test_the_state_of_play_is_sent_only_when_it_has_changed(listen, client, campaign, track):
    link = f"/l/{ShareLink.objects.create(campaign=campaign, role='watcher').token}/"
    track({"name": "Mira", "set": 20})
    digest = re.search(r'data-play="(\w+)"', client.get(link).text)[1]
    with listen(link, after=f"1.0&play={digest}") as events:
        track({"name": "Lurker", "set": 9, "secret": True})
        assert next(events)["name"] == "update"
        track({"name": "Mira", "add": -1})
        [html] = [event["html"] for event in (next(events), next(events)) if event["name"] == "play"]
        assert "<b>19</b>" in html


def test_a_change_sends_only_the_rows_that_changed(listen, client, watch_link, track):
    track(*({"name": f"Goblin {n}", "set": 7, "max": 7} for n in range(50)))
    with listen(watch_link, after="1.0&play=unknown") as events:
        assert next(events)["html"].count("Goblin") >= 50
        track({"name": "Goblin 17", "add": -1})
        [html] = [event["html"] for event in (next(events), next(events)) if event["name"] == "play"]
    assert set(re.findall(r"Goblin \d+", html)) == {"Goblin 17"}


def test_the_tv_shows_all_who_are_awaited(visit, watch_link, gm, track):
    tv, party = visit(f"{watch_link}tv", viewport=TV), [f"Sister Oona {n}" for n in range(6)]
    track(*({"name": name, "initiative": 1} for name in party))
    gm.call("request_roll", who=party, notation="1d20+2 vs 14", label="Dexterity save")
    expect(tv.locator(".awaited").last).to_be_in_viewport(ratio=0.99)
