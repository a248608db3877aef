"""The score pads' logs. Scoring serves them, and the lobby makes one for a tournament's table."""

from collections.abc import AsyncIterator, Callable, Sequence

from femhundre.v1.lobby_records_pb2 import RequestDigest
from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.pad.state import PadState, evolve, scrubbed
from femhundre_log.pad.views import result_of
from femhundre_services.store.event_logs.folded import Folded
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.shared.pad_results import names_in, publish
from femhundre_services.store.shared.players import Players

PadLog = Folded[PadState, PadEntry]


def concerning(player_id: str) -> str:
    """The group of every pad that holds a player's id. Their id alone is that of the pads in their list."""
    return f"about-{player_id}"


class PadLogs(EventLogs[PadState, PadEntry]):
    name, kind = "pads", PadEntry

    def evolve(self, state: PadState | None, event: PadEntry, time: int) -> PadState:
        return evolve(state, event, time)

    def listed_under(self, state: PadState) -> set[str]:
        """An organiser finds their tables' pads in the tournament."""
        own = {*state.members, "" if state.tournament_id else state.keeper} - {""}
        return {*own, *map(concerning, {*own, *state.withdrawn, *state.contributors} - {""})}

    def due_at(self, state: PadState) -> int | None:
        return 0 if state.outcome.ended or state.was_reopened else None

    def is_over(self, state: PadState) -> bool:
        return state.outcome.ended is not None

    def removes_text(self, event: PadEntry) -> bool:
        return event.HasField("name_removed")

    def scrubbed(self, event: PadEntry, state: PadState) -> PadEntry:
        return scrubbed(event, state)

    def outlasting(self, restored: PadState, replaced: PadState) -> Sequence[PadEntry]:
        seats = enumerate(zip(restored.setup.seats, replaced.setup.seats, strict=False))
        return [
            PadEntry(name_removed=seat)
            for seat, (then, now) in seats
            if (then.name or then.player_id) and not (now.name or now.player_id)
        ]

    async def derive(self, state: PadState) -> None:
        await publish(self.store, state)

    async def open(self, first: PadEntry, request: RequestDigest | None = None) -> PadLog | None:
        """Make a pad from the decider's `start`, unless there is one with its id."""
        return await self.change(first.started.setup.game_id, lambda pad: () if pad else (first,), request)

    async def with_results(
        self, players: Players, on_damage: Callable[[str], None]
    ) -> AsyncIterator[tuple[PadState, GameResult]]:
        """Every pad whose game has a winner, for an operator's command."""
        async for log in self.all(lambda it: on_damage(f"pad {it.id} is left out: {it.cause}")):
            if result := result_of(log.state, await names_in(players, log.state)):
                yield log.state, result
