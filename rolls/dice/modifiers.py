"""Reads the modifiers of a dice term."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rolls.dice.bounds import landmarks
from rolls.dice.cursor import COMPARISON, NUMBER, SIGN, Cursor, comparison, whole
from rolls.dice.errors import Fix, Misread
from rolls.dice.keeps import KEEPS, read_keep, strict_comparison
from rolls.dice.terms import DICE
from rolls.dice.tree import Check, Dice, Keep, Match
from rolls.dice.wording import check_notation

_NAMES = "(?:k[hl]?|d[hl]?|p[hl]|r[ro]?|min?|max?|cs|[xef])"
_SORT = "(?<! )s[ad]?(?![a-jl-z0-9])"
# Letters are modifiers only if their whole run is, so that "fire" and "dis" stay words.
_MODIFIER = re.compile(rf" *((?:!p|{_NAMES})(?={_NAMES}{{0,4}}(?:s[ad]?)?(?![a-z]))|!!?|{_SORT}|(?={COMPARISON}))")
_CONDITION = re.compile(rf" *(?:(?P<sign>{COMPARISON}) *(?P<signed>-?[0-9]+)|(?P<bare>[0-9]+))")
_ANOTHER_FACE = re.compile(r" *,( *)([0-9]++)(?! *[dw] *(?:[0-9%{]|f))")
_OPERAND = re.compile(r" *(?:[0-9(]|[dw][0-9%])")
_FAILURES = re.compile(rf"f *(?:[0-9]|{COMPARISON})")
_WORDS = re.compile(r" *(?!vs|versus|adv|dis|with)[^\W\d_]")
_SELECTOR = re.compile(r"[<>] *[0-9]+")


class Count(NamedTuple):
    """A comparison on a dice term. Whether it counts or checks may depend on the rest of the roll."""

    dice: Dice
    check_sign: str  # ">=" or "<=" if written so that it could be a check
    start: int
    end: int
    term_end: int


def read_modifiers(cursor: Cursor, dice: Dice, start: int, *, in_list: bool) -> Count | None:
    """`start` is where the term starts; `in_list` says that a comma could end it."""
    return _Modifiers(cursor, dice, start, in_list).read() if cursor.peek(_MODIFIER) else None


class _Modifiers:
    """Fills in a term's modifiers. Each reader returns False if what it saw is not a modifier after all."""

    def __init__(self, cursor: Cursor, dice: Dice, start: int, in_list: bool) -> None:
        self.cursor = cursor
        self.dice = dice
        self.start = start
        self.in_list = in_list
        self.places: dict[str, tuple[int, int]] = {}
        self.check_sign = ""

    def read(self) -> Count | None:
        while found := self.cursor.take(_MODIFIER):
            step, reader = _READERS[found[1]]
            if not reader(self, found):
                self.cursor.at = found.start()
                break
            self.places[step] = (found.start(1), self.cursor.at)
        self._require_an_end()
        self._require_sound_clamp()
        self._require_sound_count()
        if not self.dice.count:
            return None
        return Count(self.dice, "" if self.dice.failure else self.check_sign, *self.places["count"], self.cursor.at)

    def _respell(self, found: re.Match[str], replacement: str, purpose: str = "") -> Fix:
        return self.cursor.fix(found.start(1), self.cursor.at, replacement, purpose)

    def _require_first(self, found: re.Match[str], is_first: bool, step: str) -> None:
        if not is_first:
            raise Misread(found.start(1), f"These dice already have a rule to {step}", advice="Give only one.")

    def _condition(self, found: re.Match[str], example: int) -> tuple[str, int]:
        """The comparison after a modifier's name. A strict one is refused."""
        name = found[1]
        condition = self.cursor.take(_CONDITION)
        if not condition:
            advice = f"Write it as in {self.dice.amount}d{self.dice.die.name}{name or '>='}{example}."
            raise Misread(found.start(1), f"A number must follow {name or 'a comparison'}", advice=advice)
        sign, value = comparison(condition["sign"] or "="), whole(condition["signed"] or condition["bare"])
        if (name, sign) == ("cs", ">") and self.dice.is_lone_d20:
            raise _critical_range(found.start(1), sign, value)
        if sign == "<" or (sign == ">" and name):
            raise strict_comparison(self.cursor, found, sign, value)
        return sign, value

    def _faces(self, found: re.Match[str], example: int) -> Match:
        sign, value = self._condition(found, example)
        match = self._shown(found, sign, value)
        while sign == "=" and (another := self.cursor.peek(_ANOTHER_FACE)):
            if self.in_list and another[1]:
                break
            if self.in_list:
                raise Misread(
                    another.start(),
                    "This comma could name another face or begin the next value",
                    self.cursor.fix(another.start(), another.start(2), f"{found[1]}=", "for another face"),
                    self.cursor.fix(another.start(), another.start(2), ", ", "for the next value"),
                )
            self.cursor.at = another.end()
            match |= self._shown(found, "=", whole(another[2]))
        return match

    def _shown(self, found: re.Match[str], sign: str, value: int) -> Match:
        die = self.dice.die
        if not (value in die.faces if sign == "=" else die.faces[0] <= value <= die.faces[-1]):
            advice = f"Its faces run from {die.faces[0]} to {die.faces[-1]}."
            raise Misread(found.start(1), f"A d{die.name} never shows {value}", advice=advice)
        return Match.of(sign, value)

    def _reroll(self, found: re.Match[str]) -> bool:
        dice, repeats = self.dice, found[1] == "rr"
        match = self._faces(found, example=1)
        self._require_first(found, not dice.reroll or dice.reroll_repeats == repeats, "reroll")
        dice.reroll, dice.reroll_repeats = match | (dice.reroll or match), repeats
        return True

    def _explode_on_top(self, found: re.Match[str]) -> bool:
        dice = self.dice
        self._require_first(found, not dice.explode, "explode")
        if found[1].startswith("!"):
            self._refuse_comment(found)
            self._refuse_faces_after_mark(found)
        dice.explode = Match.of("=", dice.die.faces[-1])
        dice.compounds, dice.penetrates = found[1] == "!!", found[1] == "!p"
        return True

    def _refuse_comment(self, found: re.Match[str]) -> None:
        """Dice Maiden starts a comment with a ! that stands apart from the dice."""
        cursor = self.cursor
        another = cursor.peek(_MODIFIER)
        if found.start() == found.start(1) or not cursor.peek(_WORDS) or (another and another[1]):
            return
        cursor.formerly(found.start(), found.start(1), "")
        raise Misread(
            found.start(1),
            "Rollers disagree on whether a ! before words explodes the dice or begins a comment",
            self._respell(found, "#", "for a comment"),
            cursor.fix(found.start(), cursor.at, found[1], "to explode"),
        )

    def _refuse_faces_after_mark(self, found: re.Match[str]) -> None:
        cursor, condition = self.cursor, self.cursor.peek(_CONDITION)
        if not condition or (condition["bare"] and condition[0][0] == " "):
            return
        cursor.at = condition.end()
        mark, value = found[1], whole(condition["signed"] or condition["bare"])
        if condition["bare"]:
            if value == self.dice.die.faces[-1]:
                return
            cause = f"Rollers disagree on whether {mark}{value} explodes on {value} alone"
            alone = self._respell(found, f"x={value}", f"for {value} alone")
            or_more = self._respell(found, f"x>={value}", f"for {value} or more")
            fixes = [alone, or_more] if mark == "!" else []
            raise Misread(found.start(1), cause, *fixes, advice=f"Here {mark} explodes on the top face only.")
        sign = comparison(condition["sign"])
        if sign == ">":
            cursor.formerly(*condition.span("sign"), "cs>=")
        test = f"{sign}={value}" if sign in ("<", ">") else f"{sign}{value}"
        counts = f"cs{test}" if self.dice.keeps_one else test
        fixes = [self._respell(found, f"x{test}", "to explode on those faces")] if mark == "!" else []
        if not self.dice.count:
            fixes.append(self._respell(found, f"{counts}{mark}", "to explode on the top face and count"))
        if not self.dice.count and sign != "=":
            fixes.append(self._respell(found, f"{mark} vs {test.removeprefix('>=')}", "to check the total"))
        cause = f"Rollers disagree on whether {mark}{sign}{value} says which dice explode or which dice count"
        raise Misread(found.start(1), cause, *fixes, advice=f"Here {mark} explodes on the top face only.")

    def _explode(self, found: re.Match[str]) -> bool:
        if found[1] == "x" and self._multiplies(found):
            return False
        if not self.cursor.peek(_CONDITION):
            return self._explode_on_top(found)
        dice = self.dice
        match = self._faces(found, example=dice.die.faces[-1])
        self._require_first(found, not (dice.compounds or dice.penetrates), "explode")
        dice.explode = match | (dice.explode or match)
        return True

    def _multiplies(self, found: re.Match[str]) -> bool:
        cursor, touches = self.cursor, found.start() == found.start(1)
        number = cursor.peek(NUMBER)
        if touches and number and not cursor.peek(DICE) and (face := int(number[1])) in self.dice.die.faces:
            raise Misread(
                found.start(1),
                f"x{face} multiplies in rulebooks, but explodes on {face} in Foundry",
                self._respell(found, "*", "to multiply"),
                self._respell(found, "x=", "to explode"),
            )
        return bool(cursor.peek(_OPERAND) or (not touches and cursor.peek(SIGN)))

    def _clamp(self, found: re.Match[str]) -> bool:
        if not self.cursor.peek(_CONDITION):
            return False
        sign, value = self._condition(found, example=2)
        if sign != "=":
            advice = "Write min2 for dice that count at least 2, or max5 for at most 5."
            raise Misread(found.start(1), f"{found[1]} takes a plain number", advice=advice)
        field = "floor" if found[1].startswith("mi") else "ceiling"
        self._require_first(found, getattr(self.dice, field) is None, "clamp")
        setattr(self.dice, field, value)
        return True

    def _keep(self, found: re.Match[str]) -> bool:
        if found[1] == "d" and not self._drops(found):
            return False
        self._refuse_foreign_keep(found)
        self.dice.keep = read_keep(self.cursor, found, self.dice.keep or Keep(), self.dice.amount)
        return True

    def _refuse_foreign_keep(self, found: re.Match[str]) -> None:
        """Refuses other rollers' df1 and k>3, which here would be read as two modifiers."""
        if found[1] == "d" and self.cursor.peek(_FAILURES):
            raise Misread(
                found.start(1),
                "df deducts failures in Foundry, but here it would drop a die and then count failures",
                self._respell(found, "", "to deduct failures"),
                self._respell(found, "dl ", "to drop a die as well"),
            )
        if found[1] in ("k", "d") and (selector := self.cursor.peek(_SELECTOR)):
            cause = f"{found[1]}{selector[0]} picks dice by their faces in other rollers, which cannot be done here"
            advice = "Keep or drop a number of dice, as in 4d6kh3, or count faces, as in 4d6>=3."
            raise Misread(found.start(1), cause, advice=advice)

    def _drops(self, found: re.Match[str]) -> bool:
        """Whether a bare d drops dice, and does not begin more of them."""
        number = self.cursor.peek(NUMBER)
        amount = int(number[1]) if number else None
        if found.start() != found.start(1):
            return amount == 1  # "8d6 d4" has lost a plus sign
        if self.places and self.cursor.plain[found.start() - 1].isdigit() and amount and amount > 2:
            advice = f"Roll that number first. To drop the lowest dice, write dl{amount}."
            raise Misread(found.start(), "A modifier takes a plain number, not dice", advice=advice)
        return True

    def _count(self, found: re.Match[str]) -> bool:
        sign, value = self._condition(found, example=self.dice.die.faces[-1])
        if self.dice.count:
            check = self._respell(found, check_notation(Check(sign, value)), "to check the number counted")
            fixes = [] if sign == "=" or found[1] else [check]
            raise Misread(found.start(1), "These dice are already counted", *fixes, advice="Give one comparison.")
        self.dice.count = Match.of(">=" if sign == ">" else sign, value)
        self.check_sign = sign if sign in (">=", "<=") and not found[1] else ""
        return True

    def _failure(self, found: re.Match[str]) -> bool:
        match = self._faces(found, example=1)
        self.dice.failure = match | (self.dice.failure or match)
        return True

    def _sort(self, found: re.Match[str]) -> bool:
        self._require_first(found, not self.dice.sort, "sort")
        self.dice.sort = found[1][1:] or "a"
        return True

    def _require_an_end(self) -> None:
        dice = self.dice
        if dice.reroll and dice.reroll_repeats and all(face in dice.reroll for face in landmarks(dice)):
            advice = "Name fewer faces, or use r to reroll once."
            raise Misread(self.places["reroll"][0], "Every face would be rerolled, without end", advice=advice)
        if not dice.explode:
            return
        start, advice = self.places["explode"][0], "Leave the explosion out."
        if dice.die.faces[0] < 0:
            raise Misread(start, "Fudge dice and others with negative faces cannot explode", advice=advice)
        if all(face in dice.explode for face in landmarks(dice)):
            raise Misread(start, "Every face would explode, without end", advice="Name fewer faces, as in 3d6x>=5.")
        if (dice.compounds or dice.penetrates) and not dice.die.numbered:
            raise Misread(start, "!! and !p need a die numbered from 1", advice="A plain ! works on any die.")

    def _require_sound_clamp(self) -> None:
        dice, faces = self.dice, self.dice.die.faces
        if dice.floor is not None and dice.ceiling is not None and dice.floor > dice.ceiling:
            raise Misread(self.places["floor"][0], f"No die is at least {dice.floor} and at most {dice.ceiling}")
        for step, function, value in (("floor", "max", dice.floor), ("ceiling", "min", dice.ceiling)):
            if value is not None and value > faces[-1] and not dice.compounds:
                (start, end), text = self.places[step], self.cursor.text
                on_total = f"{function}({value}, {text[self.start : start]}{text[end : self.cursor.at]})"
                fix = self.cursor.fix(self.start, self.cursor.at, on_total, "to limit the total")
                raise Misread(start, f"This limits each die, and a d{dice.die.name} never shows {value}", fix)

    def _require_sound_count(self) -> None:
        dice, cursor = self.dice, self.cursor
        if dice.failure and not dice.count:
            raise Misread(self.places["failure"][0], "f takes from a count", advice="Give one, as in 7d10>=6f1.")
        if dice.count and dice.is_lone_d20:
            start = self.places["count"][0]
            ((sign, value),) = dice.count.conditions()
            if cursor.plain.startswith("cs", start) and sign != "<=":
                raise _critical_range(start, sign, value)


