"""MCP on standard input and output, alone or with the site."""

import threading
from argparse import Namespace
from functools import partial

from django.conf import settings
from django.db import close_old_connections

from diceproject import housekeeping
from mcpbridge.stdio import serve_stdio
from mcpbridge.visitor import Visitor
from rolls.campaigns import callers
from rolls.core import interpreter
from rolls.core.errors import SetupError


def stdio(args: Namespace) -> None:
    visitor = Visitor(callers.for_shell("Assistant", args.campaign), core_only=args.tools == "core")
    interpreter.keep_collections_short()
    interpreter.hand_back_freed_memory()
    if args.serve:
        _serve_with_site(visitor, args)
    elif args.port is not None or args.reset_password:
        raise SetupError("--port and --reset-password are about the site.", "Add --serve.")
    else:
        close_old_connections()  # from here on, only other threads use the database
        housekeeping.start()
        serve_stdio(visitor)


def _serve_with_site(visitor: Visitor, args: Namespace) -> None:
    from diceproject.server import beside_stdio, owner_pages, runner, startup  # plain stdio starts sooner without them

    if args.port is not None:
        runner.require_port(args.port)
    startup.share_secret_key()
    close_old_connections()
    housekeeping.start()
    site = beside_stdio.Site(args.port)

    def start() -> None:
        site.start()
        if site.is_served:  # a browser may not return until it is closed, so it gets a thread
            open_page = partial(owner_pages.open_if_needed, reset_password=args.reset_password)
            threading.Thread(target=open_page, name="browser", daemon=True).start()

    def log_url() -> str:
        return f"{settings.BASE_URL}/c/{visitor.caller.campaign_slug}/"

    try:
        serve_stdio(visitor._replace(log_url=log_url if site.is_served else None), on_start=start)
    finally:
        site.stop()
