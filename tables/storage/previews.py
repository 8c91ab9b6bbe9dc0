"""What an import has read, kept from the preview to the confirmation, where any worker can find it."""

import json
import time
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from rolls.campaigns.models import Campaign
from rolls.log.deleting import delete_gradually
from tables.engine.table import Row, Table
from tables.formats import Found, Reading
from tables.models import ImportPreview

LIFETIME = timedelta(days=1)
MAX_PREVIEWS = 10  # for each account
SECONDS_BETWEEN_REPORTS = 0.5


def begin(user: User, campaign: Campaign) -> ImportPreview:
    preview = ImportPreview.objects.create(user=user, campaign=campaign)
    own = ImportPreview.objects.filter(user=user).order_by("-created_at").values_list("pk", flat=True)
    ImportPreview.objects.filter(pk__in=list(own[MAX_PREVIEWS:])).delete()
    return preview


class PageCounter:
    """Records how far a PDF has been read, seldom enough that rolls do not wait for the database."""

    def __init__(self, preview: ImportPreview) -> None:
        self._stored = ImportPreview.objects.filter(pk=preview.pk)
        self._next_report = 0.0

    def __call__(self, page: int, page_count: int) -> None:
        if time.monotonic() >= self._next_report or page == page_count:
            self._stored.update(page=page, page_count=page_count)
            self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS


def store(preview: ImportPreview, reading: Reading) -> None:
    ImportPreview.objects.filter(pk=preview.pk).update(reading=json.dumps(reading, default=vars))


def reading_of(preview: ImportPreview) -> Reading:
    stored = json.loads(preview.reading)
    return Reading(list(map(_found, stored["tables"])), stored["notes"], list(map(_found, stored["unlinked"])))


def _found(fields: dict[str, Any]) -> Found:
    return replace(Found(**fields), table=_table(fields["table"]))


def _table(fields: dict[str, Any]) -> Table:
    rows = tuple(Row(tuple(cells), weight, span and tuple(span)) for cells, weight, span in fields["rows"])
    return replace(Table(**fields), rows=rows, columns=tuple(fields["columns"]), tags=tuple(fields["tags"]))


def prune_previews() -> None:
    delete_gradually(ImportPreview.objects.filter(created_at__lt=timezone.now() - LIFETIME))
