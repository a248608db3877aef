"""One open inbox's tournaments. While it is open, its player counts as being there."""

from collections.abc import Callable
from contextlib import ExitStack, suppress

from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED, InboxTournament
from femhundre_log import LogError
from femhundre_services.lobby.tournaments.following import Followed, Following
from femhundre_services.lobby.tournaments.logs import taking_part
from femhundre_services.lobby.tournaments.views import in_inbox
from femhundre_services.runtime.process import Process


class OwnTournaments:
    def __init__(self, process: Process, player_id: str, wake: Callable[[], None]) -> None:
        self._following, self._player_id, self._wake = process.one(Following), player_id, wake
        self._followed: dict[str, tuple[Followed, ExitStack]] = {}
        self._shown: list[InboxTournament] = []

    async def find_new(self) -> None:
        for tournament_id in await self._following.logs.in_redis_under(taking_part(self._player_id)):
            if tournament_id not in self._followed:
                with suppress(LogError):  # A damaged one must not keep the rest of the inbox out.
                    await (followed := self._following.of(tournament_id)).current()
                    self._followed[tournament_id] = followed, (stack := ExitStack())
                    stack.enter_context(followed.listening(self._player_id, self._on_change))

    def take(self) -> list[InboxTournament]:
        """How they stand, newest first. One that has finished is given once more."""
        shown = self._now()
        self._shown = [each for each in shown if each.state != TOURNAMENT_STATE_FINISHED]
        for tournament_id in self._followed.keys() - {each.tournament_id for each in self._shown}:
            self._followed.pop(tournament_id)[1].close()
        return shown

    def close(self) -> None:
        while self._followed:
            self._followed.popitem()[1][1].close()

    def _now(self) -> list[InboxTournament]:
        logs = [followed.latest.log for followed, _ in self._followed.values() if followed.latest]
        logs.sort(key=lambda log: log.position, reverse=True)
        return [shown for log in logs if (shown := in_inbox(log, self._player_id))]

    def _on_change(self) -> None:
        if self._now() != self._shown:
            self._wake()
