"""Requests that are sent again after other changes: the table in docs/api/lobby.md."""

import pytest

from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP, Occupant
from femhundre.v1.table_pb2 import TABLE_STATE_CLOSED
from femhundre_services.runtime.serving.receipts import Receipts
from femhundre_services.store.clock import node_time
from tests.lobby.seating import matched, players_at
from tests.support.callers import refused, rest_of
from tests.support.games import GameBuilder
from tests.support.waiting import eventually

RECEIPTS = ["fh:{lobby}:tables:receipts", "fh:{lobby}:tickets:receipts", "fh:{players}:receipts"]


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


async def test_a_players_last_64_requests_are_remembered_whatever_others_send(ase, bjorn):
    table_id = (await ase.create_table(seats=3)).table_id

    async def resize(seats, request_id):
        return len((await ase.UpdateTable(table_id=table_id, seats=seats, request_id=request_id)).table.seats)

    await resize(3, "first")
    for number in range(63):
        await resize(5, str(number))
    await bjorn.LeaveTable(table_id=table_id, request_id="a stranger's")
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


@pytest.fixture(params=["the same replica", "the other replica"])
def late(request, pair):
    """Gives a player as they are when they send a request again."""

    def caller(player):
        (other,) = (lobby for lobby in pair if lobby.channel is not player.channel)
        return player if request.param == "the same replica" else player.at(other)

    return caller


@pytest.fixture
def ended_game(store, ase, bjorn):
    async def make(**setup):
        game = GameBuilder([Occupant(player_id=each.id, name="Åse") for each in (ase, bjorn)], **setup)
        await game.abandon().store(store)
        return game.id

    return make


async def test_a_late_join_does_not_seat_a_player_who_has_left(ase, bjorn, late):
    table = await ase.create_table(seats=2)
    await bjorn.JoinTable(table_id=table.table_id, request_id="join")
    await bjorn.LeaveTable(table_id=table.table_id)
    left = await bjorn.get_table(table)
    assert players_at(left) == [ase.id, ""]
    assert (await late(bjorn).JoinTable(table_id=table.table_id, request_id="join")).table == left
    assert await bjorn.get_table(table) == left


async def test_a_late_join_does_not_show_a_private_table_to_a_player_who_has_left(ase, bjorn, late):
    table = await ase.create_table(seats=2, private=True)
    joined = await bjorn.JoinTable(code=table.code, request_id="join")
    assert await late(bjorn).JoinTable(code=table.code, request_id="join") == joined
    await bjorn.LeaveTable(table_id=table.table_id)
    left = await ase.get_table(table)
    with refused("TABLE_NOT_FOUND"):
        await late(bjorn).JoinTable(code=table.code, request_id="join")
    assert await ase.get_table(table) == left


@pytest.mark.parametrize("was_seated", [True, False])
async def test_a_late_leave_does_not_unseat_a_player_who_has_joined_since(ase, bjorn, late, was_seated):
    table_id = (await ase.create_table(seats=2)).table_id
    if was_seated:
        await bjorn.JoinTable(table_id=table_id)
    await bjorn.LeaveTable(table_id=table_id, request_id="leave")
    joined = (await bjorn.JoinTable(table_id=table_id)).table
    await late(bjorn).LeaveTable(table_id=table_id, request_id="leave")
    assert await bjorn.get_table(joined) == joined
    assert players_at(joined) == [ase.id, bjorn.id]


async def test_a_late_rematch_does_not_accept_for_a_player_who_has_left(ended_game, ase, bjorn, late):
    game_id = await ended_game()
    table = (await bjorn.Rematch(game_id=game_id, request_id="ask")).table
    await bjorn.LeaveTable(table_id=table.table_id)
    closed = await bjorn.get_table(table)
    assert closed.state == TABLE_STATE_CLOSED
    assert (await late(bjorn).Rematch(game_id=game_id, request_id="ask")).table == closed

    # Åse asks in her turn, so that a new request of his would start the game.
    asked = (await ase.Rematch(game_id=game_id)).table
    again = (await late(bjorn).Rematch(game_id=game_id, request_id="ask")).table
    assert [seat.invited for seat in again.seats] == [False, True]
    assert await ase.get_table(table) == asked


async def test_a_late_rematch_does_not_show_a_private_table_to_a_player_who_has_left(
    ended_game, ase, bjorn, late
):
    game_id = await ended_game(private=True)
    table = (await bjorn.Rematch(game_id=game_id, request_id="ask")).table
    await bjorn.LeaveTable(table_id=table.table_id)
    await ase.Rematch(game_id=game_id)
    await bjorn.LeaveTable(table_id=table.table_id)
    declined = await ase.get_table(table)
    with refused("TABLE_NOT_FOUND"):
        await late(bjorn).Rematch(game_id=game_id, request_id="ask")
    assert await ase.get_table(table) == declined


