"""A campaign's saved rolls. Each is the GM's own until it is marked for players."""

import re
from collections.abc import Collection, Mapping
from copy import copy

from django.db import transaction

from rolls import dice
from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign
from rolls.core.errors import Refusal, TryLater
from rolls.core.text import shorten
from rolls.models import SavedRoll

MAX_TRIES = 20  # of a save that other saves keep overtaking

ByName = Mapping[str, SavedRoll]


def _stored(campaign_id: int) -> dict[str, SavedRoll]:
    return {roll.name: roll for roll in SavedRoll.objects.filter(campaign_id=campaign_id)}


def _usable(caller: Caller) -> ByName:
    stored = _stored(caller.campaign_id)
    return stored if caller.may(Power.SEE_SECRETS) else {name: it for name, it in stored.items() if it.players_may_use}


def _notations(rolls: ByName) -> dict[str, str]:
    return {name: roll.notation for name, roll in rolls.items()}


def uses_names(notation: str) -> bool:
    return "@" in notation or "＠" in notation


def notations(caller: Caller) -> dict[str, str]:
    return _notations(_usable(caller))


def parse(caller: Caller, notation: str) -> dice.Formula:
    return parse_for_the_log(caller, notation)[0]


def parse_for_the_log(
    caller: Caller, notation: str, *, needs_dice: bool = True
) -> tuple[dice.Formula, dict[str, object]]:
    """Also returns what a snapshot keeps of the saved rolls that were used. Only notation with an @ costs a query."""
    if not uses_names(notation):
        return dice.parse_formula(notation, needs_dice=needs_dice), {}
    usable = _usable(caller)
    formula = dice.parse_formula(notation, _notations(usable), needs_dice=needs_dice)
    kept = {"saved": formula.saved, "private_saved": _private(formula.saved, usable)}
    return formula, {key: names for key, names in kept.items() if names}


def _private(names: Collection[str], rolls: ByName) -> list[str]:
    return [name for name in names if not rolls[name].players_may_use]


def tidy_name(name: str) -> str:
    return name.strip().removeprefix("@").lower()


def save_as(caller: Caller, name: str, notation: str, players_may_use: bool | None) -> tuple[SavedRoll, dice.Formula]:
    """Makes or replaces the roll of this name. A replaced one keeps its mark unless a new mark is given.

    The check may parse every saved roll, so it comes before the lock, and is made again if one of them has changed.
    """
    name = tidy_name(name)
    for _ in range(MAX_TRIES):
        stored = _stored(caller.campaign_id)
        roll = copy(stored[name]) if name in stored else SavedRoll(campaign_id=caller.campaign_id, name=name)
        roll.notation = notation.strip()
        if players_may_use is not None:
            roll.players_may_use = players_may_use
        formula, _ = _check(roll, stored)
        with transaction.atomic():
            Campaign.objects.locked().get(pk=caller.campaign_id)
            if _are_as_stored(caller.campaign_id, stored):
                roll.save()
                return roll, formula
    raise TryLater("Other calls keep changing this campaign's saved rolls.", "Try again in a moment.")


def _are_as_stored(campaign_id: int, rolls: ByName) -> bool:
    now = SavedRoll.objects.filter(campaign_id=campaign_id).values_list("pk", "name", "notation", "players_may_use")
    return set(now) == {(it.pk, it.name, it.notation, it.players_may_use) for it in rolls.values()}


@transaction.atomic
def save(roll: SavedRoll) -> None:
    """Saves a roll that may have been renamed, for the admin, which is inside a transaction already."""
    Campaign.objects.locked().get(pk=roll.campaign_id)
    _, users = _check(roll, _stored(roll.campaign_id))
    roll.save()
    SavedRoll.objects.bulk_update(users, ["notation"])


def check(roll: SavedRoll) -> None:
    """Refuses a change that would break this roll or another."""
    _check(roll, _stored(roll.campaign_id))


def _check(roll: SavedRoll, stored: ByName) -> tuple[dice.Formula, list[SavedRoll]]:
    """Returns the roll's formula, and the rolls that use it, with its new name."""
    if not dice.SAVED_NAME.fullmatch(roll.name):
        hint = "Use letters, digits, '_' and '-', such as 'long_bow'."
        raise Refusal(f"{shorten(roll.name)!r} cannot name a roll.", hint)
    old_name = next((name for name, other in stored.items() if other.pk == roll.pk), None)
    if roll.name != old_name and roll.name in stored:
        raise Refusal(f"This campaign already has @{roll.name}.")
    users = [_following(user, old_name, roll.name) for user in _users([old_name], stored)] if old_name else []
    others = {name: other for name, other in stored.items() if name != old_name}
    after = others | {changed.name: changed for changed in (*users, roll)}
    known = _notations(after)
    formula = _check_one(roll, after, known)
    for user in users:
        try:
            _check_one(user, after, known)
        except Refusal as refusal:
            raise Refusal(f"{user} uses {roll}, and would stop working. {refusal.message}", refusal.hint) from None
    return formula, users


def _check_one(roll: SavedRoll, rolls: ByName, known: Mapping[str, str]) -> dice.Formula:
    formula = dice.parse_formula(roll.notation, known)
    if roll.players_may_use and (private := _private(formula.saved, rolls)):
        raise Refusal(f"Players may use {roll}, which would show them @{private[0]}.", "Let them use both, or neither.")
    return formula


def _following(user: SavedRoll, old_name: str, new_name: str) -> SavedRoll:
    def renamed(reference: re.Match[str]) -> str:
        return f"@{new_name}" if reference[1].lower() == old_name else reference[0]

    user = copy(user)
    user.notation = re.sub(rf"[@＠]({dice.NAME})", renamed, user.notation, flags=re.IGNORECASE)
    return user


def users_of(rolls: Collection[SavedRoll]) -> list[SavedRoll]:
    """The other saved rolls that would stop working if these were deleted."""
    return [
        user
        for campaign_id in {roll.campaign_id for roll in rolls}
        for user in _users([roll.name for roll in rolls if roll.campaign_id == campaign_id], _stored(campaign_id))
    ]


def _users(names: Collection[str], stored: ByName) -> list[SavedRoll]:
    known = _notations(stored)

    def uses_one(roll: SavedRoll) -> bool:
        try:
            return any(name in names for name in dice.parse_formula(roll.notation, known).saved)
        except Refusal:
            return False  # it is broken already

    return [roll for roll in stored.values() if roll.name not in names and uses_names(roll.notation) and uses_one(roll)]
