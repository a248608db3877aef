"""Reads the rows of a table from the store, one ended game at a time."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing

from femhundre.v1.feed_pb2 import FeedEntry
from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.operations.analysis.tables import Table
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.spreadsheet import Row
from femhundre_services.scoring.feed.logs import SET_ASIDE
from femhundre_services.scoring.feed.reading import FeedReader
from femhundre_services.store.shared.pads import PadLogs


async def table_rows(
    process: Process, table: Table, on_game: Callable[[str | None], None]
) -> AsyncIterator[list[Row]]:
    """Each game's rows, the pads' last. `on_game` hears of each in the feed, and why any is left out."""
    async with aclosing(FeedReader(process).watch("", logs=table.needs_log)) as messages:
        async for message in messages:
            if message.caught_up:
                break
            if message.HasField("entry"):
                try:
                    yield _rows(table, message.entry)
                except LogError as error:
                    on_game(f"game {message.entry.game_id or message.entry.cursor} is left out: {error}")
                else:
                    on_game(None)
    async for pad, result in process.event_logs(PadLogs).with_results(process.players, on_game):
        yield list(table.pad_rows(result, pad))


def _rows(table: Table, entry: FeedEntry) -> list[Row]:
    if entry.error == SET_ASIDE:
        return []
    if entry.error:
        raise LogError(entry.error)
    commits = entry.commits[:]
    if table.needs_log and not fold(commits).state.ended:
        raise LogError("its log stops before the game's end")
    return list(table.rows(entry.result, commits))
