"""A table can turn hints off, and the other people see who has had one."""

from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY
from tests.support.callers import refused
from tests.support.tables import kinds, until_caught_up, until_event


async def test_a_game_with_hints_off_gives_none(deal, replica):
    table, stub = await deal(no_hints=True), await replica()
    with refused(Reason.HINTS_ARE_OFF):
        await table.act(stub, "GetHint", await table.turn())


async def test_the_others_learn_of_a_players_first_hint_and_not_what_it_was(deal, replica):
    table, one, other = await deal(3), await replica(), await replica()
    seat = await table.turn()
    watch = table.watch(other, (seat + 1) % 3)
    await until_caught_up(watch)
    first, second = await table.act(one, "GetHint", seat), await table.act(other, "GetHint", seat)
    (update,) = await until_event(watch, "hint_used")
    assert (kinds(update), update.events[0].hint_used.seat) == (["hint_used"], seat)
    assert first.version == second.version == update.cursor.version == (await table.stored()).version
    await table.play(one, 4)
    assert [shown.used_hint for shown in (await table.view(other)).seats] == [n == seat for n in range(3)]


async def test_a_client_that_answers_each_view_with_a_hint_is_not_asked_to_move_twice(deal, replica):
    table, stub = await deal(), await replica()
    seat = await table.turn()
    watch = table.watch(stub, seat, include_view=True, prefer_changes=True)
    await until_caught_up(watch)
    await table.act(stub, "GetHint", seat)
    hinted = await watch.read()
    assert (kinds(hinted.update), hinted.HasField("view"), hinted.HasField("changes")) == (
        ["hint_used"],
        False,
        False,
    )
    await table.move(stub, seat, "draw")
    assert (await watch.read()).view == await table.view(stub, seat)


async def test_a_hint_against_bots_alone_or_one_that_is_refused_is_not_recorded(deal, replica):
    stub = await replica()
    alone = await deal(1, [BOT_LEVEL_STEADY], then=lambda game: game.play(until=lambda g: g.state.turn == 0))
    before = (await alone.stored()).version
    await alone.act(stub, "GetHint", 0)
    assert (await alone.stored()).version == before
    table = await deal()
    with refused(Reason.NOT_YOUR_TURN):
        await table.act(stub, "GetHint", 1 - await table.turn())
    assert not any(shown.used_hint for shown in (await table.view(stub)).seats)


async def test_a_move_that_expects_the_version_before_the_hint_is_accepted_once(deal, replica):
    table, stub = await deal(), await replica()
    seat, cursor = await table.turn(), (await table.view(stub)).cursor
    guard = {"expected_version": cursor.version, "expected_marker": cursor.marker}
    await table.act(stub, "GetHint", seat)
    with refused(Reason.VERSION_CONFLICT):
        await table.move(stub, seat, "draw", **guard | {"expected_marker": cursor.marker ^ 2**31})
    assert kinds((await table.move(stub, seat, "draw", **guard)).update) == ["drew"]
    with refused(Reason.VERSION_CONFLICT):
        await table.move(stub, seat, "draw", **guard)
