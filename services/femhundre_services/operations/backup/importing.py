"""Loads verified games, results, players and the club's records. Every write is idempotent."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre.v1.export_pb2 import ClubAccess, LeftOutGame
from femhundre.v1.log_pb2 import Commit, InvitationRecord, PlayerRecord
from femhundre.v1.season_pb2 import SeasonRecord
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import LogError
from femhundre_log.files.erased import erase_seats, erased_in
from femhundre_log.files.verifying import SoundGame
from femhundre_log.files.writing import as_exported
from femhundre_log.table import schedule
from femhundre_log.table.game import Game
from femhundre_log.table.result import result_of
from femhundre_services.accounts.erasure.erasing import finished_erasure
from femhundre_services.accounts.erasure.progress import Erasures
from femhundre_services.accounts.invitations.records import Invitations
from femhundre_services.accounts.membership import mode as membership
from femhundre_services.accounts.players import dropped
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of, as_imported
from femhundre_services.runtime.settings import Settings
from femhundre_services.scoring.ratings.counting import is_well_formed
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.store.accounts import PlayerNotFound, erase
from femhundre_services.store.archive.marks import archived_head
from femhundre_services.store.archive.mismatch import put_back, result_positions
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.devices import devices_of
from femhundre_services.store.shared.games import GameLogs, GameSetAside, Head
from femhundre_services.store.shared.left_out import record_mended
from femhundre_services.store.shared.players import PlayerLog, Saved
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.scrubbing import erase_record, setup_in
from femhundre_services.store.shared.set_aside import make_way, set_aside, set_aside_ids
from femhundre_services.store.spool import Spool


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
    games_set_aside: int = 0
    """Those that were damaged when the backup was made, and that the store does not have either."""
    games_played_on: int = 0
    """Those of the games present that have gone further in the store than in the file."""
    closed_the_club: bool = False
    erasure_warnings: list[str] = field(default_factory=list)
    """Where the names of the players whom it erased may be left."""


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
        self._positions: dict[str, int] = {}
        self._erased_but_seated: set[str] = set()

    async def load(self, spool: Spool, erased: Collection[str] = ()) -> Report:
        """`erased` are further players to erase, whether or not the file has them."""
        await self._load_access(spool)
        await self._load_players(spool, spool.erased_ids().union(erased))
        await dropped.catch_up(self._store)
        erased_at_start = await Erasures(self._store).erased_ids()
        # After the players, who count as their uses: otherwise a used-up one would work meanwhile.
        for invitation in spool.club_records(InvitationRecord):
            self._count(self._report.invitations, await self._invitations.restore(invitation))
        for season in spool.club_records(SeasonRecord):
            self._count(self._report.seasons, await Seasons(self._store).restore(season))
        for entry in spool.club_records(AuditEntry):
            self._count(self._report.audit_entries, await AuditLog(self._store).restore(entry))
        await self._load_games(spool)
        # An erasure that began meanwhile may have finished just before a game with the name was written.
        erased_meanwhile = await Erasures(self._store).erased_ids() - erased_at_start
        await self._finish_erasures(erased_meanwhile | self._erased_but_seated)
        return self._report

    async def _load_games(self, spool: Spool) -> None:
        """Running services and a rebuild add the result of any ended game that lacks one.

        So each game is followed at once by its result, and the order holds wherever the import stops.
        """
        self._set_aside = await set_aside_ids(self._store)
        for left_out in spool.club_records(LeftOutGame):
            if left_out.game_id not in self._set_aside and not await self._logs.exists(left_out.game_id):
                await set_aside(self._store, left_out.game_id)
                self._set_aside.add(left_out.game_id)
                self._report.games_set_aside += 1
            self._on_part(None)
        for result, sound in spool.results():
            if sound is None and result.setup.game_id not in self._set_aside:
                self._count(self._report.results, loaded=False)  # The store has the game itself.
            elif await self._load_game(sound, due=0) if sound else is_well_formed(result):
                erase_seats(result.setup, await self._erased_among(result.setup))
                self._count(self._report.results, await self._results.add(result))
            else:
                self._report.results.left_out += 1
        for sound in spool.games_with_no_result():
            if await self._load_game(sound, self._due(sound.game)) and sound.game.state.ended:
                await self._results.add(result_of(sound.game))

    async def _load_players(self, spool: Spool, erased: set[str]) -> None:
        """An erasure wins, whichever of the store and the file knows of it."""
        for player_id in erased:
            with suppress(PlayerNotFound):
                await erase(self._store, player_id)
        for record, before in spool.players():
            if record.player_id in erased:
                for each in filter(None, (record, before)):
                    erase_record(each)
            await self._load_player(record, before)
        # A record of each of the rest keeps a later import from bringing them back.
        for player_id in erased - await Erasures(self._store).erased_ids():
            erase_record(record := PlayerRecord(player_id=player_id, revision=1))
            await self._players.save(record, None)

    async def _erased_among(self, setup: GameSetup) -> set[str]:
        return await Erasures(self._store).erased_among([seat.player_id for seat in setup.seats])

    async def _finish_erasures(self, again: set[str]) -> None:
        """No service may be running to do it. Doing one again also makes that player resign."""
        erasures = Erasures(self._store)
        for player_id in await erasures.unfinished_ids():
            await self._finish_erasure(player_id)
        if again:
            await erasures.reopen(again)
        for player_id in again:
            await self._finish_erasure(player_id)

    async def _finish_erasure(self, player_id: str) -> None:
        erasure = await finished_erasure(self._store, self._settings, player_id)
        told = self._report.erasure_warnings
        told += [warning for warning in erasure.warnings if warning not in told]

    async def _load_access(self, spool: Spool) -> None:
        """First of all, so that running services never show a closed club's games to strangers."""
        for club in spool.club_records(ClubAccess):
            if club.members_only and self._settings.access != "open":
                self._report.closed_the_club = not await membership.is_members_only(self._store)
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
        if game.attendance.graces:
            return clock.now()  # The game service extends each grace when its old time comes.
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
        erased = await self._erased_among(game.setup)
        for setup in (game.setup, setup_in(commits[0])):
            erase_seats(setup, erased)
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
            self._erased_but_seated |= erased
        if not loaded and (conflict := await self._conflict(game_id, commits)):
            problem = f"game {game_id}: {conflict}"
        self._count(self._report.games, loaded, problem)
        return problem is None

    async def _is_lost_in_archive(self, game_id: str, commits: list[Commit]) -> bool:
        """Whether just this game has moved to the archive, which now lacks it or has it damaged."""
        if await archived_head(self._store, game_id) != Head.of(commits[-1]).entry_id():
            return False
        try:
            await self._logs.read(game_id)
        except LogError:
            return True
        return False

    async def _fill_in(self, sound: SoundGame) -> None:
        game_id, result = sound.game.setup.game_id, result_of(sound.game)
        result.rated &= not await self._results.is_marked_unrated(game_id)
        if game_id not in self._positions:
            self._positions = await result_positions(self._store)
        commits = [commit.SerializeToString() for commit in sound.commits]
        await put_back(self._store, self._positions.get(game_id, 0), result, commits)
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
        self._report.games_played_on += len(stored) > len(commits)
        return None
