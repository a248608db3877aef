"""Lists of games: everybody's, one player's, and those that are being played."""

import json
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress

from google.protobuf.message import DecodeError

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import LogError
from femhundre_log.files.writing import as_json, game_lines
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.reads import giving_way
from femhundre_services.scoring.history.calls import GameLists
from femhundre_services.scoring.history.live_games import LiveGames
from femhundre_services.scoring.history.pad_rebuilding import rebuild_pad_rows
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.projections.projection import Report
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.rewriting import first_entries_with
from femhundre_services.store.shared.game_results import players_of
from femhundre_services.store.shared.indexes import due_game_ids
from femhundre_services.store.shared.pad_results import PLAYERS_KEY, mend_sums
from femhundre_services.store.shared.pads import PadLogs
from femhundre_services.store.shared.player_results import history
from femhundre_services.store.shared.recording import Recording
from femhundre_services.store.shared.results import RECORDED_KEY, ResultLog
from femhundre_services.store.shared.scrubbing import setup_in

_RESULTS_PAGE = 200


class History(Feature):
    service = "scoring"
    calls = (GameLists,)
    stores = (f"{RECORDED_KEY}*", "results", "games", "seats", PLAYERS_KEY, "pad_results", "pad_seats")
    backup = "Its rows are made again from the results and the pads' logs."
    personal = "Nothing of its own, but it finds their games for a download."

    async def upgrade(self) -> None:
        await self.process.one(LiveGames).fill_index()

    async def start(self) -> Iterable[Loop]:
        if self.store.archive.id:
            with suppress(StoreUnavailable):  # The next start tries again.
                await mend_sums(self.store)
        return ()

    async def projections(self) -> list[Recording]:
        return [Recording(self.store)]

    async def rebuild(self, unreadable: Report, differs: Report | None) -> None:
        await rebuild_pad_rows(self.process.event_logs(PadLogs), unreadable, differs)

    async def download(self, player_id: str) -> Mapping[str, object]:
        # Read before the results, so that a game that ends meanwhile is in one of the two at least.
        live, results = await self._live_setups(player_id), await self._results(player_id)
        ended = {result.setup.game_id for result in results}
        # A live game's log would give the cards away.
        return {
            "liveGames": [each for each in live if each.game_id not in ended],
            "endedGames": self._texts(results),
        }

    async def _live_setups(self, player_id: str) -> list[GameSetup]:
        """Of the games with no result yet in which the player has a seat, resigned or not."""
        streams = [stream_key(game_id, self.store.partitions) async for game_id in due_game_ids(self.store)]
        setups = []
        for first in (await first_entries_with(self.store, streams, [player_id])).values():
            with suppress(DecodeError):
                setups.append(setup_in(Commit.FromString(first)))
        return [setup for setup in setups if any(seat.player_id == player_id for seat in setup.seats)]

    async def _results(self, player_id: str) -> list[GameResult]:
        """Oldest first: those in the player's history, and those that scoring has yet to reach."""
        recorded = await (log := ResultLog(self.store)).recorded()
        results: list[GameResult] = []
        before = recorded + 1
        while page := await history(self.store, player_id, before, _RESULTS_PAGE):
            results += [result for _, result in page if result]
            before = page[-1][0]
        later = [
            result async for _, result in log.entries(recorded) if result and player_id in players_of(result)
        ]
        return [*reversed(results), *later]

    async def _texts(self, results: list[GameResult]) -> AsyncIterator[str]:
        for result in results:
            log = "null"
            with suppress(LogError):
                if commits := await self.process.logs.read(result.setup.game_id):
                    log = f"[{','.join([line async for line in giving_way(game_lines(commits))])}]"
            yield f'{{"result": {json.dumps(as_json(result), indent=1, ensure_ascii=False)},\n"log": {log}}}'
