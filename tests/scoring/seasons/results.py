"""Made-up results, and the standings that they give."""

from datetime import datetime

from femhundre.v1.event_pb2 import GAME_END_TARGET_REACHED
from femhundre.v1.result_pb2 import GameResult, SeatResult
from femhundre_services.store.shared.results import ResultLog
from tests.support.games import setup_of

AUTUMN = {"name": "Høst 2026", "first_day": "2026-08-15", "last_day": "2026-11-30"}


async def add_result(store, *seats, at="2026-09-01T12:00Z", reason=GAME_END_TARGET_REACHED, **setup):
    """A seat is an Occupant and a total, then any of "resigned" and "walked_out". The first seat won."""
    result = GameResult(setup=setup_of([seat[0] for seat in seats], **setup), reason=reason)
    for place, (_, total, *marks) in enumerate(seats, 1):
        result.seats.append(
            SeatResult(place=place, total=total, won=place == 1, **dict.fromkeys(marks, True))
        )
    result.end_time.FromDatetime(datetime.fromisoformat(at))
    await ResultLog(store).add(result)
    return result


async def create(admin, **fields):
    return (await admin.CreateSeason(**AUTUMN | fields)).season


async def standings(caller, season):
    """Each line as rank, name, wins, points and games."""
    lines = (await caller.ListSeasonStandings(season_id=season.season_id)).standings
    return [(line.rank, line.name, line.wins, line.points, line.games) for line in lines]
