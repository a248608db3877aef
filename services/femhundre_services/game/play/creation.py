"""Creates the games that the lobby asks for. The id comes with the request, so twice is harmless."""

import asyncio
import hashlib
import secrets

import structlog

from femhundre.v1.log_pb2 import Commit, Match
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.table import schedule
from femhundre_log.table.commands import Start
from femhundre_log.table.game import fold
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of, decided, new_commit
from femhundre_services.game.play.live import GameContext
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.matches import MATCH_CHANNELS, match_pages, reject_match
from femhundre_services.store.wakeups import Wakeups

_REREAD_SECONDS = 2
_log = structlog.get_logger()


def seed_of(match: Match) -> bytes:
    if match.practice_seed:
        return hashlib.sha256(match.practice_seed.encode()).digest()
    return secrets.token_bytes(32)


def first_commit(asked: GameSetup, seed: bytes, settings: Settings) -> Commit:
    """Raises ApiError, naming the cause, for a setup that cannot be played."""
    change = decided(None, Start(asked, seed), settings)
    assert change is not None
    return new_commit(change, None)


async def create_game(store: Store, entry_id: str, match: Match, context: GameContext) -> None:
    logs, settings, _, act_at = context
    game_id = match.setup.game_id
    try:
        commit = first_commit(match.setup, seed_of(match), settings)
    except ApiError as error:
        _log.error("a match cannot be played", game_id=game_id, cause=str(error))
        return await reject_match(store, entry_id)
    game = fold([commit])
    due = clock.due(game, settings)
    if await logs.append(append_of(game_id, [commit], None, game, due)):
        _log.debug("game created", game_id=game_id)
        if schedule.is_servers_turn(game):
            act_at(game_id, due)


async def create_matched_games(store: Store, context: GameContext) -> None:
    """Reads from the beginning again now and then, since a failover may have lost a creation."""
    position = "0-0"
    with Wakeups(store, *MATCH_CHANNELS, poll_seconds=_REREAD_SECONDS).waiter() as waiter:
        async for news in waiter:
            async for page in match_pages(store, "0-0" if news.poll else position):
                # A partition that is away must not hold up the others' games. Its own are read again shortly.
                creations = (create_game(store, entry, match, context) for entry, match in page if match)
                for outcome in await asyncio.gather(*creations, return_exceptions=True):
                    if outcome is not None and not isinstance(outcome, StoreUnavailable):
                        raise outcome
                position = page[-1][0]
