"""Whether a die's faces fell as a fair die's would: Pearson's chi-squared test, put into words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from math import ceil, erfc, exp, gamma, sqrt
from typing import Any, NamedTuple

from rolls.dice.results import DieData

FATE = 0  # stands for dF among the numbers of sides
MAX_UNBANDED = 30  # a die with more faces has them counted in bands
BANDS = 20
MAX_SIZES_IN_A_CALL = 20  # each size of die costs a row of counts, and one notation can name hundreds
LEAST_EXPECTED = 5  # of each face, below which the test's chances cannot be trusted
UNEVEN = 0.05  # a sample is called uneven if fair dice fall so less often than this
FALSE_ALARMS = 0.01  # the chance that a page of fair dice has any chart that is called suspicious

Seen = dict[int, list[int]]  # for each die, how often each of its bands fell


def faces_of(die: int) -> range:
    return range(-1, 2) if die == FATE else range(1, die + 1)


def band_count(die: int) -> int:
    return BANDS if die > MAX_UNBANDED else len(faces_of(die))


def bands_of(die: int) -> list[range]:
    """A band is one face or, for a big die, one of several nearly equal runs of faces."""
    faces, count = faces_of(die), band_count(die)
    edges = [ceil(band * len(faces) / count) for band in range(count + 1)]
    return [faces[start:stop] for start, stop in pairwise(edges)]


def count_faces(dice: Iterable[DieData], seen: Seen) -> None:
    """Adds each throw as it first fell. Dice with faces of their own cannot be compared, so they are left out."""
    for throw in dice:
        if "stands" in throw:  # it was counted in the roll that threw it
            continue
        faces, sides = throw.get("faces"), throw["size"]
        if faces == "F":
            die, place = FATE, throw["result"] + 1
        elif faces is None and sides > 1:
            die, place = sides, throw["result"] - 1
        else:
            continue
        if not (bands := seen.get(die)):
            if len(seen) == MAX_SIZES_IN_A_CALL:
                continue
            bands = seen[die] = [0] * band_count(die)
        bands[place * len(bands) // sides] += 1


def faces_thrown(snapshot: Mapping[str, Any]) -> list[tuple[bool, int, list[int]]]:
    """Counts one call's dice. Each row says whether they are hidden from players, which die they are, and its bands."""
    shown: Seen = {}
    hidden: Seen = {}
    for result in snapshot.get("results", ()):
        # When a target is hidden, even the number of damage dice would tell who had hit.
        count_faces(result["rolls"], hidden if "for_players" in snapshot or "secret" in result else shown)
    return [(seen is hidden, die, bands) for seen in (shown, hidden) for die, bands in seen.items()]


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """The chance of a statistic at least this large. Whole degrees of freedom give a finite series."""
    half = statistic / 2
    start, tail = (0.5, erfc(sqrt(half))) if freedom % 2 else (0.0, 0.0)
    powers = (start + step for step in range(freedom // 2))
    return min(1.0, tail + exp(-half) * sum(half**power / gamma(power + 1) for power in powers))


class Finding(StrEnum):
    TOO_FEW = "Too few to tell"
    ORDINARY = "No sign of a curse"
    UNEVEN = "Uneven, within luck"
    SUSPICIOUS = "Worth watching"


class Judgement(NamedTuple):
    finding: Finding
    reason: str


@dataclass(frozen=True)
class Sample:
    die: int
    seen: Sequence[int]  # for each band

    @property
    def name(self) -> str:
        return "dF" if self.die == FATE else f"d{self.die}"

    @cached_property
    def size(self) -> int:
        return sum(self.seen)

    @cached_property
    def bands(self) -> list[range]:
        return bands_of(self.die)

    @cached_property
    def expected(self) -> list[float]:
        return [self.size * len(band) / len(faces_of(self.die)) for band in self.bands]

    @cached_property
    def size_needed(self) -> int:
        return ceil(LEAST_EXPECTED * len(faces_of(self.die)) / min(map(len, self.bands)))

    @property
    def is_testable(self) -> bool:
        return self.size >= self.size_needed

    @property
    def chance(self) -> float:
        """The chance that a fair die falls at least this unevenly."""
        statistic = sum((seen - due) ** 2 / due for seen, due in zip(self.seen, self.expected, strict=True))
        return chi_squared_tail(statistic, len(self.seen) - 1)

    def judge(self, among: int) -> Judgement:
        """`among` samples are tested together, which gives luck as many tries (Bonferroni's correction)."""
        if not self.is_testable:
            return Judgement(Finding.TOO_FEW, f"testing a {self.name} takes {self.size_needed:,} throws.")
        chance = self.chance
        if chance >= UNEVEN:
            share = min(99, round(chance * 100))
            return Judgement(Finding.ORDINARY, f"fair dice fall at least this unevenly about {share}% of the time.")
        if chance * among >= FALSE_ALARMS:
            company = f", no surprise among {among} charts" if among > 1 else ""
            return Judgement(Finding.UNEVEN, f"fair dice fall this unevenly {_rarity(chance)}{company}.")
        allowance = f", allowing for {among} charts" if among > 1 else ""
        return Judgement(Finding.SUSPICIOUS, f"luck gives a chart this uneven {_rarity(chance * among)}{allowance}.")


def _rarity(chance: float) -> str:
    """Rounds to one figure and stops at 1 in 10,000, since the test is only a rough guide beyond that."""
    if chance < 1 / 10_000:
        return "less than 1 time in 10,000"
    return f"about 1 time in {float(f'{1 / chance:.1g}'):,.0f}"
