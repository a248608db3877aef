"""The one path of a move, whether it came by a unary call or on a stream."""

from typing import cast

import structlog

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, VERSION_CONFLICT
from femhundre.v1.game_pb2 import MakeMovesRequest
from femhundre_engine import NotationError
from femhundre_log.table.commands import MakeMoves
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game
from femhundre_log.wire.codec import decode_move
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.live import LiveGame
from femhundre_services.game.play.receipts import receipt_of
from femhundre_services.game.watch.step import Step
from femhundre_services.runtime.errors import ApiError, invalid, out_of_range
from femhundre_services.runtime.settings import Settings

_log = structlog.get_logger()


def check_version(game: Game, version: int, marker: int) -> None:
    now = game.version, game.marker
    if version + 1 == game.version == game.attendance.hint_version:
        # A hint changes nothing at the table, and whoever asked for it may not have its update yet.
        now = version, game.attendance.marker_before_hint
    if now != (version, marker or now[1]):
        raise ApiError(VERSION_CONFLICT, f"The game has changed, and is at version {game.version}")


async def make_moves(live: LiveGame, seat: int, request: MakeMovesRequest, settings: Settings) -> Step:
    await live.wait_for_batch()
    asked, most = request.moves[:], settings.max_moves_per_request
    if not 1 <= len(asked) <= most:
        raise out_of_range("moves", 1, most, f"A request must hold 1 to {most} moves")
    try:
        moves = list(map(decode_move, asked))
    except NotationError as error:
        raise invalid("moves", FIELD_MALFORMED, f"A move cannot be read: {str(error)[:200]}") from None
    version = request.expected_version if request.HasField("expected_version") else None
    receipt = receipt_of(seat, request.request_id, f"{';'.join(map(str, moves))} at {version}")

    def decide(game: Game) -> Change | None:
        if version is not None:
            check_version(game, version, request.expected_marker)
        return decided(game, MakeMoves(seat, moves), settings)

    step = cast(Step, await live.change(decide, receipt))
    if settings.log_level == "debug":
        _log.debug("moved", game_id=live.game_id, request_id=request.request_id, version=step.head.version)
    return step
