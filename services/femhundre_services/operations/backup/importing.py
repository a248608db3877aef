"""Loads verified games, results, players and the club's records. Every write is idempotent."""

from collections.abc import Callable
from dataclasses import dataclass, field

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre.v1.export_pb2 import ClubAccess
from femhundre.v1.log_pb2 import Commit, InvitationRecord, PlayerRecord
from femhundre.v1.season_pb2 import SeasonRecord
from femhundre_log import Game, LogError, result_of
from femhundre_log.files.erased import erase_seats, erased_in
from femhundre_log.files.verifying import SoundGame
from femhundre_log.files.writing import as_exported
from femhundre_log.table import schedule
from femhundre_services.game import clock
from femhundre_services.game.commits import append_of
from femhundre_services.operations.backup.spool import Spool
from femhundre_services.runtime.settings import Settings
from femhundre_services.store import membership
from femhundre_services.store.audit_log import AuditLog
from femhundre_services.store.devices import devices_of
from femhundre_services.store.erasure.progress import Erasures
from femhundre_services.store.erasure.scrubbing import setup_in
from femhundre_services.store.games import GameLogs, GameSetAside
from femhundre_services.store.invitations import Invitations
from femhundre_services.store.players import PlayerLog, Saved
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.results import ResultLog
from femhundre_services.store.seasons import Seasons
from femhundre_services.store.set_aside import make_way, set_aside_ids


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
    invitations: Tally = field(default_factory=Tally)
    seasons: Tally = field(default_factory=Tally)
    audit_entries: Tally = field(default_factory=Tally)
    games_played_on: int = 0
    """Those of the games present that have gone further in the store than in the file."""


class Importer:
    def __init__(self, store: Store, settings: Settings, on_part: Callable[[str | None], None]) -> None:
        """`on_part` is called for each part: with None, or with the reason why it was left out."""
        self._store = store
        self._settings = settings
        self._on_part = on_part
        self._logs = GameLogs(store)
        self._results = ResultLog(store)
        self._players = PlayerLog(store)
        self._invitations = Invitations(store)
        self._report = Report()
        self._set_aside: set[str] = set()
        self._erased: set[str] = set()
        self._erased_but_seated: set[str] = set()

    async def load(self, spool: Spool) -> Report:
        """Running services add the result of any ended game that is due, which would change their order.

        So games with a result get no due time, and the others are loaded after the results.
        """
        await self._load_access(spool)
        self._set_aside = await set_aside_ids(self._store)
        for record, before in spool.players():
            await self._load_player(record, before)
        self._erased = await Erasures(self._store).erased_ids()
        # After the players, who count as their uses: otherwise a used-up one would work meanwhile.
        for invitation in spool.club_records(InvitationRecord):
            self._count(self._report.invitations, await self._invitations.restore(invitation))
        for season in spool.club_records(SeasonRecord):
            self._count(self._report.seasons, await Seasons(self._store).restore(season))
        for entry in spool.club_records(AuditEntry):
            self._count(self._report.audit_entries, await AuditLog(self._store).restore(entry))
        for sound in spool.games(with_result=True):
            if not await self._load_game(sound, due=0):
                spool.drop_result(sound.game.setup.game_id)
                self._report.results.left_out += 1
        for result in spool.results():
            erase_seats(result.setup, self._erased)
            self._count(self._report.results, await self._results.add(result))
        for sound in spool.games(with_result=False):
            if await self._load_game(sound, self._due(sound.game)) and sound.game.state.ended:
                await self._results.add(result_of(sound.game))
        if self._erased_but_seated:  # Finishing their erasure again makes them resign.
            await Erasures(self._store).reopen(self._erased_but_seated)
        return self._report

    async def _load_access(self, spool: Spool) -> None:
        """First of all, so that running services never show a closed club's games to strangers."""
        for club in spool.club_records(ClubAccess):
            if club.members_only and self._settings.access != "open":
                await membership.set_access(self._store, "members")
            elif not await membership.is_members_only(self._store):
                # Or the invitations that its players came by would mark it as closed.
                await membership.set_access_if_unset(self._store, "open")
            self._on_part(None)

    def _count(self, tally: Tally, loaded: bool, problem: str | None = None) -> None:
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
            return clock.now() + 1000 * game.setup.turn_seconds
        return clock.now() + (0 if schedule.is_servers_turn(game) else clock.patience(game, self._settings))

    async def _load_player(self, record: PlayerRecord, before: PlayerRecord | None) -> None:
        saved, problem = await self._players.save(record, before), None
        if saved is Saved.USER_NAME_TAKEN:
            problem = f"player {record.player_id}: another player in the store has their user name"
        elif saved is not Saved.SAVED and not await self._has_player(record):
            problem = f"player {record.player_id}: revision {record.revision} differs from the stored one"
        self._count(self._report.player_records, saved is Saved.SAVED, problem)

    async def _has_player(self, record: PlayerRecord) -> bool:
        """Whether the store has this record, or a later one. It knows every token that a player has had."""
        (stored,) = await self._players.by_ids([record.player_id])
        if stored and stored.account.erased:
            return True
        if stored is None or stored.revision <= record.revision:
            return stored == record
        owners = [await self._players.by_token(device.token_hash) for device in devices_of(record)]
        return all(owner and owner.player_id == record.player_id for owner in owners)

    async def _load_game(self, sound: SoundGame, due: int) -> bool:
        """Whether the store now holds all of the game."""
        game, commits, unrated = sound
        game_id, loaded, problem = game.setup.game_id, False, None
        for setup in (game.setup, setup_in(commits[0])):
            erase_seats(setup, self._erased)
        # An unfinished copy would take back moves whose cards the players have seen.
        if game.state.ended and game_id in self._set_aside:
            await make_way(self._store, game_id)
        if not await self._logs.exists(game_id):
            if unrated:
                await self._results.mark_unrated(game_id)
            loaded = bool(await self._logs.append(append_of(game_id, commits, None, game, due)))
        if loaded and not game.state.ended:
            self._erased_but_seated |= erased_in(game.setup) & self._erased
        if not loaded and (conflict := await self._conflict(game_id, commits)):
            problem = f"game {game_id}: {conflict}"
        self._count(self._report.games, loaded, problem)
        return problem is None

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
        self._report.games_played_on += len(stored) > len(commits)
        return None
