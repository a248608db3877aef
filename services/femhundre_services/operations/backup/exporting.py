"""Exports one game, or all that a restore needs."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress

from femhundre.v1.export_pb2 import ClubAccess, ExportLine, LeftOutGame, OlderRedis
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.files.verifying import verified_commits
from femhundre_log.files.writing import ExportLines
from femhundre_log.table.game import Game, fold
from femhundre_log.table.result import result_of
from femhundre_services.accounts.invitations.records import Invitations
from femhundre_services.accounts.membership.mode import is_members_only
from femhundre_services.accounts.players.backup import unbroken_records
from femhundre_services.scoring.projections import parse_result
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import GAME_ID
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.games import GameLogs, decoded
from femhundre_services.store.shared.indexes import all_game_ids
from femhundre_services.store.shared.players import PlayerLog
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import set_aside_ids

_RESULTS_PAGE = 500


class UnreadableGame(OperatorError):
    """A game's stream is missing or damaged. A command on many games reports it and goes on."""

    def __init__(self, message: str, game_id: str) -> None:
        super().__init__(message)
        self.game_id = game_id


async def stored_game(logs: GameLogs, game_id: str) -> tuple[Game, list[Commit]]:
    if not GAME_ID.fullmatch(game_id):
        raise OperatorError(f"{game_id!r} is not a game's id, which is 32 hexadecimal digits")
    try:
        commits = await logs.read(game_id)
        if not commits:
            raise UnreadableGame(f"there is no game {game_id} in the store", game_id)
        return fold(commits), commits
    except LogError as error:
        raise UnreadableGame(f"game {game_id} cannot be read: {error}", game_id) from error


async def backup(
    store: Store,
    on_game: Callable[[UnreadableGame | None], None],
    note: Callable[[str], None] = lambda text: None,
    ahead: Mapping[str, bool] | None = None,
) -> AsyncIterator[str]:
    """The text of a backup, in pieces. `on_game` is called for each game, with the error if it is left out.

    `note` hears of damage that does not make the backup fail. The games in `ahead` are taken from the
    archive, whatever Redis has of them: see `Mismatch`.

    The logs only grow, so the order of reading keeps it consistent during play with no lock. The results
    are counted first, so each one's game has ended when it is read. The players come later, so nobody who
    has a seat in those games is missing.
    """
    logs, results, lines, ahead = GameLogs(store), ResultLog(store), ExportLines(), ahead or {}
    last_result = await results.last_position()
    left_out = set()
    yield lines.header

    async def game_ids() -> AsyncIterator[str]:
        async for game_id in all_game_ids(store):
            if game_id not in ahead:
                yield game_id
        for game_id in ahead:
            yield game_id

    async for game_id in game_ids():
        try:
            game, commits = await _sound_game(logs.archived if game_id in ahead else logs.serialised, game_id)
        except UnreadableGame as error:
            left_out.add(game_id)
            on_game(error)
            continue
        if game_id in ahead:
            unrated = result_of(game).rated and not ahead[game_id]
        else:
            unrated = await results.is_marked_unrated(game_id)
        yield lines.game(game_id, commits, unrated=unrated)
        on_game(None)
    if set_aside := await set_aside_ids(store):
        note(f"Games that are set aside, and so not in the backup: {len(set_aside)}")
    for game_id in sorted(left_out | set_aside):
        yield lines.line(ExportLine(left_out=LeftOutGame(game_id=game_id, set_aside=game_id in set_aside)))
    if ahead:
        yield lines.line(ExportLine(older_redis=OlderRedis(games_ahead=len(ahead))))
    async for result in _results(store, last_result, note):
        yield lines.line(ExportLine(result=result))
    async for line in club_lines(store, note):
        yield lines.line(line)
    yield lines.footer()


async def _sound_game(
    read: Callable[[str], Awaitable[list[bytes]]], game_id: str
) -> tuple[Game, list[Commit]]:
    """A game that a restore would refuse is found now, while the earlier backups still have it."""
    try:
        if not (commits := decoded(await read(game_id))):
            raise LogError("its log is missing")
        if (game := verified_commits(commits)).setup.game_id != game_id:
            raise LogError("the events are those of another game")
    except LogError as error:
        raise UnreadableGame(f"game {game_id} cannot be read: {error}", game_id) from error
    return game, commits


async def _results(store: Store, last: int, note: Callable[[str], None]) -> AsyncIterator[GameResult]:
    """A damaged result is made again in its own place, since ratings depend on the order."""
    position, lost = 0, None
    while page := await ResultLog(store).undecoded(position, _RESULTS_PAGE, until=last):
        for position, stored in page:
            if (result := parse_result(stored)) is None:
                lost = lost or iter(await _lost_results(store))
                result = next(lost, None)
                note(f"Result {position} is damaged, and {'made again' if result else 'left out'}")
            if result is not None:
                yield result


async def _lost_results(store: Store) -> list[GameResult]:
    """What the damaged results have stood for, in order of ending."""
    results, position, found = ResultLog(store), 0, []
    game_ids = await results.game_ids()
    while page := await results.undecoded(position, _RESULTS_PAGE):
        position = page[-1][0]
        game_ids -= {result.setup.game_id for _, stored in page if (result := parse_result(stored))}
    for game_id in game_ids:
        with suppress(UnreadableGame):
            game, _ = await _sound_game(GameLogs(store).serialised, game_id)
            if game.state.ended:
                found.append(result := result_of(game))
                result.rated &= not await results.is_marked_unrated(game_id)
    return sorted(found, key=lambda result: result.end_time.ToNanoseconds())


async def club_lines(store: Store, note: Callable[[str], None]) -> AsyncIterator[ExportLine]:
    """All but the games and their results."""
    yield ExportLine(club=ClubAccess(members_only=await is_members_only(store)))
    async for record in unbroken_records(PlayerLog(store), note):
        yield ExportLine(player=record)
    for invitation in await Invitations(store).all():
        yield ExportLine(invitation=invitation.record)
    for season in await Seasons(store).records():
        yield ExportLine(season=season)
    # Last, since an entry is written before its act: no act in the backup then lacks its entry.
    async for entry in AuditLog(store).entries():
        yield ExportLine(audit_entry=entry)
