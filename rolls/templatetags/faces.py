"""How a result's dice are drawn on a card. It reads only fields that all results share, so no game has a template.

A die's `kind`, what it `counts` as and its `symbols` become classes, which games.css gives their colours and signs.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from rolls.core.text import shorten

Data = Mapping[str, Any]

_SHAPED = (4, 6, 8, 10, 12, 20)
_FUDGE_FACES = {-1: "−", 0: "", 1: "+"}
_MARKS = ("dropped", "rerolled", "exploded")
_SET_ASIDE = ("unused", "cancelled")
_MAX_WORD = 20
# What a die counts as, and the sign on its corner.
_SIGNS = {
    **dict.fromkeys(("success", "beaten"), "tick"),
    **dict.fromkeys(("critical", "dragon", "messy"), "star"),
    **dict.fromkeys(("bane", "botch", "cancels", "demon", "fumble"), "cross"),
    **dict.fromkeys(("panic", "glitch", "complication"), "bolt"),
    "bestial": "fangs",
}
# The symbols of games that have a drawing. A die that a GM made shows its words.
_DRAWN = {name: name for name in ("success", "advantage", "triumph", "failure", "threat", "despair", "light", "dark")}
_DRAWN["bane"] = "cross"
# These dice make no part of the roll's own total, so its modifier is shown before them.
_AFTER_THE_MODIFIER = ("challenge", "against", "damage", "loss")


class Group(NamedTuple):
    """Dice of one kind that lie together."""

    caption: str
    dice: SafeString
    is_opposed: bool = False  # the first of the dice that the roll is made against
    modifier: str = ""


def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−")


def drawn(dice: Iterable[Data], first: int, *, marks_new: bool) -> SafeString:
    """`first` is the position of the first die, as `reroll` counts. A template would take four times as long."""
    return mark_safe("".join([_die(die, position, marks_new) for position, die in enumerate(dice, first)]))


def groups(dice: list[Data], first: int, modifier: int, *, marks_new: bool) -> list[Group]:
    """Where there are several kinds, each is named, so that no reader has to tell them apart by colour."""
    runs = [(key, list(run)) for key, run in groupby(dice, _side_and_kind)]
    has_captions = len({kind for (_, kind), _ in runs} - {"own", "against"}) > 1
    is_against_challenge = bool(runs) and runs[0][0][1] == "action"
    own = [at for at, ((against, kind), _) in enumerate(runs) if not against and kind not in _AFTER_THE_MODIFIER]
    found, has_opposed = [], False
    for at, ((against, kind), run) in enumerate(runs):
        is_opposed = not has_opposed and (against or (is_against_challenge and kind == "challenge"))
        has_opposed = has_opposed or is_opposed
        caption = kind if has_captions and kind not in ("own", "against") else ""
        shown = signed(modifier) if modifier and own and at == own[-1] else ""
        found.append(Group(caption, drawn(run, first, marks_new=marks_new), is_opposed, shown))
        first += len(run)
    return found


def symbols(result: Data) -> Iterator[tuple[str, str, int]]:
    """What is left of each symbol: its drawing if it has one, its name and its count."""
    for name, count in result.get("symbols", {}).items():
        drawing = _DRAWN.get(name, "") if "game" in result else ""
        yield drawing, shorten(name, _MAX_WORD), count


def _side_and_kind(die: Data) -> tuple[bool, str]:
    kind = die.get("kind", "")
    return kind == "against" or "against" in die, kind


def _die(die: Data, position: int, marks_new: bool) -> str:
    kind, counts = die.get("kind", ""), die.get("counts", "")
    marks = [mark for mark in _MARKS if mark in die]
    spoken, face, face_class = _face(die)
    classes = [_shape(die), *marks, face_class] if face_class else [_shape(die), *marks]
    words = [f"{kind} d{_size(die)}: {spoken}".lstrip(), *marks]
    if kind:
        classes.append(f"kind-{kind.replace(' ', '-')}")
    if counts:
        words.append(counts)
        if counts in _SET_ASIDE:
            classes.append("dropped")
        elif counts[0].isdigit():  # as in "2 successes"
            face += f'<b class="mark tick">{counts[0]}</b>'
        else:
            sign = _SIGNS.get(counts, "tick")
            face += f'<b class="mark {sign}"><i class="sign {sign}"></i></b>'
    if "modified" in die:
        words.append(f"first {die['result']}")
        face += f"<s>{die['result']}</s>"
    if "exploded" in die:
        face += '<i class="burst">✸</i>'
    if marks_new and "stands" not in die:
        classes.append("new")
        words.append("thrown now")
    title, names = escape(", ".join(words)), escape(" ".join(classes))
    return f'<span class="die {names}" role="img" title="{title}" data-at="{position}">{face}</span>'


def _face(die: Data) -> tuple[str, str, str]:
    """What the die shows, in words and in HTML, and the class that this needs, if any."""
    if "symbols" in die:
        shown = [shorten(name, _MAX_WORD) for name in die["symbols"][:4]]
        spoken = " + ".join(shown) or "blank"
        if die.get("kind") == "symbol":
            return spoken, "".join(f"<span>{escape(name)}</span>" for name in shown), "worded"
        signs = "".join(f'<i class="sign {_DRAWN.get(name, "star")}"></i>' for name in shown)
        return spoken, signs, f"shows-{len(shown)}"
    value = die.get("modified", die["result"])
    if die.get("faces") == "F" and value in _FUDGE_FACES:
        return _FUDGE_FACES[value] or "blank", _FUDGE_FACES[value], "fudge"
    face = f"{value:02}" if die["size"] == 100 or die.get("kind") == "tens" else str(value).replace("-", "−")
    return face, face, "wide" if len(face) > 2 else ""


def _size(die: Data) -> object:
    return die["size"] if die.get("faces", "symbols") in ("symbols", "listed") else die["faces"]


def _shape(die: Data) -> str:
    if die.get("faces") in ("F", "symbols"):
        return "d6"
    return f"d{die['size']}" if die["size"] in _SHAPED else "round"
