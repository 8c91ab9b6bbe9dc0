"""The server, and Django's own commands."""

import os
import signal
import sys
from argparse import Namespace

from django.core.management import execute_from_command_line

from diceproject import configuration, install
from diceproject.server import presence, runner
from rolls.core.errors import SetupError

MAX_WORKERS = 64

# These work on the schema or on no database at all, so they must find it as it is.
_RUN_UNPREPARED = {
    *("help", "--help", "-h", "version", "--version", "check", "diffsettings", "findstatic", "startapp", "dbshell"),
    *("makemigrations", "migrate", "showmigrations", "sqlmigrate", "squashmigrations", "optimizemigration", "test"),
}


def serve(args: Namespace) -> None:
    if args.workers not in map(str, range(1, MAX_WORKERS + 1)):
        raise SetupError(f"--workers is {args.workers!r}.", f"Give a whole number from 1 to {MAX_WORKERS}.")
    # uvicorn answers the calls in flight and then raises the signal again, which would read as a failure.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    host = configuration.default_host() if args.host is None else args.host
    host = host or "0.0.0.0"  # to a socket, an empty name means every address
    # The port comes first, so that a second start fails before it replaces the first one's set-up link.
    listener = runner.listen(host, args.port)
    port = listener.getsockname()[1]
    os.environ.update(ROLLBOOK_BIND_HOST=host, ROLLBOOK_BIND_PORT=str(port), ROLLBOOK_BIND_WORKERS=args.workers)
    install.prepare()
    from diceproject.server.startup import start_up  # it imports models

    presence.announce_when_free(port)
    start_up()
    runner.run(listener, int(args.workers))


def manage(args: Namespace) -> None:
    command = args.words[0] if args.words else "help"
    if command == "runserver":  # Django loads the apps itself, so that its reloader outlives a mistake in them
        os.environ["DJANGO_SETTINGS_MODULE"] = "diceproject.dev_settings"
    elif command in _RUN_UNPREPARED:
        install.load_django()
    else:
        install.prepare()
    execute_from_command_line(["rollbook manage", *args.words])
