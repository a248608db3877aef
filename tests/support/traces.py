"""Looks for a name in every byte that is stored."""

import sqlite3
import zlib
from contextlib import closing

from femhundre_services.operations.backup.lines import backup
from femhundre_services.runtime.backup import Export
from femhundre_services.store.redis.nodes import keys_matching
from tests.support.operating import process_on

_READS = {
    b"stream": ("XRANGE", "-", "+"),
    b"hash": ("HGETALL",),
    b"zset": ("ZRANGE", 0, -1),
    b"set": ("SMEMBERS",),
    b"string": ("GET",),
}


def _holds(data, names):
    return any(name.lower().encode() in data.lower() for name in names)


async def redis_contents(store):
    contents = {}
    for key in await keys_matching(store, "*"):
        command, *arguments = _READS.get(await store.call("TYPE", key), ("EXISTS",))
        contents[key] = await store.call(command, key, *arguments)
    return contents


async def keys_with(store, names):
    contents = await redis_contents(store)
    return {key for key, value in contents.items() if _holds(f"{key} {value}".encode(), names)}


def files_with(folder, names):
    """Redis must run with `rdbcompression no`, or its snapshots would hide a name."""
    return {file.name for file in folder.rglob("*") if file.is_file() and _holds(file.read_bytes(), names)}


def compressed_in(folder, names):
    """The SQLite files in which the start of any zlib stream, in use or not, unpacks to a name."""
    found = set()
    for file in folder.glob("archive.sqlite*"):
        data, at = file.read_bytes(), -1
        while (at := data.find(b"\x78\x9c", at + 1)) >= 0:
            stream, unpacked = zlib.decompressobj(), b""
            try:
                for step in range(at, at + 1024, 16):
                    unpacked += stream.decompress(data[step : step + 16])
            except zlib.error:
                pass
            if _holds(unpacked, names):
                found.add(file.name)
    return found


def change_archived(folder, game_id, change):
    with closing(sqlite3.connect(folder / "archive.sqlite")) as db, db:
        db.execute("PRAGMA secure_delete = ON")
        (stored,) = db.execute("SELECT commits FROM logs WHERE game_id = ?", [game_id]).fetchone()
        db.execute("UPDATE logs SET commits = ? WHERE game_id = ?", [change(stored), game_id])


async def backup_text(store):
    return "".join([piece async for piece in backup(process_on(store), Export())])
