"""Simulates the queue with the lobby's own matcher, and measures what a ticket costs as the queue grows.

Run `python -m bench.matchmaking`. docs/internals/performance.md gives the method and the figures.
"""

import asyncio
import heapq
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time, time
from typing import Annotated

import typer
from sortedcontainers import SortedKeyList

from femhundre.v1.lobby_pb2 import FindMatchRequest
from femhundre.v1.lobby_records_pb2 import TICKET_STATE_WAITING, TicketRecord
from femhundre.v1.setup_pb2 import Occupant
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.matcher import Plan, Window, best_plan
from femhundre_services.lobby.queue.matchmaker import LONGEST_DELAY, Matchmaker
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.connection import Store

SIZES = {(2, 3, 4): 0.4, (2,): 0.2, (4,): 0.3, (4, 5, 6): 0.1}
BOTS_AFTER = 120
ARRIVALS_PER_SECOND = (0.2, 2, 20)
ROUNDS = 3


def crowd(players: int, per_second: float | None, seed: int, start: float = 0) -> list[TicketRecord]:
    """Tickets that arrive at random at that rate or, with None, all at once."""
    chance, now, made = random.Random(seed), start, []
    for number in range(players):
        now += chance.expovariate(per_second) if per_second else 0
        (sizes,) = chance.choices(list(SIZES), list(SIZES.values()))
        request = FindMatchRequest(sizes=sizes, bots_after={"seconds": BOTS_AFTER})
        player = Occupant(player_id=f"{number:032x}", name=f"Player {number}")
        made.append(ticket_rules.new_ticket(player, request, Receipt().stored, chance.gauss(25, 5), now))
    return made


def _place(ticket: TicketRecord) -> tuple[float, float, str]:
    return ticket.rating, ticket.since, ticket.player.player_id


class Simulation:
    """The queue in memory and in simulated time, searched on the schedule that a lobby replica keeps."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.tables: list[Plan] = []
        self.searches = 0
        self._waiting: set[str] = set()
        self._lanes: dict[int, SortedKeyList[TicketRecord, tuple[float, float, str]]] = defaultdict(
            lambda: SortedKeyList(key=_place)
        )

    def run(self, arrivals: Sequence[TicketRecord]) -> "Simulation":
        # At one instant, arrivals come before searches: a crowd is all queued before any of it is seated.
        agenda = [(ticket.since, False, number) for number, ticket in enumerate(arrivals)]
        heapq.heapify(agenda)
        closing_time = max(ticket.since for ticket in arrivals) + 3600
        while agenda and agenda[0][0] < closing_time:
            now, has_arrived, number = heapq.heappop(agenda)
            ticket = arrivals[number]
            if not has_arrived:
                self._waiting.add(ticket.player.player_id)
                for size in ticket.sizes:
                    self._lanes[size].add(ticket)
                heapq.heappush(agenda, (now, True, number))
            elif ticket.player.player_id in self._waiting and (again := self._search(ticket, now)):
                heapq.heappush(agenda, (again, True, number))
        return self

    def _search(self, ticket: TicketRecord, now: float) -> float | None:
        self.searches += 1
        near = {}
        for size in ticket.sizes:
            lane, place = self._lanes[size], _place(ticket)
            below = list(islice(lane.irange_key(max_key=place, reverse=True), 1, size))
            near[size] = [*reversed(below), *islice(lane.irange_key(min_key=place), size)]
        plan = best_plan(ticket, near, self._window, now)
        if plan is None or plan.at > now:
            return min(now + LONGEST_DELAY, plan.at) if plan else now + LONGEST_DELAY
        self.tables.append(plan._replace(at=now))
        for seated in plan.tickets:
            self._waiting.remove(seated.player.player_id)
            for size in seated.sizes:
                self._lanes[size].remove(seated)
        return None


def outcome(arrivals: Sequence[TicketRecord], window: Window, *, by_rating: bool) -> dict[str, float]:
    """With every rating hidden from it, the matcher serves whoever came first, as soon as it can."""
    ratings = {ticket.player.player_id: ticket.rating for ticket in arrivals}
    seen = [TicketRecord.FromString(ticket.SerializeToString()) for ticket in arrivals]
    for ticket in () if by_rating else seen:
        ticket.rating = 0
    tables = Simulation(window).run(seen).tables
    waits = [table.at - ticket.since for table in tables for ticket in table.tickets]
    by_table = [[ratings[ticket.player.player_id] for ticket in table.tickets] for table in tables]
    spreads = [max(table) - min(table) for table in by_table if len(table) > 1]
    return {
        "seated": len({ticket.player.player_id for table in tables for ticket in table.tickets}),
        "seats": len(waits),
        "with_bots": sum(len(table.tickets) for table in tables if len(table.tickets) < table.size),
        "mean_spread": statistics.mean(spreads),
        "p95_spread": statistics.quantiles(spreads, n=20)[-1],
        "mean_wait": statistics.mean(waits),
        "p95_wait": statistics.quantiles(waits, n=20)[-1],
    }


def matcher_cost(players: int, crowds: int, window: Window, seed: int) -> float:
    """CPU microseconds a ticket, to queue a whole crowd and then seat it."""
    made = [crowd(players, None, seed + number) for number in range(crowds)]
    started = process_time()
    for arrivals in made:
        Simulation(window).run(arrivals)
    return (process_time() - started) / (players * crowds) * 1e6


async def seat_through_redis(store: Store, players: int, seed: int) -> int:
    """Queue a whole crowd with the lobby's code, search once for each that waits, and count the seated."""
    process = Process(Settings(ticket_lease=3600), store, [])
    queue, matchmaker = process.one(Tickets), process.one(Matchmaker)
    arrivals = crowd(players, None, seed, start=time())
    ids = [ticket.player.player_id for ticket in arrivals]
    for first in range(0, players, 25):
        steps = (partial(ticket_rules.enter, ticket=ticket) for ticket in arrivals[first : first + 25])
        await asyncio.gather(*map(queue.change, ids[first : first + 25], steps))
    for player_id in ids:
        ticket = await queue.get(player_id)
        if ticket and ticket.state == TICKET_STATE_WAITING:
            await matchmaker.search(ticket)
    stored = await queue.get_many(ids)
    return sum(bool(ticket and ticket.game_id) for ticket in stored)


