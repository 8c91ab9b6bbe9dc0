import sqlite3
import threading
import time
from collections import defaultdict

from django.db.backends.sqlite3 import base

TRY_MILLISECONDS = 3

# Only the first in line tries for a database's write lock. Otherwise a busy thread could take it again and again.
_first_in_line = defaultdict[str, threading.Lock](threading.Lock)


class DatabaseWrapper(base.DatabaseWrapper):
    """Tries for the write lock every few milliseconds. SQLite by itself soon tries only ten times a second, and so
    misses the short gaps that a busy process leaves between its commits."""

    transaction_mode: str

    def _start_transaction_under_autocommit(self) -> None:
        seconds = float(self.settings_dict["OPTIONS"]["timeout"])
        deadline = time.monotonic() + seconds
        with self.wrap_database_errors, _first_in_line[self.settings_dict["NAME"]]:
            self._begin(seconds, deadline)

    def _begin(self, seconds: float, deadline: float) -> None:
        usual_wait = f"PRAGMA busy_timeout = {seconds * 1000:.0f}"
        begin = f"PRAGMA busy_timeout = {TRY_MILLISECONDS}; BEGIN {self.transaction_mode}; {usual_wait}"
        while True:
            try:
                self.connection.executescript(begin)
                return
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    self.connection.execute(usual_wait)
                    raise
