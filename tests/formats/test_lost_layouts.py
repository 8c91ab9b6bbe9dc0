"""Tables whose layout was bent by a page, a browser or a spreadsheet."""

import io

import pytest
from openpyxl import Workbook

from rolls.core.errors import Refusal
from tables.engine.ranges import format_range
from tables.formats import read_file, read_paste

CASES = [
    ("table-in-an-entry.txt", "Rats\nSky: 1-3 Rain; 4-6 Sun\nBats", ["w: Rats;Sky: 1-3 Rain; 4-6 Sun;Bats"]),
    ("number-in-a-sentence.txt", "d2\n1 A hoard holding\n500\ncoins.\n2 B", ["d2: 1=A hoard holding 500 coins.;2=B"]),
    ("two-long-rows.txt", "d2 Loot\n1 A\nb\nc\nd\ne\n2 F\ng\nh", ["d2: 1=A b c d e;2=F g h"]),
    ("capitals-in-an-entry.txt", "d2\n1 A\n\nDANGER\nIt\nis\nhot\n2 B", ["d2: 1=A DANGER It is hot;2=B"]),
    ("abbreviation-first.txt", "NPC\nTrap\nMonster\nEmpty", ["w: NPC;Trap;Monster;Empty"]),
    ("page-number.txt", "d4 Vermin\n1 Rats\n2 Bats\n\n47\n\n3 Cats\n4 Gnats\n", ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"]),
    (
        "page-of-pages.txt",
        "d4 Vermin\n1 Rats\n2 Bats\nPage 12 of 80\n3 Cats\n4 Gnats\n",
        ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"],
    ),
    (
        "running-head.txt",
        "d4 Vermin\n1 Rats\n2 Bats\n112 CHAPTER 5 | ADVENTURES\nd4 Vermin\n3 Cats\n4 Gnats\n",
        ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"],
    ),
    (
        "continued.txt",
        "d4 Vermin\n1 Rats\n2 Bats\n\x0cd4 Vermin (continued)\n3 Cats\n4 Gnats\n",
        ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"],
    ),
    (
        "hyphenation.txt",
        "d2 Y\n1 A wander-\ning monk\n2 A soft\xad\nware bug\n",
        ["d2: 1=A wandering monk;2=A software bug"],
    ),
    ("ligatures.txt", "d2 X\n1 A ﬁre\n2 A ﬂood\n", ["d2: 1=A fire;2=A flood"]),
    ("three-columns.txt", "d6\n1 A 3 C 5 E\n2 B 4 D 6 F\n", ["d6: 1=A;2=B;3=C;4=D;5=E;6=F"]),
    (
        "aligned.txt",
        "d4   Name     Job\n1    Ann      Smith\n2    Bo Li    Cook\n3    Cy       Town guard\n4    Di       Thief\n",
        ["d4: 1=Ann/Smith;2=Bo Li/Cook;3=Cy/Town guard;4=Di/Thief"],
    ),
    (
        "title-like-notation.txt",
        "d4 X\n1 You take\nd6 damage.\n2 B\n3 Lose\n1d4\nteeth\n4 D\n",
        ["d4: 1=You take d6 damage.;2=B;3=Lose 1d4 teeth;4=D"],
    ),
    ("one-line.txt", "d4: 1. Rats 2. Bats 3. Cats 4. Gnats\n", ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"]),
    ("one-line-with-spans.txt", "Vermin (d6): 1-3 Rats; 4-5 Bats; 6 Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    (
        "column-after-column.txt",
        "d4\n1\n2\n3\n4\nVermin\nRats\nBats\nCats\nGnats\n",
        ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"],
    ),
    ("dot-leaders.txt", "d6 V\n1-3 ..... Rats\n4-5 ..... Bats\n6 ....... Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("ranges-in-words.txt", "d6\n1 to 3 Rats\n4 or 5 Bats\n6 Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("listed-totals.txt", "d6\n1,2,3 Rats\n4,5 Bats\n6 Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("word-bullets.txt", "\uf0b7\tRats\n\uf0b7\tBats\n\uf0b7\tCats\n", ["w: Rats;Bats;Cats"]),
    ("letters.txt", "a) Rats\nb) Bats\nc) Cats\n", ["w: Rats;Bats;Cats"]),
    ("cell-a-line.txt", "d2\nName\nJob\n1\nAnn\nSmith\n2\nBo\nCook\n", ["d2: 1=Ann/Smith;2=Bo/Cook"]),
    ("numbers-a-line.txt", "d4\nCoins\n1\n10\n2\n20\n3\n50\n4\n100\n", ["d4: 1=10;2=20;3=50;4=100"]),
    ("percent.txt", "50% Rats\n30% Bats\n20% Cats\n", ["w: Rats^50;Bats^30;Cats^20"]),
    ("ranges-last.txt", "Vermin d6\nRats 1-3\nBats 4-5\nCats 6\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    (
        "numbered-across.md",
        "|||||\n|-|-|-|-|\n|**1**|Rats|**2**|Bats|\n|**3**|Cats|**4**|Gnats|\n",
        ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"],
    ),
    ("footnote-marks.md", "| d6 | V |\n|-|-|\n|1-3|Rats|\n|4-5*|Bats|\n|6†|Cats|\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    (
        "day-and-night.md",
        "| Day | Night | Encounter |\n|-|-|-|\n|1-3|1|Rats|\n|4-6|2-3|Bats|\n|—|4-6|Cats|\n",
        ["d6: 1-3=Rats;4-6=Bats", "d6: 1=Rats;2-3=Bats;4-6=Cats"],
    ),
    ("open-entity.md", "| d2 | V |\n|-|-|\n|1|Caf&#233|\n|2|Caf&#233;|\n", ["d2: 1=Café;2=Café"]),
    ("bare-ends.csv", "1,3,Rats\n4,5,Bats\n6,6,Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("lone-header.csv", "Tavern Names\nRats\nBats\nCats\n", ["w: Rats;Bats;Cats"]),
    ("vermin.csv", "Vermin\nRats\nBats\nCats\n", ["w: Rats;Bats;Cats"]),
    ("kept-from-dates.csv", 'd6,V\n="1-3",Rats\n\'4-5,Bats\n6,Cats\n', ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("decimal-totals.csv", "Roll,V\n1.0,Rats\n2.0,Bats\n3.0,Cats\n4.0,Gnats\n", ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"]),
    ("dashes.txt", "d4\n1 - Rats\n2 - Bats\n3 - Cats\n4 - Gnats\n", ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"]),
    (
        "wrapped-next-number.txt",
        "d4\n1 You are chased by\n2 wolves.\n2 A storm.\n3 Fog.\n4 Sun.\n",
        ["d4: 1=You are chased by 2 wolves.;2=A storm.;3=Fog.;4=Sun."],
    ),
    ("lower-case-with-gaps.txt", "d20\n1 rats\n5 bats\n20 cats\n", ["d20: 1=rats;5=bats;20=cats"]),
    (
        "compounds.txt",
        "d4 Saves\n1 Save against DC\n15\n2 A one-\neyed cat\n3 A grey-\ngreen fog\n4 A bandit\nchief.\n",
        ["d4: 1=Save against DC 15;2=A one-eyed cat;3=A grey-green fog;4=A bandit chief."],
    ),
    (
        "counts-below-ranges.txt",
        "d6 Encounter\n1\n2 goblins\n2\n3 wolves\n3\n4 rats\n4-6\nNothing\n",
        ["d6: 1=2 goblins;2=3 wolves;3=4 rats;4-6=Nothing"],
    ),
    ("rooms.txt", "Room 1\nRoom 2\nRoom 3\nRoom 4\n", ["w: Room 1;Room 2;Room 3;Room 4"]),
    (
        "two-layouts.txt",
        "d6 Vermin\n1-3 Rats\n4-5 Bats\n6 Cats\n\nd2\nName\nJob\n1\nAnn\nSmith\n2\nBo\nCook\n",
        ["d6: 1-3=Rats;4-5=Bats;6=Cats", "d2: 1=Ann/Smith;2=Bo/Cook"],
    ),
    (
        "aligned-and-wrapped.txt",
        "d4   Name     Job\n1    Ann      Smith of the\n              old forge\n"
        "2    Bo Li    Cook\n3    Cy       Town guard\n4    Di       Thief\n",
        ["d4: 1=Ann/Smith of the old forge;2=Bo Li/Cook;3=Cy/Town guard;4=Di/Thief"],
    ),
    ("no-spaces.txt", "d6 Vermin\n1-3Rats\n4-5Bats\n6Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("hashes.txt", "#1 Rats\n#2 Bats\n#3 Cats\n#4 Gnats\n", ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"]),
    ("zero-is-100.csv", "d100,V\n1,A\n2-99,B\n0,C\n", ["d100: 1=A;2-99=B;100=C"]),
    ("named-ends.csv", "Min Roll,Max Roll,V\n1,3,Rats\n4,5,Bats\n6,6,Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    ("repeated-weights.csv", "Roll,Weight,V\n1-3,3,Rats\n4-5,2,Bats\n6,1,Cats\n", ["d6: 1-3=Rats;4-5=Bats;6=Cats"]),
    (
        "spans-as-results.md",
        "| d6 | Monster | No. |\n|-|-|-|\n|1-3|Rats|1-4|\n|4-6|Bats|5-8|\n",
        ["d6: 1-3=Rats/1-4;4-6=Bats/5-8"],
    ),
    (
        "house-rules.md",
        "## Rules of the road\n1. Be kind.\n2. No phones.\n3. Bring snacks.\n4. Be on time.\n\n"
        "## d4 Vermin\n1. Rats\n2. Bats\n3. Cats\n4. Gnats\n",
        ["d4: 1=Rats;2=Bats;3=Cats;4=Gnats"],
    ),
    ("spaced-plus.md", "| 2d6 | V |\n|-|-|\n|2 or less|A|\n|3 – 11|B|\n|12 +|C|\n", ["2d6: 2-=A;3-11=B;12+=C"]),
    (
        "titles-apart.txt",
        "Vermin\n\nRats\nBats\nCats\n\nPets\n\nRats\nBats\nCats\n",
        ["w: Rats;Bats;Cats", "w: Rats;Bats;Cats"],
    ),
    (
        "titles-in-capitals.txt",
        "VERMIN\nRats\nBats\nCats\n\nPETS\nRats\nBats\nCats\n",
        ["w: Rats;Bats;Cats", "w: Rats;Bats;Cats"],
    ),
]


def outline(table):
    def written(row):
        text = "/".join(row.cells)
        if row.range:
            return f"{format_range(row.range)}={text}"
        return text if row.weight == 1 else f"{text}^{row.weight}"

    return f"{(table.dice or 'w').removeprefix('1')}: {';'.join(map(written, table.rows))}"


def outlines(reading):
    return [outline(found.table) for found in reading.tables]


@pytest.mark.parametrize(("name", "text", "expected"), CASES, ids=[case[0] for case in CASES])
def test_layout(name, text, expected):
    assert outlines(read_file(name, text.encode())) == expected


@pytest.mark.parametrize(
    ("name", "text", "noted"),
    [
        ("a.txt", "d2 Road\n1 A wander-\ning monk\n2 Rain", "wandering"),
        ("a.txt", "d2 Road\n1 Fog\n47\n2 Rain", "Left out “47”"),
        ("a.txt", "d6 Road\n1-3 Fog\n6-4 Rain", "6-4 Rain"),
        ("a.csv", "Beast\nRat\nBat", "“Beast” was taken as an entry"),
    ],
)
def test_a_guess_is_noted(name, text, noted):
    assert noted in " ".join(read_file(name, text.encode()).tables[0].notes)


def test_a_few_entries_that_start_with_numbers_leave_a_list_a_list():
    lines = ["The target takes 1d6 damage", *(f"Effect {letter}" for letter in "ABCDEFGHIJ")]
    lines[3], lines[8] = "7 of these happen at once", "50 Frogs fall"
    assert outlines(read_paste("\n".join(lines))) == ["w: " + ";".join(lines)]


def test_a_d66_numbered_with_both_faces():
    text = "d66,Room\n" + "".join(f"{tens}-{units},Hall\n" for tens in range(1, 7) for units in range(1, 7))
    table = read_file("a.csv", text.encode()).tables[0].table
    assert (table.dice, [row.range for row in table.rows[5:7]]) == ("d66", [(16, 16), (21, 21)])


def test_a_title_outside_the_table_makes_no_column():
    book, saved = Workbook(), io.BytesIO()
    for row in [["Vermin"], [None, "d4", "Who"], [None, "1-3", "Rats"], [None, 4, "Bats"]]:
        book.active.append(row)
    book.save(saved)
    assert outlines(read_file("a.xlsx", saved.getvalue())) == ["d4: 1-3=Rats;4=Bats"]


def test_date_serials_among_ranges_are_refused():
    with pytest.raises(Refusal, match="dates"):
        read_file("a.csv", b"d20,Who\n45294,Rats\n45392,Bats\n11-20,Cats")


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("d4\n1,3 odd\n2,4 even", ["odd", "even", "odd", "even"]),
        ("1, 3 Odd\n2, 4 Even", ["Odd", "Even", "Odd", "Even"]),
        ("1,2 Wolves\n3,4 Bears", ["Wolves", "Bears"]),
        ("1,3 gp\n2,4 gp", ["3 gp", "4 gp"]),
        ("d2,Result\n1,3 Orcs\n2,4 Elves", ["3 Orcs", "4 Elves"]),
    ],
)
def test_commas_between_totals_are_told_from_those_between_cells(text, entries):
    [found] = read_paste(text).tables
    assert [row.cells for row in found.table.rows] == [(entry,) for entry in entries]


def test_a_sub_table_among_lines_with_only_spaces():
    cargo, food = read_paste("d100 Cargo\n01–40 Food\n01–70 Salt cod\n71–100 Figs\n41–100 Cloth").tables
    assert [row.cells[0] for row in cargo.table.rows] == ["Food: {{table:food}}", "Cloth"]
    assert [(row.range, *row.cells) for row in food.table.rows] == [((1, 70), "Salt cod"), ((71, 100), "Figs")]
