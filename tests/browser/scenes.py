"""Stored games at a chosen moment, so that a test need not click its way there."""

from dataclasses import dataclass
from itertools import count

import femhundre_engine as engine
from tests.support.games import GameBuilder, add_player, steady

NAMES = ("Åse", "Bjørn", "Cecilie", "Dag", "Eli", "Frode", "Gro", "Hans")


@dataclass
class Scene:
    path: str
    game_id: str
    tokens: list[str]
    view: engine.View
    built: GameBuilder


def hoarder(view):
    """Lays one meld a round, and lets the pile grow."""
    kinds = [engine.Draw, engine.Discard]
    if not view.has_melded[view.seat]:
        kinds.insert(0, engine.Meld)
    return next(move for kind in kinds for move in view.legal_moves if isinstance(move, kind))


async def scene(store, wanted, seats=2, choose=steady, moves=120, **fields):
    """The first moment, in games between people, at which seat 0's view is as wanted and it is to move."""
    people, tokens = zip(*[await add_player(store, name) for name in NAMES[:seats]], strict=True)

    def is_wanted(game):
        view = engine.view(game.state, 0)
        return (view.turn == 0 or view.over) and wanted(view)

    for seed in count():
        built = GameBuilder(list(people), seed, **fields).play(moves, choose, until=is_wanted)
        if is_wanted(built.game):
            await built.store(store)
            return Scene(f"/game/{built.id}", built.id, list(tokens), engine.view(built.game.state, 0), built)
