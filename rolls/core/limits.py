"""Every limit on a call. Passing one is a refusal, never a shortened result."""

import os
import re

from rolls.core.errors import SetupError


def _setting(name: str, default: int) -> int:
    """The dice run without Django, so their two settings come straight from the environment."""
    value = os.environ.get(name, "").strip() or str(default)
    if not re.fullmatch("0*[1-9][0-9]{0,14}", value):
        raise SetupError(f"{name} is {value!r}.", "Set it to a whole number, 1 or more.")
    return int(value)


MAX_DICE = _setting("ROLLBOOK_MAX_DICE", 10_000)
MAX_SIDES = _setting("ROLLBOOK_MAX_SIDES", 1_000_000)
MAX_NOTATION_LENGTH = 2_000
MAX_NESTING = 20
MAX_RESULTS = 100  # rolls or draws that one call asks for
MAX_TOTAL = 2**53
MAX_SEED_LENGTH = 256
# What the log takes of one call, as it is stored and before it is compressed. It grows with the limit on dice.
MAX_STORED_BYTES = max(10**6, 100 * MAX_DICE)
MAX_SNAPSHOT_BYTES = 5 * MAX_STORED_BYTES

MAX_REFERENCE_DEPTH = 6
MAX_DRAWS = 10_000  # in one call, references included
MAX_DECKS = 200  # different ones, in one call
MAX_RESULT_LENGTH = 100_000
MAX_CUSTOM_ENTRIES = 1_000
MAX_INPUTS = 20  # of one draw
MAX_TABLE_ROWS = 10_000
MAX_ID_LENGTH = 100
MAX_LABEL_LENGTH = 200  # labels, titles and names

LOCK_WAIT_SECONDS = 5

MAX_REQUEST_BYTES = 2**20
MAX_UPLOAD_BYTES = 10 * 2**20
MAX_UPLOAD_REQUEST_BYTES = 50 * 2**20  # several files at once
MAX_PDF_BYTES = 100 * 2**20
MAX_GMS_UPLOAD_REQUEST_BYTES = MAX_PDF_BYTES + MAX_REQUEST_BYTES  # the file, and the form around it
MAX_PDF_PAGES = 1_000
