"""`femhundre games` and `femhundre abandon`: find games in the store, and end one."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from femhundre_services.cli.options import DataOption, JsonOption, RedisOption, with_store
from femhundre_services.cli.progress import Progress
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.store.connection import Store

commands = typer.Typer()


@commands.command()
def games(
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only games with this player, by name or id.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only games started since: 2026-03-01, or 2026-03-01T18:00+01:00."),
    ] = None,
    data: DataOption = None,
    redis: RedisOption = None,
    as_json: JsonOption = False,
) -> None:
    """List games, oldest first. Times are UTC unless they name a zone."""
    from femhundre_services.operations.finding import find_games
    from femhundre_services.store.indexes import count_in_partitions

    start = None if since is None else _moment(since)
    # SQLite sorts on disk, and there may be more games than fit in memory.
    with closing(sqlite3.connect("")) as found:
        found.execute("CREATE TABLE games (started TEXT, game TEXT)")

        async def search(store: "Store") -> int:
            with Progress("Games searched", await count_in_partitions(store, "feed")) as progress:
                async for game in find_games(store, player, start, progress.step):
                    started = game.started.isoformat(timespec="milliseconds").replace("+00:00", "Z")
                    row = json.dumps(asdict(game) | {"started": started})
                    found.execute("INSERT INTO games VALUES (?, ?)", [started, row])
            return progress.problems

        unreadable = with_store(data, redis, search)
        rows = (row for (row,) in found.execute("SELECT game FROM games ORDER BY started, game"))
        if as_json:
            _print_json_list(rows)
        else:
            _print_games(map(json.loads, rows))
    raise typer.Exit(1 if unreadable else 0)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise OperatorError(
            f"--since takes a date such as 2026-03-01 or 2026-03-01T18:00, not {text!r}"
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _print_json_list(items: Iterable[str]) -> None:
    print("[", end="")
    for index, item in enumerate(items):
        print(",\n" * (index > 0) + item, end="")
    print("]")


def _print_games(found: Iterable[dict[str, Any]]) -> None:
    from femhundre_log.story import plain

    count = 0
    for count, game in enumerate(found, 1):
        if count == 1:
            print(f"{'Game':<34}{'Started (UTC)':<18}{'Status':<11}Totals")
        seats = (
            f"{plain(name)} {total}{' (won)' * (seat in game['winners'])}"
            for seat, (name, total) in enumerate(zip(game["players"], game["totals"], strict=True))
        )
        started = game["started"][:16].replace("T", " ")
        print(f"{game['game_id']}  {started}  {game['status']:<11}{', '.join(seats)}")
    if not count:
        print("No games found.")


@commands.command()
def abandon(
    game_id: Annotated[str, typer.Argument(metavar="GAME_ID", help="The game to end.")],
    data: DataOption = None,
    redis: RedisOption = None,
    as_json: JsonOption = False,
) -> None:
    """End a game for good, with no winner and no effect on ratings."""
    from femhundre_services.operations.acts import abandon_game
    from femhundre_services.runtime.settings import load_settings

    game_id = game_id.lower()
    version = with_store(data, redis, lambda store: abandon_game(store, game_id, load_settings()))
    done = {"game_id": game_id, "events": version}
    print(json.dumps(done) if as_json else f"Abandoned game {game_id} at version {version}.")
