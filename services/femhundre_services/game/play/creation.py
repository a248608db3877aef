"""Creates the games that the lobby asks for. The id comes with the request, so twice is harmless."""

import hashlib
import secrets

import structlog

from femhundre.v1.log_pb2 import Match
from femhundre_engine.rules import RULES_VERSION
from femhundre_log.table import schedule
from femhundre_log.table.commands import Start
from femhundre_log.table.game import fold
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of, decided, new_commit
from femhundre_services.game.play.live import GameContext
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import Replicas
from femhundre_services.store.shared.games import Append, GameLogs
from femhundre_services.store.shared.happenings import happenings
from femhundre_services.store.shared.indexes import count_evictions
from femhundre_services.store.shared.matches import (
    ASKED,
    MatchFollower,
    announce_game,
    is_pending,
    reject_match,
)
from femhundre_services.store.wakeups import News

_log = structlog.get_logger()


def seed_of(match: Match) -> bytes:
    if match.practice_seed:
        return hashlib.sha256(match.practice_seed.encode()).digest()
    return secrets.token_bytes(32)


async def create_game(store: Store, position: str, match: Match, context: GameContext) -> None:
    logs, settings, _, act_at = context
    game_id = match.setup.game_id
    try:
        change = decided(None, Start(match.setup, seed_of(match), RULES_VERSION), settings)
    except ApiError as error:
        _log.error("a match cannot be played", game_id=game_id, cause=str(error))
        return await reject_match(store, position, game_id)
    assert change is not None
    game = fold([commit := new_commit(change, None)])
    due = clock.due(game, settings)
    first = append_of(game_id, [commit], None, game, due, activity=happenings(commit, game))
    if await _append_once(logs, position, first):
        _log.debug("game created", game_id=game_id)
        if schedule.is_servers_turn(game):
            act_at(game_id, due)
        await announce_game(store, game_id)


async def _append_once(logs: GameLogs, position: str, first: Append) -> bool:
    """A game that has been played and archived since the match was read is not made anew."""
    tried = None
    while (evictions := await count_evictions(logs.store, first.game_id)) != tried:
        if not await is_pending(logs.store, position):
            break
        if await logs.append(first._replace(evictions=(tried := evictions))):
            return True
    return False


class GameCreation(MatchFollower):
    service, listens_for = "game", ASKED

    def __init__(self, store: Store, replicas: Replicas, context: GameContext) -> None:
        super().__init__(store, replicas)
        self._context = context

    async def checkpoint(self, news: News) -> str:
        """Reads from the beginning again now and then, since a failover may have lost a creation."""
        return await super().checkpoint(news) if news.poll else self.position

    async def handle_match(self, position: str, match: Match | None) -> None:
        if match:
            await create_game(self.log.store, position, match, self._context)
