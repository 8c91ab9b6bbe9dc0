"""Importing this adds Rollbook's `.env` files to the environment, and finds the data folder."""

import glob
import io
import os
import re
import sys
from pathlib import Path

from platformdirs import user_data_path

from rolls.core.errors import SetupError

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
IN_CHECKOUT = (PACKAGE_ROOT / "manage.py").is_file()

_DATA_FILES = ("rollbook.sqlite3", "secret_key", ".env")

_SETTING = re.compile(
    r"""^[^\S\n]* (?:export[^\S\n]+)? (?P<name>[A-Za-z0-9_]+) [^\S\n]* =          # NAME =, with any spaces
        (?: [^\S\n]* (?P<quote>['"]) (?P<quoted>(?:\\.|(?!(?P=quote))[^\\])*) (?P=quote)  # a value in quotes
            [^\S\n]* (?:\#.*)?                                                    # and perhaps a comment,
          | (?![^\S\n]*['"]) (?P<bare>.*?) (?:[^\S\n]\#.*)?                       # or the same without quotes
        )$
        | ^[^\S\n]* [^\s\#].*                                                     # or a line that is not understood
    """,
    re.VERBOSE | re.MULTILINE,
)


def read_env_file(path: Path) -> None:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder that may not be read
        return
    import environ  # only now, so that `rollbook roll` starts sooner without a file

    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot read {path}: {error}.", "Save it as UTF-8, readable by this user.") from error
    environ.Env.read_env(io.StringIO("\n".join(_strict_line(found, path) for found in _SETTING.finditer(text))))


def _strict_line(found: re.Match[str], path: Path) -> str:
    """django-environ takes no spaces around "=" and no comment after a value, and it drops a path's backslashes."""
    if found["quote"]:
        # Doubles each backslash that does not escape a quote or another backslash.
        value = re.sub(r"""(\\[\\'"])|\\""", lambda backslash: backslash[1] or r"\\", found["quoted"])
        return f'{found["name"]}="{" ".join(value.splitlines())}"'
    if found["name"]:
        return f"{found['name']}={found['bare'].strip()}"
    number = found.string.count("\n", 0, found.start()) + 1
    print(f"rollbook: Line {number} of {path} is not NAME=value, so it was left out.", file=sys.stderr)
    return ""


def default_data_dir() -> Path:
    usual = user_data_path("rollbook", appauthor=False)
    return windows_data_dir(usual) if sys.platform == "win32" else usual


def windows_data_dir(in_app_data: Path) -> Path:
    """A new folder goes outside AppData, and one that an earlier release made in there is still used.

    When a Store app such as Claude Desktop starts a program, Windows moves the folders that it makes in AppData to a
    place that is the app's own. Rollbook would then have one database for the assistant, and another for the terminal.
    """
    in_home = Path.home() / ".rollbook"
    local = in_app_data.parent
    moved = sorted(glob.glob("Packages/*/LocalCache/Local/rollbook", root_dir=local))  # noqa: PTH207 - it skips what may not be read
    # Inside the app, the usual path leads to the moved folder. Resolving it shows that they are one.
    folders = dict.fromkeys(folder.resolve() for folder in (in_home, in_app_data, *(local / name for name in moved)))
    in_use = [folder for folder in folders if any((folder / name).exists() for name in _DATA_FILES)]
    for other in in_use[1:]:
        if (other / "rollbook.sqlite3").exists():
            hint = "To use that one, set ROLLBOOK_DATA_DIR to it."
            print(f"rollbook: Using {in_use[0]}, but {other} holds a database too. {hint}", file=sys.stderr)
    return in_use[0] if in_use else in_home


if IN_CHECKOUT:
    read_env_file(PACKAGE_ROOT / ".env")
_chosen_dir = os.environ.get("ROLLBOOK_DATA_DIR")
DATA_DIR = Path(_chosen_dir).expanduser().resolve() if _chosen_dir else default_data_dir()
read_env_file(DATA_DIR / ".env")
