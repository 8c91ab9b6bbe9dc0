import os
import re
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from tests.support.install import Install

NEW_ACCOUNT = {"username": "ada", "password1": "a long walk to the inn", "password2": "a long walk to the inn"}


def refusal(done):
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def test_the_newcomers_first_minute(install):
    with install.serve() as served:
        assert re.search(r"http://127.0.0.1:\d+/mcp/rb_\w+", served.output)
        first_link = re.search(r"/welcome/\S+", served.output)[0]
        assert first_link not in httpx2.get(served.url).text
    with install.serve() as served, httpx2.Client(base_url=served.url, follow_redirects=True) as browser:
        assert "/mcp/" not in served.output
        assert browser.get(first_link).status_code == 404
        link = re.search(r"/welcome/\S+", served.output)[0]
        browser.get(link)
        home = browser.post(link, data=NEW_ACCOUNT | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert "Main campaign" in home.text
        assert browser.get("/admin/auth/user/").status_code == 200
        assert browser.get("/static/admin/css/base.css").status_code == 200
        assert browser.get(link).status_code == 404
        assert "DEBUG" not in browser.get("/nowhere").text
    if os.name == "posix":
        assert (install.data_dir / "secret_key").stat().st_mode & 0o777 == 0o600


def test_first_starts_at_once_share_one_install(install):
    with ThreadPoolExecutor(3) as pool:
        outputs = list(pool.map(lambda _: install.output("draw", "weather"), range(3)))
    assert sorted(re.search(r"#\d+", output)[0] for output in outputs) == ["#1", "#2", "#3"]


def test_a_port_in_use(install):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(install.run("serve", "--port", taken.getsockname()[1]))


def test_a_data_folder_that_cannot_be_written(install):
    (install.folder / "file").touch()
    done = install.run("key", "create", ROLLBOOK_DATA_DIR=str(install.folder / "file" / "data"))
    assert "ROLLBOOK_DATA_DIR" in refusal(done)


@pytest.mark.parametrize(
    ("name", "value"),
    [("ROLLBOOK_MAX_DICE", "lots"), ("ROLLBOOK_RANDOM_SOURCE", "math"), ("DATABASE_URL", "mysql://a/b")],
)
def test_a_bad_setting_is_named(install, name, value):
    assert name in refusal(install.run("key", "create", **{name: value}))


def test_another_programs_database_is_left_alone(tmp_path):
    path = tmp_path / "shop.sqlite3"
    with closing(sqlite3.connect(path)) as shop:
        shop.execute("CREATE TABLE orders (id integer)")
    before = path.read_bytes()
    assert "another program" in refusal(Install(tmp_path, f"sqlite:///{path}").run("stdio", stdin=""))
    assert path.read_bytes() == before


def test_only_postgresql_needs_its_client_library(install):
    without_libpq = {"PSYCOPG_IMPL": "c"}  # an implementation that is not installed, as none is on ARM Windows
    done = install.run("key", "create", DATABASE_URL="postgres://rollbook@127.0.0.1/rollbook", **without_libpq)
    assert "libpq" in refusal(done)
    with install.serve(DATABASE_URL="", **without_libpq) as served:
        assert httpx2.get(f"{served.url}/admin/login/").is_success


def test_a_stopped_install_is_all_in_one_database_file(tmp_path):
    """People copy and replace that file, which would lose rolls or damage it if a write-ahead log lay beside it."""
    install = Install(tmp_path)
    with install.serve() as served:
        key = re.search(r"/mcp/(rb_\w+)", served.output)[1]
        with httpx2.Client(base_url=served.url, headers={"Authorization": f"Bearer {key}"}) as rest:
            assert rest.post("/v1/tools/dice_roll", json={"notation": "1d20"}).status_code == 200
            assert rest.get("/v1/rolls").status_code == 200
    assert [path.name for path in install.data_dir.glob("*.sqlite3*")] == ["rollbook.sqlite3"]
    install.output("draw", "npc_full")
    assert [path.name for path in install.data_dir.glob("*.sqlite3*")] == ["rollbook.sqlite3"]
