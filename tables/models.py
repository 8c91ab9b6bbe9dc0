from dataclasses import replace
from typing import Any, Self

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from rolls.campaigns.access import Caller, Power
from rolls.campaigns.models import Campaign, new_token
from rolls.core.limits import MAX_ID_LENGTH, MAX_LABEL_LENGTH
from tables.engine.compiled import Compiled
from tables.engine.links import Graph, Links, links_of, reaches
from tables.engine.parts import Template
from tables.engine.table import Table
from tables.engine.template import TABLE_ID
from tables.engine.textform import format_text, parse_saved_text, read_text

DECK = ""  # the name of the pool that a whole campaign shares for a table marked "no repeats"

_PLAIN_FIELDS = ("title", "genre", "description", "credit", "no_repeats", "players_may_use")
EDITED_FIELDS = ("slug", *_PLAIN_FIELDS, "tags", "text")


def split_tags(tags: str) -> tuple[str, ...]:
    return tuple(filter(None, (tag.strip() for tag in tags.split(","))))


class TableQuerySet(models.QuerySet["RandomTable"]):
    def in_use(self) -> Self:
        return self.filter(deleted_at=None)

    def builtin(self) -> Self:
        return self.filter(campaign=None)

    def of_campaign(self, campaign_id: int) -> Self:
        return self.in_use().filter(campaign_id=campaign_id)

    def seen_by(self, caller: Caller) -> Self:
        """The caller's own tables, and the built-in ones that those do not hide."""
        own = self.of_campaign(caller.campaign_id)
        if not caller.may(Power.SEE_SECRETS):
            own = own.filter(players_may_use=True)
        return own | self.builtin().exclude(slug__in=own.values("slug"))

    def titles(self) -> dict[str, str]:
        """The title of each id."""
        return dict(self.values_list("slug", "title"))

    def matching(self, text: str) -> Self:
        """Those that have every word of `text`."""
        return self.filter(*(models.Q(words__contains=word) for word in text.casefold().split()))

    def referring_to(self, slug: str) -> Self:
        return self.filter(refers_to__contains=f" {slug} ")

    def drawing_on(self, slug: str) -> Self:
        """Those that name this id, or compute ids that could be it."""
        computing = self.filter(computing__has_key="patterns").values_list("pk", "computing")
        reaching = [pk for pk, links in computing if reaches(links["patterns"], slug)]
        return self.referring_to(slug) | self.filter(pk__in=reaching)

    def graph(self) -> Graph:
        return Graph(self.links())

    def links(self) -> dict[str, Links]:
        stored = self.order_by().values_list("slug", "refers_to", "computing")
        return {slug: Links(ids.split(), **computing or {}) for slug, ids, computing in stored}

    def without_text(self) -> Self:
        return self.defer("text", "words")


class RandomTable(models.Model):
    """A table in its text form. `tables.storage.editing` saves it, and keeps the derived fields true."""

    campaign = models.ForeignKey(Campaign, null=True, on_delete=models.CASCADE, related_name="tables")  # None: built in
    slug = models.CharField(
        "id",
        max_length=MAX_ID_LENGTH,
        validators=[RegexValidator(TABLE_ID, "Use small letters, digits, '_' and '-'.")],
        help_text="What assistants and other tables call it.",
    )
    title = models.CharField(max_length=MAX_LABEL_LENGTH)
    genre = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, help_text="With none, it suits every genre.")
    tags = models.TextField(blank=True, help_text="Separated by commas.")
    no_repeats = models.BooleanField(default=False, help_text="A deck: a drawn row stays out until it is reshuffled.")
    players_may_use = models.BooleanField(default=False, help_text="Otherwise players cannot tell that it exists.")

    version = models.PositiveIntegerField(default=0, editable=False)
    updated_at = models.DateTimeField("changed", default=timezone.now, editable=False)
    deleted_at = models.DateTimeField(null=True, editable=False)
    entry_count = models.PositiveIntegerField("rows", default=0, editable=False)
    dice = models.TextField(blank=True, editable=False)
    refers_to = models.TextField(blank=True, editable=False)  # ids, each with a space on both sides
    computing = models.JSONField(null=True, editable=False)  # the rest of its Links, where it has any

    # The long ones come last: SQLite reads a row only as far as the columns that are asked for.
    description = models.TextField(blank=True)
    credit = models.TextField(blank=True, help_text="Its source and licence, if it is someone else's work.")
    words = models.TextField(blank=True, editable=False)  # case-folded, to search
    text = models.TextField(blank=True)  # a list may have had all its rows removed

    objects = TableQuerySet.as_manager()

    class Meta:
        db_table = "rollbook_table"
        verbose_name = "table"
        ordering = ("slug",)
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "slug"], condition=models.Q(deleted_at=None), name="table_id_is_unique"
            ),
            models.UniqueConstraint(fields=["slug"], condition=models.Q(campaign=None), name="builtin_id_is_unique"),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({self.slug})"

    @property
    def is_builtin(self) -> bool:
        return self.campaign_id is None

    @property
    def tag_list(self) -> tuple[str, ...]:
        return split_tags(self.tags)

    def as_table(self) -> Table:
        """Only for a table that has been saved, since it checks nothing."""
        return self._with_details(parse_saved_text(self.text))

    def parsed(self) -> tuple[Table, list[tuple[Template, ...]]]:
        """The table and its rows' templates, from which it can be compiled."""
        table, templates = read_text(self.text, may_be_empty=True)
        return self._with_details(table), templates

    def _with_details(self, table: Table) -> Table:
        details = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        return replace(table, id=self.slug, tags=self.tag_list, **details)

    def compiled(self) -> Compiled:
        return Compiled(*self.parsed())

    @property
    def links(self) -> Links:
        return Links(self.refers_to.split(), **self.computing or {})

    def fill_from(self, table: Table) -> None:
        self.slug, self.tags, self.text = table.id, ", ".join(table.tags), format_text(table)
        for name in _PLAIN_FIELDS:
            setattr(self, name, getattr(table, name))

    def derive_fields(self, table: Compiled) -> None:
        self.entry_count = len(table.table.rows)
        self.dice = table.table.dice or ""
        self.store_links(links_of(table))
        self.derive_words()

    def store_links(self, links: Links) -> None:
        self.refers_to = "".join(f" {slug} " for slug in links.ids)
        self.computing = {name: value for name, value in links._asdict().items() if value and name != "ids"} or None

    def derive_words(self) -> None:
        """A search looks for each of its words by itself, so each word is stored only once."""
        lines = [self.slug, self.title, self.tags, self.description, *self.text.split("\n")]
        self.words = " ".join(dict.fromkeys(word for line in lines for word in line.casefold().split()))

    def edited_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in EDITED_FIELDS}


