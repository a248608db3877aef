"""The parts of a tournament that its commands print."""

from typing import Literal, TypeAlias

from rich.console import Console

from femhundre.v1.tournament_pb2 import Tournament
from femhundre_client.terminal import tournament_text as text
from femhundre_log.files.story import plain

Part: TypeAlias = Literal[
    "settings", "own_line", "standings", "attendance", "next_heat", "latest_heat", "table", "everything"
]


def _print(*lines: str) -> None:
    for line in filter(None, lines):
        print(line, flush=True)


def show(tournament: Tournament, part: Part, heat: int = 0, table: int = 0) -> None:
    """`everything` has the tables of `heat`, or else those of the latest heat and the next."""
    headline, absent, timing = text.headline(tournament), text.absentees(tournament), text.timing(tournament)
    match part:
        case "settings":
            who = plain(f"Organised by {tournament.organiser.name}, with the id {tournament.tournament_id}")
            _print(headline, text.terms(tournament.settings), who, timing)
        case "own_line":
            own = f"You are entrant #{tournament.your_number}."
            _print(headline, own if text.is_entered(tournament) else "You are not entered.")
        case "standings":
            _print(headline)
            Console().print(text.standings(tournament))
        case "attendance":
            _print(absent or "Nobody is absent.")
        case "next_heat":
            _print(*text.seating(tournament.next_heat), absent)
        case "latest_heat":
            _print(*text.seating(tournament.heats[-1]), text.left_out(tournament), timing)
        case "table":
            _print(text.table_line(tournament.heats[heat - 1].tables[table - 1]))
        case "everything":
            show(tournament, "settings")
            Console().print(text.standings(tournament))
            shown = tournament.heats[heat - 1 : heat] if heat else tournament.heats[-1:]
            if tournament.HasField("next_heat") and not heat:
                shown.append(tournament.next_heat)
            _print(*(line for each in shown for line in text.seating(each)), absent)
