"""Runs a tournament through Callers."""

from functools import partial

from femhundre.v1.tournament_pb2 import TournamentState
from tests.support.waiting import eventually


class Cup:
    """`await cup.StartHeat()` is the organiser's call, and gives the tournament. `cup.by(x)` calls as x."""

    def __init__(self, caller, tournament_id, players=()):
        self.caller, self.id, self.players = caller, tournament_id, list(players)

    @classmethod
    async def create(cls, organiser, players=(), **settings):
        """The players enter in their order, so the first is entrant number 1."""
        made = await organiser.CreateTournament(settings={"name": "Club night", "rounds": 1} | settings)
        cup = cls(organiser, made.tournament.tournament_id, players)
        for player in players:
            await cup.by(player).EnterTournament()
        return cup

    def by(self, caller):
        return Cup(caller, self.id, self.players)

    def __getattr__(self, name):
        return partial(self._call, getattr(self.caller, name))

    async def _call(self, method, **fields):
        return (await method(tournament_id=self.id, **fields)).tournament

    async def until(self, condition):
        async def holds():
            return condition(shown := await self.GetTournament()) and shown

        return await eventually(holds)

    async def start(self):
        """Start the next heat, and give its tables once their games and pads exist."""
        await self.StartHeat()
        return await self.opened()

    async def opened(self, heat=1):
        def is_open(shown):
            return len(shown.heats) >= heat and all(t.game_id or t.pad_id for t in shown.heats[-1].tables)

        return (await self.until(is_open)).heats[-1].tables

    async def enter_results(self):
        """At each table of the latest heat, the lower an entrant's number, the higher their total."""
        heat = (shown := await self.GetTournament()).heats[-1]
        for table in heat.tables:
            totals = [-seat.entrant for seat in table.seats]
            shown = await self.SetTableResult(heat=heat.number, table=table.number, totals=totals)
        return shown

    def at(self, table):
        """The Callers at a table, by seat."""
        return [self.players[seat.entrant - 1] for seat in table.seats]


def state_of(shown):
    return TournamentState.Name(shown.state).removeprefix("TOURNAMENT_STATE_")


def seating_of(heat):
    return [[seat.entrant for seat in table.seats] for table in heat.tables]


def points_of(shown):
    return {each.name: each.points for each in shown.entrants}


async def next_where(stream, condition):
    """The first tournament on a stream for which the condition holds."""
    while not ((message := await stream.read()).HasField("tournament") and condition(message.tournament)):
        pass
    return message.tournament
