"""The game itself, which play/, watch/, deadlines/ and bots/ make up together."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from femhundre.v1.admin_pb2 import AbandonGameRequest, AbandonGameResponse, NamedAuditEntry
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_engine import GameEnd
from femhundre_log import LogError
from femhundre_log.table.commands import Abandon, Command, HandOver, SeatStandIn
from femhundre_log.table.game import Game, fold
from femhundre_services.game.backup import GamesBackup
from femhundre_services.game.calls import GameCalls
from femhundre_services.game.deadlines.served import SERVED_KEY
from femhundre_services.game.erasing import erase_from_games
from femhundre_services.game.outside import change_game, change_open_games
from femhundre_services.game.play.creation import GameCreation
from femhundre_services.game.replica import GameReplica
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.shared.indexes import count_live_games
from femhundre_services.store.shared.rewritten import RewrittenGames
from femhundre_services.store.ticks import sleep_to_tick


class Games(Feature):
    service = "game"
    calls = (GameCalls,)
    stores = (
        *(f"fh:{{p*}}:{name}" for name in ("game:*", "aside:*", "feed", "feed:last", "deadlines", "open")),
        "fh:{p*}:activity*",
        *(f"fh:{{results}}:{name}" for name in ("log*", "waiting", "unrated", "erased", "aside")),
        *("fh:{meta}:set-aside", "fh:{meta}:left-out", "fh:{meta}:deadlines:clock", "fh:{presence}:games*"),
        SERVED_KEY,
    )
    backup = GamesBackup
    personal = "Their seats, names and moves. The lists of games, in scoring/history, put them in a download."

    async def start(self) -> Iterable[Loop]:
        replica = self.process.one(GameReplica)
        return [
            *(partial(replica.deadlines.poll, *group) for group in enumerate(self.store.slot_groups())),
            replica.deadlines.watch_for_steps,
            replica.deadlines.keep_noting_service,
            GameCreation(self.store, self.process.replicas, replica.context).keep_following,
            *replica.games.loops,
            RewrittenGames(self.store, replica.games.read_again).keep_following,
            self.process.one(GameCalls).send_heartbeats,
            replica.presence.keep_exchanging,
            *([] if self.settings.metrics_port is None else [self._measure]),
        ]

    async def _measure(self) -> None:
        metrics.LIVE_GAMES.set(await count_live_games(self.store))
        await sleep_to_tick(5)

    async def erase(self, erasing: Erasing) -> bool:
        return await erase_from_games(self.process, erasing)

    async def shut_out(self, player_id: str) -> None:
        """Stand-ins play their seats until they come back."""

        def stand_in(game: Game, seat: int) -> Command:
            return SeatStandIn(seat) if game.setup.turn_seconds else HandOver(seat, seat)

        await change_open_games(self.process, player_id, stand_in)

    async def name_subjects(self, entries: Sequence[NamedAuditEntry]) -> None:
        for named in entries:
            if named.entry.game_id:
                with suppress(LogError, IndexError):
                    first = (await self.process.logs.page(named.entry.game_id, count=1))[0]
                    named.seats.extend(first.events[0].game_started.setup.seats)

    @rpc(Access.ADMIN)
    async def abandon_game(self, request: AbandonGameRequest, call: Call) -> AbandonGameResponse:
        game_id, logs = checked_id(request.game_id, "game_id"), self.process.logs
        if not await logs.exists(game_id):
            raise game_not_found()
        over = ApiError(ErrorReason.GAME_OVER, f"game {game_id} has already ended")

        async def abandon() -> bool:
            if await change_game(self.process, game_id, lambda _: Abandon(GameEnd.OPERATOR)):
                return True
            # An earlier attempt at this request may be what ended it.
            if (ended := fold(await logs.read(game_id)).state.ended) and ended.reason is GameEnd.OPERATOR:
                return False
            raise over

        entry = AuditEntry(act=Act.ACT_ABANDON_GAME, game_id=game_id)
        if not await audited(self.process, Receipt.of(call, request), entry, abandon):
            raise over
        return AbandonGameResponse(version=(await logs.read(game_id))[-1].version)
