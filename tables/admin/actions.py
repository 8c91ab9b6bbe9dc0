"""Actions on tables. A built-in table is in no campaign, so the GM may be asked for one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from rolls.campaigns.models import Campaign
from rolls.core.errors import Refusal
from tables.admin.base import BaseTableAdmin, caller_in, editor_url, named_campaign
from tables.engine.links import reaches
from tables.models import Pool, RandomTable
from tables.services.draws import roll_table
from tables.storage import editing, pools
from tables.storage.finder import TableFinder

# Acts on one table. It returns what to tell the GM and the table that it made, if any.
Action = Callable[[RandomTable, Campaign], tuple[str, RandomTable | None]]

MAX_SELECTED = 100


class ActionsAdmin(BaseTableAdmin):
    def for_each(self, request: HttpRequest, records: QuerySet[RandomTable], action: Action) -> HttpResponse | None:
        chosen = list(records.select_related("campaign")[: MAX_SELECTED + 1])
        if len(chosen) > MAX_SELECTED:
            messages.error(request, f"This action takes {MAX_SELECTED} tables at a time, so nothing was done.")
            return None
        named = named_campaign(request)
        pairs = [(record, campaign) for record in chosen if (campaign := record.campaign or named)]
        if len(pairs) < len(chosen):
            campaigns = Campaign.objects.run_by(request.user)
            return self.question(request, "choose_campaign", "In which campaign?", campaigns=campaigns)
        made = [_attempt(request, action, record, campaign) for record, campaign in pairs]
        if len(chosen) == 1 and (made[0] or "from_editor" in request.POST):
            return redirect(editor_url(made[0] or chosen[0], named))
        return None

    @admin.action(description="Roll")
    def roll(self, request: HttpRequest, records: QuerySet[RandomTable]) -> Any:
        return self.for_each(request, records, partial(_roll, request, secret=False))

    @admin.action(description="Roll in secret")
    def roll_secretly(self, request: HttpRequest, records: QuerySet[RandomTable]) -> Any:
        return self.for_each(request, records, partial(_roll, request, secret=True))

    @admin.action(description="Duplicate")
    def duplicate(self, request: HttpRequest, records: QuerySet[RandomTable]) -> Any:
        def action(record: RandomTable, campaign: Campaign) -> tuple[str, RandomTable]:
            made = editing.duplicate(campaign.pk, record, by=request.user.get_username())
            return format_html('Made <a href="{}">{}</a> in {}.', editor_url(made), made, campaign), made

        return self.for_each(request, records, action)

    @admin.action(description="Copy a built-in table into the campaign")
    def copy_builtin(self, request: HttpRequest, records: QuerySet[RandomTable]) -> Any:
        def action(record: RandomTable, campaign: Campaign) -> tuple[str, RandomTable]:
            if not record.is_builtin:
                raise Refusal("It is not built in. Duplicate it instead.")
            made = editing.copy_into(campaign.pk, record, by=request.user.get_username())
            words = 'Copied <a href="{}">{}</a> into {}, where it takes the place of the built-in table.'
            return format_html(words, editor_url(made), made, campaign), made

        return self.for_each(request, records, action)

    @admin.action(description="Reshuffle")
    def reshuffle(self, request: HttpRequest, records: QuerySet[RandomTable]) -> Any:
        def action(record: RandomTable, campaign: Campaign) -> tuple[str, None]:
            pools.reshuffle(Pool.objects.filter(campaign=campaign, table=record))
            return f"Reshuffled {record} in {campaign}: every drawn row is back.", None

        return self.for_each(request, records, action)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        record = self.get_object(request, object_id)
        if not self.has_delete_permission(request, record):
            raise PermissionDenied
        return self._delete(request, [record]) or redirect("admin:tables_randomtable_changelist")

    @admin.action(description="Delete")
    def delete_selected(self, request: HttpRequest, records: QuerySet[RandomTable]) -> HttpResponse | None:
        if records.filter(campaign=None).exists():
            messages.warning(request, "Built-in tables cannot be deleted, so they are left out.")
        own = list(records.exclude(campaign=None).select_related("campaign").defer("text", "words"))
        return self._delete(request, own) if own else None

    @admin.action(description="Bring back")
    def bring_back(self, request: HttpRequest, records: QuerySet[RandomTable]) -> None:
        for record in records.order_by("-deleted_at"):
            link = format_html('<a href="{}">{}</a>', editor_url(record), record)
            try:
                editing.bring_back(record, by=request.user.get_username())
            except Refusal as refusal:
                messages.error(request, format_html("{} Open {} to change it and save.", refusal.message, link))
            else:
                messages.success(request, format_html("Brought back {}.", link))

    def _delete(self, request: HttpRequest, records: Sequence[RandomTable]) -> HttpResponse | None:
        """Returns a page that asks for confirmation, or None once the tables are deleted."""
        first = records[0]
        what = f"“{first.title}” ({first.slug}) from {first.campaign}"
        if len(records) > 1:
            what = f"{len(records):,} tables"
        if not request.POST.get("post"):
            return self.question(request, "delete", f"Delete {what}?", doomed=_with_users(records))
        editing.delete(records)
        url = reverse("admin:tables_randomtable_changelist", query={"deleted": "yes"})
        messages.success(request, format_html('Deleted {}. <a href="{}">Deleted tables</a> can come back.', what, url))
        return None


def _attempt(request: HttpRequest, action: Action, record: RandomTable, campaign: Campaign) -> RandomTable | None:
    try:
        message, made = action(record, campaign)
    except Refusal as refusal:
        messages.error(request, f"{record}: {refusal.message}")
        return None
    messages.success(request, message)
    return made


def _roll(request: HttpRequest, record: RandomTable, campaign: Campaign, *, secret: bool) -> tuple[str, None]:
    caller = caller_in(request, campaign)
    if TableFinder.of(caller).find(record.slug).pk != record.pk:
        raise Refusal(f"{campaign} has its own {record.slug!r}, which hides this one. Roll that instead.")
    drawn = roll_table(caller, {"table": record.slug, "secret": secret})
    left = "" if drawn.remaining is None else f" · {drawn.remaining:,} left"
    entry = f"{'Secret roll' if secret else 'Roll'} #{drawn.number} in the log"
    html = '<strong dir="auto">{}</strong> <span class="quiet">{}{} · <a href="{}">{}</a></span>'
    return format_html(html, drawn.entries[0]["resolved"], record, left, campaign.get_absolute_url(), entry), None


def _with_users(records: Sequence[RandomTable]) -> list[tuple[RandomTable, list[RandomTable]]]:
    """Pairs each table with the remaining tables that refer to it. Those that are referred to come first."""
    deleting, users = set(records), defaultdict(list)
    neighbours = RandomTable.objects.in_use().filter(campaign__in={record.campaign_id for record in records})
    for user in neighbours.exclude(refers_to="", computing__isnull=True).without_text():
        if user in deleting:
            continue
        links = user.links
        slugs = set(links.ids)
        if links.patterns:
            slugs.update(record.slug for record in records if reaches(links.patterns, record.slug))
        for slug in slugs:
            users[user.campaign_id, slug].append(user)
    pairs = [(record, users[record.campaign_id, record.slug]) for record in records]
    return sorted(pairs, key=lambda pair: not pair[1])
