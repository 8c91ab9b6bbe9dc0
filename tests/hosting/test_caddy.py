"""The project's Caddyfile, run by a real Caddy."""

import json
import os
import subprocess
from pathlib import Path

import httpx2
import pytest

from tests.support.needs import find_program, free_port
from tests.support.waiting import wait_until_listening

CADDYFILE = Path(__file__).parents[2] / "Caddyfile"


@pytest.mark.parametrize("ending", ["", "/"])
def test_every_path_reaches_rollbook_with_or_without_a_final_slash(live_url, tmp_path, ending):
    program, port = find_program("caddy"), free_port()
    url = f"http://127.0.0.1:{port}"
    env = os.environ | {"ROLLBOOK_PUBLIC_URL": url + ending, "ROLLBOOK_UPSTREAM": live_url.removeprefix("http://")}
    env |= {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    config = json.loads(subprocess.check_output([program, "adapt", "--config", CADDYFILE], env=env))
    config["admin"] = {"disabled": True}
    config["apps"]["http"]["servers"]["srv0"]["listen"] = [f"127.0.0.1:{port}"]
    (tmp_path / "caddy.json").write_text(json.dumps(config))
    with subprocess.Popen([program, "run", "--config", tmp_path / "caddy.json"], env=env) as caddy:
        try:
            wait_until_listening(caddy, port)
            with httpx2.Client(base_url=url, verify=False) as http:
                assert all("Rollbook" in http.get(path).text for path in ("/", "/guide/", "/admin/login/"))
                assert http.post("/mcp").status_code == 401
        finally:
            caddy.terminate()
