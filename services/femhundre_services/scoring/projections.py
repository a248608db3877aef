"""What the consumer does with the entries of a feed, and with those of the log of results."""

import asyncio
from contextlib import suppress

from google.protobuf.message import DecodeError

from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_services.scoring.history.listing import Listing, is_private
from femhundre_services.scoring.ratings.counting import add_to_sums, count, is_well_formed, players_of
from femhundre_services.scoring.ratings.tallies import PublicTallies, Tallies
from femhundre_services.scoring.seasons.counting import count_in_season, counts_in, people_of
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.scoring.sheets.reading import read_sheets
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.projections.consumer import Changes, Entries, Problem
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog


async def score_games(logs: GameLogs, sheets: Sheets, entries: Entries) -> Changes:
    stored = await sheets.read([game_id.decode() for game_id in entries.values()])
    writes, problems = [], []
    for game_id, sheet in (await read_sheets(logs, stored, traced=True)).items():
        if isinstance(sheet, LogError):
            problems.append(Problem("game", game_id, str(sheet)))
        elif isinstance(sheet, Exception):
            raise sheet
        elif not sheet.scoreboard.version:
            problems.append(Problem("game", game_id, "its log is missing"))
        else:
            writes.append(sheets.put(game_id, sheet))
    return writes, problems


async def count_results(stored: Tallies, entries: Entries) -> Changes:
    results = {position: result for position, entry in entries.items() if (result := parse_result(entry))}
    players = sorted({player for result in results.values() for player in players_of(result)})
    tallies = dict(zip(players, await stored.read(players), strict=True))
    writes = []
    for position, result in results.items():
        count(result, tallies)
        writes += [stored.add_to_history(player, position) for player in players_of(result)]
    for player, tally in tallies.items():
        if tally.games or tally.walkouts:
            writes += stored.put(player, tally)
    unreadable = sorted(entries.keys() - results.keys())
    return writes, [Problem("result", str(position), "it is not a game's result") for position in unreadable]


async def count_public_results(stored: PublicTallies, entries: Entries) -> Changes:
    """An unreadable result is left out here, and reported by `count_results`."""
    results = [r for r in map(parse_result, entries.values()) if r and not is_private(r.setup)]
    players = sorted({player for result in results for player in players_of(result)})
    tallies = dict(zip(players, await stored.read(players), strict=True))
    for result in results:
        add_to_sums(result, tallies)
    return [stored.put(player, tally) for player, tally in tallies.items() if tally.games], []


async def index_results(listing: Listing, entries: Entries) -> Changes:
    """An unreadable result is left out here too."""
    results = {position: result for position, entry in entries.items() if (result := parse_result(entry))}
    return [listing.add(position, result) for position, result in results.items()], []


async def count_season(standings: Standings, entries: Entries) -> Changes:
    """As in `index_results`, an unreadable result is left out."""
    log = ResultLog(standings.store)
    found = [
        result
        for result in map(parse_result, entries.values())
        if result and counts_in(standings.season, result)
    ]
    imported = await asyncio.gather(*(log.is_marked_unrated(result.setup.game_id) for result in found))
    results = [
        result for result, is_from_elsewhere in zip(found, imported, strict=True) if not is_from_elsewhere
    ]
    players = sorted({player for result in results for player in people_of(result)})
    tallies = dict(zip(players, await standings.read(players), strict=True))
    for result in results:
        count_in_season(result, tallies)
    return [write for player, tally in tallies.items() for write in standings.put(player, tally)], []


def parse_result(entry: bytes) -> GameResult | None:
    """None if the entry is damaged."""
    with suppress(DecodeError):
        if is_well_formed(result := GameResult.FromString(entry)):
            return result
    return None
