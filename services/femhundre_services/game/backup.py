"""The games and their results in a backup."""

from collections.abc import AsyncIterator, Sequence

from femhundre.v1.export_pb2 import ExportLine, LeftOutGame, OlderRedis
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.files.verifying import SoundGame
from femhundre_services.game.importing.loading import GameImport
from femhundre_services.game.importing.staging import Staging
from femhundre_services.game.stored import UnreadableGame, results_from_logs, sound_game
from femhundre_services.runtime.backup import Backup, Export, Import, Progress
from femhundre_services.store.shared.indexes import all_game_ids, count_games
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import set_aside_ids


class GamesBackup(Backup[GameResult]):
    kind, name, is_history = GameResult, "results", True

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        if line.left_out.set_aside:
            return Progress("games", line.left_out.game_id, None)
        return Progress("games", line.game.game_id, line.game.seal.count) if line.HasField("game") else None

    async def is_worth_a_backup(self) -> bool:
        return bool(await count_games(self.store))

    async def stage(self, loading: Import, games: Sequence[SoundGame]) -> None:
        await self.process.one(Staging).stage(loading, games)

    async def unstage(self, loading: Import) -> None:
        for game_ids in loading.spool.staged_ids():
            await self.process.one(Staging).drop(game_ids)

    async def load(self, loading: Import) -> None:
        await GameImport(self.process, loading).load()

    async def lines(self, export: Export) -> AsyncIterator[str]:
        """Logs only grow, so play needs no lock: results are counted first, and each one's game has ended."""
        results, lost = ResultLog(self.store), None
        last_result = await results.last_position()
        async for game_id in all_game_ids(self.store):
            if game_id not in export.ahead and (text := await self._game(game_id, export)):
                yield text
        for game_id in export.ahead:
            if text := await self._game(game_id, export):
                yield text
        if set_aside := await set_aside_ids(self.store):
            export.note(f"Games that are set aside, and so not in the backup: {len(set_aside)}")
        for game_id in sorted(export.left_out | set_aside):
            yield export.line(LeftOutGame(game_id=game_id, set_aside=game_id in set_aside))
        if export.ahead:
            yield export.line(OlderRedis(games_ahead=len(export.ahead)))
        async for position, result in results.entries(until=last_result):
            if result is None:  # It is made again in its own place, since ratings depend on the order.
                lost = lost or iter(
                    await results_from_logs(self.store, await results.games_of_damaged_results())
                )
                result = next(lost, None)
                export.note(f"Result {position} is damaged, and {'made again' if result else 'left out'}")
            if result is not None:
                yield export.line(result)

    async def _game(self, game_id: str, export: Export) -> str:
        """A game that a restore would refuse is found now, while the earlier backups still have it."""
        logs, is_ahead = self.process.logs, game_id in export.ahead
        try:
            _, commits = await sound_game(logs.archived if is_ahead else logs.serialised, game_id)
        except LogError as error:
            export.left_out.add(game_id)
            export.on_game(UnreadableGame(f"game {game_id} cannot be read: {error}"))
            return ""
        unrated = await ResultLog(self.store).is_marked_unrated(game_id)
        export.on_game(None)
        return export.lines.game(game_id, commits, unrated=unrated)
