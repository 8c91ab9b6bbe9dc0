"""Following a logged roll: throwing some of its dice again, pushing it, or adding to it."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from pydantic import Field

from rolls import dice
from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Conflict, NotFound, OverLimit, Refusal
from rolls.dice.following import additions
from rolls.dice.following.chain import Chain, Step, awaits_damage, replayed
from rolls.log import following, proof, queries
from rolls.log.entries import why_not_followed
from rolls.log.following import Current, Followed, NewFollowers
from rolls.log.ledger import Ledger
from rolls.log.snapshots import Factor
from rolls.models import Roll
from rolls.operations.arguments import Position, ShortText
from rolls.operations.lookups import LockedLookup, Lookup
from rolls.operations.operation import Effect, operation
from rolls.operations.receipts import RollingArguments, Throw
from rolls.operations.stages import Commit, Prepare, Stage
from rolls.operations.steps import StepArguments
from rolls.services import saved
from rolls.services.dice import DiceRolled, rolled_fields

MAX_STEPS = 10  # each is made again from its seed whenever another follows
_FACES_LISTED = 8


class RerollArguments(StepArguments, RollingArguments):
    number: Position
    add: ShortText = ""

    @property
    def needs_a_query(self) -> bool:
        return saved.uses_names(self.add)


class Rerolled(DiceRolled):
    follows: int
    already_followed_by: int | None = None
    step: str = Field(exclude=True)

    def as_text(self) -> str:
        again = f", as #{self.already_followed_by} already did" if self.already_followed_by else ""
        return f"{super().as_text()} · follows #{self.follows}{again}: {self.step}"


@operation(Power.FOLLOW, Effect.LOGS)
def reroll(caller: Caller, args: RerollArguments) -> Stage[Rerolled]:
    """Follow a logged roll: reroll `dice` (positions, from 1), `add` to it ('1d6', 'Mira: 1d6'), or push it."""
    followed = Followed(caller.campaign_id, args.number, caller.may(Power.SEE_SECRETS))
    add, names = _spelt_out(caller, args.add)
    follow = partial(_follow, caller, args, followed, add, names)

    def once_found(stored: following.Stored | None) -> Stage[Rerolled]:
        if stored is None:
            raise _missing(args.number)
        if stored.snapshot is None:
            return Prepare(lambda: follow(queries.get(caller, args.number)))
        return follow(stored.as_roll())

    return Lookup(following.find_stored, followed, once_found)


def _follow(
    caller: Caller, args: RerollArguments, followed: Followed, add: str, names: dict[str, Any], first: Roll
) -> Commit[Rerolled]:
    if refusal := why_not_followed(first, caller):
        raise refusal
    start, steps = proof.history(first)
    if len(steps) >= MAX_STEPS:
        raise OverLimit(f"One roll can be followed {MAX_STEPS} times in a row.", "Make a new roll.")
    chain = replayed(start, steps)
    if first.kind == Roll.Kind.DICE and not proof.same_dice(chain.results, first.data["results"]):
        raise Conflict(f"The dice of #{first.number} do not match its seed.", "Make a new roll.")
    step = chain.step(args.dice, add)
    asked = {"dice": sorted(set(args.dice)), "add": add}
    history = {"start": start, "steps": [*steps, {key: value for key, value in asked.items() if value}]}
    throw = Throw(args.stream(), partial(chain.after, step))
    follower = _Follower(caller, args, followed, first, chain, step, throw, history, names)
    if isinstance(throw.outcome, Refusal):
        return Commit(LockedLookup(following.find_current, followed, follower.refuse))
    factors = follower.factors(throw.outcome)
    roll = follower.draft(throw.outcome, factors)
    work = LockedLookup(following.find_current, followed, partial(follower.commit, roll))
    return Commit(work, partial(follower.answer, roll, factors))


def _missing(number: int) -> NotFound:
    return NotFound(f"The log has no roll #{number}.", "Give the number that the roll's answer gave.")


def _spelt_out(caller: Caller, add: str) -> tuple[str, dict[str, Any]]:
    """An addition as it is stored, with no saved names in it, and what the snapshot keeps of those names."""
    if not add:
        return "", {}
    name, notation = additions.split(add)
    formula, names = saved.parse_for_the_log(caller, notation, needs_dice=False)
    notation = formula.only_roll().notation
    return f"{name}: {notation}" if name else notation, names


@dataclass(frozen=True)
class _Follower:
    caller: Caller
    args: RerollArguments
    followed: Followed
    first: Roll
    chain: Chain
    step: Step
    throw: Throw[Chain]
    history: dict[str, Any]
    names: dict[str, Any]

    def draft(self, chain: Chain, factors: list[Factor]) -> Roll:
        roll = self._logged().draft(self.caller, Roll.Kind.DICE, self._snapshot(chain, factors), self.throw.stream)
        # Whoever chose the earlier seed chose the dice that stand.
        roll.seed_chosen |= self.first.seed_chosen and any("stands" in die for die in chain.dice)
        return roll

    def commit(self, roll: Roll, current: Current | None, ledger: Ledger) -> int | None:
        """Returns the first roll that already follows the same one."""
        current = self._check_again(current)
        roll.secret = self._is_secret
        earlier = self._count_as_following(current, ledger)
        ledger.add(roll)
        return earlier

    def refuse(self, current: Current | None, ledger: Ledger) -> NoReturn:
        current = self._check_again(current)
        if self.throw.stream.is_used:  # the try is logged, and counts as a reroll
            self._count_as_following(current, ledger)
        self._logged().refuse(self.throw, ledger, self.caller, Roll.Kind.DICE, self._snapshot(None, []))

    def _count_as_following(self, current: Current, ledger: Ledger) -> int | None:
        ledger.count_as_amended(current.pk, openly=not self._is_secret)  # its card names its followers
        in_this_commit = ledger.companion(NewFollowers).add(self.followed, in_secret=self._is_secret)
        return current.first_follower or in_this_commit

    @property
    def _is_secret(self) -> bool:
        return bool(self.args.secret or self.first.secret)

    def _logged(self) -> RerollArguments:
        first, args = self.first, self.args
        carried = {"label": args.label or first.label, "who": args.who or first.who}
        return args.model_copy(update=carried | {"secret": self._is_secret})

    def answer(self, roll: Roll, factors: list[Factor], earlier: int | None) -> Rerolled:
        step = "; ".join(f"{factor['name']} {factor['value']}" for factor in factors)
        return Rerolled(**rolled_fields(roll), follows=self.first.number, already_followed_by=earlier, step=step)

    def _check_again(self, current: Current | None) -> Current:
        """The roll was read before the campaign was locked, and may have been hidden, voided or deleted since."""
        if current is None:
            raise _missing(self.first.number)
        self.first.secret, self.first.void_reason = current.secret, current.void_reason
        if refusal := why_not_followed(self.first, self.caller):
            raise refusal
        return current

    def _snapshot(self, chain: Chain | None, factors: list[Factor]) -> dict[str, Any]:
        """With no `chain`, it is that of a try that has no results."""
        earlier, start = self.first.data, self.history["start"]
        shaped_by = list(earlier.get("shaped_by", ()))
        if self.first.kind == Roll.Kind.MANUAL:
            shaped_by.append({"name": "entered by hand", "value": f"as {start['total']}"})
        shaped_by += factors
        results = chain.results if chain else []
        kept = {
            "saved": {**earlier.get("saved", {}), **self.names.get("saved", {})},
            "private_saved": sorted({*earlier.get("private_saved", ()), *self.names.get("private_saved", ())}),
            "shaped_by": shaped_by,
        }
        data = {"follows": self.first.number, "history": self.history, "notation": start["notation"]}
        data |= {"results": results, **{key: value for key, value in kept.items() if value}}
        if "for_players" in earlier:
            data["for_players"] = self._for_players(chain or self.chain, results, factors)
        return data

    def _for_players(self, chain: Chain, results: list[dice.RollData], factors: list[Factor]) -> dict[str, Any]:
        """A hidden target stays hidden. What was rerolled or added to could tell the verdict, so that is left out."""
        earlier = self.first.data
        seen = earlier["for_players"].get("shaped_by", earlier.get("shaped_by", ()))
        shown = dice.without_targets(chain.rolls, results, with_labels="private_saved" not in earlier)
        return shown | {"shaped_by": [*seen, *({"name": it["name"], "value": "by the GM"} for it in factors)]}

    def factors(self, chain: Chain) -> list[Factor]:
        """What this step did, in the words of the card."""
        *earlier, last = self.history["steps"]
        is_thrown = "seed" in self.history["start"]  # otherwise a step with no arguments only rolled the damage
        was_rerolled = any("dice" in step or ("add" not in step and is_thrown) for step in earlier)
        again = " again" if was_rerolled else ""
        before = self.chain.results
        was = f"from a total of {before[0]['total']}" if len(before) == 1 else f"as {len(before)} rolls"
        factors: list[Factor] = []
        if self.step.is_whole and awaits_damage(before):
            factors.append({"name": "rolled", "value": "the damage"})
        elif self.step.is_whole and any(result.get("pushed") for result in chain.results):
            factors.append({"name": f"pushed{again}", "value": was})
        elif self.step.is_whole:
            factors.append({"name": f"rerolled{again}", "value": f"in full, {was}"})
        elif "dice" in last:
            factors.append({"name": f"rerolled{again}", "value": _picked_up(self.chain.dice, last["dice"])})
        if self.step.addition:
            factors.append({"name": "added", "value": self.step.addition.words})
        return factors


def _picked_up(fallen: list[dice.DieData], positions: list[int]) -> str:
    if len(positions) > _FACES_LISTED:
        return f"{len(positions)} dice"
    faces = ", ".join(dice.face_of(fallen[position - 1]) for position in positions)
    return f"die {positions[0]} (was {faces})" if len(positions) == 1 else f"{len(positions)} dice (were {faces})"
