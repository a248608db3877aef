"""Keeps a number of tables playing, from sign-up to the final scoreboard, and then reads what was stored."""

import asyncio
import math
import random
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import grpc

from femhundre.v1.event_pb2 import GAME_END_CALLED_OFF
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_client import Client, FemhundreError, Patience
from femhundre_client.connection import CHANNEL_OPTIONS
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import count_live_games
from femhundre_services.store.shared.results import ResultLog
from tests.chaos.history import GameRecord
from tests.chaos.inboxes import ToldPlayer
from tests.chaos.sockets import SocketStub
from tests.chaos.tournaments import Organiser
from tests.chaos.viewers import HEARTBEAT, EventSpectator, LateSpectator, Player, Spectator, StreamPlayer
from tests.support.house_rules import short_rules
from tests.support.operating import check, process_on
from tests.support.waiting import eventually

SETTINGS = {
    "heartbeat": HEARTBEAT,
    "bot_pause": 0.02,
    "round_pause": 0,
    "shortest_turn_seconds": 1,
    "match_turn_seconds": 3,
    "rating_window": 100,
    "new_players_per_address": 1_000_000,
}
EVERY_KIND = ("players", "rated", "clocked", "bots", "stepping", "absent", "rated", "matched", "told")
_BEAT_SECONDS = 0.1


@dataclass
class _Regular:
    """A player who comes back for rated games, so that each rating rests on the last."""

    client: Client
    walkouts: int = 0


