"""Throws a game's dice and has the game judge them, for a first roll and for a roll that follows one.

Stored seeds depend on the order of the draws: pool by pool and die by die, each die finishing its explosions before
the next is drawn. A die that stands from an earlier roll draws nothing.
"""

from collections.abc import Collection, Mapping, Sequence

from rolls.core.errors import Refusal
from rolls.core.randomness import Stream
from rolls.dice.games.arguments import BadArguments
from rolls.dice.games.base import FallenDie, Game, added_text
from rolls.dice.games.pools import Pool
from rolls.dice.results import DieData, RollData, die_records, natural_roll
from rolls.dice.wording import symbols_text

_Position = tuple[bool, int]  # whether a die is the other side's in a contest, and its place among its side's dice


def play(game: Game, stream: Stream, result: RollData, standing: Mapping[_Position, DieData] | None = None) -> None:
    """Fills in `result`. `standing` holds the earlier dice that are not thrown again."""
    throw = _Throw(stream, standing or {})
    throw.add(game.pools)
    throw.add(game.further_dice(*throw.kept))
    deciding = [kept for (pool, _), kept in zip(throw.thrown, throw.kept, strict=True) if pool.decides]
    verdict = game.judge(*deciding)
    game.mark_dice(throw.dice, *deciding)
    result["rolls"] += [die for die, _, _ in throw.dice]
    result["breakdown"] = game.breakdown(throw.thrown, added_text(game.modifier))
    result["game"], result["total"], result["outcome"] = game.name, verdict.total, verdict.outcome
    if verdict.success is not None:
        result["success"] = verdict.success
    if verdict.margin is not None:
        result["margin"] = verdict.margin
    if needed := game.needed():
        result["target"] = needed
    if game.pushed:
        result["pushed"] = True
    if game.notes_naturals and (natural := throw.kept[0][0]) in (1, 20):
        result["critical"] = natural_roll(natural)
    game.add_details(result, *throw.kept)


def play_again(game: Game, first: RollData, stream: Stream, places: Collection[int] = (), bonus: int = 0) -> RollData:
    """Judges `first` again, with the dice at `places` (from 0) thrown afresh and `bonus` added to the total.

    Further dice, such as a Sanity loss, followed from the first dice, so they stand only if all of those do.
    If `first` had a bonus of its own, `bonus` must include it.
    """
    require_rerollable(game, first, places)
    if first.get("pushed"):
        game = game.as_pushed(first)
    judging = with_bonus(game, bonus)
    result = RollData(notation=game.notation(), total=0, rolls=[], breakdown="", reading=game.reading())
    play(judging, stream, result, _standing(game, first["rolls"], places))
    if "label" in first:
        result["label"] = first["label"]
    if "comment" in first:
        result["comment"] = first["comment"]
    if judging.modifier:
        result["modifier"] = judging.modifier
    return result


def push(game: Game, first: RollData, stream: Stream, bonus: int = 0) -> RollData | None:
    """The game's own push of `first`, or None if the game has none."""
    # A roll that was stored before dice said what they count as gets those words by being judged again.
    own = game.push(play_again(game, first, stream))
    return play_again(own.game, first, stream, own.places, bonus) if own else None


def require_rerollable(game: Game, first: RollData, places: Collection[int]) -> None:
    if barred := [place + 1 for place in places if first["rolls"][place].get("kind", "") == game.never_rerolled]:
        cause = f"Die {barred[0]} is a {game.never_rerolled} die, and {game.title} never rerolls those."
        raise Refusal(cause, "Choose from the other dice.")


def with_bonus(game: Game, bonus: int) -> Game:
    try:
        return game.with_bonus(bonus) if bonus else game
    except BadArguments as error:
        raise Refusal(f"{game.name}() {error}.", "Reroll some of its dice instead, or make a new roll.") from None


def _standing(game: Game, dice: Sequence[DieData], places: Collection[int]) -> dict[_Position, DieData]:
    standing: dict[_Position, DieData] = {}
    for against in (False, True):
        side = [place for place, die in enumerate(dice) if die.get("against", False) == against]
        first_dice = side[: sum(pool.amount for pool in game.pools if pool.against == against)]
        if any(place in places for place in first_dice):
            side = first_dice
        standing |= {(against, at): dice[place] for at, place in enumerate(side) if place not in places}
    return standing


class _Throw:
    """The dice of one roll as they fall. `thrown` has each pool with its text, and `kept` its values."""

    __slots__ = ("dice", "kept", "side_sizes", "standing", "stream", "thrown")

    def __init__(self, stream: Stream, standing: Mapping[_Position, DieData]) -> None:
        self.stream = stream
        self.standing = standing
        self.dice: list[FallenDie] = []
        self.thrown: list[tuple[Pool, str]] = []
        self.kept: list[list[int]] = []
        self.side_sizes = {False: 0, True: 0}  # how many dice each side has thrown, by whether it is the other side

    def add(self, pools: Sequence[Pool]) -> None:
        for pool in pools:
            start = self.side_sizes[pool.against]
            self.side_sizes[pool.against] += pool.amount
            standing = [self.standing.get((pool.against, start + at)) for at in range(pool.amount)]
            chains = [self._chain(pool, die) for die in standing]
            values = [sum(chain) for chain in chains]
            kept = pool.kept_places(values)
            marks = []
            for at, die in enumerate(die_records(pool.die, [chain[0] for chain in chains])):
                marks.append(_annotate(die, pool, chains[at], is_kept=not pool.keep or at in kept))
                if standing[at]:
                    die["stands"] = True
                self.dice.append((die, pool, values[at]))
            self.kept.append([values[at] for at in kept])
            self.thrown.append((pool, f"{pool.amount}d{pool.die.name}:[{','.join(marks)}]"))

    def _chain(self, pool: Pool, die: DieData | None) -> list[int]:
        """A die's face, followed by those that its explosions add. `die` is the earlier one, if it stands."""
        faces = pool.die.faces
        if die:
            if "modified" not in die:
                return [die["result"]]
            explosions, last = divmod(die["modified"], faces[-1])
            return [faces[-1]] * explosions + [last]
        chain = [faces[self.stream.below(len(faces))]]
        while pool.compounds and chain[-1] == faces[-1]:
            chain.append(faces[self.stream.below(len(faces))])
        return chain


def _annotate(die: DieData, pool: Pool, chain: Sequence[int], *, is_kept: bool) -> str:
    """Completes a die's record, and returns its part of the breakdown."""
    face, *extras = chain
    die["kind"], mark = pool.kind, str(face)
    if pool.against:
        die["against"] = True
    if pool.symbols:
        die["symbols"] = list(pool.symbols[face])
        mark = symbols_text(die["symbols"])
    if extras:
        die["modified"] = sum(chain)
        mark += f"({''.join(f'+{extra}' for extra in extras)})"
    if not is_kept:
        die["dropped"] = True
        mark += "d"
    return mark
