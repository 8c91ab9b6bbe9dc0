"""Rolling dice, and reading notation without rolling it."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from pydantic import Field, SkipValidation

from rolls import database, dice
from rolls.campaigns.access import Caller, Power
from rolls.core.errors import Refusal
from rolls.core.limits import MAX_LABEL_LENGTH, MAX_TOTAL
from rolls.core.text import shorten
from rolls.log.entries import present
from rolls.log.ledger import Ledger
from rolls.models import Roll
from rolls.operations.arguments import Arguments, ShortText, Text, Whole, whole
from rolls.operations.operation import Answer, Effect, operation
from rolls.operations.receipts import LoggedArguments, RollingArguments, Throw, receipt
from rolls.operations.stages import Commit, slow_calls
from rolls.services import saved
from rolls.services.wording import DiceReceipt, describe

Data = SkipValidation[dict[str, Any]]


def prepare_roll(caller: Caller, args: RollingArguments, notation: str, **marks: str) -> Callable[[Ledger], Roll]:
    """Parses and rolls, and returns what is left for the writer to do. `marks` go into the snapshot."""
    formula, names = saved.parse_for_the_log(caller, notation)
    asked = {"notation": formula.notation, "results": [], **names}
    throw = Throw(args.stream(), partial(dice.roll_formula, formula))
    if isinstance(throw.outcome, Refusal):
        return lambda ledger: args.refuse(throw, ledger, caller, Roll.Kind.DICE, asked)
    results = throw.outcome.results
    roll = _labelled(args, results).draft(caller, Roll.Kind.DICE, {**asked, "results": results, **marks}, throw.stream)
    return lambda ledger: ledger.add(roll)


def _labelled(args: LoggedArguments, results: list[dice.RollData]) -> LoggedArguments:
    """A call with no label takes that of its one roll, as in "Attack: 1d20"."""
    if len(results) == 1 and not args.label and "label" in results[0]:
        return args.model_copy(update={"label": shorten(results[0]["label"], MAX_LABEL_LENGTH)})
    return args


class DiceRollArguments(RollingArguments):
    notation: Text = Field(
        description="E.g. '2d6+3', '1d20+5 vs 15 adv', '4d6kh3', '3d6!', '5d10>=7', 'attack(+7, 1d8+4) vs 15', "
        "'save(8d6, Orc: 6#+2, Imp: -1) vs 15', 'pbta(+2)', 'oracle(likely)' for yes or no, '@saved'. "
        "Batch with ';' and 'N#': 'Mira: d20+3; Goblin: 6#d20+2'"
    )
    label: ShortText = Field("", description="What it is for")
    secret: bool = Field(False, description="Hide it from players")
    verbose: bool = False

    @property
    def needs_a_query(self) -> bool:
        return saved.uses_names(self.notation)


class DiceRolled(DiceReceipt, extra="allow"):
    """One roll's fields, or `results` with those fields for each of several."""

    timestamp: datetime
    notation: str | None = None
    total: int | None = None
    rolls: SkipValidation[list[dict[str, Any]] | None] = None
    breakdown: str | None = None
    reading: str | None = None
    success: bool | None = None
    outcome: str | None = None
    results: SkipValidation[list[dict[str, Any]] | None] = None


@operation(Power.ROLL, Effect.LOGS)
def dice_roll(caller: Caller, args: DiceRollArguments) -> Commit[DiceRolled]:
    """Roll real dice and log them. Use it for every roll. Put the target in the notation to get the verdict."""
    log = prepare_roll(caller, args, args.notation)
    return Commit(log, lambda roll: DiceRolled(**rolled_fields(roll, verbose=args.verbose)))


def rolled_fields(roll: Roll, *, verbose: bool = False) -> dict[str, Any]:
    results = roll.data["results"]
    if len(results) == 1:
        fields = results[0]
    else:
        timestamp = roll.created_at.isoformat().replace("+00:00", "Z")
        fields = {"results": [result | {"timestamp": timestamp} for result in results]}
    is_plain_check = not verbose and "success" in fields and "game" not in fields and "damage" not in fields
    told = {"described": describe(roll, verbose=verbose), "is_plain_check": is_plain_check}
    return {**fields, **receipt(roll), "timestamp": roll.created_at, **told}


class RollDiceArguments(RollingArguments):
    sides: Annotated[int, *whole(1, MAX_TOTAL)]
    amount: Annotated[int, *whole(1, MAX_TOTAL)]
    modifier: Whole = 0
    exploding: bool = False

    @property
    def needs_a_query(self) -> bool:
        return False


class PlainDiceRolled(DiceReceipt):
    rolls: list[str]
    sum: int
    modifier: int
    total: int
    reading: str


@operation(Power.ROLL, Effect.LOGS)
def roll_dice(caller: Caller, args: RollDiceArguments) -> Commit[PlainDiceRolled]:
    """Roll plain dice. dice_roll does more."""
    faces = f"{{1..{args.sides}}}" if args.sides in (66, 666) else args.sides  # in notation, d66 is tens and units
    explodes = "!" if args.exploding else ""
    modifier = f"{args.modifier:+}" if args.modifier else ""
    notation = f"{args.amount}d{faces}{explodes}{modifier}"
    return Commit(prepare_roll(caller, args, notation), partial(_plain_answer, args))


