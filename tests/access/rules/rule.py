"""What a rule says, and the groups of callers that the rules name."""

from typing import NamedTuple

from tests.access import callers as c

NOBODY = frozenset()
OWNER = {c.OWNER}
SIGNED_IN_GMS = OWNER | {c.GM}
GMS = SIGNED_IN_GMS | {c.GM_KEY, c.GM_APP}
PLAYERS = GMS | {c.PLAYER_KEY, c.PLAYER_LINK, c.GM_ON_LINK}
READERS = PLAYERS | {c.WATCHER}
GUESTS = {c.GUEST, c.COOKIE_ON_MCP}
ANYONE = {*c.AT_REST, *c.AT_MCP, *c.AT_PAGES, *c.AT_LINKS}
# These pass where a call names nothing of ours, and then reach only their own campaign.
RIVAL_KEY = {c.RIVAL_KEY}
ACCOUNTS = SIGNED_IN_GMS | {c.RIVAL}
CALLERS = PLAYERS | RIVAL_KEY | GUESTS


class Rule(NamedTuple):
    who: set
    method: str
    path: str
    data: dict
    writes: bool  # an allowed call must change the database, and any other must not
    shows: str  # what an allowed caller must be sent, if it may know it
    is_quiet: bool  # it leaves out what the caller may not have, and does not refuse

    def __str__(self):
        return f"{self.method} {self.path} {self.data or ''}"


def reads(who, call, shows="", /, *, quietly=False, **data):
    return Rule(who, *call.split(), data, False, shows, quietly)


def writes(who, call, shows="", /, *, quietly=False, **data):
    return Rule(who, *call.split(), data, True, shows, quietly)


PRIVATE, SHARED = "ours_hidden_id", "ours_open_table"
