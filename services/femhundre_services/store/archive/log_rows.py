"""Writes and reads games' logs. These functions block, so they are called through `Archive.run`."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError
from sqlalchemy import Connection, bindparam, select

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre.v1.log_pb2 import Commit
from femhundre_log import LogError
from femhundre_services.store.archive.database import replace_rows, writing
from femhundre_services.store.archive.erasing import erased_among
from femhundre_services.store.archive.schema import GAMES, LOGS, UNLISTED, UNRATED
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.shared.scrubbing import scrub_commit, setup_in

_READ_LOGS = select(LOGS).where(LOGS.c.game_id.in_(bindparam("game_ids", expanding=True)))
_STAGED = select(UNLISTED.c.game_id).where(
    UNLISTED.c.staged, UNLISTED.c.game_id.in_(bindparam("game_ids", expanding=True))
)

Logs = Mapping[str, Sequence[bytes]]
"""By game, its commits as they are in its stream."""


def put_logs(connection: Connection, logs: Logs, unrated: Collection[str] = ()) -> None:
    """Store all of the logs or none, in place of any that the games have, and read them back.

    One whose game has no result yet is staged: nothing lists, counts or shows it until it has one.
    """
    players = {player for commits in logs.values() for player in _players_in(commits[0])}
    while True:
        # Compressing takes long, so it is done before the other writers are locked out.
        erased = set(erased_among(connection, players))
        packed = {game_id: _packed(commits, erased) for game_id, commits in logs.items()}
        rows = [{"game_id": game_id, "commits": zlib.compress(log)} for game_id, log in packed.items()]
        with writing(connection):
            if erased.issuperset(erased_among(connection, players)):
                replace_rows(connection, LOGS.c.game_id, logs.keys(), rows)
                replace_rows(connection, UNRATED.c.game_id, unrated, [{"game_id": each} for each in unrated])
                staged = [
                    {"game_id": each, "staged": True} for each in logs.keys() - _listed(connection, logs)
                ]
                replace_rows(connection, UNLISTED.c.game_id, logs.keys(), staged)
                break
    for (game_id, log), stored in zip(packed.items(), logs_of(connection, list(packed)), strict=True):
        if stored != log:
            raise ArchiveUnavailable(f"The archive did not give back game {game_id} as it was written")


def _players_in(first: bytes) -> list[str]:
    with suppress(DecodeError):
        return [seat.player_id for seat in setup_in(Commit.FromString(first)).seats]
    return []


def _packed(commits: Sequence[bytes], erased: Collection[str]) -> bytes:
    return ArchivedLog(commits=[scrub_commit(commits[0], erased), *commits[1:]]).SerializeToString()


def _listed(connection: Connection, game_ids: Collection[str]) -> set[str]:
    return set(connection.scalars(select(GAMES.c.game_id).where(GAMES.c.game_id.in_(list(game_ids)))))


def staged_among(connection: Connection, game_ids: Collection[str]) -> list[str]:
    return list(connection.scalars(_STAGED, {"game_ids": list(game_ids)}))


def drop_staged(connection: Connection, game_ids: Collection[str]) -> None:
    """Delete the logs of those of the games that are still staged."""
    with writing(connection):
        staged = staged_among(connection, game_ids)
        for table in (LOGS, UNLISTED):
            replace_rows(connection, table.c.game_id, staged, [])


def held_logs(connection: Connection, game_ids: Collection[str], *, or_staged: bool = True) -> set[str]:
    """Those of the games whose logs are here, sound or not."""
    held = set(connection.scalars(select(LOGS.c.game_id).where(LOGS.c.game_id.in_(game_ids))))
    return held if or_staged else held.difference(staged_among(connection, game_ids))


def unrated_among(connection: Connection, game_ids: Collection[str]) -> set[str]:
    return set(connection.scalars(select(UNRATED).where(UNRATED.c.game_id.in_(game_ids))))


def logs_of(connection: Connection, game_ids: Sequence[str]) -> list[bytes | LogError]:
    """Each game's serialised ArchivedLog, or the error if it is lost or damaged. Empty if it is unknown."""
    stored = {row.game_id: row.commits for row in connection.execute(_READ_LOGS, {"game_ids": game_ids})}
    lost = _listed(connection, absent) if (absent := set(game_ids) - stored.keys()) else set()
    return [
        _decompressed(stored[game_id])
        if game_id in stored
        else LogError("its log is missing, in Redis and in the archive")
        if game_id in lost
        else b""
        for game_id in game_ids
    ]


def _decompressed(stored: bytes) -> bytes | LogError:
    try:
        return zlib.decompress(stored)
    except (zlib.error, TypeError):  # in SQLite, a column can hold a value of any type
        return LogError("its log in the archive is damaged")
