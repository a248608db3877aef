import asyncio

import pytest

from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, ORIGIN_MATCH, ORIGIN_TABLE, Occupant
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, RematchAnswer
from femhundre_engine import Rules
from femhundre_log.wire.codec import encode_rules
from tests.lobby.matches.damage import spoil_all_matches
from tests.lobby.seating import players_at, setup_in
from tests.support.callers import refused, rest_of
from tests.support.games import played, setup_of, store_game


@pytest.fixture
def game(ase, bjorn, store):
    async def make(moves=None, **fields):
        seats = [
            Occupant(player_id=ase.id, name="Åse"),
            Occupant(bot=BOT_LEVEL_EASY, name="Huldra"),
            Occupant(player_id=bjorn.id, name="Bjørn"),
        ]
        setup = setup_of(seats, rules=encode_rules(Rules(target=50)), turn_seconds=45, **fields)
        await store_game(store, played(setup, moves=moves))
        return setup

    return make


async def test_a_private_rematch_keeps_the_seats_and_rules_and_starts_once_all_have_asked(
    game, ase, bjorn, store
):
    ended = await game(private=True)
    table = (await bjorn.Rematch(game_id=ended.game_id)).table
    assert (table.state, table.host_player_id) == (TABLE_STATE_OPEN, bjorn.id)
    assert [seat.invited for seat in table.seats] == [True, False, False]
    assert list((await ase.ListTables(mine=True)).tables) == [table]
    with refused("TABLE_NOT_FULL", "accept"):
        await bjorn.StartTable(table_id=table.table_id, fill_with=BOT_LEVEL_EASY)
    await ase.Rematch(game_id=ended.game_id)
    game_id = (await rest_of(bjorn.WatchTable(table_id=table.table_id)))[-1].table.game_id
    setup = await setup_in(store, game_id)
    assert game_id != ended.game_id
    assert (setup.seats, setup.rules, setup.turn_seconds, setup.private) == (
        ended.seats,
        ended.rules,
        45,
        True,
    )
    assert (await bjorn.Rematch(game_id=ended.game_id)).table.game_id == game_id


async def test_players_who_ask_at_once_get_one_rematch_which_is_not_rated(game, ase, bjorn, store):
    ended = await game(origin=ORIGIN_MATCH, rated=True)
    answers = await asyncio.gather(*(user.Rematch(game_id=ended.game_id) for user in (ase, bjorn) * 2))
    (table_id,) = {answer.table.table_id for answer in answers}
    setup = await setup_in(store, (await rest_of(ase.WatchTable(table_id=table_id)))[-1].table.game_id)
    assert (setup.origin, setup.rated) == (ORIGIN_TABLE, False)


async def test_a_seat_at_a_rematch_is_reserved_until_its_player_declines(game, ase, bjorn, kari):
    table = (await ase.Rematch(game_id=(await game()).game_id)).table
    assert not (await kari.ListTables()).tables
    with refused("TABLE_FULL"):
        await kari.JoinTable(table_id=table.table_id)
    await bjorn.LeaveTable(table_id=table.table_id)
    assert len((await kari.ListTables()).tables) == 1
    assert players_at((await kari.JoinTable(table_id=table.table_id)).table) == [ase.id, "", kari.id]


async def test_a_rematch_that_was_given_up_can_be_asked_for_again(game, ase, bjorn):
    ended = await game()
    first = (await ase.Rematch(game_id=ended.game_id)).table
    await ase.LeaveTable(table_id=first.table_id)
    second = (await bjorn.Rematch(game_id=ended.game_id)).table
    assert (second.state, players_at(second)) == (TABLE_STATE_OPEN, players_at(first))
    assert second.revision > first.revision


async def test_a_rematch_needs_an_ended_game_of_ones_own(game, ase, kari):
    with refused("GAME_NOT_FOUND"):
        await ase.Rematch(game_id="0" * 32)
    with refused("GAME_NOT_OVER"):
        await ase.Rematch(game_id=(await game(moves=2)).game_id)
    with refused("NOT_SEATED"):
        await kari.Rematch(game_id=(await game()).game_id)


async def test_a_rematch_that_could_not_be_created_can_be_asked_for_again(game, ase, bjorn, monkeypatch):
    ended = await game(private=True)
    table = (await ase.Rematch(game_id=ended.game_id)).table
    with monkeypatch.context() as patch:
        spoil_all_matches(patch)
        await bjorn.JoinTable(table_id=table.table_id)
        with refused("GAME_NOT_CREATED"):
            await rest_of(ase.WatchTable(table_id=table.table_id))
    await ase.Rematch(game_id=ended.game_id)
    await bjorn.Rematch(game_id=ended.game_id)
    assert (await rest_of(ase.WatchTable(table_id=table.table_id)))[-1].table.game_id


async def answers_on(watch):
    while not (message := await watch.read()).HasField("offer"):
        pass
    offer = message.offer
    return [RematchAnswer.Name(answer).removeprefix("REMATCH_ANSWER_") for answer in offer.answers]


async def test_the_players_see_the_offer_and_each_answer_on_any_replica(game, ase, bjorn, kari):
    game_id = (await game(private=True)).game_id
    with refused("NOT_SEATED"):
        await kari.WatchRematch(game_id=game_id).read()
    watch = bjorn.WatchRematch(game_id=game_id)
    assert await answers_on(watch) == []
    table_id = (await ase.Rematch(game_id=game_id)).table.table_id
    assert await answers_on(watch) == ["ACCEPTED", "UNSPECIFIED", "PENDING"]
    await bjorn.LeaveTable(table_id=table_id)
    assert await answers_on(watch) == ["ACCEPTED", "UNSPECIFIED", "DECLINED"]
    await ase.LeaveTable(table_id=table_id)
    assert await answers_on(watch) == []
    await bjorn.Rematch(game_id=game_id)
    assert await answers_on(watch) == ["PENDING", "UNSPECIFIED", "ACCEPTED"]
    await ase.Rematch(game_id=game_id)
    last = (await rest_of(watch))[-1].offer
    assert last.started
    assert last.game_id not in ("", game_id)


async def test_a_player_who_is_left_out_of_a_rematch_is_not_given_its_game(game, ase, bjorn):
    game_id = (await game(private=True)).game_id
    table_id = (await ase.Rematch(game_id=game_id)).table.table_id
    await ase.ClearSeat(table_id=table_id, seat=2)
    await ase.StartTable(table_id=table_id, fill_with=BOT_LEVEL_EASY)
    (message,) = await rest_of(bjorn.WatchRematch(game_id=game_id))
    assert (message.offer.started, message.offer.game_id) == (True, "")
    assert message.offer.answers[2] == RematchAnswer.REMATCH_ANSWER_REMOVED
