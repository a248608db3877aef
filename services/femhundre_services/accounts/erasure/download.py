"""All that the server keeps about one player, as one JSON object."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.files.writing import as_json, game_lines
from femhundre_services.game.erasing import live_setups_with
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import Tables
from femhundre_services.runtime.settings import Settings
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.rewriting import values_with
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.players import PLAYERS_KEY, parse_record
from femhundre_services.store.shared.results import RESULTS_KEY

_LONGEST_PIECE = 100_000
_RESULTS_PAGE = 200
_SECRETS = frozenset(("tokenHash", "passwordHash", "codeHash", "requestDigest", "request"))


async def download(store: Store, settings: Settings, player_id: str) -> AsyncIterator[str]:
    """The text in pieces, each small enough for one message."""
    async for text in _parts(store, settings, player_id):
        for start in range(0, len(text), _LONGEST_PIECE):
            yield text[start : start + _LONGEST_PIECE]


async def _parts(store: Store, settings: Settings, player_id: str) -> AsyncIterator[str]:
    # Read before the results, so that a game that ends meanwhile is in one of the two at least.
    live = await live_setups_with(store, player_id)
    records = filter(None, map(parse_record, await values_with(store, PLAYERS_KEY, player_id)))
    tables = Tables(store, idle_seconds=settings.table_idle, per_player=settings.tables_per_player)
    ticket = await Tickets(store, lease_seconds=settings.ticket_lease).get(player_id)
    results = await _results_of(store, player_id)
    ended = {result.setup.game_id for result in results}
    summary = {
        "playerId": player_id,
        "records": [as_json(record) for record in records if record.player_id == player_id],
        "tally": as_json((await Tallies(store).read([player_id]))[0]),
        "seasons": [
            {"season": as_json(season), "standing": as_json(line)}
            for season in await Seasons(store).all()
            if (line := await Standings(store, season).line_of(player_id))
        ],
        "ticket": ticket and as_json(ticket),
        "tables": [
            as_json(seating.view(record, player_id))
            async for record in tables.scan()
            if seating.seat_of(record.table, player_id) is not None
        ],
        "auditLog": [
            as_json(entry)
            async for entry in AuditLog(store).entries()
            if player_id in (entry.player_id, entry.actor_id)
        ],
        # Their logs would give the cards away.
        "liveGames": [as_json(setup) for setup in live if setup.game_id not in ended],
    }
    yield _readable(_without_secrets(summary)).removesuffix("\n}") + ',\n "endedGames": ['
    logs = GameLogs(store)
    for number, result in enumerate(results):
        try:
            commits = await logs.read(result.setup.game_id)
            log = f"[{','.join(game_lines(commits))}]" if commits else "null"
        except LogError:
            log = "null"
        yield f'{"," if number else ""}\n{{"result": {_readable(as_json(result))},\n"log": {log}}}'
        await asyncio.sleep(0.005)  # writing a game out takes a while, and other calls must get their turn
    yield "]\n}\n"


async def _results_of(store: Store, player_id: str) -> list[GameResult]:
    """Oldest first: those in the player's history, and those that scoring has yet to reach."""
    tallies = Tallies(store)
    scored = (await tallies.checkpoint()).position
    results: list[GameResult] = []
    before = scored + 1
    while page := await tallies.history(player_id, before, _RESULTS_PAGE):
        results += [result for _, result in page]
        before = page[-1][0]
    later = map(GameResult.FromString, await values_with(store, RESULTS_KEY, player_id, b"%d-0" % scored))
    return [*reversed(results), *(r for r in later if any(s.player_id == player_id for s in r.setup.seats))]


def _readable(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False)


def _without_secrets(value: Any) -> Any:
    """A hash would let whoever finds the file guess at the password, and says nothing about the player."""
    if isinstance(value, dict):
        return {key: _without_secrets(inner) for key, inner in value.items() if key not in _SECRETS}
    return list(map(_without_secrets, value)) if isinstance(value, list) else value
