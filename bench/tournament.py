"""How long a heat takes to start, for a large field and for a tenth of it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from time import perf_counter

from bench.figures import Figure, Samples
from bench.servers import Servers, servers
from femhundre.v1.inbox_pb2 import WatchInboxResponse
from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_PLAYING
from femhundre_client import Client, Patience

_LARGE, _SMALL = 1000, 100
_PLAYERS_A_CONNECTION = 50
_MOST_HEATS = 20
_PATIENCE = Patience(overall=120, attempt=30, silence=60)


@dataclass
class _Entrant:
    at_games: Client
    inbox: AsyncGenerator[WatchInboxResponse, None]
    game_id: str = ""

    async def wait_for_game(self) -> None:
        """An inbox lists a game once it can be opened."""
        async for message in self.inbox:
            if new := {game.setup.game_id for game in message.inbox.games} - {self.game_id}:
                (self.game_id,) = new
                return


@dataclass
class _Field:
    organiser: Client
    tournament_id: str
    entrants: list[_Entrant]

    async def time_heat(self) -> float:
        began = perf_counter()
        async with asyncio.timeout(120):
            starting = self.organiser.tournaments.start_heat(self.tournament_id)
            await asyncio.gather(starting, *(entrant.wait_for_game() for entrant in self.entrants))
        return perf_counter() - began

    async def end_heat(self) -> None:
        for first in range(0, len(self.entrants), _PLAYERS_A_CONNECTION):
            some = self.entrants[first : first + _PLAYERS_A_CONNECTION]
            await asyncio.gather(*(each.at_games.game(each.game_id).resign() for each in some))
        async with aclosing(self.organiser.tournaments.watch(self.tournament_id)) as changes:
            await anext(each async for each in changes if each.state != TOURNAMENT_STATE_PLAYING)


async def _entered(stack: AsyncExitStack, started: Servers, size: int, heats: int) -> _Field:
    async def connect(service: str) -> Client:
        return await stack.enter_async_context(Client(started.targets[service], patience=_PATIENCE))

    organiser, games = await (await connect("lobby")).sign_up("Organiser"), await connect("game")
    tournament_id = (await organiser.tournaments.create(f"Field of {size}", heats=heats)).tournament_id

    async def enter(lobby: Client, number: int) -> _Entrant:
        me = await lobby.sign_up(f"Player {number}")
        await me.tournaments.enter(tournament_id)
        await anext(inbox := await stack.enter_async_context(aclosing(me.inbox())))
        return _Entrant(games.sign_in(me.token or ""), inbox)

    entrants: list[_Entrant] = []
    for first in range(0, size, _PLAYERS_A_CONNECTION):
        lobby = await connect("lobby")
        entrants += await asyncio.gather(*(enter(lobby, first + n) for n in range(_PLAYERS_A_CONNECTION)))
    return _Field(organiser, tournament_id, entrants)


async def heat_start(turns: int) -> list[Figure]:
    """Each turn is the next heat, whose time includes a draw that avoids all earlier meetings."""
    samples, heats, longest = Samples(), min(turns, _MOST_HEATS), 0.0
    async with (
        servers("game", "scoring", "lobby", new_players_per_address=2 * _LARGE) as started,
        AsyncExitStack() as stack,
    ):
        fields = {size: await _entered(stack, started, size, heats) for size in (_SMALL, _LARGE)}
        for _ in range(heats):
            for size, field in fields.items():
                samples.add(f"{size} entrants", seconds := await field.time_heat())
                longest = max(longest, seconds)
                await field.end_heat()
                await started.settle()
    detail = (
        f"{_LARGE:,} entrants, median of {heats} heats; the longest {longest:.2f} s; "
        f"{samples.median(f'{_SMALL} entrants'):.2f} s for {_SMALL}"
    )
    return [Figure("heat_start_s", samples.median(f"{_LARGE} entrants"), detail)]
