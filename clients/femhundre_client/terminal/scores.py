"""Scores as tables."""

from collections.abc import Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from femhundre.v1.event_pb2 import RoundEnded
from femhundre.v1.scoring_pb2 import Scoreboard, Standing
from femhundre_log.files.names import seat_names, standing_names
from femhundre_log.files.story import ABANDONED, plain

from .text import cards


def round_score(ended: RoundEnded, names: Sequence[str]) -> RenderableType:
    table = table_of_figures(f"Round {ended.round}", "Laid", "In hand", "Bonus", "Penalty", "Round", "Total")
    table.add_column("Left with")
    for name, score in zip(names, ended.scores, strict=True):
        parts = (score.laid, -score.in_hand, score.bonus, -score.penalties)
        table.add_row(
            Text(plain(name)),
            *(f"{points:+}" if points else "" for points in parts),
            f"{score.points:+}",
            Text(str(score.total), "bold"),
            cards(score.hand),
        )
    return table


def scoreboard(board: Scoreboard) -> RenderableType:
    """One row for each round and one column for each seat."""
    names = list(map(plain, seat_names(board.setup.seats)))
    table = table_of_figures("Round", *names)
    for ended in board.rounds:
        table.add_row(str(ended.round), *(f"{score.points:+}" for score in ended.scores))
    table.add_section()
    table.add_row("Total", *map(str, board.totals), style="bold")
    if board.ended and not board.winners:
        return Group(table, Text(ABANDONED.get(board.ended, "")))
    table.add_row("Place", *map(str, board.places))
    if not board.winners:
        return table
    return Group(table, Text(f"Won by {' and '.join(names[seat] for seat in board.winners)}", "bold green"))


def leaderboard(standings: Sequence[Standing]) -> RenderableType:
    table = table_of_figures("Player", "Rating", "Skill", "Games")
    for standing, name in zip(standings, standing_names(standings), strict=True):
        rating = standing.rating
        table.add_row(
            Text(f"{standing.rank:>3}. {plain(name)}"),
            f"{rating.ordinal:.1f}",
            f"{rating.mu:.1f} ± {rating.sigma:.1f}",
            f"{rating.games} (provisional)" if rating.provisional else str(rating.games),
        )
    return table


def table_of_figures(label: str, *figures: str) -> Table:
    columns = [Column(Text(heading), justify="right", overflow="fold") for heading in figures]
    return Table(Column(label), *columns, box=box.HORIZONTALS, border_style="dim", collapse_padding=True)
