"""Every tool, endpoint, page and admin view, on a small install with small inputs and on a large one with large."""

import time
from functools import partial
from statistics import median

import httpx2

from benchmarks import files
from benchmarks.stage import print_table

ADMIN_LISTS = ("rolls/roll", "rolls/savedroll", "tables/pool", "campaigns/campaign", "campaigns/gamesession")
TABLES = "/admin/tables/randomtable/"
FORMATS = ("json", "text", "markdown", "csv", "foundry", "roll20")
TRIES = 3


def tool_calls(large):
    size, dice, count = (10_000, 10_000, 100) if large else (20, 2, 1)
    table = f"rows_{size}"
    return {
        "dice_roll": {"notation": f"{count}#{dice // count}d6kh1", "verbose": True},
        "dice_validate": {"notation": "+".join(["2d6r1"] * (300 if large else 1))},
        "roll_dice": {"sides": 6, "amount": dice},
        "dice_odds": {"notation": "1000d100" if large else "2d6"},
        "roll_table": {"table": table, "count": count, "session_id": "wide"},
        "roll_custom_table": {
            "entries": [{"text": f"{n} {{{{table:loot}}}}"} for n in range(size // 10)],
            "count": count,
        },
        "reshuffle_table": {"table": table, "session_id": "wide"},
        "list_random_tables": {"query": "marks"},
        "get_random_table": {"table": table},
        "search": {"query": "marks number"},
        "fetch": {"id": f"table:{table}"},
        "roll_history": {},
        "request_roll": {"who": [f"Player {n}" for n in range(50 if large else 1)], "notation": "1d20+5 vs 15"},
        "enter_roll": {"total": 12, "notation": "1d20+5 vs 15"},
        "save_table": {"id": "saved", "text": f"d{size}\n" + "\n".join(f"{n} Row {n}" for n in range(1, size + 1))},
        "update_session": {"notes": "word " * (4_000 if large else 5)},
        "save_roll": {"name": "volley", "notation": "; ".join(["1d20+5"] * count)},
    }


def paths(rollbook, large):
    table = "rows_10000" if large else "rows_20"
    editor = f"{TABLES}{rollbook.table_pks[table]}/"
    log = (
        "",
        "?before=30",
        "?who=Mira",
        "?kind=manual",
        "?q=xyzzy",
        "?q=attack+stealth",
        "?q=voided",
        "tv",
        "rolls/1/",
        "stats/",
        "share/",
        "connect/",
    )
    return {
        **{path: path for path in ("/v1/rolls", "/v1/rolls?query=xyzzy", "/v1/tables", "/v1/sessions", "/v1/tools")},
        **{path: path for path in ("/", "/guide/", "/odds/?roll=4d6kh3", *(f"/c/main/{page}" for page in log))},
        **{path: path for path in (*(f"/admin/{name}/" for name in ADMIN_LISTS), TABLES, f"{TABLES}?q=xyzzy")},
        "A roll in the admin": "/admin/rolls/roll/1/change/",
        "A table's page": f"/c/main/tables/{table}/",
        "The editor": f"{editor}change/",
        "A table's versions": f"{editor}history/",
        "Export one game session": "/c/main/export/?format=csv&session=1",
        **{f"Export a table as {name}": f"/v1/exports?tables={table}&format={name}" for name in FORMATS},
        "Export every table": "/v1/exports",
    }


def _timed(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1e3


def milliseconds(send):
    return median(_timed(lambda: send().raise_for_status()) for _ in range(TRIES))


def sweep(rollbook, large):
    with httpx2.Client(base_url=rollbook.url, cookies=rollbook.cookies, headers=rollbook.bearer, timeout=300) as http:
        times = {name: milliseconds(lambda path=path: http.get(path)) for name, path in paths(rollbook, large).items()}
        for name in FORMATS:
            exported = http.get(paths(rollbook, large)[f"Export a table as {name}"])
            file = (exported.headers["content-disposition"].split('"')[1], exported.content)
            times[f"Import a table from {name}"] = milliseconds(partial(_import, http, file))
        for tool, arguments in tool_calls(large).items():
            call = rollbook.tool(tool, **arguments)
            times[tool] = milliseconds(
                lambda call=call: _checked(http.post(call.url, json=call.body, headers=call.headers))
            )
            times[f"{tool} over REST"] = milliseconds(lambda call=call: _over_rest(http, **call.body["params"]))
    return times


def play_calls(scale):
    """The calls of a game that is under way, with `scale` times the usual amounts. Each gives its own arguments."""
    orcs, players = [f"Orc {n}" for n in range(10 * scale)], [f"Player {n}" for n in range(5 * scale)]
    rolled = ("dice_roll", {"notation": f"{8 * scale}d6"})
    asked = ("request_roll", {"who": players, "notation": "1d20+5 vs 15"})

    def plain(tool, **arguments):
        return lambda call: (tool, arguments)

    return {
        "track one": plain("track", changes=[{"name": "Orc 1", "add": "-1d4"}]),
        "track a fireball": plain("track", changes=[{"name": name, "add": "-1d4"} for name in orcs]),
        "track the next turn": plain("track", next_turn=True),
        "track, reading": plain("track"),
        "request_roll": lambda call: asked,
        "answer_request": lambda call: ("answer_request", {"request": call(*asked)["request"], "who": players[0]}),
        "reroll": lambda call: ("reroll", {"number": call(*rolled)["number"], "dice": list(range(1, 2 * scale + 1))}),
        "attacks": plain("dice_roll", notation=f"{4 * scale}#attack(+7, 1d8+4) vs 15"),
        "a game's rolls": plain("dice_roll", notation=f"{4 * scale}#v5(7, hunger 2)"),
        "a computing table": plain("roll_table", table="treasure_by_level", inputs={"level": 9}, count=5 * scale),
        "a journal entry": plain("update_session", add_note="Orla owes the smith gold. " * 4 * scale),
        "a question of the journal": plain("search", query="what does Orla owe the ferryman"),
        "the resume": plain("roll_history"),
    }


PLAY_PATHS = (
    *(f"/v1/{name}" for name in ("trackers", "requests", "journal", "journal?query=ferryman", "rolls")),
    *(f"/c/main/{page}" for page in ("", "tv", "session/", "journal/", "journal/?q=ferryman")),
    *(f"/admin/rolls/{name}/" for name in ("roll", "tracker", "journalentry", "rollrequest")),
)


def play_sweep(rollbook, scale):
    """The usual game has 50 trackers, 5 players and 100 journal entries."""
    with httpx2.Client(base_url=rollbook.url, cookies=rollbook.cookies, headers=rollbook.bearer, timeout=300) as http:

        def call(tool, arguments):
            return _over_rest(http, tool, arguments).raise_for_status().json()

        def over_mcp(tool, arguments):
            sent = rollbook.tool(tool, **arguments)
            return _checked(http.post(sent.url, json=sent.body, headers=sent.headers))

        for start in range(0, 50 * scale, 50):
            orcs = [{"name": f"Orc {n}", "set": 99, "max": 99, "initiative": n} for n in range(start, start + 50)]
            call("track", {"changes": orcs})
        for number in range(100 * scale):
            call("update_session", {"add_note": f"On day {number} Orla bought a lamp from trader {number}."})
        times = {}
        for name, prepare in play_calls(scale).items():
            for suffix, send in (("", over_mcp), (" over REST", partial(_over_rest, http))):
                calls = [prepare(call) for _ in range(TRIES)]
                times[name + suffix] = milliseconds(lambda send=send, calls=calls: send(*calls.pop()))
        times |= {path: milliseconds(partial(http.get, path)) for path in PLAY_PATHS}
        number = call("dice_roll", {"notation": f"{8 * scale}d6"})["number"]
    commands = {
        "rollbook roll": ("roll", f"{4 * scale}#v5(7, hunger 2)"),
        "rollbook reroll": ("reroll", number, "--dice", "1"),
        "rollbook draw": ("draw", "treasure_by_level", "--count", 5 * scale),
    }
    return times | {name: _timed(partial(rollbook.install.output, *words)) for name, words in commands.items()}


def import_sweep(rollbook, amount):
    times = {}
    with httpx2.Client(base_url=rollbook.url, headers=rollbook.bearer, timeout=300) as http:
        for file in files.of_each_kind(amount).items():
            times[file[0]] = milliseconds(partial(_import, http, file))
            if (found := len(_import(http, file).json()["tables"])) != amount:
                raise RuntimeError(f"{file[0]} gave {found} tables")
    return times


def _import(http, file):
    return http.post("/v1/imports", files={"files": file}, data={"existing": "replace"})


def _checked(response):
    if response.json()["result"]["isError"]:
        raise RuntimeError(response.text)
    return response


def _over_rest(http, name, arguments):
    return http.post(f"/v1/tools/{name}", json=arguments)


async def wide(stage):
    with stage.rollbook(rolls=50) as small_install:
        small, large = sweep(small_install, large=False), sweep(stage.large, large=True)
    rows = [[name, f"{small[name]:,.0f}", f"{large[name]:,.0f}"] for name in small]
    print_table("Everything once", ["Work", "Small ms", "Large ms"], rows)
    sweeps = []
    for scale in (1, 10):
        with stage.rollbook(rolls=50) as install:
            sweeps.append(play_sweep(install, scale))
    rows = [[name, *(f"{times[name]:,.0f}" for times in sweeps)] for name in sweeps[0]]
    print_table("A game under way", ["Work", "Usual ms", "Ten times ms"], rows)
    with stage.rollbook() as install:
        sweeps = [import_sweep(install, amount) for amount in (30, 300)]
    rows = [[name, *(f"{times[name]:,.0f}" for times in sweeps)] for name in sweeps[0]]
    print_table("Importing tables of 20 rows", ["File", "30 tables, ms", "300 tables, ms"], rows)
