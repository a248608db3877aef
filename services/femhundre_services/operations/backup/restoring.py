"""The promise Restorable: replaces all that a store holds by a verified backup, and loses nothing by it.

The present data is first copied aside. The store is then marked, emptied and loaded. Nothing else opens a
marked store, and a restore that finds the mark starts again from the emptying. So it can be cut short
at any point.
"""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from femhundre.v1.export_pb2 import ClubAccess
from femhundre_log.files.verifying import Sound
from femhundre_services.features import FEATURES
from femhundre_services.operations.backup.lines import load
from femhundre_services.operations.backup.replaced_data import (
    REDIS_FILES,
    copy_accounts,
    copy_archive,
    copy_store,
    delete_sqlite,
    erased_in,
    records_in,
    sync_folder,
)
from femhundre_services.operations.local.data_folder import local_redis, refuse_if_in_use
from femhundre_services.operations.local.journal import salvage
from femhundre_services.operations.local.journal_files import FOLDER
from femhundre_services.operations.local.ownership import give_to_owner
from femhundre_services.runtime.backup import Import, backups_of
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.settings import Settings
from femhundre_services.store import replaced
from femhundre_services.store.archive import whole
from femhundre_services.store.archive.binding import record_url, refuse_if_copy
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.erasing import mark_erased
from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.event_logs.keys import Keys
from femhundre_services.store.opening import check_durability, open_store
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.rights import check_rights
from femhundre_services.store.replicas import serving_hosts
from femhundre_services.store.shared.membership import is_members_only
from femhundre_services.store.shared.mismatch import has_archive

_TIMEOUT_SECONDS = 60
_KEPT = {key for feature in FEATURES for key in feature.outlives_restore}
_KEPT |= {Keys(kind.name).in_files for feature in FEATURES for kind in feature.event_logs}


@dataclass
class Restored:
    aside: Path | None = None
    """Where the replaced data is. None if there was none."""
    members_only: bool = False
    notes: list[str] = field(default_factory=list)


