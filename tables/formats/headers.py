"""What the names of columns mean, and the cells under them."""

import math
import re

from tables.formats.dice import find_die

_ROLL = re.compile(
    r"(?:(?:die|dice|d) )?(?:rolls?|results?|ranges?)|die|dice|total|score|d ?%|%|d|wurf|würfel|jet|dé|dado|tiro|tirada"
)
NOT_ALWAYS_ROLLED = ("score", "total", "range", "ranges", "result", "results", "%")
_WEIGHT = re.compile(
    r"weight(?:s|ing)?|chances?|odds|probability|likelihood|freq(?:uency)?|percent(?:age)?|%|gewicht(?:ung)?|poids|peso"
)
_RESULT = re.compile(r"results?|texts?|entry|entries|items?|outcomes?|values?|names?|description|ergebnis|résultat")
_LIST_TITLE = re.compile(
    r"(?:.* )?(?:names|results|entries|encounters|events|hooks|rumou?rs|traits|quirks)"
    r"|encounter|event|hook|rumou?r|trait|quirk|npcs?|title|option|prompt|.* name|random .* table"
)
_SCALE = re.compile(
    r"\b(?:levels?|lvl|niveau|nivel|nível|livello|stufe|poziom|уровень|"
    r"cr|challenge|tier|rank|age|years?|terms?|steps?|rounds?|hd|xp|dc|pages?|damage|cost|size|skill|days?|hours?)\b"
)
_ENDS = [
    (form.format(low), form.format(high))
    for low, high in map(str.split, ("min max", "minimum maximum", "from to", "low high", "start end", "von bis"))
    for form in ("{}", "{} roll", "roll {}", "range {}", "{}_roll", "roll_{}", "range_{}")
]
_INDEX = re.compile(r"|#|n[or]?|num(?:ber)?|№")
_MONTH = (
    r"(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]|fév|avr|jui|aoû|déc|ene|abr|ago|dic)\w{0,6}\.?"
)
_DATE = re.compile(
    rf"\d\d?[-./ ]{{1,2}}{_MONTH}(?:[-/ ]\d{{2,4}})?|{_MONTH}[-/ ]\d\d?(?:, \d{{4}})?"
    r"|\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ t][\d:]+)?"
)
CARET_WEIGHT = re.compile(r" \^([0-9.]{1,20})$")  # as in "Wolves ^3"
THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_WEIGHT_CELL = re.compile(r"[x×^]?([0-9]*[.,]?[0-9]+(?:e[-+]?[0-9]+)?) ?[%x×]?", re.IGNORECASE)


def _word(cell: str) -> str:
    return cell[:60].casefold().strip(" .:*_")


def names_the_die(cell: str) -> bool:
    return len(cell) <= 200 and find_die(cell) is not None


def names_the_roll(cell: str) -> bool:
    return bool(_ROLL.fullmatch(_word(cell))) or names_the_die(cell)


def names_a_score(cell: str) -> bool:
    """Whether the numbers below may be a roll's, but as well a character's."""
    return _word(cell) == "score"


def names_a_price(cell: str) -> bool:
    return _word(cell).startswith(("cost", "price"))


def names_weights(cell: str) -> bool:
    return bool(_WEIGHT.fullmatch(_word(cell)))


def names_results(cell: str) -> bool:
    """Whether this is a header that says nothing about the table, such as "Result"."""
    return bool(_RESULT.fullmatch(_word(cell)))


def names_a_list(cell: str) -> bool:
    """Whether the top cell of a lone column is its header, such as "Tavern names"."""
    return bool(_LIST_TITLE.fullmatch(_word(cell)))


def names_a_scale(cell: str) -> bool:
    """Whether the numbers below are looked up, like levels, rather than rolled."""
    return bool(_SCALE.search(_word(cell)))


def names_an_index(cell: str) -> bool:
    return bool(_INDEX.fullmatch(_word(cell)))


def names_both_ends(first: str, second: str) -> bool:
    return (_word(first), _word(second)) in _ENDS


def names_a_sum(cell: str) -> bool:
    return _word(cell) in ("total", "totals", "sum", "summe", "gesamt")


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell[:40].casefold()))


def parse_weight(cell: str) -> float | None:
    found = _WEIGHT_CELL.fullmatch(cell) if len(cell) < 40 else None
    weight = float(found[1].replace(",", ".")) if found else math.nan
    if not math.isfinite(weight):
        return None
    return int(weight) if weight.is_integer() and weight < 2**53 else weight
