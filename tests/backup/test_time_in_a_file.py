"""With no clock, the time that a game lay in a file does not count against its players."""

from femhundre_log.table.schedule import millis
from femhundre_services.game.deadlines.clock import now
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.store.shared.games import GameLogs
from tests.log.logs import text_of
from tests.support.callers import refused
from tests.support.games import GameBuilder, add_player
from tests.support.tables import Table, kinds
from tests.support.waiting import eventually

DAY = 24 * 3600


async def test_both_waits_begin_anew_on_a_server_that_has_been_up_all_along(
    femhundre, store, replica, monkeypatch
):
    monkeypatch.setattr(Uptime, "since", lambda *_: 0)
    people, tokens = zip(*[await add_player(store) for _ in range(3)], strict=True)
    built = GameBuilder(list(people)).begun_ago(3 * DAY)
    mover, absent, third = ((built.game.state.turn + step) % 3 for step in range(3))
    built.hand_to_bot(absent, at=millis(built.game.time))
    stub, table, imported = await replica(), Table(built.id, tokens, GameLogs(store)), now()
    await femhundre("import", "-", input=text_of(built.commits))

    async def later_commits():
        return (await table.logs.read(built.id))[len(built.commits) :]

    (extended,) = await eventually(later_commits)
    assert kinds(extended) == ["grace_extended"]
    assert millis(extended.events[0].grace_extended.leave_time) >= imported + 1000 * DAY
    await table.act(stub, "GetView", mover)
    with refused("PLAYER_IS_PRESENT"):
        await table.act(stub, "HandSeatToBot", third, seat=mover)
    await femhundre("import", "-", input=text_of(built.commits))  # It is still known as the same game.
