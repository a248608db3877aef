"""The games of the tables that play on screens: making them, ending them, and reading how they ended."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from femhundre.v1.event_pb2 import MAKER_PLAYER
from femhundre.v1.log_pb2 import Commit, Match
from femhundre.v1.setup_pb2 import ORIGIN_TOURNAMENT, GameSetup, Occupant
from femhundre.v1.tournament_records_pb2 import TableOutcome
from femhundre_engine import GameEnd
from femhundre_log import LogError
from femhundre_log.files.erased import erase_occupant
from femhundre_log.table.commands import Abandon
from femhundre_log.table.game import fold
from femhundre_log.table.schedule import set_time
from femhundre_services.game.outside import change_game
from femhundre_services.lobby.occupants import person
from femhundre_services.lobby.tournaments.decider import Sighting
from femhundre_services.lobby.tournaments.logs import TournamentLog
from femhundre_services.lobby.tournaments.state import Placed
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Part
from femhundre_services.store import clock
from femhundre_services.store.shared.activity import ActivityLog
from femhundre_services.store.shared.matches import MATCHES_KEY, add_match, pending_matches
from femhundre_services.store.transaction import Transaction

_MATCHES_AT_ONCE, _SECONDS_NEW = 50, 30
_SECONDS_TO_OPEN, _LEAST_PAUSE, _PAUSE_PER_GAME = 1.5, 0.02, 0.001


def outcome_of(placed: Placed, commits: Sequence[Commit]) -> TableOutcome | None:
    if (ended := (game := fold(commits)).state.ended) is None:
        return None
    outcome = placed.outcome(ended.totals, ended.places)
    outcome.resigned.extend(sorted(game.state.resigned))
    outcome.stand_ins.extend(sorted(game.attendance.stand_ins))
    came = {
        getattr(event, kind).seat
        for commit in commits
        if commit.maker == MAKER_PLAYER
        for event in commit.events
        if (kind := event.WhichOneof("kind")) in ("drew", "took", "took_pile")
    }
    outcome.missed.extend(sorted(game.attendance.stand_ins - came))
    return outcome


class TableGames(Part):
    async def tend(self, log: TournamentLog, tables: Sequence[Placed]) -> list[Sighting]:
        """Make the games that are missing, and end those that are to be ended. Says what it found."""
        found = await asyncio.gather(*map(self._look_at, tables))
        missing = [each for each, sighting in zip(tables, found, strict=True) if sighting is None]
        return [*filter(None, found), *(await self._open(log, missing) if missing else ())]

    async def outcome(self, placed: Placed) -> TableOutcome | None:
        """None while the game goes on. Raises LogError for a damaged log, and LookupError for none."""
        if not (commits := await self.process.logs.read(placed.table.game_id)):
            raise LookupError
        return outcome_of(placed, commits)

    async def _look_at(self, placed: Placed) -> Sighting | None:
        table = placed.table
        record = await ActivityLog(self.store).latest(table.game_id)
        # So new a game cannot have moved to the archive, which a heat's start then does not need.
        age = clock.seconds() - placed.heat.started / 1000
        if not (record or table.is_open) and age < min(_SECONDS_NEW, self.settings.archive_after):
            return None
        try:
            if table.is_stopped:
                with suppress(ApiError):  # It has yet to be made, or has ended.
                    await change_game(self.process, table.game_id, lambda game: Abandon(GameEnd.STOPPED))
            elif record and not record.end:
                return Sighting(placed)
            return Sighting(placed, await self.outcome(placed))
        except LookupError:
            return None
        except LogError:
            return Sighting(placed, placed.tie())

    async def _open(self, log: TournamentLog, tables: Sequence[Placed]) -> list[Sighting]:
        """A game's id follows from the log, so a match that is asked for twice still makes one game."""
        pending = {match.setup.game_id async for _, match in pending_matches(self.store)}
        new = [each for each in tables if each.table.game_id not in pending]
        for first in range(0, len(new), _MATCHES_AT_ONCE):
            writing = Transaction(self.store, MATCHES_KEY)
            for setup in await self._setups(log, new[first : first + _MATCHES_AT_ONCE]):
                add_match(writing, Match(setup=setup), self.store.partitions)
            await writing.commit()
        missing = [each.table.game_id for each in tables]
        give_up = (time := asyncio.get_running_loop().time)() + _SECONDS_TO_OPEN
        while missing and time() < give_up:
            await asyncio.sleep(_LEAST_PAUSE + _PAUSE_PER_GAME * len(missing))
            missing = await self.process.logs.not_in_redis(missing)
        return [Sighting(each) for each in tables if each.table.game_id not in missing]

    async def _setups(self, log: TournamentLog, tables: Sequence[Placed]) -> list[GameSetup]:
        cup, setups = log.state, []
        ids = [cup.entrant(number).player_id for each in tables for number in each.table.seats]
        records = zip(ids, await self.process.players.get_many(ids), strict=True)
        for heat, _, table in tables:
            setup = GameSetup(
                game_id=table.game_id,
                rules=heat.settings.rules,
                turn_seconds=heat.settings.turn_seconds,
                origin=ORIGIN_TOURNAMENT,
                private=cup.settings.private,
                no_hints=True,
                # Whoever is given a private game's link must not get the whole tournament with it.
                tournament_id=None if cup.settings.private else log.id,
            )
            if heat.limit:
                set_time(setup.last_round_time, heat.limit)
            for _, (player_id, record) in zip(table.seats, records, strict=False):
                setup.seats.append(person(record) if record else Occupant(player_id=player_id))
                if record is None or record.account.erased:
                    erase_occupant(setup.seats[-1])
            setups.append(setup)
        return setups
