import re
from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import MAX_POOL, Arguments, BadArguments
from rolls.dice.games.base import CountingGame, Push, Verdict, blank_places, listed, some, successes
from rolls.dice.games.blanks import Blank, one_of
from rolls.dice.games.pools import D6, Pool, not_empty
from rolls.dice.results import RollData
from rolls.dice.tree import numbered_die

_ARTIFACT = re.compile(r"(?:artifact )?1?d(8|10|12)")
_ARTIFACT_FACES = {face: "success" if face < 8 else successes(face // 2 - 2) for face in range(6, 13)}
_WORTH = {"success": 1, "2 successes": 2, "3 successes": 3, "4 successes": 4, "cancels": -1}
_WITH_BANES = {1: "bane", 6: "success"}


def against_needed(total: int, target: int | None, *remarks: str | None) -> Verdict:
    """One success is enough, unless a target asks for more."""
    margin = total - (target or 1)
    outcome = successes(total) if margin >= 0 else listed("failure", successes(total) if total else None)
    return Verdict(total, listed(outcome, *remarks), margin >= 0, margin)


class YearZero(CountingGame):
    """A roll with the Year Zero Engine's dice pools, as in Mutant: Year Zero and Forbidden Lands."""

    name = "yze"
    title = "Year Zero Engine"
    example = "yze(3, 2, 1): base, skill and gear dice"
    blanks = (
        Blank("Base dice", "3"),
        Blank("Skill dice", "0"),
        Blank("Gear dice", "0"),
        one_of("Artifact die", "d8", "d10", "d12"),
    )
    other_names = "yz|myz|fbl|year[ _]?zero(?:[ _]?engine)?|mutant(?:[ _]?year[ _]?zero)?|forbidden[ _]?lands"
    habits: ClassVar = {
        r"([0-9]+)d6 *\[?base\]?[ ,+]*([0-9]+)d6 *\[?skill\]?[ ,+]*([0-9]+)d6 *\[?gear\]?": r"yze(\1, \2, \3)",
    }
    contest_measure = "the side with more successes"
    enough = (None, 0, 0)  # banes count only after a push, and odds are for the first roll

    def __init__(self, given: Arguments) -> None:
        base = given.number("base dice", 0, MAX_POOL, "base|attribute")
        skill = given.number("skill dice", -MAX_POOL, MAX_POOL, "skill", default=0)
        gear = given.number("gear dice", 0, MAX_POOL, "gear", default=0)
        artifacts = [int(found[1]) for found in given.take_all(_ARTIFACT)]
        self.target = given.target("the successes needed", 1, MAX_POOL)
        self.arguments = listed(base, skill, gear, *(f"d{size}" for size in artifacts))
        self.pools = not_empty(
            Pool(base, D6, kind="base", counts_as=_WITH_BANES),
            Pool(max(skill, 0), D6, kind="skill", counts_as={6: "success"}),
            Pool(max(-skill, 0), D6, kind="negative", counts_as={6: "cancels"}),
            Pool(gear, D6, kind="gear", counts_as=_WITH_BANES),
            *(Pool(1, numbered_die(size), kind="artifact", counts_as=_ARTIFACT_FACES) for size in artifacts),
        )
        if not self.pools:
            raise BadArguments("needs at least one die")

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        word = pool.counts_as.get(face, "")
        return _WORTH.get(word, 0), word == "bane" and pool.kind == "base", word == "bane" and pool.kind == "gear"

    def decide(self, *counts: int) -> Verdict:
        net, base_banes, gear_banes = counts
        if not self.pushed:
            return against_needed(max(net, 0), self.target)
        banes = [some(count, f"{kind} bane") for kind, count in (("base", base_banes), ("gear", gear_banes)) if count]
        return against_needed(max(net, 0), self.target, f"pushed, with {' and '.join(banes) or 'no banes'}")

    def add_details(self, result: RollData, *pools: Sequence[int]) -> None:
        if self.pushed:
            result["symbols"] = {"success": result["total"], "bane": sum(self.counts(*pools)[1:])}

    def rule(self) -> str:
        dice = ", ".join(f"{pool.amount}d{pool.die.size} {pool.kind}" for pool in self.pools)
        kinds = {pool.kind for pool in self.pools}
        scoring = listed(
            "each 6 is a success",
            "but cancels one on a negative die" if "negative" in kinds else None,
            "and an artifact die gives 2 from 8, 3 from 10 and 4 on 12" if "artifact" in kinds else None,
            f"with {self.target} needed" if self.target else None,
        )
        return f"{dice}; {scoring}; 1s on base and gear dice are banes, which count only after a push"

    def bounds(self) -> tuple[float, float]:
        return 0, sum(pool.amount * max(self.worth(pool, pool.die.size)[0], 0) for pool in self.pools)

    def push(self, first: RollData) -> Push:
        return Push(self.as_pushed(first), blank_places(first["rolls"]))

    def may_push(self, first: RollData) -> bool:
        return not first.get("pushed") and bool(blank_places(first["rolls"]))
