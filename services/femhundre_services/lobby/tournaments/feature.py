"""Tournaments: heats of games, with seating and standings."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial

from femhundre.v1.tournament_pb2 import WithdrawFromTournamentRequest
from femhundre.v1.tournament_records_pb2 import TableOutcome, TournamentEvent
from femhundre_log import LogError
from femhundre_services.lobby.tournaments import decider, pads
from femhundre_services.lobby.tournaments.calls import TournamentCalls
from femhundre_services.lobby.tournaments.following import Following
from femhundre_services.lobby.tournaments.games import TableGames
from femhundre_services.lobby.tournaments.logs import TournamentLogs, taking_part
from femhundre_services.lobby.tournaments.reading import TournamentReads
from femhundre_services.lobby.tournaments.runner import Runner
from femhundre_services.lobby.tournaments.state import Placed, Tournament
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.store.event_logs.due import keep_acting
from femhundre_services.store.projections.projection import Problem, Report
from femhundre_services.store.shared.pads import PadLogs


class Tournaments(Feature):
    service = "lobby"
    calls = (TournamentCalls, TournamentReads)
    event_logs = (TournamentLogs,)
    stores = ("fh:{tournaments}:*", "fh:{presence}:tournaments*")
    backup = "With the event logs."
    personal = "Their entries and results, by id, and the names and reasons that they typed as an organiser."

    @property
    def _logs(self) -> TournamentLogs:
        return self.process.event_logs(TournamentLogs)

    async def start(self) -> Iterable[Loop]:
        return [
            partial(keep_acting, self._logs, self.process.one(Runner).act),
            self.process.one(Following).presence.keep_exchanging,
        ]

    async def download(self, player_id: str) -> Mapping[str, object]:
        shown, own = self.process.one(TournamentReads).shown, []
        async for log in self._logs.all_under(player_id):
            own.append(each := await shown(log.id, player_id))
            each.projector_key = ""  # A download holds nothing that lets anybody in.
            each.ClearField("server_time")
        return {"tournaments": own}

    async def shut_out(self, player_id: str) -> None:
        withdraw = partial(decider.decide, by=player_id, command=WithdrawFromTournamentRequest())
        for tournament_id in await self._logs.in_redis_under(taking_part(player_id)):
            with suppress(ApiError, LogError):  # They have been erased, or its log is damaged.
                await self._logs.change(tournament_id, lambda cup: withdraw(cup) if cup else ())

    async def rename(self, player_id: str, name: str) -> None:
        self.process.one(Following).forget_names()

    async def erase(self, erasing: Erasing) -> bool:
        def erased(cup: Tournament | None) -> list[TournamentEvent]:
            known = {*cup.organisers, *cup.numbers} - cup.erased if cup else set()
            return [TournamentEvent(player_erased=each) for each in erasing.player_ids if each in known]

        is_found = False
        for player_id in erasing.player_ids:
            async for log in self._logs.all_under(player_id):
                is_found |= bool(erased(log.state))
                if changed := await self._logs.change(log.id, erased):
                    await self.process.one(Runner).tend_pads(changed, changed.state.tables())
        return is_found

    async def rebuild(self, unreadable: Report, differs: Report | None) -> None:
        async for log in self._logs.all(unreadable):
            wrong = [
                decider.Sighting(placed, outcome)
                for placed in log.state.tables()
                if placed.table.played
                and (outcome := await self._outcome(log.state, placed))
                and outcome != placed.table.played
            ]
            if differs is None:
                await self.process.one(Runner).record(log, wrong)
                continue
            for (heat, table, _), _ in wrong:
                cause = f"the result of table {table} in heat {heat.number} does not follow from its game"
                differs(Problem("tournament", log.id, cause))

    async def _outcome(self, cup: Tournament, placed: Placed) -> TableOutcome | None:
        with suppress(LogError, LookupError):  # A damaged game or pad is reported with the others.
            if not placed.table.real_cards:
                return await self.process.one(TableGames).outcome(placed)
            if pad := await self.process.event_logs(PadLogs).read(placed.table.game_id):
                return pads.outcome_of(cup, placed, pad.state)
        return None
