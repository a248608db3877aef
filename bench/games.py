"""Puts players and games into the store, which is not what is being measured."""

import asyncio
import secrets
from collections.abc import Sequence

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre.v1.setup_pb2 import ORIGIN_MATCH, GameSetup, Occupant, Rules
from femhundre_log import fold, result_of
from femhundre_services.game import changes, schedule
from femhundre_services.game.commits import append_of, commit_of
from femhundre_services.game.creation import first_commit
from femhundre_services.game.receipts import receipt_of
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.connection import Store
from femhundre_services.store.games import GameLogs
from femhundre_services.store.players import PlayerLog, hash_token, new_token
from femhundre_services.store.results import ResultLog

SEATS = 4
# The clock runs, so each turn stores a deadline, but it outlasts the pauses between measurements.
_TURN_SECONDS = 3600
_SETTINGS = Settings()


async def new_player(store: Store) -> tuple[Occupant, str]:
    token, player = (
        new_token(),
        Occupant(player_id=secrets.token_hex(16), name=f"Player {secrets.token_hex(2)}"),
    )
    record = PlayerRecord(
        player_id=player.player_id, name=player.name, token_hash=hash_token(token), revision=1
    )
    await PlayerLog(store).save(record, None)
    return player, token


def _opening(seats: Sequence[Occupant], target: int) -> Commit:
    setup = GameSetup(
        game_id=secrets.token_hex(16),
        seats=seats,
        rules=Rules(target=target),
        turn_seconds=_TURN_SECONDS,
        origin=ORIGIN_MATCH,
        rated=not any(seat.bot for seat in seats),
    )
    return first_commit(setup, secrets.token_bytes(32), _SETTINGS)


async def new_game(logs: GameLogs, seats: Sequence[Occupant], target: int = 500) -> str:
    commit = _opening(seats, target)
    game = fold([commit])
    await logs.append(append_of(game.setup.game_id, [commit], None, game, schedule.due(game, _SETTINGS)))
    return game.setup.game_id


def played_game(seats: Sequence[Occupant], target: int = 500) -> list[Commit]:
    """The log of a game that `steady` has played out, one move a request."""
    commits = [_opening(seats, target)]
    game = fold(commits)
    while not game.state.ended:
        seat = game.state.turn
        change = changes.make_moves(
            game, seat, [engine.BOTS["steady"](engine.view(game.state, seat), ())], None
        )
        receipt = receipt_of(seat, secrets.token_hex(8), "move")
        commits.append(commit_of(change, game.setup, game, _SETTINGS, receipt))
        game = fold(commits[-1:], game)
    return commits


async def store_ended_games(store: Store, count: int, target: int = 500) -> list[str]:
    """Store that many ended games with their results: up to 20 that differ, each under many ids."""
    logs, results = GameLogs(store), ResultLog(store)

    async def store_copies(copies: int) -> list[str]:
        seats = [(await new_player(store))[0] for _ in range(SEATS)]
        commits = played_game(seats, target)
        game, game_ids = fold(commits), [secrets.token_hex(16) for _ in range(copies)]
        result = result_of(game)
        for game_id in game_ids:
            commits[0].events[0].game_started.setup.game_id = result.setup.game_id = game_id
            await logs.append(append_of(game_id, commits, None, game, None))
            await results.add(result)
        return game_ids

    kinds = min(count, 20)
    return [
        game_id
        for ids in await asyncio.gather(*map(store_copies, [count // kinds] * kinds))
        for game_id in ids
    ]
