import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from django.db import models
from django.utils import timezone
from pydantic_core import to_json

from rolls.campaigns.models import MAX_NOTES_LENGTH, Campaign, GameSession
from rolls.core.limits import (
    MAX_LABEL_LENGTH,
    MAX_NOTATION_LENGTH,
    MAX_SEED_LENGTH,
    MAX_SNAPSHOT_BYTES,
    MAX_STORED_BYTES,
)
from rolls.log import briefs, packing, snapshots
from rolls.requests import models as request_models  # noqa: F401 - Django looks for an app's models here

MAX_NOTE_LENGTH = 2_000
BLOCK_SIZE = 1_000  # rolls that are tallied and indexed together: block 3 is numbers 3,000 to 3,999


def person_named(who: str) -> str:
    """Names that differ only in case, spacing or Unicode form are one person's."""
    folded = " ".join(unicodedata.normalize("NFKC", who).casefold().split())
    return folded[: 2 * MAX_LABEL_LENGTH]  # folding can lengthen a name past what an index holds


def plain_words(text: str) -> list[str]:
    """The different words of a text, without case or accents, so that a search for "severine" finds "Séverine"."""
    letters = "".join(it for it in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(it))
    return list(dict.fromkeys(re.findall(r"[^\W_]+", letters)))


class Roll(models.Model):
    """One call in a campaign's log. Its data is a snapshot, so it outlives the tables and names that made it."""

    class Kind(models.TextChoices):
        DICE = "dice"
        DRAW = "draw", "Table"
        MANUAL = "manual", "Entered by hand"
        TRACK = "track", "Trackers"

    # The indexes below lead with these two, so their own would only slow each roll.
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="rolls", db_index=False)
    session = models.ForeignKey(GameSession, on_delete=models.CASCADE, related_name="rolls", db_index=False)
    number = models.PositiveBigIntegerField(editable=False)
    created_at = models.DateTimeField("time", default=timezone.now, editable=False)
    kind = models.CharField(max_length=6, choices=Kind, editable=False)
    secret = models.BooleanField(default=False, help_text="Players see only its number and time.")
    who = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, editable=False)
    person = models.TextField(blank=True, editable=False)  # `who` as `person_named` folds it
    via = models.CharField(max_length=MAX_LABEL_LENGTH, editable=False)
    label = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    seed = models.CharField(max_length=MAX_SEED_LENGTH, blank=True, editable=False)
    seed_chosen = models.BooleanField(default=False, editable=False)
    note = models.TextField(max_length=MAX_NOTE_LENGTH, blank=True, help_text="Only GMs see it.")
    void_reason = models.CharField(
        max_length=MAX_LABEL_LENGTH, blank=True, help_text="Giving a reason voids the roll. It stays in the log."
    )
    void_undone = models.BooleanField(default=False, editable=False)
    # Reveals, voids and edits are numbered, so that live pages can catch up on them. Those that players can see are
    # also numbered on their own, so that players cannot count the others.
    amendment = models.PositiveBigIntegerField(null=True, editable=False)
    open_amendment = models.PositiveBigIntegerField(null=True, editable=False)
    follows = models.PositiveBigIntegerField(null=True, editable=False)  # the number of the roll that it builds on
    request_key = models.CharField(max_length=64, blank=True, editable=False)
    # Case-folded words to search: what players may see, and what only GMs may.
    open_words = models.TextField(editable=False)
    gm_words = models.TextField(blank=True, editable=False)
    data = packing.SnapshotField(editable=False)
    brief = models.JSONField(null=True, editable=False)  # only a large roll has one: see `rolls.log.briefs`

    # `seal` sets these to `data` and `brief` as they are stored.
    stored_data: str
    stored_brief: str | None = None
    is_over_budget = False

    class Meta:
        db_table = "rollbook_roll"
        constraints = [
            models.UniqueConstraint(fields=["campaign", "number"], name="roll_number_is_unique"),
            models.UniqueConstraint(
                fields=["campaign", "request_key"], condition=~models.Q(request_key=""), name="roll_request_is_unique"
            ),
        ]
        indexes = [
            models.Index(fields=["session", "number"], name="roll_by_session"),
            # The columns after `number` let a player's filter, or two at once, pass over rolls without reading them.
            models.Index(fields=["campaign", "person", "number", "secret", "kind"], name="roll_by_person"),
            models.Index(fields=["campaign", "kind", "number", "secret", "person"], name="roll_by_kind"),
            models.Index(fields=["campaign", "number"], condition=models.Q(secret=True), name="roll_in_secret"),
            models.Index(
                fields=["campaign", "amendment"], condition=models.Q(amendment__isnull=False), name="roll_by_amendment"
            ),
            models.Index(
                fields=["campaign", "follows", "number", "secret"],
                condition=models.Q(follows__isnull=False),
                name="roll_by_followed",
            ),
            models.Index(fields=["campaign", "number"], condition=models.Q(brief__isnull=False), name="roll_is_large"),
        ]

    def __str__(self) -> str:
        return f"Roll #{self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.seal()
        if "data" in (kwargs.get("update_fields") or ()):
            kwargs["update_fields"] = [*kwargs["update_fields"], "brief"]
        super().save(*args, **kwargs)
        forget_blocks(self.campaign_id, [self.number])

    def seal(self) -> None:
        """Works out all that is stored along with `data`. It needs neither the database nor a number."""
        self._seal(to_json(self.data))

    def seal_within_budget(self) -> None:
        """Seals a new roll. One that is too large becomes a refused try."""
        text = to_json(self.data)
        # Trackers have changed by now, and their own limits keep the entry small enough.
        if len(text) <= packing.LARGE_BYTES or self.kind == self.Kind.TRACK:
            self._seal(text)
            return
        if len(text) <= MAX_SNAPSHOT_BYTES:
            self._seal(text)
            if self._stored_bytes() <= MAX_STORED_BYTES:
                return
        self.data, self.is_over_budget = packing.as_refused(self.data), True
        self.seal()

    def _seal(self, text: bytes) -> None:
        if len(text) > packing.LARGE_BYTES:
            self.brief = briefs.brief_of(self.data, len(text))
            self.stored_brief = to_json(self.brief).decode()
            text = to_json(packing.packed(self.data["v"], text))
        elif self.brief:
            self.brief = self.stored_brief = None
        self.stored_data = text.decode()
        self.find_words()

    def _stored_bytes(self) -> int:
        texts = (self.stored_data, self.stored_brief or "", self.open_words, self.gm_words)
        return sum(len(text.encode()) for text in texts)

    def find_words(self) -> None:
        """Sets what a search looks at."""
        open_data = snapshots.for_players(self.data)
        shown = (self.label, self.who, snapshots.outcome(open_data), self.void_reason, self.via)
        hidden = ["" if "title" in open_data else self.data.get("title", "")]
        hidden += [f"@{name}" for name in self.data.get("private_saved", ())]
        if "for_players" in self.data or open_data.get("changes") != self.data.get("changes"):
            hidden.append(snapshots.outcome(self.data))
        self.person = person_named(self.who)
        self.open_words = "\n".join(shown).casefold()
        self.gm_words = "\n".join([*hidden, self.note]).strip().casefold()
        if self.brief and self.kind != self.Kind.TRACK:  # trackers are looked up here by their whole names
            self.open_words, self.gm_words = map(packing.without_repeats, (self.open_words, self.gm_words))


