"""`femhundre seasons`: list seasons, print their standings, and define them."""

import json
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar

import typer

from femhundre_services.cli.dates import parse_day
from femhundre_services.cli.options import JsonOption, check_text, run
from femhundre_services.cli.place import Place, as_operator, signed_in, with_club, with_place
from femhundre_services.cli.remote import connected
from femhundre_services.cli.values import PATH
from femhundre_services.runtime.typed_values import variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from femhundre.v1.season_pb2 import Season, SeasonStanding
    from femhundre_client import Admin, Client
    from femhundre_services.accounts.members.feature import Club
    from femhundre_services.scoring.seasons.calls import SeasonReader

Result = TypeVar("Result")
Reader: TypeAlias = "SeasonReader | Client"

commands = typer.Typer()
_seasons = typer.Typer(no_args_is_help=True, help="List seasons, print their standings, or define them.")
commands.add_typer(_seasons, name="seasons")

SeasonArgument = Annotated[str, typer.Argument(metavar="SEASON", help="A season's name or id.")]
_FROM = typer.Option("--from", metavar="DATE", help="The first day, such as 2026-08-15 or 15.8.2026.")
_TO = typer.Option("--to", metavar="DATE", help="The last day, all of which counts.")
_TIME_ZONE = typer.Option("--time-zone", metavar="ZONE", help="The time zone of those days.")
_PRIVATE = typer.Option("--private-tables/--no-private-tables", help="Whether private tables count.")


def _reading(place: Place, work: Callable[[Reader], Awaitable[Result]]) -> Result:
    """Reading on a server takes no admin."""
    from femhundre_services.scoring.seasons.calls import SeasonReader

    async def on_server(address: str) -> Result:
        async with connected(address, place.tls, place.ca_file) as client:
            token = place.token or variable("TOKEN")
            return await work(client.sign_in(token.strip()) if token else client)

    if place.server is not None:
        return run(on_server(place.server))
    return as_operator(place, lambda club: work(SeasonReader(club.store)))


def _changing(
    place: Place, which: str, work: Callable[["Club | Admin", "Season"], Awaitable[Result]]
) -> Result:
    from femhundre_services.scoring.seasons.calls import SeasonReader

    async def on_server() -> Result:
        async with signed_in(place) as client:
            return await work(client.admin, await _the_season(client, which))

    async def on_store(club: "Club") -> Result:
        return await work(club, await _the_season(SeasonReader(club.store), which))

    return as_operator(place, on_store) if place.server is None else run(on_server())


async def _the_season(reader: Reader, which: str | None) -> "Season":
    """With no name, the one that began last, or else the next to begin."""
    from femhundre_services.game.search import comparable

    check_text({"the season's name": which})
    seasons = [season async for season in reader.seasons()]
    if which is None:
        if not seasons:
            raise OperatorError("there is no season yet: make one with `femhundre seasons create`")
        return next((season for season in seasons if season.start_time.seconds <= time.time()), seasons[-1])
    found = [season for season in seasons if season.season_id == comparable(which)]
    found = found or [season for season in seasons if comparable(season.name) == comparable(which)]
    if len(found) != 1:
        problem = "several seasons have the name" if found else "no season has the name or id"
        raise OperatorError(f"{problem} {which!r}: see `femhundre seasons list`")
    return found[0]


def _as_object(message: "Message") -> dict[str, object]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def _described(season: "Season") -> str:
    from femhundre_log.files.story import plain

    tables = "private tables included" if season.private_tables else "no private tables"
    return plain(
        f"{season.name}: {season.first_day} to {season.last_day} inclusive ({season.time_zone}), {tables}"
    )


def _as_line(season: "Season") -> str:
    return f"{season.season_id}  {_described(season)}"


@_seasons.command("list")
@with_place
def list_seasons(place: Place, as_json: JsonOption = False) -> None:
    """List the seasons, the latest first."""

    async def fetch(reader: Reader) -> list["Season"]:
        return [season async for season in reader.seasons()]

    found = _reading(place, fetch)
    print(
        json.dumps(list(map(_as_object, found)))
        if as_json
        else "\n".join(map(_as_line, found)) or "No seasons."
    )


