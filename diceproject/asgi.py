"""The whole of Rollbook as one ASGI application."""

from diceproject.install import load_django
from diceproject.loading import without_garbage_collection

load_django()

with without_garbage_collection():
    from diceproject.server.gateway import Gateway  # it imports models, so Django must be loaded first

    application = Gateway()
