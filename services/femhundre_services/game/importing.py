"""Loads a verified file's games and results. Every write is idempotent."""

from functools import partial

from femhundre.v1.export_pb2 import LeftOutGame
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import LogError
from femhundre_log.files.erased import erase_seats, erased_in
from femhundre_log.files.verifying import SoundGame
from femhundre_log.files.writing import as_exported
from femhundre_log.table import schedule
from femhundre_log.table.game import Game
from femhundre_log.table.result import result_of
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of, as_imported
from femhundre_services.runtime.backup import Import
from femhundre_services.runtime.process import Process
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.shared.game_results import is_well_formed
from femhundre_services.store.shared.games import GameSetAside
from femhundre_services.store.shared.left_out import record_mended
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.scrubbing import setup_in
from femhundre_services.store.shared.set_aside import make_way, set_aside, set_aside_ids


class GameImport:
    def __init__(self, process: Process, loading: Import) -> None:
        self._process, self._loading = process, loading
        self._store, self._logs, self._results = process.store, process.logs, ResultLog(process.store)
        self._set_aside: set[str] = set()
        self._played_on = 0

    async def load(self) -> None:
        """Running services and a rebuild add the result of any ended game that lacks one.

        So each game is followed at once by its result, and the order holds wherever the import stops.
        """
        loading, spool, players = self._loading, self._loading.spool, self._process.players
        erased_at_start, results = await players.erased_ids(), loading.counts["results"]
        await self._set_left_out_games_aside()
        for result, sound in spool.results():
            if sound is None and result.setup.game_id not in self._set_aside:
                loading.count("results", loaded=False)  # The store has the game itself.
            elif await self._load_game(sound, due=0) if sound else is_well_formed(result):
                erase_seats(result.setup, await self._erased_among(result.setup))
                loading.count("results", await self._results.add(result))
            else:
                results.left_out += 1
        for sound in spool.games_with_no_result():
            if await self._load_game(sound, self._due(sound.game)) and sound.game.state.ended:
                await self._results.add(result_of(sound.game))
        # An erasure that began meanwhile may have finished just before a game with the name was written.
        loading.erase_again |= await players.erased_ids() - erased_at_start
        note = f"Games that have gone further in the store, and stay so: {self._played_on}"
        loading.tell("games_played_on", self._played_on, note)

    async def _set_left_out_games_aside(self) -> None:
        """Those that were damaged when the backup was made, unless the store has them."""
        self._set_aside, count = await set_aside_ids(self._store), 0
        for left_out in self._loading.spool.records(LeftOutGame):
            if left_out.game_id not in self._set_aside and not await self._logs.exists(left_out.game_id):
                await set_aside(self._store, left_out.game_id)
                self._set_aside.add(left_out.game_id)
                count += 1
            self._loading.on_part(None)
        note = (
            f"Damaged games that the backup lacks, and that are set aside: {count}. "
            "Importing an earlier backup brings back those that had ended"
        )
        self._loading.tell("games_set_aside", count, note)

    async def _erased_among(self, setup: GameSetup) -> set[str]:
        return await self._process.players.erased_among([seat.player_id for seat in setup.seats])

    def _due(self, game: Game) -> int:
        """The time that a game spent in a file must not count against its players."""
        if game.attendance.graces:
            return clock.now()  # The game service extends each grace when its old time comes.
        if game.deadline is not None:
            return clock.now() + 1000 * game.setup.turn_seconds
        return clock.now() + (
            0 if schedule.is_servers_turn(game) else clock.patience(game, self._process.settings)
        )

    async def _load_game(self, sound: SoundGame, due: int) -> bool:
        """Whether the store now holds all of the game."""
        game, commits, unrated = sound.game, sound.commits(), sound.unrated
        game_id, loaded, problem = game.setup.game_id, False, None
        erased = await self._erased_among(game.setup)
        for setup in (game.setup, setup_in(commits[0])):
            erase_seats(setup, erased)
        sound.serialised[0] = commits[0].SerializeToString()
        # An unfinished copy would take back moves whose cards the players have seen.
        if game.state.ended and game_id in self._set_aside:
            await make_way(self._store, game_id)
            await record_mended(self._store, game_id)
        if not await self._logs.exists(game_id):
            if unrated:
                await self._results.mark_unrated(game_id)
            append = append_of(game_id, as_imported(commits, game), None, game, due)
            loaded = bool(await self._logs.append(append))
        elif await self._is_lost_in_archive(game_id, commits):
            await self._fill_in(sound)
            loaded = True
        if loaded and not game.state.ended:
            self._loading.erase_again |= erased
        if not loaded and (conflict := await self._conflict(game_id, commits)):
            problem = f"game {game_id}: {conflict}"
        self._loading.count("games", loaded, problem)
        return problem is None

    async def _is_lost_in_archive(self, game_id: str, commits: list[Commit]) -> bool:
        """Whether just this game has moved to the archive, which now lacks it or has it damaged."""
        if await self._logs.is_in_redis(game_id):
            return False
        try:
            await self._logs.read(game_id)
        except LogError:
            return True
        return False

    async def _fill_in(self, sound: SoundGame) -> None:
        game_id, commits = sound.game.setup.game_id, sound.serialised
        await write_archive(self._store, partial(log_rows.put_logs, logs={game_id: commits}))
        await record_mended(self._store, game_id)

    async def _conflict(self, game_id: str, commits: list[Commit]) -> str | None:
        try:
            stored = await self._logs.read(game_id)
        except GameSetAside:
            return "it has been set aside, and only a copy that has ended can take its place"
        except LogError:
            return "the store holds a game of that id that cannot be read"
        if stored:  # The file may come from a server that has erased a player whom this one has not.
            erase_seats(setup_in(stored[0]), erased_in(setup_in(commits[0])))
        version = 0
        for ours, theirs in zip(commits, stored, strict=False):
            if ours != theirs and ours != as_exported(theirs):
                return f"it differs from the stored one from version {version + 1} on"
            version = ours.version
        if len(stored) < len(commits):
            return f"the stored one stands at version {version}, and the file's at {commits[-1].version}"
        self._played_on += len(stored) > len(commits)
        return None
