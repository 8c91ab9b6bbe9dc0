import re
from functools import partial

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from rolls.campaigns import invitations
from rolls.campaigns.models import GameSession, Key
from rolls.models import Roll
from tests.support.accounts import PASSWORD

# A form as a live update would bring it: with no hidden field.
ADD_A_BUTTON = """attributes => {
  document.querySelector("main").insertAdjacentHTML("afterbegin", `<form method="post" action="roll/" ${attributes}>
    <button name="notation" value="1d6">One tap</button></form>`);
  window.answers = [];
  document.addEventListener("answered", ({ detail }) => answers.push(detail));
}"""
# No answer can arrive while a script runs, however slow the machine is.
CLICK_TWICE_AND_READ_THE_STATUS = """button => {
  button.click();
  button.click();
  return document.querySelector(".form-status").textContent;
}"""


@pytest.fixture
def page(new_page, gm_client, gm):
    gm.call("update_session", start="The Gate", notes="Old")
    return new_page(gm_client)


def slow_down(page):
    conditions = {"offline": False, "latency": 600, "downloadThroughput": -1, "uploadThroughput": -1}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)


def click_twice(page, name):
    """From inside the page, since Playwright would wait for the first click's navigation."""
    page.get_by_role("button", name=name).evaluate("it => { it.click(); setTimeout(() => it.click(), 200); }")


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_a_double_click_and_a_reload_make_one_key(page, live_url):
    page.goto(f"{live_url}/c/main/connect/")
    page.get_by_label("Name", exact=True).fill("Claude")
    slow_down(page)
    click_twice(page, "Make a key")
    expect(page.get_by_text("Your new MCP URL")).to_be_visible()
    key = re.search(r"rb_[\w-]{20,}", page.content())[0]
    page.reload()
    assert key in page.content()
    assert Key.objects.filter(name="Claude").count() == 1


@pytest.mark.parametrize(("attributes", "rolls"), [("data-send", 1), ("data-send data-repeats", 2)])
def test_a_form_in_a_live_update_is_sent_in_place(page, live_url, attributes, rolls):
    page.goto(f"{live_url}/c/main/")
    page.evaluate(ADD_A_BUTTON, attributes)
    assert page.get_by_role("button", name="One tap").evaluate(CLICK_TWICE_AND_READ_THE_STATUS) == "Working…"
    page.wait_for_function("() => answers.length === 2")
    expect(page.locator(".form-status")).to_have_count(0)
    assert Roll.objects.count() == rolls