async def redis_cost(url: str, players: int, crowds: int, seed: int) -> float:
    """CPU microseconds a seated ticket, in this process and in Redis together."""
    async with open_store(url, timeout=30) as store:

        async def cpu_seconds() -> float:
            used = await store.call("INFO", "cpu")
            return process_time() + float(used["used_cpu_sys"] + used["used_cpu_user"])

        spent, seated = 0.0, 0
        for number in range(crowds):
            await store.call("FLUSHALL")
            started = await cpu_seconds()
            seated += await seat_through_redis(store, players, seed + number)
            spent += await cpu_seconds() - started
    return spent / seated * 1e6


def main(
    players: Annotated[int, typer.Option(min=100, help="The size of the crowd.")] = 10_000,
    seed: int = 1,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    settings = Settings()
    window = Window(settings.rating_window, settings.rating_window_growth)
    outcomes = [
        {"arrivals": f"{rate}/s" if rate else "at once", "order": order}
        | outcome(crowd(players, rate, seed), window, by_rating=order == "rating")
        for rate in (*ARRIVALS_PER_SECOND, None)
        for order in ("rating", "arrival")
    ]
    # Ten small crowds against one large, so that both figures cover the same number of tickets.
    crowds = ((players // 10, 10), (players, 1))
    rounds = [[matcher_cost(*shape, window, seed) for shape in crowds] for _ in range(ROUNDS)]
    with TemporaryDirectory() as data, local_redis(Path(data)) as url:
        through_redis = [asyncio.run(redis_cost(url, *shape, seed)) for shape in crowds]
    measured = {"matcher": list(map(min, zip(*rounds, strict=True))), "redis": through_redis}
    costs = [
        {"path": path, f"us_at_{players // 10}": small, f"us_at_{players}": large, "ratio": large / small}
        for path, (small, large) in measured.items()
    ]
    if as_json:
        print(json.dumps({"outcomes": outcomes, "costs": costs}))
    else:
        for rows in (outcomes, costs):
            print(*(f"{name:>12}" for name in rows[0]))
            for row in rows:
                print(
                    *(f"{cell:12.2f}" if isinstance(cell, float) else f"{cell:>12}" for cell in row.values())
                )
    if any(row["seated"] != players or row["seats"] != players for row in outcomes):
        raise SystemExit("Not everyone was seated exactly once")


if __name__ == "__main__":
    typer.run(main)
