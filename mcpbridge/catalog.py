"""The operations that are tools. To add one, declare it beside its models and list it below."""

from typing import Any

from mcpbridge.services import recap, search
from rolls.campaigns.access import Caller
from rolls.core.errors import NotFound
from rolls.core.text import choices_hint, shorten
from rolls.operations.operation import Operation
from rolls.requests.answering import answer_request
from rolls.requests.service import request_roll
from rolls.services import dice, rerolls, sessions
from rolls.trackers import service as trackers
from tables.services import draws, listing, saving

Tool = Operation[Any]

_TOOLS: list[Tool] = [
    dice.dice_roll,
    rerolls.reroll,
    dice.dice_validate,
    dice.roll_dice,
    dice.dice_odds,
    draws.roll_table,
    draws.roll_custom_table,
    listing.list_random_tables,
    listing.get_random_table,
    search.search,
    search.fetch,
    recap.roll_history,
    trackers.track,
    saving.save_table,
    draws.reshuffle_table,
    sessions.update_session,
    dice.save_roll,
    request_roll,
    answer_request,
    dice.enter_roll,
]
TOOLS = {tool.name: tool for tool in _TOOLS}

# For small local models, which choose badly among many tools.
CORE_TOOLS = ("dice_roll", "roll_table", "list_random_tables", "roll_history")


def tools_for(caller: Caller) -> list[Tool]:
    return [tool for tool in _TOOLS if caller.may(tool.needs)]


def find_tool(caller: Caller, name: str) -> Tool:
    if tool := TOOLS.get(name):
        return tool
    usable = (tool.name for tool in tools_for(caller))
    raise NotFound(f"There is no tool {shorten(name)!r}.", choices_hint(name, usable))
