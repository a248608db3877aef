"""Players whose names look alike are told apart."""

import pytest

from femhundre.v1.scoring_pb2 import Standing
from femhundre.v1.setup_pb2 import Occupant
from femhundre_log.files.names import seat_names, standing_names

CYRILLIC_KARI = "\u041a\u0430r\u0456"
LINE_UPS = [
    (["Kari", "Ola", "Karin"], ["Kari", "Ola", "Karin"]),
    (["Kari", "Ola", "Kari"], ["Kari (1)", "Ola", "Kari (3)"]),
    (["Kari", "KARI", "Karl"], ["Kari (1)", "KARI (2)", "Karl (3)"]),
    (["Kari", CYRILLIC_KARI, "Ka\u200dri."], ["Kari (1)", f"{CYRILLIC_KARI} (2)", "Ka\u200dri. (3)"]),
    (["Kari", "Kari", "Kari (2)"], ["Kari (1)", "Kari (2)", "Kari (2) (3)"]),
    (["", "Åse", "", "Ase"], ["", "Åse (2)", "", "Ase (4)"]),
    (["🐟", "🐈", "李", "王"], ["🐟", "🐈", "李", "王"]),
]


@pytest.mark.parametrize(("names", "shown"), LINE_UPS)
def test_names_that_look_alike_get_their_seats_number(names, shown):
    assert seat_names(Occupant(name=name) for name in names) == shown


def test_on_the_leaderboard_they_get_the_start_of_their_id():
    standings = [
        Standing(name=name, player_id=digit * 32)
        for name, digit in zip(["Kari", "Ola", "kari"], "abc", strict=True)
    ]
    assert standing_names(standings) == ["Kari #aaaa", "Ola", "kari #cccc"]
