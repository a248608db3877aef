"""Stored games at a chosen moment, so that a test need not click its way there."""

from dataclasses import dataclass
from itertools import count

import femhundre_engine as engine
from femhundre_log import fold
from tests.support.games import add_player, played, setup_of, store_game

NAMES = ("Åse", "Bjørn", "Cecilie", "Dag", "Eli", "Frode", "Gro", "Hans")


@dataclass
class Scene:
    path: str
    game_id: str
    tokens: list[str]
    view: engine.View


def steady(view):
    return engine.BOTS["steady"](view, ())


def hoarder(view):
    """Lays one meld a round, and lets the pile grow."""
    kinds = [engine.Draw, engine.Discard]
    if not view.has_melded[view.seat]:
        kinds.insert(0, engine.Meld)
    return next(move for kind in kinds for move in view.legal_moves if isinstance(move, kind))


async def scene(store, wanted, seats=2, choose=steady, moves=120, **fields):
    """The first moment, in games between people, at which seat 0's view is as wanted and it is to move."""
    people, tokens = zip(*[await add_player(store, name) for name in NAMES[:seats]], strict=True)
    setup = setup_of(list(people), **fields)
    for seed in count():
        commits, game = played(setup, seed, moves, choose), None
        for length, commit in enumerate(commits, 1):
            game = fold([commit], game)
            view = engine.view(game.state, 0)
            if (view.turn == 0 or view.over) and wanted(view):
                await store_game(store, commits[:length])
                return Scene(f"/game/{setup.game_id}", setup.game_id, list(tokens), view)
