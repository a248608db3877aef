"""The tournaments' logs, and the groups in which they are listed."""

from collections.abc import Collection, Sequence

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.tournament_records_pb2 import TournamentEvent
from femhundre_services.lobby.tournaments import state
from femhundre_services.lobby.tournaments.state import Tournament
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.store.event_logs.folded import Folded
from femhundre_services.store.event_logs.logs import EventLogs

TournamentLog = Folded[Tournament, TournamentEvent]
PUBLIC, UNFINISHED = "public", "unfinished"


def taking_part(player_id: str) -> str:
    """The unfinished ones that a player is in or organises. Their id alone lists all of theirs."""
    return f"in-{player_id}"


def projected_by(key: str) -> str:
    return f"projector-{digest(key)}"


def not_found() -> ApiError:
    return ApiError(ErrorReason.TOURNAMENT_NOT_FOUND, "No tournament has that id or key")


class TournamentLogs(EventLogs[Tournament, TournamentEvent]):
    name, kind = "tournaments", TournamentEvent

    def evolve(self, cup: Tournament | None, event: TournamentEvent, time: int) -> Tournament:
        return state.evolve(cup, event, time)

    def listed_under(self, cup: Tournament) -> Collection[str]:
        groups = {*cup.organisers, *cup.numbers, projected_by(cup.projector_key)}
        if not cup.is_finished:
            staying = (each.player_id for each in cup.entrants if each.player_id and not each.is_withdrawn)
            groups.update(map(taking_part, (cup.organiser, *staying)))
            groups.update([UNFINISHED] if cup.settings.private else [UNFINISHED, PUBLIC])
        return groups

    def due_at(self, cup: Tournament) -> int:
        """The runner looks after every change, and says when to look again. Until the end it always does."""
        return 0

    def is_over(self, cup: Tournament) -> bool:
        return cup.is_finished

    def removes_text(self, event: TournamentEvent) -> bool:
        return event.WhichOneof("kind") in ("name_erased", "player_erased")

    def scrubbed(self, event: TournamentEvent, cup: Tournament) -> TournamentEvent:
        return state.scrubbed(event, cup)

    def outlasting(self, restored: Tournament, replaced: Tournament) -> Sequence[TournamentEvent]:
        return [
            TournamentEvent(name_erased=then.number)
            for then, now in zip(restored.entrants, replaced.entrants, strict=False)
            if then.name and now.is_erased and not now.player_id
        ]

    async def existing(self, tournament_id: str) -> TournamentLog:
        if (log := await self.read(tournament_id)) is None:
            raise not_found()
        return log
