"""Names the cause when the parser meets text that it cannot place, and guesses what was meant."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction

from rolls.core.text import shorten
from rolls.dice.cursor import COMPARISON, Cursor
from rolls.dice.errors import Fix, Misread

_Explain = Callable[[Cursor, re.Match[str]], Misread]
DAMAGE_TYPES = "acid|bludgeoning|cold|fire|force|lightning|necrotic|piercing|poison|psychic|radiant|slashing|thunder"
_DIE = r"[0-9]*[dw](?:[0-9%{]|f)"
_WORD = r"[^\W\d_²³¹¼-¾⁰-₉⅐-⅞]"
_LONE_NUMBER = re.compile(r"(?:^|[;:]|roll|/r|!r)[ `\[]*([0-9]+) *$")
_WHOLE_PART = re.compile(r"(?:([*/x]) *)?(?<![a-z0-9])([0-9]*)$|(x)([0-9]+)$")
_TIMES_DICE = re.compile(r" *\* *([0-9]*[dw][0-9]+|\([^()]*\))")
_REWORDINGS = {
    "plus": "+",
    "minus": "-",
    "times": "*",
    "divided by": "/",
    "against": "vs",
    "dc": "vs",
    "ac": "vs AC",
    "tn": "vs",
    "drop lowest": "dl",
    "drop highest": "dh",
    "keep highest": "kh",
    "keep lowest": "kl",
    "keep": "kh",
    "exploding": "!",
    "explode": "!",
    "reroll": "r",
    "disadv": "dis",
}
# As a tag or a comment, such a word would roll, and quietly not do what it says.
_ASKS_FOR_A_RULE = re.compile(
    "crit|doubl|tripl|twice|thrice|times|hal[fv]|resist|vulnerab|reroll|explod|drop|keep|adv|dis(?:adv|$)|best|worst|"
    r"\b(?:none|negates|no damage|evasion|immun(?:e|ity))\b|"
    r"\b(?:high|low)(?:e[rs]t?)?\b|\bm(?:ax|in)(?:im|\b)|round(?:ed)? (?:up|down)|minus|plus|squared"
)
# Habits from other rollers and from chat, each with the spelling that does the same here.
_SIZE = r"(?<![a-z0-9])([0-9]*[dw](?:[0-9]+|%))"
_END = r"(?![a-z0-9])"
_TARGET = r" vs (?:[ad]c )?[0-9]+"
_ATTACK_OR_SAVE = r"(?:[^:;(]*: *)?(?:[0-9]+#)?(?:attack|save)\("
_OPTION = r"(?:crit|resist|vulnerab|immun|half|none|negates|no damage)[a-z0-9+ ]{0,30}?"
_RESPELLINGS = {
    r"""^ *(?:["'“‘„«]|\*\*?)(.*?)(?:["'”’“»]|\*\*?) *$""": r"\1",
    r"\[\[([^\[\]]*)\]\]": r"(\1)",
    r"^ *(?:!rr|!multiroll) +([0-9]+) +": r"\1#",
    r"^ *repeat *\((.*), *([0-9]+)\) *$": r"\2#\1",
    r"^ *roll +(?:me +)?(?:an?|one) +(?=[dw][0-9%])": "",
    r"([-+*/]) *[\r\n]+ *": r"\1",
    r", *(?=(?:with +)?(?:adv|dis)|vs)": " ",
    r"(?<=[0-9]) *— *(?=[0-9]|[dw][0-9])": "-",
    r"=([<>])": r"\1=",
    r"==": "=",
    r"\bpf2e(?= *\()": "pf2",
    r"\b(coc *\( *[0-9]+) *%": r"\1",
    r"\b(dsa *\( *[0-9]+) */ *([0-9]+) */": r"\1,\2,",
    r"""\b(oracle *\() *["']([^"']*)["']""": r"\1\2",
    rf"{_SIZE} *- *([hl]){_END}": r"\1d\2",
    rf"{_SIZE}([hl])([0-9]*){_END}": r"\1k\2\3",
    rf"{_SIZE}b([0-9]+){_END}": r"\1kh\2",
    r"(?<![a-z0-9])(1?d20)cs(?:>=?|=?(?=20))([0-9]+)((?: *[-+] *[0-9d]+)*)": r"attack(\1\3, crit \2)",
    r"(?<![a-z0-9(])(1?d20(?: *[-+] *[0-9d]+)*),? *(crit +[0-9]+(?:-20)?)": r"attack(\1, \2)",
    rf"^(1?d20[-+ 0-9]*?)({_TARGET})[ ,]+(?:dmg|damage) +([^;#]+)$": r"attack(\1, \3)\2",
    rf"^({_ATTACK_OR_SAVE}[^;]*[^ ;])({_TARGET}(?: adv| dis)?)\)": r"\1)\2",
    rf"^({_ATTACK_OR_SAVE}[^;]*)\)({_TARGET})?( adv| dis)?,? ({_OPTION})({_TARGET})?$": r"\1, \4)\2\5\3",
    r"(?<![a-z0-9])2d20([-+ 0-9]*?) *(?:with +)?adv(?:antage)?": r"2d20kh1\1",
    r"(?<![a-z0-9])2d20([-+ 0-9]*?) *(?:with +)?dis(?:advantage)?": r"2d20kl1\1",
}


def respelt(text: str) -> str:
    for habit, spelling in _RESPELLINGS.items():
        text = re.sub(habit, spelling, text, flags=re.IGNORECASE)
    return text


def missing_value(cursor: Cursor) -> Misread:
    """For the place where a number, dice or a bracket should be."""
    at = cursor.next_place
    before = cursor.plain[:at].rstrip(" ")
    if at == cursor.end and before.endswith(("+", "-", "*", "/")):
        return Misread(at, f"A number or dice must follow {before[-1]}", advice="Add it, or leave the sign out.")
    return _first_that_fits(cursor, _IN_PLACE_OF_A_VALUE)


def leftover(cursor: Cursor) -> Misread:
    """For what follows a complete value and is not an operator."""
    return _first_that_fits(cursor, _AFTER_A_VALUE)


def _first_that_fits(cursor: Cursor, explanations: dict[str, _Explain]) -> Misread:
    cursor.at = cursor.next_place
    for pattern, explain in explanations.items():
        if found := cursor.peek(re.compile(pattern)):
            return explain(cursor, found)
    return _unknown_character(cursor)


def _unknown_character(cursor: Cursor) -> Misread:
    at = cursor.at
    if at == cursor.end:
        return Misread(at, "A number or dice must come here")
    character = cursor.text[at]
    shown = f'"{character}"' if character.isprintable() else f"U+{ord(character):04X}"
    name = "" if character.isascii() else f" ({unicodedata.name(character, 'unnamed').lower()})"
    # Dropping a character from the middle could join two numbers.
    fixes = [cursor.fix(at, at + 1, "")] if at + 1 == cursor.end and character in ".,?)]}`" else []
    return Misread(at, f"{shown}{name} has no meaning here", *fixes)


def _gap(cursor: Cursor, found: re.Match[str], replacement: str, purpose: str = "") -> Fix:
    """Replaces what was found, with the spaces before it."""
    return cursor.fix(len(cursor.plain[: found.start()].rstrip(" ")), found.end(), replacement, purpose)


def _follows_lone_number(cursor: Cursor) -> bool:
    return bool(_LONE_NUMBER.search(cursor.plain, 0, cursor.at))


def _missing_operator(cursor: Cursor, found: re.Match[str]) -> Misread:
    fixes = [_gap(cursor, found, "+", "to add")]
    if cursor.rest.startswith("("):
        fixes.insert(0, _gap(cursor, found, "*", "to multiply"))
    if _follows_lone_number(cursor):
        fixes.insert(0, _gap(cursor, found, "#", "for separate rolls"))
    elif re.match(_DIE, cursor.rest):
        fixes.append(_gap(cursor, found, "; ", "for separate rolls"))
    return Misread(cursor.at, "An operator is missing between two values", *fixes)


def _and(cursor: Cursor, found: re.Match[str]) -> Misread:
    fixes = _gap(cursor, found, "+", "to add"), _gap(cursor, found, "; ", "for separate rolls")
    return Misread(cursor.at, '"and" is not dice notation', *fixes)


def _times(cursor: Cursor, found: re.Match[str]) -> Misread:
    repeat = [_gap(cursor, found, "#", "for separate rolls")] if _follows_lone_number(cursor) else []
    cause = "x multiplies only before a plain number; elsewhere rollers disagree on it"
    return Misread(cursor.at, cause, *repeat, _gap(cursor, found, "*", "to multiply"))


def _comma(cursor: Cursor, found: re.Match[str]) -> Misread:
    return Misread(cursor.at, "Rolls are separated by ; and not by a comma", _gap(cursor, found, "; "))


def _thousands(cursor: Cursor, found: re.Match[str]) -> Misread:
    return Misread(cursor.at, "Numbers are written without commas", cursor.fix(*found.span(), ""))


def _decimal(cursor: Cursor, found: re.Match[str]) -> Misread:
    fixes = []
    if before := _WHOLE_PART.search(cursor.plain, max(0, cursor.at - 20), cursor.at):
        operator, ratio = before[1] or before[3], Fraction(f"{before[2] or before[4] or 0}{found[0]}")
        if operator and ratio:
            top, bottom = (1 / ratio if operator == "/" else ratio).as_integer_ratio()
            fixes.append(cursor.fix(before.start(), found.end(), f"*{top}/{bottom}"))
        elif dice := _TIMES_DICE.match(cursor.plain, found.end(), cursor.end):
            fixes.append(cursor.fix(before.start(), dice.end(), f"{dice[1]}*{ratio.numerator}/{ratio.denominator}"))
    return Misread(cursor.at, "Only whole numbers are allowed", *fixes, advice="Write a fraction as in 2d6*3/2.")


def _reworded(cursor: Cursor, found: re.Match[str]) -> Misread:
    spelling = _REWORDINGS[found[1]]
    spelling = f" {spelling} " if spelling in ("vs", "vs AC", "dis") else spelling
    return Misread(cursor.at, f'"{found[1]}" is not dice notation', _gap(cursor, found, spelling))


def _unknown_word(cursor: Cursor, found: re.Match[str]) -> Misread:
    start, end = found.span()
    word = cursor.text[start:end]
    fixes = [cursor.fix(start, end, f"[{word}]", "for a tag")]
    if not re.search("[0-9]", cursor.rest) and not _ASKS_FOR_A_RULE.search(cursor.rest):
        fixes.append(cursor.fix(start, start, "# ", "for a comment"))
    cause = f'"{shorten(word)}" is not understood, and it might change the roll'
    if _ASKS_FOR_A_RULE.search(cursor.plain[start:end]):
        return _unknown_rule(cursor, cause)
    is_apart = cursor.plain[start - 1] == " " and not re.match(rf" *(?:[0-9]|{COMPARISON})", cursor.plain[end:])
    advice = "Modifiers look like kh3, dl1, r1, !, min2 and >=7; a target like vs 15; a tag goes in [brackets]."
    return Misread(start, cause, *(fixes if is_apart else []), advice=advice)


def _unknown_rule(cursor: Cursor, cause: str) -> Misread:
    if "crit" in cursor.rest:
        advice = "attack(+7, 1d8+4) vs 15 rolls a critical hit's dice by itself; add crit 19 for a wider range. "
        return Misread(cursor.at, cause, advice=advice + "For the damage alone, write the extra dice out: 2d8+4.")
    advice = "Write the rule out, as in (1d12+3)*2, 8d6/2, 3#1d20 or 4d6kh3; for half on a save, save(8d6, +2) vs 15."
    return Misread(cursor.at, cause, advice=advice)


def _comment_mark(cursor: Cursor, found: re.Match[str]) -> Misread:
    return Misread(cursor.at, "A comment begins with #", cursor.fix(*found.span(), "# "))


def _remark(cursor: Cursor, found: re.Match[str]) -> Misread:
    cause = "Round brackets hold arithmetic, not words"
    if re.fullmatch("(?:with +)?(?:adv|advantage|dis|disadv|disadvantage)", found[1]):
        return Misread(cursor.at, cause, _gap(cursor, found, f" {found[1]}"))
    if _ASKS_FOR_A_RULE.search(found[1]):
        return _unknown_rule(cursor, cause)
    tag = cursor.fix(*found.span(), f"[{cursor.text[found.start(1) : found.end(1)]}]", "for a tag")
    return Misread(cursor.at, cause, tag)


def _misplaced_modifier(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = "Put it straight after them, as in 4d6kh3+2 or 2d6!+1; for several values use {1d8, 1d6}kh1."
    return Misread(cursor.at, f'"{found[0]}" modifies dice, and no dice stand just before it', advice=advice)


def _misplaced_comparison(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = "End the roll with one plain number, as in 1d20+5 vs 15 or 1d100 vs <=55."
    return Misread(cursor.at, "A roll has one target, after all of its arithmetic", advice=advice)


def _late_arithmetic(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = "Write it as in 1d20+5 vs 15 adv."
    return Misread(cursor.at, "Arithmetic must come before the target and before adv or dis", advice=advice)


def _open_tag(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = "Write it as in 1d8+3[slashing]+2d6[fire]."
    return Misread(cursor.at, "A tag is one name in closed brackets, straight after its term", advice=advice)


def _late_label(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = 'Write it as in "Attack: 1d20+5; Damage: 2#1d8+3".'
    return Misread(cursor.at, "A label comes first in its roll, and holds no roll itself", advice=advice)


def _early_advantage(cursor: Cursor, found: re.Match[str]) -> Misread:
    moved = cursor.fix(cursor.at, cursor.end, f"{cursor.text[found.end() : cursor.end]} {found[1]}")
    return Misread(cursor.at, f"{found[1]} comes after the dice", moved)


def _no_size(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = "Write it as in 2d6, d%, 4dF or d{1,1,2}."
    return Misread(found.end(), "The number of sides must follow the d, as a plain number", advice=advice)


def _unknown_name(cursor: Cursor, found: re.Match[str]) -> Misread:
    word = shorten(cursor.text[found.start() : found.end()])
    advice = 'Put a number in its place, as in 1d20+3. A label needs a colon, as in "Attack: 1d20+3".'
    if found[0] in ("attack", "save"):
        advice = "Write it as in attack(+7, 1d8+4) vs 15 or save(8d6, 6#+2) vs 15, with nothing before it."
    fixes = []
    opens_roll = not cursor.plain[: cursor.at].rpartition(";")[2].strip()
    words = cursor.peek(re.compile(rf"(?:{_WORD}|[ '])+?(?= +{_DIE})"))
    if opens_roll and words and not _ASKS_FOR_A_RULE.search(words[0]):
        fixes.append(cursor.fix(words.end(), words.end(), ":", "if that is a label"))
    return Misread(cursor.at, f'"{word}" is not a number, dice or a known name', *fixes, advice=advice)


def _private_command(cursor: Cursor, found: re.Match[str]) -> Misread:
    advice = "Leave it out; to hide the roll from players, set secret."
    return Misread(cursor.at, f"{shorten(found[0])} is another roller's command", advice=advice)


def _doubled_operator(cursor: Cursor, found: re.Match[str]) -> Misread:
    halves = [cursor.fix(*found.span(), "")] if cursor.plain[: found.end()].endswith("//") else []
    return Misread(cursor.at, f"A number or dice must come before {found[0]}", *halves)


_DECIMAL = r"\.[0-9]{1,9}"
_NO_SIZE = rf"[dw](?!{_WORD})"
_IN_PLACE_OF_A_VALUE: dict[str, _Explain] = {
    _DECIMAL: _decimal,
    _NO_SIZE: _no_size,
    rf"(?:with +)?(adv|dis)(?:advantage|antage)? +(?={_DIE})": _early_advantage,
    rf"\[?{_WORD}\w*\]?": _unknown_name,
    r"(?<![0-9)])/(?:gm?r|b(?:lind)?r|s(?:elf)?r)(?:oll)?(?![a-z])": _private_command,
    r"[*/)},]": _doubled_operator,
}
_AFTER_A_VALUE: dict[str, _Explain] = {
    _DECIMAL: _decimal,
    r"(?<=[0-9]),(?=[0-9]{3}(?![0-9dw]))": _thousands,
    r", *(?=.)": _comma,
    rf"x *(?=[-+(@]|{_DIE})": _times,
    rf"(?={_DIE})": _missing_operator,
    rf"and +(?={_DIE})": _and,
    r"(?<= )! *(?=[^\W\d_]{3})": _comment_mark,
    rf"\(({_WORD}(?:{_WORD}| )*)\)": _remark,
    r"(?=[0-9({@])": _missing_operator,
    rf"({'|'.join(_REWORDINGS)})(?![a-z]) *": _reworded,
    r"(?:k[hl]?|d[hl]|r[ro]?|min?|max?|cs)[0-9]*(?![a-z])|!": _misplaced_modifier,
    _NO_SIZE: _no_size,
    rf"{COMPARISON}|vs(?![a-z])": _misplaced_comparison,
    r"[^:]*:": _late_label,
    rf"{_WORD}+(?: {_WORD}+)*": _unknown_word,
    r"[-+*/]": _late_arithmetic,
    r"\[": _open_tag,
}
