"""The log as a download."""

import threading
from collections.abc import Iterator

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET

from diceproject.web.campaign import filters
from diceproject.web.campaign.viewer import Viewer, log_view
from rolls.campaigns import ratelimit
from rolls.core.errors import Refusal, TryLater
from rolls.core.text import choices_hint, shorten
from rolls.log.export import FORMATS, pieces

MAX_AT_ONCE = 4  # for each caller, so that one who stops reading keeps nobody else from exporting

_running: list[str] = []  # the caller of each export that is being sent
_lock = threading.RLock()


@require_GET
@log_view
def export(request: HttpRequest, viewer: Viewer) -> StreamingHttpResponse:
    ratelimit.count_call(viewer.caller)
    wanted = request.GET.get("format", "csv").lower()
    if not (style := FORMATS.get(wanted)):
        raise Refusal(f"There is no export format {shorten(wanted)!r}.", choices_hint(wanted, FORMATS))
    chosen = filters.read(viewer.caller, request.GET)
    session = viewer.campaign.sessions.get(pk=chosen.session_id) if chosen.session_id else None
    content = _while_counted(pieces(viewer.caller, style, chosen), viewer.caller.identity)
    next(content)  # counts it now, while a refusal can still be shown as a page
    name = slugify(f"{viewer.campaign.slug} {session.title if session else 'log'}")[:100]
    return StreamingHttpResponse(
        content,
        content_type=f"{style.content_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{name}.{style.extension}")},
    )


def _while_counted(content: Iterator[str], identity: str) -> Iterator[str]:
    with _lock:
        if _running.count(identity) == MAX_AT_ONCE:
            cause = f"Rollbook is already writing {MAX_AT_ONCE} exports for this link or account."
            raise TryLater(cause, "Try again in a minute.", 60)
        _running.append(identity)
    try:
        yield ""
        yield from content
    finally:
        with _lock:
            _running.remove(identity)
