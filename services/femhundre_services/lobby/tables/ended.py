"""Leads from a table's link to its game, when the game is long over and the table forgotten.

Nothing is stored for this. A game's id ends in digests of its table's id and code, by which the game is
recognised among a player's own.
"""

import secrets
from contextlib import suppress
from functools import partial

from femhundre.v1.table_pb2 import TABLE_STATE_STARTED, Table
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.reads import costly
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.store.archive.result_rows import latest_games_of
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.results import ResultLog

_RANDOM_DIGITS, _TAG_DIGITS = 20, 6
_MOST_LOOKED_AT = 1000


def _tag(game_id: str, key: str) -> str:
    return digest(game_id[:_RANDOM_DIGITS] + key)[:_TAG_DIGITS]


def new_game_id(table: Table) -> str:
    start = secrets.token_hex(_RANDOM_DIGITS // 2)
    return start + _tag(start, table.table_id) + _tag(start, table.code.replace("-", ""))


async def ended_table(store: Store, call: Call, key: str) -> Table | None:
    """`key` is a table's id or plain code. None unless the caller played at that table."""
    if call.player_id and (until := await ResultLog(store).recorded()):
        read = partial(latest_games_of, player_id=call.player_id, until=until, count=_MOST_LOOKED_AT)
        with suppress(ArchiveUnavailable):  # A mistyped code must get its answer all the same.
            async with costly(call):
                for game_id in await store.archive.run(read):
                    if _tag(game_id, key) in (game_id[_RANDOM_DIGITS:-_TAG_DIGITS], game_id[-_TAG_DIGITS:]):
                        return Table(state=TABLE_STATE_STARTED, game_id=game_id)
    return None
