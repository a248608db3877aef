"""Replay beside the `eventsourcing` library, the engine beside OpenSpiel, the environment beside RLCard."""

import random
import tempfile
from time import perf_counter
from typing import Any
from uuid import UUID

import numpy as np
import pyspiel
import rlcard
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

import femhundre_engine as engine
import femhundre_rl
from bench.figures import Figure, Samples
from bench.games import store_ended_games
from bench.servers import servers
from femhundre_log.table.game import fold
from femhundre_services.store.shared.games import GameLogs

_GAMES = 40
_SECONDS = 1.0


class Rummy(Aggregate):
    """Only draws and discards: less work for each event than ours does."""

    def __init__(self) -> None:
        self.hands: list[list[str]] = [[], [], [], []]
        self.pile: list[str] = []

    @event("Drew")
    def draw(self, seat: int, card: str) -> None:
        self.hands[seat].append(card)

    @event("Discarded")
    def discard(self, seat: int, card: str) -> None:
        self.hands[seat].remove(card)
        self.pile.append(card)


def _saved(application: Any, events: int) -> UUID:
    game = Rummy()
    for turn in range(events // 2):
        game.draw(turn % 4, "10H")
        game.discard(turn % 4, "10H")
    application.save(game)
    return game.id


async def replay(turns: int) -> list[Figure]:
    samples = Samples()
    async with servers() as started:
        logs, game_ids = GameLogs(started.store), await store_ended_games(started.store, _GAMES)
        with tempfile.TemporaryDirectory() as folder:
            settings = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}/events.db"}
            application: Any = Application(env=settings)
            aggregates = [_saved(application, fold(await logs.read(game)).version) for game in game_ids]
            for _ in range(turns):
                began = perf_counter()
                events = sum([fold(await logs.read(game_id)).version for game_id in game_ids])
                samples.add("ours", events / (perf_counter() - began))
                began = perf_counter()
                events = sum(application.repository.get(aggregate).version for aggregate in aggregates)
                samples.add("eventsourcing", events / (perf_counter() - began))
            application.close()
    return [samples.ratio("replay_vs_eventsourcing", "ours", "eventsourcing", "events a second")]


def _our_moves_a_second(rng: random.Random) -> float:
    moves, began = 0, perf_counter()
    state: Any = None
    while perf_counter() < began + _SECONDS:
        if state is None or state.ended:
            state = None
            events: Any = engine.start(2, rng.randbytes(32))
        else:
            events = engine.decide(state, state.turn, rng.choice(engine.legal_moves(state, state.turn)))
            moves += 1
        for happened in events:
            state = engine.evolve(state, happened)
    return moves / (perf_counter() - began)


def _openspiel_moves_a_second(rng: random.Random) -> float:
    """OpenSpiel deals each card as a step. As for our engine, dealing is timed but not counted as a move."""
    game = pyspiel.load_game("gin_rummy")
    moves, began, state = 0, perf_counter(), game.new_initial_state()
    while perf_counter() < began + _SECONDS:
        if state.is_terminal():
            state = game.new_initial_state()
        moves += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
    return moves / (perf_counter() - began)


async def random_play(turns: int) -> list[Figure]:
    samples, rng = Samples(), random.Random(0)
    for _ in range(turns):
        samples.add("ours", _our_moves_a_second(rng))
        samples.add("openspiel", _openspiel_moves_a_second(rng))
    return [samples.ratio("engine_vs_openspiel", "ours", "openspiel", "moves a second")]


def _our_steps_a_second(rng: random.Random) -> float:
    table = femhundre_rl.env(players=2)
    table.reset(seed=rng.getrandbits(32))
    steps, began = 0, perf_counter()
    while perf_counter() < began + _SECONDS:
        observation, _, ended, _, _ = table.last()
        if ended:
            table.reset()
        else:
            table.step(rng.choice(np.flatnonzero(observation["action_mask"]).tolist()))
            steps += 1
    return steps / (perf_counter() - began)


def _rlcard_steps_a_second(rng: random.Random) -> float:
    table = rlcard.make("gin-rummy", config={"seed": rng.getrandbits(31)})
    state, _ = table.reset()
    steps, began = 0, perf_counter()
    while perf_counter() < began + _SECONDS:
        if table.is_over():
            state, _ = table.reset()
        else:
            state, _ = table.step(rng.choice(list(state["legal_actions"])))
            steps += 1
    return steps / (perf_counter() - began)


async def environment(turns: int) -> list[Figure]:
    samples, rng = Samples(), random.Random(0)
    for _ in range(turns):
        samples.add("ours", _our_steps_a_second(rng))
        samples.add("rlcard", _rlcard_steps_a_second(rng))
    return [samples.ratio("env_vs_rlcard", "ours", "rlcard", "steps a second")]
