import pytest


@pytest.fixture
def ask(gm):
    def ask_for(notation="1d20+2 vs 15", who=("Mira",), **arguments):
        return gm.call("request_roll", who=list(who), notation=notation, **arguments)["request"]

    return ask_for
