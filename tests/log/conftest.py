import pytest


@pytest.fixture
def roll(gm):
    return lambda notation="1d20", **arguments: gm.call("dice_roll", notation=notation, **arguments)
