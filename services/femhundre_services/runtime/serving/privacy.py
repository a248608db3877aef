"""The promise Private: the one rule for who may learn of a game.

Whatever lists, counts or announces games asks it. A call that names a game need not: the id is too long to
guess, so it has come from someone who may know.
"""

from femhundre.v1.setup_pb2 import GameSetup
from femhundre_services.runtime.serving.call import Call
from femhundre_services.store.shared.game_results import is_private


def may_learn_of(call: Call, setup: GameSetup) -> bool:
    return not is_private(setup) or any(may_learn_of_all(call, seat.player_id) for seat in setup.seats)


def may_learn_of_all(call: Call, player_id: str = "") -> bool:
    """Whether the caller may learn of every game of that player or, with none, of every game."""
    return call.is_by_admin or bool(call.read_token_id) or (bool(player_id) and call.player_id == player_id)
