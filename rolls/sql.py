"""Helps the few statements that are written out, where the ORM would cost more than the rest of the call."""

from collections.abc import Collection, Sequence
from typing import Any


def values(rows: Collection[Sequence[Any]]) -> tuple[str, list[Any]]:
    """A VALUES list and its parameters. There must be at least one row."""
    row = f"({', '.join('%s' for _ in next(iter(rows)))})"
    return f"VALUES {', '.join([row] * len(rows))}", [value for row in rows for value in row]


def table(name: str, columns: Sequence[str], rows: Collection[Sequence[Any]]) -> tuple[str, list[Any]]:
    """The rows as a table for a WITH clause, and its parameters. It lets one statement serve many calls."""
    listed, parameters = values(rows)
    return f"{name} ({', '.join(columns)}) AS ({listed})", parameters
