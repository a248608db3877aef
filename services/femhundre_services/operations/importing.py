"""Loads verified games, results and players. Every write only appends, and can be made twice."""

from collections.abc import Callable
from dataclasses import dataclass, field

from redis.exceptions import ResponseError

from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre_log import Game, LogError, result_of
from femhundre_log.verifying import SoundGame
from femhundre_services.game import schedule
from femhundre_services.game.commits import append_of
from femhundre_services.operations.spool import Spool
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.connection import Store
from femhundre_services.store.games import GameLogs
from femhundre_services.store.players import PlayerLog, Saved
from femhundre_services.store.results import ResultLog


@dataclass
class Tally:
    loaded: int = 0
    present: int = 0
    """In the store already, and so left as they are."""
    left_out: int = 0


@dataclass
class Report:
    games: Tally = field(default_factory=Tally)
    results: Tally = field(default_factory=Tally)
    player_records: Tally = field(default_factory=Tally)
    games_played_on: int = 0
    """Those of the games present that have gone further in the store than in the file."""


class Importer:
    def __init__(self, store: Store, settings: Settings, on_part: Callable[[str | None], None]) -> None:
        """`on_part` hears of each part, and of why one was left out."""
        self._settings = settings
        self._on_part = on_part
        self._logs = GameLogs(store)
        self._results = ResultLog(store)
        self._players = PlayerLog(store)
        self._report = Report()

    async def load(self, spool: Spool) -> Report:
        """The services may be running, and they relay the result of any ended game that is due.

        So games with a result get no due time, and the rest wait until the results stand in their order.
        """
        for record, before in spool.players():
            await self._load_player(record, before)
        for sound in spool.games(with_result=True):
            if not await self._load_game(sound, due=0):
                spool.refuse(sound.game.setup.game_id)
                self._report.results.left_out += 1
        for result in spool.results():
            self._note(self._report.results, await self._results.add(result))
        for sound in spool.games(with_result=False):
            if await self._load_game(sound, self._due(sound.game)) and sound.game.state.ended:
                await self._results.add(result_of(sound.game))
        return self._report

    def _note(self, tally: Tally, loaded: bool, problem: str | None = None) -> None:
        if problem:
            tally.left_out += 1
        elif loaded:
            tally.loaded += 1
        else:
            tally.present += 1
        self._on_part(problem)

    def _due(self, game: Game) -> int:
        """The time that a game spent in a file must not count against its players."""
        if game.deadline is not None:
            return schedule.now() + 1000 * game.setup.turn_seconds
        return schedule.now() + (
            0 if schedule.is_servers_turn(game) else schedule.patience(game, self._settings)
        )

    async def _load_player(self, record: PlayerRecord, before: PlayerRecord | None) -> None:
        saved = await self._players.save(record, before) is Saved.SAVED
        problem = None
        if not saved:
            # The store knows every token that a player has ever had.
            stored = await self._players.by_token(record.token_hash)
            if stored is None or stored.player_id != record.player_id or not _follows(stored, record):
                problem = f"player {record.player_id}: revision {record.revision} differs from the stored one"
        self._note(self._report.player_records, saved, problem)

    async def _load_game(self, sound: SoundGame, due: int) -> bool:
        """Whether the store now holds all of the game."""
        game, commits, unrated = sound
        game_id, loaded, problem = game.setup.game_id, False, None
        if not await self._logs.exists(game_id):
            if unrated:
                await self._results.mark_unrated(game_id)
            loaded = bool(await self._logs.append(append_of(game_id, commits, None, game, due)))
        if not loaded and (conflict := await self._conflict(game_id, commits)):
            problem = f"game {game_id}: {conflict}"
        self._note(self._report.games, loaded, problem)
        return problem is None

    async def _conflict(self, game_id: str, commits: list[Commit]) -> str | None:
        try:
            stored = await self._logs.read(game_id)
        except (LogError, ResponseError):
            return "the store holds a game of that id that cannot be read"
        version = 0
        for ours, theirs in zip(commits, stored, strict=False):
            if ours != theirs:
                return f"it differs from the stored one from version {version + 1} on"
            version = ours.version
        if len(stored) < len(commits):
            return f"the stored one stands at version {version}, and the file's at {commits[-1].version}"
        self._report.games_played_on += len(stored) > len(commits)
        return None


def _follows(stored: PlayerRecord, record: PlayerRecord) -> bool:
    return stored == record or stored.revision > record.revision
