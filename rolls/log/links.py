"""Which rolls follow which. It is looked up for each reader, so an open roll never points at a secret one."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Window
from django.db.models.functions import RowNumber

from rolls.campaigns.access import Caller, Power
from rolls.log.entries import LogEntry, present
from rolls.models import Roll

MAX_LISTED = 5  # of the rolls that follow one roll


def present_all(rolls: Sequence[Roll], caller: Caller, *, in_a_list: bool = False) -> list[LogEntry]:
    """`present`, with the links between rolls. Following a roll amends it, so most lists need no query."""
    entries = [present(roll, caller, in_a_list=in_a_list) for roll in rolls]
    followed = {roll.number for roll in rolls if roll.amendment} | {roll.follows for roll in rolls if roll.follows}
    followers = _followers(caller, followed) if followed else {}
    for entry in entries:
        if entry.kind:
            entry.followed_by = followers.get(entry.number)
        if entry.follows in followers and (earliest := followers[entry.follows][0]) < entry.number:
            entry.already_followed_by = earliest
    return entries


def _followers(caller: Caller, numbers: Collection[int]) -> dict[int | None, list[int]]:
    """For each of these rolls, the numbers of the first few that follow it and that the caller may see."""
    rolls = Roll.objects.filter(campaign_id=caller.campaign_id, follows__in=numbers)
    if not caller.may(Power.SEE_SECRETS):
        rolls = rolls.filter(secret=False)
    rolls = rolls.alias(place=Window(RowNumber(), partition_by="follows", order_by="number"))
    found = defaultdict(list)
    for follows, number in sorted(rolls.filter(place__lte=MAX_LISTED).values_list("follows", "number")):
        found[follows].append(number)
    return found
