"""Requests that changed nothing, sent again after other changes: the table in docs/api/lobby.md."""

import pytest

from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP
from tests.lobby.seating import matched, players_at
from tests.support.callers import refused, rest_of


@pytest.mark.parametrize(
    ("rpc", "no_change", "later_rpc", "later"),
    [
        ("UpdateTable", {"seats": 3}, "UpdateTable", {"seats": 5}),
        ("AddBot", {"seat": 1, "level": BOT_LEVEL_EASY}, "AddBot", {"seat": 1, "level": BOT_LEVEL_SHARP}),
        ("ClearSeat", {"seat": 2}, "AddBot", {"seat": 2}),
    ],
)
async def test_a_hosts_request_that_changed_nothing_does_not_act_later(
    rpc, no_change, later_rpc, later, ase, pair
):
    table = await ase.create_table(seats=3, bots=[BOT_LEVEL_EASY])
    request = {"table_id": table.table_id, "request_id": "1", **no_change}
    assert (await getattr(ase, rpc)(**request)).table.seats == table.seats
    changed = (await getattr(ase, later_rpc)(table_id=table.table_id, request_id="2", **later)).table
    assert changed.seats != table.seats
    assert (await getattr(ase.at(pair[1]), rpc)(**request)).table == changed


async def test_a_table_remembers_its_last_16_requests(ase):
    table_id = (await ase.create_table(seats=3)).table_id

    async def resize(seats, request_id):
        return len((await ase.UpdateTable(table_id=table_id, seats=seats, request_id=request_id)).table.seats)

    await resize(3, "first")
    for number in range(15):
        await resize(5, str(number))
    assert await resize(3, "first") == 5
    await resize(5, "one too many")
    assert await resize(3, "first") == 3


async def test_a_table_is_not_made_or_started_twice(ase):
    table = await ase.create_table(bots=[BOT_LEVEL_EASY], request_id="1")
    started = (await ase.StartTable(table_id=table.table_id)).table
    assert (await ase.StartTable(table_id=table.table_id)).table == started
    assert await ase.create_table(bots=[BOT_LEVEL_EASY], request_id="1") == started


async def test_a_ticket_is_remembered_until_the_player_queues_with_another_id(ase):
    ticket = await ase.queue(request_id="1")
    await ase.CancelTicket()
    assert await rest_of(ase.FindMatch(request_id="1")) == (await rest_of(ticket))[-1:]
    match = await matched(ase.FindMatch(request_id="2", bots_after={}))
    assert await matched(ase.FindMatch(request_id="2", bots_after={})) == match
    await ase.queue(request_id="1")
    assert (await ase.CancelTicket()).cancelled


async def test_a_late_copy_of_a_sign_up_or_a_new_token_undoes_nothing(pair):
    first, second, third = (letter * 32 for letter in "abc")
    await pair[0].CreatePlayer(name="Åse", token=first)
    await pair[0].with_token(first).RenamePlayer(name="Kari")
    with refused("TOKEN_TAKEN"):
        await pair[0].CreatePlayer(name="Åse", token=first)
    await pair[0].with_token(first).ReplaceToken(token=second)
    await pair[0].with_token(second).ReplaceToken(token=third)
    with refused("TOKEN_INVALID"):
        await pair[0].with_token(first).ReplaceToken(token=second)
    assert (await pair[0].with_token(third).GetPlayer()).player.name == "Kari"


async def test_calls_with_no_request_id_are_harmless_at_once_and_act_again_later(ase, bjorn):
    table = await ase.create_table(seats=2)
    for _ in range(2):
        await bjorn.LeaveTable(table_id=table.table_id)
        before = await ase.get_table(table)
        await bjorn.LeaveTable(table_id=table.table_id)
        assert await ase.get_table(table) == before
        assert players_at(before) == [ase.id, ""]
        joined = await bjorn.JoinTable(table_id=table.table_id)
        assert await bjorn.JoinTable(table_id=table.table_id) == joined
        assert players_at(joined.table) == [ase.id, bjorn.id]

    assert not (await ase.CancelTicket()).cancelled
    ticket = await ase.queue()
    assert (await ase.CancelTicket()).cancelled
    await rest_of(ticket)

    for name in ("Åse", "Kari", "Åse"):
        assert (await ase.RenamePlayer(name=name)).player.name == name
