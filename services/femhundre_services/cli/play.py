"""`femhundre play` and `femhundre watch`: the table in a terminal."""

import math
import shlex
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from google.protobuf.json_format import MessageToJson

from femhundre_log.table.slow import LONGEST_TURN_SECONDS
from femhundre_services.cli.options import PresetOption, RuleOption, check_text, run
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.cli.values import GAME, NUMBER, TURN_TIME, or_unset
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client
    from femhundre_client.terminal.screen import Screen

commands = typer.Typer()

# The modes in which each option has an effect. The menu offers every mode, so it accepts them all.
_USED_BY = {
    "--preset": ("--bots", "--table"),
    "--rule": ("--bots", "--table"),
    "--no-hints": ("--bots", "--table"),
    "--clock": ("--bots", "--table"),
    "--seed": ("--bots",),
    "--pool": ("--queue",),
    "--bot-players": ("--queue",),
    "--bots-after": ("--queue",),
}


@commands.command()
@with_server
def play(
    server: Server,
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="LEVELS", help="Play against bots: a number, or levels such as easy,steady,sharp."
        ),
    ] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Find a match.")] = False,
    table: Annotated[int | None, NUMBER, typer.Option(metavar="SEATS", help="Make a private table.")] = None,
    join: Annotated[
        str | None, typer.Option("--join", "--code", metavar="CODE", help="Join a private table.")
    ] = None,
    tournament: Annotated[
        str | None,
        typer.Option(metavar="LINK", help="Enter a tournament by its link or id, and play its games."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go back to your latest open game.")] = False,
    game: Annotated[str | None, GAME, typer.Option(metavar="GAME_ID", help="Go back to this game.")] = None,
    size: Annotated[
        list[Annotated[int, NUMBER]] | None, typer.Option(help="A table size to queue for. Repeatable.")
    ] = None,
    pool: Annotated[str, typer.Option(help="Queue only with those who name this pool.")] = "",
    bots_after: Annotated[
        float | None,
        NUMBER,
        typer.Option(min=0, max=86_400, metavar="SECONDS", help="Let bots fill in after this wait."),
    ] = None,
    preset: PresetOption = None,
    rule: RuleOption = None,
    no_hints: Annotated[bool, typer.Option("--no-hints", help="Turn hints off at your table.")] = False,
    clock: Annotated[
        int | None,
        TURN_TIME,
        typer.Option(
            min=0,
            max=LONGEST_TURN_SECONDS,
            metavar="TIME",
            help="The time for a turn at your table: seconds, or days such as 3d.",
        ),
    ] = None,
    seed: Annotated[str, typer.Option(help="Get the same deals against bots each time.")] = "",
    bell: Annotated[
        bool,
        or_unset(True),
        typer.Option(envvar="FEMHUNDRE_BELL", help="Ring the bell when it is your turn."),
    ] = True,
    name: Annotated[
        str | None,
        or_unset(),
        typer.Option(envvar="FEMHUNDRE_NAME", help="Play as this player of yours, or as a new one."),
    ] = None,
    invitation: Annotated[
        str, typer.Option(metavar="LINK", help="Sign up at a members-only server with this invitation.")
    ] = "",
    bot_players: Annotated[
        bool, typer.Option("--bot-players", help="Queue among the players who are marked as bots.")
    ] = False,
) -> None:
    """Play in the terminal: against bots, through the queue, or with friends. With no option, a menu."""
    from femhundre_client.terminal import session
    from femhundre_client.terminal.options import PlayOptions, preset_rules, with_house_rules

    asked = {
        f"bots {bots}": bots is not None,
        " ".join(["queue", *map(str, size or ())]): queue or bool(size),
        f"table {table}": table is not None,
        f"join {join}": join is not None,
        f"tournament {tournament}": tournament is not None,
        f"resume {game or ''}": resume or game is not None,
    }
    lines = [line for line, wanted in asked.items() if wanted]
    if len(lines) > 1:
        raise OperatorError("choose one of --bots, --queue, --table, --join, --tournament and --resume")
    if first_line := next(iter(lines), None):
        given = {
            "--preset": preset,
            "--rule": rule,
            "--no-hints": no_hints or None,
            "--clock": clock,
            "--seed": seed,
            "--pool": pool,
            "--bots-after": bots_after,
            "--bot-players": bot_players or None,
        }
        _refuse_unused(f"--{first_line.split()[0]}", given)
    check_text(
        {
            "the name": name,
            "--seed": seed,
            "--pool": pool,
            "--join": join,
            "--tournament": tournament,
            "--game": game,
            "--invitation": invitation,
        }
    )
    resume_command = ["femhundre", "play", "--resume", *server.as_options()]
    if server.token_path:
        resume_command += ["--token-file", str(server.token_path)]

    async def run_session() -> None:
        rules = with_house_rules(preset_rules(preset), rule or ())
        options = PlayOptions(
            rules, clock, seed, pool, bots_after, shlex.join(resume_command), bot_players, no_hints
        )
        async with _terminal(server) as (client, screen):
            screen.bell_on = bell
            login = session.Login(server.tokens, name, server.given_token, invitation)
            await screen.until_closed(session.play(client, login, first_line, options, screen))

    try:
        run(run_session())
    except ValueError as error:
        raise OperatorError(str(error)) from None


def _refuse_unused(way: str, given: Mapping[str, object]) -> None:
    for option, value in given.items():
        if value not in (None, "", []) and way not in _USED_BY[option]:
            raise OperatorError(f"{option} goes with {' or '.join(_USED_BY[option])}, not with {way}")


@commands.command()
@with_server
def watch(
    server: Server,
    game_id: Annotated[str, GAME, typer.Argument(metavar="GAME_ID", help="The game.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print each update as a line of JSON.")] = False,
) -> None:
    """Follow a game as a spectator."""

    from femhundre_client.terminal.game_prompt import GamePrompt

    check_text({"the game's id": game_id})
    game_id = game_id.lower()

    async def print_updates() -> None:
        async with server.connected() as client:
            async for news in client.game(game_id).watch(spectate=True, include_view=False):
                if news.history_changed:
                    print('{"historyChanged": true}', flush=True)
                if news.update:
                    line = MessageToJson(news.update, indent=None, always_print_fields_with_no_presence=True)
                    print(line, flush=True)

    async def show_table() -> None:
        async with _terminal(server) as (client, screen):
            await screen.until_closed(GamePrompt(client.game(game_id), screen, spectate=True).run())

    run(print_updates() if as_json else show_table())


@asynccontextmanager
async def _terminal(server: Server) -> AsyncIterator[tuple["Client", "Screen"]]:
    from femhundre_client import Patience
    from femhundre_client.terminal.session import open_screen, outage_notifier

    async with open_screen() as screen:
        # A person can decide for themselves when to stop waiting. A script cannot.
        patience = Patience(overall=math.inf) if screen.interactive else Patience()
        async with server.connected(patience, outage_notifier(screen)) as client:
            yield client, screen
