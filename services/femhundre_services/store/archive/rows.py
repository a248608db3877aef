"""Writes and reads games' rows. These functions block, so they are called through `Archive.run`."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Table, bindparam, select

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.schema import ERASED_PLAYERS, GAMES, LOGS, SEATS
from femhundre_services.store.shared.scrubbing import scrub_commit

_READ_LOGS = select(LOGS).where(LOGS.c.game_id.in_(bindparam("game_ids", expanding=True)))


class EndedGame(NamedTuple):
    position: int
    """In the log of results."""
    result: GameResult
    commits: Sequence[bytes]
    """Serialised, as they are in the game's stream."""

    @property
    def game_id(self) -> str:
        return self.result.setup.game_id

    @property
    def log(self) -> bytes:
        return ArchivedLog(commits=self.commits).SerializeToString()


def put(connection: Connection, games: Sequence[EndedGame]) -> Sequence[EndedGame]:
    """Store all of the games or none, in place of any rows that they have. Gives them as they were stored."""
    with writing(connection):
        games = _without_erased_names(connection, games)
        rows: dict[Table, list[dict[str, object]]] = {
            GAMES: [_game_row(game) for game in games],
            SEATS: [row for game in games for row in _seat_rows(game)],
            LOGS: [{"game_id": game.game_id, "commits": zlib.compress(game.log)} for game in games],
        }
        for table, new_rows in rows.items():
            connection.execute(table.delete().where(table.c.game_id.in_([game.game_id for game in games])))
            connection.execute(table.insert(), new_rows)
    return games


def _without_erased_names(connection: Connection, games: Sequence[EndedGame]) -> list[EndedGame]:
    players = {seat.player_id for game in games for seat in game.result.setup.seats}
    erased = connection.scalars(select(ERASED_PLAYERS).where(ERASED_PLAYERS.c.player_id.in_(players))).all()
    return [
        game._replace(commits=[scrub_commit(game.commits[0], erased), *game.commits[1:]]) for game in games
    ]


def logs_of(connection: Connection, game_ids: Sequence[str]) -> list[bytes | LogError]:
    """Each game's serialised ArchivedLog, or the error if it is missing or damaged."""
    stored = {row.game_id: row.commits for row in connection.execute(_READ_LOGS, {"game_ids": game_ids})}
    return [_decompressed(stored.get(game_id)) for game_id in game_ids]


def holds_games(connection: Connection) -> bool:
    return connection.scalar(select(GAMES.c.game_id).limit(1)) is not None


def _decompressed(stored: bytes | None) -> bytes | LogError:
    if stored is None:
        return LogError("it was moved to the archive, and is missing there")
    try:
        return zlib.decompress(stored)
    except (zlib.error, TypeError):  # in SQLite, a column can hold a value of any type
        return LogError("its log in the archive is damaged")


def _game_row(game: EndedGame) -> dict[str, object]:
    result = game.result
    return {
        "game_id": game.game_id,
        "position": game.position,
        "start_time": result.start_time.ToMilliseconds(),
        "end_time": result.end_time.ToMilliseconds(),
        "seat_count": len(result.seats),
        "origin": result.setup.origin,
        "rated": result.rated,
        "private": result.setup.private,
        "reason": result.reason,
        "rounds": result.rounds,
    }


def _seat_rows(game: EndedGame) -> list[dict[str, object]]:
    return [
        {
            "game_id": game.game_id,
            "seat": seat,
            "position": game.position,
            "player_id": occupant.player_id or None,
            "bot": occupant.bot,
            "place": outcome.place,
            "total": outcome.total,
            "won": outcome.won,
            "resigned": outcome.resigned,
        }
        for seat, (occupant, outcome) in enumerate(
            zip(game.result.setup.seats, game.result.seats, strict=True)
        )
    ]
