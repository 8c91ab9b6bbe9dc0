"""How a snapshot is stored: as plain JSON or, if it is large, compressed, as `{"v": 2, "packed": BASE64}`."""

import zlib
from base64 import b64decode, b64encode
from typing import Any

from django.db import models
from pydantic_core import from_json, to_json

from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_SNAPSHOT_BYTES, MAX_STORED_BYTES
from rolls.core.text import shorten
from rolls.log.snapshots import Snapshot

LARGE_BYTES = 16_000
_COMPRESSION_LEVEL = 2  # higher ones save little more, and take several times as long
_REFUSED_DETAIL_LENGTH = 2_000


class SnapshotField(models.JSONField[Any, Any]):
    """Python always sees the whole snapshot. SQL cannot look inside one that is packed."""

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, dict) and len(text := to_json(value)) > LARGE_BYTES:
            return packed(value["v"], text)
        return super().get_prep_value(value)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return unpacked(super().from_db_value(value, expression, connection))


def packed(version: int, text: bytes) -> dict[str, Any]:
    return {"v": version, "packed": b64encode(zlib.compress(text, _COMPRESSION_LEVEL)).decode()}


def unpacked(stored: Any) -> Any:
    if isinstance(stored, dict) and "packed" in stored:
        return from_json(zlib.decompress(b64decode(stored["packed"])))
    return stored


def without_repeats(words: str) -> str:
    """Keeps each word once. A search looks for each of its words separately, so it finds the same rolls."""
    return " ".join(dict.fromkeys(words.split()))


def too_large() -> OverLimit:
    stored, whole = MAX_STORED_BYTES // 10**6, MAX_SNAPSHOT_BYTES // 10**6
    cause = f"The result is too large for the log, which takes {whole} MB of one call, or {stored} MB once compressed."
    return OverLimit(cause, "Ask for fewer results, or shorter ones.")


def as_refused(data: Snapshot) -> dict[str, Any]:
    """The snapshot of a try whose results did not fit."""
    kept = {**data, **{name: [] for name in ("results", "entries", "trail") if name in data}}
    if "for_players" in data:
        kept["for_players"] = {**data["for_players"], "results": []}
    if "shaped_by" in data:
        kept["shaped_by"] = [
            it | {"detail": shorten(it["detail"], _REFUSED_DETAIL_LENGTH)} if "detail" in it else it
            for it in data["shaped_by"]
        ]
    return kept | {"refused": too_large().message}
