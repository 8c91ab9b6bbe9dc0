from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import CASCADE, ManyToManyField, Model, QuerySet
from django.forms import CheckboxSelectMultiple
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html

from rolls.campaigns import accounts
from rolls.campaigns.models import Campaign, Invitation, Key
from rolls.campaigns.scoping import CampaignFilter, GradualDeletionAdmin, M, ScopedAdmin
from rolls.log.deleting import empty_gradually

admin.site.unregister([Group, User])  # campaigns decide who may do what
admin.site.register(User, accounts.AccountAdmin)
admin.site.register(Invitation, accounts.InvitationAdmin)


class DeletesRollsAdmin(GradualDeletionAdmin[M], ScopedAdmin[M]):
    """Confirms a deletion with counts. Django would list every roll, then refuse because a roll cannot be deleted."""

    def get_deleted_objects(self, objs: Iterable[Model], request: HttpRequest) -> Any:
        doomed = list(objs)
        counts = {self.opts.verbose_name_plural: len(doomed)}
        for relation in self.opts.related_objects:
            model: Any = relation.related_model
            related = model._base_manager.filter(**{f"{relation.field.name}__in": doomed})
            if relation.on_delete is CASCADE and (count := related.count()):
                counts[model._meta.verbose_name_plural] = count
        return [str(item) for item in doomed], counts, set(), []


@admin.register(Campaign)
class CampaignAdmin(DeletesRollsAdmin[Campaign]):
    campaign_path = "pk"
    list_display = ("name", "slug", "current_session", "log")
    list_select_related = ("current_session",)
    prepopulated_fields = {"slug": ("name",)}
    formfield_overrides = {
        ManyToManyField: {"form_class": accounts.MultipleChoiceField, "widget": CheckboxSelectMultiple}
    }

    def get_queryset(self, request: HttpRequest) -> QuerySet[Campaign]:
        return Campaign.objects.run_by(request.user).with_roll_count()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Campaign]) -> None:
        for doomed in Campaign.objects.filter(pk__in=queryset.values("pk")):
            empty_gradually(doomed)
            with transaction.atomic():
                if campaign := Campaign.objects.locked().filter(pk=doomed.pk).first():
                    campaign.delete()

    def get_view_on_site_url(self, obj: Campaign | None = None) -> str | None:
        return obj.get_absolute_url() if obj else None

    def get_fields(self, request: HttpRequest, obj: Campaign | None = None) -> Any:
        return ("name", "slug", "gms") if request.user.is_superuser else ("name", "slug")

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change:
            form.instance.gms.add(request.user)

    @admin.display(description="Log")
    def log(self, campaign: Any) -> str:
        rolls = f"{campaign.roll_count:,} roll{pluralize(campaign.roll_count)}"
        return format_html('<a href="{}">{}</a>', campaign.get_absolute_url(), rolls)


@admin.register(Key)
class KeyAdmin(ScopedAdmin[Key]):
    readonly_fields = ("start", "maker", "created_at", "state", "revoked_at")
    fields = ("campaign", "name", "role", *readonly_fields)
    list_display = ("name", "start", "campaign", "role", "maker", "created_at", "state")
    list_filter = (("campaign", CampaignFilter), "role")
    actions = ("revoke",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Key]:
        keys: Any = super().get_queryset(request)
        return keys.with_stopped().select_related("campaign")  # type: ignore[no-any-return]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # the Connect page makes keys, since it can show the secret once

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        subtitle = format_html('Make keys on the <a href="{}">Connect page</a>.', reverse("connect"))
        return super().changelist_view(request, {"subtitle": subtitle, **(extra_context or {})})

    @admin.display(description="Made by", ordering="made_by__username")
    def maker(self, key: Key) -> str:
        return key.made_by.get_username() if key.made_by else "No account"

    def state(self, key: Any) -> str:
        if key.revoked_at:
            return "Revoked"
        return "Stopped: its maker is suspended, or no longer runs the campaign" if key.is_stopped else "Works"

    @admin.action(description="Revoke the selected keys")
    def revoke(self, request: HttpRequest, keys: Any) -> None:
        self.message_user(request, f"Keys revoked: {keys.revoke()}.")
