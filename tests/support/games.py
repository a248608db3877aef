"""Real games made without the services: commits as the game service would write them."""

import hashlib
import secrets

import femhundre_engine as engine
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.setup_pb2 import ORIGIN_TABLE, GameSetup, Occupant
from femhundre_log import fold
from femhundre_services.game import changes, schedule
from femhundre_services.game.commits import append_of, commit_of
from femhundre_services.game.creation import first_commit
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.games import GameLogs
from femhundre_services.store.players import PlayerLog, hash_token, new_token


async def add_player(store, name="Åse"):
    """A stored player's Occupant, and their token."""
    token, player_id = new_token(), secrets.token_hex(16)
    record = PlayerRecord(player_id=player_id, name=name, token_hash=hash_token(token), revision=1)
    record.time.GetCurrentTime()
    await PlayerLog(store).save(record, None)
    return Occupant(player_id=player_id, name=name), token


def setup_of(seats=2, **fields):
    """`seats` is a number of made-up players, or a list of Occupants."""
    if isinstance(seats, int):
        seats = [Occupant(player_id=secrets.token_hex(16), name=f"Player {n}") for n in range(seats)]
    return GameSetup(**{"game_id": secrets.token_hex(16), "seats": seats, "origin": ORIGIN_TABLE} | fields)


def played(setup, seed=0, moves=None, choose=lambda view: engine.BOTS["steady"](view, ())):
    """The commits of a game played to its end, or for a number of moves."""
    settings = Settings()
    commits = [first_commit(setup, hashlib.sha256(str(seed).encode()).digest(), settings)]
    game = fold(commits)
    while not game.state.ended and len(commits) - 1 != moves:
        seat = game.state.turn
        move = choose(engine.view(game.state, seat))
        is_bot = setup.seats[seat].bot
        change = changes.bot_move(game, move) if is_bot else changes.make_moves(game, seat, [move], None)
        commits.append(commit_of(change, game.setup, game, settings))
        game = fold(commits[-1:], game)
    return commits


async def store_game(store, commits, before=None):
    """Append commits to a new game, or to the stored Game `before`. Gives the Game after them."""
    game = fold(commits, before)
    append = append_of(game.setup.game_id, commits, before, game, schedule.due(game, Settings()))
    assert await GameLogs(store).append(append)
    return game
