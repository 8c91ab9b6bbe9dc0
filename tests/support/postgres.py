import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.needs import find_program, free_port


class Postgres:
    """A real PostgreSQL of its own, in a temporary folder.

    Only a power cut would show whether it waits for the disk, so the tests turn that off. Benchmarks must not.
    """

    def __init__(self, *, waits_for_disk=True):
        self._fsync = "on" if waits_for_disk else "off"
        on_debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True)
        self._pg_ctl = find_program(*on_debian, "pg_ctl")
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = tempfile.mkdtemp(prefix="rollbook-postgres-")
        self.port = free_port()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("initdb", "-o", "--auth=trust --username=postgres --encoding=UTF8 --no-locale --no-sync")

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200"
        self._control("start", "--log", f"{self._folder}/log", "-o", f"{options} -c fsync={self._fsync}")

    def stop(self):
        self._control("stop", "--mode=fast")

    def new_database(self):
        name, server = f"rollbook_{uuid.uuid4().hex}", f"postgres://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def _control(self, *arguments):
        command = [self._pg_ctl, *arguments, "--pgdata", f"{self._folder}/data", "--silent"]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder)
