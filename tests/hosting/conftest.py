import pytest

from rolls import hosts


@pytest.fixture(autouse=True)
def _forget_hosts():
    """These tests change the settings that say which hosts are Rollbook's own."""
    hosts.is_own_host.cache_clear()
    yield
    hosts.is_own_host.cache_clear()
