"""How much one file may hold."""

from rolls.core.errors import OverLimit
from rolls.core.limits import MAX_UPLOAD_BYTES

MAX_PIECES = 300_000  # The lines or cells in a file, and not its bytes, decide how long reading takes.
MAX_TABLES = 5_000


def require_few_pieces(count: int, kind: str = "lines or cells", limit: int = MAX_PIECES) -> None:
    if count > limit:
        raise OverLimit(f"It has more than {limit:,} {kind}.", "Split it into smaller files.")


def require_little_text(size: int) -> None:
    """Limits the text that is made from a file, since a small one can repeat a long cell any number of times."""
    if size > MAX_UPLOAD_BYTES:
        raise OverLimit(f"It has more than {MAX_UPLOAD_BYTES // 2**20} MB of text.", "Split it into smaller files.")
