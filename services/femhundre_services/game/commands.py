"""`femhundre games` and `femhundre abandon`: find games in the store, and end one."""

import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from femhundre.v1.setup_pb2 import ORIGIN_REAL_CARDS
from femhundre_log import LogError
from femhundre_services.cli.dates import parse_moment
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.output import print_list, report
from femhundre_services.cli.place import Place, with_place
from femhundre_services.cli.players import the_member
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.cli.remote import unless_read_only
from femhundre_services.cli.values import GAME
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client
    from femhundre_services.runtime.process import Process

commands = typer.Typer()


@commands.command()
@with_place
def games(
    place: Place,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only games with this player, by name or id.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only games started since: 1.3.2026, or 2026-03-01T18:00+01:00."),
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Only games that have not ended.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List games, oldest first. Times are UTC unless they name a zone."""
    from femhundre_services.game.search import find_games
    from femhundre_services.store.shared.indexes import count_games, count_live_games

    if player is not None and not player.strip():
        raise OperatorError("--player is empty: give a name or an id, or leave it out for all games")
    start = None if since is None else parse_moment(since, "--since")
    # SQLite sorts on disk, and there may be more games than fit in memory.
    with closing(sqlite3.connect("")) as found:
        found.execute("CREATE TABLE games (started TEXT, game TEXT)")

        def keep(game: dict[str, Any]) -> None:
            found.execute("INSERT INTO games VALUES (?, ?)", [game["started"], json.dumps(game)])

        async def search(process: "Process") -> int:
            total = await (count_live_games if live else count_games)(process.store)
            with ProgressBar("Games searched", total) as progress:
                async for game in find_games(process, player, start, progress.step, live=live):
                    keep(game)
            return progress.problems

        async def ask(client: "Client") -> int:
            async for game in _from_server(client, player, start, live):
                keep(game)
            return 0

        unreadable = place.call(ask) if place.server else place.on_store(search, logs_only=True)
        if not as_json and found.total_changes:
            print(f"{'Game':<34}{'Started (UTC)':<18}{'Status':<11}Totals")
        rows = (json.loads(row) for (row,) in found.execute("SELECT game FROM games ORDER BY started, game"))
        print_list(rows, dict if as_json else None, _as_line, "No games found.")
    raise typer.Exit(1 if unreadable else 0)


async def _from_server(
    client: "Client", player: str | None, since: datetime | None, only_live: bool
) -> AsyncIterator[dict[str, Any]]:
    """The API does not count a game's events."""
    from femhundre_services.game.search import pad_summary

    # Anyone else would get only the public games, and not know that some were missing.
    with unless_read_only():
        await client.admin.status()
    player_id = (await the_member(client, player)).player_id if player else ""
    seen = set()
    for live in (True,) if only_live else (True, False):
        async for game in client.games(live=live, player_id=player_id, since=since):
            started, game_id = game.start_time.ToDatetime(), game.setup.game_id
            if game_id in seen or (since and started.replace(tzinfo=UTC) < since):
                continue
            if game.setup.origin == ORIGIN_REAL_CARDS:
                yield pad_summary(game.result)
                continue
            if live:
                seen.add(game_id)
            winners = [seat for seat, result in enumerate(game.result.seats) if result.won]
            status = ("paused" if game.turn.paused else "playing") if live else "ended"
            yield {
                "game_id": game_id,
                "started": started.isoformat(timespec="milliseconds") + "Z",
                "status": status if live or winners else "abandoned",
                "players": [occupant.name for occupant in game.setup.seats],
                "totals": list(game.totals),
                "winners": winners,
            }


def _as_line(game: dict[str, Any]) -> str:
    seats = (
        f"{name} {total}{' (won)' * (seat in game['winners'])}"
        for seat, (name, total) in enumerate(zip(game["players"], game["totals"], strict=True))
    )
    started, note = game["started"][:16].replace("T", " "), ""
    if game.get("real_cards"):
        note = f"  [real cards, {'confirmed' if game['confirmed'] else 'not confirmed'}]"
    return f"{game['game_id']}  {started}  {game['status']:<11}{', '.join(seats)}{note}"


@commands.command()
@with_place
def abandon(
    place: Place,
    game_id: Annotated[str, GAME, typer.Argument(metavar="GAME_ID", help="The game to end.")],
    as_json: JsonOption = False,
) -> None:
    """End a game for good, with no winner and no effect on ratings."""
    from femhundre_services.game.stored import check_game_id

    check_game_id(game_id)
    try:
        version = place.call(lambda client: client.admin.abandon(game_id))
    except LogError as error:
        raise OperatorError(
            f"game {game_id} cannot be read: {error}. See `femhundre set-aside --help`"
        ) from None
    report(
        as_json, {"game_id": game_id, "events": version}, f"Abandoned game {game_id} at version {version}."
    )
