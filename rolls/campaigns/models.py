import secrets
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from rolls.core.limits import MAX_LABEL_LENGTH

MAIN = "main"
GUESTS = "guests"  # holds the guests' log and pools; nobody runs it
MAX_NOTES_LENGTH = 20_000


def new_token() -> str:
    return secrets.token_hex(16)


class CampaignQuerySet(models.QuerySet["Campaign"]):
    def playable(self) -> Self:
        return self.exclude(slug=GUESTS)

    def named(self, slug: str) -> Self:
        """The campaign that has this slug, or had it before it was renamed."""
        return self.filter(used_slugs__slug=slug)

    def visible_to(self, user: User | AnonymousUser) -> Self:
        if not user.is_active:
            return self.none()
        return self.all() if user.is_superuser else self.playable().filter(gms=user.pk)

    def run_by(self, user: User | AnonymousUser) -> Self:
        return self.visible_to(user).playable()

    def locked(self) -> Self:
        """Lock a campaign before changing its log, pools or tables. Locking in order of id prevents deadlocks."""
        return self.select_for_update(no_key=True).order_by("pk")

    def with_roll_count(self) -> Self:
        """The last roll's number is no count, since deleted and pruned rolls keep their numbers."""
        count = models.Count("rolls__number")  # unlike the ids, PostgreSQL can count these from an index alone
        counted = Campaign.objects.filter(pk=models.OuterRef("pk")).values("pk").annotate(count=count)
        return self.annotate(roll_count=models.Subquery(counted.values("count")))

    def mark_sessions_edited(self) -> None:
        self.update(session_edits=models.F("session_edits") + 1)

    def mark_tables_changed(self) -> None:
        self.update(tables_stamp=new_token())

    def mark_play_changed(self) -> None:
        """Tells open pages that what stands beside the log, such as the trackers, has changed."""
        self.update(play_stamp=new_token())


class Campaign(models.Model):
    slug = models.SlugField(
        "short name", unique=True, help_text="For links and commands. After a change, the earlier one still works."
    )
    name = models.CharField(max_length=MAX_LABEL_LENGTH)
    gms = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="campaigns", blank=True, verbose_name="GMs")

    # Change these only with update(), since every commit of rolls relies on them.
    last_number = models.PositiveBigIntegerField(default=0, editable=False)
    last_amendment = models.PositiveBigIntegerField(default=0, editable=False)
    last_open_amendment = models.PositiveBigIntegerField(default=0, editable=False)  # of those that players could see
    session_edits = models.PositiveBigIntegerField(default=0, editable=False)  # renames and deletions, for open pages
    current_session = models.ForeignKey(
        "GameSession", null=True, editable=False, on_delete=models.SET_NULL, related_name="+"
    )
    tables_stamp = models.CharField(max_length=32, default=new_token, editable=False)
    play_stamp = models.CharField(max_length=32, default="", editable=False)

    objects = CampaignQuerySet.as_manager()

    class Meta:
        db_table = "rollbook_campaign"
        ordering = ("name",)

    def __str__(self) -> str:
        """Two campaigns may share a name, so the slug is added unless it only repeats the name."""
        return self.name if slugify(self.name) == self.slug else f"{self.name} ({self.slug})"

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            kwargs.setdefault("update_fields", ["slug", "name"])  # a stale counter would reuse a roll's number
        super().save(*args, **kwargs)
        UsedSlug.objects.get_or_create(slug=self.slug, campaign=self)

    def get_absolute_url(self) -> str:
        return reverse("log", args=[self.slug])

    def clean(self) -> None:
        self.slug = self.slug.lower()
        if self.slug == GUESTS:
            raise ValidationError({"slug": "That name is kept for the guests' log."})
        used = UsedSlug.objects.filter(slug=self.slug).first()
        if used and (self.pk is None or used.campaign_id != self.pk):
            raise ValidationError({"slug": "Another campaign has, or once had, that short name. Choose a new one."})


class UsedSlug(models.Model):
    """Every slug that a campaign has had. None is given out again, since links and set-ups may still hold it."""

    slug = models.SlugField(primary_key=True)
    campaign = models.ForeignKey(Campaign, null=True, on_delete=models.SET_NULL, related_name="used_slugs")

    class Meta:
        db_table = "rollbook_used_slug"

    def __str__(self) -> str:
        return self.slug


