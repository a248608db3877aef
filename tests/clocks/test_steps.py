"""Play goes on when a wall clock is wrong or is corrected. The clocks are real, set through libfaketime."""

import asyncio
import socket
import time
from contextlib import AsyncExitStack

import pytest

from femhundre.v1 import event_pb2 as events
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY
from femhundre.v1.table_pb2 import TABLE_STATE_CLOSED, TABLE_STATE_OPEN
from femhundre.v1.talk_pb2 import PHRASE_HELLO, PHRASE_OOPS
from femhundre_log.table.schedule import millis
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.status.feature import read_status
from femhundre_services.store import clock
from femhundre_services.store.opening import open_store
from femhundre_services.store.replicas import live_replicas
from femhundre_services.store.shared.games import GameLogs
from tests.log.logs import read, text_of
from tests.support.callers import refused, rest_of
from tests.support.children import Service, lasting_port
from tests.support.games import GameBuilder, add_player
from tests.support.metrics import measured
from tests.support.operating import process_on
from tests.support.tables import Table, kinds, until_caught_up, until_event
from tests.support.topologies import Single
from tests.support.waiting import eventually
from tests.support.wall_clock import WallClock

pytestmark = pytest.mark.slow
HOUR = 3600


class Machine:
    """Redis, a game replica and a lobby, which share one wall clock."""

    def __init__(self, folder, redis, seconds):
        self.clock, self.redis, self.services = WallClock(folder, seconds), redis, []
        self._folder = folder

    async def start(self, connect, **settings):
        await self.redis.start()
        self.redis.nodes[0].kill()
        await self.clock.governs(self.redis.nodes[0]).start()
        settings = {"redis": self.redis.url, "bot_pause": 0.2, "shortest_turn_seconds": 1} | settings
        self.services = [self.clock.governs(Service(n, self._folder, **settings)) for n in ("game", "lobby")]
        await asyncio.gather(*(service.start() for service in self.services))
        self.game, self.lobby = [await connect(service) for service in self.services]

    async def step(self, seconds):
        self.clock.set(seconds)
        for service in self.services:
            await eventually(lambda log=service.log: "clock has stepped" in log.read_text())

    async def new_game(self, logs, **fields):
        """A new player against a bot."""
        player = await self.lobby.sign_up()
        table = await player.create_table(bots=[BOT_LEVEL_STEADY], start=True, private=True, **fields)
        return Table(table.game_id, [player.token], logs)


@pytest.fixture
async def machine(tmp_path, connect, monkeypatch):
    """`await machine(seconds)` starts one whose clock is that fast. Gives it, and its store."""
    for name in ("_offset", "_stepped_at"):  # This process adopts the wrong clock too, until the test ends.
        monkeypatch.setattr(clock, name, getattr(clock, name))
    async with AsyncExitStack() as stack:

        async def start(seconds, **settings):
            made = Machine(tmp_path, stack.enter_context(Single(tmp_path)), seconds)
            stack.callback(lambda: [service.kill() for service in made.services])
            await made.start(connect, **settings)
            return made, await stack.enter_async_context(open_store(made.redis.url, timeout=10))

        yield start


async def clock_moves_after(table, version):
    """Waits, with no call to a replica that could jog it. Gives the commits since the version."""

    async def later_commits():
        commits = [commit for commit in await table.logs.read(table.game_id) if commit.version > version]
        return commits if any(commit.maker == events.MAKER_CLOCK for commit in commits) else None

    return await eventually(later_commits)


async def players_turn(table):
    async def game_at_their_turn():
        return game if (game := await table.stored()).state.turn == 0 else None

    return await eventually(game_at_their_turn)


@pytest.mark.parametrize("step", [-HOUR, 25 * HOUR])
async def test_a_step_of_the_clock_neither_uses_up_a_grace_nor_makes_a_turn_overdue(machine, step):
    host, store = await machine(0, away_after=HOUR)
    people, tokens = zip(*[await add_player(store) for _ in range(3)], strict=True)
    built = GameBuilder(list(people))
    mover, absent = built.game.state.turn, (built.game.state.turn + 1) % 3
    before = await built.hand_to_bot(absent).store(store)
    table = Table(built.id, tokens, GameLogs(store))
    await host.step(step)
    *_, update = await until_event(table.watch(host.game), "grace_extended")
    (event,) = update.events
    assert millis(event.grace_extended.leave_time) >= before.attendance.graces[0].end + 1000 * max(step, 0)
    with refused("PLAYER_IS_PRESENT"):
        await table.act(host.game, "HandSeatToBot", 3 - mover - absent, seat=mover)