def _critical_range(position: int, sign: str, value: int) -> Misread:
    cause = "On one d20, cs marks critical hits in Roll20, but counts successes in Foundry"
    example = f"attack(+7, 1d8+4, crit {value}) vs 16"
    advice = f"For a critical range, write it as in {example}. To count, write 1d20{sign[0]}{value}."
    return Misread(position, cause, advice=advice)


_READERS: dict[str, tuple[str, Callable[[_Modifiers, re.Match[str]], bool]]] = {
    **dict.fromkeys(("r", "ro", "rr"), ("reroll", _Modifiers._reroll)),
    **dict.fromkeys(("!", "!!", "!p"), ("explode", _Modifiers._explode_on_top)),
    **dict.fromkeys(("x", "e"), ("explode", _Modifiers._explode)),
    **dict.fromkeys(("mi", "min"), ("floor", _Modifiers._clamp)),
    **dict.fromkeys(("ma", "max"), ("ceiling", _Modifiers._clamp)),
    **dict.fromkeys(KEEPS, ("keep", _Modifiers._keep)),
    **dict.fromkeys(("", "cs"), ("count", _Modifiers._count)),
    **dict.fromkeys(("s", "sa", "sd"), ("sort", _Modifiers._sort)),
    "f": ("failure", _Modifiers._failure),
}
