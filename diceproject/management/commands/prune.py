import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management import BaseCommand, CommandParser
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from diceproject.web.forms.lapses import prune_held_forms
from diceproject.web.forms.once import prune_submissions
from mcpbridge.oauth.pruning import prune_oauth
from rolls.campaigns.models import GUESTS, Campaign, Counter
from rolls.log.deleting import ROWS_IN_A_STEP, delete_gradually
from rolls.models import Roll
from rolls.search import indexing
from rolls.statistics import tallies
from tables.models import Pool
from tables.storage.previews import prune_previews

GUEST_IDLE_TIME = timedelta(days=30)
MAX_GUEST_SESSIONS = 10_000
GUEST_SESSIONS_IN_A_STEP = 50


def prune_log() -> None:
    """Each new roll applies the history limit too. This catches up after the limit is set or lowered."""
    if not settings.HISTORY_LIMIT:
        return
    for pk, last_number in Campaign.objects.playable().values_list("pk", "last_number"):
        old = Roll.objects.filter(campaign_id=pk, number__lte=last_number - settings.HISTORY_LIMIT)
        delete_gradually(old.order_by("number"))


def prune_guest_sessions() -> None:
    """Deletes guests' no-repeat sessions that are idle, and the oldest of those that are over the limit."""
    pools = Pool.objects.filter(campaign__slug=GUESTS)
    sessions = pools.values("name").annotate(last_used=Max("used_at")).order_by("-last_used")
    now = timezone.now()
    names = [
        session["name"]
        for place, session in enumerate(sessions.iterator())
        if place >= MAX_GUEST_SESSIONS or session["last_used"] < now - GUEST_IDLE_TIME
    ]
    for start in range(0, len(names), GUEST_SESSIONS_IN_A_STEP):
        started = time.monotonic()
        with transaction.atomic():
            Campaign.objects.locked().get(slug=GUESTS)  # as a draw does
            chosen = pools.filter(name__in=names[start : start + GUEST_SESSIONS_IN_A_STEP])
            chosen.exclude(name__in=chosen.filter(used_at__gt=now).values("name")).delete()
        time.sleep(time.monotonic() - started)  # lets waiting rolls have the lock


def prune_counters() -> None:
    ended = Counter.objects.filter(ends_at__lte=time.time())
    while batch := list(ended.values_list("pk", flat=True)[:ROWS_IN_A_STEP]):
        ended.filter(pk__in=batch).delete()  # it spares one whose next window has just opened


def prune_sign_ins() -> None:
    delete_gradually(Session.objects.filter(expire_date__lt=timezone.now()))


CHORES = {
    "log": prune_log,
    "index": indexing.catch_up,
    "tallies": tallies.catch_up,
    "guests": prune_guest_sessions,
    "oauth": prune_oauth,
    "counters": prune_counters,
    "submissions": prune_submissions,
    "held-forms": prune_held_forms,
    "previews": prune_previews,
    "sign-ins": prune_sign_ins,
}


class Command(BaseCommand):
    help = "Deletes what has expired or is past a limit, and indexes new rolls. A running Rollbook does this by itself."
    requires_system_checks = []  # they load every view, which takes longer than most runs do

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--only", choices=CHORES)

    def handle(self, only: str | None, **_: Any) -> None:
        for name in [only] if only else CHORES:
            CHORES[name]()
