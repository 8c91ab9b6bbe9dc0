"""Reads a whole call into lines, with saved rolls written out. The grammar is in the package's docstring."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from rolls.core import budget
from rolls.core.limits import MAX_LABEL_LENGTH
from rolls.core.text import shorten
from rolls.dice import batches, mistakes
from rolls.dice.checks import Ending, against_armour, not_a_target, read_ending, settle_counts, with_advantage
from rolls.dice.compound import attack, save
from rolls.dice.compound.attack import Attack
from rolls.dice.compound.base import Compound
from rolls.dice.compound.contest import Contest
from rolls.dice.compound.save import Save
from rolls.dice.compound.symbols import Symbols
from rolls.dice.cursor import CLOSING_BRACKET, SIGN, Cursor
from rolls.dice.errors import Misread
from rolls.dice.expression import NAME, ExpressionReader, deeper
from rolls.dice.games import GAMES
from rolls.dice.games.arguments import BadArguments
from rolls.dice.games.base import Game
from rolls.dice.games.opposed import Opposed
from rolls.dice.saved import SavedRolls
from rolls.dice.tree import Bracket, Check, Dice, Group, Node, Number, Product, Sum, children, dice_in, substituted
from rolls.dice.wording import notation

SAVED_NAME = re.compile(rf"^{NAME}\Z", re.IGNORECASE | re.ASCII)

_WORK_OF_A_CHARACTER = 4

_GAME = re.compile(rf" *({'|'.join(GAMES)})(?![a-z0-9_])(?: *\(([^()]*)\))?")
_ATTACK_OR_SAVE = re.compile(r" *(attack|save) *\(")
_SAVED = re.compile(rf" *(@(?>({NAME})))")
_ENDING = re.compile(r" *(?:$|[#<>=≥≤]|vs|versus|with|adv|dis)")
_OPENING_BRACKET = re.compile(r" *\(")
_OPPOSING_GAME = re.compile(rf" *(?:vs\.?|versus) *({'|'.join(GAMES)}) *\(([^()]*)\)")
_ARITHMETIC = re.compile(r" *[-+*/]")
_ONLY_NUMBER = re.compile(r" *([-+]?)[0-9]+")


@dataclass(slots=True)
class Line:
    """One roll as it was written, which a repeat makes several times."""

    body: Node | Game | Compound
    dice: list[Dice]
    check: Check | None = None
    label: str | None = None
    comment: str | None = None
    repeat: int = 1


class Parser:
    __slots__ = ("saved",)

    def __init__(self, saved: Mapping[str, str]) -> None:
        self.saved = SavedRolls(saved)

    def read(self, text: str, depth: int = 0, *, needs_dice: bool = True) -> list[Line]:
        return self.read_from(Cursor(text), depth, needs_dice=needs_dice)

    def read_from(self, cursor: Cursor, depth: int = 0, *, needs_dice: bool = True) -> list[Line]:
        budget.current().prepare(_WORK_OF_A_CHARACTER * cursor.end)
        lines: list[Line] = []
        for span in batches.roll_spans(cursor):
            cursor.at, cursor.end = span
            if cursor.peek(batches.BARE_EXPRESSION):
                lines.append(self._expression_line(cursor, depth, needs_dice))
            else:
                lines += self._lines(cursor, depth, needs_dice)
        if not lines:
            raise Misread(0, "The notation is empty")
        return lines

    def _lines(self, cursor: Cursor, depth: int, needs_dice: bool) -> list[Line]:
        label, repeat = batches.read_label(cursor), batches.read_repeat(cursor)
        if found := cursor.peek(_SAVED):
            lines = self._lines_from_saved(cursor, found, repeat, depth, needs_dice)
        elif found := cursor.take(_ATTACK_OR_SAVE):
            lines = [self._attack_or_save(cursor, found[1], depth)]
        elif found := cursor.take(_GAME):
            lines = [_game_line(cursor, found)]
        else:
            lines = [self._expression_line(cursor, depth, needs_dice)]
        for line in lines:
            line.repeat *= repeat
            line.label = _joined_label(label, line.label) if len(lines) > 1 else label or line.label
        return lines

    def _expression_line(self, cursor: Cursor, depth: int, needs_dice: bool, first: list[Line] | None = None) -> Line:
        """`first` is given if the expression starts with a saved roll that has already been read."""
        start = cursor.at
        expand = partial(self._tree_after, first, cursor.next_place) if first else self._saved_tree
        reader = ExpressionReader(cursor, expand, depth)
        tree = reader.read()
        line = Line(tree, reader.dice)
        if reader.has_symbols:
            line = _compound_line(Symbols.of(tree, start))
        ending = _read_ending(cursor, line) if reader.counts or cursor.at < cursor.end else None
        if ending and reader.counts:
            settle_counts(cursor, tree, reader.counts, ending)
        if reader.divisors:
            reader.require_sound_divisors()
        if needs_dice and not (line.dice and line.dice[0].amount):
            _require_dice(cursor, line, start)
        if ending:
            self._end(cursor, line, ending, depth)
        return line

    def _argument(self, cursor: Cursor, depth: int, *, in_list: bool = True) -> Node:
        """An expression that is part of a compound roll."""
        start, reader = cursor.next_place, ExpressionReader(cursor, self._saved_tree, depth)
        reader.in_list = in_list
        tree, ending = reader.read(), Ending(cursor.at)
        settle_counts(cursor, tree, reader.counts, ending)
        reader.require_sound_divisors()
        if ending.check or reader.has_symbols:
            raise Misread(start, "This part of a roll gives a number, so it takes no target and no symbol dice")
        return tree

    def _attack_or_save(self, cursor: Cursor, name: str, depth: int) -> Line:
        read, advice = (Attack.read, attack.ADVICE) if name == "attack" else (Save.read, save.ADVICE)
        try:
            line = _compound_line(read(cursor, partial(self._argument, cursor, depth)))
            _close(cursor)
        except Misread as error:
            raise Misread(error.position, error.cause, *error.fixes, advice=error.advice or advice) from None
        if cursor.peek(_ARITHMETIC):
            raise Misread(cursor.next_place, f"{name}() takes all of its numbers in brackets", advice=advice)
        self._end(cursor, line, read_ending(cursor), depth)
        return line

    def _lines_from_saved(
        self, cursor: Cursor, found: re.Match[str], repeat: int, depth: int, needs_dice: bool
    ) -> list[Line]:
        name, start = found[1], found.start(1)
        is_alone = bool(_ENDING.match(cursor.plain, found.end(), cursor.end))
        lines = self._saved_lines(found[2], start, depth, needs_dice and is_alone)
        are_attacks = all(isinstance(line.body, Attack) for line in lines)
        if not (is_alone or are_attacks):
            return [self._expression_line(cursor, depth, needs_dice, lines)]
        for line in lines:
            cursor.at = found.end()  # every attack of a batch gets the same additions
            if isinstance(line.body, Attack):
                line.body = self._added_to(line.body, cursor, depth)
                self.saved.count_expansion(cursor.at - found.end())
        if cursor.peek(_ARITHMETIC):
            advice = f"Write it as in {name}+1d4 vs 15, or {name}(+0, 2d6 fire) vs 15 for more damage."
            raise Misread(cursor.next_place, f"{name} is an attack, so it takes only a bonus to hit", advice=advice)
        ending = _read_ending(cursor, lines[0])
        is_changed = ending.check or ending.advantage or ending.opponent
        if (len(lines) > 1 or lines[0].repeat > 1) and (repeat > 1 or (is_changed and not are_attacks)):
            cause = f"{name} is a batch, so it takes no repeat, target or advantage"
            raise Misread(start, cause, advice=f"Roll {name} alone.")
        if (ending.check or ending.opponent) and lines[0].check:
            raise Misread(
                ending.start, f"{name} already decides its own success", advice=f"Roll {name} with no target."
            )
        for line in lines:
            if isinstance(line.body, Game):
                _end_saved_game(line, line.body, name, ending)
            else:
                self._end(cursor, line, ending, depth)
        return lines

    def _added_to(self, saved: Attack, cursor: Cursor, depth: int) -> Attack:
        if cursor.take(_OPENING_BRACKET):
            saved = saved.read_additions(cursor, partial(self._argument, cursor, depth))
            _close(cursor)
        if cursor.peek(SIGN):
            start = cursor.next_place
            saved = saved.with_bonus(self._argument(cursor, depth, in_list=False), start)
        return saved

    def _end(self, cursor: Cursor, line: Line, ending: Ending, depth: int) -> None:
        line.comment = ending.comment or line.comment
        body = line.body
        assert not isinstance(body, Game)
        if isinstance(body, Compound):
            line.body = body.ended(ending)
            line.dice = line.body.most_dice()
            return
        if ending.advantage:
            d20, pair = with_advantage(cursor, line.dice, ending.advantage)
            line.dice[line.dice.index(d20)] = pair
            line.body = body = substituted(body, d20, pair)
        line.check = ending.check or line.check
        if line.check and line.check.is_attack:
            line.check = against_armour(body, line.check, ending.start)
        if ending.opponent:
            self._oppose(cursor, line, body, ending, depth)

    def _oppose(self, cursor: Cursor, line: Line, ours: Node, ending: Ending, depth: int) -> None:
        assert ending.opponent
        label = cursor.name(*ending.opponent.span("label")) if ending.opponent["label"] else ""
        start = cursor.at
        theirs = self._argument(cursor, depth, in_list=False)
        end, last = cursor.at, read_ending(cursor)
        if line.check or last.check or not dice_in(theirs):
            raise Misread(ending.start, "A contest has dice on each side, and no other target")
        if not _starts_with_dice(theirs):
            if "@" not in cursor.plain[start:end]:
                raise not_a_target(start)
            theirs = Bracket("", theirs)  # written out, "vs @dex+1d6" would start like a plain target
        if last.advantage:
            theirs = substituted(theirs, *with_advantage(cursor, dice_in(theirs), last.advantage))
        if last.advantage and not ending.advantage:
            word, contest = last.advantage[2], cursor.text[ending.start : end]
            raise Misread(
                last.advantage.start(1),
                f"{word} could belong to either side",
                cursor.fix(ending.start, last.advantage.end(), f" {word}{contest}", "for the first"),
                cursor.fix(start, last.advantage.end(), f" {notation(theirs)}", "for the second"),
            )
        line.body = contest_body = Contest(ours, theirs, label)
        line.dice, line.comment = contest_body.most_dice(), last.comment or line.comment

    def _saved_lines(self, name: str, position: int, depth: int, needs_dice: bool) -> list[Line]:
        with self.saved.opened(name, position) as text:
            return self.read(text, deeper(depth), needs_dice=needs_dice)

    def _tree_after(self, first: list[Line], start: int, name: str, position: int, depth: int) -> Node:
        return _as_tree(first, name, position) if position == start else self._saved_tree(name, position, depth)

    def _saved_tree(self, name: str, position: int, depth: int) -> Node:
        return _as_tree(self._saved_lines(name, position, depth, needs_dice=False), name, position)


def _as_tree(lines: list[Line], name: str, position: int) -> Node:
    first, *others = lines
    body = first.body.tree if isinstance(first.body, Symbols) and not first.body.check else first.body
    if others or first.repeat > 1 or first.check or isinstance(body, Game | Compound):
        cause = f"@{name} is a batch, a check or a game's roll, so it cannot be part of an expression"
        raise Misread(position, cause, advice=f"Roll @{name} alone.")
    return body if isinstance(body, Number | Bracket | Group) else Bracket("", body)


def _starts_with_dice(tree: Node) -> bool:
    return _starts_with_dice(children(tree)[0]) if isinstance(tree, Sum | Product) else bool(dice_in(tree))


def _compound_line(body: Compound) -> Line:
    return Line(body, body.most_dice())


def _read_ending(cursor: Cursor, line: Line) -> Ending:
    is_expression = not isinstance(line.body, (Game, Compound))
    return read_ending(cursor, may_oppose=is_expression, has_symbols=isinstance(line.body, Symbols))


def _close(cursor: Cursor) -> None:
    if not cursor.take(CLOSING_BRACKET):
        raise mistakes.leftover(cursor) if cursor.rest else Misread(cursor.at, "A bracket is never closed")


def _joined_label(outer: str | None, inner: str | None) -> str | None:
    return shorten(f"{outer} – {inner}", MAX_LABEL_LENGTH) if outer and inner else outer or inner


def _require_dice(cursor: Cursor, line: Line, start: int) -> None:
    if any(dice.amount for dice in line.dice):
        return
    if line.dice:
        raise Misread(start, "A roll needs at least one die", advice="Zero dice can only be added to others.")
    cursor.at = start
    at, fixes = cursor.next_place, []
    if number := cursor.peek(_ONLY_NUMBER):
        fixes.append(cursor.fix(at, at, "1d20" if number[1] else "1d20+", "to add it to a d20"))
        if number.end() == cursor.end and not number[1]:
            fixes.append(cursor.fix(at, at, "1d", "for a die of that size"))
    raise Misread(at, "There are no dice to roll", *fixes)


def _game_line(cursor: Cursor, found: re.Match[str]) -> Line:
    rules = GAMES[found[1]]
    advice = f"Write it as in {rules.example}."
    if found[2] is None or cursor.peek(_ARITHMETIC):
        raise Misread(cursor.next_place, f"{found[1]} takes all of its numbers in brackets", advice=advice)
    other = cursor.take(_OPPOSING_GAME)
    ending = read_ending(cursor)
    try:
        if other:
            opposed = Opposed(rules.from_text(found[2]), GAMES[other[1]].from_text(other[2]))
            game: Game = opposed.ended(ending.check, ending.direction)
        else:
            game = rules.from_text(found[2], ending.check, ending.direction)
    except BadArguments as error:
        raise Misread(found.start(1), f"{found[1]}() {error}", advice=advice) from None
    return Line(game, [*game.pools], comment=ending.comment)


def _end_saved_game(line: Line, game: Game, name: str, ending: Ending) -> None:
    try:
        line.body = game = game.ended(ending.check, ending.direction)
    except BadArguments as error:
        raise Misread(ending.start, f"{name} {error}", advice=f"Roll {name} alone.") from None
    line.dice, line.comment = [*game.pools], ending.comment or line.comment
