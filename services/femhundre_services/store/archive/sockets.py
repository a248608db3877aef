"""Frees the threads that wait for a PostgreSQL that has gone silent.

Such a thread keeps its place in the pool until its socket fails. TCP's own time-outs are not enough, since
a frozen server or proxy still acknowledges every packet.
"""

import os
import socket
from contextlib import suppress
from typing import Any

from sqlalchemy import Engine, event


class DatabaseSockets:
    def __init__(self, engine: Engine) -> None:
        # Duplicates, because another thread may close a connection, and its number then goes to another file.
        self._open: dict[object, socket.socket] = {}
        # It comes first, since SQLAlchemy's own listener already sends queries.
        event.listen(engine, "connect", self._add, insert=True)
        event.listen(engine, "close", self._remove)

    def shut_down(self) -> None:
        """Fail every connection, since those that are idle may be silent too. The pool makes new ones."""
        for connection in list(self._open):
            if duplicate := self._open.pop(connection, None):
                with duplicate, suppress(OSError):
                    duplicate.shutdown(socket.SHUT_RDWR)

    def _add(self, connection: Any, _: object) -> None:
        self._open[connection] = socket.socket(fileno=os.dup(connection.fileno()))

    def _remove(self, connection: object, _: object) -> None:
        if duplicate := self._open.pop(connection, None):
            duplicate.close()
