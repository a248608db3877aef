"""Sums an ended game up for ratings and statistics."""

from femhundre.v1.result_pb2 import GameResult, SeatResult
from femhundre_engine import RoundEnd
from femhundre_log.codec import encode_game_end
from femhundre_log.errors import LogError
from femhundre_log.game import Game


def result_of(game: Game) -> GameResult:
    state, ended = game.state, game.state.ended
    if ended is None:
        raise LogError("the game has not ended")
    penalty = state.rules.pile_penalty
    seats = [
        SeatResult(
            place=ended.places[seat],
            total=ended.totals[seat],
            won=seat in ended.winners,
            resigned=seat in state.resigned,
            rounds_gone_out=sum(r.reason is RoundEnd.WENT_OUT and r.seat == seat for r in state.history),
            pile_penalties=sum(r.scores[seat].penalties for r in state.history) // penalty if penalty else 0,
        )
        for seat in range(state.seats)
    ]
    return GameResult(
        setup=game.setup,
        start_time=game.opening.time,
        end_time=game.time,
        reason=encode_game_end(ended).reason,
        rounds=len(state.history),
        seats=seats,
        rated=game.setup.rated and not ended.reason.abandoned,
    )
