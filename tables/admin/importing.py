"""Import in the admin: send the files, tick tables in the preview, and confirm."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse

from rolls.campaigns.models import Campaign
from rolls.core.errors import NotFound, Refusal
from rolls.core.limits import MAX_LABEL_LENGTH, MAX_PDF_BYTES
from tables import formats
from tables.admin.base import BaseTableAdmin, editor_url, named_campaign
from tables.engine.ranges import format_range
from tables.engine.table import Row
from tables.formats.naming import slug
from tables.models import ImportPreview
from tables.services import transfer
from tables.storage import previews
from tables.storage.importing import Existing, ImportPlan, Planned

ROWS_PREVIEWED = 100
MOST_ROWS_ON_A_PAGE = 10_000
FEWEST_ROWS_PREVIEWED = 4


class SourceForm(forms.Form):
    campaign = forms.ModelChoiceField(Campaign.objects.none(), empty_label=None)
    text = forms.CharField(widget=forms.Textarea({"rows": 10, "spellcheck": "false"}), required=False, strip=False)
    pages = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)
    title = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)
    roll_dice = forms.BooleanField(required=False)

    def __init__(self, request: HttpRequest, *args: Any) -> None:
        super().__init__(*args)
        campaigns: Any = self.fields["campaign"]
        campaigns.queryset = Campaign.objects.run_by(request.user).order_by("pk")
        self.fields["pages"].widget.attrs["placeholder"] = "All, or such as 12-14, 30"

    def read(self, request: HttpRequest) -> ImportPreview:
        files = [{"name": upload.name or "", "content": upload.read()} for upload in request.FILES.getlist("files")]
        options = {name: self.cleaned_data[name] for name in ("pages", "roll_dice")}
        text = self.cleaned_data["text"]
        args = transfer.ImportArguments.read({"files": files, "text": text if text.strip() else None, **options})
        preview = previews.begin(cast(User, request.user), self.cleaned_data["campaign"])
        try:
            reading = transfer.read_in_turn(preview.campaign_id, args, previews.PageCounter(preview))
        except Exception:
            preview.delete()
            raise
        if title := self.cleaned_data["title"]:
            if len(reading.tables) == 1 and "title" not in reading.tables[0].stated:
                for tables in (reading.tables, reading.unlinked):
                    tables[:] = [_titled(found, title) for found in tables]
            else:
                reading.notes.append(f"The title “{title}” was not used: it is only for a single table that has none.")
        previews.store(preview, reading)
        return preview


def _titled(found: formats.Found, title: str) -> formats.Found:
    """The id follows the title, unless the file gave one."""
    table = found.table
    table_id = table.id if "id" in found.stated else slug(title) or table.id
    return replace(found, table=replace(table, title=title, id=table_id), stated=[*found.stated, "title"])


def _range_or_weight(row: Row) -> str:
    if row.range:
        return format_range(row.range)
    return "" if row.weight == 1 else f"×{row.weight:g}"


def _shown(planned: Planned, row_count: int) -> dict[str, Any]:
    table = planned.table
    rows = [(_range_or_weight(row), row.cells) for row in table.rows[:row_count]]
    return vars(planned) | {"rows": rows, "more": len(table.rows) - len(rows)}


def _shown_unlinked(campaign: Campaign, reading: formats.Reading, row_count: int) -> dict[str, dict[str, Any]]:
    """The tables that differ when links are off, by id."""
    if not (ids := {found.table.id for found in reading.unlinked}):
        return {}
    plan = ImportPlan(campaign.pk, reading.without_links().tables, Existing.REPLACE)
    return {planned.table.id: _shown(planned, row_count) for planned in plan.tables if planned.table.id in ids}


def _ticked_at_first(plan: ImportPlan) -> set[str]:
    """A file of tables is wanted whole, but from a book the GM picks."""
    is_a_book = sum(planned.page is not None for planned in plan.tables) > 1
    return {it.table.id for it in plan.tables if not it.blocker and not (is_a_book and it.page)}


def _own_previews(request: HttpRequest) -> QuerySet[ImportPreview]:
    campaigns = Campaign.objects.run_by(request.user)
    return ImportPreview.objects.filter(user=cast(User, request.user), campaign__in=campaigns)


class ImportAdmin(BaseTableAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("import/", self.import_view, "import"),
            self.route("import/progress/", self.import_progress_view, "import_progress"),
            self.route("import/<slug:token>/", self.import_preview_view, "import_preview"),
            *super().get_urls(),
        ]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        form = SourceForm(request, request.POST) if request.method == "POST" else SourceForm(request)
        is_from_script = form.is_bound and not request.accepts("text/html")
        if not form.is_bound:
            form.initial["campaign"] = named_campaign(request)
        elif form.is_valid():
            try:
                url = reverse("admin:tables_randomtable_import_preview", args=[form.read(request).token])
                return JsonResponse({"preview": url}) if is_from_script else redirect(url)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
        if is_from_script:
            raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
        page = self.page(request, "transfer/source", "Import tables", form=form, most_bytes=MAX_PDF_BYTES)
        page.status_code = 400 if form.errors else 200
        return page

    def import_progress_view(self, request: HttpRequest) -> HttpResponse:
        """How far the PDF that this account sent last has been read."""
        unfinished = _own_previews(request).filter(reading="").order_by("-created_at")
        return JsonResponse(unfinished.values("page", "page_count").first() or {})

    def import_preview_view(self, request: HttpRequest, token: str) -> HttpResponse:
        if not (preview := _own_previews(request).exclude(reading="").filter(token=token).first()):
            raise NotFound("That preview is no longer there, so nothing was imported.", "Send the files again.")
        reading = previews.reading_of(preview)
        if request.method != "POST":
            return self._preview_page(request, preview.campaign, reading)
        ticked, existing = set(request.POST.getlist("ticked")), request.POST.get("existing", "")
        no_links = "no_links" in request.POST
        try:
            wanted = reading.without_links() if no_links else reading
            return self._import_ticked(request, preview.campaign, wanted, ticked, existing)
        except Refusal as refusal:
            page = self._preview_page(
                request, preview.campaign, reading, ticked, error=refusal.message, existing=existing, no_links=no_links
            )
            page.status_code = refusal.status
            return page

    def _preview_page(
        self,
        request: HttpRequest,
        campaign: Campaign,
        reading: formats.Reading,
        ticked: Collection[str] | None = None,
        **context: Any,
    ) -> HttpResponse:
        plan = ImportPlan(campaign.pk, reading.tables, Existing.REPLACE)
        fits = sum(min(len(planned.table.rows), ROWS_PREVIEWED) for planned in plan.tables) <= MOST_ROWS_ON_A_PAGE
        row_count = ROWS_PREVIEWED if fits else FEWEST_ROWS_PREVIEWED
        unlinked = _shown_unlinked(campaign, reading, row_count)
        return self.page(
            request,
            "transfer/preview",
            f"Import into {campaign}",
            notes=reading.notes,
            previews=[_shown(it, row_count) | {"unlinked": unlinked.get(it.table.id)} for it in plan.tables],
            has_links=bool(unlinked),
            ticked=_ticked_at_first(plan) if ticked is None else ticked,
            taken=[planned.table.id for planned in plan.tables if planned.exists],
            **context,
        )

    def _import_ticked(
        self, request: HttpRequest, campaign: Campaign, reading: formats.Reading, ticked: set[str], existing: str
    ) -> HttpResponse:
        if not ticked:
            raise Refusal("No table is ticked. Tick those that you want.")
        chosen = transfer.choose(reading, ticked)
        choice = Existing(existing) if existing in list(Existing) else Existing.REFUSE
        plan = ImportPlan(campaign.pk, chosen.tables, choice)
        plan.apply(by=f"{request.user.get_username()} (import)")
        written = plan.records_to_write
        counts = {"Skipped": len(ticked) - len(written), "Left out": len(reading.tables) - len(ticked)}
        others = "".join(f" {what}: {count:,}." for what, count in counts.items() if count)
        messages.success(request, f"Tables imported: {len(written):,}.{others}")
        for note in chosen.notes[len(reading.notes) :]:
            messages.warning(request, note)
        if len(written) == 1:
            return redirect(editor_url(written[0]))
        return redirect("admin:tables_randomtable_changelist")