@pytest.mark.parametrize("had_ticket", [True, False])
async def test_a_late_cancellation_leaves_a_newer_ticket_in_the_queue(ase, bjorn, late, had_ticket):
    first = await ase.queue() if had_ticket else None
    for caller in (ase, late(ase)):
        assert (await caller.CancelTicket(request_id="cancel")).cancelled == had_ticket
    if first:
        await rest_of(first)
    ticket = await ase.queue(sizes=[2])
    assert not (await late(ase).CancelTicket(request_id="cancel")).cancelled
    assert (await matched(bjorn.FindMatch(sizes=[2]))).game_id == (await matched(ticket)).game_id


@pytest.mark.parametrize("name", ["Kari", "Åse"], ids=["a new name", "the name that she has"])
async def test_a_late_rename_does_not_undo_a_newer_one(ase, late, name):
    await ase.RenamePlayer(name=name, request_id="rename")
    renamed = await ase.RenamePlayer(name="Gunn")
    assert await late(ase).RenamePlayer(name=name, request_id="rename") == renamed
    assert (await ase.GetPlayer()).player == renamed.player


async def test_a_request_id_is_refused_for_another_request_to_the_same_table(ended_game, ase, bjorn, late):
    table = await ase.create_table(seats=2, private=True)
    joined = (await bjorn.JoinTable(code=table.code, request_id="join")).table
    for rpc in (late(bjorn).JoinTable, late(bjorn).LeaveTable):
        with refused("REQUEST_ID_REUSED"):
            await rpc(table_id=table.table_id, request_id="join")
    assert await bjorn.get_table(table) == joined

    game_id = await ended_game()
    offered = (await ase.Rematch(game_id=game_id, request_id="ask")).table
    with refused("REQUEST_ID_REUSED"):
        await late(ase).LeaveTable(table_id=offered.table_id, request_id="ask")
    await bjorn.LeaveTable(table_id=offered.table_id, request_id="decline")
    with refused("REQUEST_ID_REUSED"):
        await late(bjorn).Rematch(game_id=game_id, request_id="decline")
    assert players_at(await ase.get_table(offered)) == [ase.id, ""]


async def test_a_request_id_is_refused_for_another_name(ase, late):
    await ase.RenamePlayer(name="Kari", request_id="rename")
    with refused("REQUEST_ID_REUSED"):
        await late(ase).RenamePlayer(name="Gunn", request_id="rename")
    assert (await ase.GetPlayer()).player.name == "Kari"


async def test_a_request_id_is_new_at_another_table_and_from_another_player(ase, bjorn, kari):
    for table in [await ase.create_table(seats=3) for _ in range(2)]:
        for player in (bjorn, kari):
            await player.JoinTable(table_id=table.table_id, request_id="join")
        assert players_at(await ase.get_table(table)) == [ase.id, bjorn.id, kari.id]


async def test_a_refused_request_is_not_remembered(ase, bjorn):
    table_id = (await ase.create_table(seats=2, bots=[BOT_LEVEL_EASY])).table_id
    with refused("TABLE_FULL"):
        await bjorn.JoinTable(table_id=table_id, request_id="join")
    await ase.ClearSeat(table_id=table_id, seat=1)
    joined = await bjorn.JoinTable(table_id=table_id, request_id="join")
    assert players_at(joined.table) == [ase.id, bjorn.id]


async def test_receipts_are_kept_for_a_day_and_then_deleted(lobbies, store, monkeypatch):
    monkeypatch.setattr(Receipts, "poll_seconds", 0.1)
    ase = await (await lobbies())[0].sign_up("Åse")
    table_id = (await ase.create_table(seats=2)).table_id
    await ase.LeaveTable(table_id=table_id, request_id="1")
    await ase.CancelTicket(request_id="1")
    await ase.RenamePlayer(name="Kari", request_id="1")

    for key in RECEIPTS:
        (record_id,) = await store.call("HKEYS", key)
        due = float(await store.call("ZSCORE", f"{key}:due", record_id))
        assert (due - await node_time(store, key)) / 3_600_000 == pytest.approx(24, abs=0.1)
        await store.call("ZADD", f"{key}:due", 0, record_id)

    async def are_deleted():
        return not any([await store.call("EXISTS", key, f"{key}:due") for key in RECEIPTS])

    await eventually(are_deleted)


async def test_a_players_receipts_do_not_grow_with_the_tables_and_go_with_an_erasure(ase, bjorn, store):
    for table in [await ase.create_table(seats=2) for _ in range(3)]:
        await bjorn.LeaveTable(table_id=table.table_id, request_id="1")
    await bjorn.CancelTicket(request_id="1")
    await bjorn.RenamePlayer(name="Kari", request_id="1")
    for key in RECEIPTS:
        assert await store.call("HKEYS", key) == [bjorn.id.encode()]

    async def are_deleted():
        return not any([await store.call("EXISTS", key) for key in RECEIPTS])

    await bjorn.EraseAccount(player_id=bjorn.id)
    await eventually(are_deleted)