def _plain_answer(args: RollDiceArguments, roll: Roll) -> PlainDiceRolled:
    [result] = roll.data["results"]
    fallen = [die["result"] for die in result["rolls"]]
    return PlainDiceRolled(
        rolls=[f"{face}*" if args.exploding and face == args.sides else str(face) for face in fallen],
        sum=sum(fallen),
        modifier=args.modifier,
        total=result["total"],
        reading=result["reading"],
        described=describe(roll),
        **receipt(roll),
    )


class EnterRollArguments(LoggedArguments):
    total: Whole
    notation: Text = Field("", description="What was thrown, with any target")


class Entered(Answer, extra="allow"):
    number: int
    who: str | None = None
    label: str | None = None
    secret: bool = False
    total: int
    success: bool | None = None
    summary: str = Field(exclude=True)

    def as_text(self) -> str:
        who = f" {self.who}:" if self.who else ""
        secret = " · secret: do not tell the players" if self.secret else ""
        return f"#{self.number}{who} {self.summary}, entered by hand{secret}"


@operation(Power.ROLL, Effect.LOGS)
def enter_roll(caller: Caller, args: EnterRollArguments) -> Commit[Entered]:
    """Log the total of physical dice that a person threw."""
    names: dict[str, object] = {}
    if args.notation:
        formula, names = saved.parse_for_the_log(caller, args.notation)
        result = dice.entered(formula.only_roll(), args.total)
    else:
        reading = "Entered by hand."
        result = dice.RollData(notation=dice.PHYSICAL_DICE, total=args.total, rolls=[], breakdown="", reading=reading)
    roll = _labelled(args, [result]).draft(caller, Roll.Kind.MANUAL, {"results": [result], **names}, None)
    return Commit(lambda ledger: ledger.add(roll), partial(_entered, caller))


def _entered(caller: Caller, roll: Roll) -> Entered:
    [result] = roll.data["results"]
    fields = {**result, "number": roll.number, "who": roll.who or None, "label": roll.label or None}
    return Entered.model_validate({**fields, "secret": roll.secret, "summary": present(roll, caller).summary})


class NotationArguments(Arguments):
    notation: Text


class Validation(Answer, extra="allow"):
    notation: str
    valid: bool
    error: str | None = None
    expression: Data | None = None
    breakdown: Data | None = None
    reading: str | None = None
    min: int | None = None
    max: int | None = None

    def as_text(self) -> str:
        if not self.valid:
            return f"❌ Invalid dice notation: {self.error}"
        low, high = ("no limit" if bound is None else bound for bound in (self.min, self.max))
        return f"✅ Valid dice notation: {self.notation}\n{self.reading}\nLowest: {low}. Highest: {high}."


@operation(Power.LOOK_UP)
def dice_validate(caller: Caller, args: NotationArguments) -> Validation:
    """Say how notation would be read, without rolling."""
    try:
        formula = saved.parse(caller, args.notation)
    except Refusal as refusal:
        return Validation(notation=shorten(args.notation, 2_000), valid=False, error=str(refusal))
    return Validation.model_validate({**dice.explain(formula), "notation": args.notation, "valid": True})


class Odds(Answer, extra="allow"):
    notation: str
    reading: str
    min: int | None = None
    max: int | None = None
    mean: float
    standardDeviation: float
    median: int
    mode: list[int]
    percentiles: dict[str, int]
    probabilities: dict[str, float]
    success: float | None = None
    outcomes: dict[str, float] | None = None
    gm_only: bool | None = None  # it uses a saved roll that players may not see
    described: str = Field(exclude=True)

    def as_text(self) -> str:
        return self.described


# One at a time, so that heavy odds leave the processor and the other threads to rolls.
ODDS_QUEUE = database.WorkQueue("odds", threads=1, capacity=12)


@operation(Power.LOOK_UP, queue=ODDS_QUEUE)
def dice_odds(caller: Caller, args: NotationArguments) -> Odds:
    """Exact odds of a roll: its mean, and the chance of each total or outcome."""
    from rolls.dice import odds  # NumPy is loaded only when it is needed

    formula, used = saved.parse_for_the_log(caller, args.notation)
    data = odds.odds(formula.only_roll())
    return Odds.model_validate({**data, "described": odds.summary(data), "gm_only": "private_saved" in used or None})


class SaveRollArguments(Arguments):
    name: ShortText
    notation: Text
    players_may_use: bool | None = None


class RollSaved(Answer):
    name: str
    notation: str
    reading: str
    players_may_use: bool

    def as_text(self) -> str:
        for_whom = "players may use it" if self.players_may_use else "for the GM only"
        return f"Saved @{self.name} = {self.notation} ({for_whom})\n{self.reading}"


# One caller's saves run in turn, so that they never overtake one another.
@operation(Power.RUN_GAME, Effect.SETS, queue=slow_calls)
def save_roll(caller: Caller, args: SaveRollArguments) -> RollSaved:
    """Name a roll or a batch, to use as @name in notation."""
    roll, formula = saved.save_as(caller, args.name, args.notation, args.players_may_use)
    return RollSaved(
        name=roll.name, notation=roll.notation, reading=formula.reading, players_may_use=roll.players_may_use
    )
