"""The one source of chance. Stored seeds depend on every detail here: see docs/randomness.md."""

import os
import sys
from array import array
from hashlib import shake_256
from itertools import count

from rolls.core.errors import OverLimit, SetupError
from rolls.core.limits import MAX_SEED_LENGTH

_PREFIX = b"rollbook/1"
_BLOCK_BYTES = 128
_WORD = 2**32

_SOURCE = os.environ.get("ROLLBOOK_RANDOM_SOURCE", "").strip() or "system"
if _SOURCE != "system" and not _SOURCE.startswith("fixed:"):
    raise SetupError(f"ROLLBOOK_RANDOM_SOURCE is {_SOURCE!r}.", "Set it to 'system' or 'fixed:TEXT'.")
_fixed_calls = count()


class Stream:
    """Uniform whole numbers, stretched from a seed with SHAKE-256. With no seed it draws a fresh one."""

    __slots__ = ("_blocks", "_words", "chosen", "seed")

    def __init__(self, seed: str | None = None) -> None:
        if seed is not None and len(seed) > MAX_SEED_LENGTH:
            raise OverLimit(f"A seed may have {MAX_SEED_LENGTH} characters, and this one has {len(seed):,}.")
        self.chosen = seed is not None or _SOURCE != "system"
        self.seed = _fresh_seed() if seed is None else seed
        self._blocks = 0
        self._words: array[int] | None = None  # the unread words of the current block, last first

    def from_the_start(self) -> "Stream":
        """A stream that gives the same numbers as this one, from its first."""
        again = Stream(self.seed)
        again.chosen = self.chosen
        return again

    @property
    def is_used(self) -> bool:
        """Whether any die has fallen."""
        return self._blocks > 0

    def below(self, bound: int) -> int:
        """One number from 0 to `bound - 1`."""
        if bound > _WORD:
            return self._below_large(bound)
        fair = _WORD - _WORD % bound
        while True:
            word = (self._words or self._refill()).pop()
            if word < fair:
                return word % bound

    def many_below(self, bound: int, amount: int) -> list[int]:
        """The same as calling `below` `amount` times, but quicker."""
        if bound > _WORD:
            return [self.below(bound) for _ in range(amount)]
        fair = _WORD - _WORD % bound
        values: list[int] = []
        while missing := amount - len(values):
            words = self._words or self._refill()
            values += [word % bound for word in words[: -missing - 1 : -1] if word < fair]
            del words[-missing:]
        return values

    def _below_large(self, bound: int) -> int:
        """Joins as few words as can reach the bound, the first of them highest."""
        words = ((bound - 1).bit_length() + 31) // 32
        span = 1 << 32 * words
        while True:
            value = 0
            for _ in range(words):
                value = value * _WORD + self.below(_WORD)
            if value < span - span % bound:
                return value % bound

    def _refill(self) -> "array[int]":
        """An array makes a Python number only of the words that are read, and most rolls read one or two."""
        message = _PREFIX + self._blocks.to_bytes(8, "big") + self.seed.encode()
        self._blocks += 1
        words = self._words = array("I", shake_256(message).digest(_BLOCK_BYTES)[::-1])
        if sys.byteorder == "big":  # reversing the bytes has also made each word little-endian
            words.byteswap()
        return words


def _fresh_seed() -> str:
    if _SOURCE == "system":
        return os.urandom(16).hex()
    return shake_256(f"{_SOURCE}:{next(_fixed_calls)}".encode()).hexdigest(16)
