"""Trackers in the admin. Every edit goes through `track`, so it is in the log like any other change."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from rolls.campaigns import callers
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.campaigns.scoping import CampaignFilter, ScopedAdmin
from rolls.core.errors import Refusal
from rolls.core.randomness import Stream
from rolls.log import writer
from rolls.models import Tracker, person_named
from rolls.trackers import changes, steps, store
from rolls.trackers.board import DETAILS, State
from rolls.trackers.changes import CLEAR, MAX_CHANGES, ChangeArguments
from rolls.trackers.commits import MAX_TRIES, Changing, overtaken
from rolls.trackers.past import Hiding


class TrackerForm(forms.ModelForm[Tracker]):
    user: User

    def clean(self) -> None:
        if self.errors:
            return
        campaign = self.cleaned_data.get("campaign") or self.instance.campaign
        key = person_named(self.cleaned_data["name"])
        if campaign.trackers.filter(key=key).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError({"name": "This campaign already has a tracker of that name."})
        try:
            caller = callers.for_user(self.user, campaign.slug)
            self.changes = changes.parse(caller, [ChangeArguments.read(change) for change in self._asked()])
            steps.apply(store.seen_by(caller), self.changes, next_turn=False, number=0, results=None)
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from refusal

    def _asked(self) -> list[dict[str, Any]]:
        """A new name makes a new tracker, so that the log's changes under each name still add up."""
        is_same = self.instance.pk and "name" not in self.changed_data
        fields = [name for name in DETAILS if not is_same or name in self.changed_data]
        change = {"set" if name == "value" else name: self.cleaned_data[name] for name in fields}
        change = {name: CLEAR if given is None else given for name, given in change.items()}
        if change.get("min") == CLEAR and not is_same:
            del change["min"]
        asked = [{"name": self.cleaned_data["name"], **change}]
        if is_same or not self.instance.pk:
            return asked
        hiding = [{"name": self.instance.name, "secret": True}] if change["secret"] else []
        return [*hiding, {"name": self.instance.name, "remove": True}, *asked]


@admin.register(Tracker)
class TrackerAdmin(ScopedAdmin[Tracker]):
    form = TrackerForm
    fields = ("campaign", "name", *DETAILS)
    list_display = ("name", "value", "max", "note", "initiative", "secret", "campaign")
    list_filter = (("campaign", CampaignFilter), "secret")
    search_fields = ("name", "note")

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return type("TrackerForm", (super().get_form(request, *args, **kwargs),), {"user": request.user})

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        """A long past is hidden outside the form's transaction, and then the form is saved again."""
        request.hiding = Hiding()
        for _ in range(MAX_TRIES):
            try:
                return super().changeform_view(request, *args, **kwargs)
            except _LongPast as past:
                request.hiding.hide_gradually(past.campaign_id, past.trackers)
        raise overtaken()

    def save_model(self, request: Any, obj: Tracker, form: Any, change: bool) -> None:
        if form.has_changed():
            _make(callers.for_user(request.user, obj.campaign.slug), form.changes, request.hiding)
            obj.pk = obj.campaign.trackers.get(key=person_named(obj.name)).pk

    def delete_model(self, request: HttpRequest, obj: Tracker) -> None:
        self._remove(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Tracker]) -> None:
        self._remove(request, queryset.select_related("campaign"))

    def _remove(self, request: HttpRequest, trackers: Iterable[Tracker]) -> None:
        removals = defaultdict[Campaign, list[ChangeArguments]](list)
        for tracker in trackers:
            removals[tracker.campaign].append(ChangeArguments(name=tracker.name, remove=True))
        for campaign, asked in removals.items():
            caller = callers.for_user(request.user, campaign.slug)
            for start in range(0, len(asked), MAX_CHANGES):
                _make(caller, changes.parse(caller, asked[start : start + MAX_CHANGES]), Hiding())


class _LongPast(Exception):
    """The log has too much to hide of these trackers for one transaction."""

    def __init__(self, campaign_id: int, trackers: list[State]) -> None:
        self.campaign_id, self.trackers = campaign_id, trackers


def _make(caller: Caller, parsed: list[changes.Change], hiding: Hiding) -> None:
    """The admin is inside a transaction, so it cannot wait for the writer."""
    call = Changing(caller, parsed, Stream(), hiding=hiding)
    made_secret = call.prepare()
    if not writer.run_here(caller.campaign_id, call.commit):
        raise _LongPast(caller.campaign_id, made_secret)
