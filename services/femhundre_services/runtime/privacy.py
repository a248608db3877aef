"""The promise Private: the one rule for who may learn of a game.

Whatever lists, counts or announces games asks it. A call that names a game need not: the id is too long to
guess, so it has come from someone who may know.
"""

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_services.runtime.access import is_admin
from femhundre_services.store.projections.listing import is_private


def may_learn_of(caller: PlayerRecord | None, setup: GameSetup) -> bool:
    if not is_private(setup) or is_admin(caller):
        return True
    return caller is not None and any(seat.player_id == caller.player_id for seat in setup.seats)


def may_learn_of_all(caller: PlayerRecord | None, player_id: str) -> bool:
    """Whether `may_learn_of` holds for every game of that player."""
    return is_admin(caller) or (caller is not None and caller.player_id == player_id)
