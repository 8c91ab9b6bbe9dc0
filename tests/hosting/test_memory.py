"""An answered request is freed at once. Full garbage collections are too rare to leave it to them."""

import gc
import json
import tracemalloc

import pytest

from tests.support.clients import tool_call

ROWS = "\n".join(f"Row {number} " + "word " * 400 for number in range(100))
CALLS = 10


@pytest.mark.parametrize("is_refused", [False, True])
@pytest.mark.parametrize("interface", ["MCP", "REST"])
def test_large_calls_leave_no_garbage_behind(http, gm, interface, is_refused):
    arguments = {"id": "long", "text": ROWS + "\n{{oops" if is_refused else ROWS}
    path = "/mcp" if interface == "MCP" else "/v1/tools/save_table"
    body = json.dumps(tool_call("save_table", arguments) if interface == "MCP" else arguments).encode()
    headers = {"Authorization": f"Bearer {gm.key}", "Content-Type": "application/json"}

    def send():
        assert ("never closed" in http.post(path, content=body, headers=headers).text) == is_refused

    send()
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(CALLS):
            send()
        before, _ = tracemalloc.get_traced_memory()
        gc.collect()
        after, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert before - after < CALLS * len(body) / 2
