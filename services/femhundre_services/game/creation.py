"""Creates the games that the lobby asks for. The id comes with the request, so twice is harmless."""

import asyncio
import hashlib
import secrets
from time import monotonic

import structlog

import femhundre_engine as engine
from femhundre.v1.event_pb2 import MAKER_SERVER
from femhundre.v1.log_pb2 import Commit, Match
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import fold
from femhundre_log.codec import decode_rules, encode_event, encode_rules
from femhundre_services.game import schedule
from femhundre_services.game.changes import Change
from femhundre_services.game.commits import append_of, commit_of
from femhundre_services.game.live import Surroundings
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.connection import Store
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.matches import MATCHES_PAGE, read_matches

_REREAD_SECONDS = 2
_log = structlog.get_logger()


def seed_of(match: Match) -> bytes:
    if match.practice_seed:
        return hashlib.sha256(match.practice_seed.encode()).digest()
    return secrets.token_bytes(32)


def first_commit(asked: GameSetup, seed: bytes, settings: Settings) -> Commit:
    setup, rules = GameSetup(), decode_rules(asked.rules)
    setup.CopyFrom(asked)
    setup.rules.CopyFrom(encode_rules(rules))
    events = [encode_event(event, setup) for event in engine.start(len(setup.seats), seed, rules)]
    return commit_of(Change(MAKER_SERVER, events), setup, None, settings)


async def create_game(match: Match, surroundings: Surroundings) -> None:
    logs, settings, _, act_at = surroundings
    game_id = match.setup.game_id
    try:
        commit = first_commit(match.setup, seed_of(match), settings)
    except ValueError as error:
        _log.error("a match cannot be played", game_id=game_id, cause=str(error))
        return
    game = fold([commit])
    due = schedule.due(game, settings)
    if await logs.append(append_of(game_id, [commit], None, game, due)):
        _log.debug("game created", game_id=game_id)
        if schedule.is_servers_turn(game):
            act_at(game_id, due)


async def create_matched_games(store: Store, surroundings: Surroundings) -> None:
    """Reads from the beginning again now and then, since a failover may have lost a creation."""
    position, until = "0-0", monotonic() + _REREAD_SECONDS
    block_ms = int(surroundings.settings.redis_timeout * 500)
    while True:
        matches = await read_matches(store, position, block_ms=block_ms)
        # A partition that is away must not hold up the others' games. Its own are read again shortly.
        creations = (create_game(match, surroundings) for _, match in matches)
        for outcome in await asyncio.gather(*creations, return_exceptions=True):
            if outcome is not None and not isinstance(outcome, StoreUnavailable):
                raise outcome
        if matches:
            position = matches[-1][0]
        if monotonic() > until and len(matches) < MATCHES_PAGE:
            position, until = "0-0", monotonic() + _REREAD_SECONDS
