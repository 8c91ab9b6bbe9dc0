import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection, transaction

from rolls.campaigns import callers
from rolls.campaigns.models import Campaign, GameSession
from rolls.campaigns.services import start_session
from rolls.core.errors import Refusal, TryLater
from rolls.log import backlog, commits, statements, writer
from rolls.log.amendments import amend
from rolls.models import Roll
from rolls.requests.models import AskedPerson, RollRequest
from rolls.requests.service import withdraw
from rolls.services.dice import DiceRollArguments, dice_roll
from tests.support.clients import Rest
from tests.support.waiting import wait_for


def numbers(slug="main"):
    return list(Roll.objects.filter(campaign__slug=slug).order_by("pk").values_list("number", flat=True))


@contextmanager
def holding_the_writer(campaign):
    """Keeps the writer busy, so that what is submitted meanwhile shares its next commit."""
    started, release = threading.Event(), threading.Event()
    writer.submit(campaign.pk, lambda _: (started.set(), release.wait(30)))
    started.wait(30)
    try:
        yield release
    finally:
        release.set()


@pytest.fixture
def held_writer(campaign):
    with holding_the_writer(campaign) as release:
        yield release
    writer.submit(campaign.pk, lambda _: None).result()


def rolling(notation="1d6", slug="main"):
    caller = callers.for_shell("Test", slug)
    return lambda ledger: dice_roll.function(caller, DiceRollArguments(notation=notation)).work(ledger)


def test_concurrent_rolls_are_numbered_in_commit_order_with_no_gaps(gm, other_gm):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda key: Rest(key).call("dice_roll", notation="1d6"), [gm.key, other_gm.key] * 40))
    assert numbers() == numbers("other") == list(range(1, 41))
    assert {answer["seed"] for answer in answers} == set(Roll.objects.values_list("seed", flat=True))


def test_waiting_rolls_share_a_commit(campaign, held_writer, monkeypatch):
    monkeypatch.setattr(commits, "BATCH_SECONDS", 60)
    futures = [writer.submit(campaign.pk, lambda ledger: ledger) for _ in range(5)]
    held_writer.set()
    assert len({id(future.result()) for future in futures}) == 1


def test_one_failing_call_fails_alone(campaign, held_writer):
    roll = rolling()

    def crashes(ledger):
        roll(ledger)
        raise ZeroDivisionError

    def breaks_the_transaction(ledger):
        Campaign.objects.create(slug="main")

    works = [roll, rolling("1d0"), roll, crashes, breaks_the_transaction, roll]
    futures = [writer.submit(campaign.pk, work) for work in works]
    held_writer.set()
    for at, error in {1: Refusal, 3: ZeroDivisionError, 4: DatabaseError}.items():
        assert isinstance(futures[at].exception(), error)
    assert [futures[at].result().number for at in (0, 2, 5)] == numbers() == [1, 2, 3]


def test_a_call_that_is_given_up_before_its_turn_is_not_rolled(campaign, held_writer):
    given_up, kept = (writer.submit(campaign.pk, rolling()) for _ in range(2))
    given_up.cancel()
    held_writer.set()
    assert [kept.result().number] == numbers() == [1]


def test_overload_is_refused_and_not_queued(campaign, held_writer):
    waiting = [writer.submit(campaign.pk, lambda _: "done") for _ in range(backlog.MAX_WAITING)]
    with pytest.raises(TryLater):
        writer.submit(campaign.pk, lambda _: None)
    held_writer.set()
    assert {future.result() for future in waiting} == {"done"}


@pytest.mark.parametrize("error", [MemoryError, RecursionError, SystemExit, KeyboardInterrupt, StopIteration])
def test_no_exception_stops_later_rolls(campaign, error):
    def crashes(_):
        raise error

    failure = writer.submit(campaign.pk, crashes).exception(30)
    assert isinstance(failure, MemoryError | RuntimeError)
    assert writer.submit(campaign.pk, rolling()).result(30).number == 1


def test_a_deleted_campaign_fails_alone(campaign, other_campaign):
    deleted = other_campaign.pk
    other_campaign.delete()
    gone, kept = (writer.submit(pk, rolling()) for pk in (deleted, campaign.pk))
    assert "deleted" in str(gone.exception())
    assert kept.result().number == 1


def test_trouble_after_the_commit_rolls_nothing_twice(campaign, held_writer, monkeypatch, caplog):
    monkeypatch.setattr(writer, "close_old_connections", lambda: 1 / 0)
    futures = [writer.submit(campaign.pk, rolling()) for _ in range(3)]
    held_writer.set()
    assert [future.result().number for future in futures] == numbers() == [1, 2, 3]
    wait_for(lambda: "could not hand its connection back" in caplog.text)
    assert writer.submit(campaign.pk, rolling()).result(30).number == 4


def test_an_outage_says_whether_the_roll_may_be_stored(campaign):
    def hang_up():
        raise OperationalError("server closed the connection unexpectedly")

    def lost_after_the_commit(ledger):
        transaction.on_commit(hang_up)
        return rolling()(ledger)

    assert "Nothing was done" in str(writer.submit(campaign.pk, lambda _: hang_up()).exception())
    assert "may have been stored" in str(writer.submit(campaign.pk, lost_after_the_commit).exception())
    assert numbers() == [1]


