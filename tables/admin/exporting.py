"""Export in the admin."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.http import content_disposition_header

from rolls.core.errors import Refusal
from tables import formats
from tables.admin.base import BaseTableAdmin
from tables.models import RandomTable
from tables.storage import exporting


class ExportAdmin(BaseTableAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [self.route("export/", self.export_view, "export"), *super().get_urls()]

    @admin.action(description="Export the selected tables")
    def export_tables(self, request: HttpRequest, tables: QuerySet[RandomTable]) -> HttpResponse:
        return self._export_page(request, list(tables.defer("text", "words")), with_used=True)

    def export_view(self, request: HttpRequest) -> HttpResponse:
        wanted, format_name = set(request.POST.get("ids", "").split()), request.POST.get("format", "json")
        with_used = "with_used" in request.POST
        visible = self.get_queryset(request).defer("text", "words").order_by("slug").iterator()
        records = [record for record in visible if str(record.pk) in wanted]
        try:
            export = exporting.export([record.pk for record in records], format_name, with_used=with_used)
        except Refusal as refusal:
            messages.error(request, f"Nothing was exported. {refusal}")
            return redirect("admin:tables_randomtable_changelist")
        if export.notes and request.POST.get("accepted") != format_name:
            return self._export_page(request, records, with_used=with_used, chosen=format_name, notes=export.notes)
        disposition = content_disposition_header(True, export.filename)
        return HttpResponse(export.data, content_type=export.content_type, headers={"Content-Disposition": disposition})

    def _export_page(self, request: HttpRequest, records: list[RandomTable], **context: Any) -> HttpResponse:
        context |= {
            "ids": " ".join(str(record.pk) for record in records),
            "count": len(records),
            "used": [record.slug for record in exporting.used_by(records)],
            "formats": {name: export_format.label for name, export_format in formats.EXPORT_FORMATS.items()},
        }
        return self.page(request, "transfer/export", "Export tables", **context)
