"""Makes reviews of ended games in the bots' workers, and tells those who wait how far each has come."""

import asyncio
from dataclasses import dataclass, field

import structlog

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.review_pb2 import Review, ReviewGameRequest, ReviewGameResponse
from femhundre_engine.rules import MAX_SEATS
from femhundre_log.files.reviewing import mistake_in, rounds_of, steps_in, summed_up
from femhundre_log.table.game import Game
from femhundre_services.game.play.seats import viewer_of
from femhundre_services.game.replica import GameReplica
from femhundre_services.game.review.kept import keep_review, kept_review
from femhundre_services.game.watch.past import game_not_over
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.runtime.errors import ApiError, out_of_range
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.store.errors import StoreUnavailable

# Each review that is being made holds its game's log in memory.
MOST_FOR_AN_ASKER = MAX_SEATS
MOST_AT_ONCE = 64
_PROGRESS_SECONDS = 0.25
_log = structlog.get_logger()


@dataclass
class _Job:
    """One review in the making. It belongs to no call, so it is finished and kept even if all hang up."""

    askers: list[str]
    """Players' ids, or the addresses of callers who have no token."""
    percent: int = 0
    task: asyncio.Task[None] = field(init=False)
    outcome: Review | Exception = field(init=False)


class Reviewer(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._replica = process.one(GameReplica)
        process.on_stop.push_async_callback(lambda: stop_tasks([job.task for job in self._jobs.values()]))
        self._jobs: dict[tuple[str, int, int], _Job] = {}

    @rpc(Access.READER)
    async def review_game(self, request: ReviewGameRequest, call: Call[ReviewGameResponse]) -> None:
        game = await self._replica.games[request.game_id].current_for(call)
        seat = _seat_asked_for(game, request, call)
        key = (game.setup.game_id, game.marker, seat)
        if key not in self._jobs and (kept := await kept_review(self.store, game, seat)):
            return await call.send(ReviewGameResponse(percent=100, review=kept))
        if call.read_token_id:
            message = "A read-only token gets only the reviews that have been made, and this one has not"
            raise ApiError(ErrorReason.TOKEN_READ_ONLY, message)
        asker = call.player_id or call.address
        if (job := self._jobs.get(key)) is None:
            self._check_limits(asker)
            call.allowance.spend(20)  # reading the log costs about as much as that many calls
            job = self._jobs[key] = _Job([asker])
            job.task = asyncio.create_task(self._run(job, game, seat))
            job.task.add_done_callback(lambda _: self._jobs.pop(key))
        elif asker not in job.askers:
            job.askers.append(asker)
        while not job.task.done():
            await call.send(ReviewGameResponse(percent=job.percent))
            await asyncio.wait([job.task], timeout=_PROGRESS_SECONDS)
        job.task.result()  # raises if the replica is stopping
        if isinstance(job.outcome, Exception):
            raise job.outcome
        await call.send(ReviewGameResponse(percent=100, review=job.outcome))

    def _check_limits(self, asker: str) -> None:
        if sum(job.askers[0] == asker for job in self._jobs.values()) >= MOST_FOR_AN_ASKER:
            message = f"You have {MOST_FOR_AN_ASKER} reviews in the making: wait for one of them"
            raise ApiError(ErrorReason.RATE_LIMITED, message, retry_after=1)
        if len(self._jobs) >= MOST_AT_ONCE:
            message = "The server is making too many reviews: try again shortly"
            raise ApiError(ErrorReason.OVERLOADED, message, retry_after=1)

    async def _run(self, job: _Job, game: Game, seat: int) -> None:
        try:
            job.outcome = await self._make(job, game, seat)
            try:
                await keep_review(self.store, game, job.outcome)
            except StoreUnavailable as error:
                # Those who wait still get it, and the next request makes it again.
                _log.warning("review not kept", game_id=game.setup.game_id, cause=str(error))
        except Exception as error:
            job.outcome = error  # each waiting call reports it

    async def _make(self, job: _Job, game: Game, seat: int) -> Review:
        """A worker gets one round to read or one decision to judge, so that bots never wait long for it."""
        thinker, verdicts, before = self._replica.thinker, [], None
        for commits in rounds_of(await self._replica.logs.read(game.setup.game_id)):
            steps, before = await thinker.run(thinker.least_busy(job.askers), steps_in, commits, before, seat)
            for step in steps:
                verdicts.append(await thinker.run(thinker.least_busy(job.askers), mistake_in, step))
                job.percent = 100 * step.version // game.version
        return summed_up(seat, verdicts)


class Reviews(Feature):
    calls = (Reviewer,)
    stores = ("reviews",)
    backup = "A review follows from its game's log, and one that is lost is made again."
    personal = "Nothing: a review names only a seat."


def _seat_asked_for(game: Game, request: ReviewGameRequest, call: Call) -> int:
    if not game.state.ended:
        raise game_not_over()
    last = game.state.seats - 1
    seat = request.seat if request.HasField("seat") else viewer_of(game, call)
    if seat is None:
        raise ApiError(ErrorReason.NOT_SEATED, f"You had no seat in this game: name one from 0 to {last}")
    if seat > last:
        raise out_of_range("seat", 0, last)
    return seat
