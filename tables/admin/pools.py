"""Decks and no-repeat sessions. Every change goes through `tables.storage.pools`, which holds the campaign's lock."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from rolls.campaigns.scoping import CampaignFilter, ScopedAdmin
from rolls.core.errors import Refusal
from rolls.core.text import require_storable
from tables.models import DECK, Pool
from tables.storage import pools

_ROWS_PER_PAGE = 100


class PoolForm(forms.ModelForm[Pool]):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name == DECK:
            raise forms.ValidationError("A session needs an id.")
        try:
            pools.require_free_name(self.instance, name)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        return name


@admin.register(Pool)
class PoolAdmin(ScopedAdmin[Pool]):
    form = PoolForm
    readonly_fields = ("table", "used_at")
    list_display = ("drawn_from", "session", "campaign", "left", "used_at")
    list_filter = (("campaign", CampaignFilter),)
    list_per_page = 50
    ordering = ("for_players", "-used_at")
    search_fields = ("name", "table__title", "table__slug")
    actions = ("reshuffle",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pool]:
        in_use = super().get_queryset(request) & Pool.objects.in_use()
        return in_use.select_related("campaign", "table").defer("table__text", "table__words")

    def get_urls(self) -> list[URLPattern]:
        put_back = self.admin_site.admin_view(require_POST(self.put_back_view))
        return [path("<object_id>/put-back/", put_back, name="tables_pool_put_back"), *super().get_urls()]

    def get_fields(self, request: HttpRequest, obj: Pool | None = None) -> Any:
        return ("table", "campaign", "used_at", *(["name"] if obj and obj.name != DECK else []))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # a draw opens one

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        pool = context["original"]
        remaining = pools.left_in(pool)
        table, row_of_key = remaining.table.table, remaining.table.row_of_key

        def text_of(row: int) -> str:
            return table.row_text(table.rows[row])

        keys = [key for key in pool.drawn.order_by("-pk").values_list("key", flat=True) if key in row_of_key]
        page = Paginator(keys, _ROWS_PER_PAGE).get_page(request.GET.get("page"))
        left_page = Paginator(remaining.rows(), _ROWS_PER_PAGE).get_page(request.GET.get("left_page"))
        context |= {
            "title": str(pool),
            "subtitle": None,
            "page": page,
            "drawn": [(key, text_of(row_of_key[key]), row_of_key[key] in remaining.secret) for key in page],
            "left": len(remaining),
            "left_page": left_page,
            "left_rows": [text_of(row) for row in left_page],
        }
        context["show_save"] = context["show_save_and_continue"] = pool.name != DECK  # a deck has no name to change
        return super().render_change_form(request, context, *args, **kwargs)

    def put_back_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        pool = self.get_object(request, object_id)
        keys = None if "all" in request.POST else [require_storable(key) for key in request.POST.getlist("key")]
        pools.reshuffle(Pool.objects.filter(pk=pool.pk), keys)
        self.message_user(request, f"Put back. There are now {self.left(pool)} left.")
        return redirect("admin:tables_pool_change", pool.pk)

    def save_model(self, request: HttpRequest, obj: Pool, form: Any, change: bool) -> None:
        if "name" in form.changed_data:
            pools.rename(obj, obj.name)

    def get_deleted_objects(self, objs: Iterable[Pool], request: HttpRequest) -> Any:
        names = [str(pool) for pool in objs]  # Django would list every drawn row's key
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Pool) -> None:
        pools.delete(Pool.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Pool]) -> None:
        pools.delete(queryset)

    @admin.display(description="Table", ordering="table")
    def drawn_from(self, pool: Pool) -> str:
        """A campaign's copy of a built-in table has the same title and id, and a pool of its own."""
        return f"{pool.table}, built in" if pool.table.is_builtin else str(pool.table)

    @admin.display(description="Session id", ordering="name")
    def session(self, pool: Pool) -> str:
        if pool.name == DECK:
            return "The campaign's deck"
        return f"{pool.name} (the players')" if pool.for_players else pool.name

    def left(self, pool: Pool) -> str:
        return f"{len(pools.left_in(pool)):,} of {pool.table.entry_count:,}"

    @admin.action(description="Reshuffle")
    def reshuffle(self, request: HttpRequest, selected: QuerySet[Pool]) -> None:
        pools.reshuffle(selected)
        self.message_user(request, f"Pools reshuffled: {selected.count()}.")
