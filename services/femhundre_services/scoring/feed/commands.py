"""`femhundre feed`: the ended games as JSON Lines, from a server or straight from the store."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.event_pb2 import Event, Maker
from femhundre.v1.feed_pb2 import FeedEntry
from femhundre.v1.log_pb2 import Commit
from femhundre_services.cli.following import print_lines, server_by_default, typed_cursor
from femhundre_services.cli.output import as_object, print_error
from femhundre_services.cli.place import Place, with_place
from femhundre_services.cli.remote import unless_read_only
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()


@commands.command()
@with_place
def feed(
    place: Place,
    after: Annotated[str, typer.Option(metavar="CURSOR", help="Start after the line with this cursor.")] = "",
    logs: Annotated[bool, typer.Option("--logs", help="Add each game's whole log.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on waiting for games to end.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Every private game too, as the admin who is signed in here.")
    ] = False,
) -> None:
    """Print every ended game once and in order, as one JSON object a line.

    A server gives the public games. With --data or --redis it reads the store, and gives all games.
    """
    place, after = server_by_default(place), typed_cursor(after)

    async def read(client: "Client") -> AsyncGenerator[FeedEntry, None]:
        with unless_read_only():
            if everything and place.server and (await client.account()).role != ROLE_ADMIN:
                raise OperatorError("Only an admin gets every game: leave out --all for the public ones")
        async with aclosing(client.feed(after, logs=logs, follow=follow)) as entries:
            async for entry in entries:
                yield entry

    print_lines(place, read, _entry_json, follow=follow, as_admin=everything)


def _entry_json(entry: FeedEntry) -> dict[str, Any]:
    line: dict[str, Any] = {"cursor": entry.cursor, "game_id": entry.game_id}
    if entry.HasField("result"):
        line["result"] = as_object(entry.result)
    if entry.commits:
        line["commits"] = [_commit_json(commit) for commit in entry.commits]
    if entry.error:
        line["error"] = entry.error
        print_error(f"at {entry.cursor}: {entry.error}")
    return line


def _commit_json(commit: Commit) -> dict[str, Any]:
    return {
        "version": commit.version,
        "time": commit.time.ToJsonString(),
        "maker": Maker.Name(commit.maker),
        "events": [_event_json(event.SerializeToString()) for event in commit.events],
    }


@lru_cache(maxsize=2048)
def _event_json(event: bytes) -> dict[str, Any]:
    """Cached, because json_format is slow and most events are one of a few hundred draws and discards."""
    return as_object(Event.FromString(event))