class Restore:
    def __init__(
        self,
        loading: Import,
        parts: Iterable[Sound],
        settings: Settings,
        place: Path,
        *,
        closes: bool = False,
    ) -> None:
        """The present data goes to a new folder in `place`. `closes` makes the club members-only."""
        self._parts = parts
        self._closes = closes
        self._loading = loading
        self._settings = settings
        self._aside = place / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%fZ}"
        self._outcome = Restored()
        loading.warn = self._outcome.notes.append

    async def into_folder(self, data: Path, archive: str | None) -> Restored:
        with self._alone(), ExitStack() as stack:
            refuse_if_in_use(data)
            try:
                url = stack.enter_context(local_redis(data))
            except OperatorError as error:
                await self._replace_redis_files(data, archive, error)
                url = stack.enter_context(local_redis(data))
            return await self._restore(url, archive)

    async def into_redis(self, url: str, archive: str | None) -> Restored:
        with self._alone():
            return await self._restore(url, archive)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        place = self._aside.parent
        try:
            place.mkdir(0o700, parents=True, exist_ok=True)
            with ExitStack() as stack:
                stack.callback(give_to_owner, place)
                stack.callback(os.close, lock := os.open(place, os.O_RDONLY))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                yield
        except BlockingIOError:
            raise OperatorError("another restore is running: wait for it to end") from None
        except OSError as error:
            raise OperatorError(
                f"cannot set the present data aside in {place}: {error.strerror or error}. "
                "Name another place with --aside"
            ) from error

    async def _replace_redis_files(self, data: Path, archive: str | None, cause: OperatorError) -> None:
        """For a folder whose Redis does not start. If a new one does not either, the data is not at fault."""
        shutil.rmtree(new := data / ".restoring", ignore_errors=True)
        try:
            with ExitStack() as stack:
                try:
                    url = stack.enter_context(local_redis(new))
                except OperatorError:
                    raise cause from None
                async with open_store(url, restoring=True) as store:
                    await replaced.begin_restore(store, self._aside)
            refuse_if_in_use(data)
            self._aside.mkdir(0o700)
            if archive is not None:
                with closing(Archive(archive)) as database:
                    await copy_archive(database, self._aside)
            await self._salvage_accounts(data / "redis", new / "salvage", archive)
            (data / "redis").mkdir(exist_ok=True)
            sync_folder(self._aside)
            shutil.move(data / "redis", self._aside / REDIS_FILES)
            (new / "redis").rename(data / "redis")
        finally:
            shutil.rmtree(new, ignore_errors=True)
        self._outcome.notes.append(
            "The present Redis does not start, so its last changes to accounts may be lost. "
            "Look over bans, roles and devices. The club is closed, unless FEMHUNDRE_ACCESS=open opens it"
        )

    async def _salvage_accounts(self, damaged: Path, scratch: Path, archive: str | None) -> None:
        """From a copy of the journal, as far as that can be read."""
        with suppress(OSError, OperatorError, StoreUnavailable):
            shutil.copytree(damaged / FOLDER, scratch / "redis" / FOLDER)
            salvage(scratch / "redis")
            with local_redis(scratch) as url:
                async with open_store(url, archive=archive, restoring=True) as store:
                    await copy_accounts(
                        Process(self._settings, store, FEATURES), self._aside, self._outcome.notes
                    )

    async def _restore(self, url: str, archive: str | None) -> Restored:
        settings, outcome, loading = self._settings, self._outcome, self._loading
        opened = partial(
            open_store,
            url,
            archive=archive,
            data=settings.data,
            wait_replicas=settings.wait_replicas,
            timeout=_TIMEOUT_SECONDS,
            restoring=True,
        )
        async with opened() as store:
            await check_rights(store)
            await refuse_if_copy(store)
            await check_durability(store, accept_loss=settings.accept_data_loss)
            await _refuse_if_serving(store)
            if (aside := await replaced.unfinished_restore(store)) is None:
                aside = await self._set_aside(store)
            loading.replaced, loading.erased = records_in(aside), erased_in(aside)
            # A Redis that did not start may have lost the very write that closed the club.
            if self._closes or (aside / REDIS_FILES).exists():
                loading.replaced.append(ClubAccess(members_only=True))
            store.partitions = settings.partitions or store.partitions
            await _empty(store)
            await record_url(store)
        async with opened() as store:  # The archive may now be a new file.
            if aside.exists():
                outcome.aside = aside
                await replaced.record_place(store, aside.parent)
            await load(process := Process(settings, store, FEATURES), loading, self._parts)
            for part in backups_of(process):
                await part.carry_over(loading)
            if erased := await process.players.erased_ids():
                await store.archive.run(partial(mark_erased, player_ids=erased))
            await replaced.end_restore(store)
            outcome.members_only = await is_members_only(store)
        return outcome

    async def _set_aside(self, store: Store) -> Path:
        """A failure here leaves the store as it was."""
        if await replaced.data_keys(store, _KEPT) or has_archive(store):
            self._aside.mkdir(0o700)
            try:
                await copy_store(Process(self._settings, store, FEATURES), self._aside, self._outcome.notes)
            except BaseException:
                shutil.rmtree(self._aside)
                raise
        records_in(self._aside)  # If the copy cannot be read, fail now, while the store is still whole.
        await replaced.begin_restore(store, self._aside)
        try:
            await _refuse_if_serving(store)  # A replica may have started meanwhile.
        except OperatorError:
            await replaced.end_restore(store)
            raise
        return self._aside


async def _empty(store: Store) -> None:
    store.archive.expected_id = ""
    if store.archive.file:
        store.archive.close()
        delete_sqlite(store.archive.file)
    else:
        await store.archive.run(whole.empty, _TIMEOUT_SECONDS)
    await replaced.empty_redis(store, _KEPT)


async def _refuse_if_serving(store: Store) -> None:
    if hosts := await serving_hosts(store):
        raise OperatorError(f"femhundre is serving this store, on {', '.join(hosts)}: stop it first")
