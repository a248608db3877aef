"""Compares a partition's live score sheets with a draft's, while the live ones go on changing."""

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_services.scoring.sheets.reading import read_sheet
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.archive.marks import archived_head
from femhundre_services.store.projections.consumer import Consumer, Problem, Report
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import feed_pages


async def audit_sheets(logs: GameLogs, live: Sheets, consumer: Consumer[Sheets], differs: Report) -> None:
    checkpoint, draft = await live.checkpoint(), consumer.projection
    if checkpoint.position > max((await consumer.catch_up()).position, await live.feed_counter()):
        differs(Problem("index", live.keys[0], "its checkpoint is past the end of the feed"))
    async for games in feed_pages(live.store, live.partition):
        await draft.renew_draft()
        game_ids = [game_id for game_id, _ in games]
        stored, right = await live.read(game_ids), await draft.read(game_ids)
        for game_id, position in games:
            # The draft lacks the games that it has reported as unreadable, and those begun since.
            if right[game_id] in (None, sheet := stored[game_id]):
                continue
            if sheet is None and position <= checkpoint.position:
                if not await archived_head(
                    live.store, game_id
                ):  # It may have moved since the draft was made.
                    differs(Problem("game", game_id, "its scoreboard is missing"))
            elif sheet is not None and (cause := await _difference(logs, game_id, sheet)):
                differs(Problem("game", game_id, cause))


async def _difference(logs: GameLogs, game_id: str, stored: bytes) -> str:
    """Compares at the version that the stored sheet has reached, so that lag is no difference."""
    try:
        live = ScoreSheet.FromString(stored)
    except DecodeError:
        return "its stored scoreboard cannot be decoded"
    right = await read_sheet(logs, game_id, None, until=live.scoreboard.version)
    return "" if live == right else "its stored scoreboard does not follow from its log"
