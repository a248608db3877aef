"""Where a store's archive is, when nobody has named it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from redis.exceptions import ResponseError

from femhundre_services.store.errors import OperatorError, StoreUnavailable

if TYPE_CHECKING:
    from femhundre_services.store.redis.connection import Store

ARCHIVE_KEY = "fh:{meta}:archive"
"""The archive's id, from the first time that anything was written there."""
URL_KEY = "fh:{meta}:archive:url"
FILE_NAME = "archive.sqlite"


def default_data_dir() -> Path:
    return platformdirs.user_data_path("femhundre")


def local_archive(data: Path, name: str = FILE_NAME) -> str:
    """The URL of the data folder's own archive."""
    return f"sqlite:///{data.expanduser().absolute() / name}"


async def found_archive(store: "Store", address: str, data: Path | None) -> str:
    """The URL that the store has recorded. If it has none, it gets that of a file in the data folder."""
    if not (url := await store.call("GET", URL_KEY)):
        if await store.call("EXISTS", ARCHIVE_KEY):
            raise OperatorError(
                "This store has moved games to an archive: name it with --archive or FEMHUNDRE_ARCHIVE"
            )
        url = os.fsencode(_new_archive(address, data))
        with suppress(StoreUnavailable, ResponseError):  # Reading must work where nothing can be written.
            if not store.is_older:
                url = await store.call("SET", URL_KEY, url, "NX", "GET") or url
    return os.fsdecode(url)


def _new_archive(address: str, data: Path | None) -> str:
    """Where the folder may serve other stores too, the file's name follows from the Redis's address."""
    if data and not (data.expanduser() / "redis").exists():
        return local_archive(data)
    digest = hashlib.sha256(os.fsencode(address)).hexdigest()[:8]
    return local_archive(data or default_data_dir(), f"archive-{digest}.sqlite")


async def is_bound(store: "Store") -> bool:
    """Whether the store has written to its archive. Until then, no read needs the database."""
    store.archive.expected_id = (
        store.archive.expected_id or (await store.call("GET", ARCHIVE_KEY) or b"").decode()
    )
    return bool(store.archive.expected_id)
