"""The pads of the tables that play with real cards: making them, ending them, and reading their results."""

from functools import partial

from femhundre.v1.pad_pb2 import EndPadRequest, RemovePadNameRequest
from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.tournament_records_pb2 import TableOutcome
from femhundre_log import LogError
from femhundre_log.pad import decider as pad_decider
from femhundre_log.pad.state import PadState
from femhundre_log.table.schedule import set_time
from femhundre_services.lobby.notifications.following import Following
from femhundre_services.lobby.tournaments.decider import Sighting
from femhundre_services.lobby.tournaments.logs import TournamentLog
from femhundre_services.lobby.tournaments.state import Placed, Tournament
from femhundre_services.runtime.process import Part
from femhundre_services.store import clock
from femhundre_services.store.shared.pads import PadLogs

_MINUTE = 60_000
_LAST_ROUND, _IDLE = 30 * _MINUTE, 180 * _MINUTE
"""A pad that nobody finishes is ended so long after the time limit, or after its last entry."""
_TIME_TO_CORRECT = 15 * _MINUTE


class TablePads(Part):
    async def tend(self, log: TournamentLog, placed: Placed) -> Sighting:
        """Make the pad if it is missing, and bring it into line with the tournament. Says what it found."""
        pads = self.process.event_logs(PadLogs)
        try:
            pad = await pads.change(placed.table.game_id, partial(_entries, log, placed))
        except LogError:
            return Sighting(placed, placed.table.played or placed.tie())
        if pad and not placed.table.is_open:  # Until the log says that it is, this is repeated.
            await self.process.one(Following).note_pad(pad.id, placed.number, pad.state.members)
        return Sighting(placed, outcome_of(log.state, placed, pad.state) if pad else None)


def outcome_of(cup: Tournament, placed: Placed, pad: PadState) -> TableOutcome | None:
    """None if the pad has no result, or only a late correction that nobody has vouched for."""
    heat, outcome = placed.heat, pad.outcome
    if heat is not cup.heats[-1]:
        is_late = pad.time > cup.heats[heat.number].started
    else:
        is_late = cup.is_finished and pad.time > heat.ended + _TIME_TO_CORRECT
    if not outcome.ended or (is_late and placed.table.played and not pad.is_accepted):
        return None
    return placed.outcome(outcome.totals, outcome.places)


def _entries(log: TournamentLog, placed: Placed, pad: PadState | None) -> list[PadEntry]:
    cup, (heat, _, table) = log.state, placed
    if pad is None:
        return [pad_decider.start(_setup(cup, placed), 0, cup.organiser, log.id)]
    commands: list[pad_decider.Command] = [
        RemovePadNameRequest(seat=seat)
        for seat, number in enumerate(table.seats)
        if cup.entrant(number).is_erased and pad.setup.seats[seat].name
    ]
    deadline = heat.limit + _LAST_ROUND if heat.limit else pad.time + _IDLE
    if not table.played and (table.is_stopped or clock.now() > deadline):
        commands.append(EndPadRequest())
    entries = [entry for each in commands for entry in pad_decider.decide(pad, pad_decider.SERVER, each)]
    return entries + [PadEntry(handed_to=cup.organiser)] * (pad.keeper != cup.organiser)


def _setup(cup: Tournament, placed: Placed) -> GameSetup:
    heat, _, table = placed
    setup = GameSetup(game_id=table.game_id, rules=heat.settings.rules, private=cup.settings.private)
    if heat.limit:
        set_time(setup.last_round_time, heat.limit)
    for entrant in map(cup.entrant, table.seats):
        setup.seats.add(player_id=entrant.player_id, name=entrant.name)
    return setup
