import json
import re


def resume(mcp):
    result = mcp.call_tool("roll_history", {})
    text, fields = result.content[0].text, result.structured_content
    assert len(text) < 4_000
    assert len(json.dumps(fields, ensure_ascii=False)) < 4_000
    return text, fields


def test_one_call_brings_back_a_fight(mcp, player):
    notes = "D&D 5e, level 3. Mira is a rogue, and Tom a cleric. They look for the lost heir in the mine. " * 6
    mcp.call("update_session", start="The road", notes=notes, add_note="Orla promised us a boat.")
    mcp.call("update_session", start="The mine")
    for scene in range(12):
        mcp.call("update_session", add_note=f"Scene {scene}: the party went one level deeper, and found more tracks.")
        mcp.call("dice_roll", notation="1d20+5 vs 15", label="Perception", who="Mira")
    names = ["Mira", "Tom", *(f"Goblin {number}" for number in range(1, 9))]
    fighters = [{"name": name, "set": 12, "max": 12, "initiative": 20 - at} for at, name in enumerate(names)]
    mcp.call("track", changes=[*fighters, {"name": "Cave-in", "set": 2, "max": 6, "secret": True}])
    turn = mcp.call("track", changes=[{"name": "Goblin 2", "add": -12, "note": "prone"}], next_turn=True)["turn"]
    mcp.call("request_roll", who=["Mira", "Tom"], notation="1d20 vs 13", label="Dexterity save")

    text, fields = resume(mcp)
    expected = (notes, "The road: Orla promised", "Scene 11", f"turn: {turn}", "Goblin 2 (0/12, prone", "Cave-in (2/6")
    for part in (*expected, "Dexterity save", "awaits Mira, Tom", "#14", "#12", "fetch 'journal'"):
        assert part in text
    assert (fields["order"], fields["turn"], len(fields["trackers"])) == (names, turn, 11)
    assert fields["earlier_session"]["notes"] == notes
    assert fields["journal"][0]["text"] == "Orla promised us a boat."
    assert fields["requests"][0]["pending"] == ["Mira", "Tom"]

    for_players = str(player.call("roll_history"))
    assert "Goblin 2" in for_players
    assert not re.search("Orla|Scene|Cave-in|lost heir|journal", for_players)


def test_a_small_game_is_told_whole(mcp):
    mcp.call("update_session", notes="Ironsworn.", add_note="Kira swore a vow.")
    mcp.call("dice_roll", notation="ironsworn(+2)")
    text, fields = resume(mcp)
    assert "…" not in text
    assert not {"more", "next_cursor"} & set(fields)


def test_a_huge_game_fits_and_says_how_to_read_the_rest(mcp):
    notes, entry = "Notes. " * 2_800, "Entry. " * 2_800
    mcp.call("update_session", start="t" * 200, notes=notes)
    for batch in range(12):
        mcp.call("update_session", add_note=entry.strip())
        mcp.call("save_roll", name=f"{'roll' * 11}_{batch}", notation="+".join(["1d6"] * 100))
        mcp.call("save_table", id=f"{'table' * 19}_{batch}", text="A\nB", no_repeats=True)
        mcp.call("roll_table", table=f"{'table' * 19}_{batch}", label="l" * 200, who="w" * 200)
        mcp.call("request_roll", who=[f"{at:0200}" for at in range(50)], notation="d20", label="l" * 200)
    for batch in range(5):
        changes = [{"name": f"{batch}{at:0199}", "set": 1, "note": "n" * 200, "initiative": 1} for at in range(100)]
        mcp.call("track", changes=changes)

    text, fields = resume(mcp)
    fetched = {mcp.call("fetch", id=it)["text"] for it in re.findall(r"fetch '(\w+:\d+)' for the rest", text)}
    assert fetched == {notes, entry.strip()}
    for way in ("call track", "request_roll", "list_random_tables", "Other saved rolls", "before="):
        assert way in text
    assert mcp.call("roll_history", before=fields["next_cursor"])["rolls"][0]["number"] == 16 - len(fields["rolls"]) + 1
