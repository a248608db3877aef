"""A tournament's state, seating and standings as text."""

from datetime import UTC

from rich.console import Group, RenderableType
from rich.text import Text

from femhundre.v1 import tournament_pb2 as pb
from femhundre_log.files.rule_words import differences
from femhundre_log.files.story import plain
from femhundre_log.wire.codec import decode_rules

from .clocks import time_in_words
from .scores import table_of_figures
from .text import count


def figure(points: float) -> str:
    return f"{points:z.1f}".removesuffix(".0")


def named(entrant: pb.Entrant | pb.HeatSeat | pb.Adjustment) -> str:
    """With their number, which tells namesakes apart."""
    return plain(f"{entrant.name} #{entrant.number if isinstance(entrant, pb.Entrant) else entrant.entrant}")


def is_entered(tournament: pb.Tournament) -> bool:
    return any(each.number == tournament.your_number and not each.withdrawn for each in tournament.entrants)


def headline(tournament: pb.Tournament) -> str:
    heat, heats = len(tournament.heats), tournament.settings.heats
    match tournament.state:
        case pb.TOURNAMENT_STATE_OPEN:
            state = "not started"
        case pb.TOURNAMENT_STATE_PLAYING:
            state = f"heat {heat} of {heats} is being played" if heat else "being played"
        case pb.TOURNAMENT_STATE_BETWEEN_HEATS:
            state = f"heat {heat} of {heats} has ended" if heat else "between heats"
        case _:
            state = "finished"
    return plain(f"{tournament.settings.name} · {count(tournament.entrant_count, 'entrant')} · {state}")


def terms(settings: pb.TournamentSettings) -> str:
    chosen = {
        f"{count(settings.heats, 'heat')} of {count(settings.rounds, 'round')}": True,
        **dict.fromkeys(differences(decode_rules(settings.rules)), True),
        f"{time_in_words(settings.turn_seconds)} a turn": True,
        f"{_span(settings.time_limit_seconds)} a heat": settings.time_limit_seconds,
        f"a pause of {_span(settings.pause_seconds)}": settings.pause_seconds,
        "tables of two": settings.pairs,
        "last heat by the standings": settings.last_heat_by_standings,
        "private": settings.private,
        "closed to newcomers": settings.entries_closed,
    }
    return " · ".join(words for words, holds in chosen.items() if holds)


def _span(seconds: int) -> str:
    return time_in_words(seconds) if seconds % 60 else count(seconds // 60, "minute")


def timing(tournament: pb.Tournament) -> str:
    """When the time limit passes or the next heat starts, by this machine's time zone. Empty if neither."""
    if tournament.state == pb.TOURNAMENT_STATE_PLAYING and tournament.heats[-1].HasField("limit_time"):
        words, moment = "The round being played {} is each table's last.", tournament.heats[-1].limit_time
    elif tournament.HasField("next_start_time"):
        words, moment = "The next heat starts {}.", tournament.next_start_time
    else:
        return ""
    at, now = (each.ToDatetime(UTC).astimezone() for each in (moment, tournament.server_time))
    return words.format(f"at {at:%H:%M}" if at.date() == now.date() else f"on {at:%Y-%m-%d at %H:%M}")


def _total(seat: pb.HeatSeat) -> str:
    return "absent" if seat.missed else f"{seat.total}{', resigned' * seat.resigned}"


def table_line(table: pb.HeatTable) -> str:
    seats = (named(seat) + (f" ({_total(seat)})" if table.finished else "") for seat in table.seats)
    notes = {
        "real cards": table.real_cards,
        "finished": table.finished and not table.by_organiser,
        "result by the organiser": table.by_organiser,
        f"game {table.game_id}": table.game_id and not table.finished,
        f"pad {table.pad_id}": table.pad_id and not table.finished,
    }
    return " · ".join(
        [f"Table {table.number}: {', '.join(seats)}", *(n for n, holds in notes.items() if holds)]
    )


def seating(heat: pb.Heat) -> list[str]:
    state = "" if heat.HasField("start_time") else ", not started"
    outdated = " (somebody has come or gone since it was drawn)" * heat.outdated
    return [f"Heat {heat.number}{state}{outdated}", *(f"  {table_line(table)}" for table in heat.tables)]


def absentees(tournament: pb.Tournament) -> str:
    absent = [named(each) for each in tournament.entrants if each.absent and not each.withdrawn]
    is_over = tournament.state == pb.TOURNAMENT_STATE_FINISHED
    return f"Absent: {', '.join(absent)}" if absent and not is_over else ""


def left_out(tournament: pb.Tournament) -> str:
    """Of the latest heat."""
    names = [named(each) for each in tournament.entrants if not (each.withdrawn or each.heats[-1].table)]
    return f"Not in this heat: {', '.join(names)}" if names else ""


def standings(tournament: pb.Tournament, most: int | None = None) -> RenderableType:
    """With `most`, that many lines from the top, and the caller's own."""
    heats = (f"H{heat.number}" for heat in tournament.heats)
    table = table_of_figures("Entrant", "Points", "Margin", *heats)
    for at, line in enumerate(tournament.entrants):
        is_own = line.number == tournament.your_number
        if most is None or at < most or is_own:
            note = " (withdrawn)" if line.withdrawn else " (no device)" * line.no_device
            table.add_row(
                Text(f"{line.place:>3}. {named(line)}{note}", "bold" if is_own else ""),
                figure(line.points),
                figure(line.margin),
                *(figure(h.points) if h.HasField("points") else "" if h.table else "-" for h in line.heats),
            )
    adjustments = (f"{named(each)}: {each.points:+}, {plain(each.reason)}" for each in tournament.adjustments)
    return Group(table, *map(Text, adjustments))
