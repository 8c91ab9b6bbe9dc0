"""Tables that two dice are read on as tens and units, when the book does not number them 11 to 66."""

import re
from dataclasses import replace

from tables.formats.pdf.marks import Mark, Run
from tables.formats.ranges import TWO_FACES, end, start

_WIDEST_GAP = 6  # between the two dice, in sizes of the type


def with_faces_joined(column: list[Mark]) -> list[Mark]:
    """In a column that has 2-1 and 3-1, 1-2 is not a range but 12."""
    faces = [TWO_FACES.fullmatch(mark.word.text) for mark in column]
    if sum(bool(found and found[1] > found[2]) for found in faces) < 2:
        return column
    return [_numbered(mark, found) if found else mark for mark, found in zip(column, faces, strict=True)]


def _numbered(mark: Mark, faces: re.Match[str]) -> Mark:
    total = int(faces[1] + faces[2])
    return replace(mark, range=(total, total))


def with_tens_joined(runs: list[Run]) -> list[Run]:
    """Where each number of one run stands beside a whole run of its own, they make one run together."""
    for tens in [run for run in runs if 1 < len(run) <= 9]:
        units = [next((run for run in runs if _stands_beside(mark, run)), []) for mark in tens]
        if not all(units) or len({run[0] for run in units}) < len(tens):
            continue
        runs = [run for run in runs if run is not tens and run not in units]
        if all(start(mark.range) == end(mark.range) for mark in tens):
            runs.append([_joined(ten, unit) for ten, run in zip(tens, units, strict=True) for unit in run])
        else:
            runs += units  # each is a table of its own
    return runs


def _stands_beside(ten: Mark, run: Run) -> bool:
    first, last, size = run[0].word, run[-1].word, ten.word.size
    is_a_die = len(run) > 2 and start(run[0].range) == 1 and end(run[-1].range) <= 9
    is_level = first.y - size < ten.word.y < last.y + size
    return is_a_die and is_level and ten.is_alone and 0 < first.left - ten.word.right < _WIDEST_GAP * first.size


def _joined(ten: Mark, unit: Mark) -> Mark:
    tens = 10 * start(ten.range)
    return replace(unit, range=(tens + start(unit.range), tens + end(unit.range)), parts=unit.parts + ten.parts)
