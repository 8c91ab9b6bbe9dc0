"""Hosts may pass on only the text, so it must stand alone."""

import json
import re

import pytest
from mcp.shared.exceptions import MCPError


def test_a_roll_says_what_it_was_for_its_verdict_and_its_number(mcp):
    text = mcp.text("dice_roll", notation="3d1+2 vs 5", label="Climb", verbose=True, seed="s", secret=True)
    for part in ("Climb", "🎲 Total: 5", "success", "#1", "📊 Breakdown: 3d1:[1,1,1] + 2", "chosen", "secret"):
        assert part in text


@pytest.mark.parametrize(
    ("label", "who"), [("To climb " * 20, "Mira"), ("Climb", "Sir Tom " * 20), ("x" * 200, "x" * 200)]
)
def test_a_long_label_or_name_is_cut_to_keep_a_check_short(mcp, label, who):
    result = mcp.call_tool("dice_roll", {"notation": "1d20+11 vs 15 adv", "label": label, "who": who})
    text, fields = result.content[0].text, result.structured_content
    assert len(text) <= 100
    assert text.startswith(label[:2])
    assert f"Total: {fields['total']}" in text
    assert (fields["label"], fields["who"]) == (label.strip(), who.strip())


@pytest.mark.parametrize("notation", ["1d20+5 vs 15", "1d20+11 vs 15 adv", "d100 vs <=45", "2d6+3", "pbta(+2)"])
def test_a_plain_check_is_short_and_leaves_its_seed_to_the_structured_result(mcp, notation):
    result = mcp.call_tool("dice_roll", {"notation": notation, "label": "Dexterity save", "who": "Mira"})
    text, fields = result.content[0].text, result.structured_content
    assert len(text) <= 100
    assert f"Total: {fields['total']}" in text
    assert fields["seed"] not in text
    assert fields["reading"] not in text


@pytest.mark.parametrize("notation", ["d66", "2d66kh1", "3d6!", "5d10>=7", "8d6/2", "2d6r1", "d6; d666"])
def test_a_reading_that_could_surprise_is_given(mcp, notation):
    assert mcp.text("dice_roll", notation=notation).count("Read ") == 1


def test_a_draw_gives_its_text_and_the_session_to_use_next(mcp):
    result = mcp.call_tool("roll_table", {"table": "loot", "count": 2, "session_id": "crypt"})
    for part in (*(entry["resolved"] for entry in result.structured_content["entries"]), "'crypt'", "34 left", "#1"):
        assert part in result.content[0].text


def test_a_refusal_gives_the_cause_and_the_fix(mcp):
    assert "1d20+5" in mcp.refusal("dice_roll", notation="1d20 5")
    assert "'notaton'" in mcp.refusal("dice_roll", notaton="1d6")
    with pytest.raises(MCPError, match="dice_roll"):
        mcp.call_tool("roll")


def test_search_and_fetch_give_json_text(mcp):
    found = mcp.call_tool("search", {"query": "how do I roll with advantage"})
    assert json.loads(found.content[0].text) == found.structured_content
    page = mcp.call_tool("fetch", {"id": found.structured_content["results"][0]["id"]})
    assert json.loads(page.content[0].text) == page.structured_content
    assert "2d20kh1" in page.structured_content["content"]


def test_one_short_call_resumes_a_game(mcp):
    mcp.call("update_session", start="The mine", notes="Orla holds the lamp. " * 500)
    mcp.call("roll_table", table="playing_cards", count=4)
    mcp.call("roll_table", table="rumour", session_id="town")
    for number in range(30):
        mcp.call("save_roll", name=f"a_long_name_{number}", notation="1d20+7")
        mcp.call("save_table", id=f"a_long_name_{number}", text="a")
    for _ in range(12):
        mcp.call("roll_table", table="plot_hook", count=20, label="x" * 200, who="Orla")
    text = mcp.text("roll_history")
    assert len(text) < 4_000
    for part in ("The mine", "Orla holds", "playing_cards 50/54", "'town'", "@a_long_name_0", "#14", "#9", "before=9"):
        assert part in text
    assert "#5" in mcp.text("roll_history", before=9)
    assert set(mcp.call("roll_history", game_session="the MINE")) == {"rolls", "next_cursor"}


