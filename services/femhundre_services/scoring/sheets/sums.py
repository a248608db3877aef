"""Works out a game's scores from the cards laid, the penalties and the hands left.

The sums that the game service wrote into RoundEnded and GameEnded are never read.
"""

from collections.abc import Sequence

from femhundre.v1.event_pb2 import (
    GAME_END_IDLE_AFTER_RESIGNATION,
    GAME_END_OTHERS_RESIGNED,
    GAME_END_ROUND_LIMIT,
    GAME_END_TARGET_REACHED,
    GAME_END_TIME_LIMIT,
    GAME_END_WIN_CLAIMED,
    ROUND_END_WENT_OUT,
    RoundEnded,
)
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import LogError
from femhundre_log.table.versions import check_rules_known
from femhundre_log.wire.codec import decode_rules, unknown_event

PLAYED_OUT = (GAME_END_TARGET_REACHED, GAME_END_ROUND_LIMIT, GAME_END_TIME_LIMIT)
ENDED_EARLY = (GAME_END_OTHERS_RESIGNED, GAME_END_WIN_CLAIMED, GAME_END_IDLE_AFTER_RESIGNATION)
_SCORING = frozenset(
    ("game_started", "melded", "laid_off", "penalised", "round_ended", "resigned", "game_ended")
)


def enter(sheet: ScoreSheet, commit: Commit) -> None:
    """Enter the events that follow on from the sheet. After a LogError, discard the sheet."""
    board = sheet.scoreboard
    if not commit.events or board.version + len(commit.events) != commit.version:
        raise LogError(f"the commits up to version {commit.version} do not follow version {board.version}")
    if board.version == 0 and not commit.events[0].HasField("game_started"):
        raise LogError("the log does not begin with the game's start")
    try:
        for version, event in enumerate(commit.events[:], board.version + 1):
            if (kind := event.WhichOneof("kind")) not in _SCORING:
                if kind is None:
                    raise unknown_event(version)
                continue
            if kind == "laid_off":
                sheet.laid[event.laid_off.seat] += sum(event.laid_off.points[:])
            elif kind == "melded":
                sheet.laid[event.melded.seat] += sum(event.melded.points[:])
            elif kind == "round_ended":
                _score_round(sheet, event.round_ended)
            elif kind == "penalised":
                sheet.penalties[event.penalised.seat] += event.penalised.points
            elif kind == "game_started":
                check_rules_known(event.game_started.rules_version, event.game_started.setup)
                _start(sheet, event.game_started.setup)
                sheet.ranks_by_resignation = event.game_started.rules_version >= 2
            elif kind == "resigned":
                board.resigned[:] = sorted({*board.resigned, event.resigned.seat})
                if sheet.ranks_by_resignation:
                    sheet.resignations.append(event.resigned.seat)
            else:
                board.ended = event.game_ended.reason
                if board.ended in ENDED_EARLY:  # who was away decides these, and the cards do not
                    board.places[:], board.winners[:] = event.game_ended.places, event.game_ended.winners
    except LogError:
        raise
    except (LookupError, ValueError) as error:
        raise LogError(f"an event up to version {commit.version} does not fit the game so far") from error
    if board.ended not in ENDED_EARLY:
        _rank(sheet)
    board.version, sheet.marker = commit.version, commit.marker


def _start(sheet: ScoreSheet, setup: GameSetup) -> None:
    if sheet.scoreboard.HasField("setup"):
        raise ValueError("the game has already started")
    sheet.scoreboard.setup.CopyFrom(setup)
    sheet.scoreboard.totals[:] = sheet.laid[:] = sheet.penalties[:] = [0] * len(setup.seats)


def _score_round(sheet: ScoreSheet, ended: RoundEnded) -> None:
    board = sheet.scoreboard
    rules = decode_rules(board.setup.rules)
    went_out = ended.seat if ended.reason == ROUND_END_WENT_OUT else None
    scores = board.rounds.add(round=ended.round, reason=ended.reason, seat=ended.seat).scores
    totals = board.totals[:]
    for seat, (shown, laid, penalties) in enumerate(
        zip(ended.scores[:], sheet.laid[:], sheet.penalties[:], strict=True)
    ):
        hand = shown.hand[:]
        in_hand = sum(map(rules.points, hand))
        bonus = rules.going_out_bonus if seat == went_out else 0
        points = laid - in_hand + bonus - penalties
        totals[seat] += points
        scores.add(
            hand=hand,
            laid=laid,
            in_hand=in_hand,
            bonus=bonus,
            penalties=penalties,
            points=points,
            total=totals[seat],
        )
    board.totals[:] = totals
    sheet.laid[:] = sheet.penalties[:] = [0] * len(totals)


def _rank(sheet: ScoreSheet) -> None:
    board, order = sheet.scoreboard, sheet.resignations[:]
    resigned: Sequence[int] = board.resigned[:]
    standings = [
        (seat not in resigned, order.index(seat) if seat in order else total)
        for seat, total in enumerate(board.totals[:])
    ]
    best_first = sorted(standings, reverse=True)
    board.places[:] = places = [best_first.index(standing) + 1 for standing in standings]
    if board.ended in PLAYED_OUT:
        board.winners[:] = [seat for seat, place in enumerate(places) if place == 1 and seat not in resigned]
