"""Where a call's work is done: never in the writer, and on the event loop only if it is quick."""

import threading

import pytest

from rolls import dice
from rolls.log import proof
from rolls.models import Roll
from rolls.operations import stages
from tests.support.clients import mcp_client


@pytest.fixture
def throws(monkeypatch):
    """The thread and the seed of each try at a roll."""
    seen, roll_formula = [], dice.roll_formula

    def spy(formula, stream):
        seen.append((threading.current_thread().name, stream.seed))
        return roll_formula(formula, stream)

    monkeypatch.setattr(dice, "roll_formula", spy)
    return seen


def test_a_plain_roll_takes_no_thread_and_a_large_one_takes_a_slow_one(live_url, gm, throws):
    with mcp_client(f"{live_url}/mcp/{gm.key}") as mcp:
        mcp.call("dice_roll", notation="1d20+5")
        [(event_loop, _)] = throws
        assert not event_loop.startswith(("writer", "slow", "queries"))
        for notation in ("10000d6", "100d50rr<=49", "100#1d6" + "+1" * 100):
            seed = mcp.call("dice_roll", notation=notation)["seed"]
            assert throws[-1][0].startswith("slow")
            assert throws[-2] == (event_loop, seed)  # the try that was given up had the same dice
    assert {proof.check(roll) for roll in Roll.objects.all()} == {proof.Proof.MATCHES}


def test_every_logging_call_works_on_a_slow_thread(gm, throws, monkeypatch):
    monkeypatch.setattr(stages, "FIRST_TRY_WORK", 0)
    gm.call("dice_roll", notation="2d6")
    gm.call("reroll", number=1, dice=[1])
    gm.call("enter_roll", notation="2d6kh1", total=4)
    gm.call("track", changes=[{"name": "Orc", "set": "2d8"}])
    gm.call("request_roll", who=["Mira"], notation="1d20")
    assert gm.call("answer_request", request=1, who="Mira")["number"] == 5
    assert all(thread != "writer" for thread, _ in throws)
