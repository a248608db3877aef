"""Reads the store out: one game, or all that a restore needs."""

from collections.abc import AsyncIterator, Callable

from redis.exceptions import ResponseError

from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.log_pb2 import Commit
from femhundre_log import Game, LogError, fold
from femhundre_log.writing import BackupLines
from femhundre_services.store.connection import Store
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import all_game_ids
from femhundre_services.store.keys import GAME_ID
from femhundre_services.store.players import PlayerLog
from femhundre_services.store.results import ResultLog

_RESULTS_PAGE = 500


class UnreadableGame(OperatorError):
    """A game's stream is missing or damaged. A command on many games reports it and goes on."""


async def stored_game(logs: GameLogs, game_id: str) -> tuple[Game, list[Commit]]:
    if not GAME_ID.fullmatch(game_id):
        raise OperatorError(f"{game_id!r} is not a game's id, which is 32 hexadecimal digits")
    try:
        commits = await logs.read(game_id)
        if not commits:
            raise UnreadableGame(f"there is no game {game_id} in the store")
        return fold(commits), commits
    except (LogError, ResponseError) as error:
        raise UnreadableGame(f"game {game_id} cannot be read: {error}") from error


async def backup(store: Store, on_game: Callable[[UnreadableGame | None], None]) -> AsyncIterator[str]:
    """The text of a backup, in pieces. `on_game` hears of each game, and of why one was left out.

    The logs only grow, so the order of reading keeps it consistent during play with no lock. The results
    are counted first, so each one's game has ended when it is read. The players come last, so nobody who
    has a seat in those games is missing.
    """
    logs, results, players, lines = GameLogs(store), ResultLog(store), PlayerLog(store), BackupLines()
    last_result = await results.count()
    yield lines.header
    async for game_id in all_game_ids(store):
        try:
            _, commits = await stored_game(logs, game_id)
        except UnreadableGame as error:
            on_game(error)
        else:
            yield lines.game(game_id, commits, unrated=await results.is_marked_unrated(game_id))
            on_game(None)
    for after in range(0, last_result, _RESULTS_PAGE):
        for _, result in await results.page(after, min(_RESULTS_PAGE, last_result - after)):
            yield lines.line(ExportLine(result=result))
    async for _, record in players.records():
        yield lines.line(ExportLine(player=record))
    yield lines.footer()
