"""Reads the settings, and stops start-up with one line that names a bad one."""

import os
import re
import secrets
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

import environ
from filelock import FileLock

from diceproject.environment import DATA_DIR
from rolls.core.errors import SetupError
from rolls.core.limits import LOCK_WAIT_SECONDS

DEFAULT_PORT = 8000
MIN_SECRET_KEY_LENGTH = 50

MAX_DJANGO_THREADS = 16
MAX_POOL_SIZE = MAX_DJANGO_THREADS + 10  # the ten are for the work queues, the writer, the live log and the chores
MIN_POOL_SIZE = 4
INSTANCE_CONNECTIONS = 44  # two instances and a few commands fit in PostgreSQL's default of 100

_SWITCH_WORDS = (*environ.Env.BOOLEAN_TRUE_STRINGS, "false", "off", "no", "n", "0")


class Env(environ.Env):  # type: ignore[misc]
    def get_value(self, var: str, cast: Any = None, default: Any = "", parse_default: bool = False) -> Any:
        """An empty value counts as unset, and one that starts with "$" is not taken for another variable's name."""
        value = os.environ.get(var, "").strip()
        if not value:
            return default
        if cast is int and not re.fullmatch("[0-9]{1,15}", value):
            raise SetupError(f"{var} is {value!r}.", "Set it to a whole number, 0 or more.")
        if cast is bool and value.lower() not in _SWITCH_WORDS:
            raise SetupError(f"{var} is {value!r}.", "Set it to 'on' or 'off'.")
        return self.parse_value(value, cast)


env = Env()


def default_host() -> str:
    return "0.0.0.0" if env.bool("ROLLBOOK_HOME_NETWORK", default=False) else "127.0.0.1"


def own_url(bind_host: str, port: int) -> str:
    """Where a browser on this machine finds a server that is bound there."""
    return f"http://{own_host(bind_host)}:{port}"


def own_host(bind_host: str) -> str:
    return url_host({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bind_host, bind_host))


def public_url() -> str:
    """Returns ROLLBOOK_PUBLIC_URL as a browser would write it in an Origin header."""
    value = env.str("ROLLBOOK_PUBLIC_URL", default="").rstrip("/").lower()
    if not value:
        return ""
    shown = re.sub(r"[^/]*@", "…@", value)
    problem = SetupError(f"ROLLBOOK_PUBLIC_URL is {shown!r}.", "Write it like https://dice.example.org, with no path.")
    try:
        parts = urlsplit(value)
        port = "" if parts.port in (None, {"http": 80, "https": 443}[parts.scheme]) else f":{parts.port}"
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    except (ValueError, KeyError):
        raise problem from None
    if not re.fullmatch(r"[a-z0-9.:-]+", host) or "@" in value or value != f"{parts.scheme}://{parts.netloc}":
        raise problem
    return f"{parts.scheme}://{url_host(host)}{port}"


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def trusted_proxies() -> list[str]:
    value = env.str("ROLLBOOK_TRUSTED_PROXIES", default="127.0.0.0/8, ::1")
    entries = [] if value.lower() == "none" else value.replace(",", " ").split()
    try:
        return [str(ip_network(entry, strict=False)) for entry in entries]
    except ValueError:
        hint = "List addresses or networks, like '127.0.0.1, 10.0.0.0/8', or write 'none'."
        raise SetupError(f"ROLLBOOK_TRUSTED_PROXIES is {value!r}.", hint) from None


@contextmanager
def locked_data_dir() -> Iterator[None]:
    """Makes the data folder and its secret key, and keeps other processes out until the block ends."""
    key_file = DATA_DIR / "secret_key"
    with ExitStack() as held:
        try:
            DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(DATA_DIR / "setup.lock"))
            if not (env.str("ROLLBOOK_SECRET_KEY", default="") or (key_file.exists() and key_file.read_text().strip())):
                key_file.touch(mode=0o600)
                key_file.write_text(secrets.token_urlsafe(50))
        except OSError as error:
            hint = "Set ROLLBOOK_DATA_DIR to a folder that you can write to."
            raise SetupError(f"Cannot write to the data folder {DATA_DIR}: {error.strerror}.", hint) from error
        yield


