"""The worst legal calls of each tool, page and import, as requests to one install."""

from dataclasses import dataclass
from itertools import count, cycle, islice
from pathlib import Path

import httpx2

from benchmarks import files, wide
from benchmarks.load import mcp_call

LONG_SUM = "100#1d6" + "+1" * 990
FOUR_ROLLS = "Row {0}: {{{{roll:1d6+{0}}}}} {{{{roll:2d8+{0}}}}} {{{{roll:1d20+{0}}}}} {{{{roll:3d4+{0}}}}}"
USERS = 3_000  # tables that use the one that is renamed
IMPORTED = 900  # tables in a file; 1,000 would be over the limit of a Word file


@dataclass(frozen=True)
class Work:
    name: str
    requests: object  # an iterable, which the clients share
    clients: int = 4


class Caller:
    """Builds the requests of one campaign's GM, and sends those that set the stage."""

    def __init__(self, rollbook):
        self.rollbook = rollbook
        cookies = rollbook.cookies | {"csrftoken": "x" * 32}
        headers = rollbook.bearer | {"X-CSRFToken": cookies["csrftoken"]}
        self.http = httpx2.Client(base_url=rollbook.url, cookies=cookies, headers=headers, timeout=300)

    def tool(self, name, /, **arguments):
        return self.rollbook.tool(name, **arguments).as_bytes()

    def as_guest(self, name, /, **arguments):
        return mcp_call(f"{self.rollbook.url}/mcp", name, arguments).as_bytes()

    def request(self, method, path, **options):
        request = self.http.build_request(method, path, **options)
        head = b"".join(b"%s: %s\r\n" % header for header in request.headers.raw)
        return b"%s %s HTTP/1.1\r\n%s\r\n%s" % (method.encode(), request.url.raw_path, head, request.read())

    def upload(self, uploads, **fields):
        return self.request("POST", "/v1/imports", files=[("files", file) for file in uploads], data=fields)

    def call(self, name, /, **arguments):
        return self.http.post(f"/v1/tools/{name}", json=arguments).raise_for_status().json()


def again(*requests):
    return (request for _ in count() for request in requests)


def dice(gm):
    yield Work("10,000 dice", again(gm.tool("dice_roll", notation="100#100d6kh50", verbose=True)))
    yield Work("The same from a guest", again(gm.as_guest("dice_roll", notation="100#100d6kh50")))
    yield Work("`100#` of a 2,000-character sum", again(gm.tool("dice_roll", notation=LONG_SUM)))
    over_rest = gm.request("POST", "/v1/tools/dice_roll", json={"notation": LONG_SUM})
    yield Work("The same over REST, from 32 clients", again(over_rest), clients=32)
    yield Work("50,000 rerolls", again(gm.tool("dice_roll", notation="1000d50rr<=49")))
    ranges = "+".join(["d{1..9999}"] * 150)
    checks = [gm.tool("dice_validate", notation=text) for text in (ranges, "1d6+" * 495 + "x")]
    yield Work("`dice_validate` of long notation", again(*checks))
    totals = (gm.tool("enter_roll", notation=f"40d20kh20+{n}", total=300 + n) for n in count())
    yield Work("`enter_roll` that needs exact odds", totals)
    yield Work("`dice_odds`", (gm.tool("dice_odds", notation=f"100d100kh30+{n}") for n in count()))
    number = gm.call("dice_roll", notation="5000d6")["number"]
    yield Work("`reroll` of 5,000 dice", again(gm.tool("reroll", number=number, dice=list(range(1, 2_001)))))


def play(gm):
    names = [f"Player {n}" for n in range(50)]
    asked = [gm.call("request_roll", who=names, notation="10000d6")["request"] for _ in range(10)]
    answers = (gm.tool("answer_request", request=request, who=who) for request in asked for who in names)
    yield Work("`answer_request` with 10,000 dice", answers)
    for start in range(0, 500, 100):
        gm.call("track", changes=[{"name": f"Orc {n}", "set": 1, "initiative": n} for n in range(start, start + 100)])
    changes = [{"name": f"Orc {n}", "add": "100d6"} for n in range(100)]
    yield Work("`track` with 100 changes, of 500 trackers", again(gm.tool("track", changes=changes, next_turn=True)))
    for _ in range(2_000):
        gm.call("track", changes=[{"name": "Orc 499", "add": 1}])
    hiding = gm.tool("track", changes=[{"name": "Orc 499", "secret": True}])
    yield Work("Making a tracker secret after 2,000 changes", [hiding], clients=1)
    notes = (" ".join(f"word{turn}x{n}" for n in range(150)) for turn in count())
    yield Work("Journal entries of 150 new words", (gm.tool("update_session", add_note=note) for note in notes))


