"""Turns what an organiser asks for into settings, refusing what is out of range."""

from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED
from femhundre.v1.tournament_pb2 import TournamentSettings
from femhundre_services.runtime.errors import invalid, out_of_range
from femhundre_services.runtime.serving.fields import checked_name, checked_rules

MOST_HEATS = 20
_DAY, _LONGEST_NAME, _LONGEST_TURN = 24 * 3600, 60, 3600


def within(field: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise out_of_range(field, least, most)
    return value


def checked_settings(asked: TournamentSettings, shortest_turn: int, now: int) -> TournamentSettings:
    turn_seconds = asked.turn_seconds if asked.HasField("turn_seconds") else 60
    settings = TournamentSettings(
        name=checked_name(asked.name, "settings.name", _LONGEST_NAME),
        heats=within("settings.heats", asked.heats or 3, 1, MOST_HEATS),
        rules=checked_rules(asked.rules, "settings.rules"),
        rounds=within("settings.rounds", asked.rounds or asked.rules.rounds or 3, 1, 100),
        turn_seconds=within("settings.turn_seconds", turn_seconds, shortest_turn, _LONGEST_TURN),
        time_limit_seconds=within("settings.time_limit_seconds", asked.time_limit_seconds, 0, _DAY),
        pause_seconds=within("settings.pause_seconds", asked.pause_seconds, 0, _DAY),
        pairs=asked.pairs,
        last_heat_by_standings=asked.last_heat_by_standings,
        private=asked.private,
        entries_closed=asked.entries_closed,
    )
    settings.rules.rounds = settings.rounds
    if asked.HasField("start_time"):
        if not 0 < asked.start_time.seconds <= now // 1000 + 366 * _DAY:
            raise invalid("settings.start_time", FIELD_NOT_ALLOWED, "The start must be within a year")
        settings.start_time.seconds = asked.start_time.seconds
    return settings
