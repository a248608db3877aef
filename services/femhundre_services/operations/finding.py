"""Finds games and players in the store, for an operator."""

import unicodedata
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from redis.exceptions import ResponseError

from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre_log import Game, LogError
from femhundre_services.operations.exporting import UnreadableGame, stored_game
from femhundre_services.store.connection import Store
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import all_game_ids
from femhundre_services.store.players import PlayerLog


@dataclass(frozen=True)
class FoundGame:
    game_id: str
    started: datetime
    status: str
    """One of playing, paused, ended and abandoned."""
    players: list[str]
    totals: list[int]
    winners: list[int]
    events: int


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def status_of(game: Game) -> str:
    if ended := game.state.ended:
        return "abandoned" if ended.reason.abandoned else "ended"
    return "paused" if game.attendance.paused else "playing"


async def find_players(store: Store, who: str | None) -> AsyncIterator[PlayerRecord]:
    """The present records of the players with this id or, in any letter case, this name. None finds all."""
    players = PlayerLog(store)
    async for _, record in players.records():
        matches = who is None or record.player_id == who or _key(record.name) == _key(who)
        if matches and await players.by_ids([record.player_id]) == [record]:
            yield record


async def find_games(
    store: Store, player: str | None, since: datetime | None, on_game: Callable[[UnreadableGame | None], None]
) -> AsyncIterator[FoundGame]:
    """The games started since a time, with a player who has this id or name, or had the name in the game."""
    logs = GameLogs(store)
    ids = {player} | {record.player_id async for record in find_players(store, player)} if player else set()

    def is_wanted(first: Commit) -> bool:
        seats = first.events[0].game_started.setup.seats
        if player and not any(who.player_id in ids or _key(who.name) == _key(player) for who in seats):
            return False
        return since is None or first.time.ToDatetime(UTC) >= since

    async for game_id in all_game_ids(store):
        try:
            passed_over = (player or since) and not is_wanted((await logs.page(game_id, count=1))[0])
        except (LogError, ResponseError, IndexError):
            passed_over = False  # reading all of it says what is wrong
        try:
            game = None if passed_over else (await stored_game(logs, game_id))[0]
        except UnreadableGame as error:
            on_game(error)
            continue
        on_game(None)
        if game is not None:
            yield _summary(game)


def _summary(game: Game) -> FoundGame:
    return FoundGame(
        game_id=game.setup.game_id,
        started=game.opening.time.ToDatetime(UTC),
        status=status_of(game),
        players=[occupant.name for occupant in game.setup.seats],
        totals=list(game.state.totals),
        winners=list(game.state.ended.winners) if game.state.ended else [],
        events=game.version,
    )
