"""Stops a form that would overwrite a change that its sender has not seen.

A page puts `mark(request, form)` in its form. The view that saves it calls `check(request, form)`, under the lock that
it saves with. Both take an unbound form whose initial values are what is stored now. The admin does this by itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString

from rolls.core.errors import Conflict
from rolls.core.text import shorten

SHOWN = "_shown"  # a digest of each value that the page showed


@dataclass(frozen=True)
class Difference:
    name: str
    label: str
    theirs: str
    yours: str
    was_edited: bool  # whether the form's sender changed it too; if not, saving again keeps the other change
    is_text: bool


class StaleCopy(Conflict):
    """`merged` is the form to send again: it keeps the other change wherever the sender changed nothing."""

    def __init__(self, differences: list[Difference], merged: QueryDict) -> None:
        now = (f"{it.label} is now {shorten(it.theirs)!r}." for it in differences if it.was_edited)
        hint = " ".join([*now, "Open it again, and make your edit."])  # for a script, which cannot show both
        super().__init__("Not saved: this was changed while you had it open.", hint)
        self.differences = differences
        self.merged = merged


def texts(**stored: object) -> forms.Form:
    """A form for a page that writes its own text boxes, and marks them with `{% shown %}`."""
    form = forms.Form(initial=stored)
    form.fields = {name: forms.CharField(required=False) for name in stored}
    return form


def mark(request: HttpRequest, form: forms.BaseForm) -> SafeString:
    """A form that comes back with errors is still the copy that was first opened."""
    shown = request.POST.get(SHOWN, "") if form.is_bound else _digests(form)
    return format_html('<input type="hidden" name="{}" value="{}" autocomplete="off" data-version>', SHOWN, shown)


def check(request: HttpRequest, form: forms.BaseForm) -> None:
    shown = dict(parse_qsl(request.POST.get(SHOWN, "")))
    merged, differences = request.POST.copy(), []
    for field in _editable(form):
        theirs = _values(field, field.value())
        yours = _values(field, field.field.widget.value_from_datadict(request.POST, request.FILES, field.html_name))
        if field.name not in shown or shown[field.name] == _digest(theirs) or yours == theirs:
            continue
        was_edited = shown[field.name] != _digest(yours)
        if not was_edited:
            merged.setlist(field.html_name, theirs)
        words = _worded(field, theirs), _worded(field, yours)
        is_text = isinstance(field.field, forms.CharField)
        differences.append(Difference(field.html_name, str(field.label), *words, was_edited, is_text))
    if differences:
        merged[SHOWN] = _digests(form)
        raise StaleCopy(differences, merged)


def _editable(form: forms.BaseForm) -> Iterator[forms.BoundField]:
    return (field for field in form if not field.field.disabled)


def _values(field: forms.BoundField, value: Any) -> list[str]:
    """As a browser would send them, so that what is stored and what is sent can be compared."""
    if isinstance(field.field.widget, forms.CheckboxInput):
        return ["on"] if value else []
    items = value if isinstance(value, list | tuple) else [value]
    return sorted("" if item is None else str(item).replace("\r\n", "\n").strip() for item in items)


def _digest(values: list[str]) -> str:
    return sha256(ascii(values).encode()).hexdigest()[:16]


def _digests(form: forms.BaseForm) -> str:
    return urlencode({field.name: _digest(_values(field, field.value())) for field in _editable(form)})


def _worded(field: forms.BoundField, values: list[str]) -> str:
    if isinstance(field.field.widget, forms.CheckboxInput):
        return "Yes" if values else "No"
    labels = {str(key): str(label) for key, label in getattr(field.field, "choices", ())}
    return ", ".join(labels.get(value, value) for value in values)
