import os
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.management.commands import runserver
from django.utils import autoreload

from diceproject import configuration, install
from diceproject.environment import PACKAGE_ROOT
from diceproject.server import runner, startup
from rolls import network
from rolls.core.errors import Refusal


class Command(runserver.Command):
    help = "Serves all of Rollbook on this machine alone, with reloading and whole tracebacks."
    addr: str
    port: str

    def run(self, **options: Any) -> None:
        if not network.is_loopback(self.addr):
            raise CommandError("runserver shows tracebacks, so it listens only on loopback. Use 'rollbook serve'.")
        if settings.PUBLIC_URL:
            raise CommandError("runserver shows tracebacks, so set ROLLBOOK_PUBLIC_URL to nothing for it.")
        autoreload.autoreload_started.connect(_watch_content)
        super().run(**options)

    def inner_run(self, *args: Any, **options: Any) -> None:
        """Runs the ASGI application in place of Django's WSGI server, which has neither MCP nor the live log."""
        autoreload.raise_last_exception()
        self.check()
        try:
            listener = runner.listen(self.addr, int(self.port))
            settings.BASE_URL = configuration.own_url(self.addr, listener.getsockname()[1])
            settings.ALLOWED_HOSTS = settings.OWN_HOSTS = [*settings.OWN_HOSTS, configuration.own_host(self.addr)]
            install.prepare()
            startup.start_up()
        except Refusal as refusal:
            self.stderr.write(f"rollbook: {refusal}")
            os._exit(1)  # sys.exit would end only this thread
        runner.run(listener, workers=1)


def _watch_content(sender: autoreload.BaseReloader, **_: Any) -> None:
    """The guide, the chat card and the built-in tables are read once, when the server starts."""
    for folder in ("mcpbridge/guide", "mcpbridge/card", "tables/builtin"):
        sender.watch_dir(PACKAGE_ROOT / folder, "*.*")
