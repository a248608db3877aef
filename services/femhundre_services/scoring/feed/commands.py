"""`femhundre feed`: the ended games as JSON Lines, from a server or straight from the store."""

import json
import math
import sys
from contextlib import aclosing
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from femhundre_services.cli.options import ArchiveOption, DataOption, RedisOption, check_text, run, with_store
from femhundre_services.cli.output import print_error
from femhundre_services.cli.place import Place, saved_token
from femhundre_services.cli.remote import LOCAL_SERVER, CaFileOption, TlsOption, connected
from femhundre_services.cli.values import ADDRESS, or_unset
from femhundre_services.runtime.typed_values import variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from femhundre.v1.feed_pb2 import FeedEntry
    from femhundre.v1.log_pb2 import Commit
    from femhundre_services.store.redis.connection import Store

commands = typer.Typer()


@commands.command()
def feed(
    after: Annotated[str, typer.Option(metavar="CURSOR", help="Start after the line with this cursor.")] = "",
    logs: Annotated[bool, typer.Option("--logs", help="Add each game's whole log.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on waiting for games to end.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Every private game too, as the admin who is signed in here.")
    ] = False,
    server: Annotated[
        str | None,
        ADDRESS,
        typer.Option(metavar="HOST:PORT", help=f"Default: FEMHUNDRE_SERVER, or {LOCAL_SERVER}."),
    ] = None,
    token: Annotated[
        str | None,
        or_unset(),
        typer.Option(envvar="FEMHUNDRE_TOKEN", help="Include this player's private games."),
    ] = None,
    tls: TlsOption = False,
    ca_file: CaFileOption = None,
    data: DataOption = None,
    redis: RedisOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Print every ended game once and in order, as one JSON object a line.

    A server gives the public games. With --data or --redis it reads the store, and gives all games.
    """
    check_text({"the cursor": after})
    after = after.strip().strip('"')  # `jq .cursor` leaves the quotes on
    if server is None and data is None and redis is None:
        names_a_store = variable("DATA") or variable("REDIS")
        server = variable("SERVER") or (None if names_a_store else LOCAL_SERVER)
    if server is None:
        with_store(data, redis, lambda store: _from_store(store, after, logs, follow), archive=archive)
    else:
        place = Place(data, redis, server=server, token=token, tls=tls, ca_file=ca_file)
        run(_from_server(place, everything, after, logs, follow))


async def _from_server(place: Place, everything: bool, after: str, logs: bool, follow: bool) -> None:
    from femhundre_client import Patience, Role

    assert place.server is not None
    token = saved_token(place) if everything else place.token
    patience = Patience(overall=math.inf) if follow else None
    async with connected(place.server, place.tls, place.ca_file, patience) as server:
        client = server.sign_in(token) if token else server
        if everything and (await client.account()).role != Role.ROLE_ADMIN:
            raise OperatorError("Only an admin gets every game: leave out --all for the public ones")
        async with aclosing(client.feed(after, logs=logs, follow=follow)) as entries:
            async for entry in entries:
                _print_entry(entry)


async def _from_store(store: "Store", after: str, logs: bool, follow: bool) -> None:
    from femhundre.v1.errors_pb2 import ErrorReason
    from femhundre_services.runtime.errors import ApiError
    from femhundre_services.scoring.feed.reading import Feed

    try:
        async with aclosing(Feed(store).watch(after, logs=logs)) as messages:
            async for message in messages:
                if message.HasField("entry"):
                    _print_entry(message.entry)
                elif message.caught_up and not follow:
                    return
    except ApiError as error:
        raise OperatorError(f"{ErrorReason.Name(error.reason)}: {error.message}") from None


def _print_entry(entry: "FeedEntry") -> None:
    line: dict[str, Any] = {"cursor": entry.cursor, "game_id": entry.game_id}
    if entry.HasField("result"):
        line["result"] = _as_json(entry.result)
    if entry.commits:
        line["commits"] = [_commit_json(commit) for commit in entry.commits]
    if entry.error:
        line["error"] = entry.error
        print_error(f"at {entry.cursor}: {entry.error}")
    sys.stdout.write(json.dumps(line, separators=(",", ":")) + "\n")
    sys.stdout.flush()


def _as_json(message: "Message") -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def _commit_json(commit: "Commit") -> dict[str, Any]:
    from femhundre.v1.event_pb2 import Maker

    return {
        "version": commit.version,
        "time": commit.time.ToJsonString(),
        "maker": Maker.Name(commit.maker),
        "events": [_event_json(event.SerializeToString()) for event in commit.events],
    }


@lru_cache(maxsize=2048)
def _event_json(event: bytes) -> dict[str, Any]:
    """Cached, because json_format is slow and most events are one of a few hundred draws and discards."""
    from femhundre.v1.event_pb2 import Event

    return _as_json(Event.FromString(event))
