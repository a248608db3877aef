"""Games and results put into the store as the game service would, and what scoring should make of them."""

import random
from functools import cache

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit
from femhundre_log.wire.codec import encode_round_end
from femhundre_services.runtime.projector import projection_lag
from tests.support.games import add_player, played, setup_of, steady, store_ended_game
from tests.support.operating import process_on
from tests.support.waiting import eventually


def reckless(seed):
    """Plays as `steady`, but often takes the whole pile, and so pays penalties."""
    chance = random.Random(seed)

    def choose(view):
        if engine.TakePile() in view.legal_moves and chance.random() < 0.3:
            return engine.TakePile()
        return steady(view)

    return choose


@cache
def _deal(seats, seed, target):
    return played(setup_of(seats, rules={"target": target}), seed, choose=reckless(seed))


def game(seats=2, seed=0, target=150, **fields):
    """A whole game's commits, under a new id. `seats` is a number or a list of Occupants."""
    setup = setup_of(seats, rules={"target": target}, **fields)
    commits = [Commit.FromString(c.SerializeToString()) for c in _deal(len(setup.seats), seed, target)]
    commits[0].events[0].game_started.setup.CopyFrom(setup)
    return commits


def id_of(commits):
    return commits[0].events[0].game_started.setup.game_id


def rounds_of(commits):
    """The commits, cut after each one that scores a round."""
    parts = [[]]
    for commit in commits:
        parts[-1].append(commit)
        if any(event.HasField("round_ended") for event in commit.events):
            parts.append([])
    return [part for part in parts if part]


async def members(store, count=5):
    return [(await add_player(store, f"Player {number}"))[0] for number in range(count)]


async def season(store, players, games, seed=0):
    """Finish rated games among the players, in an order that follows from the seed."""
    chance = random.Random(seed)
    return [
        await store_ended_game(
            store, game(chance.sample(players, chance.choice([2, 3])), number % 4, rated=True)
        )
        for number in range(games)
    ]


async def caught_up(store):
    async def no_lag():
        return await projection_lag(process_on(store)) == 0

    await eventually(no_lag)


def assert_agrees(board, game):
    """The scoreboard says what the engine's own replay does."""
    state = game.state
    assert (board.version, board.setup) == (game.version, game.setup)
    assert board.rounds[:] == [encode_round_end(ended) for ended in state.history]
    assert tuple(board.totals) == state.totals
    assert set(board.resigned) == state.resigned
    assert bool(board.ended) == bool(state.ended)
    if state.ended:
        assert (tuple(board.places), tuple(board.winners)) == (state.ended.places, state.ended.winners)


async def scoreboard(scoring, game_id, **fields):
    return (await scoring.GetScoreboard(game_id=game_id, **fields)).scoreboard


async def stats(scoring, player):
    return (await scoring.GetPlayerStats(player_id=player.player_id)).stats


async def history(scoring, player, token=None, **fields):
    return await scoring.with_token(token).ListPlayerGames(player_id=player.player_id, **fields)


async def leaderboard(scoring, **fields):
    return await scoring.ListLeaderboard(**fields)


async def everything(scoring, players, games):
    """All that the service says of these players and games."""
    return [
        await leaderboard(scoring),
        [(await stats(scoring, player), await history(scoring, player, page_size=200)) for player in players],
        [await scoreboard(scoring, game.setup.game_id) for game in games],
    ]
