"""Rollbook's own settings, on a throwaway data folder. TEST_DATABASE=postgresql moves the suite to PostgreSQL."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("ROLLBOOK_")]:
    del os.environ[name]

_data_dir = tempfile.mkdtemp(prefix="rollbook-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgresql"

# Empty, not absent, so that a developer's own .env cannot fill them in.
os.environ.update(
    ROLLBOOK_DATA_DIR=_data_dir,
    ROLLBOOK_PUBLIC_URL="",
    ROLLBOOK_HOME_NETWORK="",
    DATABASE_URL="postgres://postgres@127.0.0.1/postgres" if ON_POSTGRES else "",
)

from diceproject.settings import *  # noqa: E402, F403
from diceproject.settings import DATABASES  # noqa: E402

if not ON_POSTGRES:
    # Only a power cut would show whether a commit waits for the disk.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RATE_LIMIT = 1_000_000
