import json
import os
import re
import subprocess
import sys

import pytest

from tests.support.install import COMMAND, Install
from tests.support.pdfs import gazetteer


@pytest.fixture
def bare(tmp_path):
    return Install(tmp_path)


def test_roll_needs_neither_django_nor_a_data_folder(bare):
    script = "import sys; from diceproject.cli import main; main(['roll', '2d1']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], env=bare.env, capture_output=True, encoding="utf-8", check=True
    )
    assert "Total: 2" in done.stdout
    assert not {"django", "numpy", "pydantic"} & set(done.stdout.split())
    assert not bare.data_dir.exists()


def test_roll_takes_notation_as_it_is_typed(bare):
    assert json.loads(bare.output("roll", "-1d1+10", "--json"))["total"] == 9
    assert json.loads(bare.output("roll", "--json", "3d1", "vs", "3", "--seed", "a"))["seed_chosen"]
    refused = bare.run("roll", "1d20", "5")
    assert (refused.returncode, refused.stdout, "1d20+5" in refused.stderr) == (1, "", True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", [("roll", "2d6"), ("export", "weather")])
def test_a_reader_that_stops_early_gets_no_traceback(install_on_this_database, words, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed_pipe:
        env = install_on_this_database.env | {"PYTHONUNBUFFERED": unbuffered}
        done = subprocess.run([COMMAND, *words], env=env, stdout=closed_pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_name_in_another_encoding_is_refused(install_on_this_database):
    latin_1 = "caf\udce9"
    for command in (["campaign", "create"], ["campaign", "create", "west", "--name"], ["key", "create", "--name"]):
        refused = install_on_this_database.run(*command, latin_1)
        assert refused.stderr.startswith("rollbook: The text holds U+DCE9")


def test_odds(bare):
    assert json.loads(bare.output("odds", "2d6", "--json"))["probabilities"]["7"] == pytest.approx(1 / 6)
    assert "16.67%" in bare.output("odds", "2d6")


def test_only_rollbooks_own_env_file_is_read(bare):
    (bare.folder / ".env").write_text("ROLLBOOK_MAX_DICE=1\n")
    assert bare.run("roll", "2d6").returncode == 0
    bare.data_dir.mkdir()
    (bare.folder / ".env").rename(bare.data_dir / ".env")
    assert bare.run("roll", "2d6").returncode == 1


def test_a_fixed_source_repeats_and_says_so(bare):
    first, second = (bare.output("roll", "9d100", ROLLBOOK_RANDOM_SOURCE="fixed:demo") for _ in range(2))
    assert first == second
    assert "a replay" in first


def test_campaigns_keys_and_tables(install):
    assert "campaign create" in install.run("key", "create", "--campaign", "west").stderr
    install.output("campaign", "create", "west")
    assert re.fullmatch(r"rb_\w{40}", install.output("key", "create", "--campaign", "west", "--role", "player"))

    (install.folder / "road.txt").write_text("d4\n1-3 Mud\n4 Dust\n")
    [table] = json.loads(install.output("import", "road.txt", "--campaign", "west", "--json"))["tables"]
    assert table["entries"][0] == {"text": "Mud", "weight": 1, "range": [1, 3], "columns": {}}
    assert "2. Dust" in install.output("draw", "road", "--count", "2", "--modifier", "9", "--campaign", "west")
    assert "Mud (rolled 2)" in install.output("draw", "road", "--total", "2", "--campaign", "west")
    assert "Marsh, with" in install.output("draw", "hex", "--input", "terrain=marsh")
    (install.folder / "book.pdf").write_bytes(gazetteer())
    listed = install.output("import", "book.pdf", "--pages", "2-3", "--only", "cargo", "--dry-run")
    assert listed.splitlines() == ["cargo: Cargo (d4, 4 rows, page 3)", "Nothing was saved: this was a dry run."]
    assert "Dust" in install.output("export", "--format", "markdown", "--campaign", "west")
    assert "No changes detected" in install.output("manage", "makemigrations", "--check", "--dry-run")
