"""SQLite has one write lock, so whatever deletes many rows must do it in several short transactions."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from diceproject.management.commands import prune
from rolls.campaigns.models import GUESTS, Campaign, Counter, Key
from rolls.log.deleting import ROWS_IN_A_STEP
from tables.models import Pool, RandomTable

MANY = 2 * ROWS_IN_A_STEP + 1


def transactions_that_delete(model, queries):
    """Counts the transactions in which rows of the model were deleted."""
    found, commits = set(), 0
    for query in queries:
        if query["sql"] == "COMMIT":
            commits += 1
        elif query["sql"].startswith(f'DELETE FROM "{model._meta.db_table}"'):
            found.add(commits)
    return len(found)


def test_an_account_is_deleted_in_steps(owner_client, gm_client, campaign):
    gm = gm_client.user
    Key.objects.bulk_create(Key(campaign=campaign, digest=str(number), made_by=gm) for number in range(MANY))
    with CaptureQueriesContext(connection) as queries:
        assert owner_client.post(f"/admin/auth/user/{gm.pk}/delete/", {"post": "yes"}).status_code == 302
    assert list(User.objects.all()) == [owner_client.user]
    assert not Key.objects.exists()
    assert transactions_that_delete(Key, queries) >= 3


@pytest.mark.parametrize(
    ("chore", "model", "row"),
    [
        ("counters", Counter, lambda name, end: Counter(name, ends_at=end.timestamp())),
        ("sign-ins", Session, lambda name, end: Session(name, expire_date=end)),
    ],
)
def test_what_has_expired_is_deleted_in_steps(db, chore, model, row):
    now, day = timezone.now(), timedelta(days=1)
    model.objects.bulk_create([row("current", now + day), *(row(str(number), now - day) for number in range(MANY))])
    with CaptureQueriesContext(connection) as queries:
        call_command("prune", only=chore)
    assert list(model.objects.values_list("pk", flat=True)) == ["current"]
    assert transactions_that_delete(model, queries) == 3


def test_the_oldest_guest_sessions_past_the_limit_are_deleted_in_steps(db, monkeypatch):
    monkeypatch.setattr(prune, "MAX_GUEST_SESSIONS", 2)
    guests, table, now = Campaign.objects.get(slug=GUESTS), RandomTable.objects.first(), timezone.now()
    Pool.objects.bulk_create(
        Pool(campaign=guests, table=table, name=str(age), used_at=now - timedelta(minutes=age)) for age in range(60)
    )
    with CaptureQueriesContext(connection) as queries:
        call_command("prune", only="guests")
    assert sorted(Pool.objects.values_list("name", flat=True)) == ["0", "1"]
    assert transactions_that_delete(Pool, queries) == 2
