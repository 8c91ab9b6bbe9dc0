"""Making campaigns, keys and game sessions."""

import re
import secrets

from django.core.exceptions import ValidationError
from django.db import models, transaction

from rolls.campaigns.callers import KEY_PREFIX, digest
from rolls.campaigns.models import GUESTS, MAIN, Campaign, GameSession, Key
from rolls.core.errors import Refusal
from rolls.core.text import require_storable, title_from

_NUMBERED_TITLE = re.compile(r"Session ([0-9]{1,9})", re.IGNORECASE)


def ensure_first_campaigns() -> None:
    """`main` is made once: a GM who renames or deletes it does not get it back."""
    _, is_new_install = Campaign.objects.get_or_create(slug=GUESTS, defaults={"name": "Guests"})
    if is_new_install:
        Campaign.objects.get_or_create(slug=MAIN, defaults={"name": "Main campaign"})


def refusal_of(error: ValidationError) -> Refusal:
    complaints = (f"{field.capitalize()}: {' '.join(causes)}" for field, causes in error.message_dict.items())
    return Refusal(" ".join(complaints))


def save_checked(instance: models.Model) -> None:
    try:
        instance.full_clean()
    except ValidationError as error:
        raise refusal_of(error) from error
    instance.save()


def create_campaign(slug: str, name: str = "") -> Campaign:
    campaign = Campaign(slug=require_storable(slug), name=require_storable(name) or title_from(slug))
    save_checked(campaign)
    return campaign


def issue_key(key: Key) -> str:
    """Saves a new key and returns its secret, which is not stored."""
    require_storable(key.name)
    secret = KEY_PREFIX + secrets.token_hex(20)
    key.start, key.digest = secret[:7], digest(secret)
    save_checked(key)
    return secret


@transaction.atomic
def start_session(campaign_id: int, title: str = "") -> GameSession:
    Campaign.objects.locked().get(pk=campaign_id)
    sessions = GameSession.objects.filter(campaign_id=campaign_id)
    session = sessions.create(campaign_id=campaign_id, title=title or _next_title(sessions))
    make_current(session)
    return session


def _next_title(sessions: models.QuerySet[GameSession]) -> str:
    """A count alone would repeat a title once a session has been deleted."""
    titles = list(sessions.values_list("title", flat=True))
    numbers = (int(found[1]) for title in titles if (found := _NUMBERED_TITLE.fullmatch(title)))
    return f"Session {max([len(titles), *numbers]) + 1}"


@transaction.atomic
def make_current(session: GameSession) -> None:
    campaign = Campaign.objects.filter(pk=session.campaign_id)
    if campaign.exclude(current_session=session).update(current_session=session):
        session.requests.clear()  # those that lapsed when the session was left must not open again
        campaign.mark_play_changed()  # or the campaign would look as it did before the session was left


@transaction.atomic
def ensure_current_session(campaign_id: int) -> GameSession:
    return Campaign.objects.locked().get(pk=campaign_id).current_session or start_session(campaign_id)
