"""The rows that a deck or a no-repeat session has not drawn yet."""

from collections.abc import Collection

from rolls.core import budget
from rolls.core.errors import Conflict
from tables.engine.compiled import Compiled, View
from tables.engine.wheel import ShrinkingWheel

_KEPT_VIEWS = 8


class Exhausted(Conflict):
    code = "exhausted"

    def __init__(self, table: str, left: int, detail: str = "") -> None:
        message = f"{table} has {left:,} {'entry' if left == 1 else 'entries'} left{detail}, so nothing was drawn."
        super().__init__(message)  # `Drawing` adds the hint, which depends on who is asking
        self.table_name = table
        self.left = left


class Remaining:
    """The rows left in a pool. One call uses it at a time, and throws it away if the call is refused.

    `drawn` holds the keys of the rows that were drawn in the open, and `secret` of those that were drawn in secret.
    """

    def __init__(self, table: Compiled, drawn: Collection[str] = (), secret: Collection[str] = ()) -> None:
        self.table = table
        self.secret = table.rows_with(secret)
        self.drawn = table.rows_with(drawn) | self.secret
        self._public = Remaining(table, drawn) if self.secret else None
        self._taken: list[int] = []
        self._wheels: dict[View, ShrinkingWheel] = {}

    @property
    def public(self) -> "Remaining":
        """The pool as players know it, which still holds the rows that were drawn in secret."""
        return self if self._public is None else self._public

    def __len__(self) -> int:
        """How many rows a draw with no modifier can still give. Rows that say `again` give nothing by themselves."""
        return self.wheel(View()).row_count if self.plain_rows(View()) else 0

    @property
    def size_in_memory(self) -> int:
        """About how many bytes it takes, apart from its table."""
        size = 2_000 + len(self.drawn) * (100 + 150 * len(self._wheels)) + 100 * len(self.secret)
        return size if self._public is None else size + self._public.size_in_memory

    def plain_rows(self, view: View) -> int:
        """How many of the rows that can come up do not say `again`."""
        return self.wheel(view._replace(again=True) if self.table.again_rows else view).row_count

    def rows(self) -> list[int]:
        """The rows that have not been drawn, in the table's order."""
        return [row for row in range(len(self.table.templates)) if row not in self.drawn]

    def require(self, count: int, view: View) -> None:
        """Refuses a call that is sure to run out, so that no die falls for it."""
        if (left := self.plain_rows(view)) >= count:
            return
        if left < self.wheel(view).row_count:
            detail = ", not counting those that say `again`" if left else " but those that say `again`"
            raise Exhausted(self.table.name, left, detail)
        raise self.exhausted(view, len(self))

    def exhausted(self, view: View, left: int) -> Exhausted:
        if self.wheel(view).row_count < len(self):
            return Exhausted(self.table.name, left, ", too few of which this draw can reach")
        return Exhausted(self.table.name, left, ", too few for this draw" if left else "")

    def __bool__(self) -> bool:
        """Without this, `__len__` would make an empty pool look like no pool at all."""
        return True

    def pop_taken(self) -> list[str]:
        """The keys of the rows drawn since this was last asked."""
        taken, self._taken = self._taken, []
        return [self.table.keys[row] for row in taken]

    def wheel(self, view: View) -> ShrinkingWheel:
        if view not in self._wheels:
            budget.current().spend(2 * len(self.drawn))
            if len(self._wheels) == _KEPT_VIEWS:
                self._wheels.clear()
            self._wheels[view] = ShrinkingWheel(self.table.wheel(view), self.drawn)
        return self._wheels[view]

    def take(self, row: int) -> None:
        self.drawn.add(row)
        self._taken.append(row)
        for wheel in self._wheels.values():
            wheel.remove(row)
        if self._public is not None:
            self._public.take(row)
