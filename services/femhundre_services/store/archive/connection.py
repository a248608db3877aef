"""The one way to the archive. Queries run in threads, so a slow database never holds up the event loop."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from sqlalchemy import ColumnElement, Connection, Table, exc, func, select

from femhundre_services.store.archive import whole
from femhundre_services.store.archive.database import (
    WAIT_SECONDS,
    is_locked,
    make_engine,
    parsed_url,
    place_of,
    sqlite_file,
    without_password,
)
from femhundre_services.store.archive.migrating import archive_id, migrate
from femhundre_services.store.archive.sockets import DatabaseSockets
from femhundre_services.store.disk import why_unwritable
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError

Result = TypeVar("Result")

_THREADS = 4
_FAIL_FAST_SECONDS = 1
_MIGRATION_SECONDS = 600
WRITE_SECONDS = 20
SCAN_SECONDS = 120
"""For a query that reads a whole table."""


class Archive:
    """It connects when first used, so that a process can start and serve live games while it is down."""

    def __init__(self, url: str, *, is_named: bool = True) -> None:
        """`is_named` is false for one that nobody asked for by its URL."""
        parsed = parsed_url(url)
        self.url, self.public_url, self.is_named = url, without_password(parsed), is_named
        self.place = place_of(parsed)
        self.file = sqlite_file(parsed)
        self.id = ""
        """Empty until the database has answered."""
        self.expected_id = ""
        """The id that the store has recorded, if any."""
        self.is_confirmed = is_named
        """Whether it is known not to belong to a Redis of which ours is a copy."""
        self.may_migrate = True
        """False while the store has an older format, so that its own release can still open it."""
        self._engine = make_engine(parsed)
        self._sockets = None if self.file else DatabaseSockets(self._engine)
        self._threads = CapacityLimiter(_THREADS)
        self._fail_fast_until = 0.0

    async def open(self) -> str:
        """Create or migrate the tables, and give the id. Raises OperatorError if it is the wrong archive."""
        if not self.id:
            self._create_file()
            read_id = partial(archive_id, or_older=not self.may_migrate)
            found = await self._in_thread(read_id, SCAN_SECONDS if self.file else WAIT_SECONDS)
            self.id = found or await self._in_thread(migrate, _MIGRATION_SECONDS)
        if self.expected_id not in ("", self.id):
            raise self._wrong_archive("is another one")
        return self.id

    async def run(self, work: Callable[[Connection], Result], seconds: float = WAIT_SECONDS) -> Result:
        """Call `work` in a thread. Raises ArchiveUnavailable if the database fails or takes too long."""
        try:
            await self.open()
        except OperatorError as error:
            raise ArchiveUnavailable(str(error)) from error
        return await self._in_thread(work, seconds)

    async def holds_history(self) -> bool:
        return await self.run(whole.holds_history)

    async def count(self, table: Table, *wanted: ColumnElement[bool]) -> int:
        query = select(func.count()).select_from(table).where(*wanted)
        return await self.run(lambda connection: connection.execute(query).scalar_one(), SCAN_SECONDS)

    async def is_locked(self) -> bool:
        """Whether someone holds a lock for longer than a writer waits."""
        await self.holds_history()  # One that does not answer at all fails sooner in this way.
        return await self.run(is_locked, 3 * WAIT_SECONDS)

    def close(self) -> None:
        self._engine.dispose()

    def _create_file(self) -> None:
        try:
            if self.file is None or self.file.exists():
                return
            if self.expected_id:
                raise self._wrong_archive("does not exist")
            if not self.is_named:
                self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.file.touch(0o600)  # SQLite would let every user read it
        except OSError as error:
            raise OperatorError(f"Cannot create the archive {self.file}: {error.strerror}") from error

    def _wrong_archive(self, problem: str) -> OperatorError:
        return OperatorError(
            f"This store keeps its history in an archive, and {self.place} {problem}: "
            "name the right one with --archive or FEMHUNDRE_ARCHIVE"
        )

    async def _in_thread(self, work: Callable[[Connection], Result], seconds: float) -> Result:
        def connected() -> Result:
            with self._engine.connect() as connection:
                return work(connection)

        too_slow = ArchiveUnavailable(f"The archive in {self.place} did not answer in time")
        # Calls that have queued behind one that timed out must not each wait as long again.
        if time.monotonic() < self._fail_fast_until:
            raise too_slow
        try:
            # Unlike asyncio's threads, these do not keep a process from ending when the database hangs.
            async with asyncio.timeout(seconds):
                return await to_thread.run_sync(connected, abandon_on_cancel=True, limiter=self._threads)
        except (TimeoutError, exc.TimeoutError) as error:
            self._fail_fast_until = time.monotonic() + _FAIL_FAST_SECONDS
            if self._sockets:
                self._sockets.shut_down()
            raise too_slow from error
        except exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            # SQLite reports a full disk as an I/O error, or as a file that it cannot open.
            if self.file and (trouble := await asyncio.to_thread(why_unwritable, self.file.parent)):
                cause = f"{trouble} ({cause})"
            if "password" in cause and not self.is_named:
                cause += ". Name it with its password, in --archive or FEMHUNDRE_ARCHIVE"
            raise ArchiveUnavailable(f"Cannot use the archive in {self.place}: {cause}") from error
