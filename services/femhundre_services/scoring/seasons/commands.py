"""`femhundre seasons`: list seasons, print their standings, and define them."""

import json
import time
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.scoring_pb2 import Standing
from femhundre.v1.season_pb2 import Season, SeasonStanding
from femhundre_log.files.names import standing_names
from femhundre_log.files.story import plain
from femhundre_log.wire.lists import first
from femhundre_services.cli.dates import parse_day
from femhundre_services.cli.options import JsonOption, check_text
from femhundre_services.cli.output import as_object, print_list, report
from femhundre_services.cli.place import Place, with_place
from femhundre_services.cli.standings_file import CsvOutputOption, SemicolonsOption, save_standings
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()
_seasons = typer.Typer(no_args_is_help=True, help="List seasons, print their standings, or define them.")
commands.add_typer(_seasons, name="seasons")

SeasonArgument = Annotated[str, typer.Argument(metavar="SEASON", help="A season's name or id.")]
_FROM = typer.Option("--from", metavar="DATE", help="The first day, such as 2026-08-15 or 15.8.2026.")
_TO = typer.Option("--to", metavar="DATE", help="The last day, all of which counts.")
_TIME_ZONE = typer.Option("--time-zone", metavar="ZONE", help="The time zone of those days.")
_PRIVATE = typer.Option("--private-tables/--no-private-tables", help="Whether private tables count.")
_REAL_CARDS = typer.Option(
    "--real-cards/--no-real-cards", help="Whether confirmed games with real cards count."
)


async def _the_season(client: "Client", which: str | None) -> Season:
    """With no name, the one that began last, or else the next to begin."""
    from femhundre_services.runtime.serving.fields import comparable

    check_text({"the season's name": which})
    seasons = [season async for season in client.seasons()]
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


def _described(season: Season) -> str:
    tables = "private tables included" if season.private_tables else "no private tables"
    tables += ", real cards included" * season.real_cards
    return plain(
        f"{season.name}: {season.first_day} to {season.last_day} inclusive ({season.time_zone}), {tables}"
    )


def _as_line(season: Season) -> str:
    return f"{season.season_id}  {_described(season)}"


@_seasons.command("list")
@with_place
def list_seasons(place: Place, as_json: JsonOption = False) -> None:
    """List the seasons, the latest first."""
    found = place.call(lambda client: first(None, client.seasons()), as_admin=False)
    print_list(found, as_object if as_json else None, _as_line, "No seasons.")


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
    from rich.text import Text

    from femhundre_client.terminal.scores import table_of_figures

    async def fetch(client: "Client") -> tuple[Season, list[SeasonStanding]]:
        found = await _the_season(client, season)
        return found, [line async for line in client.season_standings(found.season_id)]

    found, lines = place.call(fetch, as_admin=False)
    if as_json:
        print(json.dumps(as_object(found) | {"standings": list(map(as_object, lines))}))
    elif lines:
        print(_described(found))
        table = table_of_figures("Player", "Wins", "Points", "Games")
        names = standing_names([Standing(player_id=line.player_id, name=line.name) for line in lines])
        for line, name in zip(lines, names, strict=True):
            figures = line.wins, line.points, line.games
            table.add_row(Text(f"{line.rank:>3}. {plain(name)}"), *map(str, figures))
        Console().print(table)
    else:
        print(f"{_described(found)}\nNo game counts in it so far.")


@_seasons.command()
@with_place
def export(
    place: Place,
    season: SeasonArgument,
    output: CsvOutputOption = None,
    semicolons: SemicolonsOption = False,
) -> None:
    """Write a season's standings as CSV."""

    async def fetch(client: "Client") -> str:
        found = await _the_season(client, season)
        return await client.season_csv(found.season_id, semicolons=semicolons)

    save_standings(output, lambda: place.call(fetch, as_admin=False))


@_seasons.command()
@with_place
def create(
    place: Place,
    name: Annotated[str, typer.Argument(help="Its name, in quotes if it has spaces.")],
    first: Annotated[str, _FROM],
    last: Annotated[str, _TO],
    time_zone: Annotated[str, _TIME_ZONE] = "Europe/Oslo",
    private_tables: Annotated[bool, _PRIVATE] = False,
    real_cards: Annotated[bool, _REAL_CARDS] = False,
    as_json: JsonOption = False,
) -> None:
    """Define a season. Games that have been played already count too."""
    check_text({"the season's name": name, "the time zone": time_zone})
    days = parse_day(first, "--from"), parse_day(last, "--to")
    made = place.call(
        lambda c: c.admin.create_season(
            name, *days, time_zone=time_zone, private_tables=private_tables, real_cards=real_cards
        )
    )
    report(as_json, made, _as_line(made))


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
    real_cards: Annotated[bool | None, _REAL_CARDS] = None,
    as_json: JsonOption = False,
) -> None:
    """Change a season. Its games are counted anew."""
    if (name, first, last, time_zone, private_tables, real_cards) == (None,) * 6:
        raise OperatorError(
            "say what to change: --name, --from, --to, --time-zone, --private-tables or --real-cards"
        )
    check_text({"the season's name": name, "the time zone": time_zone})
    first_day = None if first is None else parse_day(first, "--from")
    last_day = None if last is None else parse_day(last, "--to")

    async def update(client: "Client") -> Season:
        return await client.admin.update_season(
            (await _the_season(client, season)).season_id,
            name=name,
            first_day=first_day,
            last_day=last_day,
            time_zone=time_zone,
            private_tables=private_tables,
            real_cards=real_cards,
        )

    changed = place.call(update)
    report(as_json, changed, _as_line(changed))


@_seasons.command()
@with_place
def delete(place: Place, season: SeasonArgument, as_json: JsonOption = False) -> None:
    """Delete a season. No game is lost, so one with the same days gets the same standings."""

    async def remove(client: "Client") -> Season:
        await client.admin.delete_season((found := await _the_season(client, season)).season_id)
        return found

    gone = place.call(remove)
    report(as_json, gone, f"Deleted {_described(gone)}")