class GameSession(models.Model):
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="sessions")
    title = models.CharField(max_length=MAX_LABEL_LENGTH)
    notes = models.TextField(blank=True, max_length=MAX_NOTES_LENGTH, help_text="Only GMs see these.")
    started_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        db_table = "rollbook_game_session"
        ordering = ("-pk",)

    def __str__(self) -> str:
        """Titles may repeat, so this says which one is meant."""
        return f"{self.title} (id {self.pk}, started {self.started_at:%Y-%m-%d})"


class RevocableQuerySet(models.QuerySet[Any]):
    def active(self) -> Self:
        return self.filter(revoked_at=None)

    def revoke(self) -> int:
        return self.active().update(revoked_at=timezone.now())


def still_runs_campaign(user_field: str) -> models.Q:
    """Matches the rows whose user, in `user_field`, is not suspended and runs the row's campaign."""
    gms = Campaign.gms.through.objects.filter(campaign=models.OuterRef("campaign"), user=models.OuterRef(user_field))
    is_active, is_owner = (models.Q(**{f"{user_field}__{flag}": True}) for flag in ("is_active", "is_superuser"))
    return is_active & (is_owner | models.Q(models.Exists(gms)))


class KeyQuerySet(RevocableQuerySet):
    def working(self) -> Self:
        return self.active().with_stopped().filter(is_stopped=False)

    def with_stopped(self) -> Self:
        """Sets `is_stopped` on the keys whose maker is suspended or no longer runs the campaign."""
        is_allowed = models.When(models.Q(made_by=None) | still_runs_campaign("made_by"), then=False)
        return self.annotate(is_stopped=models.Case(is_allowed, default=True)).select_related("made_by")


class Key(models.Model):
    """An assistant's or a program's way into one campaign. Only its digest is kept."""

    class Role(models.TextChoices):
        GM = "gm", "GM"
        PLAYER = "player"

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="keys")
    name = models.CharField(max_length=MAX_LABEL_LENGTH, help_text="The log shows it beside this key's rolls.")
    role = models.CharField(max_length=6, choices=Role, default=Role.GM)
    start = models.CharField("starts with", max_length=8, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # A key that a command made belongs to no account.
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, editable=False, on_delete=models.CASCADE, related_name="keys"
    )
    created_at = models.DateTimeField("made", default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = KeyQuerySet.as_manager()

    class Meta:
        db_table = "rollbook_key"
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"{self.name} ({self.start}…)"


class ShareLink(models.Model):
    """A browser's way into one campaign's log. The token is kept, since the GM shows it again as a QR code."""

    class Role(models.TextChoices):
        PLAYER = "player", "Players' link"
        WATCHER = "watcher", "Watch link"

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="links")
    role = models.CharField(max_length=7, choices=Role)
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = RevocableQuerySet.as_manager()

    class Meta:
        db_table = "rollbook_share_link"
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "role"], condition=models.Q(revoked_at=None), name="one_active_link_for_each_role"
            )
        ]

    def __str__(self) -> str:
        return self.get_role_display()


class Invitation(models.Model):
    """A one-time link that creates an account: the owner's, or another GM's."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    makes_owner = models.BooleanField(default=False, editable=False)
    campaign = models.ForeignKey(
        Campaign, null=True, blank=True, on_delete=models.CASCADE, help_text="A campaign that the new GM will run."
    )
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, editable=False, on_delete=models.CASCADE, related_name="invitations"
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        db_table = "rollbook_invitation"

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class PasswordChange(models.Model):
    """When an account's password was last set. That lifts a lock-out, and ends the apps connected before it."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, primary_key=True, on_delete=models.CASCADE, related_name="password_change"
    )
    changed_at = models.DateTimeField()

    class Meta:
        db_table = "rollbook_password_change"

    def __str__(self) -> str:
        return f"Password change of {self.user}"


class Counter(models.Model):
    """The count for one rate limit, which all processes share until its window ends."""

    digest = models.CharField(max_length=64, primary_key=True)  # hides the address or name that is counted
    count = models.IntegerField(default=0)
    ends_at = models.FloatField(db_index=True)  # seconds since the epoch

    class Meta:
        db_table = "rollbook_counter"

    def __str__(self) -> str:
        return f"Counter at {self.count}"


class SharedSecret(models.Model):
    """The one secret key of the instances that share a PostgreSQL, so that each honours the others' sign-ins."""

    value = models.TextField()

    class Meta:
        db_table = "rollbook_shared_secret"

    def __str__(self) -> str:
        return "Secret key"
