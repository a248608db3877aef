"""A tournament's game: its time limit, and the endings that keep a heat from stalling."""

import io

import pytest
from google.protobuf.timestamp_pb2 import Timestamp
from rich.console import Console

from femhundre.v1.setup_pb2 import ORIGIN_TABLE, ORIGIN_TOURNAMENT, Rules
from femhundre_client.terminal.table_view import render_table
from femhundre_engine import Draw, GameEnd
from femhundre_log import LineError, read_game
from femhundre_log.files.story import tell
from femhundre_log.files.writing import game_lines
from femhundre_log.table.commands import Abandon, BotMove, MakeMoves, Start, TimeOut
from femhundre_log.table.decider import decide
from femhundre_log.table.result import result_of
from femhundre_log.wire.public import view_of
from femhundre_services.game.deadlines import clock
from femhundre_services.lobby.tables.setting_up import rematch_table
from tests.support.games import SETTINGS
from tests.table.test_decider import BOT, KARI, LATER, outcome, table, without_stock
from tests.table.test_leaving import ending, miss_turns

LIMIT = Timestamp(seconds=LATER // 1000)
HEAT = {"origin": ORIGIN_TOURNAMENT, "turn_seconds": 30, "rules": Rules(rounds=3), "last_round_time": LIMIT}


def after_one_round(at):
    return table(3, **HEAT).play(until=lambda game: game.state.history, at=at)


def test_the_round_being_played_when_the_time_limit_passes_is_the_last():
    built = after_one_round(at=LATER - 1)
    assert not built.game.state.ended
    state = built.play(at=LATER).game.state
    best = state.totals.index(max(state.totals))
    assert (ending(built)[::2], len(state.history)) == (("TIME_LIMIT", [best]), 2)
    assert f"{'ABC'[best]} won at the time limit" in tell(built.commits[-1].events[-1], "ABC")


@pytest.mark.parametrize(
    ("seats", "command"), [(2, MakeMoves(0, [Draw()])), (2, TimeOut()), ([BOT, KARI], BotMove(Draw()))]
)
def test_the_time_limit_holds_whoever_ends_the_round(seats, command):
    built = table(seats, **HEAT)
    built.game = without_stock(built.game)
    assert outcome(built, command, LATER - 1) == "round_ended round_dealt turn_began"
    assert outcome(built, command, LATER) == "round_ended game_ended"


def test_a_log_that_ends_before_its_time_limit_or_deals_after_it_does_not_verify():
    for at, claimed in ((LATER, LIMIT.seconds + 1), (LATER - 1, LIMIT.seconds - 1)):
        commits = after_one_round(at).commits
        commits[0].events[0].game_started.setup.last_round_time.seconds = claimed
        with pytest.raises(LineError, match="roundDealt"):
            read_game(io.BytesIO("".join(game_lines(commits)).encode()), verify=True)
    start = Start(table(**HEAT).game.setup, bytes(32), rules_version=2)
    assert "a time limit needs version 3" in decide(None, start, 0).message


def test_a_stopped_game_keeps_its_scored_rounds_and_has_no_winner():
    built = after_one_round(at=0).resign(1)
    totals = list(built.game.state.totals)
    reason, places, winners = ending(built.play(5).abandon(GameEnd.STOPPED))
    assert (reason, places[1], winners) == ("STOPPED", 3, [])
    assert [seat.total for seat in result_of(built.game).seats] == totals != [0, 0, 0]
    assert outcome(built, Abandon(GameEnd.STOPPED)) is None
    assert outcome(table(), Abandon(GameEnd.STOPPED)) == "INVALID_REQUEST"


@pytest.mark.parametrize(("origin", "seconds"), [(ORIGIN_TOURNAMENT, 300), (ORIGIN_TABLE, 86_400)])
def test_a_tournament_waits_five_minutes_for_a_table_that_everyone_has_left(origin, seconds):
    game = miss_turns(miss_turns(table(turn_seconds=30, origin=origin), 0), 1).game
    assert game.attendance.paused
    assert clock.patience(game, SETTINGS) == 1000 * seconds


def test_a_rematch_is_no_part_of_the_tournament():
    setup = table(**HEAT, tournament_id="f" * 32).game.setup
    stored = rematch_table("table", setup.seats[0], setup).SerializeToString()
    assert setup.tournament_id.encode() not in stored
    assert LIMIT.SerializeToString() not in stored


@pytest.mark.parametrize(("left", "words"), [(61, "2 minutes left"), (0, "this round is the last")])
def test_the_terminal_table_shows_the_time_limit(left, words):
    console = Console(file=io.StringIO(), width=100)
    console.print(render_table(view_of(table(**HEAT).game), now=LIMIT.seconds - left))
    assert words in console.file.getvalue()
