"""Compares the live generation with what the logs give, while the consumers go on changing it.

Each thing is compared at the point in its log that the live one has reached, so lag is no difference.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_log import LogError
from femhundre_services.scoring.findings import Finding, Report
from femhundre_services.scoring.generations import CURSOR_FIELD, LIVE, Cursor, Generation
from femhundre_services.scoring.reading import read_sheet
from femhundre_services.store.connection import Store
from femhundre_services.store.indexes import read_feed
from femhundre_services.store.script import Script

_SCAN = Script(__package__, "scan")
_GAMES_A_PAGE = 100
_HASH, _SORTED_SET = ("HSCAN", "HLEN", "HMGET"), ("ZSCAN", "ZCARD", "ZMSCORE")


async def audit_games(
    store: Store, partition: int, differs: Report, unreadable: Report
) -> AsyncIterator[int]:
    """Compare a partition's score sheets. Yields the size of each page of games when it is done."""
    key, position = LIVE.sheets(partition), 0
    cursor = Cursor.parse(await store.call("HGET", key, CURSOR_FIELD))
    while games := (await read_feed(store, {partition: position}, _GAMES_A_PAGE))[partition]:
        sheets = await store.call("HMGET", key, *(game_id for game_id, _ in games))
        for (game_id, position), stored in zip(games, sheets, strict=True):
            try:
                if cause := await _difference(store, game_id, stored, was_read=position <= cursor.position):
                    differs(Finding("game", game_id, cause))
            except LogError as error:
                unreadable(Finding("game", game_id, str(error)))
        yield len(games)
    if cursor.position > position:
        differs(Finding("index", key, "its cursor is past the end of the feed"))


async def _difference(store: Store, game_id: str, stored: bytes | None, *, was_read: bool) -> str:
    try:
        live = ScoreSheet.FromString(stored or b"")
    except DecodeError:
        return "its stored scoreboard cannot be decoded"
    fresh = await read_sheet(store, game_id, None, until=live.scoreboard.version)
    # Reading on to the end shows damage in the part of the log that the consumer has yet to reach.
    whole = await read_sheet(store, game_id, fresh.SerializeToString())
    if not whole.scoreboard.version:
        raise LogError("its log is missing")
    if stored is None:
        return "its scoreboard is missing" if was_read else ""
    return "" if live == fresh else "its stored scoreboard does not follow from its log"


async def audit_results(
    store: Store, draft: Generation, bring_to: Callable[[int], Awaitable[bool]], differs: Report
) -> None:
    """Compare the tallies, the leaderboard and the histories with a draft's.

    `bring_to` moves the draft on to a position in the log of results, and says whether it got there.
    """
    live = LIVE.results()
    kinds = (_HASH, _SORTED_SET, _SORTED_SET)
    for name, live_key, draft_key, kind in zip(live._fields, live, draft.results(), kinds, strict=True):
        scan, size_of, look_up = kind
        place = None
        while place != b"0":
            cursor, size, place, page = await store.run(
                _SCAN, [live.tallies, live_key], [scan, size_of, place or 0]
            )
            if not await bring_to(Cursor.parse(cursor).position):
                differs(Finding("index", live.tallies, "its cursor does not fit the log of results"))
                return
            found = dict(zip(page[::2], page[1::2], strict=True))
            found.pop(CURSOR_FIELD.encode(), None)
            expected = await store.call(look_up, draft_key, *found) if found else []
            for (member, value), right in zip(found.items(), expected, strict=True):
                if not _same(value, right, is_score=kind is _SORTED_SET):
                    player_id = member.decode(errors="replace").partition(":")[0]
                    differs(
                        Finding(
                            "player", player_id, f"an entry in the {name} does not follow from the results"
                        )
                    )
        if size != (right_size := await store.call(size_of, draft_key)):
            differs(Finding("index", live_key, f"it has {size} entries, and the results give {right_size}"))


def _same(value: Any, right: Any, *, is_score: bool) -> bool:
    # Redis spells a score in more than one way, by command and by encoding.
    return bool(float(value) == float(right) if is_score and right is not None else value == right)
