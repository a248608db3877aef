"""Sets a damaged game, score pad, tournament or result aside, after making sure that it is damaged."""

from contextlib import suppress

from femhundre.v1.audit_pb2 import ACT_SET_GAME_ASIDE, AuditEntry
from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.errors import UpgradeNeeded
from femhundre_log.table.game import fold
from femhundre_services.game.stored import check_game_id, results_from_logs, sound_game
from femhundre_services.operations.repair.rebuild import rebuild
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.event_logs.feature import kinds_in
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.scoring.history.pad_rebuilding import rebuild_pad_rows
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.event_logs.aside import take_out
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared import set_aside
from femhundre_services.store.shared.games import GameSetAside
from femhundre_services.store.shared.pads import PadLogs
from femhundre_services.store.shared.results import ResultLog


async def set_game_aside(process: Process, game_id: str, *, force: bool = False) -> bool:
    """False if it was set aside already. `force` also takes a game that a newer program may have written."""
    check_game_id(game_id)
    for logs in kinds_in(process).values():
        try:
            is_sound = bool((await logs.find(game_id)).log)
        except LogError as error:
            _refuse_if_too_new(error, force=force)
            await _list_as_set_aside(process, game_id)
            await take_out(logs, game_id)
            await rebuild_pad_rows(process.event_logs(PadLogs), lambda problem: None, None)
            return True
        if is_sound:
            raise OperatorError(f"{game_id} is among the {logs.name}, and is not damaged")
    try:
        if commits := await process.logs.read(game_id):
            fold(commits)  # Unlike verifying, this tells a log that is too new from one that is damaged.
        elif not await set_aside.is_indexed(process.store, game_id):
            raise OperatorError(f"there is no game {game_id} in the store")
        await sound_game(process.logs.serialised, game_id)
    except GameSetAside:
        return False
    except LogError as error:
        _refuse_if_too_new(error, force=force)
    else:
        raise OperatorError(f"game {game_id} is not damaged. To end it, use `femhundre abandon`")
    return await _list_as_set_aside(process, game_id)


def _refuse_if_too_new(error: LogError, *, force: bool) -> None:
    if isinstance(error, UpgradeNeeded) and not force:
        raise OperatorError(
            f"{error}. If no newer one has used this store, it is damage: add --force"
        ) from None


async def _list_as_set_aside(process: Process, game_id: str) -> bool:
    entry = AuditEntry(act=ACT_SET_GAME_ASIDE, game_id=game_id)
    return await audited(process, Receipt(), entry, lambda: set_aside.set_aside(process.store, game_id))


async def set_result_aside(process: Process, position: int) -> None:
    """Replace a damaged result by one made from its game's log, and rebuild what follows from the results."""
    store, results = process.store, ResultLog(process.store)
    if position not in (found := dict(await results.page(position - 1, 1))):
        raise OperatorError(f"there is no result {position} in the store")
    if (stored := found[position]) and await _follows_from_its_game(process, stored):
        raise OperatorError(f"result {position} is not damaged")
    lost = await results.games_of_damaged_results(also=position)
    entry = AuditEntry(act=ACT_SET_GAME_ASIDE, game_id=next(iter(lost)) if len(lost) == 1 else "")
    await audited(process, Receipt(), entry, lambda: set_aside.set_result_aside(store, position, lost))
    for result in await results_from_logs(store, lost):
        await results.add(result)
    await rebuild(process)


async def _follows_from_its_game(process: Process, result: GameResult) -> bool:
    """If it is the game's log that cannot be read, the result is all that is left, and stays."""
    game_id = result.setup.game_id
    with suppress(LogError):
        if not HEX_ID.fullmatch(game_id) or not (commits := await process.logs.read(game_id)):
            return False
        fold(commits)
        return await results_from_logs(process.store, [game_id]) == [result]
    return True
