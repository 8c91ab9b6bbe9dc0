from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.forms.models import construct_instance
from django.forms.utils import flatatt
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from rolls.campaigns.admin import DeletesRollsAdmin
from rolls.campaigns.models import Campaign, GameSession
from rolls.campaigns.scoping import CampaignFilter, ScopedAdmin
from rolls.campaigns.services import make_current
from rolls.core.errors import Refusal
from rolls.core.text import shorten
from rolls.journal.admin import JournalEntryAdmin
from rolls.log import amendments, queries, reading, snapshots
from rolls.models import JournalEntry, Roll, SavedRoll
from rolls.requests.admin import RollRequestAdmin
from rolls.requests.models import RollRequest
from rolls.services import saved, sessions
from rolls.trackers import admin as _trackers  # noqa: F401  (importing it registers its pages)

MAX_INDEXED_DEPTH = 500  # a search through the index reads the rolls of the earlier pages too

admin.site.register(JournalEntry, JournalEntryAdmin)
admin.site.register(RollRequest, RollRequestAdmin)


class LongSelect(forms.Select):
    """Django renders a template for each option, which is slow for a campaign of a thousand sessions."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices = ((key, " selected" if str(key) == str(value) else "", label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', choices)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(self.attrs | (attrs or {})), options)


class UncountedList(ChangeList):
    """Pages by "newer" and "older", since counting the pages would read the whole log."""

    def get_results(self, request: HttpRequest) -> None:
        if not 1 <= self.page_num < 2**31:
            raise IncorrectLookupParameters
        start = (self.page_num - 1) * self.list_per_page
        rolls = self._rolls(request, start, start + self.list_per_page + 1)
        self.result_list = rolls[: self.list_per_page]
        self.result_count = self.full_result_count = len(self.result_list)
        self.paginator = Paginator(self.result_list, self.list_per_page)
        self.show_admin_actions, self.can_show_all, self.multi_page = True, False, False
        self.newer_url = self.page_num > 1 and self.get_query_string({PAGE_VAR: self.page_num - 1})
        self.older_url = len(rolls) > self.list_per_page and self.get_query_string({PAGE_VAR: self.page_num + 1})

    def _rolls(self, request: HttpRequest, start: int, stop: int) -> list[Roll]:
        if not self.query.split() or stop > MAX_INDEXED_DEPTH:
            return reading.for_a_list(self.queryset[start:stop])
        wanted, found = queries.Filter(text=self.query), list[Roll]()
        campaigns = Campaign.objects.visible_to(request.user).filter(last_number__gt=0).order_by("-pk")
        for pk in campaigns.values_list("pk", flat=True):
            found += queries.newest(pk, self.queryset.filter(campaign_id=pk), wanted, stop - len(found), as_gm=True)
            if len(found) == stop:
                break
        return found[start:]


class RollForm(forms.ModelForm[Roll]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["session"]
        field.queryset = GameSession.objects.filter(campaign_id=self.instance.campaign_id)
        field.widget = LongSelect(choices=list(sessions.session_names(self.instance.campaign_id).items()))


@admin.register(Roll)
class RollAdmin(ScopedAdmin[Roll]):
    """The log is evidence: nobody adds a roll here, edits its dice or deletes it alone."""

    form = RollForm
    readonly_fields = ("number", "created_at", "who", "via", "result", "seed", "seed_chosen")
    fields = ("campaign", *readonly_fields, *amendments.AMENDABLE)
    list_display = ("number", "label", "short_result", "who", "flags", "campaign", "created_at")
    list_filter = (("campaign", CampaignFilter), "kind", "secret")
    list_select_related = ()  # a join would keep the database from reading the rolls in an index's order
    list_per_page = 50
    search_fields = ("open_words",)
    ordering = ("-campaign_id", "-number")
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER
    actions = ("reveal",)

    class Media:
        css = {"all": ["rollbook/roll-list.css"]}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Roll | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Roll]:
        return super().get_queryset(request).prefetch_related("campaign")

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return UncountedList

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Roll], search_term: str) -> Any:
        return queryset.filter(queries.matching(search_term, as_gm=True)), False

    def save_model(self, request: HttpRequest, obj: Roll, form: Any, change: bool) -> None:
        amendments.amend(obj, **{name: form.cleaned_data[name] for name in form.changed_data})

    def result(self, roll: Roll) -> str:
        return snapshots.summary(roll.data)

    @admin.display(description="Result")
    def short_result(self, roll: Roll) -> str:
        return shorten(roll.brief["gm"]["summary"] if roll.brief else self.result(roll), 100)

    def flags(self, roll: Roll) -> str:
        flags = {
            "secret": roll.secret,
            "chosen seed": roll.seed_chosen,
            "by hand": roll.kind == Roll.Kind.MANUAL or "by_hand" in (roll.brief["gm"] if roll.brief else roll.data),
            "void": roll.void_reason,
        }
        return ", ".join(words for words, applies in flags.items() if applies)

    @admin.action(description="Reveal the selected rolls to the players")
    def reveal(self, request: HttpRequest, rolls: QuerySet[Roll]) -> None:
        revealed = list(rolls.filter(secret=True).order_by("number").only("campaign_id"))
        for roll in revealed:
            amendments.amend(roll, secret=False)
        self.message_user(request, f"Revealed {len(revealed)} roll{pluralize(len(revealed))}.")


class SavedRollForm(forms.ModelForm[SavedRoll]):
    def clean_name(self) -> str:
        return saved.tidy_name(self.cleaned_data["name"])

    def clean(self) -> None:
        if self.errors:
            return
        try:
            saved.check(construct_instance(self, self.instance))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


@admin.register(SavedRoll)
class SavedRollAdmin(ScopedAdmin[SavedRoll]):
    form = SavedRollForm
    fields = ("campaign", "name", "notation", "players_may_use")
    list_display = ("__str__", "notation", "players_may_use", "campaign")
    list_filter = (("campaign", CampaignFilter),)
    search_fields = ("name", "notation")

    def save_model(self, request: HttpRequest, obj: SavedRoll, form: Any, change: bool) -> None:
        saved.save(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, permissions, _ = super().get_deleted_objects(objs, request)
        users = [f"{user} uses it: {user.notation}" for user in saved.users_of(list(objs))]
        return deleted, counts, permissions, users


@admin.register(GameSession)
class GameSessionAdmin(DeletesRollsAdmin[GameSession]):
    fields = ("campaign", "title", "notes", "earlier_notes_link")
    readonly_fields = ("earlier_notes_link",)
    list_display = ("title", "campaign", "started_at", "is_current")
    list_filter = (("campaign", CampaignFilter),)
    search_fields = ("title", "notes")
    actions = ("make_current",)

    def save_model(self, request: HttpRequest, obj: GameSession, form: Any, change: bool) -> None:
        if change:
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            sessions.edit(obj, by=request.user.get_username(), **changes)
        else:
            obj.save()
            make_current(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[GameSession]) -> None:
        sessions.delete(queryset)

    @admin.display(description="Earlier notes")
    def earlier_notes_link(self, session: GameSession) -> str:
        if not session.pk or not session.earlier_notes.exists():
            return "None"
        url = reverse("earlier-notes", args=[session.campaign.slug, session.pk])
        return format_html('<a href="{}">Read or restore them</a>', url)

    @admin.display(boolean=True, description="Current")
    def is_current(self, session: GameSession) -> bool:
        return session.campaign.current_session_id == session.pk

    @admin.action(description="Log new rolls in the selected session")
    def make_current(self, request: HttpRequest, selected: QuerySet[GameSession]) -> None:
        for session in selected.order_by("pk"):
            make_current(session)
            self.message_user(request, f"New rolls in {session.campaign} go into {session}.")
