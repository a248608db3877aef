"""Gives a whole file's games their results, and loads those that were not staged. It can be repeated."""

from collections.abc import Sequence
from functools import partial

from femhundre.v1.export_pb2 import LeftOutGame
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.files.erased import erase_alike, erase_seats
from femhundre_log.files.verifying import SoundGame
from femhundre_log.table import schedule
from femhundre_log.table.game import Game
from femhundre_log.table.result import result_of
from femhundre_log.table.slow import is_slow
from femhundre_services.game.deadlines import clock
from femhundre_services.game.importing.comparing import conflict
from femhundre_services.game.importing.staging import Staging
from femhundre_services.game.play.commits import append_of, as_imported
from femhundre_services.runtime.backup import Import
from femhundre_services.runtime.process import Process
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.erasing import scrub_logs
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.game_results import is_well_formed, players_of
from femhundre_services.store.shared.games import GameLogs, GameSetAside
from femhundre_services.store.shared.happenings import record_of
from femhundre_services.store.shared.left_out import record_mended
from femhundre_services.store.shared.lost_results import LostResults
from femhundre_services.store.shared.recording import record_results
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.scrubbing import setup_in
from femhundre_services.store.shared.set_aside import make_way, set_aside, set_aside_ids
from femhundre_services.store.spool import Ended, Whereabouts


