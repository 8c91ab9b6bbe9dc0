"""Keeps OAuth's tables small, although anyone may register a client."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from oauth2_provider.models import Application, RefreshToken, clear_expired

from mcpbridge.oauth.models import BEFORE_A_PASSWORD_CHANGE, Connection
from rolls.log.deleting import delete_gradually

# Clients keep their id and do not register again unasked, so an idle one is given a while.
CLIENT_IDLE_TIME = timedelta(days=30)
MAX_UNCONNECTED_CLIENTS = 1_000


def prune_oauth() -> None:
    Connection.objects.filter(BEFORE_A_PASSWORD_CHANGE).delete()
    delete_gradually(RefreshToken.objects.exclude(token_family__in=Connection.objects.values("token_family")))
    clear_expired()
    Connection.objects.filter(grant=None).exclude(pk__in=Connection.objects.holding_tokens()).delete()
    delete_gradually(_unconnected_clients().filter(updated__lt=timezone.now() - CLIENT_IDLE_TIME))


def drop_surplus_clients() -> None:
    """Deletes the oldest unconnected clients. Refusing new ones would let a flood of them keep real apps out."""
    surplus = _unconnected_clients().order_by("-updated", "-pk").values("pk")[MAX_UNCONNECTED_CLIENTS:]
    Application.objects.filter(pk__in=surplus).delete()


def _unconnected_clients() -> Any:
    return Application.objects.filter(connections=None)
