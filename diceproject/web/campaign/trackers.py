"""The trackers beside the log: how they are drawn, and the GM's taps on them."""

from functools import lru_cache
from hashlib import sha256
from math import cos, pi, sin
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from diceproject.web.campaign.viewer import Viewer, done, log_view
from rolls import stale
from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Conflict, NotFound
from rolls.core.text import shorten
from rolls.models import person_named
from rolls.trackers import store
from rolls.trackers.board import State
from rolls.trackers.changes import CLEAR, EVERYONE
from rolls.trackers.service import Tracked, change_trackers, undo_change
from rolls.trackers.steps import MAX_CLOCK_SEGMENTS, MAX_TRACKERS

_NUMBERS = ("set", "min", "max", "initiative")
_TICKS = ("secret", "clock")
_MOST_MARKS = 16  # a longer bar is not divided into steps


def context(caller: Caller) -> dict[str, Any]:
    board = store.seen_by(caller)
    acting, may_edit = board.acting, caller.may(Power.RUN_GAME)
    following = board.following(acting) if acting and len(board.order) > 1 else None
    return {
        "round": board.round,
        "acting": acting.name if acting else "",
        "following": following and following.name,
        "order": [(it.name, _row(it, it is acting, may_edit)) for it in board.order],
        "others": [_row(it, False, may_edit) for it in board.trackers.values() if it.initiative is None],
    }


@lru_cache(maxsize=4 * MAX_TRACKERS)
def _row(tracker: State, acts: bool, may_edit: bool) -> str:
    """Most changes touch one tracker, so the others are not rendered again."""
    return render_to_string("play/tracker.html", {"tracker": _drawn(tracker), "acts": acts, "may_edit": may_edit})


def _drawn(tracker: State) -> dict[str, Any]:
    """Numbers become text here, so that the template adds no separators to what a form will send back."""
    drawn = {name: it if isinstance(it, bool) else str(it) for name, it in tracker.details().items()}
    drawn |= {"name": tracker.name, "id": sha256(person_named(tracker.name).encode()).hexdigest()[:12]}
    if tracker.value is None or tracker.min is None or tracker.max is None or tracker.min == tracker.max:
        return drawn
    span, zero = tracker.max - tracker.min, min(max(0, tracker.min), tracker.max)
    if tracker.clock and tracker.initiative is None and 1 < span <= MAX_CLOCK_SEGMENTS:
        return drawn | {"wedges": [(_wedge(at, span), at < tracker.value - tracker.min) for at in range(span)]}
    # A bar grows from zero, which for a value such as momentum is not at its end.
    start, end = ((at - tracker.min) / span for at in sorted((zero, tracker.value)))
    is_low = tracker.value < 0 or (tracker.min == 0 and 4 * tracker.value <= tracker.max)
    bar = {
        "x": f"{start:.2%}",
        "width": f"{end - start:.2%}",
        "marks": [f"{at / span:.2%}" for at in range(1, span)] if span <= _MOST_MARKS else [],
    }
    return drawn | {"bar": bar, "is_low": is_low, "is_out": tracker.value == tracker.min == 0}


def _wedge(index: int, segments: int) -> str:
    """The outline of one segment of a clock of radius 10, counted clockwise from the top."""
    start, end = (
        f"{10 * sin(2 * pi * at / segments):.2f} {-10 * cos(2 * pi * at / segments):.2f}" for at in (index, index + 1)
    )
    return f"M0 0L{start}A10 10 0 0 1 {end}Z"


@log_view
@require_POST
def nudge(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Adds or takes away one, or an amount that was typed."""
    sign, _, name = request.POST.get("nudge", "").partition(" ")
    amount = request.POST.get("amount", "").strip() or "1"
    tracker = _still_there(viewer.caller, name or request.POST.get("name", ""))
    change = {"name": tracker.name, "add": amount if sign == "+" else _negative(amount)}
    return _done(request, viewer, change_trackers(viewer.caller, {"changes": [change]}))


def _still_there(caller: Caller, name: str) -> State:
    """A page may still show a tracker that has been removed, and its forms must not bring that back half made."""
    caller.require(Power.RUN_GAME)
    if tracker := store.seen_by(caller).trackers.get(person_named(name)):
        return tracker
    raise NotFound(f"There is no tracker {shorten(name)!r}.", "It may have been removed meanwhile.")


def _negative(amount: str) -> str:
    amount = amount.lstrip("+-− ")
    return f"-{amount}" if amount.isdecimal() or amount.startswith("#") else f"-({amount})"


@log_view
@require_POST
def edit(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Sends only the fields that differ from those shown, so that a form that stood open undoes nobody's change."""
    typed = request.POST
    stored = _still_there(viewer.caller, typed.get("name", ""))
    _require_no_clash(request, _drawn(stored))
    change: dict[str, object] = {"name": stored.name, "remove": "remove" in typed}
    for name in (*_NUMBERS, *_TICKS, "note"):
        if (given := typed.get(name, "").strip()) != typed.get(f"was_{name}", ""):
            change[name] = _as_an_argument(name, given)
    return _done(request, viewer, change_trackers(viewer.caller, {"changes": [change]}))


def _as_an_argument(name: str, given: str) -> object:
    if name in _TICKS:
        return bool(given)
    return CLEAR if name in _NUMBERS and not given else given


def _require_no_clash(request: HttpRequest, stored: dict[str, Any]) -> None:
    """Stops the form if it changes a field that someone else has changed since it was opened."""
    typed, merged, clashes = request.POST, request.POST.copy(), []
    for name in (*_NUMBERS, "note"):
        field = "value" if name == "set" else name
        shown, yours, theirs = (
            text.strip() for text in (typed.get(f"was_{name}", ""), typed.get(name, ""), stored.get(field, ""))
        )
        if shown not in (yours, theirs) and yours != theirs:
            merged[f"was_{name}"] = theirs
            clashes.append(stale.Difference(name, field.capitalize(), theirs, yours, was_edited=True, is_text=True))
    if clashes and "remove" not in typed:
        raise stale.StaleCopy(clashes, merged)


@log_view
@require_POST
def add(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewer.caller.require(Power.RUN_GAME)
    typed = request.POST
    name, is_clock = typed.get("name", ""), "clock" in typed
    if person_named(name) in store.seen_by(viewer.caller).trackers:
        raise Conflict(f"There is already a tracker {shorten(name)!r}.", "Tap it to change it, or choose another name.")
    change: dict[str, object] = {"name": name, "note": "", "clock": is_clock}
    change |= {field: typed.get(field) for field in (*_NUMBERS, "secret")}
    if not is_clock:
        change["set"] = change["set"] or change["max"]  # hit points and slots start full
    return _done(request, viewer, change_trackers(viewer.caller, {"changes": [change]}))


@log_view
@require_POST
def turn(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    asked = {"changes": [{"name": EVERYONE, "initiative": CLEAR}]} if "end" in request.POST else {"next_turn": True}
    return _done(request, viewer, change_trackers(viewer.caller, asked))


@log_view
@require_POST
def undo(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return _done(request, viewer, undo_change(viewer.caller, {"number": request.POST.get("number")}))


def _done(request: HttpRequest, viewer: Viewer, tracked: Tracked) -> HttpResponse:
    return done(request, viewer, message=tracked.as_text(), number=tracked.number)
