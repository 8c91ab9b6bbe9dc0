"""A roll as one caller may see it. Every page, stream, export and API answer shows the log through `present`."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Conflict, Forbidden, Refusal
from rolls.log import briefs, snapshots
from rolls.models import Roll
from rolls.trackers import records


class LogEntry(BaseModel):
    """A player gets only `number`, `timestamp`, `secret` and `hidden_again` of a secret roll."""

    number: int
    timestamp: datetime
    secret: bool = False
    hidden_again: bool = False  # players could see it before it was made secret
    kind: str | None = None
    game_session: int | None = None
    who: str | None = None
    via: str | None = None
    label: str | None = None
    summary: str | None = None
    shaped_by: list[dict[str, str]] | None = None  # each has a name, a value and maybe a detail
    refused: str | None = None  # why a try whose dice had fallen gave no result
    seed: str | None = None
    seed_chosen: bool = False
    by_hand: bool = False  # a draw whose total was entered, and not rolled
    void_reason: str | None = None
    void_undone: bool = False
    note: str | None = None

    request: int | None = None  # the one that this roll answers
    hide_target: bool = False  # players see its dice, and no target or verdict

    follows: int | None = None  # the roll that this one rerolls, pushes or adds to
    followed_by: list[int] | None = None  # `links.present_all` fills in these two
    already_followed_by: int | None = None  # an earlier roll that follows the same one
    may_follow: bool = Field(False, exclude=True)

    notation: str | None = None
    total: int | None = None
    saved: dict[str, str] | None = None
    results: list[dict[str, Any]] | None = None

    table: str | None = None
    title: str | None = None
    entries: list[dict[str, Any]] | None = None
    trail: list[dict[str, Any]] | None = None

    changes: list[dict[str, Any]] | None = None  # of trackers: each has a name, and its details before and after
    turn: dict[str, Any] | None = None  # the round and the name, or neither when a fight ends
    undoes: int | None = None
    undone_by: int | None = None

    # Only a large roll in a list has these two: see `rolls.log.briefs`.
    left_out: dict[str, Any] | None = Field(None, exclude=True)
    faces: str | None = Field(None, exclude=True)

    def flags(self) -> list[str]:
        """What a line of text about this entry must say besides its result."""
        flags = {
            "secret": self.secret,
            "hidden after it was shown": self.hidden_again,
            "entered by hand": self.kind == Roll.Kind.MANUAL or self.by_hand,
            "target hidden": self.hide_target,
            f"follows #{self.follows}": self.follows,
            f"as #{self.already_followed_by} already did": self.already_followed_by,
            f"followed by #{', #'.join(map(str, self.followed_by or ()))}": self.followed_by,
            "chosen seed": self.seed_chosen,
            f"void: {self.void_reason}": self.void_reason,
            "void undone": self.void_undone,
            f"undone by #{self.undone_by}": self.undone_by,
        }
        return [words for words, applies in flags.items() if applies]


def present(roll: Roll, caller: Caller, *, in_a_list: bool = False) -> LogEntry:
    """In a list, a large roll is abridged, so that its snapshot need not be loaded."""
    # A guest only ever gets here with the roll that it has just made.
    sees_all = caller.may(Power.SEE_SECRETS) or caller.is_guest
    hidden_again = roll.secret and roll.open_amendment is not None
    if roll.secret and not sees_all:
        return LogEntry(number=roll.number, timestamp=roll.created_at, secret=True, hidden_again=hidden_again)
    brief = roll.brief if in_a_list else None
    if brief:
        data = briefs.abridged_in(brief, for_gm=sees_all)
    else:
        data = roll.data if sees_all else snapshots.for_players(roll.data)
    if "changes" in data and "results" in data:
        data = {**data, "results": list(map(records.public, data["results"]))}
    results = data.get("results", ())
    return LogEntry(
        number=roll.number,
        timestamp=roll.created_at,
        secret=roll.secret,
        hidden_again=hidden_again,
        kind=roll.kind,
        game_session=roll.session_id,
        who=roll.who or None,
        via=roll.via,
        label=roll.label or None,
        summary=data["summary"] if brief else snapshots.summary(data),
        shaped_by=[_factor(factor) for factor in snapshots.factors(data)] or None,
        seed=(roll.seed or None) if sees_all or snapshots.players_see_seed(data) else None,
        seed_chosen=roll.seed_chosen,
        by_hand="by_hand" in data,
        void_reason=roll.void_reason or None,
        void_undone=roll.void_undone,
        note=(roll.note or None) if sees_all else None,
        request=data.get("answers"),
        hide_target=_hides_target(data),
        follows=roll.follows,
        may_follow=why_not_followed(roll, caller) is None,
        total=results[0].get("total") if len(results) == 1 else None,
        entries=snapshots.entries(data),
        left_out=data.get("left_out"),
        faces=data.get("faces"),
        **_tracked(data),
        **{name: data.get(name) for name in ("notation", "saved", "results", "table", "title", "trail", "refused")},
    )


def _hides_target(data: snapshots.Snapshot) -> bool:
    """A whole snapshot says so with `for_players`. The players' copy, and a brief, say so with `hide_target`."""
    return "for_players" in data or "hide_target" in data


def _tracked(data: snapshots.Snapshot) -> dict[str, Any]:
    if "changes" not in data:
        return {}
    return {
        "changes": list(map(records.public, data["changes"])),
        "turn": records.public(data["turn"]) if "turn" in data else None,
        "undoes": data.get("undoes"),
        "undone_by": data.get("undone_by"),
    }


def why_not_followed(roll: Roll, caller: Caller) -> Refusal | None:
    """A player gets the same refusal for all rolls that are not theirs to follow, so it tells nothing of a secret."""
    data = roll.brief["gm"] if roll.brief else roll.data
    is_open_to_players = "by_player" in data and not roll.secret and not _hides_target(data)
    if not (is_open_to_players or caller.may(Power.RUN_GAME)):
        return Forbidden("A player may follow only an open roll that players made.", "Ask the GM to do it.")
    if roll.kind not in (Roll.Kind.DICE, Roll.Kind.MANUAL) or "refused" in data:
        return Refusal(f"#{roll.number} is not a roll of dice that has a result.", "Do it again instead.")
    if roll.void_reason:
        return Conflict(f"#{roll.number} was voided.", "Make a new roll.")
    return None


def _factor(factor: snapshots.Factor) -> dict[str, str]:
    return {key: str(text) for key, text in factor.items() if key != "private"}