class Workload:
    def __init__(self, history, stubs, replicas, clients, kinds, target):
        self.history = history
        self.rated_games = 0
        """Those that have ended with a winner."""
        self._stubs, self._replicas, self.clients = stubs, replicas, clients
        self._kinds, self._target = kinds, target
        self._tables, self._regulars, self._ended = [], [], []
        self._rated_queue = asyncio.Lock()
        self.is_closing = False

    def open_tables(self, count, seed):
        for number in range(count):
            self._tables.append(asyncio.create_task(self._keep_playing(number, f"{seed} {number}")))

    def hold_tournaments(self, seed):
        self._tables.append(asyncio.create_task((organiser := Organiser(self, seed)).run()))
        return organiser

    async def keep_time(self):
        while True:
            enough = self.history.moves + len(self._tables)
            await asyncio.sleep(_BEAT_SECONDS)
            await eventually(lambda enough=enough: self.history.moves >= enough, None)
            self.history.beats.append(time.monotonic())

    async def _keep_playing(self, number, seed):
        kind, games = self._kinds[number % len(self._kinds)], 0
        while not (games and self.is_closing):
            games += 1
            dice = random.Random(f"{seed} {games}")
            self.history.games.append(record := GameRecord(asked_for_at=time.monotonic()))
            try:
                await (self._play_rated(record, dice) if kind == "rated" else self._play(record, kind, dice))
                self._ended.append(record)
                if dice.random() < 0.3:
                    await LateSpectator(self._stubs, self.history, dice.choice(self._ended), dice).run()
            except* FemhundreError as failures:
                self.history.surprises += [f"{record.game_id}: {error}" for error in failures.exceptions]

    async def sign_up(self):
        me = await self.clients["lobby"].sign_up(f"Player {len(self.history.tokens)}")
        self.history.tokens.append(me.token)
        return me

    async def _play(self, record, kind, dice):
        people = [await self.sign_up() for _ in range(1 if kind == "bots" else 2)]
        inboxes = [me.inbox() for me in people] if kind == "told" else []
        for inbox in inboxes:
            await anext(inbox)
        if kind == "matched":
            record.game_id = await self._match(people, f"{dice.getrandbits(64):x}")
        else:
            record.game_id = await self._gather(people, kind, dice)
        record.is_timed = kind in ("bots", "absent")
        stepping = {"steps_away": dice.randrange(40), "returns": dice.random() < 0.7}
        leaving = {"absent": [{"walks_away": 0}], "stepping": [stepping]}.get(kind, [])
        await self.seat(record, people, leaving, dice, inboxes)

    async def _play_rated(self, record, dice):
        """Most end early, in any of the ways that docs/api/scoring.md tells apart."""
        size = dice.choice((2, 2, 3))
        async with self._rated_queue:  # one table at a time, since all share the unnamed pool
            while len(self._regulars) < size:
                self._regulars.append(_Regular(await self.sign_up()))
            dice.shuffle(self._regulars)
            regulars, self._regulars = self._regulars[:size], self._regulars[size:]
            people = [regular.client for regular in regulars]
            record.game_id = await self._match(people, "")
        resigning = [{"resigns": dice.randrange(40)} for _ in range(dice.randint(1, size - 1))]
        leaving = dice.choice(([], resigning, resigning, [{"walks_away": dice.randrange(20)}]))
        for regular, view in zip(regulars, await self.seat(record, people, leaving, dice), strict=True):
            is_called_off = view.ended.reason == GAME_END_CALLED_OFF
            regular.walkouts += is_called_off or view.seats[view.seat].control != CONTROL_PLAYER
            if regular.walkouts < 2:  # the queue holds back the others
                self._regulars.append(regular)
        self.rated_games += bool(view.ended.winners)

    async def seat(self, record, people, leaving, dice, inboxes=()):
        """Play to the end, and give the players' last views. `leaving` says how the first few leave."""

        def joining(stubs=self._stubs):
            return stubs, self.history, record, random.Random(dice.random())

        players = []
        for me, leaves in zip_longest(people, leaving, fillvalue={}):
            seat = (await self.clients["game"].sign_in(me.token).game(record.game_id).view()).seat
            manner = dice.choice((Player, StreamPlayer, StreamPlayer))
            manner = partial(ToldPlayer, inboxes[len(players)]) if inboxes else manner
            players.append(manner(*joining(), seat, me.token, **leaves))
        if record.is_timed:
            spectators = [EventSpectator(*joining([stub])) for stub in self._replicas]
        else:
            spectators = [Spectator(*joining())]
        async with asyncio.TaskGroup() as viewers:
            viewers.create_task(self._watch_scores(record))
            for viewer in spectators + players:
                viewers.create_task(viewer.run())
        return [player.view for player in players]

    async def _match(self, people, pool):
        games = await asyncio.gather(*(me.find_match(sizes=[len(people)], pool=pool) for me in people))
        if len(ids := {game.id for game in games}) > 1:
            self.history.surprises.append(f"one table's players were matched into {sorted(ids)}")
        return games[0].id

    async def _gather(self, people, kind, dice):
        bots = ["steady", "easy"][: dice.randint(1, 2)] if kind == "bots" else []
        host, *guests = people
        table = await host.tables.create(
            seats=len(people) + len(bots),
            bots=bots,
            rules=short_rules(dice, self._target),
            turn_seconds={"clocked": 2, "absent": 1}.get(kind, 0),
            private=True,
        )
        for guest in guests:
            await guest.tables.join(code=table.code)
        return (await host.tables.start(table.table_id)).id

    async def _watch_scores(self, record):
        async for board in self.clients["scoring"].game(record.game_id).watch_scoreboard():
            record.boards_watched.append(board)

    async def finish(self, store, patience):
        """Let the games end, unless nothing happens for `patience` seconds, and record what is stored."""
        self.is_closing, history = True, self.history
        history.last_news = time.monotonic()
        while time.monotonic() < history.last_news + patience:
            if not (await asyncio.wait(self._tables, timeout=0.2))[1]:
                break
        await self.stop()
        for table in self._tables:
            if not table.cancelled():
                table.result()

        async def all_are_counted():
            return not await count_live_games(store) and not await projection_lag(process_on(store))

        with suppress(TimeoutError):
            await eventually(all_are_counted, patience)
        await self._record_outcomes(store)

    async def _record_outcomes(self, store):
        history, scoring, results = self.history, self.clients["scoring"], ResultLog(store)
        history.results = [result for _, result in await results.page(0, await results.count() + 1)]
        started = [record for record in history.games if record.game_id]
        for first in range(0, len(started), 8):
            await asyncio.gather(*(self._record_game(record, store) for record in started[first : first + 8]))
        for token in history.tokens:
            own = await scoring.sign_in(token).stats()
            history.stats[own.player_id] = own
            history.public_stats[own.player_id] = await scoring.stats(own.player_id)
        history.leaderboard = [standing async for standing in scoring.leaderboard(page_size=200)]
        outcome = await check(store)
        history.audit = [str(found) for found in (*outcome.differences.first, *outcome.unreadable.first)]

    async def _record_game(self, record, store):
        scoring, record.log = self.clients["scoring"], await GameLogs(store).read(record.game_id)
        with suppress(FemhundreError):  # the checker misses what could not be had
            record.board = await scoring.game(record.game_id).scoreboard()
            record.file = await self.clients["game"].game(record.game_id).download_log()

    async def stop(self):
        await stop_tasks(self._tables)


@asynccontextmanager
async def playing(history, targets, sockets=(), *, tables, seed, kinds=EVERY_KIND, target=200):
    """`targets` holds the addresses of each service's replicas, and `target` the points that end a game.

    `sockets` holds the ports of the game replicas' gateways. Viewers pick among these and gRPC at random.
    """

    def note(error):
        if error.reason:
            history.errors[str(error).partition(":")[0], error.message] += 1

    async with AsyncExitStack() as stack:
        patience = Patience(overall=math.inf, silence=3 * HEARTBEAT)
        clients = {
            name: await stack.enter_async_context(
                Client(f"ipv4:{','.join(addresses)}", patience=patience, on_retry=note)
            )
            for name, addresses in targets.items()
        }
        channels = [grpc.aio.insecure_channel(address, CHANNEL_OPTIONS) for address in targets["game"]]
        replicas = [GameServiceStub(await stack.enter_async_context(channel)) for channel in channels]
        by_socket = [SocketStub(port) for port in sockets]
        for stub in by_socket:
            stack.push_async_callback(stub.close)
        workload = Workload(history, replicas + by_socket, replicas, clients, kinds, target)
        stack.push_async_callback(stop_tasks, [asyncio.create_task(workload.keep_time())])
        stack.push_async_callback(workload.stop)
        workload.open_tables(tables, seed)
        yield workload
