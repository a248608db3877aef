"""All that differs between SQLite and PostgreSQL: URLs, connections and the write lock."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Column, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import ConnectionPoolEntry

from femhundre_services.store.archive.schema import GAMES, LOGS, SEATS
from femhundre_services.store.disk import why_unwritable
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError

WAIT_SECONDS = 5
"""How long a read waits for the database before it fails."""
_CONNECTIONS = 4
_READ_ONLY = "read-only"
_SQLITE = "sqlite:///"
_WRITE_LOCK = 500  # any number, as long as every process uses the same
_LOCK_NOT_AVAILABLE = "55P03"
# Probes keep a firewall from forgetting an idle connection, and find one that is dead before it is needed.
_POSTGRESQL_DEFAULTS = {
    "keepalives_idle": 10,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}


def parsed_url(url: str) -> URL:
    if url.startswith(_SQLITE) and (path := url.removeprefix(_SQLITE)) not in ("", ":memory:"):
        # The rest is taken as it is, so that a path may hold ? and %.
        return URL.create("sqlite", database=str(Path(path).expanduser().absolute()))
    if url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        try:
            return make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            pass
    raise OperatorError("Name the archive as sqlite:///PATH or postgresql://USER:PASSWORD@HOST:PORT/DATABASE")


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.drivername == "sqlite" else None


def place_of(url: URL) -> str:
    """The database's name for printing: any password is left out."""
    address = url.host or url.query.get("host", "")
    port = f":{url.port}" if url.port else ""
    return str(sqlite_file(url) or f"PostgreSQL at {address}{port}/{url.database or ''}")


def without_password(url: URL) -> str:
    """A URL that names the same database from any folder, and is no secret."""
    if file := sqlite_file(url):
        return f"{_SQLITE}{file}"
    query = {name: value for name, value in url.query.items() if "password" not in name}
    return URL.create(
        "postgresql", url.username, None, url.host, url.port, url.database, query
    ).render_as_string()


def make_engine(url: URL) -> Engine:
    """Connects to nothing yet."""
    is_sqlite = sqlite_file(url) is not None
    options = {name: value for name, value in _POSTGRESQL_DEFAULTS.items() if name not in url.query}
    engine = create_engine(
        url,
        connect_args={"timeout": WAIT_SECONDS} if is_sqlite else {"connect_timeout": WAIT_SECONDS, **options},
        isolation_level="AUTOCOMMIT",  # a read is one statement, and `writing` begins its own transaction
        pool_size=_CONNECTIONS,
        max_overflow=0,
        pool_timeout=WAIT_SECONDS,
        pool_pre_ping=not is_sqlite,
        hide_parameters=True,
    )
    if is_sqlite:
        event.listen(engine, "do_connect", _connect_sqlite)
        event.listen(engine, "checkin", _drop_if_read_only)
    else:
        event.listen(engine, "connect", _configure_postgresql)
    return engine


def _configure_postgresql(connection: Any, _: object) -> None:
    # The server would otherwise go on waiting for a lock after we have given up, and run out of connections.
    connection.execute(f"SET lock_timeout = '{WAIT_SECONDS * 0.8}s'")
    connection.commit()


def _connect_sqlite(
    _: object, record: ConnectionPoolEntry, arguments: list[str], options: dict[str, Any]
) -> sqlite3.Connection:
    """Even a reader creates files beside the database. Where it cannot, it reads with no locks instead."""
    file = Path(arguments[0])
    try:
        with ExitStack() as on_failure:
            connection: sqlite3.Connection = sqlite3.connect(file, **options)
            on_failure.callback(connection.close)
            _configure_sqlite(connection)
            connection.execute("PRAGMA schema_version")
            on_failure.pop_all()
    except sqlite3.OperationalError:
        if not why_unwritable(file.parent):
            raise
        # `immutable` would miss the games that a crash has left in the write-ahead log.
        how = "mode=ro&vfs=unix-none" if Path(f"{file}-wal").exists() else "immutable=1"
        connection = sqlite3.connect(f"{file.as_uri()}?{how}", uri=True, **options)
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps that log's index in memory
        record.info[_READ_ONLY] = True
    return connection


def _drop_if_read_only(_: object, record: ConnectionPoolEntry) -> None:
    """Such a connection would not notice a writer, so it serves one call only."""
    if record.info.pop(_READ_ONLY, False):
        record.close()


def _configure_sqlite(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync does not reach the disk
    connection.execute("PRAGMA secure_delete = ON")  # what is replaced leaves no trace in the file


@contextmanager
def writing(connection: Connection) -> Iterator[None]:
    """A transaction that is on disk when the block ends. Writers take turns, and readers do not wait."""
    with sole_writer(connection):
        _begin(connection)
        yield  # after an exception, the pool rolls back when it gets the connection back
        connection.exec_driver_sql("COMMIT")


@contextmanager
def sole_writer(connection: Connection) -> Iterator[None]:
    """In SQLite, keeps this program's other threads and processes from writing and from checkpointing.

    Up to 3.51.2, SQLite can lose a transaction that is written just as another connection begins a
    checkpoint. Its own write lock does not prevent that: a commit releases it, and then checkpoints.
    """
    if (file := sqlite_file(connection.engine.url)) is None:
        yield
        return
    # The folder is locked, because closing a descriptor of the file would drop SQLite's locks on it.
    with ExitStack() as stack:
        try:
            folder = os.open(file.resolve().parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            _lock(folder)
        except OSError as error:
            cause = "another femhundre keeps it locked" if isinstance(error, BlockingIOError) else error
            raise ArchiveUnavailable(f"Cannot write to the archive in {file}: {cause}") from error
        yield


def use_write_ahead_log(connection: Connection) -> None:
    """SQLite does not wait for another writer here as it does elsewhere, but fails at once."""
    if connection.dialect.name == "sqlite":
        with sole_writer(connection):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def drop_old_pages(connection: Connection) -> None:
    """SQLite overwrites what is replaced, but its write-ahead log keeps the pages as they were."""
    if connection.dialect.name == "sqlite":
        with sole_writer(connection):
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise ArchiveUnavailable(
                    "Another program is reading the archive, so its write-ahead log cannot be emptied"
                )


def _lock(descriptor: int) -> None:
    limit = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > limit:
                raise
            time.sleep(0.002)


def _begin(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    connection.exec_driver_sql("BEGIN")
    # Without this limit, a writer that freezes would hold the lock for ever.
    connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '30s'")
    if connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "off":
        connection.exec_driver_sql("SET LOCAL synchronous_commit = on")
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")


def is_locked(connection: Connection) -> bool:
    """Whether a writer would give up waiting for its locks. It writes nothing."""
    try:
        _begin(connection)
        if connection.dialect.name != "sqlite":
            connection.exec_driver_sql(f"LOCK {GAMES.name}, {SEATS.name}, {LOGS.name} IN ROW EXCLUSIVE MODE")
        connection.exec_driver_sql("ROLLBACK")
    except DBAPIError as error:
        if error.connection_invalidated:
            raise
        # Any other refusal may concern only this user, who need not have the right to write.
        return (
            getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            or getattr(error.orig, "sqlstate", "") == _LOCK_NOT_AVAILABLE
        )
    return False


def replace_rows(
    connection: Connection, key: Column[Any], keys: Collection[object], rows: Sequence[Mapping[str, object]]
) -> None:
    """Within `writing`: delete a table's rows that have these keys, and insert others."""
    if keys:
        connection.execute(key.table.delete().where(key.in_(keys)))
    if rows:
        connection.execute(key.table.insert(), rows)
