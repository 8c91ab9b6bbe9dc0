"""The whole of Rollbook as one ASGI application."""

from importlib import import_module

from django.conf import settings

from diceproject.install import load_django
from diceproject.loading import without_garbage_collection

load_django()

with without_garbage_collection():
    from diceproject.server.gateway import Gateway  # it imports models, so Django must be loaded first

    application = Gateway()
    import_module(settings.ROOT_URLCONF)  # or the first request would wait for every view to load
