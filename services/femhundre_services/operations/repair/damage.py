"""Sets a damaged game or result aside, after making sure that it is damaged."""

from contextlib import suppress

from femhundre.v1.audit_pb2 import ACT_SET_GAME_ASIDE, AuditEntry
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.errors import UpgradeNeeded
from femhundre_log.files.verifying import verified_commits
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.scoring.projections import parse_result
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import GAME_ID
from femhundre_services.store.replicas import raise_format
from femhundre_services.store.shared import set_aside
from femhundre_services.store.shared.audit_log import Actor, AuditLog
from femhundre_services.store.shared.games import GameLogs, GameSetAside
from femhundre_services.store.shared.results import ResultLog

_RESULTS_PAGE = 500


async def set_game_aside(store: Store, game_id: str, *, force: bool = False) -> bool:
    """False if it was set aside already. `force` also takes a game that a newer program may have written."""
    if not GAME_ID.fullmatch(game_id):
        raise OperatorError(f"{game_id!r} is not a game's id, which is 32 hexadecimal digits")
    try:
        await _verify(store, game_id)
    except GameSetAside:
        return False
    except UpgradeNeeded as error:
        if not force:
            raise OperatorError(
                f"{error}. If no newer one has used this store, it is damage: add --force"
            ) from None
    except LogError:
        pass
    else:
        raise OperatorError(f"game {game_id} is not damaged. To end it, use `femhundre abandon`")
    await raise_format(store)
    entry = AuditEntry(act=ACT_SET_GAME_ASIDE, game_id=game_id)
    return await AuditLog(store).record(Actor(), entry, lambda: set_aside.set_aside(store, game_id))


async def _verify(store: Store, game_id: str) -> None:
    """As `verify` would, since some damage leaves a log that can be read but was never played."""
    if not (commits := await GameLogs(store).read(game_id)):
        if await set_aside.is_indexed(store, game_id):
            raise LogError("its log is missing")
        raise OperatorError(f"there is no game {game_id} in the store")
    if fold(commits).setup.game_id != game_id:
        raise LogError("the events are those of another game")
    verified_commits(commits)


async def set_result_aside(store: Store, position: int) -> None:
    """Replace a damaged result by one made from its game's log. A rebuild must follow."""
    results = ResultLog(store)
    # Read before the log, so that a result that is added meanwhile is not taken for a lost one.
    lost, after, damaged = await results.game_ids(), 0, False
    while page := await results.undecoded(after, _RESULTS_PAGE):
        for after, stored in page:
            result = parse_result(stored)
            if after == position:
                if result and await _follows_from_its_game(store, result):
                    raise OperatorError(f"result {position} is not damaged")
                damaged = True
            elif result:
                lost.discard(result.setup.game_id)
    if not damaged:
        raise OperatorError(f"there is no result {position} in the store")
    await raise_format(store)
    entry = AuditEntry(act=ACT_SET_GAME_ASIDE, game_id=next(iter(lost)) if len(lost) == 1 else "")
    await AuditLog(store).record(Actor(), entry, lambda: set_aside.set_result_aside(store, position, lost))
    for game_id in lost:
        with suppress(LogError):  # The rebuild names a game that cannot be read.
            if (commits := await GameLogs(store).read(game_id)) and (game := fold(commits)).state.ended:
                await results.add(result_of(game))


async def _follows_from_its_game(store: Store, result: GameResult) -> bool:
    """If it is the game's log that cannot be read, the result is all that is left, and stays."""
    game_id = result.setup.game_id
    with suppress(LogError):
        if not GAME_ID.fullmatch(game_id) or not (commits := await GameLogs(store).read(game_id)):
            return False
        right = result_of(fold(commits))
        right.rated &= not await ResultLog(store).is_marked_unrated(game_id)
        return right == result
    return True
