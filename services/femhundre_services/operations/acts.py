"""What an operator may do to a game or a player. Each is an append, like any other change."""

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_engine import GameEnd
from femhundre_log import fold, result_of
from femhundre_services.game import changes, schedule
from femhundre_services.game.commits import append_of, commit_of
from femhundre_services.operations.exporting import stored_game
from femhundre_services.operations.finding import find_players
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.connection import Store
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.games import GameLogs, Head
from femhundre_services.store.players import PlayerLog, Saved, hash_token, new_token, normalise_name
from femhundre_services.store.results import ResultLog

_MOST_IDS_NAMED = 5


async def abandon_game(store: Store, game_id: str, settings: Settings) -> int:
    """End a game with no winner, and give its last version."""
    logs = GameLogs(store)
    game, _ = await stored_game(logs, game_id)
    while change := changes.abandon(game, GameEnd.OPERATOR):
        commit = commit_of(change, game.setup, game, settings)
        ended = fold([commit], game)
        if await logs.append(append_of(game_id, [commit], game, ended, schedule.due(ended, settings))):
            await ResultLog(store).add(result_of(ended))
            return ended.version
        # Bots can move faster than a whole log is read, so only what is new is read.
        news = await logs.follow(game_id, Head(game.version, game.marker))
        game = fold(news, game) if news else (await stored_game(logs, game_id))[0]
    raise OperatorError(f"game {game_id} has already ended")


async def rename_player(store: Store, who: str, name: str) -> PlayerRecord:
    try:
        name = normalise_name(name)
    except ValueError as error:
        raise OperatorError(str(error)) from None
    return await _revise(store, who, PlayerRecord(name=name))


async def issue_token(store: Store, who: str) -> tuple[PlayerRecord, str]:
    """The player and their new token. The old one stops working."""
    token = new_token()
    return await _revise(store, who, PlayerRecord(token_hash=hash_token(token))), token


async def _revise(store: Store, who: str, change: PlayerRecord) -> PlayerRecord:
    while True:
        before, record = await _the_player(store, who), PlayerRecord()
        record.CopyFrom(before)
        record.MergeFrom(change)
        if record == before:
            return record
        record.revision += 1
        record.time.GetCurrentTime()
        if await PlayerLog(store).save(record, before) is Saved.SAVED:
            return record


async def _the_player(store: Store, who: str) -> PlayerRecord:
    # Anyone may take another player's id as their name, so an id comes first.
    if by_id := (await PlayerLog(store).by_ids([who.encode(errors="replace")]))[0]:
        return by_id
    found = [record async for record in find_players(store, who)]
    if not found:
        raise OperatorError(f"no player has the name or id {who!r}")
    if len(found) > 1:
        ids = ", ".join(record.player_id for record in found[:_MOST_IDS_NAMED])
        more = ", …" * (len(found) > _MOST_IDS_NAMED)
        raise OperatorError(f"{len(found)} players are called {who!r}: name one by id ({ids}{more})")
    return found[0]
