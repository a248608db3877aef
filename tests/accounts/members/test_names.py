"""Players whose names look alike are told apart."""

import pytest

from femhundre.v1.scoring_pb2 import Standing
from femhundre.v1.setup_pb2 import Occupant
from femhundre_log.files.names import seat_names, standing_names
from tests.support import operating
from tests.support.callers import refused

CYRILLIC_KARI = "\u041a\u0430r\u0456"
LINE_UPS = [
    (["Kari", "Ola", "Karin"], ["Kari", "Ola", "Karin"]),
    (["Kari", "Ola", "Kari"], ["Kari (1)", "Ola", "Kari (3)"]),
    (["Kari", "KARI", "Karl"], ["Kari (1)", "KARI (2)", "Karl (3)"]),
    (["Kari", CYRILLIC_KARI, "Ka\u200dri."], ["Kari (1)", f"{CYRILLIC_KARI} (2)", "Ka\u200dri. (3)"]),
    (["Kari", "Kari", "Kari (2)"], ["Kari (1)", "Kari (2)", "Kari (2) (3)"]),
    (["", "Åse", "", "Ase"], ["", "Åse (2)", "", "Ase (4)"]),
    (["🐟", "🐈", "李", "王"], ["🐟", "🐈", "李", "王"]),
    (["Kari (bot)", "(erased)", "Ola (far)"], ["Kari bot", "erased", "Ola (far)"]),
    (["[Slettet]", "Per （B\u043et）", "Abbot"], ["Slettet", "Per B\u043et", "Abbot"]),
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


async def test_no_living_person_can_take_a_name_with_one_of_the_servers_marks(visitor, admin, store):
    kari = await visitor.sign_up("Kari")
    for name in ("(erased)", "(slettet)", "Kari (bot)", "Kari ( B0T )", "［Erased］"):
        for attempt in (
            visitor.CreatePlayer(name=name),
            kari.RenamePlayer(name=name),
            admin.RenameMember(player_id=kari.id, name=name),
        ):
            with refused("INVALID_REQUEST", "may not hold"):
                await attempt
    assert (await visitor.CreatePlayer(name="Rob (bot)", bot_player=True)).player.name == "Rob"

    await admin.SetBotMark(player_id=kari.id, bot_player=True)
    await operating.rename(store, kari.id, "(erased)")  # as an earlier version allowed
    assert (await kari.GetPlayerStats()).stats.name == "erased"
    assert (await admin.ListAuditLog()).entries[0].player_name == "erased"


async def test_a_name_is_found_with_a_phones_punctuation_or_a_keyboards(visitor, admin, femhundre):
    for name, typed in (("Siri O’Brien", "O'Brien"), ('Per "Pil" Li-Ås', "per «pil» li–ås")):
        await visitor.sign_up(name)
        assert [member.name for member in (await admin.ListMembers(query=typed)).members] == [name]
    assert "/#/link/" in (await femhundre("players", "link", "siri o´brien")).stdout