def test_a_roll_follows_what_another_process_has_done_since_the_last_one(gm, campaign):
    def roll():
        gm.call("dice_roll", notation="1d6")
        return Roll.objects.latest("pk")

    assert (roll().number, roll().number) == (1, 2)
    writer.run_here(campaign.pk, rolling())
    assert roll().number == 4
    session = start_session(campaign.pk)
    assert roll().session == session
    assert numbers() == [1, 2, 3, 4, 5]
    assert Campaign.objects.get(pk=campaign.pk).last_number == 5


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite reads only under its lock")
@pytest.mark.parametrize(
    ("tool", "arguments", "meanwhile", "refusal"),
    [
        ("answer_request", {"request": 1, "who": "Mira"}, lambda: withdraw(RollRequest.objects.all()), "withdrawn"),
        ("reroll", {"number": 1}, lambda: amend(Roll.objects.get(number=1), void_reason="Cocked"), "voided"),
    ],
)
def test_a_change_between_a_read_and_its_commit_is_noticed(gm, monkeypatch, tool, arguments, meanwhile, refusal):
    gm.call("request_roll", who="Mira", notation="1d20")
    gm.call("dice_roll", notation="1d20")
    store = statements.store_where_unchanged

    def overtaken(writes):
        meanwhile()
        return store(writes)

    monkeypatch.setattr(statements, "store_where_unchanged", overtaken)
    assert refusal in gm.refusal(tool, 409, **arguments)
    assert numbers() == [1]
    assert AskedPerson.objects.get().roll_number is None


def test_a_campaign_that_changed_does_not_spoil_a_shared_commit(campaign, other_campaign, monkeypatch):
    monkeypatch.setattr(commits, "BATCH_SECONDS", 60)
    both = [campaign, other_campaign]
    for it in both:
        writer.submit(it.pk, rolling(slug=it.slug)).result()
    writer.run_here(other_campaign.pk, rolling(slug="other"))
    with holding_the_writer(campaign):
        futures = [writer.submit(it.pk, rolling(slug=it.slug)) for it in both * 2]
    assert [future.result(30).number for future in futures] == [2, 3, 3, 4]
    assert (numbers(), numbers("other")) == ([1, 2, 3], [1, 2, 3, 4])


def test_a_roll_in_a_full_log_is_run_once(campaign, settings):
    settings.HISTORY_LIMIT = 2
    roll, runs = rolling(), []
    for _ in range(3):
        writer.submit(campaign.pk, roll).result()
    writer.submit(campaign.pk, lambda ledger: runs.append(roll(ledger))).result()
    assert (len(runs), numbers()) == (1, [3, 4])


def test_campaigns_take_turns(campaign, other_campaign, held_writer):
    order = []
    senders = [campaign] * 5 + [other_campaign]
    futures = [writer.submit(it.pk, lambda _, slug=it.slug: order.append(slug)) for it in senders]
    held_writer.set()
    wait(futures)
    assert order.index("other") == 1


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one lock for all campaigns")
def test_a_locked_campaign_waits_alone_and_keeps_its_order(campaign, other_campaign, monkeypatch):
    with transaction.atomic():
        Campaign.objects.locked().get(pk=campaign.pk)
        waiting = [writer.submit(campaign.pk, rolling()) for _ in range(3)]
        assert writer.submit(other_campaign.pk, rolling(slug="other")).result(2).number == 1
        assert not any(future.done() for future in waiting)
    assert [future.result(30).number for future in waiting] == [1, 2, 3]

    monkeypatch.setattr(backlog, "LOCK_WAIT_SECONDS", 0.05)
    with transaction.atomic():
        Campaign.objects.locked().get(pk=campaign.pk)
        assert "locked by another program. Nothing was done" in str(writer.submit(campaign.pk, rolling()).exception(30))
        assert writer.submit(other_campaign.pk, rolling(slug="other")).result(2).number == 2
    assert (numbers(), numbers("other")) == ([1, 2, 3], [1, 2])


def test_a_thread_that_keeps_writing_does_not_keep_a_roll_waiting(campaign, other_campaign):
    roll = None
    for _ in range(20):
        with transaction.atomic():
            Campaign.objects.locked().get(pk=other_campaign.pk)
            roll = roll or writer.submit(campaign.pk, rolling())
            if wait([roll], timeout=0.05).done:
                break
    assert roll.done()
    assert roll.result().number == 1


def test_a_number_is_never_reused(gm, campaign):
    gm.call("dice_roll", notation="1d6")
    campaign.save()  # loaded before the roll
    GameSession.objects.all().delete()
    assert gm.call("dice_roll", notation="1d6")["number"] == 2


def test_history_limits(gm, guest, settings):
    settings.GUEST_HISTORY_LIMIT = 2
    for client in (gm, guest) * 5:
        client.call("dice_roll", notation="1d6")
    assert (numbers(), numbers("guests")) == ([1, 2, 3, 4, 5], [4, 5])
    settings.HISTORY_LIMIT = 3
    call_command("prune", only="log")
    assert numbers() == [3, 4, 5]
    gm.call("dice_roll", notation="1d6")
    assert numbers() == [4, 5, 6]


def test_only_the_newest_of_guests_bulky_rolls_are_kept(gm, guest, monkeypatch):
    monkeypatch.setattr("rolls.log.ledger.BULKY_GUEST_ROLLS", 2)
    for client in (gm, guest):
        for notation in ("1d6", "2000d6", "2000d6", "1d6", "2000d6"):
            client.call("dice_roll", notation=notation)
    assert (numbers(), numbers("guests")) == ([1, 2, 3, 4, 5], [1, 3, 4, 5])