class TableVersion(models.Model):
    """A table as one save left it.

    The newest version may have no `values`, since the table itself holds them. They are copied here before the next
    save, so that a long text is not written twice while rolls wait.
    """

    table = models.ForeignKey(RandomTable, on_delete=models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    saved_by = models.CharField(max_length=MAX_LABEL_LENGTH)
    saved_at = models.DateTimeField(default=timezone.now)
    values = models.JSONField()  # the table's EDITED_FIELDS

    class Meta:
        db_table = "rollbook_table_version"
        ordering = ("-number",)
        constraints = [models.UniqueConstraint(fields=["table", "number"], name="table_version_is_unique")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    def saved_values(self) -> dict[str, Any]:
        return self.values or self.table.edited_values()


class PoolQuerySet(models.QuerySet["Pool"]):
    def in_use(self) -> Self:
        """Those that a draw would use now. A deck's pool is kept while "no repeats" is off, in case it is turned on."""
        decks = models.Q(name=DECK, table__no_repeats=True)
        sessions = ~models.Q(name=DECK) & models.Q(table__no_repeats=False)
        return self.filter(decks | sessions, table__deleted_at=None)


class Pool(models.Model):
    """What one no-repeat session, or the campaign's deck, has drawn from one table."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="pools", db_index=False)
    name = models.CharField("session id", max_length=MAX_LABEL_LENGTH, blank=True)
    # Players have sessions of their own, so that one who sends a GM's session id does not reach the GM's pool.
    for_players = models.BooleanField(default=False, editable=False)
    table = models.ForeignKey(RandomTable, on_delete=models.CASCADE, related_name="pools")
    stamp = models.CharField(max_length=32, default=new_token, editable=False)  # new whenever its drawn rows change
    used_at = models.DateTimeField("last used", default=timezone.now, editable=False)

    objects = PoolQuerySet.as_manager()

    class Meta:
        db_table = "rollbook_pool"
        verbose_name = "no-repeat pool"
        constraints = [
            models.UniqueConstraint(fields=["campaign", "name", "table", "for_players"], name="pool_is_unique")
        ]

    def __str__(self) -> str:
        return f"{self.table}: {self.kind}"

    @property
    def kind(self) -> str:
        if self.name == DECK:
            return "the deck"
        return f"the players' session “{self.name}”" if self.for_players else f"the session “{self.name}”"


class DrawnRow(models.Model):
    pool = models.ForeignKey(Pool, on_delete=models.CASCADE, related_name="drawn", db_index=False)
    key = models.CharField(max_length=40)  # from the row's text, so that edits of other rows do not move it
    # The number of the secret roll that drew it. Players' counts leave the row in the pool until that is revealed.
    secret_roll = models.PositiveBigIntegerField(null=True)

    class Meta:
        db_table = "rollbook_drawn_row"
        constraints = [models.UniqueConstraint(fields=["pool", "key"], name="row_is_drawn_once")]

    def __str__(self) -> str:
        return self.key


class ImportPreview(models.Model):
    """Files that a GM has sent to the import page. Their tables wait here to be ticked."""

    token = models.CharField(max_length=32, primary_key=True, default=new_token)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    page = models.PositiveIntegerField(default=0)  # how far a PDF has been read
    page_count = models.PositiveIntegerField(default=0)
    reading = models.TextField(blank=True)  # JSON; empty until everything has been read

    class Meta:
        db_table = "rollbook_import_preview"

    def __str__(self) -> str:
        return f"Import previewed at {self.created_at:%Y-%m-%d %H:%M} UTC"
