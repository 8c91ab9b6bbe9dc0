import io
import logging

import pytest
from django.db import IntegrityError
from django.test import Client

from diceproject.log_filters import DiscreetFormatter
from rolls.campaigns import invitations
from rolls.campaigns.models import Campaign
from rolls.log.ledger import Ledger

SECRET = "the butler did it"


@pytest.fixture
def log():
    """What the handler in the settings writes."""
    [handler] = [each for each in logging.getLogger().handlers if isinstance(each.formatter, DiscreetFormatter)]
    handler.filters[0]._recent.clear()
    stderr = handler.setStream(written := io.StringIO())
    yield written.getvalue
    handler.setStream(stderr)


def test_a_failed_page_is_logged_without_its_token(db, log, monkeypatch):
    monkeypatch.setattr(invitations, "find", lambda token: {}[token])
    assert Client(raise_request_exception=False).get("/welcome/s3same/").status_code == 500
    assert "/welcome/[hidden]" in log()
    assert "in welcome" in log()
    assert "KeyError" in log()
    assert "s3same" not in log()


def test_a_failed_roll_is_logged_without_its_contents(gm, log, monkeypatch):
    monkeypatch.setattr(Ledger, "save", lambda ledger: int(ledger.unsaved[0].label))
    gm.refusal("dice_roll", 500, notation="d20", label=SECRET, secret=True)
    assert "ValueError" in log()
    assert SECRET not in log()


def _raise(error):
    raise error


@pytest.mark.parametrize(
    ("bug", "said"),
    [
        (lambda ledger: ledger.unsaved[0].data["x"], "KeyError('x')"),
        (lambda ledger: [{}[name] for name in ("x", "y")], "KeyError('x')"),
        (lambda ledger: _raise(RuntimeError("No session is open.")), "RuntimeError('No session is open.')"),
        (lambda ledger: 1 + ledger.unsaved[0].label, "TypeError: unsupported operand type(s) for +: 'int' and 'str'"),
        (lambda ledger: ledger.unsaved[1], "IndexError: list index out of range"),
        (lambda ledger: {}[ledger.unsaved[0].label], "KeyError([hidden])"),
        (lambda ledger: {}[ledger.unsaved[0].data["results"][0]["total"]], "KeyError([hidden])"),
        (lambda ledger: _raise(TypeError(f"Not a number: {ledger.unsaved[0].label}")), "TypeError([hidden])"),
    ],
)
def test_a_bug_is_logged_with_what_the_code_says_and_nothing_that_a_caller_sent(gm, log, monkeypatch, bug, said):
    monkeypatch.setattr(Ledger, "save", bug)
    gm.refusal("dice_roll", 500, notation="d20", label=SECRET, secret=True)
    assert said in log()
    assert SECRET not in log()


def test_a_database_error_is_logged_without_its_values(db, log):
    Campaign.objects.create(slug="hidden-plot")
    with pytest.raises(IntegrityError) as caught:
        Campaign.objects.create(slug="hidden" + "-plot")
    logging.getLogger("rolls").error("Saving failed: %s", caught.value, exc_info=caught.value)
    assert "Saving failed: IntegrityError" in log()
    assert "hidden-plot" not in log()


@pytest.mark.parametrize(
    ("logger", "message", "value"),
    [
        ("django.request", "Service Unavailable: /l/%s/players/", "s3same"),
        ("django.request", "Service Unavailable: /live/l/%s", "s3same"),
        ("uvicorn.error", "Failed on /mcp/%s", "s3same"),
        ("uvicorn.error", "Failed on /oauth/authorize?code=%s", "s3same"),
        ("rolls", "Bearer %s", "rb_s3same"),
        ("mcp.server.runner", "dropped %r", SECRET),
        ("asyncio", "Task exception was never retrieved\nfuture: %s", SECRET),
    ],
)
def test_messages_lose_what_they_quote(log, logger, message, value):
    logging.getLogger(logger).error(message, value)
    assert logger in log()
    assert value not in log()


def test_a_repeated_message_is_written_once(log):
    for _ in range(3):
        logging.getLogger("rolls").warning("The same again")
    assert log().count("The same again") == 1
