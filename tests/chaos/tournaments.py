"""An organiser who holds one tournament after another, and the check of those tournaments."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from contextlib import aclosing, suppress
from fractions import Fraction

from femhundre.v1.setup_pb2 import ORIGIN_TOURNAMENT
from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED, TOURNAMENT_STATE_PLAYING
from femhundre_client import FemhundreError
from femhundre_engine import Rules
from tests.chaos.history import GameRecord, TournamentRecord

_ENTRANTS, _HEATS = 9, 3
_POLL_SECONDS, _SECONDS_TO_WAIT_FOR_A_HEAT = 0.2, 60


class Organiser:
    """It goes by what the tournament says each time, since a failover may undo what it was shown before."""

    def __init__(self, workload, seed):
        self._workload, self._history, self._dice = workload, workload.history, random.Random(seed)
        self._people, self._seated = {}, set()
        self._next_start = None

    async def kill_lobbies_as_a_heat_starts(self, system, dice):
        """A fault. Every replica that could be making the heat's games dies, and one that could deal them."""
        self._next_start = started = asyncio.Event()
        with suppress(TimeoutError):  # Redis may be away for as long. A tournament that is stuck stays so.
            await asyncio.wait_for(started.wait(), _SECONDS_TO_WAIT_FOR_A_HEAT)
        await asyncio.sleep(dice.uniform(0, 0.03))
        victims = [*system.services["lobby"], dice.choice(system.services["game"])]
        for service in victims:
            service.kill()
        await asyncio.gather(*(service.start(attempts=20) for service in victims))

    async def run(self):
        for _ in range(_ENTRANTS):
            me = await self._workload.sign_up()
            self._people[(await me.player()).player_id] = me
        while not (self._history.tournaments and self._workload.is_closing):
            self._history.tournaments.append(record := TournamentRecord())
            async with asyncio.TaskGroup() as games:
                await self._hold(record, games)
        games = self._workload.clients["game"]
        for me in self._people.values():
            record.open_games += [game.setup.game_id async for game in games.sign_in(me.token).open_games()]

    async def _hold(self, record, games):
        """The time limit makes each table's first round its last, unless a clock is set back."""
        calls = (await self._workload.sign_up()).tournaments
        settings = {"rounds": 2, "rules": Rules(hand_size=5), "turn_seconds": 600, "time_limit_seconds": 1}
        cup = (
            await calls.create("Cup", heats=_HEATS, private=self._dice.random() < 0.5, **settings)
        ).tournament_id
        for me in self._people.values():
            await calls.set_attendance(cup, (await me.tournaments.enter(cup)).your_number, present=True)
        while True:
            async with aclosing(calls.watch(cup)) as watch:  # `get` is a costly read, which waits for play.
                record.shown = shown = await anext(watch)
            self._seat_players(record, games)
            if shown.state == TOURNAMENT_STATE_FINISHED:
                return
            try:
                await self._act(calls, record)
            except FemhundreError as error:
                if self._history.shown_is_durable:
                    self._history.surprises.append(f"the organiser of {cup}: {error}")
                await asyncio.sleep(_POLL_SECONDS)

    async def _act(self, calls, record):
        """A waiting fault, or the end of the run, cuts a heat short."""
        shown, is_closing = record.shown, self._workload.is_closing
        cup, heat = shown.tournament_id, len(shown.heats)
        if shown.state == TOURNAMENT_STATE_PLAYING:
            for table in shown.heats[-1].tables if is_closing or self._next_start else ():
                if table.game_id and not table.finished:
                    await calls.end_table(cup, heat, table.number)
            await asyncio.sleep(_POLL_SECONDS)
        elif is_closing and heat:
            await calls.end(cup)
        else:
            record.asked_at.setdefault(heat + 1, time.monotonic())
            record.started.append((await calls.start_heat(cup, heat + 1)).heats[heat])
            self._history.last_news = time.monotonic()
            if started := self._next_start:
                self._next_start = None
                started.set()

    def _seat_players(self, record, games):
        people = {line.number: self._people[line.player_id] for line in record.shown.entrants}
        for heat in record.shown.heats:
            for table in heat.tables:
                if table.game_id and table.game_id not in self._seated:
                    self._seated.add(table.game_id)
                    self._history.games.append(
                        game := GameRecord(table.game_id, record.asked_at[heat.number])
                    )
                    dice = random.Random(self._dice.random())
                    leaving = dice.choice(([], [], [{"resigns": dice.randrange(6)}]))
                    games.create_task(
                        self._workload.seat(game, [people[s.entrant] for s in table.seats], leaving, dice)
                    )


def in_tournaments(history, tally):
    if not history.tournaments:  # The store may still hold the results of an earlier run's.
        return
    logs = {record.game_id: record.log for record in history.games}
    games = Counter(r.setup.game_id for r in history.results if r.setup.origin == ORIGIN_TOURNAMENT)
    for record in history.tournaments:
        games.update(set(record.open_games))
        shown = record.shown
        games.subtract(table.game_id for heat in shown.heats for table in heat.tables)
        if shown.state != TOURNAMENT_STATE_FINISHED:
            yield "stuck", f"the tournament {shown.tournament_id} stands in heat {len(shown.heats)}"
            continue
        for heat in record.started:
            tally["heats"] += 1
            if [_seating(each) for each in shown.heats if each.number == heat.number] != [_seating(heat)]:
                yield "lost", f"heat {heat.number} of {shown.tournament_id} is not as it was acknowledged"
        yield from _in_standings(shown, logs)
    if extra := +games:
        yield "doubled", f"the heats made games that are at none of their tables: {sorted(extra)}"


def _seating(heat):
    return [[seat.entrant for seat in table.seats] for table in heat.tables]


def _in_standings(shown, logs):
    """Works them out from the games' logs and docs/hosting/tournaments.md."""
    player_of, sums = {line.number: line.player_id for line in shown.entrants}, defaultdict(lambda: (0, 0))
    for heat in shown.heats:
        if sorted(number for table in _seating(heat) for number in table) != sorted(player_of):
            yield "standings", f"heat {heat.number} of {shown.tournament_id} does not seat everyone once"
        for table in heat.tables:
            log = logs.get(table.game_id)
            if not (log and log[-1].events[-1].HasField("game_ended")):
                yield (
                    "standings",
                    f"{shown.tournament_id} counts the game '{table.game_id}', which has not ended",
                )
                return
            players = [seat.player_id for seat in log[0].events[0].game_started.setup.seats]
            ended = log[-1].events[-1].game_ended
            seats = [(player_of[seat.entrant], seat.total) for seat in table.seats]
            if seats != list(zip(players, ended.totals, strict=True)):
                yield "standings", f"the table of {table.game_id} has other players or totals than its log"
            missed = {player_of[seat.entrant] for seat in table.seats if seat.missed}
            places = [9 if who in missed else place for who, place in zip(players, ended.places, strict=True)]
            for player, place, total in zip(players, places, ended.totals, strict=True):
                if player in missed:
                    continue
                above = sum(place < other for other in places) + Fraction(places.count(place) - 1, 2)
                points, margin = sums[player]
                mean = Fraction(sum(ended.totals), len(players))
                sums[player] = points + 100 * above / (len(players) - 1), margin + total - mean
    for line in shown.entrants:
        own = sums[line.player_id]
        due = 1 + sum(other > own for other in sums.values()), *(round(float(each), 6) for each in own)
        if (got := (line.place, round(line.points, 6), round(line.margin, 6))) != due:
            yield "standings", f"entrant {line.number} of {shown.tournament_id} has {got}, not {due}"
