"""`femhundre tournament`: run a tournament on a server, or plan one for paper."""

import typer

from femhundre_services.lobby.tournaments.commands import heats, reading, setting_up

commands, _tournament = typer.Typer(), typer.Typer(no_args_is_help=True)
commands.add_typer(_tournament, name="tournament", help="Run a tournament, or plan one for paper.")
for _module in (setting_up, heats, reading):
    _tournament.add_typer(_module.commands)
