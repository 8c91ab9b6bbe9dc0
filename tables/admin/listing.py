"""The list of tables with its filters, and the admin that all the parts make up."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import Count, F, Prefetch, QuerySet, prefetch_related_objects
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from rolls.campaigns.models import Campaign
from rolls.campaigns.scoping import CampaignFilter
from tables.admin.actions import ActionsAdmin
from tables.admin.editor import EditorAdmin
from tables.admin.exporting import ExportAdmin
from tables.admin.importing import ImportAdmin
from tables.admin.versions import VersionsAdmin
from tables.models import DECK, Pool, RandomTable, split_tags
from tables.storage import pools

_TAGS_SHOWN = 40


class OwnerFilter(CampaignFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.empty_value_display = SafeString("Built in")

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(campaign.pk, str(campaign)) for campaign in Campaign.objects.run_by(request.user)]


class GenreFilter(admin.SimpleListFilter):
    title = parameter_name = "genre"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        tables = model_admin.get_queryset(request).in_use().exclude(genre="")
        return list(tables.order_by("genre").values_list("genre", "genre").distinct())

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        """A table with no genre suits every genre."""
        genres = [genre for genre, _ in self.lookup_choices if genre == self.value()]
        return queryset.filter(genre__in=["", *genres]) if self.value() else queryset


class TagFilter(admin.SimpleListFilter):
    title = parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        """The tags commonest in the GM's own tables, then built-in ones. The search finds the others."""
        uses = Counter[str]()
        self._matching = []
        in_use = model_admin.get_queryset(request).in_use().order_by()
        for tags, own_tables in in_use.values_list("tags").annotate(Count("campaign")):
            names = split_tags(tags.casefold())
            uses.update(dict.fromkeys(names, own_tables))
            if self._wanted() in names:
                self._matching.append(tags)
        shown = {tag for tag, _ in uses.most_common(_TAGS_SHOWN)}
        if self._wanted():
            shown.add(self._wanted())
        return [(tag, tag) for tag in sorted(shown)]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(tags__in=self._matching) if self._wanted() else queryset

    def _wanted(self) -> str:
        return (self.value() or "").casefold()


class DeletedFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "deleted"

    @classmethod
    def is_on(cls, request: HttpRequest) -> bool:
        return request.GET.get(cls.parameter_name) == "yes"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Deleted")]

    def choices(self, changelist: Any) -> Iterator[Any]:
        default, deleted = super().choices(changelist)
        yield from ({**default, "display": "In use"}, deleted)

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(deleted_at__isnull=not self.is_on(request))


class TableList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        self.queryset = self.queryset.defer("description", "credit", "words", "text")
        super().get_results(request)
        decks = Pool.objects.filter(name=DECK, campaign__in=Campaign.objects.run_by(request.user))
        shown = [record for record in self.result_list if record.no_repeats]
        prefetch_related_objects(shown, Prefetch("pools", decks.select_related("campaign"), to_attr="decks"))


@admin.register(RandomTable)
class TableAdmin(ImportAdmin, ExportAdmin, EditorAdmin, VersionsAdmin, ActionsAdmin):
    list_display = ("title", "table_id", "kept_in", "size", "labels", "changed")
    list_filter = (("campaign", OwnerFilter), GenreFilter, TagFilter, DeletedFilter)
    list_select_related = ("campaign",)
    list_per_page = 50
    ordering = (F("campaign").asc(nulls_last=True), "slug")
    search_fields = ("words",)
    search_help_text = "Searches titles, ids, tags and entries."
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions = (
        "roll",
        "roll_secretly",
        "duplicate",
        "copy_builtin",
        "export_tables",
        "reshuffle",
        "delete_selected",
        "bring_back",
    )

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return TableList

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        title = "Deleted tables" if DeletedFilter.is_on(request) else "Tables"
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[QuerySet[Any], bool]:
        return queryset.matching(search_term), False

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request).items()
        return {name: action for name, action in actions if (name == "bring_back") == DeletedFilter.is_on(request)}

    @admin.display(description="Id", ordering="slug")
    def table_id(self, record: RandomTable) -> str:
        return format_html("<code>{}</code>", record.slug)

    @admin.display(description="Campaign")
    def kept_in(self, record: RandomTable) -> str:
        return str(record.campaign or "Built in")

    @admin.display(description="Rows", ordering="entry_count")
    def size(self, record: RandomTable) -> str:
        rows = f"{record.entry_count:,} on {record.dice}" if record.dice else f"{record.entry_count:,}"
        return format_html("{}{}", rows, _cards_left(record) if record.no_repeats else "")

    @admin.display(description="Genre and tags")
    def labels(self, record: RandomTable) -> str:
        shared = "players may use" if record.players_may_use and not record.is_builtin else ""
        labels = [("genre", record.genre), *(("", tag) for tag in record.tag_list), ("shared", shared)]
        return format_html_join(" ", '<span class="chip {}">{}</span>', (label for label in labels if label[1]))

    @admin.display(description="Changed", ordering="updated_at")
    def changed(self, record: RandomTable) -> str:
        if record.deleted_at:
            return f"deleted {naturaltime(record.deleted_at)}"
        return "" if record.is_builtin else str(naturaltime(record.updated_at))


def _cards_left(record: Any) -> str:
    if not record.decks:
        return format_html(' <span class="chip deck">all {} left</span>', f"{record.entry_count:,}")
    return format_html_join("", ' <a class="chip deck" href="{}">{}</a>', map(_deck_link, record.decks))


def _deck_link(deck: Pool) -> tuple[str, str]:
    where = f" in {deck.campaign}" if deck.table.is_builtin else ""
    return reverse("admin:tables_pool_change", args=[deck.pk]), f"{len(pools.left_in(deck)):,} left{where}"
