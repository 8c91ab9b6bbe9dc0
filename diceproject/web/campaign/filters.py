"""The filter in a page's address, which the log, its stream, its export and the statistics all read."""

from collections.abc import Mapping
from typing import Any

from rolls.campaigns.access import Caller
from rolls.log.queries import Filter, people
from rolls.models import person_named
from rolls.services.history import ListRollsArguments
from rolls.services.sessions import named_session, session_names

_ARGUMENTS = {"session": "game_session", "who": "who", "kind": "kind", "q": "query"}


def given(query: Mapping[str, Any]) -> dict[str, str]:
    """The filter's fields that are filled in."""
    return {name: value for name in _ARGUMENTS if (value := query.get(name, "").strip())}


def read(caller: Caller, query: Mapping[str, Any]) -> Filter:
    args = ListRollsArguments.read({_ARGUMENTS[name]: value for name, value in given(query).items()})
    session_id = named_session(caller, args.game_session, id_first=True).pk if args.game_session else None
    return Filter(session_id=session_id, who=args.who, kind=args.kind, text=args.query)


def menus(caller: Caller, wanted: Filter) -> dict[str, Any]:
    """The choices of a filter's form, for a template."""
    names = {person_named(name): name for name in people(caller)}
    person = person_named(wanted.who or "")
    if wanted.who:
        names.setdefault(person, wanted.who)
    return {"sessions": session_names(caller.campaign_id), "people": names, "person": person, "wanted": wanted}
