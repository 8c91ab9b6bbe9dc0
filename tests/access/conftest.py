import pytest

from tests.access import world as worlds
from tests.access.callers import Browser
from tests.support.stored import Stored


@pytest.fixture
def world(live_url):
    return worlds.build(live_url)


@pytest.fixture
def stored(world):
    return Stored()


@pytest.fixture
def client(world):
    return Browser(world)
