"""Short ended games in which seat 0 has made mistakes, and a watch on the work of reviewing them."""

import asyncio

import femhundre_engine as engine
from femhundre.v1.setup_pb2 import Rules
from femhundre_services.game.bots.thinking import Thinker
from tests.support.games import GameBuilder, steady


def careless(view):
    """Seat 0 never looks at the pile, and throws away its first card in every other turn."""
    if view.seat == 0 and not view.drawn:
        return engine.Draw()
    return engine.Discard(view.hand[0]) if view.seat == 0 and view.turns % 4 < 2 else steady(view)


def careless_game(seats=2, target=50, seed=1):
    return GameBuilder(seats, seed, rules=Rules(target=target)).play(choose=careless)


class Thoughts:
    """Notes for whom this process's game services use their workers. They wait while `go` is clear."""

    def __init__(self, monkeypatch):
        self.askers, self.go = [], asyncio.Event()
        self.go.set()
        run = Thinker.run

        async def noted(thinker, asker, *work):
            self.askers.append(asker)
            await self.go.wait()
            return await run(thinker, asker, *work)

        monkeypatch.setattr(Thinker, "run", noted)
