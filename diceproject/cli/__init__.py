"""The `rollbook` command. Only the chosen command's module is imported, so that `roll` never loads Django."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from pkgutil import resolve_name

from diceproject.cli.arguments import parse
from diceproject.loading import without_garbage_collection
from rolls.core.errors import Refusal

# These modules import models, so Django is loaded before they are.
_NEED_A_PREPARED_DATABASE = ("campaigns:", "stdio:", "tables:")


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe's own encoding lacks many characters
    try:
        import_module("diceproject.environment")  # reads the .env files, which may be refused
        if args.run.startswith(_NEED_A_PREPARED_DATABASE):
            _run_with_database(args)
        else:
            _run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        return 1
    except Refusal as refusal:
        print(f"rollbook: {refusal}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _run_with_database(args: Namespace) -> None:
    with without_garbage_collection():
        from diceproject import install
        from rolls import database

    install.prepare()
    with database.borrowed_connection():
        _run(args)


def _run(args: Namespace) -> None:
    with without_garbage_collection():
        command = resolve_name(f"{__name__}.{args.run}")
    command(args)
