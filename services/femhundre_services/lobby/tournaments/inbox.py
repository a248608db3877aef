"""One open inbox's tournaments. While it is open, its player counts as being there."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress

from femhundre.v1.tournament_pb2 import InboxTournament
from femhundre_log import LogError
from femhundre_services.lobby.tournaments.following import Followed, Following
from femhundre_services.lobby.tournaments.logs import TournamentLog, taking_part
from femhundre_services.lobby.tournaments.views import in_inbox
from femhundre_services.runtime.process import Process
from femhundre_services.store.event_logs.folded import id_at

_MOST_ENDINGS = 40
Ending = tuple[int, InboxTournament]
"""A tournament, and when it finished."""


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

    async def finished_after(self, time: int) -> list[Ending]:
        """Among the player's newest."""
        logs = self._following.logs
        ids = map(id_at, await logs.listed(self._player_id, _MOST_ENDINGS))
        found = [log for each in ids if each not in self._followed and (log := await logs.read(each))]
        return self._endings(log for log in reversed(found) if log.state.finished > time)

    def take(self) -> tuple[list[InboxTournament], list[Ending]]:
        """How the unfinished ones stand, newest first, and those that have just finished."""
        logs, self._shown = self._latest(), self._now()
        for tournament_id in self._followed.keys() - {each.tournament_id for each in self._shown}:
            self._followed.pop(tournament_id)[1].close()
        return self._shown, self._endings(log for log in logs if log.state.is_finished)

    def close(self) -> None:
        while self._followed:
            self._followed.popitem()[1][1].close()

    def _latest(self) -> list[TournamentLog]:
        logs = [followed.latest.log for followed, _ in self._followed.values() if followed.latest]
        return sorted(logs, key=lambda log: log.position, reverse=True)

    def _now(self) -> list[InboxTournament]:
        logs = (log for log in self._latest() if not log.state.is_finished)
        return [shown for log in logs if (shown := in_inbox(log, self._player_id))]

    def _endings(self, logs: Iterable[TournamentLog]) -> list[Ending]:
        return [(log.state.finished, shown) for log in logs if (shown := in_inbox(log, self._player_id))]

    def _on_change(self) -> None:
        if self._now() != self._shown:
            self._wake()
