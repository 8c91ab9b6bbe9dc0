import pytest


@pytest.fixture
def track(gm):
    return lambda *changes, **arguments: gm.call("track", changes=list(changes), **arguments)


@pytest.fixture
def values(gm):
    return lambda: {tracker["name"]: tracker.get("value") for tracker in gm.call("track")["trackers"]}


@pytest.fixture
def undo(gm):
    return lambda number: gm.send("post", f"/v1/rolls/{number}/undo")
