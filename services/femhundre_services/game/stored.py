"""Reads whole games from the store, for operators' commands."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.files.verifying import verified_commits
from femhundre_log.table.game import Game, fold
from femhundre_log.table.result import result_of
from femhundre_services.game.deadlines import clock
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.games import GameLogs, decoded
from femhundre_services.store.shared.indexes import due_game_ids
from femhundre_services.store.shared.results import ResultLog


class UnreadableGame(OperatorError):
    """A game's stream is missing or damaged. A command on many games reports it and goes on."""


def check_game_id(game_id: str) -> None:
    if not HEX_ID.fullmatch(game_id):
        raise OperatorError(f"{game_id!r} is not a game's id, which is 32 hexadecimal digits")


async def stored_game(logs: GameLogs, game_id: str) -> tuple[Game, list[Commit]]:
    check_game_id(game_id)
    try:
        if not (commits := await logs.read(game_id)):
            raise UnreadableGame(f"there is no game {game_id} in the store")
        return fold(commits), commits
    except LogError as error:
        raise UnreadableGame(f"game {game_id} cannot be read: {error}") from error


async def sound_game(
    read: Callable[[str], Awaitable[list[bytes]]], game_id: str
) -> tuple[Game, list[Commit]]:
    """Raises LogError where `verify` would fail. A damaged log may fold, and yet break the rules."""
    if not (commits := decoded(await read(game_id))):
        raise LogError("its log is missing")
    if (game := verified_commits(commits)).setup.game_id != game_id:
        raise LogError("the events are those of another game")
    return game, commits


async def results_from_logs(store: Store, game_ids: Iterable[str]) -> list[GameResult]:
    """The results of those of the games that have ended and can be read, in order of ending."""
    logs, found = GameLogs(store), []
    for game_id in game_ids:
        with suppress(LogError):
            if (commits := await logs.read(game_id)) and (game := fold(commits)).state.ended:
                found.append(result := result_of(game))
                result.rated &= not await ResultLog(store).is_marked_unrated(game_id)
    return sorted(found, key=lambda result: result.end_time.ToNanoseconds())


async def report_ended_games(store: Store) -> bool:
    """Store the results that no game replica has, as when it was stopped or Redis was full. False if none."""
    due = [game_id async for game_id in due_game_ids(store, clock.now() + clock.LEASE)]
    # A full Redis refuses even a repeat.
    results = await results_from_logs(store, await ResultLog(store).lacking(due))
    return any([await ResultLog(store).add(result) for result in results])
