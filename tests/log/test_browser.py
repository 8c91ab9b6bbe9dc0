from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from rolls.models import Roll
from tests.support.clients import mcp_client

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
MARKUP = '<img src=x onerror="alert(1)"></article><b id="injected">'
WAIT = {"timeout": 15_000}


def expect_numbers(page, *numbers):
    expect(page.locator(".card .number")).to_have_text([f"#{number}" for number in numbers], **WAIT)


def set_hidden(page, hidden):
    page.evaluate(
        """hidden => {
            Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


def test_a_gm_and_a_player_side_by_side(visit, live_url, gm, gm_client, players_link):
    gms, players = visit("/c/main/", gm_client), visit(players_link, gm_client, **PHONE)
    with mcp_client(f"{live_url}/mcp/{gm.key}") as assistant:
        total = assistant.call("dice_roll", notation="1d20+5 vs 1", label="Leap")["total"]
    for page in (gms, players):
        expect(page.locator("#roll-1 .score")).to_contain_text(f"{total} Success")
        expect(page.locator("#announcer")).to_contain_text("Leap")

    gms.get_by_label("Dice notation").fill("1d20+7000")
    gms.get_by_label("For what").fill("Ambush")
    gms.get_by_role("checkbox", name="Secret").check()
    gms.get_by_role("button", name="Roll", exact=True).click()
    expect(players.locator("#roll-2")).to_contain_text("A secret roll was made.")
    assert "Ambush" not in players.content()
    gms.get_by_role("button", name="Reveal roll 2").click()
    expect(players.locator("#roll-2")).to_contain_text("Ambush")
    expect(gms.locator("#roll-2")).not_to_contain_text("Secret")
    expect_numbers(players, 2, 1)

    gms.get_by_role("link", name="Share").click()
    gms.get_by_role("button", name="Revoke").click()
    expect(players.locator("#connection")).to_have_text("Live")
    gms.get_by_role("button", name="Yes, revoke it").click()
    expect(players.get_by_role("alert")).to_contain_text("This link was revoked")
    expect(players.locator("#tray")).to_have_count(0)


def test_a_page_catches_up_after_losing_its_connection_or_being_hidden(visit, gm, gm_client, watch_link, roll):
    roll(label="Ambush", secret=True)
    page = visit(watch_link)
    roll()
    expect_numbers(page, 2, 1)
    page.context.set_offline(True)
    expect(page.locator("#connection")).to_contain_text("Disconnected")
    roll()
    gm.send("patch", "/v1/rolls/1", {"secret": False})
    page.context.set_offline(False)
    expect_numbers(page, 3, 2, 1)
    expect(page.locator("#roll-1")).to_contain_text("Ambush")

    with page.expect_event("requestfailed", lambda request: "/live/" in request.url):
        set_hidden(page, True)
    roll()
    set_hidden(page, False)
    expect_numbers(page, 4, 3, 2, 1)

    set_hidden(page, True)
    gm_client.post(f"/c/main/share/{gm_client.user.campaigns.get().links.get().pk}/revoke/")
    set_hidden(page, False)
    expect(page.get_by_role("alert")).to_contain_text("This link was revoked")


def test_markup_stays_text(visit, gm, watch_link, roll):
    def play():
        gm.call("update_session", start=MARKUP)
        roll(label=MARKUP, who=MARKUP)
        gm.call("roll_custom_table", entries=[{"text": MARKUP}])

    play()
    page = visit(watch_link)
    play()
    for selector in (".label", ".who", ".texts", ".divider bdi"):
        expect(page.locator(selector)).to_have_text([MARKUP] * 2)
    expect(page.locator("main img, #injected")).to_have_count(0)


def test_the_page_holds_still_while_someone_reads(visit, watch_link, roll):
    for _ in range(12):
        roll()
    page = visit(watch_link, **PHONE)
    page.locator("#roll-6").scroll_into_view_if_needed()
    place = page.locator("#roll-6").bounding_box()["y"]
    roll("8#1d20")
    expect(page.locator("#fresh")).to_have_text("↑ 1 new roll")
    assert page.locator("#roll-6").bounding_box()["y"] == pytest.approx(place, abs=1)
    page.locator("#fresh").click()
    expect(page.locator("#roll-13")).to_be_in_viewport()


def test_days_are_the_viewers_own(visit, watch_link, roll):
    for number, hour in enumerate((14, 16), 1):
        roll()
        Roll.objects.filter(number=number).update(created_at=datetime(2026, 3, 1, hour, tzinfo=UTC))
    page = visit(watch_link, timezone_id="Asia/Tokyo", locale="en-GB")
    expect(page.locator(".divider span")).to_contain_text(["2 March", "1 March"])
    expect(page.locator("time")).to_have_text(["01:00", "23:00"])


def test_a_player_rolls_on_a_phone(visit, gm, players_link):
    gm.call("save_roll", name="axe", notation="1d12+3", players_may_use=True)
    page = visit(players_link, **PHONE)
    notation, reading = page.get_by_label("Dice notation"), page.locator("#reading")
    notation.fill("2d6>")
    expect(reading).to_contain_text("A number must follow")
    notation.fill("")
    for button in ("Add a d6", "Add 1", "Add a d6", "Add a d4", "Add 1"):
        page.get_by_role("button", name=button, exact=True).tap()
    expect(notation).to_have_value("2d6+1d4+2")
    expect(reading).to_contain_text("2 six-sided dice")
    page.locator("#roll").tap()
    page.get_by_label("Your name").fill("Mira")
    page.locator("#roll").tap()
    expect(page.locator("#roll-1")).to_contain_text("Mira via Players' link")

    page.reload()
    page.locator("#more summary").tap()
    page.get_by_role("button", name="@axe").tap()
    expect(page.locator("#roll-2")).to_contain_text("@axe stood for 1d12+3")
    page.locator("#more summary").tap()
    page.get_by_label("their total").fill("17")
    page.get_by_label("Their total").press("Enter")
    expect(page.locator("#roll-3")).to_contain_text("Entered by hand")
    expect(page.locator(".who")).to_have_text(["Mira"] * 3)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_tv_view_keeps_the_latest_roll_large_and_whole(visit, watch_link, roll):
    page = visit(f"{watch_link}tv", viewport={"width": 1920, "height": 1080})
    for notation in ["1d20"] * 5 + ["8#4d6 vs 12"]:
        roll(notation)
    expect_numbers(page, 6, 5, 4, 3, 2)
    expect(page.locator("#roll-6 .verdict").last).to_be_in_viewport(ratio=1)
    roll()
    expect_numbers(page, 7, 6, 5, 4, 3)
    assert page.locator("#roll-7 .total").bounding_box()["height"] > 200


def test_open_logs_follow_a_sessions_rename_and_deletion(visit, gm, gm_client, players_link, roll):
    first = gm.call("update_session", start="The Gate")["id"]
    roll()
    roll(secret=True)
    second = gm.call("update_session", start="The Mine")["id"]
    roll()
    page = visit(players_link)
    page.get_by_label("Dice notation").fill("2d6")
    gm.send("patch", f"/v1/sessions/{second}", {"title": "The Pit"})
    expect(page.locator(".divider bdi")).to_have_text(["The Pit", "The Gate"], **WAIT)
    gm_client.post(f"/admin/campaigns/gamesession/{first}/delete/", {"post": "yes"})
    expect(page.locator(".gap")).to_contain_text("#1 to #2", **WAIT)
    roll()
    expect_numbers(page, 4, 3)
    expect(page.get_by_label("Dice notation")).to_have_value("2d6")


def test_a_rolls_page_follows_its_reveal_and_its_hiding(new_page, live_url, gm, watch_link, roll):
    roll(label="Ambush", secret=True)
    page = new_page()
    page.goto(f"{live_url}{watch_link}rolls/1/")
    gm.send("patch", "/v1/rolls/1", {"secret": False})
    expect(page.locator(".card")).to_contain_text("Ambush", **WAIT)
    expect(page.locator("#proof")).to_contain_text("The dice match")
    gm.send("patch", "/v1/rolls/1", {"secret": True})
    expect(page.locator("#proof")).to_contain_text("Hidden again", **WAIT)
    assert "Ambush" not in page.content()


def test_a_filtered_log_announces_only_rolls_that_match(visit, gm, watch_link, roll):
    roll(who="Mira")
    page = visit(f"{watch_link}?who=mira")
    for who, secret in [("Bram", False), ("Mira", True), ("Mira", False), ("Bram", False)]:
        roll(who=who, secret=secret)
    gm.send("patch", "/v1/rolls/1", {"label": "Last of all"})
    expect(page.locator("#roll-1")).to_contain_text("Last of all", **WAIT)
    expect(page.locator("#fresh")).to_have_text("↑ 1 new roll")


def test_long_names_leave_every_total_on_the_tv(visit, campaign, watch_link, roll):
    campaign.name = long = "Sir Reginald of the Vale " * 8
    campaign.save()
    for _ in range(5):
        roll("1d20+5 vs 12", who=long, label=long)
    page = visit(f"{watch_link}tv", viewport={"width": 1280, "height": 720})
    for total in page.locator(".total").all():
        expect(total).to_be_in_viewport(ratio=0.99)
    assert page.locator("#roll-5 .total").bounding_box()["height"] > 100


def test_the_admins_list_shows_label_and_result_on_a_phone(new_page, live_url, gm_client, roll):
    roll("1d20+5 vs 12", who="Mira", label="Leap the chasm")
    page = new_page(gm_client, **PHONE)
    page.goto(f"{live_url}/admin/rolls/roll/")
    for column in ("label", "short_result"):
        box = page.locator(f".field-{column}").bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE["viewport"]["width"]


def test_a_roll_that_is_hidden_leaves_no_words_behind(visit, gm, watch_link, roll):
    page = visit(watch_link)
    roll(label="Ambush")
    expect(page.locator("#announcer")).to_contain_text("Ambush")
    gm.send("patch", "/v1/rolls/1", {"secret": True})
    expect(page.locator("#roll-1")).to_contain_text("The GM hid this roll")
    assert "Ambush" not in page.content()