async def test_play_goes_on_when_a_clock_that_was_an_hour_fast_is_corrected(machine):
    host, store = await machine(HOUR, away_after=2, table_idle=6, remarks_per_player=1)
    logs = GameLogs(store)
    timed, untimed = await host.new_game(logs, turn_seconds=4), await host.new_game(logs)
    before = await players_turn(timed)
    for _ in range(5):
        await untimed.act(host.game, "Say", 0, phrase=PHRASE_HELLO)
    with refused("RATE_LIMITED"):
        await untimed.act(host.game, "Say", 0, phrase=PHRASE_HELLO)
    await HourlyLimit(store, "tries", 1).spend("Åse")
    ase = await host.lobby.sign_up()
    idle_table, ticket = await ase.create_table(), await ase.queue(bots_after={"seconds": 5})
    await host.step(0)

    async def the_turn_clock_runs():
        *_, extended, timed_out = (await clock_moves_after(timed, before.version))[:2]
        assert kinds(extended) == ["deadline_moved"]
        assert millis(timed_out.time) >= millis(extended.time) + 4000
        _, message = await until_caught_up(timed.watch(host.game, include_view=True))
        assert 0 <= millis(message.caught_up.time) - millis(timed_out.time) < 60_000  # countdowns are right

    async def bots_move_and_people_come_and_go():
        await players_turn(untimed)
        while await untimed.turn() == 0:
            await untimed.play(host.game, 1)
        await players_turn(untimed)
        await untimed.act(host.game, "Say", 0, phrase=PHRASE_OOPS)
        assert (await untimed.act(host.game, "GetView", 0)).remarks[-1].phrase == PHRASE_OOPS

        async def is_away():
            return (await untimed.act(host.game, "GetView", None)).presence.away_seats == [0]

        await eventually(is_away)

    async def the_lobby_keeps_time():
        assert (await rest_of(ticket))[-1].HasField("matched")

        async def is_closed():
            return (await host.lobby.get_table(idle_table)).state == TABLE_STATE_CLOSED

        await eventually(is_closed)
        await HourlyLimit(store, "tries", 1).spend("Åse")  # The count has started afresh.

    async with asyncio.timeout(60):
        await asyncio.gather(
            the_turn_clock_runs(), bots_move_and_people_come_and_go(), the_lobby_keeps_time()
        )
    fresh = await (await host.new_game(logs)).stored()
    assert abs(fresh.time.seconds - time.time()) < 60
    for table in (timed, untimed):
        await table.act(host.game, "Resign", 0)
        assert read(text_of(await logs.read(table.game_id)), verify=True).view().HasField("ended")


async def test_a_correction_is_noticed_when_it_came_while_everything_was_stopped(machine):
    host, store = await machine(HOUR)
    table = await host.new_game(GameLogs(store), turn_seconds=2)
    await players_turn(table)
    for child in (*host.services, host.redis.nodes[0]):
        child.kill()
    host.clock.set(0)
    await host.redis.nodes[0].start()
    async with open_store(host.redis.url, timeout=10) as store:
        table.logs = GameLogs(store)
        version = (await table.stored()).version
        await host.services[0].start()
        await clock_moves_after(table, version)

        async def the_dead_are_forgotten():
            return len(await live_replicas(store)) == 1

        await eventually(the_dead_are_forgotten)


async def test_a_step_forwards_costs_nobody_a_turn_a_game_a_table_or_a_ticket(machine):
    host, store = await machine(0)
    logs = GameLogs(store)
    timed, untimed = await host.new_game(logs, turn_seconds=600), await host.new_game(logs)
    before, _ = await players_turn(timed), await players_turn(untimed)
    ase, kari = await host.lobby.sign_up(), await host.lobby.sign_up("Kari")
    table, ticket = await ase.create_table(), await ase.queue(sizes=[2])
    await host.step(40 * 24 * HOUR)

    stream = timed.watch(host.game, after={"version": before.version, "marker": before.marker})
    assert list(map(kinds, await until_event(stream, "deadline_moved"))) == [["deadline_moved"]]
    matches = await asyncio.gather(rest_of(ticket), rest_of(kari.FindMatch(sizes=[2])))
    assert matches[0][-1].matched.game_id == matches[1][-1].matched.game_id != ""
    assert (await ase.get_table(table)).state == TABLE_STATE_OPEN
    assert not (await untimed.stored()).state.ended


async def test_a_replica_whose_clock_is_fast_ends_no_turn_early_and_is_reported(
    deal, store, redis_url, connect, tmp_path
):
    port = lasting_port()
    fast = WallClock(tmp_path, 12).governs(Service("game", tmp_path, redis=redis_url, metrics_port=port))
    try:
        await fast.start()
        table = await deal(turn_seconds=2)
        deadline = millis((await table.stored()).deadline)
        _, message = await until_caught_up(table.watch(await connect(fast)))
        assert millis(message.caught_up.time) <= 1000 * time.time() + 100
        timed_out = (await clock_moves_after(table, 3))[-1]
        assert deadline <= millis(timed_out.time) <= 1000 * time.time() + 100
        ((host, skew),) = (await read_status(process_on(store))).clock_skew.items()
        assert (host, round(skew)) == (socket.gethostname(), 12)
        assert round(await measured(port, "femhundre_clock_skew_seconds")) == 12
    finally:
        fast.kill()
