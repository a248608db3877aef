"""What a viewer learns besides the log: who is away or may be replaced, and what is said."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from femhundre.v1 import game_pb2 as api
from femhundre.v1.talk_pb2 import Remark
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_log.table import leaving, schedule
from femhundre_log.table.commands import HandOver
from femhundre_log.table.decider import STILL_PRESENT, Change
from femhundre_log.table.game import Game
from femhundre_log.table.slow import is_slow
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.live import LiveGame
from femhundre_services.game.talk.kept import KeptTalk
from femhundre_services.game.talk.remarks import Remarks
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.presence import Presence, Roster

_LOOK_AGAIN = 5000


def _roster(game: Game) -> Roster:
    players = [occupant.player_id for occupant in game.setup.seats if occupant.player_id]
    return Roster(game.setup.game_id, players, game.opening.time.ToMilliseconds() / 1000)


def _seats(game: Game, players: frozenset[str]) -> list[int]:
    return [seat for seat, occupant in enumerate(game.setup.seats) if occupant.player_id in players]


def _can_be_away(game: Game) -> bool:
    return not (game.state.ended or is_slow(game.setup))


def _may_replace_others(game: Game) -> bool:
    return leaving.allows_hand_overs(game) and len(game.opening.people) > 1


def acting_host(game: Game, away: Sequence[int]) -> int:
    """The log's host or, while that player is away, the next one round the table who is there."""
    first, seats = game.host(), game.state.seats
    in_order = ((first + step) % seats for step in range(seats))
    return next(
        (seat for seat in in_order if game.control(seat) == CONTROL_PLAYER and seat not in away), first
    )


class PresenceAndTalk:
    def __init__(
        self, presence: Presence, talk: Remarks, kept: KeptTalk, served_since: Callable[[Game], int]
    ) -> None:
        """`served_since` tells when the last outage ended for a game."""
        self._presence = presence
        self._talk = talk
        self._kept = kept
        self._served_since = served_since

    async def away_seats(self, game: Game, *, fresh: bool = False) -> list[int]:
        if not _can_be_away(game):
            return []
        return _seats(game, await self._presence.away(_roster(game), fresh=fresh))

    def presence(self, game: Game, away: list[int]) -> api.Presence:
        presence = api.Presence(away_seats=away)
        if _may_replace_others(game):
            seats = {*away, game.state.turn} if self._overdue_in(game) <= 0 else away
            presence.replaceable_seats.extend(s for s in sorted(seats) if game.control(s) == CONTROL_PLAYER)
        return presence

    def _overdue_in(self, game: Game) -> int:
        return clock.overdue_in(game, self._served_since(game))

    def hand_over(
        self, game: Game, seat: int, target: int, away: list[int], settings: Settings
    ) -> Change | None:
        """Decide a hand-over with what only the server knows: who is away, and when it was down.

        Versions 1 and 2 of the rules would let a host take any seat. The server holds those games to the
        same five minutes as newer ones, and for that it gives every player the host's right.
        """
        is_replaceable = target in self.presence(game, away).replaceable_seats
        # After a step back of the clock, the game's time has stood still while the five minutes passed.
        now = schedule.overdue_at(game) if is_replaceable and target not in away else 0
        command = HandOver(seat, target, target in away, as_host=True)
        change = decided(game, command, settings, max(now, clock.now_in(game)))
        if change and seat != target and not is_replaceable:
            raise ApiError(STILL_PRESENT.reason, STILL_PRESENT.message)
        return change

    async def remarks(self, game: Game, viewer: int | None) -> list[Remark]:
        await self._talk.follow(game.setup.game_id)
        return self._readable(game.setup.game_id, viewer, await self._kept.remarks(game))

    def _readable(self, game_id: str, viewer: int | None, kept: list[Remark]) -> list[Remark]:
        """Those of the kept and the recent remarks that this viewer may read."""
        remarks = {each.remark_id: each for each in (*kept, *self._talk.recent(game_id))}
        return [each for each in remarks.values() if viewer is not None or each.HasField("phrase")]

    @asynccontextmanager
    async def on_stream(
        self, live: LiveGame, game: Game, seat: int | None, viewer: int | None, wake: Callable[[], None]
    ) -> AsyncIterator[Callable[[], bytes]]:
        """Count `seat` as there, and call `wake` when there is news for the viewer.

        Yields a function that gives the fields of a watch's response for whatever has yet to be sent.
        """
        game_id = game.setup.game_id
        player_id = "" if seat is None else game.setup.seats[seat].player_id
        sent_presence = api.Presence()
        sent_remarks: set[str] = set()
        timer: asyncio.TimerHandle | None = None

        def wake_when_presence_may_change(latest: Game) -> None:
            """One timer serves many turns, since a move can only put off the next overdue turn."""
            nonlocal timer
            if timer:
                timer.cancel()
            live.watchers.discard(wake)
            if _may_replace_others(latest):
                wait = self._overdue_in(latest)
                timer = asyncio.get_running_loop().call_later(
                    (wait if wait > 0 else _LOOK_AGAIN) / 1000, wake
                )
                if sent_presence.away_seats or sent_presence.replaceable_seats:
                    live.watchers.add(wake)  # Only then can a commit change who may be replaced.

        def unsent() -> bytes:
            nonlocal sent_presence, sent_remarks
            remarks = self._readable(game_id, viewer, kept)
            kept.clear()
            response = api.WatchGameResponse(remarks=[r for r in remarks if r.remark_id not in sent_remarks])
            latest = live.game or game
            presence = self.presence(latest, _seats(game, venue.away) if _can_be_away(game) else [])
            if presence != sent_presence:
                response.presence.CopyFrom(presence)
            sent_presence, sent_remarks = presence, {remark.remark_id for remark in remarks}
            wake_when_presence_may_change(latest)
            return response.SerializeToString()

        with self._presence.stream(game_id, player_id, wake) as venue, self._talk.listening(game_id, wake):
            await self._talk.follow(game_id)
            kept = await self._kept.remarks(game)
            await self.away_seats(game)
            try:
                yield unsent
            finally:
                live.watchers.discard(wake)
                if timer:
                    timer.cancel()
