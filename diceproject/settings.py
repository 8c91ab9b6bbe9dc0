"""Django's settings. What a user may set is in docs/settings.md."""

import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext

from diceproject import configuration, environment
from diceproject.configuration import env
from mcpbridge.oauth import settings as oauth
from rolls import network
from rolls.core import limits

django_stubs_ext.monkeypatch()  # lets ModelAdmin[Model] and its kind be written at run time

# `rollbook serve` passes its options on to its workers through these three.
BIND_HOST = env.str("ROLLBOOK_BIND_HOST", default=configuration.default_host())
BIND_PORT = env.int("ROLLBOOK_BIND_PORT", default=configuration.DEFAULT_PORT)
WORKERS = env.int("ROLLBOOK_BIND_WORKERS", default=1)

PUBLIC_URL = configuration.public_url()
TRUSTED_PROXIES = configuration.trusted_proxies()
LOCAL_ONLY = network.is_loopback(BIND_HOST) and not PUBLIC_URL
# Whether links name this machine's address on the network. A container turns it off: its own address is no use.
HOME_NETWORK = env.bool("ROLLBOOK_HOME_NETWORK", default=True) and BIND_HOST == "0.0.0.0" and not PUBLIC_URL
_bound_host = configuration.own_host(BIND_HOST)
BASE_URL = PUBLIC_URL or configuration.own_url(BIND_HOST, BIND_PORT)
GUESTS = env.bool("ROLLBOOK_GUESTS", default=LOCAL_ONLY)
FORWARDED_GUESTS = env.bool("ROLLBOOK_GUESTS", default=False)
RATE_LIMIT = env.int("ROLLBOOK_RATE_LIMIT", default=600)
HISTORY_LIMIT = env.int("ROLLBOOK_HISTORY_LIMIT", default=0) or None
GUEST_HISTORY_LIMIT = 10_000

DEBUG = False
SECRET_KEY = configuration.secret_key()
OWN_HOSTS = ["localhost", "127.0.0.1", "[::1]", _bound_host, configuration.url_host(urlsplit(BASE_URL).hostname or "")]
if not LOCAL_ONLY:
    OWN_HOSTS.append(socket.gethostname())
# Django has no pattern for "any address on a home network". There, the gateway's check is the only one.
ALLOWED_HOSTS = OWN_HOSTS if LOCAL_ONLY or PUBLIC_URL else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# Cookies ignore ports, so Django's usual names would clash with other projects on localhost.
SESSION_COOKIE_NAME = "rollbook_session"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SESSION_COOKIE_SECURE else 0

DATABASES = {"default": configuration.database(WORKERS)}
DJANGO_THREADS = configuration.django_threads(DATABASES["default"])
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "diceproject",  # for its commands; coming first, its runserver replaces Django's
    "rolls.campaigns.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "drf_spectacular_sidecar",
    "rolls.campaigns",
    "rolls",
    "tables",
    "diceproject.web",
    *oauth.APPS,
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "diceproject.web.middleware.content_security_policy",
    "diceproject.web.forms.once.act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "diceproject.web.forms.lapses.survive_lapses",
    "diceproject.web.middleware.browser_time_zone",
    "diceproject.web.middleware.RefusalPages",
]
CSRF_FAILURE_VIEW = "diceproject.web.forms.lapses.csrf_failure"

# The gateway holds other requests to a far lower limit.
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.MAX_UPLOAD_REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # an import has a tick for each table

ROOT_URLCONF = "diceproject.urls"
STATIC_URL = "/static/"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside this package.
        "DIRS": [(environment.PACKAGE_ROOT if environment.IN_CHECKOUT else Path(__file__).parent) / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
] + [{"NAME": "rolls.campaigns.logins.PasswordChangeRecorder"}]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "diceproject.api.policies.KeyAuthentication",
        "diceproject.api.policies.BrowserAuthentication",
        "diceproject.api.policies.GuestAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["diceproject.api.policies.MayRunOperation"],
    "DEFAULT_THROTTLE_CLASSES": ["diceproject.api.policies.CallThrottle"],
    "DEFAULT_PARSER_CLASSES": ["diceproject.api.policies.JsonObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "diceproject.api.policies.IgnoreAccept",
    "DEFAULT_METADATA_CLASS": None,  # /v1/schema describes the API
    "EXCEPTION_HANDLER": "diceproject.api.policies.exception_handler",
}

OAUTH2_PROVIDER = oauth.PROVIDER
# The toolkit's models are swappable, and makemigrations looks these up.
OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
OAUTH2_PROVIDER_GRANT_MODEL = "oauth2_provider.Grant"

USE_I18N = False
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "diceproject.web.formats"

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "diceproject.log_filters.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "filters": {"no_repeats": {"()": "diceproject.log_filters.NoRepeats"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet", "filters": ["no_repeats"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "psycopg.pool": {"level": "ERROR"}},
}
