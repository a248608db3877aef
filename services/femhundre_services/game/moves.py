"""The one path of a move, whether it came by a unary call or on a stream."""

from typing import cast

import structlog

from femhundre.v1.game_pb2 import MakeMovesRequest
from femhundre_engine import NotationError
from femhundre_log.codec import decode_move
from femhundre_services.game import changes
from femhundre_services.game.live import LiveGame
from femhundre_services.game.receipts import receipt_of
from femhundre_services.game.step import Step
from femhundre_services.runtime.errors import invalid
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.games import Head

_log = structlog.get_logger()


async def make_moves(live: LiveGame, seat: int, request: MakeMovesRequest, settings: Settings) -> Step:
    await live.last_call()
    asked = request.moves[:]
    if not 1 <= len(asked) <= settings.max_moves_per_request:
        raise invalid(f"A request must hold 1 to {settings.max_moves_per_request} moves")
    try:
        moves = list(map(decode_move, asked))
    except NotationError as error:
        raise invalid(f"A move cannot be read: {str(error)[:200]}") from None
    version = request.expected_version if request.HasField("expected_version") else None
    expected = None if version is None else Head(version, request.expected_marker)
    receipt = receipt_of(seat, request.request_id, f"{';'.join(map(str, moves))} at {version}")
    step = cast(
        Step, await live.change(lambda game: changes.make_moves(game, seat, moves, expected), receipt)
    )
    if settings.log_level == "debug":
        _log.debug("moved", game_id=live.game_id, request_id=request.request_id, version=step.head.version)
    return step
