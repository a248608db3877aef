"""The wait before a game: at a table as it fills, or in the queue."""

import asyncio
from contextlib import aclosing, suppress

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.lobby_pb2 import Waiting
from femhundre.v1.table_pb2 import Table, TableSeat
from femhundre_log import codec
from femhundre_log.story import plain

from ..client import Client
from ..errors import FemhundreError
from ..fields import LEVELS
from ..game import Game
from .choices import RULE_NAMES, Wishes, amended, table_size
from .screen import Scene, Screen
from .text import count, level_name, listing, number, seat_number, terms, trouble

FOR_GUESTS = {"leave": "give your seat up"}
FOR_HOSTS = {
    "start [LEVEL]": "start, with bots in the free seats",
    "bot [LEVEL] [SEAT]": "seat a bot: easy, steady or sharp",
    "remove SEAT": "remove a bot or a player",
    "seats N, clock SECONDS": "change the size, or the time for a turn (0 for none)",
    "rule NAME=VALUE": "change a house rule",
} | FOR_GUESTS
LONGEST_CLOCK = 86_400


class Gathering:
    def __init__(self, me: Client, player_id: str, table: Table, screen: Screen) -> None:
        self._me = me
        self._player_id = player_id
        self._table = table
        self._screen = screen
        self._hosting = asyncio.Event()

    async def run(self) -> Game | None:
        """The game once it starts, or None if the player leaves or the table closes."""
        self._screen.scene = Scene(self._picture, self._offers)
        watching = asyncio.create_task(self._watch())
        try:
            if not self._screen.interactive:
                self._screen.say(self._picture())
            while (line := await self._screen.read_during(watching, self._hosting)) is not None:
                if line.lower() in ("leave", "quit"):
                    await self._me.tables.leave(self._table.table_id)
                    return None
                try:
                    if game := await self._obey(line.lower().split()):
                        return game
                except (FemhundreError, ValueError) as error:
                    self._screen.say(trouble(error))
            await watching
            if self._table.game_id:
                return self._me.game(self._table.game_id)
            self._screen.say("The table has closed, or the host has given your seat away.")
            return None
        finally:
            watching.cancel()
            self._screen.scene = Scene()

    async def _watch(self) -> None:
        async with aclosing(self._me.tables.watch(self._table.table_id)) as changes:
            async for table in changes:
                if all(seat.occupant.player_id != self._player_id for seat in table.seats):
                    return
                self._show(table)

    def _show(self, table: Table) -> None:
        if table.revision >= self._table.revision:
            self._table = table
        # A script is asked for nothing at a rematch, which starts by itself, nor once the table has started.
        if self._is_host and not table.game_id and not any(seat.invited for seat in table.seats):
            self._hosting.set()
        self._screen.refresh()

    @property
    def _is_host(self) -> bool:
        return self._table.host_player_id == self._player_id

    async def _obey(self, words: list[str]) -> Game | None:
        tables, table_id, seats = self._me.tables, self._table.table_id, len(self._table.seats)
        match words:
            case []:
                pass
            case ["start", *level] if len(level) <= 1:
                return await tables.start(table_id, fill_with=level[0] if level else "steady")
            case ["bot", level, seat]:
                self._show(await tables.add_bot(table_id, level, seat=seat_number(seat, seats)))
            case ["bot", *levels] if len(levels) <= 1:
                self._show(await tables.add_bot(table_id, *levels))
            case ["remove", seat]:
                self._show(await tables.clear_seat(table_id, seat_number(seat, seats)))
            case ["seats", size]:
                self._show(await tables.update(table_id, seats=table_size(size)))
            case ["clock", word]:
                seconds = number(word, "the time for a turn", 0, LONGEST_CLOCK)
                self._show(await tables.update(table_id, turn_seconds=seconds))
            case ["rule", *settings] if settings:
                rules = amended(codec.decode_rules(self._table.rules), settings)
                self._show(await tables.update(table_id, rules=rules))
            case _:
                raise ValueError(
                    f"at this table, type one of: {', '.join(FOR_HOSTS if self._is_host else FOR_GUESTS)}"
                )
        return None

    def _picture(self) -> RenderableType:
        table = self._table
        rows: list[RenderableType] = [
            Rule(Text(terms(table.rules, table.turn_seconds)), style="green", align="left")
        ]
        rows += [Text.assemble(f"  {place} ", self._seat(seat)) for place, seat in enumerate(table.seats, 1)]
        if table.code:
            rows.append(Text.assemble("Friends join with the code ", (plain(table.code), "bold yellow")))
        return Group(*rows, Text(), listing(FOR_HOSTS if self._is_host else FOR_GUESTS))

    def _seat(self, seat: TableSeat) -> Text:
        if not seat.HasField("occupant"):
            return Text("free", "dim")
        hosts = seat.occupant.player_id == self._table.host_player_id
        note = " (has yet to accept)" if seat.invited else " (host)" if hosts else ""
        if seat.occupant.bot:
            note = f" ({level_name(seat.occupant.bot)} bot)"
        return Text.assemble(plain(seat.occupant.name), (note, "dim"))

    def _offers(self) -> list[str]:
        if not self._is_host:
            return list(FOR_GUESTS)
        bots = [f"bot {level}" for level in LEVELS]
        return [
            "start",
            *bots,
            "remove ",
            "seats ",
            "clock ",
            *(f"rule {name}=" for name in RULE_NAMES),
            "leave",
        ]


async def queue(me: Client, sizes: list[int], wishes: Wishes, screen: Screen) -> Game | None:
    """The game once matched, or None if the player leaves the queue."""
    progress = Waiting(queued=1)

    def picture() -> Text:
        waiting = f"{progress.waited.seconds} s, {count(progress.queued, 'player')} in the queue"
        return Text.assemble("Looking for a game: ", waiting, (". Type leave to stop.", "dim"))

    screen.scene = Scene(picture, lambda: ["leave"])
    ticket = asyncio.create_task(
        me.find_match(
            sizes=sizes, pool=wishes.pool, bots_after=wishes.bots_after, on_waiting=progress.CopyFrom
        )
    )
    try:
        while (line := await screen.read_during(ticket, asyncio.Event())) is not None:
            if line.lower() in ("leave", "quit"):
                await me.cancel_ticket()
                # A match may have been made just before, and its players should not be left waiting.
                with suppress(FemhundreError):
                    return await ticket
                return None
        return await ticket
    finally:
        ticket.cancel()
        screen.scene = Scene()
