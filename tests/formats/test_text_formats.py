"""Pastes, Markdown and CSV, as people write them."""

import json
from pathlib import Path

import pytest

from rolls.core.errors import Refusal
from tables.formats import read_file, read_files, read_paste

SAMPLES = Path(__file__).parent / "samples"
CASES = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
ROAD = [((1, 3), "Räuber, müde"), ((4, 5), "Wolves"), ((6, 6), "A bear")]


def rows(table):
    return [(row.range or row.weight, table.row_text(row)) for row in table.rows]


def only(reading):
    (found,) = reading.tables
    return found.table


def markdown(text):
    return read_file("Note.md", text.encode())


@pytest.mark.parametrize("case", [case for case in CASES if case["tables"]], ids=lambda case: case["file"])
def test_sample(case):
    tables = [found.table for found in read_file(case["file"], (SAMPLES / case["file"]).read_bytes()).tables]
    for table, expected in zip(tables, case["tables"], strict=True):
        if "rows" in expected:
            assert (table.dice and table.dice.removeprefix("1")) == expected["dice"]
            assert rows(table) == [
                (tuple(row.get("range", ())) or row["weight"], row["text"]) for row in expected["rows"]
            ]
        else:
            assert len(table.rows) == expected["entries"]
            for end, (span, text) in {"first": rows(table)[0], "last": rows(table)[-1]}.items():
                assert list(span) == expected[f"{end}_range"]
                assert expected[end] in text


@pytest.mark.parametrize(
    ("file", "cause"), [("foundry-ids-only.json", "only the ids"), ("steps-taken-for-table.md", "list of steps")]
)
def test_sample_with_no_table(file, cause):
    with pytest.raises(Refusal, match=cause):
        read_file(file, (SAMPLES / file).read_bytes())


@pytest.mark.parametrize(
    "text",
    [
        "d6\n1-3 Räuber, müde\n4-5 Wolves\n6 A bear",
        "Road (1D6)\r\n\r\n1–3. Räuber, müde\r\n4 - 5: Wolves\r\n6) A bear\r\n",
        "Road\n- **1-3** Räuber, müde\n- **4-5** Wolves\n- **6** A bear",
        "1-3\nRäuber,\nmüde\n4-5\nWolves\n6\nA bear",
        "1-3\tRäuber, müde\n4-5\tWolves\n6\tA bear",
        "1-3\tRäuber,\nmüde\n4-5\tWolves\n6\tA bear",
        'd6,Result\n1 to 3,"Räuber, müde"\n4 to 5,Wolves\n6,A bear',
        "d6,Result\n1-3,Räuber, müde\n4-5,Wolves\n6,A bear",
        "sep=;\nRoad;\n;\nRESULT;ROLL\nRäuber, müde;1-3\n;\nWolves;4-5\nA bear;6\n;",
        "Min;Max;Text\n1;3;Räuber, müde\n4;5;Wolves\n6;6;A bear",
        "```\n1-3|Räuber, müde\n4-5|Wolves\n6|A bear\n```",
        "Roll | Who\n--|--\n1-3 | *Räuber*, müde\n4-5 | [Wolves](wolves.md)\n6 | A<br>bear",
        "| 1-3 | 4-5 | 6 |\n|-|-|-|\n| Räuber, müde | Wolves | A bear |",
        "|d6|Who|d6|Who|\n|-|-|-|-|\n|1-3|Räuber, müde|6|A bear|\n|4-5|Wolves|||",
        "|d6|Who|\n|-|-|\n|1-3|Räuber, müde|\n\nTurn the page.\n\n|d6|Who|\n|-|-|\n|4-5|Wolves|\n|6|A bear|",
        "<table>" + "".join(f"<tr><td>{a}-{b}<td><p>{text}</p>" for (a, b), text in ROAD) + "</table>",
        '[{"roll": "1-3", "who": "Räuber, müde"}, {"roll": "4-5", "who": "Wolves"}, {"roll": 6, "who": "A bear"}]',
    ],
)
def test_one_table_in_many_shapes(text):
    table = only(read_paste(text))
    assert (table.dice.removeprefix("1"), rows(table)) == ("d6", ROAD)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("entries", [["é", "ß"], ["Café", "Naïve – “so” £5"]])
