import re

import pytest
from playwright.sync_api import expect

from rolls.models import Roll

LOG = "/c/main/"


def roll_from(page, number, notation=None):
    if notation:
        page.get_by_label("Dice notation").fill(notation)
    page.locator("#roll").click()
    expect(page.locator(f"#roll-{number}")).to_be_visible(timeout=15_000)


def test_the_secret_tick_stays_until_the_gm_clears_it(visit, gm_client):
    page = visit(f"{LOG}?kind=dice", gm_client)
    tick = page.get_by_role("checkbox", name="Secret")

    def look():
        return page.locator("#tray").evaluate("tray => getComputedStyle(tray).backgroundImage")

    plain = look()
    tick.check()
    assert look() != plain
    page.get_by_label("For what").fill("Ambush")
    roll_from(page, 1, "1d20")
    expect(tick).to_be_checked()
    page.reload()
    expect(tick).to_be_checked()
    page.get_by_role("link", name="#1").click()
    page.go_back()
    roll_from(page, 2, "1d20")
    tick.uncheck()
    page.reload()
    roll_from(page, 3, "1d20")
    stored = Roll.objects.order_by("number").values_list("secret", "label")
    assert list(stored) == [(True, "Ambush"), (True, "Ambush"), (False, "")]


def test_the_label_stays_in_sight_so_that_a_repeat_is_marked(visit, gm_client):
    page = visit(LOG, gm_client, viewport={"width": 360, "height": 700})
    page.locator("#more summary").click()
    page.get_by_label("For what").fill("Climb")
    roll_from(page, 1, "1d20")
    expect(page.get_by_text("For Climb")).to_be_visible()
    roll_from(page, 2)
    expect(page.locator("#roll-2")).to_contain_text("Repeats #1")
    page.reload()
    roll_from(page, 3, "1d20")
    expect(page.locator("#roll-3")).to_contain_text("Repeats #2")


@pytest.mark.parametrize(("width", "height"), [(568, 320), (844, 390)])
def test_in_landscape_the_tray_stands_beside_the_newest_card(visit, gm_client, width, height):
    page = visit(LOG, gm_client, viewport={"width": width, "height": height})
    roll_from(page, 1, "1d20")
    card, tray = page.locator("#roll-1").bounding_box(), page.locator("#tray").bounding_box()
    assert card["x"] + card["width"] <= tray["x"]
    expect(page.locator("#roll-1 .total")).to_be_in_viewport(ratio=0.99)


def test_the_buttons_change_the_roll_and_never_the_label(visit, gm_client):
    page = visit(LOG, gm_client)
    box = page.get_by_label("Dice notation")
    for typed, button, changed in [
        ("Disguise: 1d20", "Add a d4", "Disguise: 1d20+1d4"),
        ("Advance 2: 1d20 vs 12", "Subtract 1", "Advance 2: 1d20-1 vs 12"),
        ("pbta(+2)", "Add 1", "pbta(+3)"),
    ]:
        box.fill(typed)
        page.get_by_role("button", name=button, exact=True).click()
        expect(box).to_have_value(changed)


def test_on_a_slow_link_the_roll_waits_for_every_tap(visit, gm_client):
    page, held = visit(LOG, gm_client), []
    page.route("**/tapped/*", lambda route: held.append(route), times=1)
    for button in ("Add a d6", "Add a d6", "Add 1", "Roll"):
        page.get_by_role("button", name=button, exact=True).click()
    held[0].continue_()
    expect(page.locator("#roll-1 .notation")).to_have_text("2d6+1", timeout=15_000)


def test_physical_dice_use_the_one_box_and_keep_label_and_verdict(visit, gm_client):
    page = visit(LOG, gm_client)

    def enter(notation, total):
        page.get_by_label("Dice notation").fill(notation)
        page.get_by_label("their total").fill(total)
        page.get_by_role("button", name="Enter").click()

    enter("Attack: 1d20+5 vs 15", "99")
    expect(page.locator("#reading")).to_contain_text("cannot make 99")
    enter("Attack: 1d20+5 vs 15", "17")
    expect(page.locator("#roll-1 .label")).to_have_text("Attack")
    expect(page.locator("#roll-1 .verdict")).to_contain_text("Success")
    enter("pbta(+2)", "8")
    expect(page.locator("#roll-2 .verdict")).to_contain_text("Weak hit", timeout=15_000)


def test_the_tray_asks_for_a_tables_inputs_and_for_a_physical_total(visit, gm_client):
    page = visit(LOG, gm_client)
    page.locator("[name=table]").select_option("hex")
    page.get_by_label("Terrain").fill("marsh")
    page.get_by_label("Terrain").press("Enter")
    expect(page.locator("#roll-1")).to_contain_text("Input terrain = marsh", timeout=15_000)
    page.locator("[name=table]").select_option("omens")
    expect(page.get_by_label("Terrain")).to_have_count(0)
    page.get_by_label("Your own d66").fill("43")
    page.locator("#draw").click()
    expect(page.locator("#roll-2")).to_contain_text("Total 43Entered by hand", timeout=15_000)
    expect(page.get_by_label("Your own d66")).to_have_value("")


def test_a_browser_that_forbids_storage_still_rolls_and_follows_the_log(new_page, live_url, players_link):
    page = new_page()
    page.add_init_script("""
        for (const name of ["localStorage", "sessionStorage"]) {
            Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
        }
    """)
    page.goto(live_url + players_link)
    page.get_by_label("Your name").fill("Mira")
    page.locator("#game").select_option("pbta")
    expect(page.get_by_label("Dice notation")).to_have_value(re.compile("pbta"))
    roll_from(page, 1)
    expect(page.locator("#roll-1 .who")).to_have_text("Mira")
