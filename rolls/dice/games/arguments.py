"""Reads what was written in a game's brackets and after them. A game asks for each thing that it takes."""

import re

from rolls.core.limits import MAX_TOTAL
from rolls.core.text import shorten
from rolls.dice.tree import Check

MAX_RATING = 1_000
MAX_POOL = 100

_NUMBER = r"[-+]? *[0-9]+(?: *[-+] *[0-9]+)*"
_PLAIN_NUMBER = re.compile(_NUMBER)
_NAME = r"(?P<name>[a-z][a-z ]*?)(?: dice| die)?"
_NAME_FIRST = re.compile(rf"{_NAME} ?[=:]? ?{_NUMBER}")
_NUMBER_FIRST = re.compile(rf"{_NUMBER} ?{_NAME}")
_COUNTED_IN_WORDS = re.compile(rf"(?:(?P<count>an?|one|two|double|three) )?{_NAME}")
_TERM = r"(?:[0-9]*[dw][0-9]+|[0-9]+)"
DICE_SUM = rf"[-+]? *{_TERM}(?: *[-+] *{_TERM})*"
_DICE_SUM = re.compile(DICE_SUM)
_MOST_EXTRA_DICE, _LARGEST_EXTRA_DIE = 20, 100
_WORDS_FOR_NUMBERS = {"": 1, "a": 1, "an": 1, "one": 1, "two": 2, "double": 2, "three": 3}
_ADVANTAGE = re.compile("(?P<adv>adv(?:antage)?)|dis(?:advantage)?")


class BadArguments(Exception):
    """Its text completes a sentence that starts with the game's name."""


