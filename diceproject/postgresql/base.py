from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg import Cursor, OperationalError
from psycopg_pool import ConnectionPool, PoolTimeout

# A plan that was made while a table was nearly empty reads all of it, and would be kept as the table grows.
STATEMENTS_BETWEEN_PLANS = 200


class DatabaseWrapper(base.DatabaseWrapper):
    """Fails at once while the server is down, and recovers at once. The pool by itself makes every caller wait out
    its timeout, hides the cause, and afterwards finds its dead connections one at a time."""

    _server_answers = False  # shared by every thread, as the pool is

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not self.pool:
            return super().get_new_connection(conn_params)
        if DatabaseWrapper._server_answers:
            try:
                return self._checked(super().get_new_connection(conn_params))
            except OperationalError as error:
                DatabaseWrapper._server_answers = False
                if isinstance(error, PoolTimeout):
                    raise
        self.Database.connect(**conn_params).close()  # fails at once, and says why
        DatabaseWrapper._server_answers = True
        return super().get_new_connection(conn_params)

    def prepared_cursor(self) -> CursorWrapper:
        """Django's usual cursor puts the parameters into the statement's text, so that none can be prepared."""
        self.ensure_connection()
        self.connection.prepared_uses = getattr(self.connection, "prepared_uses", 0) + 1
        if self.connection.prepared_uses % STATEMENTS_BETWEEN_PLANS == 0:
            with self.wrap_database_errors:
                self.connection.execute("DISCARD PLANS")
        cursor: Any = Cursor(self.connection)
        return self.make_debug_cursor(cursor) if self.queries_logged else self.make_cursor(cursor)

    def _checked(self, connection: Any) -> Any:
        try:
            ConnectionPool.check_connection(connection)
        except OperationalError:
            pool: Any = self.pool
            pool.putconn(connection)
            pool.drain()  # the others died with it
            raise
        return connection