def secret_key() -> str:
    chosen: str = env.str("ROLLBOOK_SECRET_KEY", default="")
    if not chosen:
        with locked_data_dir():
            return (DATA_DIR / "secret_key").read_text().strip()
    if len(chosen) < MIN_SECRET_KEY_LENGTH:
        hint = f"Give it {MIN_SECRET_KEY_LENGTH} random characters, or unset it."
        raise SetupError("ROLLBOOK_SECRET_KEY is too short.", hint)
    return chosen


def pool_size(workers: int) -> int:
    """Each worker's share of this instance's PostgreSQL connections."""
    least = MIN_POOL_SIZE * workers
    total: int = env.int("ROLLBOOK_DATABASE_CONNECTIONS", default=max(INSTANCE_CONNECTIONS, least))
    if total < least:
        raise SetupError(f"ROLLBOOK_DATABASE_CONNECTIONS is {total}.", f"Set it to {least} or more.")
    return min(total // workers, MAX_POOL_SIZE)


def django_threads(database: dict[str, Any]) -> int:
    """A request keeps its connection while it waits for the writer, so requests may not have the whole pool."""
    size: int = database["OPTIONS"].get("pool", {}).get("max_size", MAX_POOL_SIZE)
    return min(size - max(2, size // 4), MAX_DJANGO_THREADS)


def database(workers: int) -> dict[str, Any]:
    url = env.str("DATABASE_URL", default="")
    default: dict[str, Any] = {"ENGINE": "sqlite3", "NAME": DATA_DIR / "rollbook.sqlite3"}
    config = _database_from_url(url) if url else default
    if config["ENGINE"].endswith("sqlite3"):
        config |= {"ENGINE": "diceproject.sqlite3", "CONN_MAX_AGE": None}
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": LOCK_WAIT_SECONDS,
            "init_command": "PRAGMA synchronous=FULL",
        }
        config["OPTIONS"] = options | config.get("OPTIONS", {})
    else:
        _require_libpq()
        config |= {"ENGINE": "diceproject.postgresql", "CONN_MAX_AGE": 0}
        options = {
            "connect_timeout": LOCK_WAIT_SECONDS,
            "tcp_user_timeout": 15_000,  # milliseconds; a server that vanishes closes no connection
            "keepalives_idle": 10,
            # This and the plan_cache_mode apply to `prepared_cursor`, and not to Django's own queries.
            "prepare_threshold": 2,
            "options": f"-c lock_timeout={LOCK_WAIT_SECONDS}s -c plan_cache_mode=force_generic_plan",
        }
        # Giving up early keeps the pool's pauses short: the next caller makes it try again.
        pool = {"min_size": 1, "max_size": pool_size(workers), "timeout": LOCK_WAIT_SECONDS, "reconnect_timeout": 1}
        config["OPTIONS"] = options | config.get("OPTIONS", {}) | {"pool": pool}
    return config


def _require_libpq() -> None:
    """psycopg brings its own copy, except on ARM Windows."""
    try:
        import_module("psycopg")
    except ImportError:
        raise SetupError(
            "DATABASE_URL names a PostgreSQL, but its client library, libpq, was not found.",
            "Install PostgreSQL's client tools and put their folder on the PATH, or unset DATABASE_URL.",
        ) from None


def _database_from_url(url: str) -> dict[str, Any]:
    problem = SetupError("DATABASE_URL is not understood.", "Write it like postgres://user:password@host:5432/name.")
    try:
        with warnings.catch_warnings(action="ignore"):  # they would print the password
            config: dict[str, Any] = env.db_url_config(url)
    except ValueError:
        raise problem from None
    if not config.get("ENGINE", "").endswith((".sqlite3", ".postgresql")) or config["NAME"] in ("", ":memory:"):
        raise problem
    return config