@_seasons.command()
@with_place
def show(
    place: Place,
    season: Annotated[
        str | None, typer.Argument(metavar="[SEASON]", help="A name or id. Default: the one that began last.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a season's standings."""
    from rich.console import Console

    from femhundre_client.terminal import scores

    async def fetch(reader: Reader) -> tuple["Season", list["SeasonStanding"]]:
        found = await _the_season(reader, season)
        return found, [line async for line in reader.season_standings(found.season_id)]

    found, lines = _reading(place, fetch)
    if as_json:
        print(json.dumps(_as_object(found) | {"standings": list(map(_as_object, lines))}))
    elif lines:
        print(_described(found))
        Console().print(scores.season_standings(lines))
    else:
        print(f"{_described(found)}\nNo game counts in it so far.")


@_seasons.command()
@with_place
def export(
    place: Place,
    season: SeasonArgument,
    output: Annotated[
        Path | None, PATH, typer.Option("-o", "--output", metavar="FILE", help="Default: standard output.")
    ] = None,
    semicolons: Annotated[bool, typer.Option("--semicolons", help="For Excel in Norwegian.")] = False,
) -> None:
    """Write a season's standings as CSV."""
    from femhundre_services.runtime.export_file import export_file

    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl"):
        raise OperatorError(f"the standings are written as CSV: name the file {output.with_suffix('.csv')}")

    async def fetch(reader: Reader) -> str:
        found = await _the_season(reader, season)
        return await reader.season_csv(found.season_id, semicolons=semicolons)

    text = _reading(place, fetch)
    with export_file(output, secret=False) as write:
        write(text)


@_seasons.command()
@with_place
def create(
    place: Place,
    name: Annotated[str, typer.Argument(help="Its name, in quotes if it has spaces.")],
    first: Annotated[str, _FROM],
    last: Annotated[str, _TO],
    time_zone: Annotated[str, _TIME_ZONE] = "Europe/Oslo",
    private_tables: Annotated[bool, _PRIVATE] = False,
    as_json: JsonOption = False,
) -> None:
    """Define a season. Games that have been played already count too."""
    check_text({"the season's name": name, "the time zone": time_zone})
    days = parse_day(first, "--from"), parse_day(last, "--to")
    made = with_club(
        place,
        lambda club: club.create_season(name, *days, time_zone=time_zone, private_tables=private_tables),
    )
    print(json.dumps(_as_object(made)) if as_json else _as_line(made))


@_seasons.command()
@with_place
def change(
    place: Place,
    season: SeasonArgument,
    name: Annotated[str | None, typer.Option("--name", help="A new name.")] = None,
    first: Annotated[str | None, _FROM] = None,
    last: Annotated[str | None, _TO] = None,
    time_zone: Annotated[str | None, _TIME_ZONE] = None,
    private_tables: Annotated[bool | None, _PRIVATE] = None,
    as_json: JsonOption = False,
) -> None:
    """Change a season. Its games are counted anew."""
    if (name, first, last, time_zone, private_tables) == (None,) * 5:
        raise OperatorError("say what to change: --name, --from, --to, --time-zone or --private-tables")
    check_text({"the season's name": name, "the time zone": time_zone})
    first_day = None if first is None else parse_day(first, "--from")
    last_day = None if last is None else parse_day(last, "--to")

    def update(club: "Club | Admin", found: "Season") -> Awaitable["Season"]:
        return club.update_season(
            found.season_id,
            name=name,
            first_day=first_day,
            last_day=last_day,
            time_zone=time_zone,
            private_tables=private_tables,
        )

    changed = _changing(place, season, update)
    print(json.dumps(_as_object(changed)) if as_json else _as_line(changed))


@_seasons.command()
@with_place
def delete(place: Place, season: SeasonArgument, as_json: JsonOption = False) -> None:
    """Delete a season. No game is lost, so one with the same days gets the same standings."""

    async def remove(club: "Club | Admin", found: "Season") -> "Season":
        await club.delete_season(found.season_id)
        return found

    gone = _changing(place, season, remove)
    print(json.dumps(_as_object(gone)) if as_json else f"Deleted {_described(gone)}")
