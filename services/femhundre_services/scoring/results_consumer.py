"""Follows the log of results, and stores the players' tallies, the leaderboard and the histories."""

from contextlib import suppress
from itertools import chain

from google.protobuf.message import DecodeError

from femhundre.v1.result_pb2 import GameResult
from femhundre_services.scoring.findings import Finding, Report
from femhundre_services.scoring.generations import CURSOR_FIELD, Cursor, Generation
from femhundre_services.scoring.tally import count, is_whole, players_of
from femhundre_services.store.connection import Argument, Store
from femhundre_services.store.ratings import read_tallies
from femhundre_services.store.results import RESULTS_KEY, ResultLog
from femhundre_services.store.script import Script

_SAVE = Script(__package__, "save_tallies")
_RESULTS_A_STEP = 100


def history_member(player_id: str, position: int) -> str:
    return f"{player_id}:{position:012d}"


async def unread_results(store: Store, generation: Generation) -> tuple[Cursor, int]:
    """The cursor, and how many results lie past it."""
    cursor = Cursor.parse(await store.call("HGET", generation.results().tallies, CURSOR_FIELD))
    return cursor, max(await ResultLog(store).count() - cursor.position, 0)


async def count_results(
    store: Store, generation: Generation, cursor: Cursor, most: int, report: Report
) -> int:
    """Count the first of the `most` results after the cursor. Gives how many, or 0 if it was overtaken."""
    entries = await store.call(
        "XRANGE", RESULTS_KEY, cursor.position + 1, "+", "COUNT", min(most, _RESULTS_A_STEP)
    )
    results = {int(entry.partition(b"-")[0]): _parsed(fields[1]) for entry, fields in entries}
    if not results:
        return 0
    keys = generation.results()
    players = sorted({player for result in results.values() if result for player in players_of(result)})
    tallies = dict(zip(players, await read_tallies(store, players, keys.tallies), strict=True))
    history = []
    for position, result in results.items():
        if result is None:
            report(Finding("result", str(position), "it is not a game's result"))
        else:
            count(result, tallies)
            history += [history_member(player, position) for player in players_of(result)]
    counted: list[tuple[Argument, ...]] = [
        (player, tally.SerializeToString(), repr(-tally.rating.ordinal) if tally.rating.games else "")
        for player, tally in tallies.items()
        if tally.games
    ]
    games: list[tuple[Argument, ...]] = [
        (position, result.setup.game_id if result else "") for position, result in results.items()
    ]
    arguments: list[Argument] = [
        generation.lifetime,
        str(cursor),
        str(generation.advance(cursor, max(results))),
    ]
    arguments += (len(games), *chain.from_iterable(games), len(counted), *chain.from_iterable(counted))
    saved = await store.run(_SAVE, [*keys, RESULTS_KEY], [*arguments, *history], replicated=False)
    return len(results) if saved else 0


def _parsed(stored: bytes) -> GameResult | None:
    with suppress(DecodeError):
        if is_whole(result := GameResult.FromString(stored)):
            return result
    return None
