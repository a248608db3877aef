"""Sums an ended game up for ratings and statistics."""

from femhundre.v1.result_pb2 import GameResult, SeatResult
from femhundre_engine import GameEnd, RoundEnd
from femhundre_log.errors import LogError
from femhundre_log.table.game import Game
from femhundre_log.table.versions import VERSIONS
from femhundre_log.wire.codec import encode_game_end


def result_of(game: Game) -> GameResult:
    state, ended = game.state, game.state.ended
    if ended is None:
        raise LogError("the game has not ended")
    penalty = state.rules.pile_penalty
    walkouts = _walkouts(game, ended.reason)
    seats = [
        SeatResult(
            place=ended.places[seat],
            total=ended.totals[seat],
            won=seat in ended.winners,
            resigned=seat in state.resigned,
            rounds_gone_out=sum(r.reason is RoundEnd.WENT_OUT and r.seat == seat for r in state.history),
            pile_penalties=sum(r.scores[seat].penalties for r in state.history) // penalty if penalty else 0,
            walked_out=seat in walkouts,
        )
        for seat in range(state.seats)
    ]
    is_unscored = not state.history and VERSIONS[game.opening.rules_version].seasons_need_a_round
    return GameResult(
        setup=game.setup,
        start_time=game.opening.time,
        end_time=game.time,
        reason=encode_game_end(ended).reason,
        rounds=len(state.history),
        seats=seats,
        rated=game.setup.rated and not ended.reason.abandoned,
        outside_seasons=is_unscored or bool(_excused(game)) or None,
    )


def _excused(game: Game) -> set[int]:
    """The seats that others gave to a bot under a day ago. Stepping away must not undo a loss."""
    return {grace.seat for grace in game.attendance.graces if not grace.stepped_away}


def _walkouts(game: Game, reason: GameEnd) -> tuple[int, ...]:
    """The seats whose players left others at the table, and did not come back."""
    departures = tuple(seat for seat in game.attendance.departures if seat not in _excused(game))
    if not VERSIONS[game.opening.rules_version].ends_early:
        return ()
    if reason is GameEnd.CALLED_OFF:
        return game.state.game.resignations or (game.state.turn,)
    return departures[: len(game.opening.people) - 1]  # the last player to go leaves nobody behind
