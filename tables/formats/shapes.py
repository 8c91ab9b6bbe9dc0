"""Checking the shape of a JSON document, with an error that says where it is wrong."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from rolls.core.errors import Refusal
from rolls.core.limits import MAX_TOTAL
from rolls.core.text import shorten
from rolls.core.validation import complaint
from tables.formats.source import scrub

_TYPE_TRIED = re.compile(r"\[|^constrained-")  # pydantic puts these among the keys

Model = TypeVar("Model", bound=BaseModel)


def _text(value: object) -> object:
    """Anything but text, a number or null is left for pydantic to refuse."""
    if value is None:
        return ""
    return scrub(str(value)) if isinstance(value, str | int | float) else value


Text = Annotated[str, BeforeValidator(_text)]
Total = Annotated[int, Field(ge=-MAX_TOTAL, le=MAX_TOTAL)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def checked(model: type[Model], document: Any, kind: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        keys = (key for key in map(str, first["loc"]) if not _TYPE_TRIED.search(key))
        place = shorten(scrub(".".join(keys)), 100) or "the top"
        raise Refusal(f"This {kind} is damaged at {place}: it {complaint(first)}.", "Export it again.") from error
