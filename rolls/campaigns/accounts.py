"""The owner's part of the admin: accounts, and the invitations that make them."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html

from rolls import network
from rolls.campaigns import invitations
from rolls.campaigns.models import Campaign, Invitation
from rolls.campaigns.scoping import FilteredAdmin, GradualDeletionAdmin, M
from rolls.log.deleting import delete_gradually


class OwnerAdmin(FilteredAdmin[M]):
    """Only an owner may use it, whatever Django's own permissions say."""

    def has_module_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return request.user.is_active and request.user.is_superuser

    has_view_permission = has_add_permission = has_change_permission = has_delete_permission = has_module_permission


class MultipleChoiceField(forms.ModelMultipleChoiceField[Any]):
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # from SQLite, for an id past 64 bits
            raise forms.ValidationError("Choose from the list.") from None


class NewPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    """Django's form can also disable a password, which here would leave no way to sign in."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.pop("usable_password", None)


class AccountForm(UserChangeForm[User]):
    password: Any = None  # Django would show the hash's algorithm and salt
    is_active = forms.BooleanField(
        label="Active", required=False, help_text="Untick it to suspend the GM. Their keys and apps stop too."
    )
    is_superuser = forms.BooleanField(
        label="Owner", required=False, help_text="An owner runs every campaign, and manages accounts."
    )
    campaigns = MultipleChoiceField(
        Campaign.objects.playable(), required=False, widget=forms.CheckboxSelectMultiple, label="Runs"
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["campaigns"] = list(self.instance.campaigns.all())


class AccountAdmin(OwnerAdmin[User], GradualDeletionAdmin[User], UserAdmin[User]):
    form = AccountForm
    change_password_form = NewPasswordForm
    change_user_password_template = "admin/new_password.html"
    fieldsets = ((None, {"fields": ("username", "reset", "is_active", "is_superuser", "campaigns", "last_login")}),)
    readonly_fields = ("reset", "last_login")
    list_display = ("username", "is_owner", "is_active", "last_login")
    list_filter = ("is_active",)
    search_fields = ("username",)
    filter_horizontal = ()

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return redirect("admin:campaigns_invitation_add")  # so that the new GM chooses their own password

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if obj == request.user:  # an owner who stepped down could leave Rollbook without one
            for name in ("is_active", "is_superuser"):
                form.base_fields[name] = copy(form.base_fields[name])
                form.base_fields[name].disabled = True
        return form

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_delete_permission(request, obj) and obj != request.user

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        doomed = User.objects.filter(pk__in=list(queryset.values_list("pk", flat=True)))
        doomed.update(is_active=False)  # so that nothing new is made for them meanwhile
        delete_gradually(doomed)

    def get_deleted_objects(self, objs: Iterable[Model], request: HttpRequest) -> Any:
        """Django would list every row that refers to the account, by names that mean nothing to a GM."""
        users = list(objs)
        doomed = User.objects.filter(pk__in=[user.pk for user in users])
        counts = {
            "accounts": len(users),
            "keys that they made": doomed.filter(keys__isnull=False, keys__revoked_at=None).count(),
            "connected apps": doomed.filter(connections__isnull=False).count(),
        }
        refused = {"your own account"} if request.user in users else set()
        return users, {what: count for what, count in counts.items() if count}, refused, []

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        form.instance.campaigns.set(form.cleaned_data["campaigns"])

    @admin.display(boolean=True, description="Owner", ordering="is_superuser")
    def is_owner(self, user: User) -> bool:
        return user.is_superuser

    @admin.display(description="Password")
    def reset(self, user: User) -> str:
        url = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a class="button" href="{}">Set a new password</a>', url)


class InvitationAdmin(OwnerAdmin[Invitation]):
    fields = ("campaign",)
    list_display = ("__str__", "campaign", "made_by", "expires_at")
    list_select_related = ("campaign", "made_by")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invitation]:
        return Invitation.objects.filter(makes_owner=False).order_by("-pk")

    def has_change_permission(self, request: HttpRequest, obj: Invitation | None = None) -> bool:
        return False

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs |= {"queryset": Campaign.objects.playable(), "empty_label": "None: they start their own"}
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        obj.made_by_id = request.user.pk
        path = reverse("welcome", args=[invitations.issue(obj)])
        link = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
        link = network.for_other_devices(link)
        words = "Send this link to the new GM. It works once, for {} days, and is shown only now.{}"
        copyable = render_to_string("copyable.html", {"text": link})
        self.message_user(request, format_html(words, invitations.LIFETIME.days, copyable))

    @admin.display(description="Expires")
    def expires_at(self, invitation: Invitation) -> datetime:
        return invitation.created_at + invitations.LIFETIME