def tables(gm):
    def list_of_rolls(turn):
        rolls = ("".join(f"{{{{roll:{n + 1}d6+{turn * 1_000 + row}}}}}" for n in range(12)) for row in range(1_000))
        return gm.as_guest("roll_custom_table", entries=list(rolls))

    yield Work("A guest's 1,000 entries of 12 different rolls", again(*map(list_of_rolls, range(4))))
    gm.call("save_table", id="big", text="d10000\n" + "\n".join(f"{n} Row {n}" for n in range(1, 10_001)))
    starts = cycle(range(0, 9_000, 100))  # a larger modifier would leave too few rows
    modified = ("".join(f"{{{{table:big|modifier:+{at + n}|count:2|unique}}}}" for n in range(100)) for at in starts)
    yield Work("100 modified draws from a d10000", (gm.tool("roll_custom_table", entries=[it]) for it in modified))
    texts = ("\n".join(FOUR_ROLLS.format(n + turn) for n in range(10_000)) for turn in range(2))
    saves = [gm.tool("save_table", id="heavy", text=text) for text in texts]
    yield Work("`save_table` with 10,000 rows of four rolls", again(*saves), clients=2)
    yield Work("100 draws from that table", again(gm.tool("roll_table", table="heavy", count=100)))


def everything_else(gm):
    tools = [gm.tool(name, **arguments) for name, arguments in wide.tool_calls(large=True).items()]
    yield Work("Every tool in turn, with large inputs", tools * 2)
    pages = [gm.request("GET", path) for path in wide.paths(gm.rollbook, large=True).values()]
    yield Work("Every page and export in turn", pages)
    exports = (gm.request("GET", f"/c/main/export/?format=csv&session={session}") for session in count(1))
    yield Work("Exports of one game session after another", islice(exports, 10))


def large_rolls(gm):
    """Pages and lists of a log that ends in the largest rolls."""
    pages = ("", "tv", "stats/", "rolls/{number}/")
    for name, notation in (("long sums", LONG_SUM), ("10,000 dice", "10000d1000000")):
        number = max(gm.call("dice_roll", notation=notation)["number"] for _ in range(40))
        paths = [f"/l/{gm.rollbook.link}/{page}".format(number=number) for page in pages]
        reads = [gm.request("GET", path) for path in (*paths, "/v1/rolls?limit=100", "/admin/rolls/roll/")]
        reads.append(gm.tool("roll_history", limit=100))
        yield Work(f"Pages and lists of 40 rolls of {name}, 16 at once", reads * 4, clients=16)


def imports(gm):
    gm.call("save_table", id="name_0", text="Mira\nThorn")
    rows = "| d2 | Who |\n|---|---|\n| 1 | {{table:name_0}} of the house |\n| 2 | Nobody |"
    document = "\n\n".join(f"## House {n}\n\n{rows}" for n in range(USERS))
    yield Work(f"Importing {USERS:,} tables", [gm.upload([("houses.md", document)])], clients=1)
    renames = (gm.request("PATCH", f"/v1/tables/name_{n}", json={"id": f"name_{n + 1}"}) for n in count())
    yield Work(f"Renaming a table that {USERS:,} use", renames, clients=1)
    rows = "\n".join(f"Row {n}, {{{{roll:1d6}}}} " + "and so on " * 8 for n in range(10_000))
    upload = gm.upload([(f"long_{n}.txt", rows) for n in range(10)])
    yield Work("Importing ten tables of 10,000 rows, 10 MB", [upload], clients=1)
    for file in files.of_each_kind(IMPORTED).items():
        upload = gm.upload([file], existing="replace")
        yield Work(f"Importing {IMPORTED} tables from {Path(file[0]).suffix}", [upload], clients=1)


def deleting(gm):
    session = gm.http.get("/v1/sessions").json()["results"][0]["id"]
    path = f"/admin/campaigns/gamesession/{session}/delete/"
    yield Work("Deleting the newest game session", [gm.request("POST", path, data={"post": "yes"})], clients=1)
    path = f"/admin/campaigns/campaign/{gm.rollbook.campaign_pk}/delete/"
    yield Work("Deleting the campaign", [gm.request("POST", path, data={"post": "yes"})], clients=1)


GROUPS = (dice, play, tables, everything_else, large_rolls, imports, deleting)
