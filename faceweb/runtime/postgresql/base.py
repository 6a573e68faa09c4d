"""Django's PostgreSQL backend, made to work at once after the server has restarted."""

import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool

TRUSTED_SECONDS = 0.1  # a connection that was used this recently has seen no restart


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None
    _last_used = 0.0

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """One dead connection has all the others replaced. The pool's own check would sleep between them."""
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or _answers(connection):
                self._last_used = time.monotonic()
                return connection
            self.pool.putconn(connection)
            self.pool.check()

    def close_if_health_check_failed(self) -> None:
        """Django calls this before each query. It would trust a connection that a thread has kept for hours."""
        was_idle = time.monotonic() - self._last_used > TRUSTED_SECONDS
        if was_idle and self.connection is not None and self.autocommit and not _answers(self.connection):
            self.close()
        self._last_used = time.monotonic()


def _answers(connection: psycopg.Connection[Any]) -> bool:
    try:
        ConnectionPool.check_connection(connection)
    except psycopg.Error:
        return False
    return True
