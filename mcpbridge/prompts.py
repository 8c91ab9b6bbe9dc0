"""Prompts: each tells the model which call to make and what to report."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import mcp_types as types
from mcp.shared.exceptions import MCPError

from mcpbridge import guide
from mcpbridge.visitor import Context
from rolls.core.text import choices_hint, shorten

Given = Mapping[str, str]  # the arguments that the user filled in


class Prompt(NamedTuple):
    description: str
    arguments: dict[str, str]
    write: Callable[[Given], str]


def _is_on(given: Given, name: str) -> bool:
    return given.get(name, "false").lower() not in ("false", "no", "off", "0")


def _signed(given: Given) -> str:
    modifier = given.get("modifier", "").replace(" ", "")
    return modifier if re.match(r"[-+−]|$", modifier) else f"+{modifier}"


def _d20_call(given: Given, label: str, target: str, dice: str = "1d20") -> str:
    notation = f"{dice}{_signed(given)}" + (f" vs {given[target]}" if target in given else "")
    missing = "" if target in given else " If there is a number to meet, say it first and add 'vs NUMBER'."
    return _call(notation, label) + missing


def _call(notation: str, label: str) -> str:
    return f"Call dice_roll with notation {notation!r} and label {label!r}. Do not make up the result."


_REPORT = "Report the die, the modifier, the total, any verdict or natural 20 or 1, and the roll's #number."
_APPLY = "If the target has a tracker, take the damage off it with track, by the roll's number, as in add: '-#14'."


def _ability_roll(kind: str, advice: str = "") -> Prompt:
    def write(given: Given) -> str:
        label = f"{given.get('ability', 'Ability')} {kind}"
        asking = "If players are to roll it on their own phones, send the same notation to request_roll instead."
        return f"{_d20_call(given, label, 'dc')} {_REPORT} {asking} {advice}".rstrip()

    arguments = {"ability": "Such as Dexterity", "modifier": "Such as +3", "dc": "The number to meet"}
    return Prompt(f"Roll a d20 for an ability {kind}.", arguments, write)


def _attack(given: Given) -> str:
    has_advantage = _is_on(given, "advantage")
    target = f" vs {given['armor_class']}" if "armor_class" in given else ""
    attack = f"attack({_signed(given) or '+0'}, {given.get('damage', 'DAMAGE')}){target}"
    if has_advantage:
        attack += " adv"
    if "damage" in given:
        missing = "" if target else " If you know the armor class, say it first and add 'vs NUMBER'."
        return f"{_call(attack, 'Attack')}{missing} Report the outcome, the damage and the roll's #number. {_APPLY}"
    call = _d20_call(given, "Attack", "armor_class", "2d20kh1" if has_advantage else "1d20")
    return f"{call} {_REPORT} If you know the damage dice, send {attack!r} instead: it rolls them on a hit. {_APPLY}"


def _damage(given: Given) -> str:
    if "notation" not in given and "sides" not in given:
        return (
            "Ask which damage dice to roll, call dice_roll with them, and report each die, the total and its #number."
        )
    dice = given.get("notation") or f"{given.get('amount', 1)}d{given['sides']}"
    label = f"{given.get('damage_type', '')} damage".strip().capitalize()
    return f"{_call(dice + _signed(given), label)} Report each die, the total and the roll's #number. {_APPLY}"


def _advantage(given: Given) -> str:
    label, dice = ("Disadvantage", "2d20kl1") if _is_on(given, "disadvantage") else ("Advantage", "2d20kh1")
    return f"{_d20_call(given, label, 'dc', dice)} Say which of the two dice was kept. {_REPORT}"


def _from_guide(task: str, *page_ids: str) -> Callable[[Given], str]:
    return lambda _: "\n\n".join([task, *(guide.pages()[page_id].text for page_id in page_ids)])


_HOW_TO_RUN = """Run the game like this:
- Make your own rolls with dice_roll, with the target in the notation, and quote each #number. Do no sums yourself: \
'attack(+7, 1d8+4) vs 15' gives a hit's damage, and 'save(8d6, 3#+2) vs 15' what each creature takes. Batch with ';'.
- Players roll for their own characters: call request_roll with wait 45. Log dice that they threw with enter_roll.
- Keep every number that changes (hit points, slots, clocks, momentum) and the turn order in track. Label attacks \
'Orc at Mira'. One call takes several turns: apply each roll by number ({name: '*', add: '-#14'}), with skip_to.
- After each scene, call update_session with add_note: what happened, with names, clues and promises. Before you \
make up a fact about the past, search for it.
- Keep open threads and characters as lists, with save_table's add and remove, and draw from them with roll_table.
- Tell the players nothing of the notes, the journal, or a secret roll or tracker."""


def _start_game(given: Given) -> str:
    known = [f"{name.capitalize()}: {given[name]}" for name in ("system", "players", "premise") if name in given]
    steps = """Start a tabletop game, with you as its game master.
1. Call roll_history with no arguments. If it shows a game under way, ask whether to resume that one instead.
2. Ask for whatever you do not know: the game system, the players and their characters, and the premise.
3. Call search with the system's name, and fetch its page to learn its notation.
4. Call update_session with start (a title) and notes (the system, the characters with their bonuses, the premise).
5. Call track once, to set each character's hit points or the like, with a max. Then set the first scene."""
    return "\n\n".join(filter(None, [steps, "\n".join(known), _HOW_TO_RUN]))


def _resume_game(given: Given) -> str:
    steps = """Resume our game, with you as its game master.
1. Call roll_history with no arguments. It gives the notes, the latest journal entries, the trackers, whose turn it \
is, the open requests and the last rolls. Where it says that there is more, read what you need.
2. Sum up in a few sentences where we are, and go on from there.
3. If this is a new evening and no request is open, call update_session with start and a title."""
    return f"{steps}\n\n{_HOW_TO_RUN}"


PROMPTS = {
    "start_game": Prompt(
        "Start a game that the assistant runs, and can resume in a later chat.",
        {"system": "Such as D&D 5e or Ironsworn", "players": "Who plays which character", "premise": "Where it begins"},
        _start_game,
    ),
    "resume_game": Prompt("Pick up the campaign's game where it stopped.", {}, _resume_game),
    "ability_check": _ability_roll("check"),
    "saving_throw": _ability_roll(
        "saving throw", "For half damage on a success, 'save(8d6, +2) vs 15' rolls both and gives what is taken."
    ),
    "attack_roll": Prompt(
        "Roll a d20 to hit, and the damage if it does.",
        {
            "modifier": "The attack bonus",
            "armor_class": "The number to meet",
            "advantage": "true to roll with it",
            "damage": "Such as 1d8+4 slashing",
        },
        _attack,
    ),
    "damage_roll": Prompt(
        "Roll damage.",
        {
            "notation": "Such as 2d6+3",
            "sides": "In place of notation: the size of the dice",
            "amount": "With sides: how many",
            "modifier": "Such as +3",
            "damage_type": "Such as fire",
        },
        _damage,
    ),
    "advantage_roll": Prompt(
        "Roll two d20s and keep the higher, or the lower.",
        {"modifier": "Such as +3", "dc": "The number to meet", "disadvantage": "true to keep the lower"},
        _advantage,
    ),
    "help": Prompt(
        "How to write dice notation.",
        {},
        _from_guide("Explain briefly how to ask for a roll, from this reference for dice_roll.", "quick-reference"),
    ),
    "examples": Prompt(
        "Common rolls, ready to use.",
        {},
        _from_guide("Show a few of these, and offer to make one with dice_roll.", "combat-examples", "skill-checks"),
    ),
}


async def list_prompts(context: Context, params: types.PaginatedRequestParams | None) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_describe(name, prompt) for name, prompt in PROMPTS.items()])


def _describe(name: str, prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=key, description=text, required=False) for key, text in prompt.arguments.items()
    ]
    return types.Prompt(name=name, description=prompt.description, arguments=arguments)


async def get_prompt(context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    name = "advantage_roll" if params.name == "advantage" else params.name  # dice-rolling-mcp's name for it
    if not (prompt := PROMPTS.get(name)):
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {shorten(name)!r}. {choices_hint(name, PROMPTS)}")
    given = {key: value.strip() for key, value in (params.arguments or {}).items() if value.strip()}
    text = prompt.write(given)
    if others := [f"{key} = {value}" for key, value in given.items() if key not in prompt.arguments]:
        text += f" Before you call, work these into the notation or the label: {', '.join(others)}."
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=prompt.description, messages=[message])
