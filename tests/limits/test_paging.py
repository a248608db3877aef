"""A page token is good only for the list that gave it."""

from types import SimpleNamespace
from zlib import crc32

import pytest

from femhundre.v1.scoring_pb2 import ListLeaderboardRequest, ListPlayerGamesRequest
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.settings import Settings
from tests.support.callers import refused


def page(token="", kind=ListPlayerGamesRequest, scope="ase", size=0):
    call = SimpleNamespace(settings=Settings(), is_operator=False)
    return Page(kind(page_token=token, page_size=size), call, "[0-9]+", scope)


def test_a_token_gives_its_position_back_whatever_the_page_size():
    assert page().after == ""
    assert page(page(size=3).token_after(17), size=9).after == "17"


@pytest.mark.parametrize(
    "token",
    [
        page(kind=ListLeaderboardRequest).token_after(17),
        page(scope="per").token_after(17),
        page().token_after(17).replace("17.", "18."),
        page().token_after(17)[:-1],
        page().token_after("-1"),
        f".{crc32(b'ListPlayerGamesRequest ase '):08x}",  # no position, with the right checksum
        "17",
    ],
)
def test_a_token_from_another_list_or_a_changed_one_is_refused(token):
    with pytest.raises(ApiError, match="page_token is not one that this call gave"):
        page(token)


async def test_the_services_refuse_a_token_from_another_game_player_or_list(stack, connect, deal):
    visitor = await connect(stack)
    ase, per = await visitor.sign_up("Åse"), await visitor.sign_up("Per")
    one, other = [(await deal(moves=3, seed=seed)).game_id for seed in (1, 2)]
    for _ in range(2):
        await ase.create_table()
    events = (await visitor.ListEvents(game_id=one, page_size=1)).next_page_token
    tables = (await ase.ListTables(mine=True, page_size=1)).next_page_token
    assert (await visitor.ListEvents(game_id=one, page_token=events)).updates[0].cursor.version > 3
    assert len((await ase.ListTables(mine=True, page_token=tables)).tables) == 1
    for call, fields in [
        (visitor.ListEvents, {"game_id": other, "page_token": events}),
        (ase.ListTables, {"page_token": tables}),
        (per.ListTables, {"mine": True, "page_token": tables}),
        (ase.ListOpenGames, {"page_token": tables}),
        (ase.ListLeaderboard, {"page_token": events}),
        (ase.ListPlayerGames, {"page_token": events}),
    ]:
        with refused("INVALID_REQUEST", "page_token is not one that this call gave"):
            await call(**fields)
