"""Connects the engine to the stored tables and pools, for the draws of one call."""

import secrets
from collections.abc import Iterable, Mapping

from rolls.campaigns.access import Caller, Power, Role
from rolls.core.errors import Conflict, Forbidden, Refusal
from rolls.core.randomness import Stream
from rolls.core.text import choices_hint
from tables.engine.choose import require_some_row
from tables.engine.compiled import Compiled
from tables.engine.draw import Draw, draw
from tables.engine.links import links_of
from tables.engine.parts import Reference
from tables.engine.remaining import Exhausted, Remaining
from tables.engine.variables import unset
from tables.models import DECK
from tables.storage.cache import StoredTable
from tables.storage.finder import TableFinder
from tables.storage.open_pools import OpenPools


class SeedForDeck(Forbidden):
    """With a seed a player could take a card of their choice, or look for the one that the GM drew in secret."""

    def __init__(self) -> None:
        super().__init__("Only a GM may choose the seed of a draw from the campaign's deck.", "Leave the seed out.")


class Drawing:
    """The engine's `Library`. Stored pools change only when `keep` is called, so a preview spends no cards."""

    def __init__(self, caller: Caller, finder: TableFinder, *, secret: bool = False) -> None:
        self._caller = caller
        self._finder = finder
        self._pools = OpenPools(caller, secret=secret)
        self._fresh_decks: dict[Compiled, Remaining] = {}
        self._is_players_seed = False
        self.session_id: str | None = None
        self.rows_left: int | None = None  # after a draw without repeats, as far as the caller may know

    @property
    def private_ids(self) -> set[str]:
        """The ids of the private tables that the call has reached so far."""
        return self._finder.private_ids

    def join_session(self, name: str) -> bool:
        """Says whether the session is new. A guest's gets an id of its own, so two guests never share one."""
        is_new = not self._pools.has_session(name)
        self.session_id = secrets.token_hex(16) if is_new and self._caller.is_guest else name
        return is_new

    def find(self, table_id: str, referrer: Compiled | None = None) -> StoredTable:
        return self._finder.find(table_id, referrer)

    def deck(self, table: Compiled) -> Remaining:
        if self._is_players_seed:
            raise SeedForDeck
        # Guests share no campaign, so their deck lasts for their session, or else for the call.
        name = self.session_id if self._caller.is_guest else DECK
        if name is not None and isinstance(table, StoredTable):
            return self._pools.open(table, name)
        if table not in self._fresh_decks:
            self._fresh_decks[table] = Remaining(table)
        return self._fresh_decks[table]

    def _pool_of(self, table: Compiled) -> Remaining | None:
        """What is left of the table that the call names, if it is drawn without repeats."""
        in_session = None
        if self.session_id and isinstance(table, StoredTable):
            in_session = self._pools.open(table, self.session_id)  # for a deck too: it opens the session
        if table.table.no_repeats:
            return self.deck(table)
        return None if table.is_generator else in_session

    def _known_pool(self, table: Compiled) -> Remaining | None:
        """The table's pool as the caller may know it."""
        pool = self._pool_of(table)
        return pool if pool is None or self._caller.may(Power.SEE_SECRETS) else pool.public

    def require_references(self, table: Compiled) -> None:
        """Refuses a list if any of its entries names a table, or a column of one, that the caller cannot draw from."""
        for _, _, part in table.each_placeholder():
            if isinstance(part, Reference) and isinstance(part.table_id, str):
                modifier = part.modifier if isinstance(part.modifier, int) else 0
                self.find(part.table_id, table).view(modifier, part.column if isinstance(part.column, str) else None)
        if self._caller.may(Power.SEE_SECRETS) and (patterns := links_of(table).patterns):
            self._finder.note_private_matches(patterns)

    def draw(
        self,
        table: Compiled,
        stream: Stream,
        *,
        count: int = 1,
        modifier: int = 0,
        column: str | None = None,
        inputs: Mapping[str, str] | None = None,
        total: int | None = None,
    ) -> Draw:
        is_player = not (self._caller.is_guest or self._caller.may(Power.SEE_SECRETS))
        self._is_players_seed = stream.chosen and is_player
        if is_player and total is not None and table.table.no_repeats:  # it would choose a card, as a seed would
            raise Forbidden("Only a GM may enter a total for the campaign's deck.", "Leave the total out.")
        try:
            if (known := self._known_pool(table)) is not None:
                view = table.view(modifier, column)
                require_some_row(table, view)
                known.require(count, view)
            if column is None and (missing := table.needed_inputs.difference(inputs or ())):
                raise unset(min(missing), table.name)
            pool = self._pool_of(table)
            drawn = draw(
                table,
                self,
                stream,
                count=count,
                modifier=modifier,
                column=column,
                pool=pool,
                inputs=inputs,
                total=total,
            )
            # Counting may be much work, so it is done within the call's budget and not when the roll is logged.
            self.rows_left = None if known is None else len(known)
            return drawn
        except Refusal as refusal:
            if isinstance(refusal, Exhausted):
                refusal.hint = self._how_to_go_on(table, refusal)
            raise self._for_the_caller(refusal, stream) from None

    def require_inputs(self, table: StoredTable, names: Iterable[str]) -> None:
        """Refuses an input that no table reads. What only a private table reads is unknown to a player."""
        graph = self._finder.graph()
        if unknown := set(names) - graph.readable(table.name):
            hint = choices_hint(min(unknown), graph.inputs(table.name)) or "It takes none: leave out inputs."
            raise Refusal(f"{table.name} has no input {min(unknown)!r}.", hint)

    def is_current(self) -> bool:
        """Whether a draw that was made without the campaign's lock can still be kept."""
        return self._pools.are_current()

    def keep(self, roll_number: int) -> None:
        self._pools.save(roll_number)

    def _how_to_go_on(self, table: Compiled, exhausted: Exhausted) -> str:
        # It may be a deck behind a reference that ran out.
        in_session = self.session_id and not table.table.no_repeats and exhausted.table_name == table.name
        if self._caller.role is Role.SIGNED_IN_GM and not in_session:
            way = "open it under Tables and press Reshuffle"
        elif self._caller.may(Power.RUN_GAME):
            way = "call reshuffle_table" + (f" with session_id {self.session_id!r}" if in_session else "")
        else:
            way = "use a new session_id" if in_session or self._caller.is_guest else "ask the GM to reshuffle it"
        return f"Draw fewer, or, to start again, {way}." if exhausted.left else f"To start again, {way}."

    def _for_the_caller(self, refusal: Refusal, stream: Stream) -> Refusal:
        """Players are not told a reason that could describe a private table, or a card that was drawn in secret."""
        if self._caller.may(Power.SEE_SECRETS):
            return refusal
        if self.private_ids:
            return Refusal("This table cannot be rolled like that just now.", "Ask the GM to try it.")
        if self._pools.has_deck and stream.is_used:
            return Conflict(
                "This draw could not be finished, so nothing was drawn. A deck may have too few cards left.",
                "Draw fewer, or ask the GM to try it or to reshuffle.",
            )
        return refusal
