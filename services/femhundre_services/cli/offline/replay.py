"""`femhundre replay`: a game's table at any version, or its story, from a file or from the store."""

import json
from typing import Annotated, Any

import typer

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.view_pb2 import View
from femhundre_log import Replay, Told
from femhundre_log.files.writing import as_json
from femhundre_services.cli.files import game_in_file, is_game_id
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.values import FILE_OR_GAME, GAME, NUMBER
from femhundre_services.store.errors import OperatorError

commands = typer.Typer()


@commands.command()
@with_store
def replay(
    place: StorePlace,
    source: Annotated[
        str,
        FILE_OR_GAME,
        typer.Argument(metavar="FILE|GAME_ID", help="An export, - for standard input, or a stored game."),
    ],
    at: Annotated[
        int | None,
        NUMBER,
        typer.Option(metavar="VERSION", help="Stop after this event, from 1. Default: the last."),
    ] = None,
    seat: Annotated[
        int | None,
        NUMBER,
        typer.Option(metavar="N", help="Show only what this seat saw. Seats count from 0."),
    ] = None,
    story: Annotated[bool, typer.Option("--story", help="Tell the game move by move.")] = False,
    game: Annotated[
        str | None, GAME, typer.Option(metavar="GAME_ID", help="The game to show, if the file is a backup.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Rebuild a game from its log alone, and show its table at any version or tell its story."""
    from femhundre_services.cli.offline.replay_text import story_lines, table_lines

    log = Replay(_stored(place, source)) if is_game_id(source) else game_in_file(source, game)
    try:
        view, told = log.view(at, seat=seat), log.story(at, seat=seat) if story else None
    except ValueError as error:
        raise OperatorError(str(error)) from error
    if as_json:
        print(json.dumps(_json_report(view, log.version, told)))
    else:
        lines = table_lines(view, log.version) if told is None else story_lines(view, log.version, told)
        print("\n".join(lines))


def _stored(place: StorePlace, game_id: str) -> list[Commit]:
    from femhundre_services.game.stored import stored_game

    return place.on_store(lambda process: stored_game(process.logs, game_id.lower()), logs_only=True)[1]


def _json_report(view: View, events: int, told: list[Told] | None) -> dict[str, Any]:
    facts = {
        "game_id": view.setup.game_id,
        "version": view.cursor.version,
        "events": events,
        "totals": [seat.total for seat in view.seats],
        "winners": list(view.ended.winners),
        "view": as_json(view),
    }
    if told is not None:
        facts["story"] = [
            step._asdict() | {"time": step.time.isoformat(), "event": as_json(step.event)} for step in told
        ]
    return facts
