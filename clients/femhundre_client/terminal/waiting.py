"""The wait before a game: at a table as it fills, or in the queue."""

import asyncio
from contextlib import aclosing, suppress

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_pb2 import Waiting
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, Table, TableSeat
from femhundre_engine.rules import HOUSE_RULES, PRESETS
from femhundre_log.files.story import plain
from femhundre_log.table.slow import is_slow
from femhundre_log.wire import codec

from ..client import Client
from ..errors import FemhundreError
from ..fields import LEVELS
from ..game import Game
from .clocks import turn_seconds
from .options import SWITCH, PlayOptions, preset_rules, table_size, with_house_rules
from .screen import Scene, Screen
from .table_news import table_names, table_news
from .text import command_list, count, error_line, level_name, rules_line, seat_number

FOR_GUESTS = {"leave": "give your seat up"}
FOR_HOSTS = {
    "start [LEVEL]": "start, with bots in the free seats",
    "bot [LEVEL] [SEAT]": "seat a bot: easy, steady or sharp",
    "remove SEAT": "remove a bot or a player",
    "seats N, clock TIME": "change the size, or a turn's time: 60, 3d, or 0 for none",
    "preset NAME": f"set all the house rules: {', '.join(PRESETS)}",
    "rule NAME=VALUE": "change a house rule",
    "hints on, hints off": "allow hints, or not",
} | FOR_GUESTS
AT_PATIENT_TABLES = {"quit": "keep your seat and go: the game starts when the table fills"}


class WaitingRoom:
    def __init__(self, me: Client, player_id: str, table: Table, screen: Screen) -> None:
        self._me = me
        self._player_id = player_id
        self._table = table
        self._screen = screen
        self._hosting = asyncio.Event()
        self._why_over = "The table has closed."

    async def run(self) -> Game | None:
        """The game once it starts, or None if the player leaves or the table closes."""
        self._screen.scene = Scene(self._render, self._completions)
        watching = asyncio.create_task(self._watch())
        try:
            if not self._screen.interactive:
                self._screen.say(self._render())
            while (line := await self._screen.read_during(watching, self._hosting)) is not None:
                if line.lower() == "quit" and self._waits_alone:
                    return None
                if line.lower() in ("leave", "quit"):
                    await self._me.tables.leave(self._table.table_id)
                    return None
                try:
                    if game := await self._run_command(line.lower().split()):
                        return game
                except (FemhundreError, ValueError) as error:
                    if isinstance(error, FemhundreError) and error.reason == ErrorReason.GAME_NOT_CREATED:
                        raise  # The table is gone, so there is nothing left to wait for.
                    self._screen.say(error_line(error))
            await watching
            if self._table.game_id:
                return self._me.game(self._table.game_id)
            self._screen.say(self._why_over)
            return None
        finally:
            watching.cancel()
            self._screen.scene = Scene()

    async def _watch(self) -> None:
        async with aclosing(self._me.tables.watch(self._table.table_id)) as changes:
            async for table in changes:
                if all(seat.occupant.player_id != self._player_id for seat in table.seats):
                    is_removed = self._player_id in table.removed_player_ids
                    self._why_over = (
                        "The host has removed you from this table."
                        if is_removed
                        else "You have left the table."
                    )
                    return
                self._show(table)

    def _show(self, table: Table) -> None:
        if table.revision >= self._table.revision:
            for sentence in table_news(self._table, table, self._player_id):
                self._screen.say(Text(sentence, "yellow"))
            self._table = table
        # Do not read a script's next line at a rematch, which starts by itself, or after the start.
        is_open = table.state == TABLE_STATE_OPEN
        if self._is_host and is_open and not any(seat.invited for seat in table.seats):
            self._hosting.set()
        self._screen.refresh()

    @property
    def _is_host(self) -> bool:
        return self._table.host_player_id == self._player_id

    @property
    def awaits_an_answer(self) -> bool:
        return self._table.challenge and any(seat.invited for seat in self._table.seats)

    @property
    def _waits_alone(self) -> bool:
        """Whether the player need not stay for the game to start."""
        return is_slow(self._table) or self.awaits_an_answer

    @property
    def _commands(self) -> dict[str, str]:
        return (FOR_HOSTS if self._is_host else FOR_GUESTS) | (AT_PATIENT_TABLES if self._waits_alone else {})

    async def _run_command(self, words: list[str]) -> Game | None:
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
            case ["clock", *time] if time:
                self._show(await tables.update(table_id, turn_seconds=turn_seconds(" ".join(time))))
            case ["preset", name]:
                self._show(await tables.update(table_id, rules=preset_rules(name)))
            case ["hints", word] if word in SWITCH:
                self._show(await tables.update(table_id, no_hints=not SWITCH[word]))
            case ["rule", *settings] if settings:
                rules = with_house_rules(codec.decode_rules(self._table.rules), settings)
                self._show(await tables.update(table_id, rules=rules))
            case _:
                raise ValueError(f"at this table, type one of: {', '.join(self._commands)}")
        return None

    def _render(self) -> RenderableType:
        table, names = self._table, table_names(self._table)
        rows: list[RenderableType] = [Rule(Text(rules_line(table)), style="green", align="left")]
        rows += [
            Text.assemble(f"  {place} ", self._seat(seat, names[place - 1]))
            for place, seat in enumerate(table.seats, 1)
        ]
        if table.code and not (table.challenge and all(names)):
            rows.append(Text.assemble("Friends join with the code ", (plain(table.code), "bold yellow")))
        return Group(*rows, Text(), command_list(self._commands))

    def _seat(self, seat: TableSeat, name: str) -> Text:
        if not seat.HasField("occupant"):
            return Text("free", "dim")
        hosts = seat.occupant.player_id == self._table.host_player_id
        note = " (has yet to accept)" if seat.invited else " (host)" if hosts else ""
        if seat.occupant.player_id == self._player_id:
            note += " (you)"
        if seat.away:
            note += " (away)"
        if seat.occupant.bot:
            note = f" ({level_name(seat.occupant.bot)} bot)"
        return Text.assemble(name, (note, "dim"))

    def _completions(self) -> list[str]:
        if not self._is_host:
            return list(self._commands)
        bots = [f"bot {level}" for level in LEVELS]
        return [
            "start",
            *bots,
            "remove ",
            "seats ",
            "clock ",
            *(f"preset {name}" for name in PRESETS),
            "hints on" if self._table.no_hints else "hints off",
            *(f"rule {rule.name}=" for rule in HOUSE_RULES),
            "leave",
        ]


async def queue(me: Client, sizes: list[int], options: PlayOptions, screen: Screen) -> Game | None:
    """The game once matched, or None if the player leaves the queue."""
    progress = Waiting(queued=1)

    def render() -> Text:
        if seconds := progress.held_for.seconds:
            why = f"You have left {progress.games_left} matched games in the last 24 hours"
            wait = f", so the search starts in {seconds // 60}:{seconds % 60:02}"
            return Text.assemble(why, wait, (". Type leave to stop.", "dim"))
        waiting = f"{progress.waited.seconds} s, {count(progress.queued, 'player')} in the queue"
        return Text.assemble("Looking for a game: ", waiting, (". Type leave to stop.", "dim"))

    screen.scene = Scene(render, lambda: ["leave"])
    ticket = asyncio.create_task(
        me.find_match(
            sizes=sizes,
            pool=options.pool,
            with_bot_players=options.with_bot_players,
            bots_after=options.bots_after,
            on_waiting=progress.CopyFrom,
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
