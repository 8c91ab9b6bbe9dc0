"""The tray, which rolls, draws and enters physical dice from the log's page."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from diceproject.web.campaign.viewer import Viewer, done, log_view
from rolls import dice
from rolls.campaigns.access import Power
from rolls.core.errors import Refusal
from rolls.core.limits import MAX_NOTATION_LENGTH
from rolls.dice.games.blanks import filled_in
from rolls.dice.menu import MENU
from rolls.operations.operation import Operation
from rolls.services import saved
from rolls.services.dice import dice_roll, dice_validate, enter_roll
from rolls.services.rerolls import reroll
from tables.services.draws import inputs_in_form, roll_table
from tables.services.listing import list_tables

DICE_BUTTONS = (4, 6, 8, 10, 12, 20, 100)
MAX_TAPS = 50  # in one request; tray.js sends no more

_BUTTONS = {
    **{f"d{sides}": partial(dice.add_die, sides=sides) for sides in DICE_BUTTONS},
    "plus": partial(dice.add_to_modifier, step=1),
    "minus": partial(dice.add_to_modifier, step=-1),
}


def context(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    caller = viewer.caller
    return {
        "dice_buttons": DICE_BUTTONS,
        "menu": MENU,
        "is_secret": request.COOKIES.get(f"secret-{caller.campaign_id}") == "on",  # tray.js sets it
        "saved_rolls": saved.notations(caller),
        "tables": list_tables(caller, {}),
    }


@log_view
@require_POST
def roll(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    notation = request.POST.get("saved") or request.POST.get("notation", "")
    return _log(request, viewer, dice_roll, notation=notation)


@log_view
@require_POST
def draw(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    table, total = request.POST.get("table", ""), request.POST.get("table_total")
    return _log(request, viewer, roll_table, table=table, inputs=inputs_in_form(request.POST), total=total)


@log_view
@require_POST
def enter(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return _log(request, viewer, enter_roll, notation=request.POST.get("notation"), total=request.POST.get("total"))


@log_view
@require_POST
def follow(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """The button that was pressed says which of the form's fields count."""
    form = request.POST
    step, to, added = form.get("step"), form.get("to"), form.get("add", "").strip()
    if step == "whole":
        arguments = {}
    elif step == "dice" and form.get("dice"):
        arguments = {"dice": form["dice"]}
    elif step == "add" and added:
        arguments = {"add": f"{to}: {added}" if to else added}
    else:
        raise Refusal("Nothing was chosen.", "Tap the dice to reroll, or say what to add.")
    return _log(request, viewer, reroll, number=form.get("number"), **arguments)


def _log(request: HttpRequest, viewer: Viewer, operation: Operation[Any], **arguments: object) -> HttpResponse:
    logged = operation(viewer.caller, arguments | {name: request.POST.get(name) for name in ("who", "label", "secret")})
    return done(request, viewer, number=logged.number)


@log_view
@require_safe
def reading(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewer.caller.require(Power.ROLL)
    answer = dice_validate(viewer.caller, {"notation": request.GET.get("notation", "")})
    return JsonResponse({"valid": answer.valid, "text": answer.reading if answer.valid else answer.error})


@log_view
@require_safe
def tapped(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Answers with the notation as it stands after some taps on the tray's buttons."""
    viewer.caller.require(Power.ROLL)
    notation, taps = request.GET.get("notation", ""), request.GET.getlist("tap")
    if len(notation) > MAX_NOTATION_LENGTH or len(taps) > MAX_TAPS or not set(taps) <= set(_BUTTONS):
        raise Refusal("The tray's buttons cannot make that change.", "Type the roll instead.")
    for tap in taps:
        notation = _BUTTONS[tap](notation)
    return JsonResponse({"notation": notation})


@log_view
@require_safe
def game(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Answers with a game's blanks, and with the notation that their values make, or why they make none."""
    viewer.caller.require(Power.ROLL)
    name = request.GET.get("game", "")
    if not (offer := MENU.get(name)):
        raise Refusal("There is no such game.", "Reload the page.")
    answer = {"blanks": render_to_string("log/blanks.html", {"blanks": offer.blanks})}
    values = request.GET.getlist("value") or [blank.default for blank in offer.blanks]
    try:
        return JsonResponse(answer | {"notation": filled_in(name, offer.blanks, values)})
    except Refusal as refusal:
        return JsonResponse(answer | {"message": refusal.message, "hint": refusal.hint})


@log_view
@require_safe
def table_choices(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewer.caller.require(Power.ROLL)
    tables = list_tables(viewer.caller, {"query": request.GET.get("q")})
    return render(request, "log/table_choices.html", {"tables": tables})
