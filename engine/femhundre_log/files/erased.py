"""What is left of an erased player in a game: the id, which the others' ratings need, and no name."""

from collections.abc import Container

from femhundre.v1.setup_pb2 import GameSetup, Occupant

ERASED_NAME = "(erased)"


def erase_occupant(occupant: Occupant) -> None:
    occupant.name, occupant.erased = ERASED_NAME, True


def erase_seats(setup: GameSetup, player_ids: Container[str]) -> None:
    """No rule, shuffle or score depends on a name, so the game verifies as before."""
    for occupant in setup.seats:
        if occupant.player_id and occupant.player_id in player_ids:
            erase_occupant(occupant)


def erased_in(setup: GameSetup) -> set[str]:
    return {occupant.player_id for occupant in setup.seats if occupant.erased}


def erase_alike(one: GameSetup, other: GameSetup) -> None:
    """Erase in each whoever is erased in the other, so that the two can be compared."""
    erased = erased_in(one) | erased_in(other)
    for setup in (one, other):
        erase_seats(setup, erased)
