"""The test in `{{if:…}}`. Its comparisons are those of the dice language."""

import re

from rolls.core.errors import Refusal
from tables.engine.arithmetic import notation_error
from tables.engine.parts import Condition, Template

_VERSUS = r"\bvs\b\.?(?: *(?:dc|tn)\b)?"
_SIGN = re.compile(rf"(?:{_VERSUS} *)?(?P<sign>[<>!=] ?=|[<>=≥≤≠])", re.IGNORECASE)
_VERSUS_ALONE = re.compile(rf"{_VERSUS}(?P<sign>)", re.IGNORECASE)
_SPELLINGS = {">=": ">=", "≥": ">=", "": ">=", "<=": "<=", "≤": "<=", "=": "="}
_MAY_BE_A_NUMBER = re.compile(r"[0-9%{(+*/-]|^df$", re.IGNORECASE)
_EXAMPLE = "Write {{if:{{var:n}}>=7|a horde|a few}}, or {{if:{{var:terrain}}=swamp|mud|dust}}."


def condition(test: Template, branches: list[Template]) -> Condition:
    if not 1 <= len(branches) <= 2:
        hint = "Write \\| for a plain pipe, and put another if in the second branch for a third case."
        raise Refusal("An if has one branch or two after its test.", hint if branches else _EXAMPLE)
    left, sign, right = _split(test)
    if not (left and right):
        raise Refusal(f"{sign} needs something on each side.", _EXAMPLE)
    if sign != "=":
        for side in (left, right):
            if all(isinstance(part, str) for part in side) and (error := notation_error(side)):
                raise Refusal(f"{sign} compares numbers. {error.message}", "To compare text, use =.")
    compares_numbers = sign != "=" or (_may_be_number(left) and _may_be_number(right))
    otherwise = branches[1] if len(branches) == 2 else ()
    return Condition(left, sign, right, compares_numbers, (branches[0], otherwise))


def _split(test: Template) -> tuple[Template, str, Template]:
    """Only written text can hold the sign, so a value cannot add one. The last is used, as in `5d6>=5 >= 2`."""
    for pattern in (_SIGN, _VERSUS_ALONE):
        for at, part in reversed(list(enumerate(test))):
            if isinstance(part, str) and (signs := list(pattern.finditer(part))):
                before, after = part[: signs[-1].start()].rstrip(), part[signs[-1].end() :].lstrip()
                left = (*test[:at], before) if before else test[:at]
                right = (after, *test[at + 1 :]) if after else test[at + 1 :]
                return left, _sign(signs[-1]["sign"].replace(" ", "")), right
    raise Refusal("An if needs a comparison: >=, <= or =.", _EXAMPLE)


def _sign(written: str) -> str:
    if written in _SPELLINGS:
        return _SPELLINGS[written]
    if written in ("<", ">"):
        beyond = 8 if written == ">" else 6
        hint = f"Write {written}=7 if 7 passes, or {written}={beyond} if it does not."
        raise Refusal(f"Rollers disagree on whether {written}7 includes 7, so {written} is not read.", hint)
    hint = "Write =." if written == "==" else "Write =, and swap the branches."
    raise Refusal(f"{written} is not a comparison of the dice language.", hint)


def _may_be_number(side: Template) -> bool:
    written = "".join(part for part in side if isinstance(part, str))
    if not written:
        return True
    is_worth_trying = len(side) > 1 or _MAY_BE_A_NUMBER.search(written)
    return bool(is_worth_trying) and notation_error(side) is None
