"""What the table admin's pages share."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from rolls.campaigns import callers
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Campaign
from rolls.campaigns.scoping import ScopedAdmin, filtered_campaign
from tables.engine.entry_checks import Problem
from tables.models import RandomTable


def editor_url(record: RandomTable, campaign: Campaign | None = None) -> str:
    """A built-in table belongs to no campaign, so its address names the one that it is seen from."""
    query = {"campaign": campaign.pk} if campaign and record.is_builtin else None
    return reverse("admin:tables_randomtable_change", args=[record.pk], query=query)


def named_campaign(request: HttpRequest) -> Campaign | None:
    """The campaign that a form or the list's filter names, or else the GM's only one."""
    campaigns = {str(campaign.pk): campaign for campaign in Campaign.objects.run_by(request.user)}
    named = request.POST.get("campaign") or request.GET.get("campaign") or filtered_campaign(request)
    if not named:
        return next(iter(campaigns.values())) if len(campaigns) == 1 else None
    if named not in campaigns:
        raise Http404
    return campaigns[named]


def caller_in(request: HttpRequest, campaign: Campaign) -> Caller:
    return callers.for_user(request.user, campaign.slug)


def report_save(request: HttpRequest, message: str, problems: Sequence[Problem]) -> None:
    if count := len(problems):
        messages.warning(request, f"{message} The preview marks {count} problem{pluralize(count)}.")
    else:
        messages.success(request, message)


class BaseTableAdmin(ScopedAdmin[RandomTable]):
    """A GM's own tables, deleted ones included, and the built-in ones to read."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[RandomTable]:
        campaigns = list(Campaign.objects.run_by(request.user).values_list("pk", flat=True))
        return RandomTable.objects.filter(Q(campaign__in=campaigns) | Q(campaign=None))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return Campaign.objects.run_by(request.user).exists()

    def has_change_permission(self, request: HttpRequest, obj: RandomTable | None = None) -> bool:
        return request.user.is_active and not (obj and obj.is_builtin)

    def has_delete_permission(self, request: HttpRequest, obj: RandomTable | None = None) -> bool:
        return self.has_change_permission(request, obj) and not (obj and obj.deleted_at)

    def route(self, pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        return path(pattern, self.admin_site.admin_view(view), name=f"tables_randomtable_{name}")

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/tables/{template}.html", context)

    def question(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        """A page whose form sends this request again, with the answer added."""
        sent = [(name, value) for name, values in request.POST.lists() for value in values]
        return self.page(request, f"randomtable/{template}", title, sent=sent, **context)