@pytest.mark.parametrize(
    ("name", "arguments", "notation"),
    [
        ("ability_check", {"ability": "Dexterity", "modifier": "3", "dc": "15"}, "1d20+3 vs 15"),
        ("saving_throw", {"modifier": "-1"}, "1d20-1"),
        ("attack_roll", {"modifier": "+5", "advantage": "true"}, "2d20kh1+5"),
        ("attack_roll", {"advantage": "False"}, "1d20"),
        ("damage_roll", {"sides": "8", "amount": "2", "modifier": "4"}, "2d8+4"),
        ("advantage_roll", {"disadvantage": "true"}, "2d20kl1"),
    ],
)
def test_a_prompt_names_the_call(mcp, name, arguments, notation):
    assert f"notation '{notation}'" in mcp.get_prompt(name, arguments).messages[0].content.text


@pytest.mark.parametrize("name", ["attack_roll", "saving_throw", "start_game", "resume_game"])
def test_every_attack_and_save_in_a_prompt_can_be_rolled(mcp, name):
    given = {"modifier": "5", "armor_class": "15", "advantage": "true", "damage": "1d8+4 slashing"}
    text = mcp.get_prompt(name, given if name == "attack_roll" else {}).messages[0].content.text
    notations = re.findall(r"'((?:attack|save)\(.+?)'", text)
    assert notations
    assert all(mcp.call("dice_roll", notation=notation)["target"] for notation in notations if "attack" in notation)
    assert all(mcp.call("dice_roll", notation=notation)["results"] for notation in notations if "save" in notation)


def test_starting_a_game_passes_on_what_is_known(mcp):
    assert "System: Ironsworn" in mcp.get_prompt("start_game", {"system": "Ironsworn"}).messages[0].content.text


def test_an_unknown_prompt_or_resource_is_an_error(mcp):
    with pytest.raises(MCPError, match="ability_check"):
        mcp.get_prompt("initiative")
    with pytest.raises(MCPError, match="no table 'nope'"):
        mcp.read_resource("dice://tables/nope")


def test_a_new_session_resumes_with_the_last_notes_for_the_gm_alone(mcp, player):
    mcp.call("update_session", start="The mine", notes="Orla holds the lamp.")
    mcp.call("save_table", id="traps", text="A pit")
    mcp.call("update_session", start="The deep")
    assert "Game session: The deep\nNotes from The mine: Orla holds the lamp." in mcp.text("roll_history")
    assert set(player.call("roll_history")) == {"session", "rolls"}


def test_a_save_says_what_it_displaces(mcp):
    assert "hides the built-in table 'omens'" in mcp.text("save_table", id="omens", text="A crow")
    assert "version 2" in mcp.text("save_table", id="omens", text="A bell")
    assert "cannot be a table's id" in mcp.refusal("save_table", id="Road Events", text="Mud")


def test_a_dice_table_shows_its_roll(mcp):
    mcp.call("save_table", id="road", text="1d1\n1 Mud\n2+ Dust")
    assert "🎲 Dust (rolled 3)" in mcp.text("roll_table", table="road", modifier=2)


def test_plain_dice_say_what_was_rolled_without_the_text(mcp):
    rolled = mcp.call("roll_dice", sides=6, amount=2, label="Axe", who="Orla")
    assert (rolled["reading"], rolled["label"], rolled["who"]) == ("2 six-sided dice", "Axe", "Orla")


def test_search_leaves_out_pages_that_only_mention_a_word(mcp):
    assert [hit["id"] for hit in mcp.call("search", query="oracle yes no")["results"]] == ["game-oracle"]
