"""Keeps a number of tables playing, from sign-up to the final scoreboard, and then reads what was stored."""

import asyncio
import math
import random
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import grpc

from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre_client import Client, FemhundreError, Patience
from femhundre_client.link import CHANNEL_OPTIONS
from femhundre_engine import Rules
from femhundre_services.operations.rebuild import check
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import count_in_partitions
from femhundre_services.store.results import ResultLog
from tests.chaos.history import GameRecord
from tests.chaos.viewers import HEARTBEAT, Player, Spectator, StreamPlayer
from tests.support.waiting import eventually

SETTINGS = {
    "heartbeat": HEARTBEAT,
    "bot_pause": 0.02,
    "round_pause": 0,
    "shortest_turn_seconds": 1,
    "new_players_per_address": 1_000_000,
}
EVERY_KIND = ("players", "players", "clocked", "bots", "absent", "matched")


class Workload:
    def __init__(self, history, stubs, clients, kinds, target):
        self.history = history
        self._stubs, self._clients, self._kinds, self._target = stubs, clients, kinds, target
        self._tables = []
        self._closing = False

    def open_tables(self, count, seed):
        for number in range(count):
            self._tables.append(asyncio.create_task(self._keep_playing(number, f"{seed} {number}")))

    async def _keep_playing(self, number, seed):
        while True:
            dice = random.Random(f"{seed} {number}")
            self.history.games.append(record := GameRecord())
            try:
                await self._play(record, self._kinds[number % len(self._kinds)], dice)
            except* FemhundreError as failures:
                self.history.surprises += [f"{record.game_id}: {error}" for error in failures.exceptions]
            number += 1
            if self._closing:
                return

    async def _play(self, record, kind, dice):
        lobby = self._clients["lobby"]
        people = [await lobby.sign_up(f"Player {n}") for n in range(1 if kind == "bots" else 2)]
        self.history.tokens += [me.token for me in people]
        record.game_id = await (self._match if kind == "matched" else self._gather)(people, kind, dice)
        seats = [
            (await self._clients["game"].sign_in(me.token).game(record.game_id).view()).seat for me in people
        ]

        def joining():
            return self._stubs, self.history, record, random.Random(dice.random())

        async with asyncio.TaskGroup() as viewers:
            viewers.create_task(Spectator(*joining()).run())
            viewers.create_task(self._watch_scores(record))
            for seat, me in list(zip(seats, people, strict=True))[: 1 if kind == "absent" else None]:
                manner = dice.choice((Player, StreamPlayer, StreamPlayer))
                viewers.create_task(manner(*joining(), seat, me.token).run())

    async def _match(self, people, kind, dice):
        pool = f"{dice.getrandbits(64):x}"
        first, second = await asyncio.gather(*(me.find_match(sizes=[2], pool=pool) for me in people))
        if first.id != second.id:
            self.history.surprises.append(f"one pair was matched into {first.id} and {second.id}")
        return first.id

    async def _gather(self, people, kind, dice):
        bots = ["steady", "easy"][: dice.randint(1, 2)] if kind == "bots" else []
        host, *guests = people
        table = await host.tables.create(
            seats=len(people) + len(bots),
            bots=bots,
            rules=Rules(target=self._target, open_pile=dice.random() < 0.2),
            turn_seconds={"clocked": 2, "absent": 1}.get(kind, 0),
            private=True,
        )
        for guest in guests:
            await guest.tables.join(code=table.code)
        return (await host.tables.start(table.table_id)).id

    async def _watch_scores(self, record):
        async for board in self._clients["scoring"].game(record.game_id).watch_scoreboard():
            record.boards_watched.append(board)

    async def finish(self, store, patience):
        """Let the games end, unless nothing happens for `patience` seconds, and record what is stored."""
        self._closing, history = True, self.history
        history.last_news = time.time()
        while time.time() < history.last_news + patience:
            if not (await asyncio.wait(self._tables, timeout=0.2))[1]:
                break
        await self.stop()
        for table in self._tables:
            if not table.cancelled():
                table.result()

        async def all_are_reported():
            return not await count_in_partitions(store, "deadlines")

        with suppress(TimeoutError):
            await eventually(all_are_reported, patience)
        await self._record_outcomes(store)

    async def _record_outcomes(self, store):
        logs, results, by_game = GameLogs(store), ResultLog(store), defaultdict(list)
        for _, result in await results.page(0, await results.count() + 1):
            by_game[result.setup.game_id].append(result)
        for record in self.history.games:
            if record.game_id:
                record.log, record.results = await logs.read(record.game_id), by_game[record.game_id]
                with suppress(FemhundreError):  # the checker misses what could not be had
                    record.board = await self._clients["scoring"].game(record.game_id).scoreboard()
                    record.file = await self._clients["game"].game(record.game_id).download_log()
        outcome = await check(store)
        self.history.audit = [str(found) for found in (*outcome.differences.first, *outcome.unreadable.first)]

    async def stop(self):
        await stop_tasks(self._tables)


@asynccontextmanager
async def playing(history, targets, *, tables, seed, kinds=EVERY_KIND, target=200):
    """`targets` holds the addresses of each service's replicas, and `target` the points that end a game."""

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
        stubs = [GameServiceStub(await stack.enter_async_context(channel)) for channel in channels]
        workload = Workload(history, stubs, clients, kinds, target)
        stack.push_async_callback(workload.stop)
        workload.open_tables(tables, seed)
        yield workload
