"""Exports one game, or all that a restore needs."""

from collections.abc import AsyncIterator, Callable

from femhundre.v1.export_pb2 import ClubAccess, ExportLine
from femhundre.v1.log_pb2 import Commit
from femhundre_log import Game, LogError, fold
from femhundre_log.files.writing import ExportLines
from femhundre_services.operations.backup.player_records import unbroken_records
from femhundre_services.scoring.projections import parse_result
from femhundre_services.store.audit_log import AuditLog
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import all_game_ids
from femhundre_services.store.invitations import Invitations
from femhundre_services.store.membership import is_members_only
from femhundre_services.store.players import PlayerLog
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import GAME_ID
from femhundre_services.store.results import ResultLog
from femhundre_services.store.seasons import Seasons
from femhundre_services.store.set_aside import set_aside_ids

_RESULTS_PAGE = 500


class UnreadableGame(OperatorError):
    """A game's stream is missing or damaged. A command on many games reports it and goes on."""


async def stored_game(logs: GameLogs, game_id: str) -> tuple[Game, list[Commit]]:
    if not GAME_ID.fullmatch(game_id):
        raise OperatorError(f"{game_id!r} is not a game's id, which is 32 hexadecimal digits")
    try:
        commits = await logs.read(game_id)
        if not commits:
            raise UnreadableGame(f"there is no game {game_id} in the store")
        return fold(commits), commits
    except LogError as error:
        raise UnreadableGame(f"game {game_id} cannot be read: {error}") from error


async def backup(
    store: Store,
    on_game: Callable[[UnreadableGame | None], None],
    note: Callable[[str], None] = lambda text: None,
) -> AsyncIterator[str]:
    """The text of a backup, in pieces. `on_game` is called for each game, with the error if it is left out.

    `note` hears of damage that does not make the backup fail.

    The logs only grow, so the order of reading keeps it consistent during play with no lock. The results
    are counted first, so each one's game has ended when it is read. The players come later, so nobody who
    has a seat in those games is missing.
    """
    logs, results, players, lines = GameLogs(store), ResultLog(store), PlayerLog(store), ExportLines()
    last_result = await results.last_position()
    yield lines.header
    async for game_id in all_game_ids(store):
        try:
            _, commits = await stored_game(logs, game_id)
        except UnreadableGame as error:
            on_game(error)
        else:
            yield lines.game(game_id, commits, unrated=await results.is_marked_unrated(game_id))
            on_game(None)
    if set_aside := await set_aside_ids(store):
        note(f"Games that are set aside, and so not in the backup: {len(set_aside)}")
    yield lines.line(ExportLine(club=ClubAccess(members_only=await is_members_only(store))))
    position = 0
    while page := await results.undecoded(position, _RESULTS_PAGE, until=last_result):
        for position, stored in page:
            if (result := parse_result(stored)) is None:
                note(f"Result {position} is damaged and left out. A restore makes it again from its game")
            elif result.setup.game_id not in set_aside:
                yield lines.line(ExportLine(result=result))
    async for record in unbroken_records(players, note):
        yield lines.line(ExportLine(player=record))
    for invitation in await Invitations(store).all():
        yield lines.line(ExportLine(invitation=invitation.record))
    for season in await Seasons(store).records():
        yield lines.line(ExportLine(season=season))
    # Last, since an entry is written before its act: no act in the backup then lacks its entry.
    async for entry in AuditLog(store).entries():
        yield lines.line(ExportLine(audit_entry=entry))
    yield lines.footer()
