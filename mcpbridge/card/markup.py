"""The markup that the chat card asks for, rendered from the templates of the log and the odds page.

The card names what it wants in an address, with fields from the tool's result:

    ui://rollbook/cards?number=41&seed=SEED    an entry of the log; `full=true` shows all of a large call
    ui://rollbook/cards?notation=2d6           the odds of a roll
    ui://rollbook/cards?request=3              a request, with its answers and buttons; `newest` is the newest open one
"""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from django.core.signing import Signer
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from pydantic import BaseModel

from mcpbridge.services.documents import Document
from rolls import database
from rolls.campaigns.access import Caller, Power, Role
from rolls.charts.odds import OddsChart, Series
from rolls.core.errors import NotFound
from rolls.log import links, reading, repeats
from rolls.log.entries import LogEntry, present
from rolls.models import Roll
from rolls.operations.arguments import Arguments, Position, Text
from rolls.operations.receipts import Receipt
from rolls.requests.service import RequestNumber, open_requests, state_of
from rolls.services.dice import dice_odds
from rolls.templatetags.cards import is_cut_short

PREFIX = "ui://rollbook/cards?"
SIGNATURE_KEY = "rollbook/signature"
FOR_PLAYERS_KEY = "rollbook/for-players"


class WantedEntry(Arguments):
    number: Position
    seed: Text = ""
    signature: Text = ""
    full: bool = False


def is_address(text: object) -> bool:
    return isinstance(text, str) and text.startswith(PREFIX)


async def render(caller: Caller, address: str) -> str:
    fields = dict(parse_qsl(address.removeprefix(PREFIX)))
    if "notation" in fields:
        odds = await dice_odds.call_async(caller, fields)
        chart = OddsChart([Series(1, odds.notation, odds)], at_least=False)
        return await database.queries.run(lambda: render_to_string("chat/odds.html", {"chart": chart}), caller.identity)
    if "request" in fields:
        return await database.queries.run(lambda: _request_card(caller, fields), caller.identity)
    wanted = WantedEntry.read(fields)
    return await database.queries.run(lambda: _entry_card(caller, wanted), caller.identity)


async def as_document(caller: Caller, address: str) -> Document:
    """Answers `fetch`, which the card calls in a host that passes on only tool calls, such as ChatGPT.

    A tool of the card's own would be shown to the model by every host that does not know MCP Apps.
    """
    return Document(id=address, title="Card", text=await render(caller, address), content="", url=address, metadata={})


def result_meta(caller: Caller, answer: BaseModel) -> dict[str, Any]:
    """A guest who chose the seed gets a signature to claim the roll with. Hosts keep `_meta` from the model."""
    if caller.is_guest and isinstance(answer, Receipt) and not _is_unguessable(answer):
        return {"_meta": {SIGNATURE_KEY: _signature(answer)}}
    return {}


def refusal_meta(caller: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
    """Marks a refusal that the card may show. A GM's can name private tables, their rows, or private saved rolls."""
    uses_tables = "table" in arguments or "entries" in arguments
    uses_saved_rolls = any(sign in str(arguments.get("notation")) for sign in "@＠")
    may_be_hidden = arguments.get("hide_target") or "number" in arguments  # a reroll's refusal describes its roll
    if caller.may(Power.SEE_SECRETS) and (uses_tables or uses_saved_rolls or may_be_hidden):
        return {}
    return {"_meta": {FOR_PLAYERS_KEY: True}}


def _entry_card(caller: Caller, wanted: WantedEntry) -> str:
    """Players may be looking at the chat, so the card shows what they may see, whoever asks for it."""
    roll = Roll.objects.filter(campaign_id=caller.campaign_id, number=wanted.number).first()
    player = replace(caller, role=Role.PLAYER)
    entry = links.present_all([roll], player)[0] if roll else None
    if not (roll and entry and _may_have(caller, wanted, roll, entry)):
        raise NotFound(f"Roll #{wanted.number} was deleted, or was made through another connection.")
    context = {
        "entry": entry,
        # Guests share one log, so the earlier roll could be a stranger's.
        "repeats": None if caller.is_guest else repeats.find(player, [entry]).get(entry.number),
        "full": wanted.full,
        "may_expand": not wanted.full and is_cut_short(entry),
    }
    return render_to_string("log/card.html", context)


def _request_card(caller: Caller, fields: dict[str, str]) -> str:
    caller.require(Power.READ_LOG)
    player = replace(caller, role=Role.PLAYER)
    if fields["request"] == "newest":
        state = next(iter(open_requests(player, limit=1).requests), None)
    else:
        state = state_of(player, RequestNumber.read(fields).request)
    numbers = [answer.number for answer in state.answers] if state else []
    rolls = Roll.objects.filter(campaign_id=caller.campaign_id, number__in=numbers).order_by("number")
    entries = [present(roll, player, in_a_list=True) for roll in reading.for_a_list(rolls)]
    return render_to_string("chat/request.html", {"state": state, "entries": entries})


def _may_have(caller: Caller, wanted: WantedEntry, roll: Roll, entry: LogEntry) -> bool:
    """Whoever cannot read the log must prove that the roll is theirs, with something that only its answer held."""
    if caller.may(Power.READ_LOG):
        # The seed tells the roll from another campaign's of the same number, after a chat's key has been changed.
        # A seed that players may not see is not compared, since the answer would confirm a guess at it.
        return entry.seed in (None, wanted.seed)
    if _is_unguessable(roll):
        return constant_time_compare(wanted.seed, roll.seed)
    return constant_time_compare(wanted.signature, _signature(roll))


def _is_unguessable(roll: Roll | Receipt) -> bool:
    return bool(roll.seed) and not roll.seed_chosen


def _signature(roll: Roll | Receipt) -> str:
    return Signer(salt="rollbook.chat-card").signature(f"{roll.number}:{roll.seed}")
