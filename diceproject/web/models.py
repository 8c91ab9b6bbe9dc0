"""What `diceproject.web.forms` stores."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from rolls.campaigns.models import new_token


class Submission(models.Model):
    """A form that was carried out, or is being. Its primary key lets only one worker take it on."""

    digest = models.CharField(max_length=64, primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    is_finished = models.BooleanField(default=False)
    answer = models.TextField(blank=True)  # encrypted, and emptied long before the row goes

    class Meta:
        db_table = "rollbook_submission"

    def __str__(self) -> str:
        return f"Form sent at {self.created_at:%Y-%m-%d %H:%M} UTC"


class HeldForm(models.Model):
    """A form that waits for its sender to sign in again."""

    token = models.CharField(max_length=32, primary_key=True, default=new_token)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    path = models.TextField()
    data = models.TextField()  # URL-encoded
    is_whole = models.BooleanField()  # passwords and files are not held

    class Meta:
        db_table = "rollbook_held_form"

    def __str__(self) -> str:
        return f"Form held since {self.created_at:%Y-%m-%d %H:%M} UTC"
