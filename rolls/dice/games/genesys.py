import re
from collections.abc import Sequence
from typing import ClassVar

from rolls.dice.games.arguments import Arguments, BadArguments
from rolls.dice.games.base import CountingGame, Verdict, some
from rolls.dice.games.blanks import Blank
from rolls.dice.games.pools import Pool
from rolls.dice.results import RollData
from rolls.dice.tree import numbered_die

_S, _A, _F, _T = "success", "advantage", "failure", "threat"
_LIGHT, _DARK = "light", "dark"
# Stored seeds depend on the order of these dice, and of the faces of each.
_FACES: dict[str, list[list[str]]] = {
    "ability": [[], [_S], [_S], [_S, _S], [_A], [_A], [_S, _A], [_A, _A]],
    "proficiency": [[], [_S], [_S], *[[_S, _S]] * 2, [_A], *[[_S, _A]] * 3, *[[_A, _A]] * 2, ["triumph"]],
    "boost": [[], [], [_S], [_S, _A], [_A, _A], [_A]],
    "difficulty": [[], [_F], [_F, _F], [_T], [_T], [_T], [_T, _T], [_F, _T]],
    "challenge": [[], [_F], [_F], *[[_F, _F]] * 2, [_T], [_T], *[[_F, _T]] * 2, *[[_T, _T]] * 2, ["despair"]],
    "setback": [[], [], [_F], [_F], [_T], [_T]],
    "force": [*[[_DARK]] * 6, [_DARK, _DARK], [_LIGHT], [_LIGHT], *[[_LIGHT, _LIGHT]] * 3],
}
_COLOURS = dict(zip(_FACES, ("green", "yellow", "blue", "purple", "red", "black", "white"), strict=True))
_MOST_OF_A_KIND = 30
_NUMBER_FIRST, _WORD_FIRST = re.compile(r"[0-9]+ ?[a-z]+"), re.compile(r"[a-z]+ ?[0-9]+")
_LETTERS = re.compile(r"(?:[0-9]* ?[abcdfgkprswy][ +]?)+[0-9]*")


class Genesys(CountingGame):
    """A check with the narrative dice of Genesys and Star Wars. Its total is the successes less the failures.

    Force dice decide nothing beside other dice. When they are rolled alone, the total is the light side points.
    """

    name = "genesys"
    title = "Genesys"
    example = "genesys(ability 2, proficiency 1, difficulty 2); the other dice are boost, setback, challenge and force"
    blanks = tuple(Blank(kind.capitalize(), "2" if kind == "ability" else "", f"{kind} {{}}") for kind in _FACES)
    other_names = "star[ _]?wars(?:[ _]?ffg)?|sw(?:rpg|ffg)|ffg|eote|genesis|narrative(?:[ _]?dice)?"
    habits: ClassVar = {r"((?:[0-9]+ *(?:ability|proficiency|green|yellow)\b)[0-9a-z ,]*)": r"genesys(\1)"}

    def __init__(self, given: Arguments) -> None:
        given.unread = [part for argument in given.unread for part in _taken_apart(argument)]
        amounts = {kind: given.times(kind, f"{kind}|{_COLOURS[kind]}", _MOST_OF_A_KIND) for kind in _FACES}
        added = {word: given.times(word, word, _MOST_OF_A_KIND) for word in (_S, _A, _F, _T)}
        if any(len(argument) < 20 and _LETTERS.fullmatch(argument) for argument in given.unread):
            raise BadArguments("takes the dice by name, as tools disagree on the letters: p is proficiency or purple")
        self.pools = [_pool(kind, amount) for kind, amount in amounts.items() if amount]
        if not self.pools:
            raise BadArguments("takes each kind of die by name, with how many")
        self.added = _worth([word for word, amount in added.items() for _ in range(amount)])
        self.arguments = ", ".join(f"{name} {amount}" for name, amount in (amounts | added).items() if amount)
        self.is_force_only = self.arguments == f"force {amounts['force']}"
        self.enough = (0, 0, 0, 0, None, None) if self.is_force_only else (None, abs(self.added[1]) + 1, 1, 1, 0, 0)

    def worth(self, pool: Pool, face: int) -> Sequence[int]:
        return _WORTHS[pool.kind][face - 1]

    def decide(self, *counts: int) -> Verdict:
        net, advantage, triumphs, despairs, light, dark = counts
        if self.is_force_only:
            return Verdict(light, f"{light} light side, {dark} dark side")
        net, advantage = net + self.added[0], advantage + self.added[1]
        sides = ["advantage"] if advantage > 0 else ["threat"] if advantage < 0 else []
        sides += [word for word, count in (("Triumph", triumphs), ("Despair", despairs)) if count]
        outcome = "success" if net > 0 else "failure"
        return Verdict(net, f"{outcome} with {' and '.join(sides)}" if sides else outcome, net > 0, net - 1)

    def add_details(self, result: RollData, *pools: Sequence[int]) -> None:
        net, advantage, *others = map(sum, zip(self.counts(*pools), self.added, strict=True))
        left = {_S: net, _F: -net, _A: advantage, _T: -advantage}
        left.update(zip(("triumph", "despair", _LIGHT, _DARK), others, strict=True))
        result["symbols"] = {symbol: count for symbol, count in left.items() if count > 0}

    def rule(self) -> str:
        if self.is_force_only:
            return f"{some(self.pools[0].amount, 'Force die', 'Force dice')}; the total is the light side points"
        cancelling = "failures cancel successes and threats cancel advantages, and one success left is enough"
        return f"{self.arguments}; {cancelling}; Triumph is also a success and Despair a failure, and both stay"

    def bounds(self) -> tuple[float, float]:
        least = most = self.added[0]
        for pool in self.pools:
            totals = [worth[4 if self.is_force_only else 0] for worth in _WORTHS[pool.kind]]
            least, most = least + pool.amount * min(totals), most + pool.amount * max(totals)
        return least, most


def _pool(kind: str, amount: int) -> Pool:
    return Pool(amount, numbered_die(len(_FACES[kind])), kind=kind, symbols=dict(enumerate(_FACES[kind], 1)))


def _worth(symbols: list[str]) -> tuple[int, ...]:
    """Net successes, net advantages, Triumphs, Despairs, and light and dark side points."""
    count = symbols.count
    net = count(_S) + count("triumph") - count(_F) - count("despair")
    return net, count(_A) - count(_T), count("triumph"), count("despair"), count(_LIGHT), count(_DARK)


def _taken_apart(argument: str) -> list[str]:
    """Dice that have no commas between them, as in "2 green 1 yellow"."""
    for pattern in (_NUMBER_FIRST, _WORD_FIRST):
        if argument and not pattern.sub("", argument).strip(" +"):
            return pattern.findall(argument)
    return [argument]


_WORTHS = {kind: [_worth(face) for face in faces] for kind, faces in _FACES.items()}
