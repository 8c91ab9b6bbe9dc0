"""Commands that draw from tables, and move them in and out."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from diceproject.cli.campaigns import gm_of, print_answer
from rolls.core.errors import Refusal
from rolls.core.limits import MAX_PDF_BYTES
from rolls.operations.operation import as_json
from tables.services.draws import roll_table
from tables.services.transfer import ImportArguments, export_tables, run_import


def draw(args: Namespace) -> None:
    options = {name: getattr(args, name) for name in ("table", "count", "modifier", "column", "seed", "total")}
    print_answer(roll_table(gm_of(args), options | {"inputs": _inputs(args.input)}), args)


def _inputs(written: list[str]) -> dict[str, str]:
    inputs = {}
    for pair in written:
        name, equals, value = pair.partition("=")
        if not equals or name in inputs:
            raise Refusal(f"--input {pair!r} cannot be read.", "Give each input once, as in --input level=5.")
        inputs[name] = value
    return inputs


def import_files(args: Namespace) -> None:
    options = {name: getattr(args, name) for name in ("dry_run", "existing", "roll_dice", "links", "pages", "only")}
    files = [_read(name) for name in args.files]
    on_page, on_table = partial(_show_progress, "Reading page"), partial(_show_progress, "Checking table")
    imported = run_import(gm_of(args), ImportArguments.read({"files": files, **options}), on_page, on_table)
    if args.json:
        print(as_json(imported).decode())
        return
    fate = {"replace": "replaces the one there", "skip": "skipped"}.get(args.existing, "the id is taken")
    for table in imported.tables:
        page = f", page {table.page}" if table.page else ""
        rows = "1 row" if len(table.entries) == 1 else f"{len(table.entries):,} rows"
        line = f"{table.id}: {table.title} ({table.dice or 'weighted'}, {rows}{page})"
        print(f"{line}: {fate}" if table.exists else line)
        for problem in table.problems:
            print(f"  {problem}")
    print(*imported.notes, "Nothing was saved: this was a dry run." if args.dry_run else "Done.", sep="\n")


def _read(name: str) -> dict[str, str | bytes]:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            content = file.read(MAX_PDF_BYTES + 1)  # enough for the importer to refuse a larger one
    except OSError as error:
        raise Refusal(f"Cannot read {name}: {error.strerror}.") from None
    file_name = "" if name == "-" else Path(name).name
    return {"name": file_name.encode(errors="replace").decode(), "content": content}  # a name may not be UTF-8


def _show_progress(doing: str, done: int, total: int) -> None:
    if sys.stderr.isatty() and total > 20:
        print(f"\r{doing} {done:,} of {total:,}", end="\n" if done == total else "", file=sys.stderr, flush=True)


def export(args: Namespace) -> None:
    download = export_tables(
        gm_of(args), {"tables": ",".join(args.tables), "format": args.format, "with_used": args.with_used}
    )
    for note in download.notes:
        print(note, file=sys.stderr)
    if download.filename.endswith(".zip") and not args.output and sys.stdout.isatty():
        raise Refusal("That format makes a zip of several tables.", f"Add --output {download.filename}.")
    try:
        if args.output:
            args.output.write_bytes(download.data)
        else:
            sys.stdout.buffer.write(download.data)
    except BrokenPipeError:
        raise  # the command ends quietly
    except OSError as error:
        raise Refusal(f"Cannot write the export: {error.strerror}.") from None