def test_short_files_in_any_usual_encoding(encoding, entries):
    reading = read_file("a.txt", "\r".join(entries).encode(encoding))
    assert rows(only(reading)) == [(1, entry) for entry in entries]
    assert bool(reading.notes) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("written", "dice", "ranges"),
    [
        ("2d6:2-:3-11:12+", "2d6", [(None, 2), (3, 11), (12, None)]),
        ("d6:<=1:2,3:>3", "d6", [(None, 1), (2, 3), (4, None)]),
        ("d6:1 or less:2--5:≥6", "d6", [(None, 1), (2, 5), (6, None)]),
        ("Roll:-2--1:0:+1", "d4-3", [(-2, -1), (0, 0), (1, 1)]),
        ("d10:1-8:9:0", "d10", [(1, 8), (9, 9), (10, 10)]),
        ("d%:01-99:00", "d%", [(1, 99), (100, 100)]),
        ("d100:00-49:50-99", "d100-1", [(0, 49), (50, 99)]),
        ("Roll:3-9:10-18", "3d6", [(3, 9), (10, 18)]),
        ("Roll:11-36:41-66", "d66", [(11, 36), (41, 66)]),
        ("d66:1-33:34-66", "d{1..66}", [(1, 33), (34, 66)]),
    ],
)
def test_ranges_and_their_die(written, dice, ranges):
    table = only(read_file("a.csv", "\n".join(f"{cell};Text" for cell in written.split(":")).encode()))
    assert (table.dice, [row.range for row in table.rows]) == (dice, ranges)


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("1 - 5 goblins\n2 - A bear\n3 - Rain", ["5 goblins", "A bear", "Rain"]),
        ("1- Wolves\n2- Bears\n3- Rain", ["Wolves", "Bears", "Rain"]),
        ("1 Ash 3 Elm\n2 Birch 4 Fir", ["Ash", "Birch", "Elm", "Fir"]),
        ("1. Ash, 2. Birch, 3. Elm, 4. Fir", ["Ash", "Birch", "Elm", "Fir"]),
        (
            "d3 Finds\n1 Lost for\n2 years or so.\n2 A half-\nelf\n3 Mud",
            ["Lost for 2 years or so.", "A half-elf", "Mud"],
        ),
        ("d2\n1\n2d6 wolves\n2\n3 bears", ["2d6 wolves", "3 bears"]),
        ("d3 Trees\n1 Ash\n2 Birch\n42\nd3 Trees\n3 Elm", ["Ash", "Birch", "Elm"]),
        ('1\t"Halt!" he cries\n2\tSilence', ['"Halt!" he cries', "Silence"]),
        ("d2 Trees\nAsh\nBirch", ["Ash", "Birch"]),
        ("100 Trees\n1 Ash\n2 Birch\n3 Elm", ["Ash", "Birch", "Elm"]),
    ],
)
def test_numbered_lines(text, entries):
    assert rows(only(read_paste(text))) == [((number, number), entry) for number, entry in enumerate(entries, 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Trees:\n• Ash\n• Silver\nbirch", [(1, "Ash"), (1, "Silver birch")]),
        ("Goblins ^3\nA dragon ^0.5", [(3, "Goblins"), (0.5, "A dragon")]),
        ("2d6 wolves\n1 torch\n2 daggers\nRope", [(1, "2d6 wolves"), (1, "1 torch"), (1, "2 daggers"), (1, "Rope")]),
        ("1,000 gp\n2,000 gp", [(1, "1,000 gp"), (1, "2,000 gp")]),
        ("Dwarf, hill\nElf, wood", [(1, "Dwarf, hill"), (1, "Elf, wood")]),
        ("Name;Weight\nAsh;2,5\nElm;5\nTotal;7,5", [(2.5, "Ash"), (5, "Elm")]),
        ("Name\tTrade\nOdo\tSmith", [(1, "Name: Odo; Trade: Smith")]),
        ('["Ash", "Elm"]', [(1, "Ash"), (1, "Elm")]),
    ],
)
def test_weighted_lists(text, expected):
    assert rows(only(read_paste(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "d2 Trees\n1 Ash\n2 Elm\nd2 Birds\n1 Owl\n2 Wren",
        "Trees\n1. Ash\n2. Elm\nBirds\n1. Owl\n2. Wren",
        "Trees\nd2\n1 Ash\n2 Elm\n\nBirds\nd2\n1 Owl\n2 Wren",
        "Trees:\nAsh\nElm\n\nBirds:\nOwl\nWren",
        "# Trees\n- Ash\n- Elm\n# Birds\n- Owl\n- Wren",
        "Trees,\nd2,Result\n1,Ash\n2,Elm\nBirds,\nd2,Result\n1,Owl\n2,Wren",
        "d2\tTrees\td2\tBirds\n1\tAsh\t1\tOwl\n2\tElm\t2\tWren",
    ],
)
def test_several_tables(text):
    found = {one.table.id: [row.cells[0] for row in one.table.rows] for one in read_paste(text).tables}
    assert found == {"trees": ["Ash", "Elm"], "birds": ["Owl", "Wren"]}


def test_a_six_by_six_grid_is_a_d66():
    body = "".join(f"|{ten}|" + "|".join(f"r{ten}c{unit}" for unit in range(1, 7)) + "|\n" for ten in range(1, 7))
    table = only(markdown("## Gear\n\n| |1|2|3|4|5|6|\n|-|-|-|-|-|-|-|\n" + body))
    assert (table.id, table.dice, len(table.rows), rows(table)[7]) == ("gear", "d66", 36, ((22, 22), "r2c2"))


def test_a_column_for_each_of_two_dice_is_a_d66():
    table = only(markdown("|d6|d6|Who|\n|-|-|-|\n|1-5|1-3|a|\n||4-6|b|\n|6|1-3|c|\n||4-6|d|"))
    assert (table.dice, rows(table)[2], rows(table)[-1]) == ("d66", ((21, 23), "a"), ((64, 66), "d"))


def test_rows_out_of_order_are_still_rows():
    assert [span for span, _ in rows(only(read_paste("d4 Loot\n1 Sword\n3 Axe\n2 Bow\n4 Gem")))] == [
        (1, 1),
        (3, 3),
        (2, 2),
        (4, 4),
    ]


def test_markdown_names_what_it_passes_over():
    reading = markdown(
        "---\ntitle: x\n---\n# Rules\nSome prose.\n## Prices\n|Item|Cost|\n|-|-|\n|Rope|1 gp|\n"
        "## Ranks\n|Level|Title|\n|-|-|\n|1|Page|\n|2|Squire|\n## Steps\n1. Sit\n2. Play\n"
        "## Sky\n| | |\n|-|-|\n|**d2**|**Sky**|\n|1|Sun|\n|2|Rain|\n## 1d2 Winds\n1. North\n1. South\n"
    )
    assert [(one.table.id, len(one.table.rows)) for one in reading.tables] == [("sky", 2), ("winds", 2)]
    assert all(f"“{name}”" in " ".join(reading.notes) for name in ("Prices", "Ranks", "Steps"))


def test_markdown_keeps_placeholders_products_and_extra_cells():
    table = only(markdown("|d3|x|\n|-|-|\n|1|{{pick:a|b}}|\n|2|2d6*10 gp, 3d6*10 sp|\n|3|[[Inn|The inn]]|or not|"))
    assert [text for _, text in rows(table)] == ["{{pick:a|b}}", "2d6*10 gp, 3d6*10 sp", "The inn | or not"]


def test_obsidian_links_cross_notes_and_never_make_a_cycle():
    folk = "|dice: 1d2|Folk|\n|-|-|\n|1|`dice: 1d4` `dice: 2[[Wild#^main]]`|\n|2|`dice: [[#^main]]`|\n^main"
    wild = "# Beasts\n- Wolf\n- `dice: [[Folk#^main]]`\n^main"
    first, second = read_files([("Folk.md", folk.encode()), ("Wild.md", wild.encode())]).tables
    assert [text for _, text in rows(first.table)] == ["{{roll:1d4}} {{table:beasts|count:2}}", "{{again:1}}"]
    assert rows(second.table)[1] == (1, "main")
    assert "leads back" in second.notes[0]


def test_dice_in_prose_are_rolled_only_when_asked():
    text = "2d6 wolves\n{{roll:1d4}} bags of 1d6+1 × 1,000 gp\nA d20-shaped B2d4"
    assert [text for _, text in rows(only(read_paste(text)))] == text.split("\n")
    assert [text for _, text in rows(only(read_paste(text, roll_dice_in_text=True)))][:2] == [
        "{{roll:2d6}} wolves",
        "{{roll:1d4}} bags of {{roll:(1d6+1)*1000}} gp",
    ]


def test_stray_braces_become_text_beside_real_placeholders():
    (found,) = read_paste("- {{name}} and {{roll:d6}}\n- {{open").tables
    assert [text for _, text in rows(found.table)] == ["\\{{name}} and {{roll:d6}}", "\\{{open"]
    assert sum("braces" in note for note in found.notes) == 2


def test_every_row_left_out_is_announced():
    (found,) = read_file("a.csv", b"d4,Find\n1,Mud\n2,\nsee below,Gold\n3,Bones\n,of a horse\n4,Coins").tables
    assert [text for _, text in rows(found.table)] == ["Mud", "Bones of a horse", "Coins"]
    assert all(word in " ".join(found.notes) for word in ("“2”", "Gold", "of a horse"))


def test_ids_are_unique_and_titles_fit():
    text = f"# {'Long ' * 60}\n- a\n- b".encode()
    first, second = (found.table for found in read_files([("a.txt", text), ("b.txt", text)]).tables)
    assert (second.id, len(first.title)) == (f"{first.id}_2", 200)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", (SAMPLES / "ranges-became-dates.csv").read_bytes(), "into dates"),
        ("a.csv", b"1,Mud\n02.05.2024,Bones\n6,Coins", "into dates"),
        ("a.csv", b"d12,Find\n1,Mud\n45414,Bones", "into dates"),
        ("a.csv", b'd4,Find\n1,"Mud\n2,Bones', "damaged at line 3"),
        ("a.csv", b"Name;Weight\nAsh;1,200", "two ways. Write 1200 or 1.2."),
        ("a.csv", b"Name;Weight\nAsh;1,234", "two ways. Write 1234 or 1.2340."),
        ("a.csv", b"Name,Weight\nAsh,NaN\nElm,1\nFir,2", "NaN"),
        ("a.csv", b"d4\n1\n2-4", "no results"),
        ("a.txt", b" \n", "empty"),
        ("a.txt", bytes(range(256)), "not text"),
        ("a.txt", b"x\n" * 10_001, "10,000 rows"),
        ("a.txt", b"x\n" * 400_000, "lines or cells"),
        ("a.txt", b"x" * (10 * 2**20 + 1), "10 MB"),
        ("a.txt", b"The road went on. It went past the mill and the church and\nover the hill.\n" * 3, "running text"),
        ("a.md", b"# Notes\n\nNothing to roll here.", "No random table"),
        ("a.py", b"import os\nprint(1)", ".py cannot be read"),
        ("a.json", b'{"name": "x", "version": "1"}', "no tables"),
        ("a.json", b'{"name": "x",\n "results": [', "line 2"),
        ("a.json", b"[" * 100_000, "too deeply"),
        ("a.xlsx", b"PK\x03\x04 cut off", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(Refusal, match=f"^{name}: .*{cause}"):
        read_files([("good.txt", b"Ash\nElm"), (name, data)])