class Arguments:
    """Each method takes what it reads out of `unread`, and `finish` refuses whatever is left.

    `names` lists, with | between them, the words that may stand before or after a number, as in "hunger 2". Their
    plurals are read too. `what` is how a refusal speaks of that number.
    """

    def __init__(self, text: str, check: Check | None, advantage: int) -> None:
        self.unread = [" ".join(part.split()) for part in text.split(",")] if text.strip() else []
        self._check = check
        self._advantage = advantage
        self._offered: list[str] = []

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        for at, argument in enumerate(self.unread):
            if found := pattern.fullmatch(argument):
                del self.unread[at]
                return found
        return None

    def take_all(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        matches = [pattern.fullmatch(argument) for argument in self.unread]
        self.unread = [argument for argument, found in zip(self.unread, matches, strict=True) if not found]
        return [found for found in matches if found]

    def number(self, what: str, least: int, most: int, names: str = "", default: int | None = None) -> int:
        """The number with one of these names, or else the next that has no name."""
        self._offered.append(what)
        first = next((text for text in self.unread if _PLAIN_NUMBER.fullmatch(text) or _is_named(text, names)), None)
        if first is None:
            if default is None:
                raise _out_of_range(what, least, most)
            return default
        self.unread.remove(first)
        if self._take_named(names):
            raise BadArguments(f"takes {what} once")
        return _within(_added_up(first), what, least, most)

    def option(self, what: str, least: int, most: int, names: str) -> int | None:
        """A number that must be named."""
        self._offered.append(f"{what}, by name")
        found = self._take_named(names)
        return _within(_added_up(found), what, least, most) if found else None

    def modifier(self) -> int:
        return self.number("a modifier", -MAX_RATING, MAX_RATING, "mod|modifier|bonus|stat|skill|dm", default=0)

    def modifier_with_dice(self, own_sides: int) -> tuple[int, list[tuple[int, int]]]:
        """A modifier that may include dice, as in "+2+1d4". `own_sides` is the size of the game's own dice."""
        if found := self.take(_DICE_SUM):
            if re.match(rf"[0-9]*[dw]{own_sides}(?![0-9])", found[0]):
                raise BadArguments(f"rolls its own d{own_sides}, and takes only what is added to the roll")
            self._offered.append("a modifier")
            return dice_sum(found[0])
        return self.modifier(), []

    def times(self, what: str, names: str, most: int) -> int:
        """How many of something: "boon" is 1, and "2 boons", "boon 2" and "boon, boon" are 2."""
        self._offered.append(what)
        total, others = 0, []
        for argument in self.unread:
            if _is_named(argument, names):
                total += _within(_added_up(argument), what, 0, most)
            elif (found := _COUNTED_IN_WORDS.fullmatch(argument)) and _is_among(found["name"], names):
                total += _WORDS_FOR_NUMBERS[found["count"] or ""]
            else:
                others.append(argument)
        self.unread = others
        return _within(total, what, 0, most)

    def word(self, *choices: str) -> str | None:
        self._offered.append(" or ".join(choices))
        found = next((argument for argument in self.unread if argument in choices), None)
        if found:
            self.unread.remove(found)
        return found

    def advantage(self) -> int:
        """1 for `adv`, -1 for `dis` and otherwise 0. Either may stand inside the brackets or after them."""
        self._offered.append("adv or dis")
        given = [1 if found["adv"] else -1 for found in self.take_all(_ADVANTAGE)]
        if self._advantage:
            given.append(self._advantage)
            self._advantage = 0
        if len(given) > 1:
            raise BadArguments("takes adv or dis once; where both apply they cancel, so give neither")
        return sum(given)

    def target(self, what: str = "a target", least: int = -MAX_TOTAL, most: int = MAX_TOTAL) -> int | None:
        """The number after `vs`."""
        check, self._check = self._check, None
        if check and check.sign != ">=":
            raise BadArguments("needs a target to meet or beat")
        return _within(check.target, what, least, most) if check else None

    def target_or(self, usual: int, what: str = "a target", least: int = -MAX_TOTAL, most: int = MAX_TOTAL) -> int:
        target = self.target(what, least, most)
        return usual if target is None else target

    def finish(self) -> None:
        if self.unread:
            cause = f'does not understand "{shorten(self.unread[0], 30)}"' if self.unread[0] else "has an empty place"
            raise BadArguments(f"{cause}; it takes {'; '.join(self._offered)}. Each number is a whole number")
        if self._check:
            raise BadArguments("decides its own outcome, and takes no target")
        if self._advantage:
            raise BadArguments("has no advantage or disadvantage")

    def _take_named(self, names: str) -> str | None:
        found = next((argument for argument in self.unread if _is_named(argument, names)), None)
        if found:
            self.unread.remove(found)
        return found


def dice_sum(text: str) -> tuple[int, list[tuple[int, int]]]:
    """The number in a match of DICE_SUM, and its dice as (amount, sides). Dice taken away have a negative amount."""
    number, dice = 0, []
    for sign, digits, sides in re.findall(r"([-+]?)(?=[0-9dw])([0-9]*)(?:[dw]([0-9]+))?", text.replace(" ", "")):
        value = int(sign + (digits or "1"))
        if not sides:
            number += value
        elif value:
            dice.append((value, _within(int(sides), "the sides of a die", 1, _LARGEST_EXTRA_DIE)))
    _within(sum(abs(amount) for amount, _ in dice), "the number of extra dice", 0, _MOST_EXTRA_DICE)
    return _within(number, "a modifier", -MAX_RATING, MAX_RATING), dice


def _is_named(argument: str, names: str) -> bool:
    found = _NAME_FIRST.fullmatch(argument) or _NUMBER_FIRST.fullmatch(argument)
    return found is not None and _is_among(found["name"], names)


def _is_among(word: str, names: str) -> bool:
    return bool(names) and any(word in (name, f"{name}s", f"{name}es") for name in names.split("|"))


def _added_up(argument: str) -> int:
    """The numbers in an argument such as "+2+1" or "skill 12-2"."""
    return sum(map(int, re.findall("[-+]?[0-9]+", argument.replace(" ", ""))))


def _within(value: int, what: str, least: int, most: int) -> int:
    if not least <= value <= most:
        raise _out_of_range(what, least, most)
    return value


def _out_of_range(what: str, least: int, most: int) -> BadArguments:
    return BadArguments(f"takes {what} as a whole number from {least:,} to {most:,}")