class GameImport:
    def __init__(self, process: Process, loading: Import) -> None:
        self._process, self._loading, self._staging = process, loading, process.one(Staging)
        self._store, self._results = process.store, ResultLog(process.store)
        self._logs = GameLogs(process.store, or_staged=True)
        self._lost = LostResults(process.store)
        self._set_aside: set[str] = set()
        self._played_on = 0

    async def load(self) -> None:
        """A staged game gets its result from nobody else, so their order holds wherever the import stops."""
        loading, spool, players = self._loading, self._loading.spool, self._process.players
        erased_at_start = await players.erased_ids()
        await self._set_left_out_games_aside()
        for games in spool.ended_with_results():
            await self._load_ended(games, are_lines=True)
        for games in spool.ended_with_no_results():
            await self._load_ended(games, are_lines=False)
        for sound in spool.unfinished():
            await self._load_unfinished(sound)
        # An erasure that began meanwhile may have finished just before a game with the name was written.
        loading.erase_again |= await players.erased_ids() - erased_at_start
        note = f"Games that have gone further in the store, and stay so: {self._played_on}"
        loading.tell("games_played_on", self._played_on, note)

    async def _set_left_out_games_aside(self) -> None:
        """Those that were damaged when the backup was made, unless the store has them."""
        self._set_aside, count = await set_aside_ids(self._store), 0
        for left_out in self._loading.spool.records(LeftOutGame):
            if left_out.game_id not in self._set_aside and await self._staging.lacked([left_out.game_id]):
                await set_aside(self._store, left_out.game_id)
                self._set_aside.add(left_out.game_id)
                count += 1
            self._loading.on_part(None)
        note = (
            f"Damaged games that the backup lacks, and that are set aside: {count}. "
            "Importing an earlier backup brings back those that had ended"
        )
        self._loading.tell("games_set_aside", count, note)

    async def _load_ended(self, games: Sequence[Ended], *, are_lines: bool) -> None:
        """Add some games' results, and take them out of Redis at once. `are_lines` if the file had those."""
        loading, staged = self._loading, await self._ready_staged(games)
        accepted = [game for game in games if await self._accept(game, staged)]
        if unrated := [game.game_id for game in accepted if game.unrated and game.game_id in staged]:
            await self._results.mark_unrated(*unrated)
        filled_in = await self._lost.fill_in([game.result for game in games]) if are_lines else set()
        added = await self._results.add_all([game.result for game in accepted])
        # A game that the store had already moves when its own time comes.
        if moving := {game.game_id for game in accepted if game.whereabouts is not Whereabouts.STORED}:
            await Archiver(self._store).move(list(moving))
        if are_lines:
            loading.counts["results"].left_out += len(games) - len(accepted)
            for game, is_added in zip(accepted, added, strict=True):
                loading.count("results", is_added or game.game_id in filled_in)

    async def _ready_staged(self, games: Sequence[Ended]) -> set[str]:
        """The games whose staged logs are there. The erasures that the file has brought are applied first."""
        players = {player_id for game in games for player_id in players_of(game.result)}
        erased = await self._process.players.erased_among(list(players))
        named = [game.game_id for game in games if erased.intersection(players_of(game.result))]
        for game in games:
            erase_seats(game.result.setup, erased)
        if not (staged := {game.game_id for game in games if game.whereabouts is Whereabouts.STAGED}):
            return set()
        if named:
            scrub = partial(scrub_logs, game_ids=list(staged.intersection(named)), player_ids=erased)
            if await write_archive(self._store, scrub):
                self._loading.erase_again |= erased  # The archive's files may still hold the names.
        return await self._store.archive.run(partial(log_rows.held_logs, game_ids=staged))

    async def _accept(self, game: Ended, staged: set[str]) -> bool:
        """Count the game, and say whether the store can take its result."""
        match game.whereabouts:
            case Whereabouts.LEFT_OUT:
                if game.game_id not in self._set_aside:  # The store has the game itself.
                    return await self._results.has(game.game_id)
                return is_well_formed(game.result)
            case Whereabouts.STAGED:
                gone = "another import has removed it meanwhile: run this one again"
                return self._count(game.game_id, True, None if game.game_id in staged else gone)
            case Whereabouts.STORED:
                return self._count(game.game_id, False, None)
        sound = self._loading.spool.game(game.number)
        if is_replacement := await self._is_replacement(sound):
            await self._replace(sound)
        return self._count(
            game.game_id, is_replacement, None if is_replacement else await self._conflict(sound)
        )

    def _count(self, game_id: str, loaded: bool, problem: str | None) -> bool:
        self._loading.count("games", loaded, problem and f"game {game_id}: {problem}")
        return problem is None

    async def _is_replacement(self, sound: SoundGame) -> bool:
        """Whether the game is set aside, or just this game has moved to the archive and is damaged there."""
        if sound.game_id in self._set_aside:
            return True
        if await self._logs.is_in_redis(sound.game_id):
            return False
        try:
            if await self._logs.read(sound.game_id):
                return False
        except LogError:
            pass
        if (stored := await self._stored_result(sound.game_id)) is None:
            return True
        ours = result_of(sound.game)
        ours.rated = stored.rated
        erase_alike(ours.setup, stored.setup)
        return ours == stored

    async def _stored_result(self, game_id: str) -> GameResult | None:
        await record_results(self._store)
        for position in (await self._results.positions([game_id])).values():
            for _, result in await self._results.page(position - 1, 1):
                return result if result and result.setup.game_id == game_id else None
        return None

    async def _replace(self, sound: SoundGame) -> None:
        game_id, stored = sound.game_id, await self._stored_result(sound.game_id)
        if sound.unrated and not (stored and stored.rated):
            await self._results.mark_unrated(game_id)
        await self._staging.put_logs(self._loading, [sound])
        if game_id in self._set_aside:
            await make_way(self._store, game_id)
            self._set_aside.remove(game_id)
        await record_mended(self._store, game_id)

    async def _load_unfinished(self, sound: SoundGame) -> None:
        """It replaces nothing, since that would take back moves whose cards the players have seen."""
        game, game_id, commits, loaded = sound.game, sound.game_id, sound.commits(), False
        if await self._staging.lacked([game_id]):
            await self._staging.drop([game_id])
            erased = await self._process.players.erased_among([seat.player_id for seat in game.setup.seats])
            erase_seats(setup_in(commits[0]), erased)
            if sound.unrated:
                await self._results.mark_unrated(game_id)
            activity = [] if game.state.ended else [record_of(game).SerializeToString()]
            append = append_of(
                game_id, as_imported(commits, game), None, game, self._due(game), activity=activity
            )
            if loaded := bool(await self._logs.append(append)):
                self._loading.erase_again |= erased
        self._count(game_id, loaded, None if loaded else await self._conflict(sound))

    def _due(self, game: Game) -> int:
        """The time that a game spent in a file must not count against its players."""
        if game.attendance.graces or (game.deadline is not None and is_slow(game.setup)):
            return clock.now()  # The game service extends a grace or a slow turn when its old time comes.
        if game.deadline is not None:
            return clock.now() + 1000 * game.setup.turn_seconds
        return clock.now() + (
            0 if schedule.is_servers_turn(game) else clock.patience(game, self._process.settings)
        )

    async def _conflict(self, sound: SoundGame) -> str | None:
        try:
            stored = await self._logs.read(sound.game_id)
        except GameSetAside:
            return "it has been set aside, and only a copy that has ended can take its place"
        except LogError:
            return "the store holds a game of that id that cannot be read"
        problem = conflict(sound.commits(), stored)
        self._played_on += not problem and len(stored) > len(sound.serialised)
        return problem
