"""Every command and its options. Each names the function that runs it, as "module:function"."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# These take whatever argparse leaves over, as `words`. It would take the notation '-1d4+10' for an option.
_TAKE_WORDS = ("dice:roll", "dice:odds", "serving:manage")


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(prog="rollbook", description="Real dice and random tables for AI assistants.")
    _add_commands(parser.add_subparsers(required=True, metavar="COMMAND"))
    args, words = parser.parse_known_args(argv)
    if words and args.run not in _TAKE_WORDS:
        parser.error(f"unrecognized arguments: {' '.join(words)}")
    args.words = words
    return args


def _add(commands: Any, name: str, run: str, summary: str, *shared: ArgumentParser, **options: Any) -> Any:
    command = commands.add_parser(name, help=summary, description=summary, parents=shared, **options)
    command.set_defaults(run=run)
    return command


def _add_commands(commands: Any) -> None:
    campaign, json, seed = (ArgumentParser(add_help=False) for _ in range(3))
    campaign.add_argument("--campaign", metavar="SLUG", default="main", help="default: main")
    json.add_argument("--json", action="store_true")
    seed.add_argument("--seed", metavar="S", help="replay a roll")

    command = _add(commands, "serve", "serving:serve", "Serve the pages, the admin, REST and MCP.")
    command.add_argument("--host", help="default: 127.0.0.1, or 0.0.0.0 with ROLLBOOK_HOME_NETWORK=on")
    command.add_argument("--port", type=int, default=8000, help="default: 8000")
    command.add_argument("--workers", metavar="N", default="1", help="processes; default: 1")

    command = _add(commands, "stdio", "stdio:stdio", "Serve MCP on standard input and output, as a GM.", campaign)
    command.add_argument("--tools", choices=("all", "core"), default="all", help="core: four tools, for small models")
    command.add_argument("--serve", action="store_true", help="serve the site too, while no other Rollbook does")
    command.add_argument("--port", type=int, help="the first port to try; default: the one used last, or 8000")
    command.add_argument("--reset-password", action="store_true", help="open a page that sets the owner's password")

    usage = "rollbook roll NOTATION [--seed S] [--json]"
    command = _add(commands, "roll", "dice:roll", "Roll dice. Nothing is logged.", seed, json, usage=usage)
    step = """follow the roll, as in '{"dice": [1, 3], "add": "1d6", "seed": "S"}'; '{}' pushes it"""
    command.add_argument("--then", metavar="STEP", action="append", default=[], help=step)
    command.add_argument("--entered", metavar="TOTAL", type=int, help="start from the total of physical dice")
    _add(commands, "odds", "dice:odds", "Chart a roll's exact odds.", json, usage="rollbook odds NOTATION [--json]")

    summary = "Reroll, push or add to a roll in the log."
    command = _add(commands, "reroll", "campaigns:reroll", summary, seed, json, campaign)
    command.add_argument("number", metavar="NUMBER", type=int)
    command.add_argument("--dice", metavar="1,3", help="the positions of the dice to throw again")
    command.add_argument("--add", metavar="NOTATION", help="such as 1d6; write --add=-1d4 to take away")

    command = _add(commands, "draw", "tables:draw", "Roll on a table, and log it.", seed, json, campaign)
    command.add_argument("table", metavar="TABLE")
    command.add_argument("--count", metavar="N", type=int)
    command.add_argument("--modifier", metavar="N", type=int, help="added to a dice table's roll")
    command.add_argument("--column", metavar="NAME")
    command.add_argument("--input", metavar="NAME=VALUE", action="append", default=[], help="once for each input")
    command.add_argument("--total", metavar="N", type=int, help="what physical dice showed, to look up")

    command = _add(commands, "import", "tables:import_files", "Import tables: all of them, or none.", json, campaign)
    command.add_argument("files", metavar="FILE", nargs="+", help="'-' reads standard input")
    command.add_argument("--pages", metavar="12-14", help="the pages of a PDF to read (default: all)")
    command.add_argument("--only", metavar="ID,ID", help="import only these tables; --dry-run lists the ids")
    command.add_argument("--dry-run", action="store_true", help="only say what would be imported")
    command.add_argument("--roll-dice", action="store_true", help="turn dice in the text, as '2d6 wolves', into rolls")
    command.add_argument("--no-links", dest="links", action="store_false", help="leave 'Roll on the X table' as text")
    existing = command.add_mutually_exclusive_group()
    for choice in ("replace", "skip"):
        meaning = f"{choice} the tables whose ids the campaign already uses"
        existing.add_argument(f"--{choice}", dest="existing", action="store_const", const=choice, help=meaning)

    command = _add(commands, "export", "tables:export", "Export tables.", campaign)
    command.add_argument("tables", metavar="ID", nargs="*", help="default: all of the campaign's own")
    command.add_argument("--format", metavar="F", help="json (the default), text, markdown, csv, foundry or roll20")
    command.add_argument("--with-used", action="store_true", help="add the tables that these use")
    command.add_argument("--output", "-o", metavar="FILE", type=Path, help="default: standard output")

    actions = commands.add_parser("campaign", help="Make a campaign.").add_subparsers(required=True, metavar="create")
    command = _add(actions, "create", "campaigns:create_campaign", "Make a campaign.")
    command.add_argument("slug", metavar="SLUG")
    command.add_argument("--name", metavar="TEXT", default="")

    actions = commands.add_parser("key", help="Make a key.").add_subparsers(required=True, metavar="create")
    command = _add(actions, "create", "campaigns:create_key", "Print a new key. It cannot be shown again.", campaign)
    command.add_argument("--role", choices=("gm", "player"), default="gm", help="default: gm")
    command.add_argument("--name", metavar="TEXT", help="shown in the log beside the key's rolls")

    _add(commands, "manage", "serving:manage", "Run one of Django's commands.", add_help=False)

    command = _add(commands, "backup", "backups:backup", "Save everything to one file. The server may keep running.")
    command.add_argument("file", metavar="FILE", type=Path)
    command.add_argument("--force", action="store_true", help="replace FILE if it exists")

    command = _add(commands, "restore", "backups:restore", "Bring back a whole backup. Stop the server first.")
    command.add_argument("file", metavar="FILE", type=Path)
    command.add_argument("--force", action="store_true", help="replace the data that the database holds")
