"""A real install with a deck, callers over each transport, and a check of its books."""

import json
import os
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count
from typing import NamedTuple

import httpx2
import psycopg

from tests.support.clients import HELLO, tool_call
from tests.support.install import COMMAND
from tests.support.waiting import wait_for

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "1"))  # raise it for a long run
CARDS = 10_000
ROLL, DRAW = ("dice_roll", {"notation": "3d6"}), ("roll_table", {"table": "cards"})


class Reply(NamedTuple):
    data: dict | None
    refusal: str = ""
    status: int = 200


def read_mcp(message, status=200):
    if "result" not in message:
        return Reply(None, message.get("error", message)["message"], status)
    result = message["result"]
    return Reply(None, result["content"][0]["text"]) if result["isError"] else Reply(result["structuredContent"])


class Http:
    def __init__(self, url, key):
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        limits = httpx2.Limits(max_connections=None)
        self.client = httpx2.Client(base_url=url, headers=headers, timeout=60, verify=False, limits=limits)

    def rest(self, tool, arguments):
        response = self.client.post(f"/v1/tools/{tool}", content=json.dumps(arguments))
        if response.status_code == 200:
            return Reply(response.json())
        return Reply(None, "{message} {hint}".format(**response.json()), response.status_code)

    def mcp(self, tool, arguments):
        response = self.client.post("/mcp", content=json.dumps(tool_call(tool, arguments)))
        return read_mcp(response.json(), response.status_code)


class Stdio:
    def __init__(self, install):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([COMMAND, "stdio"], env=install.env, cwd=install.folder, **pipes)
        self.send(HELLO)
        self.receive()
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, tool, arguments):
        self.send(tool_call(tool, arguments))
        return read_mcp(self.receive())

    def close(self):
        self.process.communicate(timeout=30)


class Game:
    def __init__(self, install):
        self.install = install
        install.env["ROLLBOOK_RATE_LIMIT"] = "0"
        self.key = install.output("key", "create")
        self.answers = []

    @contextmanager
    def serve(self, **env):
        with self.install.serve(**env) as served:
            http = Http(served.url, self.key)
            with http.client:
                if not http.rest("get_random_table", {"table": "cards"}).data:
                    text = "\n".join(f"Card {number}" for number in range(CARDS))
                    assert http.rest("save_table", {"id": "cards", "text": text, "no_repeats": True}).data
                yield served, http

    def connect(self):
        if url := self.install.env.get("DATABASE_URL"):
            return closing(psycopg.connect(url, autocommit=True))
        return closing(sqlite3.connect(self.install.data_dir / "rollbook.sqlite3", isolation_level=None, timeout=30))

    def play(self, call, move):
        reply = call(*move)
        if reply.data:
            self.answers.append(reply.data)
        return reply

    @contextmanager
    def load(self, calls, moves=(ROLL, ROLL, DRAW)):
        """Keeps each caller busy, and collects their refusals."""
        done, refusals = threading.Event(), []

        def keep_calling(call):
            with suppress(httpx2.TransportError):
                for turn in count():
                    if done.is_set():
                        return
                    if refusal := self.play(call, moves[turn % len(moves)]).refusal:
                        refusals.append(refusal)

        with ThreadPoolExecutor(len(calls)) as pool:
            running = [pool.submit(keep_calling, call) for call in calls]
            try:
                yield refusals
            finally:
                done.set()
        assert [each.exception() for each in running] == [None] * len(calls)

    def wait_for_answers(self, more):
        wanted = len(self.answers) + more
        wait_for(lambda: len(self.answers) >= wanted)

    def check_books(self):
        """Every answered roll is stored, numbers have no gaps, and the deck lacks just the cards in the log."""
        with self.connect() as database:
            database.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if "DATABASE_URL" in self.install.env else "BEGIN")
            rolls = database.execute(
                "SELECT number, seed, CAST(data AS text) FROM rollbook_roll ORDER BY number"
            ).fetchall()
            [(drawn,)] = database.execute("SELECT count(*) FROM rollbook_drawn_row")
        assert [number for number, _, _ in rolls] == list(range(1, len(rolls) + 1))
        assert {(answer["number"], answer["seed"]) for answer in self.answers} <= {roll[:2] for roll in rolls}
        draws = [data for _, _, text in rolls if (data := json.loads(text)).get("table") == "cards"]
        cards = [entry["index"] for draw in draws for entry in draw["entries"]]
        assert len(set(cards)) == len(cards) == drawn
        return len(rolls)