@pytest.fixture
def phone(new_page, gm_client):
    """Its clock stands still, so a test decides how far apart two taps are."""
    page = new_page(gm_client, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.clock.set_fixed_time(1_000)
    return page


def tap(page, name):
    """Returns a function that taps the same spot again, whatever is there by then."""
    button = page.get_by_role("button", name=name, exact=True)
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    tap_spot = partial(page.touchscreen.tap, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tap_spot()
    return tap_spot


@pytest.mark.parametrize("name", ["Roll", "Draw"])
def test_a_double_tap_acts_once_even_if_its_first_half_was_answered(phone, live_url, name):
    phone.goto(f"{live_url}/c/main/")
    phone.get_by_label("Dice notation").fill("1d20")
    phone.locator("#more summary").tap()
    tap_again = tap(phone, name)
    expect(phone.locator("#reading")).to_have_text("Logged as #1.")
    phone.evaluate("window.clicks = 0; document.addEventListener('click', () => clicks++)")
    phone.clock.set_fixed_time(1_000.3)
    tap_again()
    phone.clock.set_fixed_time(1_001)
    tap(phone, "Roll")
    expect(phone.locator("#reading")).to_have_text("Logged as #2.")
    assert (phone.evaluate("clicks"), Roll.objects.count()) == (1, 2)


def test_a_double_tap_does_not_reach_the_next_page(phone, live_url):
    phone.goto(f"{live_url}/c/main/session/")
    for _ in range(2):  # after the first time, the page has a message that moves the button
        phone.clock.set_fixed_time(1_000 + GameSession.objects.count())
        with phone.expect_navigation():
            tap_again = tap(phone, "Start a new session")
    phone.evaluate("window.clicks = 0; document.addEventListener('click', () => clicks++)")
    tap_again()
    assert (phone.evaluate("clicks"), GameSession.objects.count()) == (0, 2)


def test_holding_enter_down_rolls_once(page, live_url):
    page.goto(f"{live_url}/c/main/")
    page.get_by_label("Dice notation").fill("1d20")
    page.evaluate("window.sent = 0; addEventListener('submit', () => sent++)")
    for _ in range(3):
        page.keyboard.down("Enter")
        expect(page.locator("#reading")).to_have_text("Logged as #1.")
    assert page.evaluate("sent") == 1


def test_a_press_after_a_lost_answer_gets_the_first_roll(page, live_url):
    page.goto(f"{live_url}/c/main/")
    page.evaluate(ADD_A_BUTTON, "data-send")
    page.route("**/roll/", lambda route: (route.fetch(), route.abort()), times=1)
    button = page.get_by_role("button", name="One tap")
    button.click()
    expect(page.locator(".form-status")).to_contain_text("did not answer")
    for count in (2, 3):
        button.click()
        page.wait_for_function(f"() => answers.length === {count}")
    assert page.evaluate("answers.map(({ answer }) => answer.number)") == [None, 1, 2]


def test_notes_are_saved_after_a_lapsed_sign_in(page, live_url):
    page.goto(f"{live_url}/c/main/session/")
    page.get_by_label("Notes").fill("The keeper lies.")
    Session.objects.all().delete()
    page.get_by_role("button", name="Save the notes").click()
    sign_in(page, "gm")
    expect(page.get_by_text("Saved the notes.")).to_be_visible()
    assert GameSession.objects.get().notes == "The keeper lies."
    GameSession.objects.update(notes="Later")
    page.reload()
    expect(page.get_by_label("Notes")).to_have_value("Later")
    expect(page.locator(".draft")).to_have_count(0)


def test_a_roll_from_the_tray_is_made_after_a_lapsed_sign_in(page, live_url):
    page.goto(f"{live_url}/c/main/")
    page.get_by_label("Dice notation").fill("1d20")
    Session.objects.all().delete()
    page.get_by_role("button", name="Roll", exact=True).click()
    sign_in(page, "gm")
    page.wait_for_url(f"{live_url}/c/main/")
    assert Roll.objects.count() == 1


def test_a_double_click_on_create_account_signs_in(new_page, live_url):
    page = new_page()
    page.goto(f"{live_url}/welcome/{invitations.invite_owner()}/")
    for name, text in (("username", "ada"), ("password1", PASSWORD), ("password2", PASSWORD)):
        page.locator(f"[name={name}]").fill(text)
    slow_down(page)
    click_twice(page, "Create account")
    expect(page.get_by_text("Created your account")).to_be_visible()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_unsaved_notes_come_back_for_their_writer_alone(page, live_url, owner_client):
    page.goto(f"{live_url}/c/main/session/")
    page.get_by_label("Notes").fill("Buy rope.")
    page.get_by_role("button", name="Start a new session").click()
    expect(page.locator(".draft")).to_contain_text("Buy rope.")

    for name, offers in (("owner", 0), ("gm", 1)):
        page.context.clear_cookies()
        page.goto(f"{live_url}/c/main/session/")
        sign_in(page, name)
        page.wait_for_url("**/session/")
        expect(page.locator(".draft")).to_have_count(offers)
    page.get_by_role("button", name="Bring them back").click()
    expect(page.get_by_label("Notes", exact=True)).to_have_value("Buy rope.")

    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{live_url}/")
    assert "rope" not in page.evaluate("JSON.stringify(localStorage)")


def test_a_tables_details_come_back_after_another_table_and_still_meet_a_newer_version(page, live_url, gm, campaign):
    for table in ("road", "sea"):
        gm.call("save_table", id=table, text="Fog")
    road, sea = (f"{live_url}/admin/tables/randomtable/{it.pk}/change/" for it in campaign.tables.order_by("slug"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(road)
    page.locator("#id_title").fill("The salt road")
    page.goto(sea)
    expect(page.locator(".draft")).to_have_count(0)
    gm.call("save_table", id="road", text="Fog", title="The coast road")
    page.goto(road)
    page.get_by_role("button", name="Bring them back").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#conflict")).to_contain_text("The coast road → The salt road")
