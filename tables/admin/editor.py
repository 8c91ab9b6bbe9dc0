"""The editor's page, and what its scripts ask for."""

from copy import copy
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from rolls.campaigns import callers
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.core.errors import Conflict, Refusal
from tables.admin import preview
from tables.admin.base import BaseTableAdmin, caller_in, editor_url, named_campaign, report_save
from tables.admin.diff import compare
from tables.admin.forms import PreviewForm, TableForm
from tables.engine.textform import parse_text
from tables.models import DECK, Pool, RandomTable, TableVersion
from tables.services.draws import inputs_in_form
from tables.storage import editing, pools

_USERS_SHOWN = 30


class EditorAdmin(BaseTableAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("preview/", require_POST(_preview), "preview"),
            self.route("samples/", require_POST(_samples), "samples"),
            self.route("ids/", _ids, "ids"),
            *super().get_urls(),
        ]

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Django's own cannot show the form again once saving has begun, and here the save does the checking."""
        stored = self.get_object(request, object_id) if object_id else None
        may_save = self.has_change_permission(request, stored) if stored else self.has_add_permission(request)
        is_save = request.method == "POST"
        if not may_save and (is_save or not stored):
            raise PermissionDenied
        campaigns = Campaign.objects.run_by(request.user).order_by("pk")
        campaign = (stored and stored.campaign) or named_campaign(request) or campaigns.first()
        form = TableForm(request.POST if is_save else None, copy(stored) or RandomTable(), campaigns, campaign)
        context: dict[str, Any] = {"form": form, "original": stored, "campaign": campaign, "campaigns": campaigns}
        try:
            if is_save and form.is_valid():
                if not (stored and stored.deleted_at) or form.cleaned_data["seen_deleted"]:
                    return _save(request, form, stored)
                _send_again_with(form, seen_deleted=True)
                form.add_error(None, "This table was deleted while you were editing. Save again to bring it back.")
        except editing.StaleVersion:
            context |= _conflict(form)
        except Refusal as refusal:
            form.add_error("slug" if isinstance(refusal, Conflict) else "text", str(refusal))
        if stored and campaign:
            context |= _surroundings(stored, caller_in(request, campaign))
        genres = self.get_queryset(request).order_by("genre").values_list("genre", flat=True).distinct()
        title = stored.title if stored else "New table"
        return self.page(request, "randomtable/editor", title, may_save=may_save, genres=genres, **context)


def _save(request: HttpRequest, form: TableForm, stored: RandomTable | None) -> HttpResponse:
    record = form.instance
    if stored and not stored.deleted_at and stored.edited_values() == record.edited_values():
        messages.info(request, f"Nothing has changed since version {stored.version}.")
    else:
        table = record.compiled()
        if not table.table.rows and (not stored or stored.entry_count):
            parse_text(record.text)  # refuses a text with no rows, which in the editor is a slip
        problems = editing.save(
            record, by=request.user.get_username(), based_on=form.cleaned_data["based_on"], table=table
        )
        report_save(request, f"Saved as version {record.version}.", problems)
    return redirect(editor_url(record))


def _conflict(form: TableForm) -> dict[str, Any]:
    """Once the GM has seen both, saving again replaces that version, though still not a later one."""
    theirs = TableVersion.objects.filter(table=form.instance.pk).select_related("table")[0]
    _send_again_with(form, based_on=theirs.number)
    return {"theirs": theirs, "diff": compare(theirs.saved_values(), form.instance.edited_values())}


def _send_again_with(form: TableForm, **values: object) -> None:
    form.data = {name: form.data.get(name) for name in form.data} | values


def _surroundings(record: RandomTable, caller: Caller) -> dict[str, Any]:
    """The tables and pools that this one has to do with, in the caller's campaign."""
    seen = RandomTable.objects.seen_by(caller).without_text()
    users = list(seen.drawing_on(record.slug).exclude(pk=record.pk))
    namesakes = RandomTable.objects.filter(slug=record.slug).exclude(pk=record.pk).without_text()
    deck = Pool.objects.filter(campaign_id=caller.campaign_id, table=record, name=DECK).first()
    return {
        "users": users[:_USERS_SHOWN],
        "more_users": len(users[_USERS_SHOWN:]),
        "uses": seen.filter(slug__in=seen.graph().targets(record.links)[:_USERS_SHOWN]).exclude(pk=record.pk),
        "namesake": (namesakes.of_campaign(caller.campaign_id) if record.is_builtin else namesakes.builtin()).first(),
        "saved_by": record.versions.values_list("saved_by", flat=True).first(),
        "deck": deck,
        "left": len(pools.left_in(deck)) if deck and record.no_repeats else record.entry_count,
    }


def _preview(request: HttpRequest) -> HttpResponse:
    return JsonResponse(preview.preview(_editor_text(request), _caller(request)))


def _samples(request: HttpRequest) -> HttpResponse:
    return JsonResponse(preview.samples(_editor_text(request), _caller(request), inputs_in_form(request.POST)))


def _ids(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"tables": list(RandomTable.objects.seen_by(_caller(request)).values("slug", "title"))})


def _caller(request: HttpRequest) -> Caller:
    campaign = named_campaign(request)
    return caller_in(request, campaign) if campaign else callers.with_no_campaign(f"user:{request.user.pk}")


def _editor_text(request: HttpRequest) -> preview.EditorText:
    form = PreviewForm(request.POST)
    if not form.is_valid():
        raise Refusal(form.errors.as_text())
    return preview.EditorText(**form.cleaned_data)
