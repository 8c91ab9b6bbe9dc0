"""The admin's base classes. They keep each GM to their own campaigns, and each edit from undoing another."""

from typing import Any, TypeVar

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.db import models, transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict

from rolls import stale
from rolls.campaigns.models import Campaign

M = TypeVar("M", bound=models.Model)

CAMPAIGN_FILTER = "campaign__id__exact"


def filtered_campaign(request: HttpRequest) -> str | None:
    """The id of the campaign that a list is filtered to. Django hands the filters on to the list's Add page."""
    return request.GET.get(CAMPAIGN_FILTER) or QueryDict(request.GET.get("_changelist_filters")).get(CAMPAIGN_FILTER)


class CampaignFilter(admin.RelatedFieldListFilter):
    """Django's own would list every campaign's name."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(campaign.pk, str(campaign)) for campaign in Campaign.objects.visible_to(request.user)]


class StaleCheckingAdmin(admin.ModelAdmin[M]):
    """A form that has stood open never undoes what someone else has since done."""

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"] and context["original"].pk:
            context["stale_mark"] = stale.mark(request, context["adminform"].form)
        return super().render_change_form(request, context, *args, **kwargs)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if object_id is None or stale.SHOWN not in request.POST:
            return super().changeform_view(request, object_id, form_url, extra_context)
        with transaction.atomic():
            stored = self._locked(request, unquote(object_id))
            if self.has_change_permission(request, stored):
                stale.check(request, self.get_form(request, stored, change=True)(instance=stored))
            return super().changeform_view(request, object_id, form_url, extra_context)

    def _locked(self, request: HttpRequest, object_id: str) -> M:
        """Nothing may change the row between the check and the save. Its campaign is locked first, as everywhere."""
        if found := self.get_object(request, object_id):
            if campaign_id := getattr(found, "campaign_id", None):
                Campaign.objects.locked().filter(pk=campaign_id).first()
            self.model._base_manager.select_for_update(no_key=True).filter(pk=found.pk).first()
            found = self.get_object(request, object_id)
        if found is None:
            raise Http404
        return found


class FilteredAdmin(StaleCheckingAdmin[M]):
    """Its list takes only the filters that it shows. Django's takes any lookup, a regular expression included."""

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        names = map(_filter_name, self.list_filter)
        return any(lookup == name + ending for name in names for ending in ("", "__exact", "__id__exact", "__isnull"))


def _filter_name(list_filter: Any) -> str:
    """Django takes a field's name, a pair of that and a filter class, or a class that names its own parameter."""
    if isinstance(list_filter, tuple):
        return str(list_filter[0])
    return str(getattr(list_filter, "parameter_name", list_filter))


class GradualDeletionAdmin(admin.ModelAdmin[M]):
    """For rows that many others belong to. Its `delete_queryset` does all deleting, in short transactions."""

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Django's own view without its transaction, which on SQLite would hold up every campaign's rolls."""
        return self._delete_view(request, object_id, extra_context)  # type: ignore[attr-defined, no-any-return]

    def delete_model(self, request: HttpRequest, obj: M) -> None:
        self.delete_queryset(request, self.model._base_manager.filter(pk=obj.pk))


class ScopedAdmin(FilteredAdmin[M]):
    """Any GM may use it, on the rows of the campaigns that they run. Another campaign's row is a 404."""

    campaign_path = "campaign"

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[M]:
        visible = list(Campaign.objects.visible_to(request.user).values_list("pk", flat=True))
        return super().get_queryset(request).filter(**{f"{self.campaign_path}__in": visible})

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> M:
        if (found := super().get_object(request, object_id, from_field)) is None:
            raise Http404
        return found

    def get_readonly_fields(self, request: HttpRequest, obj: M | None = None) -> tuple[str, ...]:
        fixed = ("campaign",) if obj and self.campaign_path == "campaign" else ()
        return (*super().get_readonly_fields(request, obj), *fixed)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Campaign:
            campaigns = Campaign.objects.run_by(request.user)
            listed = [campaign for campaign in campaigns if str(campaign.pk) == filtered_campaign(request)]
            kwargs |= {"queryset": campaigns, "initial": listed[0] if listed else campaigns.order_by("pk").first()}
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return request.user.is_active

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return request.user.is_active

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return request.user.is_active
