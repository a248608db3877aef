"""Finds games and players in the store, for an operator."""

import re
import unicodedata
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from typing import Any

from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre_log import LogError
from femhundre_log.table.game import Game
from femhundre_services.operations.backup.exporting import UnreadableGame, stored_game
from femhundre_services.runtime.errors import too_long
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import all_game_ids, due_game_ids
from femhundre_services.store.shared.players import LONGEST_TYPED, PlayerLog

_END_OF_TIME_MS = 2**53
_LONGEST_QUERY = 128


def checked_query(query: str) -> str:
    if len(query) > _LONGEST_QUERY:
        raise too_long("query", _LONGEST_QUERY)
    return query


def comparable(name: str) -> str:
    if len(name) > LONGEST_TYPED:
        raise OperatorError(f"a name to look for may have at most {_LONGEST_QUERY} characters")
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def id_tag(who: str) -> str:
    """The `#1a2b3c` that follows a name in the audit log and the page. Empty if there is none."""
    found = re.search(r"#[0-9a-f]{6,32}$", comparable(who))
    return found[0] if found else ""


def is_called(who: str, player_id: str, *names: str) -> bool:
    """Whether the text is the player's id, one of their names, or their `id_tag` with or without a name."""
    wanted, tag, known = comparable(who), id_tag(who), set(map(comparable, filter(None, names)))
    if tag and player_id.startswith(tag[1:]) and wanted.removesuffix(tag).strip() in {"", *known}:
        return True
    return bool(wanted) and wanted in {player_id, *known}


async def find_players(store: Store, who: str) -> AsyncIterator[PlayerRecord]:
    """The latest record of each player who `is_called` so."""
    players = PlayerLog(store)
    async for _, record in players.records():
        matches = is_called(who, record.player_id, record.name, record.account.user_name)
        if matches and await players.by_ids([record.player_id]) == [record]:
            yield record


async def find_games(
    store: Store,
    player: str | None,
    since: datetime | None,
    on_game: Callable[[UnreadableGame | None], None],
    *,
    live: bool = False,
) -> AsyncIterator[dict[str, Any]]:
    """The games started since a time. `player` matches an id, a current name or the name used in a game."""
    logs = GameLogs(store)
    ids = {record.player_id async for record in find_players(store, player)} if player else set()

    def is_wanted(first: Commit) -> bool:
        seats = first.events[0].game_started.setup.seats
        if player and not any(
            who.player_id in ids or is_called(player, who.player_id, who.name) for who in seats
        ):
            return False
        return since is None or first.time.ToDatetime(UTC) >= since

    # Every live game has a deadline.
    async for game_id in due_game_ids(store, _END_OF_TIME_MS) if live else all_game_ids(store):
        try:
            skip = (player or since) and not is_wanted((await logs.page(game_id, count=1))[0])
        except (LogError, IndexError):
            skip = False  # reading the whole game below reports the damage
        try:
            game = None if skip else (await stored_game(logs, game_id))[0]
        except UnreadableGame as error:
            on_game(error)
            continue
        on_game(None)
        if game is not None and not (live and game.state.ended):
            yield _summary(game)


def _summary(game: Game) -> dict[str, Any]:
    """A game as `femhundre games --json` prints it."""
    if ended := game.state.ended:
        status = "abandoned" if ended.reason.abandoned else "ended"
    else:
        status = "paused" if game.attendance.paused else "playing"
    return {
        "game_id": game.setup.game_id,
        "started": game.opening.time.ToDatetime().isoformat(timespec="milliseconds") + "Z",
        "status": status,
        "players": [occupant.name for occupant in game.setup.seats],
        "totals": list(game.state.totals),
        "winners": list(ended.winners) if ended else [],
        "events": game.version,
    }
