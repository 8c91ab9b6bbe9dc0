"""What machines do to a real `serve` and `stdio`."""

import json
import random
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from rolls.core.limits import MAX_REQUEST_BYTES
from tests.faults.support import DRAW, ROLL, ROUNDS, Game, Http, Stdio, read_mcp
from tests.support.clients import tool_call
from tests.support.install import Install

LARGE_FILE = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
SHARE_THE_LOG = "print(ShareLink.objects.create(campaign=Campaign.objects.get(slug='main'), role='player').token)"


@pytest.fixture(scope="module")
def game(new_install):
    return Game(new_install())


@pytest.fixture(scope="module")
def running(game):
    with game.serve() as (served, http):
        yield served, http
    assert "Traceback" not in served.output


@pytest.fixture(scope="module")
def stdio(game, running):
    with closing(Stdio(game.install)) as stdio:
        yield stdio


def connect(served):
    """With small buffers, which one answer fills."""
    client = socket.socket()
    client.settimeout(60)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    with suppress(AttributeError, OSError):  # only Linux lets it be set this early
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    client.connect(("127.0.0.1", urlsplit(served.url).port))
    return client


def request(path, key, message):
    body = json.dumps(message)
    headers = f"Host: localhost\r\nAuthorization: Bearer {key}\r\nContent-Type: application/json"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def test_kill_9_under_load_loses_nothing(game, running):
    for round in range(ROUNDS):
        with game.serve() as (served, http), game.load([http.mcp, http.rest] * 4) as refusals:
            game.wait_for_answers(random.Random(round).randrange(30, 300))
            served.process.kill()
        assert not refusals
        assert game.play(running[1].mcp, DRAW).data
        game.check_books()


def test_serve_and_stdio_take_turns(game, running, stdio):
    with game.load([running[1].mcp] * 8, [("dice_roll", {"notation": "500d6"})]) as refusals:
        game.wait_for_answers(8)
        refusals += filter(None, (game.play(stdio.call, DRAW).refusal for _ in range(10 * ROUNDS)))
    assert not refusals
    game.check_books()


def test_clients_that_hang_up(game, running):
    served, http = running
    for whole in [request("/mcp", game.key, tool_call(*DRAW)), request("/v1/tools/roll_table", game.key, DRAW[1])]:
        for sent in [20, -5, None] * 5 * ROUNDS:
            with connect(served) as client:
                client.sendall(whole[:sent])
    assert game.play(http.rest, DRAW).data
    game.check_books()


def test_a_locked_database_refuses_everyone_in_one_wait(game, running, stdio):
    """There are more callers than threads. Were each to wait its own turn, most would outlast the lock."""
    _, http = running
    tool, arguments = DRAW
    calls = [stdio.call, *[http.mcp] * 20, *[http.rest] * 220]
    with game.connect() as other_program, ThreadPoolExecutor(len(calls)) as pool:
        other_program.execute("BEGIN")
        other_program.execute("UPDATE rollbook_campaign SET slug = slug")
        waiting = [pool.submit(call, tool, arguments | {"label": "locked out"}) for call in calls]
        first = [waiting[0].result(), waiting[1].result()]
        time.sleep(0.5)
    replies = [each.result() for each in waiting]
    refused = [reply for reply in replies if reply.refusal]
    assert all(reply.refusal for reply in first)
    assert len(refused) > len(calls) / 2
    assert all("locked by another program. Nothing was done" in reply.refusal for reply in refused)
    with game.connect() as database:
        [(stored,)] = database.execute("SELECT count(*) FROM rollbook_roll WHERE label = 'locked out'")
    assert stored == len(replies) - len(refused)
    assert all(game.play(call, DRAW).data for call in (stdio.call, http.mcp, http.rest))


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="only Linux can limit a running process's files")
def test_a_disk_that_takes_no_more(tmp_path):
    game = Game(Install(tmp_path))  # always SQLite, whose disk is this process's
    with game.serve() as (served, http):
        process = psutil.Process(served.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (16_000, usual[1]))
        try:
            refusals = [game.play(call, move).refusal for call in (http.mcp, http.rest) for move in (ROLL, DRAW)]
        finally:
            process.rlimit(psutil.RLIMIT_FSIZE, usual)
        assert all("full" in refusal for refusal in refusals), refusals
        assert game.play(http.mcp, DRAW).data
    game.check_books()


@pytest.mark.parametrize("size", [MAX_REQUEST_BYTES + 10, 5 * MAX_REQUEST_BYTES])
@pytest.mark.parametrize("order", [("jsonrpc", "id", "method", "params"), ("method", "params", "jsonrpc", "id")])
def test_stdio_refuses_an_oversized_line_and_goes_on(stdio, size, order):
    call = tool_call("dice_roll", {"id": 3, "notation": "é" * (size // 6)}, id="big")
    stdio.send({name: call[name] for name in order})
    answer = stdio.receive()
    assert (answer["id"], "1 MB" in read_mcp(answer).refusal) == ("big", True)
    assert stdio.call("dice_validate", {"notation": "d6".ljust(MAX_REQUEST_BYTES - 200)}).data


def test_endless_headers_are_cut_off(running):
    with connect(running[0]) as client, pytest.raises(ConnectionError):
        client.sendall(b"GET / HTTP/1.1\r\nCookie: " + b"x" * 50 * MAX_REQUEST_BYTES)
    assert running[1].rest("dice_validate", {"notation": "d6"}).data


def test_two_first_starts_at_once_and_a_stop_with_stalled_clients(install):
    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        served, other = pool.map(stack.enter_context, [install.serve(), install.serve()])
        [key] = re.findall(r"/mcp/(rb_\w+)", served.output + other.output)
        token = install.output("manage", "shell", "--verbosity=0", "--command", SHARE_THE_LOG)
        downloader, watcher, sender = (stack.enter_context(connect(served)) for _ in range(3))
        for reader, path in [(downloader, LARGE_FILE), (watcher, f"/live/l/{token}/?after=0.0")]:
            reader.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            assert b"200" in reader.recv(20)
        sender.sendall(request("/mcp", key, tool_call(*ROLL))[:-5])
        http = Http(other.url, key)
        assert all(http.mcp("dice_roll", {"notation": "50#20d6"}).data for _ in range(20))
        time.sleep(1)  # for the live log to notice them
        served.process.terminate()
        assert served.process.wait(30) == 0
        assert "ERROR" not in served.output
