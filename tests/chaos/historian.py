"""Reads the past again and again while it moves to the archive. tests/chaos/past.py judges the readings."""

import asyncio
import json
import math
import random
import re
import time
from contextlib import aclosing, asynccontextmanager, suppress

from femhundre_client import FemhundreError
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.store import clock
from femhundre_services.store.archive.schema import AUDIT
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.mismatch import find_mismatch
from femhundre_services.store.shared.player_log import PlayerLog
from femhundre_services.store.shared.results import ResultLog
from tests.chaos.history import Reading
from tests.support.games import add_player
from tests.support.operating import process_on, set_role
from tests.support.traces import redis_contents
from tests.support.waiting import eventually

_PAUSE, _LAST_READING_SECONDS = 1, 120
_PAGE, _MOST_READ = 7, 20
_OF_GAMES = re.compile(r"fh:\{(p\d+|results)\}|fh:\{lobby\}:matches")
"""The other keys that name a game expire."""


class Historian:
    """An admin, who may see every game. They also keep renaming a member, which adds to two more logs."""

    def __init__(self, history, clients, token, member_id, dice):
        self._history, self._member_id, self._dice = history, member_id, dice
        self._scoring, self._admin = clients["scoring"].sign_in(token), clients["lobby"].sign_in(token).admin
        self._cursors, self._followed = {"": ""}, []
        self._began, self._closing = time.monotonic(), False
        self._rounds = [asyncio.create_task(self._repeat(step)) for step in (self._read_games, self._rename)]
        self.tasks = [*self._rounds, asyncio.create_task(self._repeat(self._follow_feed))]

    async def _repeat(self, step):
        while not self._closing:
            await self._try(step())
            await asyncio.sleep(_PAUSE)

    async def _try(self, reading):
        try:
            await reading
        except FemhundreError as error:
            self._history.surprises.append(f"reading the past: {error}")

    def _note(self, kind, began, items, subject="", **flags):
        self._history.readings.append(Reading(kind, began, time.monotonic(), items, subject, **flags))

    async def _follow_feed(self):
        async for entry in self._scoring.feed():
            self._cursors[entry.game_id] = entry.cursor
            self._followed.append(entry.result)

    async def _read(self, kind, subject, items, is_final, result_of=lambda item: item.result):
        began, results, most = time.monotonic(), [], math.inf if is_final else _MOST_READ
        async with aclosing(items):
            async for item in items:
                results.append(result_of(item))
                if len(results) == most:
                    break
        self._note(kind, began, results, subject, is_whole=len(results) < most, is_final=is_final)

    async def _read_games(self, is_final=False):
        scoring, dice = self._scoring, self._dice
        # Among the latest, so that it often crosses from the archive into Redis's tail.
        after = "" if is_final else dice.choice(list(self._cursors)[-_MOST_READ:])
        await self._read("feed", after, scoring.feed(self._cursors[after], follow=False), is_final)
        await self._read("listing", "", scoring.games(page_size=_PAGE), is_final)
        seats = [seat for result in self._followed for seat in result.setup.seats if seat.player_id]
        for player_id in {
            seat.player_id for seat in dice.sample(seats, min(len(seats), 20 if is_final else 1))
        }:
            games = scoring.ended_games(player_id, page_size=2)
            await self._read("history", player_id, games, is_final, lambda result: result)

    async def _rename(self, is_final=False):
        admin, names = self._admin, self._history.names
        if not is_final:
            await admin.rename(self._member_id, name := f"Member {len(names)}")
            names.append(name)
        began, renames = time.monotonic(), len(names) - 1
        entries = [named.entry async for named in admin.audit_log(page_size=min(3 + renames // 3, 200))]
        self._note("audit", began, entries, renames, is_final=is_final)
        began, records = time.monotonic(), json.loads(await admin.download(self._member_id))["records"]
        records = [(record["revision"], record["name"]) for record in records]
        self._note("records", began, records, renames, is_final=is_final)

    async def finish(self, store, patience):
        """Once the games are counted: see that everything leaves Redis, and then read it all again."""
        history, self._closing = self._history, True
        with suppress(TimeoutError):
            await eventually(lambda: len(self._followed) >= len(history.results), patience)
        self._note("feed", self._began, self._followed, is_final=True)
        history.leftovers += await _not_moved_by_replicas(store, patience)
        try:
            async with asyncio.timeout(_LAST_READING_SECONDS):
                await asyncio.gather(*self._rounds)
                history.leftovers += await _left_in_redis(store, [game.game_id for game in history.games])
                history.leftovers += (await find_mismatch(store)).problems
                await asyncio.gather(self._try(self._read_games(True)), self._try(self._rename(True)))
        except TimeoutError:
            history.surprises.append("the past could not be read once the faults were over")


async def _not_moved_by_replicas(store, patience):
    """What was stored while a clock was ahead is not due yet."""

    async def lacking():
        is_done = {
            "every game that is due": not await ResultLog(store).waiting(clock.seconds()),
            "a player's record": (await PlayerLog(store).trimmed()).entries,
            "an audit entry": await store.archive.count(AUDIT),
        }
        return [f"the replicas did not archive {what}" for what, done in is_done.items() if not done]

    async def all_done():
        return not await lacking()

    with suppress(TimeoutError):
        await eventually(all_done, patience)
    return await lacking()


async def _left_in_redis(store, game_ids):
    """After the rest has been moved, as by an operator."""
    results = ResultLog(store)
    await Archiver(store).move(list(await results.waiting()))
    for feature in process_on(store).features:
        await feature.archive(math.inf)
    contents, game_ids = await redis_contents(store), set(game_ids)
    contents.pop(results.log.trimmed_key, None)  # It names the first game, by which a cursor knows its store.
    contents = {key: value for key, value in contents.items() if not key.endswith(":activity")}  # capped
    tails = results.log.key, PlayerLog(store).key, AuditLog.key, AuditLog.index_key
    return [f"{key} is not empty" for key in tails if contents.get(key)] + [
        f"{key} still names an archived game"
        for key, value in contents.items()
        if _OF_GAMES.match(key) and game_ids.intersection(re.findall("[0-9a-f]{32}", f"{key} {value}"))
    ]


@asynccontextmanager
async def reading_the_past(workload, store, seed):
    (history := workload.history).names.append("Member 0")
    (admin, token), (member, _) = (
        await add_player(store, "Historian"),
        await add_player(store, *history.names),
    )
    await set_role(store, admin.player_id)
    historian = Historian(history, workload.clients, token, member.player_id, random.Random(seed))
    try:
        yield historian
    finally:
        await stop_tasks(historian.tasks)
