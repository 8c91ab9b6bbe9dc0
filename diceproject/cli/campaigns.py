"""Commands that make a campaign, let someone into one, or follow a roll in its log."""

from argparse import Namespace

from rolls.campaigns import callers, services
from rolls.campaigns.access import Caller
from rolls.campaigns.models import Key
from rolls.operations.operation import Answer, as_json
from rolls.services import rerolls


def gm_of(args: Namespace) -> Caller:
    return callers.for_shell("Command line", args.campaign)


def print_answer(answer: Answer, args: Namespace) -> None:
    print(as_json(answer).decode() if args.json else answer.as_text())


def create_campaign(args: Namespace) -> None:
    print(f"Made the campaign {services.create_campaign(args.slug, args.name).slug!r}.")


def create_key(args: Namespace) -> None:
    name = args.name or f"{Key.Role(args.role).label} key"
    print(services.issue_key(Key(campaign_id=gm_of(args).campaign_id, role=args.role, name=name)))


def reroll(args: Namespace) -> None:
    options = {name: getattr(args, name) for name in ("number", "dice", "add", "seed")}
    print_answer(rerolls.reroll(gm_of(args), options), args)
