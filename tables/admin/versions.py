"""A table's history: who saved what, and putting it back."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from rolls.core.errors import Conflict, Refusal
from tables.admin.base import BaseTableAdmin, editor_url, report_save
from tables.admin.diff import compare
from tables.storage import editing

_PER_PAGE = 25


class RestoreForm(forms.Form):
    based_on = forms.IntegerField()
    seen_deleted = forms.BooleanField(required=False)


class VersionsAdmin(BaseTableAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<object_id>/history/<int:number>/", self.version_view, "version"),
            self.route("<object_id>/history/<int:number>/restore/", require_POST(self.restore_view), "restore"),
            *super().get_urls(),
        ]

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return self.version_view(request, object_id)

    def version_view(self, request: HttpRequest, object_id: str, number: int | None = None) -> HttpResponse:
        record = self.get_object(request, object_id)
        version = get_object_or_404(record.versions, number=number or record.version)
        earlier = record.versions.filter(number__lt=version.number).first()
        own_page = record.versions.filter(number__gt=version.number).count() // _PER_PAGE + 1
        return self.page(
            request,
            "randomtable/history",
            f"History of {record.title}",
            original=record,
            versions=Paginator(record.versions.defer("values"), _PER_PAGE).get_page(request.GET.get("page", own_page)),
            version=version,
            changes=earlier and compare(earlier.saved_values(), version.saved_values()),
            restoring=compare(record.edited_values(), version.saved_values()),
        )

    def restore_view(self, request: HttpRequest, object_id: str, number: int) -> HttpResponse:
        version = get_object_or_404(self.get_object(request, object_id).versions, number=number)
        if not (form := RestoreForm(request.POST)).is_valid():
            raise Http404
        was_deleted = bool(version.table.deleted_at)
        try:
            if was_deleted and not form.cleaned_data["seen_deleted"]:
                raise Conflict("This table was deleted while the page was open. Restore it again to bring it back.")
            problems = editing.restore(version, by=request.user.get_username(), based_on=form.cleaned_data["based_on"])
        except Refusal as refusal:
            messages.error(request, f"Version {number} was not restored. {refusal.message}")
            return redirect("admin:tables_randomtable_version", object_id, number)
        in_use = " The table is in use again." if was_deleted else ""
        report_save(request, f"Restored version {number}, as version {version.table.version}.{in_use}", problems)
        return redirect(editor_url(version.table))
