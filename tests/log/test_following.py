"""Rerolls and games from the page, and how their cards are drawn."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from rolls import dice
from rolls.core.randomness import Stream
from rolls.dice.games.blanks import filled_in
from rolls.dice.menu import MENU

PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}


def card_of(client, gm, notation, wanted=bool):
    seed = next(it for it in map(str, range(2_000)) if wanted(dice.roll_formula(notation, Stream(it)).results[0]))
    rolled = gm.call("dice_roll", notation=notation, seed=seed)
    return rolled, BeautifulSoup(client.get("/c/main/").text, "html.parser").select_one(f"#roll-{rolled['number']}")


def texts(card, selector):
    return [" ".join(part.text.split()) for part in card.select(selector)]


@pytest.mark.parametrize("name", MENU)
def test_every_blank_of_every_game_makes_a_roll(name):
    blanks = MENU[name].blanks
    usual = [blank.default for blank in blanks]
    plain = dice.parse_formula(filled_in(name, blanks, usual)).notation
    for at, blank in enumerate(blanks):
        for value in set(blank.choices or ["1d4" if blank.takes_dice else "3"]) - {blank.default}:
            changed = filled_in(name, blanks, [*usual[:at], value, *usual[at + 1 :]])
            assert dice.parse_formula(changed).notation != plain


def test_the_blanks_take_a_minus_and_say_when_one_is_missing(gm_client):
    def answer(*values):
        return gm_client.get("/c/main/game/", {"game": "pf2", "value": values}).json()

    assert answer("-1", "18", "adv")["notation"] == "pf2(-1) vs 18 adv"
    assert answer("2", "", "")["message"] == "“DC” is empty."


def test_kinds_of_dice_are_named_and_what_they_count_as_is_marked(gm_client, gm):
    _, card = card_of(gm_client, gm, "v5(3, 1) vs 9", lambda result: result["rolls"][2]["result"] == 1)
    assert texts(card, ".pool small") == ["regular", "hunger"]
    [hunger] = card.select(".die.kind-hunger:has(.mark.fangs)")
    assert (hunger["title"], hunger["data-at"]) == ("hunger d10: 1, bestial", "3")


def test_a_games_symbols_are_drawn_and_a_gms_stay_text(gm_client, gm):
    _, card = card_of(gm_client, gm, "genesys(proficiency 1)", lambda result: "triumph" in result["symbols"])
    assert card.select(".die.d12 .sign.triumph")
    assert texts(card, ".symbols > span") == ["success × 1", "triumph × 1"]
    _, card = card_of(gm_client, gm, "2d{success, success}")
    assert (texts(card, ".die"), card.select(".sign")) == (["success", "success"], [])


def test_a_save_lists_its_savers_and_numbers_their_dice_as_reroll_does(gm_client, gm):
    rolled, card = card_of(gm_client, gm, "save(2d6, Goblin: 2#+2 adv, <i>Ogre: -1) vs 15")
    assert texts(card, ".savers li > b") == ["Goblin 1", "Goblin 2", "<i>Ogre"]
    assert texts(card, ".takes strong") == [str(saver["damage"]) for saver in rolled["results"]]
    assert {die["data-at"]: die.text for die in card.select(".die")} == {
        str(at): str(die["result"]) for at, die in enumerate(rolled["rolls"], 1)
    }


def test_a_card_offers_only_what_its_reader_may_do(client, gm, player, players_link):
    for notation in ("yze(9)", "2d6"):
        player.call("dice_roll", notation=notation)
    player.call("reroll", number=1)
    gm.call("dice_roll", notation="1d20")
    page = BeautifulSoup(client.get(players_link).text, "html.parser")
    offered = {card["id"]: button["data-whole"] for card in page.select(".card") for button in card.select(".follow")}
    assert offered == {"roll-1": "push", "roll-2": "again", "roll-3": ""}


def test_a_player_pushes_a_year_zero_roll_from_a_phone(live_url, new_page, gm_client, players_link):
    desk, phone = new_page(gm_client), new_page(**PHONE)
    desk.goto(f"{live_url}/c/main/")
    phone.goto(live_url + players_link)
    phone.get_by_text("Name, games, tables and more").tap()
    phone.get_by_label("Your name").fill("Mira")
    phone.locator("#game").select_option(label="Year Zero Engine")
    for label, amount in (("Base dice", "4"), ("Skill dice", "6"), ("Gear dice", "2")):
        phone.get_by_label(label).fill(amount)
    phone.locator("#roll").tap()
    expect(desk.locator("#roll-1 .notation")).to_have_text("yze(4, 6, 2)")
    expect(phone.locator("#follow")).to_be_hidden()

    phone.locator("#roll-1 .die").first.tap()
    phone.get_by_role("button", name="Push").dblclick()

    expect(desk.locator("#roll-2 footer")).to_contain_text(re.compile("Follows #1.*Pushed"))
    expect(desk.locator("#roll-1 footer")).to_have_text("Followed by #2")
    expect(desk.locator("#roll-2 .who")).to_have_text("Mira")
    standing = desk.locator("#roll-1 .mark").count()
    # When no die stands, all are new, and so none is marked as new.
    expect(desk.locator("#roll-2 .die.new")).to_have_count(12 - standing if standing else 0)
    expect(phone.locator("#tray")).to_be_visible()
    desk.locator("#roll-1 footer a").click()
    expect(desk.locator("#proof")).to_contain_text("The dice match the seed")
    phone.reload()
    expect(phone.locator(".card")).to_have_count(2)
    expect(phone.get_by_label("Dice notation").first).to_have_value("yze(4, 6, 2)")


def test_a_gm_rerolls_tapped_dice_and_adds_to_one_saver(live_url, new_page, gm_client, gm):
    gm.call("dice_roll", notation="save(3d6, Mira: +2, Bo: +0) vs 15")
    page = new_page(gm_client, **PHONE)
    page.goto(f"{live_url}/c/main/")
    for at in (1, 3):
        page.locator(f"#roll-1 [data-at='{at}']").tap()
    gm.send("patch", "/v1/rolls/1", {"label": "Fireball"})
    expect(page.locator("#roll-1.picked .label")).to_have_text("Fireball")
    page.get_by_role("button", name="Reroll 2 dice").tap()
    expect(page.locator("#roll-2 .die.new")).to_have_count(2)

    page.locator("#roll-2 [data-at='5']").tap()
    page.get_by_text("Add a die or a bonus").tap()
    page.get_by_label("What to add").fill("1d")
    page.keyboard.press("Enter")
    expect(page.locator("#follow-advice")).to_have_class("problem")
    page.get_by_label("Choose a d8").tap()
    page.locator("#follow-add").tap()
    expect(page.locator("#roll-3 footer")).to_contain_text("Added 1d8 to Bo")
