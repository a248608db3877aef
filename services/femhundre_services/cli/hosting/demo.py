"""`femhundre demo`: bots sign up, queue and play a whole game over gRPC."""

import asyncio
import json
import secrets
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.scoring_pb2 import Scoreboard
from femhundre_engine import BOTS
from femhundre_services.cli.options import JsonOption, run
from femhundre_services.cli.remote import CaFileOption, Server, TlsOption
from femhundre_services.cli.values import ADDRESS, NUMBER, or_unset

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()

NAMES = ("Åse", "Bjørn", "Kari", "Ola", "Sigrid", "Håkon", "Ingrid", "Leif")
RATING_WAIT_SECONDS = 10


@commands.command()
def demo(
    players: Annotated[int, NUMBER, typer.Option(min=2, max=len(NAMES), help="How many play.")] = 4,
    rated: Annotated[
        bool,
        typer.Option("--rated", help="Queue with everyone else, so that the game counts towards ratings."),
    ] = False,
    server: Annotated[
        str | None,
        ADDRESS,
        or_unset(),
        typer.Option(
            envvar="FEMHUNDRE_SERVER", metavar="HOST:PORT", help="The server. Default: a temporary one."
        ),
    ] = None,
    tls: TlsOption = False,
    ca_file: CaFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have bots sign up, queue and play a whole game over gRPC, and print its scoreboard."""
    from rich.console import Console

    from femhundre_client.terminal.scores import scoreboard

    async def play(show_status: Callable[[str], object]) -> Scoreboard:
        if server is not None:
            async with Server(server, tls, ca_file).connected() as client:
                return await _play(client, players, rated, show_status)
        async with _temporary_stack() as target, Server(target).connected() as client:
            return await _play(client, players, rated, show_status)

    with Console(stderr=True).status("Starting…") as status:
        board = run(play(status.update))
    game_id = board.setup.game_id
    if as_json:
        totals, winners = list(board.totals), list(board.winners)
        print(json.dumps({"game_id": game_id, "totals": totals, "winners": winners, "events": board.version}))
    else:
        print(f"Game {game_id}: {len(board.rounds)} rounds, {board.version} events")
        Console().print(scoreboard(board))


@asynccontextmanager
async def _temporary_stack() -> AsyncIterator[str]:
    from femhundre_services.operations.hosting.services import hosting
    from femhundre_services.operations.local.data_folder import local_redis
    from femhundre_services.runtime.settings import Settings
    from femhundre_services.runtime.telemetry.log_lines import configure_logs

    with tempfile.TemporaryDirectory(prefix="femhundre-demo-") as data, local_redis(Path(data)) as url:
        # Built without the environment, whose settings are meant for a real server.
        settings = Settings.model_construct(redis=url, port=0, log_level="warning", log_format="text")
        configure_logs(settings)
        async with hosting(settings) as hosted:
            yield hosted.target


async def _play(
    server: "Client", count: int, rated: bool, show_status: Callable[[str], object]
) -> Scoreboard:
    from femhundre_client import FemhundreError, play_bot

    pool = "" if rated else f"demo-{secrets.token_hex(8)}"

    async def queue_and_play(player: "Client") -> tuple["Client", "Scoreboard"]:
        game = await player.find_match(sizes=[count], pool=pool)
        show_status(f"Playing game {game.id}…")
        view = await play_bot(game, BOTS["steady"])
        return player, [board async for board in game.watch_scoreboard(min_version=view.cursor.version)][-1]

    players = [await server.sign_up(name) for name in NAMES[:count]]
    show_status(f"{count} players are in the queue…")
    seats = [asyncio.create_task(queue_and_play(player)) for player in players]
    try:
        first, board = await next(iter(asyncio.as_completed(seats)))
        # In the public pool some may have been matched with other people. Those finish; the rest cancel.
        for player, seat in zip(players, seats, strict=True):
            await player.cancel_ticket()
            with suppress(FemhundreError):
                await seat
    finally:
        for seat in seats:
            seat.cancel()
        await asyncio.gather(*seats, return_exceptions=True)
    if board.setup.rated:
        await _wait_for_rating(first)
    return board


async def _wait_for_rating(player: "Client") -> None:
    """Ratings are updated a moment after the game. Wait, so that `leaderboard` shows it if run next."""
    with suppress(TimeoutError):
        async with asyncio.timeout(RATING_WAIT_SECONDS):
            while not (await player.stats()).HasField("rating"):  # noqa: ASYNC110 (ratings cannot be watched)
                await asyncio.sleep(0.05)
