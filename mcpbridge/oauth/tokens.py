"""Makes tokens, and finds the Caller that an access token stands for."""

import secrets
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.crypto import salted_hmac
from oauth2_provider.models import AccessToken, RefreshToken

from mcpbridge.oauth.models import Connection
from rolls.campaigns.access import Caller, Role
from rolls.campaigns.callers import RecentCallers, digest
from rolls.core.errors import Unauthorized

ACCESS_PREFIX, REFRESH_PREFIX = "rba_", "rbr_"
REPLAY_TIME = timedelta(minutes=1)  # two chats of one app may both refresh with the same token
LAST_USE_PRECISION = timedelta(minutes=1)


def new_access_token(request: Any) -> str:
    return _new_token(ACCESS_PREFIX, request)


def new_refresh_token(request: Any) -> str:
    return _new_token(REFRESH_PREFIX, request)


def _new_token(prefix: str, request: Any) -> str:
    if request.grant_type == "refresh_token":
        return _successor(prefix, request.refresh_token)
    return prefix + secrets.token_hex(32)


def _successor(prefix: str, refresh_token: str) -> str:
    """A refresh derives its tokens with the secret key, so it can be answered again though only digests are stored."""
    return prefix + salted_hmac(f"rollbook.oauth.{prefix}", refresh_token, algorithm="sha256").hexdigest()


def find_replay(refresh_token: str) -> tuple[str, RefreshToken] | None:
    """For a token that was used a moment ago, returns the last one used and the live token that it was swapped for."""
    just_used = RefreshToken.objects.filter(revoked__gt=timezone.now() - REPLAY_TIME)
    live = RefreshToken.objects.filter(revoked=None, access_token__isnull=False)
    # The token may have been swapped several times in that moment.
    while just_used.filter(token_checksum=digest(refresh_token)).exists():
        successor = _successor(REFRESH_PREFIX, refresh_token)
        if stored := live.filter(token_checksum=digest(successor)).first():
            return refresh_token, stored
        refresh_token = successor
    return None


async def caller_for(token: str, resource: str) -> Caller:
    return await _recent.aget(f"{resource} {token}")


def _look_up(resource_and_token: str) -> Caller:
    resource, _, token = resource_and_token.partition(" ")
    # The resource must match exactly. The toolkit would also accept a token for a prefix of the URL, or for none.
    valid = AccessToken.objects.filter(token_checksum=digest(token), resource=[resource], expires__gt=timezone.now())
    families = valid.values("refresh_token__token_family")
    connection = Connection.objects.in_force().filter(token_family__in=families).first()
    if connection is None:
        raise Unauthorized("This token is wrong, has expired or was revoked.", "Refresh it, or sign in again.")
    _note_use(connection)
    campaign, name = connection.campaign, connection.application.name
    return Caller(Role(connection.role), campaign.pk, campaign.slug, name, f"app:{connection.pk}")


def _note_use(connection: Connection) -> None:
    now = timezone.now()
    if connection.last_used_at is None or now - connection.last_used_at > LAST_USE_PRECISION:
        Connection.objects.filter(pk=connection.pk).update(last_used_at=now)


_recent = RecentCallers(_look_up)
