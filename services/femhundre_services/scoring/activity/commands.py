"""`femhundre activity`: the starts, turns and endings of all games, as JSON Lines."""

from typing import Annotated

import typer

from femhundre.v1.activity_pb2 import ActivityEntry, ActivityKind
from femhundre_services.cli.following import print_lines, server_by_default, typed_cursor
from femhundre_services.cli.output import as_object
from femhundre_services.cli.place import Place, with_place

commands = typer.Typer()


def _as_object(entry: ActivityEntry) -> dict[str, object]:
    if not entry.game_id:
        return {"cursor": entry.cursor}
    kind = ActivityKind.Name(entry.kind) if entry.kind in ActivityKind.values() else str(entry.kind)
    return as_object(entry) | {"kind": kind.removeprefix("ACTIVITY_KIND_").lower()}


@commands.command()
@with_place
def activity(
    place: Place,
    after: Annotated[
        str, typer.Option(metavar="CURSOR", help='Start after the line with this cursor, or after "now".')
    ] = "",
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on waiting for more.")] = False,
    checkpoints: Annotated[
        bool, typer.Option("--checkpoints", help="Add lines that hold only a newer cursor, when it is quiet.")
    ] = False,
) -> None:
    """Print each start, turn, round's end and game's end, as one JSON object a line, from the oldest kept.

    A server gives the public games, and with --token all that it may see. A store gives all games.
    """
    after = typed_cursor(after)
    print_lines(
        server_by_default(place),
        lambda client: client.activity(after, follow=follow, checkpoints=checkpoints),
        _as_object,
        follow=follow,
    )
