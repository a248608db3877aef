"""The incoming half of a Play stream. Its Watcher does all the sending."""

from collections.abc import Awaitable
from time import perf_counter

from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, FIELD_REQUIRED
from femhundre.v1.game_pb2 import PlayRequest, PlayResponse, Refusal
from femhundre_services.game.play.live import LiveGame
from femhundre_services.game.play.moves import make_moves
from femhundre_services.game.watch.step import Step
from femhundre_services.game.watch.watcher import Watcher
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.dispatch import report_failure
from femhundre_services.runtime.telemetry import metrics, tracing

_METHOD = "Play.moves"
_accepted = metrics.CALLS.labels(_METHOD, "OK")
_seconds = metrics.CALL_SECONDS.labels(_METHOD)


async def answer_moves(live: LiveGame, seat: int, watcher: Watcher, call: Call, process: Process) -> None:
    """Take the stream's requests one at a time, until the client closes its side."""
    admission = process.admission
    try:
        while (message := await call.receive(PlayRequest)) is not None:
            if not message.HasField("moves"):
                raise invalid(
                    "moves", FIELD_REQUIRED, "After the first message, a Play stream takes only `moves`"
                )
            await watcher.room_for_answers.acquire()
            request, started = message.moves, perf_counter()
            response = PlayResponse()
            answer = response.answer
            answer.request_id = request.request_id
            admission.open_calls += 1
            try:
                admission.check_load()
                call.allowance.spend()
                if request.game_id not in ("", live.game_id):
                    raise invalid(
                        "game_id", FIELD_NOT_ALLOWED, "game_id must be empty, or the stream's own game"
                    )
                moving: Awaitable[Step] = make_moves(live, seat, request, process.settings)
                if tracing.tracer:
                    moving = tracing.traced(moving, _METHOD, message.traceparent, live.game_id)
                answer.version = (await moving).head.version
                _accepted.inc()
            except Exception as error:
                request.game_id = live.game_id
                answer.refusal.CopyFrom(_refusal(report_failure(error, _METHOD, request)))
            finally:
                admission.open_calls -= 1
            _seconds.observe(perf_counter() - started)
            watcher.answer(answer.version or live.head.version, response.SerializeToString())
    except ApiError as error:
        call.interrupt(error)
    finally:
        watcher.expects_moves = False
        watcher.wake()


def _refusal(error: ApiError) -> Refusal:
    return Refusal(
        reason=error.reason,
        message=error.message,
        retry_after_ms=error.retry_after_ms,
        field_error=error.field_error,
    )
