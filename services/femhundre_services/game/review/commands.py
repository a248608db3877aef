"""`femhundre review`: the decisions that cost a seat most, from a server or from a file."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.review_pb2 import Review
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.view_pb2 import View
from femhundre_log import Replay
from femhundre_log.files import writing
from femhundre_services.cli.files import game_in_file, is_game_id
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.cli.values import FILE_OR_GAME, GAME, NUMBER
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()


@commands.command()
@with_server
def review(
    server: Server,
    source: Annotated[
        str,
        FILE_OR_GAME,
        typer.Argument(
            metavar="FILE|GAME_ID", help="A game's id on the server, an export, or - for standard input."
        ),
    ],
    seat: Annotated[
        int | None,
        NUMBER,
        typer.Option(metavar="N", help="The seat, from 0. Default: your own, or else every player's."),
    ] = None,
    game: Annotated[
        str | None, GAME, typer.Option(metavar="GAME_ID", help="The game to review, if the file is a backup.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the decisions that cost a seat most in an ended game, with the better moves."""
    from femhundre_services.game.review.text import review_lines

    async def from_server(client: "Client") -> tuple[GameSetup, list[Review]]:
        return await _ask(await _as_own_player(client, server), source.lower(), seat)

    if is_game_id(source):
        setup, reviews = server.call(from_server)
    else:
        setup, reviews = _work_out(game_in_file(source, game, verify=True), seat)
    if as_json:
        print(json.dumps({"game_id": setup.game_id, "reviews": list(map(writing.as_json, reviews))}))
    else:
        print("\n".join(review_lines(setup, reviews)))


async def _as_own_player(client: "Client", server: Server) -> "Client":
    """Reviews are open to spectators, so a saved token that the server no longer knows is no obstacle."""
    from femhundre_client import ErrorReason, FemhundreError

    if server.given_token:
        return server.signed_in(client)
    try:
        if server.tokens.tokens():
            await (player := server.signed_in(client)).player()
            return player
    except FemhundreError as error:
        if error.reason != ErrorReason.TOKEN_INVALID:
            raise
    return client


async def _ask(client: "Client", game_id: str, seat: int | None) -> tuple[GameSetup, list[Review]]:
    game, reviews = client.game(game_id), []
    view = await game.view()
    for each in _seats(view, seat):
        with _progress(each) as progress:
            reviews.append(await game.review(each, on_progress=progress.reach))
    return view.setup, reviews


def _work_out(log: Replay, seat: int | None) -> tuple[GameSetup, list[Review]]:
    view, reviews = log.view(), []
    for each in _seats(view, seat):
        with _progress(each) as progress:
            reviews.append(log.review(each, on_progress=progress.reach))
    return view.setup, reviews


def _progress(seat: int) -> ProgressBar:
    return ProgressBar(f"Reviewing seat {seat}", 100)


def _seats(view: View, asked: int | None) -> Iterable[int]:
    occupants = view.setup.seats
    if not view.HasField("ended"):
        raise OperatorError("only a game that has ended can be reviewed")
    if asked is not None:
        if not 0 <= asked < len(occupants):
            raise OperatorError(f"the game has seats 0 to {len(occupants) - 1}, not {asked}")
        return [asked]
    if view.HasField("seat"):
        return [view.seat]
    return [seat for seat, occupant in enumerate(occupants) if not occupant.bot] or range(len(occupants))
