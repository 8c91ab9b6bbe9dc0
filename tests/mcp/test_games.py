"""A model finds a game by its words, learns its spelling from a refusal, and reads the verdict in the text."""

QUERIES = {
    "vampire hunger dice": "v5",
    "messy critical": "v5",
    "world of darkness botch": "wod",
    "werewolf 20th anniversary": "wod",
    "hope and fear": "daggerheart",
    "forbidden lands": "yze",
    "mutant year zero": "yze",
    "alien stress dice": "alien",
    "star wars dice": "genesys",
    "triumph despair": "genesys",
    "gurps": "gurps",
    "warhammer": "wfrp",
    "cyberpunk red": "red",
    "draw steel power roll": "drawsteel",
    "traveller": "traveller",
    "fate core": "fate",
    "mothership": "mothership",
    "dragonbane": "dragonbane",
    "star trek adventures": "modiphius",
    "fallout 2d20": "modiphius",
    "death saving throw": "deathsave",
    "sanity loss": "sanity",
    "call of cthulhu": "coc",
    "progress roll": "progress",
    "resistance roll": "resistance",
    "burn momentum": "ironsworn",
}


def test_search_finds_each_game_first(mcp):
    found = {query: mcp.call("search", query=query)["results"][0]["id"] for query in QUERIES}
    assert found == {query: f"game-{name}" for query, name in QUERIES.items()}


def test_a_game_is_refused_rolled_and_reckoned(mcp):
    assert "v5(6, 2) vs 4" in mcp.refusal("dice_roll", notation="6d10 hunger 2 vs 4")
    result = mcp.call("dice_roll", notation="v5(6, 2) vs 4")
    assert [die["kind"] for die in result["rolls"]] == ["regular"] * 4 + ["hunger"] * 2
    assert result["margin"] == result["total"] - 4
    assert ", margin " in mcp.text("dice_roll", notation="gurps(12)")
    assert "Sanity loss 2" in mcp.text("dice_roll", notation="sanity(60, 2/2)")
    assert mcp.call("dice_odds", notation="sanity(60, 2/2)")["loss"] == 2
    symbols = mcp.call_tool("dice_roll", {"notation": "genesys(boost 1, threat 5)"})
    threats = symbols.structured_content["symbols"]["threat"]
    assert threats >= 3
    assert f"threat × {threats}" in symbols.content[0].text
