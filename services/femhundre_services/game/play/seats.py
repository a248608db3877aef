"""Which seat a caller holds, and so what they may see and do."""

from collections.abc import Callable

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2 import HandSeatToBotRequest, ReturnToSeatRequest
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game
from femhundre_services.game.play.moves import check_version
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.call import Call


def viewer_of(game: Game, call: Call, spectate: bool = False) -> int | None:
    """The caller's seat, or None for a spectator."""
    if call.caller is not None and not spectate:
        player_id = call.caller.player_id
        for seat, occupant in enumerate(game.opening.setup.seats[:]):
            if occupant.player_id == player_id:
                return seat
    return None


def not_seated() -> ApiError:
    return ApiError(ErrorReason.NOT_SEATED, "You do not hold that seat in this game")


def seat_of(game: Game, call: Call) -> int:
    if (seat := viewer_of(game, call)) is None:
        raise not_seated()
    return seat


def change_hands(
    game: Game,
    request: HandSeatToBotRequest | ReturnToSeatRequest,
    seat: int,
    decide: Callable[[], Change | None],
) -> Change | None:
    """What `decide` gives, unless the request is too old to pass the seat to a bot or back."""
    if request.HasField("expected_version"):
        check_version(game, request.expected_version, request.expected_marker)
    change = decide()
    seen = request.seen_version if request.HasField("seen_version") else game.version
    if change and not game.attendance.changed_hands[seat] <= seen <= game.version:
        raise ApiError(ErrorReason.VERSION_CONFLICT, "The seat has changed hands since that version")
    return change