class WordIndex(models.Model):
    """Which rows in one block of a log or a journal have which words. A block that has none is searched row by row."""

    class Source(models.TextChoices):
        LOG = "log"
        OPEN_LOG = "open log"  # only what players may find
        JOURNAL = "journal"

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="+", db_index=False)
    source = models.CharField(max_length=8, choices=Source)
    block = models.PositiveBigIntegerField()
    # `rolls.search.blocks` describes these two. A block with too many words to index has null.
    words = models.TextField(null=True)  # noqa: DJ001
    places = models.TextField()

    class Meta:
        db_table = "rollbook_word_index"
        verbose_name_plural = "word indexes"
        constraints = [models.UniqueConstraint(fields=["campaign", "source", "block"], name="word_index_is_unique")]

    def __str__(self) -> str:
        return f"Words of block {self.block}"


class Tally(models.Model):
    """The faces that one session's dice showed in one block of the log. A missing block is counted again."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey(GameSession, on_delete=models.CASCADE, related_name="+")
    block = models.PositiveBigIntegerField()
    counts = models.JSONField()  # rows of [who, secret, die, how often each face or band of faces fell]

    class Meta:
        db_table = "rollbook_tally"
        verbose_name_plural = "tallies"
        constraints = [models.UniqueConstraint(fields=["campaign", "block", "session"], name="tally_is_unique")]

    def __str__(self) -> str:
        return f"Tally of block {self.block}"


def forget_blocks(campaign_id: int, numbers: Iterable[int]) -> None:
    """Deletes the tallies and the index of rolls that have changed. Both are made again when they are needed."""
    blocks = models.Q(campaign_id=campaign_id, block__in={number // BLOCK_SIZE for number in numbers})
    Tally.objects.filter(blocks).delete()
    WordIndex.objects.filter(blocks, source__in=(WordIndex.Source.LOG, WordIndex.Source.OPEN_LOG)).delete()


class SavedRoll(models.Model):
    """A name for a roll or a batch, written `@name` in notation."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="saved_rolls")
    name = models.CharField(max_length=50, help_text="Written as @name in a roll.")
    notation = models.TextField(max_length=MAX_NOTATION_LENGTH)
    players_may_use = models.BooleanField(
        default=False, help_text="Players see its name and notation, and can roll it."
    )

    class Meta:
        db_table = "rollbook_saved_roll"
        ordering = ("name",)
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="saved_roll_name_is_unique")]

    def __str__(self) -> str:
        return f"@{self.name}"


