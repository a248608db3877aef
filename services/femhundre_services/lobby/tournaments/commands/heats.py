"""The commands that seat and start heats, and settle their results."""

from collections.abc import Awaitable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.tournament_pb2 import Tournament
from femhundre_services.cli.options import JsonOption, check_text
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.cli.values import NUMBER
from femhundre_services.lobby.tournaments.commands.naming import entrant_number
from femhundre_services.lobby.tournaments.commands.running import (
    Which,
    Who,
    run_change,
)

if TYPE_CHECKING:
    from femhundre_client import Tournaments

commands = typer.Typer()

HeatOption = Annotated[int, NUMBER, typer.Option(min=1, max=20, help="The heat's number.")]
TableOption = Annotated[int, NUMBER, typer.Option(min=1, max=1000, help="The table's number.")]
_WITH_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}


class Attendance(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    AUTO = "auto"


@commands.command()
@with_server
def mark(
    server: Server,
    tournament: Which,
    entrant: Who,
    attendance: Annotated[
        Attendance, typer.Argument(case_sensitive=False, help="auto goes by their device.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Say whether an entrant is there, whatever their device shows."""
    present = None if attendance is Attendance.AUTO else attendance is Attendance.PRESENT

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.set_attendance(found.tournament_id, entrant_number(found, entrant), present=present)

    run_change(server, tournament, as_json, "attendance", call)


@commands.command()
@with_server
def draw(
    server: Server,
    tournament: Which,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Drop the swaps and the marks for real cards.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the next heat's seating and who is absent, without starting it."""
    run_change(
        server,
        tournament,
        as_json,
        "next_heat",
        lambda calls, t: calls.draw_heat(t.tournament_id, afresh=afresh),
    )


@commands.command()
@with_server
def swap(server: Server, tournament: Which, entrant: Who, other: Who, as_json: JsonOption = False) -> None:
    """Let two entrants change places in the heat that has been drawn."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.swap(found.tournament_id, entrant_number(found, entrant), entrant_number(found, other))

    run_change(server, tournament, as_json, "next_heat", call)


@commands.command()
@with_server
def real_cards(
    server: Server,
    tournament: Which,
    table: TableOption,
    off: Annotated[bool, typer.Option("--off", help="Play on screens after all.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Let a table of the heat that has been drawn play with real cards, on a score pad."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.set_real_cards(found.tournament_id, table, real_cards=not off)

    run_change(server, tournament, as_json, "next_heat", call)


@commands.command()
@with_server
def start(server: Server, tournament: Which, as_json: JsonOption = False) -> None:
    """Start the next heat, with those who are there."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.start_heat(found.tournament_id, len(found.heats) + 1)

    run_change(server, tournament, as_json, "latest_heat", call)


@commands.command()
@with_server
def end_table(
    server: Server, tournament: Which, heat: HeatOption, table: TableOption, as_json: JsonOption = False
) -> None:
    """End a table's game now. The totals of its finished rounds are its result."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.end_table(found.tournament_id, heat, table)

    run_change(server, tournament, as_json, "table", call, heat, table)


@commands.command(context_settings=_WITH_NEGATIVE_NUMBERS)
@with_server
def result(
    server: Server,
    tournament: Which,
    totals: Annotated[
        list[Annotated[int, NUMBER]], typer.Argument(help="The totals, in the order of the table's seats.")
    ],
    heat: HeatOption,
    table: TableOption,
    resigned: Annotated[
        list[str] | None, typer.Option(metavar="ENTRANT", help="Who resigned, and finishes last. Repeatable.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Enter or correct a table's result."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        numbers = [entrant_number(found, who) for who in resigned or ()]
        return calls.set_result(found.tournament_id, heat, table, totals, resigned=numbers)

    run_change(server, tournament, as_json, "table", call, heat, table)


@commands.command(context_settings=_WITH_NEGATIVE_NUMBERS)
@with_server
def adjust(
    server: Server,
    tournament: Which,
    entrant: Who,
    points: Annotated[int, NUMBER, typer.Argument(min=-2000, max=2000, help="Negative for a penalty.")],
    reason: Annotated[str, typer.Option(help="Why. Everyone can see it.")],
    as_json: JsonOption = False,
) -> None:
    """Give an entrant points, or take some away."""
    check_text({"the reason": reason})

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.adjust_points(found.tournament_id, entrant_number(found, entrant), points, reason)

    run_change(server, tournament, as_json, "standings", call)


@commands.command()
@with_server
def end(server: Server, tournament: Which, as_json: JsonOption = False) -> None:
    """End the tournament early, and with it every table that still plays."""
    run_change(server, tournament, as_json, "standings", lambda calls, t: calls.end(t.tournament_id))