class Tracker(models.Model):
    """Hit points, a clock or a place in the turn order. Only `rolls.trackers` writes it, and logs each change."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="trackers", db_index=False)
    key = models.TextField(editable=False)  # the name, as `person_named` folds it
    serial = models.PositiveBigIntegerField(editable=False)
    name = models.CharField(max_length=MAX_LABEL_LENGTH)
    value = models.BigIntegerField(null=True, blank=True)
    min = models.BigIntegerField(null=True, blank=True, help_text="It is 0 once there is a max, unless you give one.")
    max = models.BigIntegerField(null=True, blank=True)
    note = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, help_text="Such as “prone, blessed”.")
    initiative = models.FloatField(null=True, blank=True, help_text="A tracker that has one is in the turn order.")
    secret = models.BooleanField(default=False, help_text="Players see nothing of it, in the log or beside it.")
    clock = models.BooleanField("draw as a clock", default=False, help_text="For a max of 12 or less.")
    acting_in_round = models.PositiveBigIntegerField(null=True, editable=False)  # set on the one whose turn it is

    class Meta:
        db_table = "rollbook_tracker"
        ordering = ("campaign_id", "serial")
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="tracker_name_is_unique")]

    def __str__(self) -> str:
        return self.name


class EarlierNotes(models.Model):
    """A game session's notes as they stood before someone replaced them."""

    session = models.ForeignKey(GameSession, on_delete=models.CASCADE, related_name="earlier_notes")
    notes = models.TextField()
    replaced_at = models.DateTimeField(default=timezone.now)
    replaced_by = models.CharField(max_length=MAX_LABEL_LENGTH)

    class Meta:
        db_table = "rollbook_earlier_notes"
        ordering = ("-pk",)
        verbose_name = verbose_name_plural = "earlier notes"

    def __str__(self) -> str:
        return f"Notes until {self.replaced_at:%Y-%m-%d %H:%M} UTC"


class JournalEntry(models.Model):
    """Something that the GM wrote down during a game session. It is never edited, and players never see it."""

    # The index below leads with the campaign.
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="journal", db_index=False)
    session = models.ForeignKey(GameSession, on_delete=models.CASCADE, related_name="journal")
    written_at = models.DateTimeField("written", default=timezone.now, editable=False)
    written_by = models.CharField(max_length=MAX_LABEL_LENGTH, editable=False)
    words = models.TextField(editable=False)  # the text's `plain_words`, each after a space
    text = models.TextField(max_length=MAX_NOTES_LENGTH)

    class Meta:
        db_table = "rollbook_journal_entry"
        ordering = ("-pk",)
        verbose_name_plural = "journal entries"
        indexes = [models.Index(fields=["campaign", "id"], name="journal_by_campaign")]

    def __str__(self) -> str:
        return f"Journal entry {self.pk}"
